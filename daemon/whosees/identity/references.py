"""Rewrites the ids by which records refer to friends and groups."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from msgspec.structs import replace

from whosees.store.account import Account
from whosees.store.table import INITIAL_REVISION
from whosees_schema.access import Rule
from whosees_schema.observation import Friend, Group, Photo

# Returns the id that replaces an identifier, or None to drop the reference.
type MapId = Callable[[str], str | None]


@dataclass(frozen=True)
class IdMapper:
    """Rewrites the references in records: to friends with `person`, and to groups with `group`."""

    person: MapId
    group: MapId

    @classmethod
    def to_stored_ids(cls, account: Account) -> IdMapper:
        """Return a mapper that resolves aliases to the stored ids of `account`."""
        return cls(account.friends.resolve_id, account.groups.resolve_id)

    def map_friend(self, friend: Friend) -> Friend:
        """Return `friend` with `moved_from` and `mutuals` mapped, and without a self-reference."""
        if friend.moved_from:
            friend = replace(friend, moved_from=self.person(friend.moved_from))
        if not friend.mutuals:
            return friend
        own_id = self.person(friend.id)
        return replace(
            friend, mutuals=[id_ for id_ in _map_ids(self.person, friend.mutuals) if id_ != own_id]
        )

    def map_group(self, group: Group) -> Group:
        """Return `group` with its members, removals and plans mapped."""
        members = group.members and _map_ids(self.person, group.members)
        joining, leaving = (ids and _map_ids(self.person, ids) for ids in (group.joining, group.leaving))
        removed = _map_ids(self.person, group.removed)
        fulfilled_at = group.fulfilled_at and (
            {
                id_: timestamp
                for identifier, timestamp in group.fulfilled_at.items()
                if (id_ := self.person(identifier))
            }
            or None
        )
        return replace(
            group,
            members=members,
            removed=removed,
            joining=joining,
            leaving=leaving,
            fulfilled_at=fulfilled_at,
        )

    def map_photo(self, photo: Photo) -> Photo:
        """Return `photo` with `people`, `recipients` and the rules of its access and fixes mapped."""
        return replace(
            photo,
            people=photo.people and _map_ids(self.person, photo.people),
            recipients=photo.recipients and _map_ids(self.person, photo.recipients),
            access=photo.access
            and {operation: self.map_rule(rule) for operation, rule in photo.access.items()},
            fixes=photo.fixes
            and [
                replace(fix, before=self.map_rule(fix.before), after=self.map_rule(fix.after))
                for fix in photo.fixes
            ],
        )

    def map_rule(self, rule: Rule) -> Rule:
        """Return `rule` with the subjects in `allow` and `deny` mapped."""
        return Rule(_map_ids(self._map_subject, rule.allow), _map_ids(self._map_subject, rule.deny))

    def map_account(self, account: Account) -> None:
        """Replace every record of `account` by its mapped version."""
        for friend in list(account.friends):
            account.friends.put(self.map_friend(friend))
        for group in list(account.groups):
            account.groups.put(self.map_group(group))
        for photo in list(account.photos):
            account.photos.put(self.map_photo(photo))

    def _map_subject(self, subject: str) -> str | None:
        kind, _, identifier = subject.partition(":")
        if not identifier:
            return subject
        id_ = self.person(identifier) if kind == "person" else self.group(identifier)
        return id_ and f"{kind}:{id_}"


def _map_ids(map_id: MapId, identifiers: Iterable[str]) -> list[str]:
    return [id_ for id_ in dict.fromkeys(map(map_id, identifiers)) if id_ is not None]


class ReferencedIdIndex:
    """Every identifier by which an account's records have referenced a friend or group.

    A new alias requires rewriting the whole account only if it is in this index, which is rare.
    """

    def __init__(self, account: Account) -> None:
        self._account = account
        self._revisions = [INITIAL_REVISION] * 3
        self._identifiers: set[str] = set()

    def contains_any(self, identifiers: set[str]) -> bool:
        """Index the records that changed, and return whether any of `identifiers` is referenced."""
        account, collector = self._account, IdMapper(self._identifiers.add, self._identifiers.add)
        revisions = self._revisions
        for friend in account.friends.list_changed_records(revisions[0]):
            self._identifiers.update(friend.mutuals or ())
        for group in account.groups.list_changed_records(revisions[1]):
            collector.map_group(group)
        for photo in account.photos.list_changed_records(revisions[2]):
            collector.map_photo(photo)
        self._revisions = [account.friends.revision, account.groups.revision, account.photos.revision]
        return not self._identifiers.isdisjoint(identifiers)
