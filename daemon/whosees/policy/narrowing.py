"""Set operations on audiences: narrowing to a site's capabilities, intersection and comparison."""

import math
from collections.abc import Callable, Container, Iterator

from whosees.policy.audience import FRIENDS, PUBLIC, Audience, create_audience, get_subject_kind
from whosees.policy.membership import ALL, ANONYMOUS, UNSEEN_FRIENDS, MembershipIndex, combine_members
from whosees_schema.access import SiteCapabilities


def narrow_audience(
    requested: Audience, site: SiteCapabilities, membership: MembershipIndex
) -> Audience | None:
    """Return the nearest subset of `requested` that `site` can express, or None if there is none."""
    requested = _expand_deleted_groups(requested, membership)
    deny = _build_expressible_deny(requested, site, membership) if site.mixes else frozenset()
    kinds = set(site.allow)
    if deny and site != SiteCapabilities():
        # On a real site, a denied person signs out and opens a public photo like anyone else.
        kinds.discard(PUBLIC)

    # A substitute group may hold a forgotten excluded friend whom `requested` had no reason to deny.
    unrequested_forgotten = combine_members(
        membership.get_known_members, membership.forgotten - {ANONYMOUS} - deny
    ) & ~combine_members(membership.get_possible_members, requested.allow)

    def is_usable(subject: str) -> bool:
        is_supported = (
            get_subject_kind(subject) in kinds
            and subject not in deny
            and subject not in membership.unsuggestable
            and not membership.get_possible_members(subject) & unrequested_forgotten
        )
        return is_supported and membership.is_subset(Audience(frozenset([subject]), deny), requested)

    allow = [subject for subject in sorted(requested.allow) if is_usable(subject)]
    if inexpressible := requested.allow.difference(allow, membership.unsuggestable):
        missing = combine_members(membership.get_known_members, inexpressible) & ~combine_members(
            membership.get_known_members, [*allow, *requested.deny]
        )
        allow += _find_substitutes(
            missing, not {PUBLIC, FRIENDS}.isdisjoint(inexpressible), kinds, is_usable, membership
        )
    if not site.mixes:
        allow = sorted(allow, key=lambda subject: -_count_members(membership.get_known_members(subject)))[:1]
    return create_audience(allow, deny) if allow or site.only_me else None


def _expand_deleted_groups(requested: Audience, membership: MembershipIndex) -> Audience:
    """Return `requested` with each deleted group in `deny` replaced by its last known members."""
    deleted = {
        subject for subject in requested.deny & membership.gone if get_subject_kind(subject) == "group"
    }
    member_ids = membership.to_ids(combine_members(membership.get_last_known_members, deleted))
    return create_audience(
        requested.allow, [*requested.deny - deleted, *(f"person:{id_}" for id_ in member_ids)]
    )


def _build_expressible_deny(
    requested: Audience, site: SiteCapabilities, membership: MembershipIndex
) -> frozenset[str]:
    deny = set()
    for subject in requested.deny:
        if get_subject_kind(subject) in site.deny and subject not in membership.gone and subject != ANONYMOUS:
            deny.add(subject)
        elif get_subject_kind(subject) == "group" and "person" in site.deny:
            deny.update(f"person:{id_}" for id_ in membership.to_ids(membership.get_known_members(subject)))
    return frozenset(deny)


def _find_substitutes(
    missing: int,
    needs_all_friends: bool,
    kinds: Container[str],
    is_usable: Callable[[str], bool],
    membership: MembershipIndex,
) -> Iterator[str]:
    """Yield usable subjects, largest first, that cover as much of the bitset `missing` as possible."""
    automatic = [subject for subject, group in membership.groups.items() if group.automatic]
    if needs_all_friends and (everyone := next(filter(is_usable, [FRIENDS, *automatic]), None)):
        yield everyone
        return
    for subject in sorted(
        membership.groups, key=lambda subject: -_count_members(membership.get_known_members(subject))
    ):
        if membership.get_known_members(subject) & missing and is_usable(subject):
            missing &= ~membership.get_known_members(subject)
            yield subject
    if "person" in kinds:
        yield from filter(
            is_usable, (f"person:{id_}" for id_ in membership.to_ids(missing & membership.contacts))
        )


def _count_members(bitset: int) -> float:
    return math.inf if bitset == ALL else bitset.bit_count()


def intersect_audiences(first: Audience, second: Audience, membership: MembershipIndex) -> Audience:
    """Return an audience of those whom both `first` and `second` are known to admit."""
    if membership.is_subset(first, second) or membership.is_subset(second, first):
        return first if membership.is_subset(first, second) else second
    without_deny = Audience(first.allow, frozenset()), Audience(second.allow, frozenset())
    allow = [
        subject
        for subject in first.allow | second.allow
        if all(membership.is_subset(create_audience([subject]), audience) for audience in without_deny)
    ]
    remaining = (
        membership.get_admitted(first)
        & membership.get_admitted(second)
        & ~combine_members(membership.get_known_members, allow)
    )
    return create_audience(
        [*allow, *(f"person:{id_}" for id_ in membership.to_ids(remaining & membership.contacts))],
        first.deny | second.deny,
    )


def is_wider(candidate: Audience, baseline: Audience, membership: MembershipIndex) -> bool:
    """Return whether `candidate` may admit someone whom `baseline` does not.

    A group that every friend joins holds all friends, except those who are known to be outside it.
    """
    if membership.is_subset(candidate, baseline):
        return False
    groups = (membership.groups[subject] for subject in baseline.allow if subject in membership.groups)
    automatic_groups = [group for group in groups if group.automatic]
    if not automatic_groups or not membership.is_subset(candidate, create_audience([FRIENDS], baseline.deny)):
        return True
    known_outsiders = (
        membership.get_admitted(candidate) & ~membership.get_admitted(baseline) & ~UNSEEN_FRIENDS
    )
    return all(group.complete for group in automatic_groups) and bool(known_outsiders)
