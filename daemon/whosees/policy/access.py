"""Resolves the audience of an operation on a photo."""

from whosees.policy.audience import ALL_FRIENDS, EVERYONE, ONLY_ME, Audience, to_audience
from whosees.policy.membership import MembershipIndex, get_membership_index
from whosees.policy.narrowing import intersect_audiences
from whosees.store.account import Account
from whosees_schema.access import Access, Operation, Rule
from whosees_schema.observation import Photo
from whosees_schema.settings import DefaultPolicy


def get_effective_access(photo: Photo, account: Account) -> Access:
    """Return the rules that the site enforces for the stored `photo` of `account`.

    They are `photo.access`, except that its `recipients` replace a `view` rule that now admits other people.
    """
    access = photo.access or {}
    if photo.recipients is None or "view" not in access:
        return access
    membership = get_membership_index(account)
    if membership.get_admitted(to_audience(access["view"])) == membership.to_bitset(photo.recipients):
        return access
    return access | {"view": Rule([f"person:{id_}" for id_ in photo.recipients])}


def resolve_audience(
    operation: Operation, access: Access | None, default: DefaultPolicy, membership: MembershipIndex
) -> Audience:
    """Return the audience of `operation`: its rule in `access`, or else `default`, limited to the viewers.

    A default of "permit" lets friends view, and lets viewers do the rest; it never makes a photo public.
    """
    if rule := (access or {}).get(operation):
        allowed = to_audience(rule)
    elif default.get(operation) == "permit":
        allowed = ALL_FRIENDS if operation == "view" else EVERYONE
    else:
        allowed = ONLY_ME
    return (
        allowed
        if operation == "view"
        else intersect_audiences(allowed, resolve_audience("view", access, default, membership), membership)
    )
