"""Hashed tombstones, which prevent collecting a forgotten friend again without storing their identity."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cache

from msgspec.structs import replace

from whosees.errors import NotFoundError
from whosees.i18n import create_text
from whosees.identity.references import IdMapper, MapId
from whosees.store.account import Account
from whosees.store.aliases import MULTIVALUED_NAMESPACES, get_namespace, is_permanent
from whosees_schema.access import ANONYMOUS_ID, Rule
from whosees_schema.observation import Friend, Observation, Record
from whosees_schema.settings import Tombstone


@dataclass(frozen=True)
class _RedactingMapper(IdMapper):
    """Drops every reference to a forgotten friend except in `deny`, where that would widen the rule."""

    denied_person: MapId

    def map_rule(self, rule: Rule) -> Rule:
        return Rule(
            super().map_rule(rule).allow, IdMapper(self.denied_person, self.group).map_rule(rule).deny
        )


def create_tombstone(friend: Friend) -> Tombstone:
    """Return a tombstone, dated now, with the digests of the id and aliases of `friend`."""
    now = datetime.now(UTC).replace(microsecond=0)
    return Tombstone(now, _get_digests(friend), id_namespaces=sorted(_get_id_namespaces(friend)))


def find_stored_friends(account: Account, tombstones: Iterable[Tombstone]) -> list[tuple[Friend, Tombstone]]:
    """Return each friend of `account` whom one of `tombstones` identifies, paired with that tombstone."""
    index = _index_by_digest(tombstones)
    matches = ((friend, _find_tombstone(index, friend)) for friend in account.friends) if index else ()
    return [(friend, tombstone) for friend, tombstone in matches if tombstone]


def add_tombstones(account: Account, tombstones: list[Tombstone]) -> None:
    """Merge `tombstones` into those of `account`, and erase the friends whom they identify."""
    stored = find_stored_friends(account, tombstones)
    extensions = [_extend_tombstone(tombstone, friend) for friend, tombstone in stored]
    merged = _get_tombstones(account)
    for tombstone in (*tombstones, *extensions):
        merged = _merge_tombstone(merged, tombstone)
    if stored or merged != _get_tombstones(account):
        _set_tombstones(account, merged)
        for friend, _ in stored:
            account.friends.remove(friend.id)
        _redact_account(account)


def get_tombstone(account: Account, identifier: str) -> Tombstone | None:
    """Return the tombstone in `account` for the id or alias `identifier`, or None."""
    return _index_by_digest(_get_tombstones(account)).get(_hash_identifier(identifier))


def select_forgotten_ids(account: Account, identifiers: Iterable[str]) -> list[str]:
    """Return those of `identifiers` for which `account` has a tombstone."""
    index = _index_by_digest(_get_tombstones(account))
    return [identifier for identifier in identifiers if index and _hash_identifier(identifier) in index]


def end_exclusion(account: Account, tombstone: Tombstone) -> None:
    """Erase `tombstone.excluded_id` from the tombstone and from the photos of `account`."""
    without_id = replace(tombstone, excluded_id=None, allows_public=False)
    _set_tombstones(
        account, [without_id if entry == tombstone else entry for entry in _get_tombstones(account)]
    )
    _redact_account(account)


def remove_tombstone(account: Account, identifier: str) -> None:
    """Remove the tombstone for `identifier` (an id, alias or digest) from `account`, or raise NotFoundError.

    An excluded friend stays excluded.
    """
    index = _index_by_digest(_get_tombstones(account))
    if (tombstone := index.get(identifier) or index.get(_hash_identifier(identifier))) is None:
        raise NotFoundError(
            "no_such_friend", create_text("request_no_such_forgotten", account=account.id, id=identifier)
        )
    _set_tombstones(
        account,
        [entry for entry in _get_tombstones(account) if set(entry.digests).isdisjoint(tombstone.digests)],
    )
    if tombstone.excluded_id:
        account.friends.put(Friend(tombstone.excluded_id, excluded=True))


def filter_deleted_friends(account: Account, observation: Observation) -> Observation:
    """Return `observation` without the forgotten friends of `account`, and update their tombstones' aliases.

    Tombstones in `observation` itself are dropped; pass those to `add_tombstones`.
    """
    if observation.settings:
        observation = replace(observation, settings=replace(observation.settings, forgotten=None))
    if not (index := _index_by_digest(_get_tombstones(account))):
        return observation
    friends = []
    for friend in observation.friends:
        if (tombstone := _find_tombstone(index, friend)) is None:
            friends.append(friend)
            if index.keys().isdisjoint(_get_digests(friend)):
                continue
            _release_aliases(account, friend)
        else:
            _set_tombstones(
                account, _merge_tombstone(_get_tombstones(account), _extend_tombstone(tombstone, friend))
            )
        index = _index_by_digest(_get_tombstones(account))
    redaction = create_redaction(account)
    return replace(
        observation,
        friends=[*map(redaction.map_friend, friends)],
        groups=[*map(redaction.map_group, observation.groups)],
        photos=[*map(redaction.map_photo, observation.photos)],
    )


def _extend_tombstone(tombstone: Tombstone, friend: Friend) -> Tombstone:
    """Return `tombstone` with the digests of every alias of `friend`, and their id if they are excluded."""
    digests = [*tombstone.digests, *_get_digests(friend)]
    return (
        replace(tombstone, digests=digests, excluded_id=friend.id, allows_public=False)
        if friend.excluded
        else replace(tombstone, digests=digests)
    )


def _merge_tombstone(tombstones: list[Tombstone], new: Tombstone) -> list[Tombstone]:
    """Return `tombstones` with `new` appended, or joined with those that share a digest with it."""
    matches = [entry for entry in tombstones if not set(entry.digests).isdisjoint(new.digests)]
    duplicates = [*matches, new]
    excluded = [entry for entry in duplicates if entry.excluded_id]
    merged = Tombstone(
        duplicates[0].at,
        list(dict.fromkeys(digest for entry in duplicates for digest in entry.digests)),
        excluded[0].excluded_id if excluded else None,
        bool(excluded) and all(entry.allows_public for entry in excluded),
        sorted({namespace for entry in duplicates for namespace in entry.id_namespaces}),
    )
    index = tombstones.index(matches[0]) if matches else len(tombstones)
    return [*tombstones[:index], merged, *(entry for entry in tombstones[index:] if entry not in matches)]


def create_redaction(account: Account) -> IdMapper:
    """Return a mapper that removes the forgotten friends of `account`, and keeps their denials."""
    index = _index_by_digest(_get_tombstones(account))
    find_by_identifier = cache(lambda identifier: index.get(_hash_identifier(identifier)))

    def map_denied_id(identifier: str) -> str:
        tombstone = find_by_identifier(identifier)
        return identifier if tombstone is None else tombstone.excluded_id or ANONYMOUS_ID

    return _RedactingMapper(
        lambda identifier: None if find_by_identifier(identifier) else identifier,
        lambda identifier: identifier,
        map_denied_id,
    )


def _redact_account(account: Account) -> None:
    create_redaction(account).map_account(account)
    account.cache.invalidate()


def _index_by_digest(tombstones: Iterable[Tombstone]) -> dict[str, Tombstone]:
    return {digest: tombstone for tombstone in tombstones for digest in tombstone.digests}


def _find_tombstone(index: dict[str, Tombstone], friend: Friend) -> Tombstone | None:
    candidates = filter(None, map(index.get, _get_digests(friend)))
    return next((tombstone for tombstone in candidates if _is_same_person(tombstone, friend)), None)


def _is_same_person(tombstone: Tombstone, friend: Friend) -> bool:
    """Return False if only a reassignable alias is shared, and permanent ids of one namespace differ."""
    shared_identifiers = [
        identifier
        for identifier in (friend.id, *friend.aliases)
        if _hash_identifier(identifier) in tombstone.digests
    ]
    return (
        tombstone.digests[0] in map(_hash_identifier, shared_identifiers)
        or any(map(is_permanent, shared_identifiers))
        or _get_id_namespaces(friend).isdisjoint(tombstone.id_namespaces)
    )


def _release_aliases(account: Account, new_owner: Friend) -> None:
    """Remove from the tombstones of `account` the digests of aliases that have passed to `new_owner`."""
    released = set(_get_digests(new_owner))
    remaining = (
        replace(entry, digests=[digest for digest in entry.digests if digest not in released])
        for entry in _get_tombstones(account)
    )
    _set_tombstones(account, list(remaining))


def _get_id_namespaces(record: Record) -> set[str]:
    return set(map(get_namespace, (record.id, *record.aliases))) - MULTIVALUED_NAMESPACES


def _get_digests(record: Record) -> list[str]:
    return [_hash_identifier(identifier) for identifier in (record.id, *record.aliases)]


def _hash_identifier(identifier: str) -> str:
    return hashlib.blake2b(identifier.encode(), digest_size=12).hexdigest()


def _get_tombstones(account: Account) -> list[Tombstone]:
    return account.settings.forgotten or []


def _set_tombstones(account: Account, tombstones: list[Tombstone]) -> None:
    account.metadata = replace(
        account.metadata, settings=replace(account.settings, forgotten=tombstones or None)
    )
