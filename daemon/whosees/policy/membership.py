"""The members of each subject, as far as they are known.

A set of people is an integer bitset. Few member lists are complete, so a subject has known members and
possible members. Uncertainty is always resolved against widening an audience.
"""

from collections.abc import Callable, Iterable
from functools import lru_cache, reduce
from operator import or_

import numpy as np
from numpy.typing import NDArray

from whosees.policy.audience import FRIENDS, PUBLIC, Audience, get_subject_id, get_subject_kind
from whosees.store.account import Account
from whosees_schema.access import ANONYMOUS_ID

# The first two bits stand for all strangers, and for all friends whom we have not seen.
STRANGERS, UNSEEN_FRIENDS, ALL = 1, 2, -1
_FIRST_PERSON_BIT = 2
ANONYMOUS = f"person:{ANONYMOUS_ID}"


class MembershipIndex:
    """A snapshot of an account's friends and groups. Get the current one with `get_membership_index`."""

    def __init__(self, account: Account) -> None:
        self.account = account
        groups = {f"group:{group.id}": group for group in account.groups}
        # Subjects that are deleted on the site, or not yet created there.
        self.gone = {subject for subject, group in groups.items() if group.gone or group.is_draft}
        self.groups = {subject: group for subject, group in groups.items() if subject not in self.gone}
        self.gone |= {f"person:{friend.id}" for friend in account.friends if friend.gone}
        forgotten_ids = (tombstone.excluded_id for tombstone in account.settings.forgotten or ())
        self.forgotten = {ANONYMOUS, *(f"person:{id_}" for id_ in forgotten_ids if id_)}
        # Subjects that must never be suggested.
        self.unsuggestable = self.gone | self.forgotten
        self.unsuggestable |= {subject for subject, group in self.groups.items() if group.kept_out}
        self._ids = [friend.id for friend in account.friends if not friend.gone]
        self._bit_by_id = {id_: bit for bit, id_ in enumerate(self._ids, _FIRST_PERSON_BIT)}
        # Every current `Friend` record, follower or not.
        self.contacts = (1 << len(self._ids) + _FIRST_PERSON_BIT) - 1 - STRANGERS - UNSEEN_FRIENDS
        self.friends_are_followers = account.expresses.friends_name == "Followers"
        former_ids = [friend.id for friend in account.friends if friend.gone]
        self._possible_contacts = ALL & ~STRANGERS & ~self.to_bitset(former_ids)
        self._forgotten = self.to_bitset(map(get_subject_id, sorted(self.forgotten)))
        self._friends, self._possible_friends = self.contacts | UNSEEN_FRIENDS, self._possible_contacts
        if self.friends_are_followers:
            self._friends &= ~self.to_bitset(friend.id for friend in account.friends if not friend.follower)
            non_follower_ids = (friend.id for friend in account.friends if friend.follower is False)
            self._possible_friends &= ~self.to_bitset(non_follower_ids)
        elif account.expresses.friends_name == "All aspects":
            # On diaspora*, a contact who only shares with the user is in no aspect.
            ungrouped = self.contacts & ~self.to_bitset(
                id_ for group in self.groups.values() for id_ in group.members or ()
            )
            self._friends &= ~ungrouped
            if self.groups and all(group.complete for group in self.groups.values()):
                self._possible_friends &= ~ungrouped
        self.get_known_members = lru_cache(4_096)(self._compute_known_members)
        self._get_known_union = lru_cache(256)(
            lambda subjects: combine_members(self.get_known_members, subjects)
        )
        self.is_subset = lru_cache(4_096)(self._compute_is_subset)

    def get_possible_members(self, subject: str) -> int:
        """Return the bitset of everyone who is, or may be, in `subject`."""
        if subject == FRIENDS:
            return self._possible_friends
        if get_subject_kind(subject) != "group" or subject in self.gone:
            return self.get_known_members(subject)
        group = self.account.groups.get(get_subject_id(subject))
        # The memberships of a forgotten friend are erased, so even a complete group may hold them.
        return (
            self.get_known_members(subject) | self._forgotten
            if group and group.complete
            else self._possible_contacts
        )

    def get_last_known_members(self, subject: str) -> int:
        """Return the bitset of the known members of `subject`, or of a deleted group's former members."""
        if subject not in self.gone or get_subject_kind(subject) != "group":
            return self.get_known_members(subject)
        return self.to_bitset(self.account.groups[get_subject_id(subject)].members or ()) & self.contacts

    def to_bitset(self, ids: Iterable[str]) -> int:
        """Return the bitset of the people with these `ids`. An unknown id is assigned a new bit."""
        bitset = 0
        for id_ in ids:
            if id_ not in self._bit_by_id:
                self._bit_by_id[id_] = len(self._ids) + _FIRST_PERSON_BIT
                self._ids.append(id_)
            bitset |= 1 << self._bit_by_id[id_]
        return bitset

    def to_mask(self, bitset: int) -> NDArray[np.bool_]:
        """Return `bitset` as one flag for each of `to_ids(ALL)`, in that order."""
        known = (bitset >> _FIRST_PERSON_BIT) & ((1 << len(self._ids)) - 1)
        packed = np.frombuffer(known.to_bytes(len(self._ids) // 8 + 1, "little"), np.uint8)
        return np.unpackbits(packed, count=len(self._ids), bitorder="little").view(np.bool_)

    def get_admitted(self, audience: Audience) -> int:
        """Return the bitset of the people whom `audience` admits, by the known members of each group."""
        return self._get_known_union(audience.allow) & ~self._get_known_union(audience.deny)

    def is_admitted(self, audience: Audience, friend_id: str) -> bool:
        """Return whether `audience` is known to admit `friend_id`."""
        return bool(self.get_admitted(audience) & self.get_known_members(f"person:{friend_id}"))

    def to_ids(self, bitset: int) -> list[str]:
        """Return the ids of the people in `bitset`."""
        return [self._ids[bit] for bit in np.flatnonzero(self.to_mask(bitset))]

    def _compute_known_members(self, subject: str) -> int:
        if subject in (PUBLIC, FRIENDS):
            return ALL if subject == PUBLIC else self._friends
        if get_subject_kind(subject) == "person":
            return self.to_bitset([get_subject_id(subject)])
        group = self.account.groups.get(get_subject_id(subject))
        return self.to_bitset(group.members or ()) & self.contacts if group and not group.gone else 0

    def _compute_is_subset(self, inner: Audience, outer: Audience) -> bool:
        """Whether `outer` admits all whom `inner` does, whoever the unknown members turn out to be."""
        kept_out = self._get_known_union(inner.deny)
        extra = inner.allow - outer.allow
        if FRIENDS in outer.allow and not self.friends_are_followers:
            extra = frozenset(subject for subject in extra if get_subject_kind(subject) != "group")
        unallowed = combine_members(self.get_possible_members, extra) & ~self._get_known_union(outer.allow)
        if not any(get_subject_kind(subject) == "person" and subject in self.forgotten for subject in extra):
            # A forgotten friend matters only to an audience that denies them.
            unallowed &= ~self._forgotten
        denied = combine_members(self.get_possible_members, inner.allow) & combine_members(
            self.get_possible_members, outer.deny - inner.deny
        )
        return not (unallowed | denied) & ~kept_out


def combine_members(get_members: Callable[[str], int], subjects: Iterable[str]) -> int:
    """Return the union of the bitsets `get_members(subject)` over `subjects`."""
    return reduce(or_, map(get_members, subjects), 0)


def get_membership_index(account: Account) -> MembershipIndex:
    """Return the cached index of the current friends and groups of `account`."""
    revisions = account.friends.revision, account.groups.revision
    cache_key = revisions, account.expresses.friends_name, account.settings.forgotten
    return account.cache.get_or_compute(MembershipIndex, cache_key, lambda: MembershipIndex(account))
