"""Who is excluded from suggested audiences, and how an audience keeps them out."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from whosees.features.photos import get_photo_matrices
from whosees.policy.audience import (
    FRIENDS,
    PUBLIC,
    Audience,
    create_audience,
    get_subject_id,
    get_subject_kind,
)
from whosees.policy.denials import detect_steady_denials
from whosees.policy.membership import ANONYMOUS, MembershipIndex, combine_members, get_membership_index
from whosees.store.account import Account
from whosees_schema.exclusions import ExclusionCause

# How many of the newest photos count as "of late". Set by judgement; it bounds the cost of one update.
RECENT_PHOTO_COUNT = 200


@dataclass(frozen=True)
class Exclusion:
    """Why a subject is excluded.

    `allows_public`: the user publishes photos regardless, so it applies to restricted audiences only.
    `denial_count` is set for the cause "denied", and `group` (a subject) for "kept_out_group".
    """

    cause: ExclusionCause
    allows_public: bool = False
    denial_count: int = 0
    group: str | None = None


def get_exclusions(account: Account) -> dict[str, Exclusion]:
    """Return the exclusions of `account` by subject, sorted. Callers must not modify the result.

    Every excluded person has a `person:ID` key. A `group:ID` key stands for a group's unknown members.
    """
    membership = get_membership_index(account)
    cache_key = membership, account.photos.revision
    return account.cache.get_or_compute(get_exclusions, cache_key, lambda: _find_exclusions(membership))


def remove_excluded(audience: Audience, account: Account) -> Audience:
    """Return `audience` without the excluded people of `account` whom it admits or may admit.

    The result may have a `deny` that the site cannot express: pass it to `narrow_audience` afterwards.
    """
    if not (exclusions := get_exclusions(account)):
        return audience
    membership = get_membership_index(account)
    excluded, groups = account.cache.get_or_compute(
        (remove_excluded, audience.is_public),
        (membership, account.photos.revision),
        lambda: _index_exclusions(exclusions, audience.is_public, membership),
    )
    allow = [subject for subject in audience.allow if not _is_fully_excluded(subject, excluded, membership)]
    reachable = combine_members(membership.get_possible_members, allow) & ~combine_members(
        membership.get_known_members, audience.deny
    )
    denied_groups = [
        group for group in groups if _should_deny_group(group, allow, reachable, excluded, membership)
    ]
    denied_ids = membership.to_ids(
        excluded & reachable & ~combine_members(membership.get_known_members, denied_groups)
    )
    return create_audience(allow, [*audience.deny, *denied_groups, *(f"person:{id_}" for id_ in denied_ids)])


def _index_exclusions(
    exclusions: dict[str, Exclusion], is_public: bool, membership: MembershipIndex
) -> tuple[int, list[str]]:
    """Return the bitset of excluded people, and the excluded groups that may be denied as a whole."""
    subjects = [
        subject for subject, exclusion in exclusions.items() if not (is_public and exclusion.allows_public)
    ]
    exempt = membership.to_bitset(
        friend.id for friend in membership.account.friends if friend.excluded is False
    )
    return (
        membership.to_bitset(
            get_subject_id(subject) for subject in subjects if get_subject_kind(subject) == "person"
        ),
        [
            subject
            for subject in subjects
            if get_subject_kind(subject) == "group" and not membership.get_known_members(subject) & exempt
        ],
    )


def _is_fully_excluded(subject: str, excluded: int, membership: MembershipIndex) -> bool:
    members = membership.get_known_members(subject)
    is_closed = get_subject_kind(subject) == "person" or (
        subject in membership.groups and membership.groups[subject].complete
    )
    return is_closed and members != 0 and not members & ~excluded


def _should_deny_group(
    group: str, allow: list[str], reachable: int, excluded: int, membership: MembershipIndex
) -> bool:
    """Whether to deny `group` as a whole, which also covers its unknown members."""
    members = membership.get_known_members(group)
    if any(
        subject in (PUBLIC, FRIENDS)
        or (subject in membership.groups and membership.groups[subject].automatic)
        for subject in allow
    ):
        return bool(
            (members if membership.groups[group].complete else membership.get_possible_members(group))
            & reachable
        )
    return not members & ~excluded and (group in allow or bool(members & reachable))


def _find_exclusions(membership: MembershipIndex) -> dict[str, Exclusion]:
    account, matrices = membership.account, get_photo_matrices(membership.account)
    recent_rows = matrices.get_history_rows("view")[-RECENT_PHOTO_COUNT:][::-1]
    audience_indices, sequence = np.unique(
        matrices.get_audience_indices("view")[recent_rows], return_inverse=True
    )
    audiences = [matrices.audiences[index] for index in audience_indices]

    exclusions = dict(_infer_exclusions(audiences, sequence, membership))
    for subject, group in membership.groups.items():
        if group.kept_out and (member_ids := membership.to_ids(membership.get_known_members(subject))):
            allows_public = any(audience.is_public and subject not in audience.deny for audience in audiences)
            exclusion = Exclusion("kept_out_group", allows_public, group=subject)
            for member in (subject, *(f"person:{id_}" for id_ in member_ids)):
                if member not in exclusions or exclusions[member].allows_public:
                    exclusions[member] = exclusion
    for friend in account.friends:
        if friend.excluded:
            exclusions[f"person:{friend.id}"] = Exclusion("user")
        elif friend.excluded is False:
            exclusions.pop(f"person:{friend.id}", None)
    for tombstone in account.settings.forgotten or ():
        if tombstone.excluded_id:
            exclusions[f"person:{tombstone.excluded_id}"] = Exclusion("forgotten", tombstone.allows_public)
    return dict(sorted(exclusions.items()))


def _infer_exclusions(
    audiences: list[Audience], sequence: np.ndarray, membership: MembershipIndex
) -> Iterator[tuple[str, Exclusion]]:
    """Yield the steadily denied subjects. `sequence` indexes `audiences` for each photo, newest first."""
    denied_subjects = {subject for audience in audiences for subject in audience.deny} - {ANONYMOUS, FRIENDS}
    if not denied_subjects:
        return
    groups = sorted(denied_subjects & membership.groups.keys())

    def get_allowed(subject: str) -> int:
        return (
            membership.get_possible_members(subject)
            if subject == FRIENDS
            else membership.get_last_known_members(subject)
        )

    # All bitsets come before any mask, since an unknown id lengthens the masks.
    denied_sets = [
        combine_members(membership.get_last_known_members, audience.deny & denied_subjects)
        for audience in audiences
    ]
    allowed_sets = [combine_members(get_allowed, audience.allow) for audience in audiences]
    candidates = combine_members(membership.get_last_known_members, denied_subjects)
    columns = membership.to_mask(candidates)
    subjects = [*(f"person:{id_}" for id_ in membership.to_ids(candidates)), *groups]

    denied = np.zeros((len(audiences), len(subjects)), bool)
    allowed = np.zeros_like(denied)
    for row, audience in enumerate(audiences):
        group_denied = np.array([group in audience.deny for group in groups], bool)
        group_allowed = np.array([not audience.allow.isdisjoint((group, FRIENDS)) for group in groups], bool)
        denied[row] = np.append(membership.to_mask(denied_sets[row])[columns], group_denied)
        allowed[row] = np.append(membership.to_mask(allowed_sets[row])[columns], group_allowed)
    public = np.array([audience.is_public for audience in audiences])
    admitted = allowed & ~denied & ~public[:, None]

    steady = detect_steady_denials(denied[sequence], admitted[sequence], public[sequence])
    for column in np.flatnonzero(steady.denial_counts):
        denial_count = int(steady.denial_counts[column])
        yield subjects[column], Exclusion("denied", bool(steady.allows_public[column]), denial_count)
