"""Applies observations and deletions to an account in memory."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import reduce
from urllib.parse import unquote

from msgspec.structs import replace

from whosees.errors import NotFoundError
from whosees.i18n import create_text
from whosees.identity.moves import apply_moves
from whosees.identity.placeholders import link_placeholders
from whosees.identity.recipients import map_recipients_to_groups
from whosees.identity.references import IdMapper, ReferencedIdIndex
from whosees.store.account import Account, AccountMetadata
from whosees.store.aliases import is_permanent
from whosees.store.merge import merge_fields, merge_friend, merge_group, merge_photo
from whosees.store.table import RecordTable
from whosees_schema.access import Rule
from whosees_schema.observation import Friend, Group, Observation, Photo, Record


def apply_observation(account: Account, observation: Observation) -> None:
    """Merge the metadata and records of `observation` into `account`, resolving aliases to stored ids."""
    settings = observation.settings and merge_fields(account.settings, observation.settings)
    capabilities = observation.expresses and merge_fields(account.expresses, observation.expresses)
    account.metadata = merge_fields(
        account.metadata, AccountMetadata(observation.site, capabilities, settings, observation.synced_at)
    )

    friends, photos = observation.friends, link_placeholders(account.photos, observation.photos)
    id_mapper = IdMapper.to_stored_ids(account)
    if observation.known_only:
        friends = [friend for friend in friends if account.friends.find_matches(friend)]
        photos = [photo for photo in photos if account.photos.find_matches(photo)]
        id_mapper = _create_known_friend_mapper(account)

    # Resolve identities first: a record may reference a later one by any of its aliases.
    new_aliases = _merge_identities(account, account.friends, friends, merge_friend)
    new_aliases |= _merge_identities(account, account.groups, observation.groups, merge_group)
    if new_aliases and account.cache.get_or_create(ReferencedIdIndex, account).contains_any(new_aliases):
        IdMapper.to_stored_ids(account).map_account(account)
    _merge_identities(account, account.photos, photos, merge_photo)

    apply_moves(account, friends)
    for friend in friends:
        account.friends.put(_merge_with_stored(account.friends, id_mapper.map_friend(friend), merge_friend))
    no_group_ids = {account.friends.resolve_id(friend.id) for friend in friends if friend.no_group}
    for group in observation.groups:
        _put_group(account, id_mapper.map_group(group), no_group_ids)
    for photo in photos:
        observed = map_recipients_to_groups(account, id_mapper.map_photo(photo))
        account.photos.put(_merge_with_stored(account.photos, observed, merge_photo))

    if observation.all_friends:
        _mark_others_gone(account.friends, friends)
    if observation.all_groups:
        _mark_others_gone(
            account.groups, [*observation.groups, *(group for group in account.groups if group.is_draft)]
        )


@dataclass(frozen=True)
class _KnownFriendMapper(IdMapper):
    """Maps `deny` with `deny_mapper`, which keeps unknown people: dropping one would widen the rule."""

    deny_mapper: IdMapper

    def map_rule(self, rule: Rule) -> Rule:
        return Rule(super().map_rule(rule).allow, self.deny_mapper.map_rule(rule).deny)


def _create_known_friend_mapper(account: Account) -> IdMapper:
    """Return a mapper that drops references to people who are not friends in `account`, except in `deny`."""

    def resolve_known_friend(identifier: str) -> str | None:
        friend = account.friends.get(identifier)
        return friend.id if friend else None

    return _KnownFriendMapper(
        resolve_known_friend, account.groups.resolve_id, IdMapper.to_stored_ids(account)
    )


def resolve_friend(account: Account, friend: Friend) -> Friend:
    """Return `friend` merged with its stored record in `account`, without modifying the account."""
    return _merge_with_stored(
        account.friends, IdMapper.to_stored_ids(account).map_friend(friend), merge_friend
    )


def resolve_photo(account: Account, photo: Photo) -> Photo:
    """Return `photo` merged with its stored record in `account`, without modifying the account."""
    return _merge_with_stored(account.photos, IdMapper.to_stored_ids(account).map_photo(photo), merge_photo)


def forget_photo(account: Account, identifier: str) -> None:
    """Remove the photo with the id or alias `identifier` from `account`, or raise NotFoundError."""
    account.photos.remove(_require_stored_id(account, account.photos, identifier))
    account.cache.invalidate()


def _require_stored_id[R: Record](account: Account, table: RecordTable[R], identifier: str) -> str:
    if (record := table.get(identifier)) is None:
        raise NotFoundError(
            f"no_such_{table.kind}",
            create_text(f"request_no_such_{table.kind}", account=account.id, id=identifier),
        )
    return record.id


def _merge_identities[R: Record](
    account: Account, table: RecordTable[R], observed: Iterable[R], merge: Callable[[R, R], R]
) -> set[str]:
    """Ensure that `table` has one record with all the identifiers of each `observed` record.

    Return the aliases that are new.
    """
    new_aliases: set[str] = set()
    for record in observed:
        matches, previous_owners = table.partition_candidates(record)
        for owner in previous_owners:
            _release_identifiers(account, table, owner, {record.id, *record.aliases})
        if not matches and not record.aliases:
            table.put(type(record)(record.id))
            continue
        # A new observed id becomes the primary id; an existing alias stays an alias.
        id_ = table.resolve_id(record.id)
        # Format 1 has the ids of some Hubzilla contacts URL-encoded, which the site's lists do not accept.
        if unquote(id_) == record.id:
            id_ = record.id
        identifiers = [
            identifier for match in (*matches, record) for identifier in (match.id, *match.aliases)
        ]
        aliases = [identifier for identifier in dict.fromkeys(identifiers) if identifier != id_]
        new_aliases.update(alias for alias in aliases if table.resolve_id(alias) != id_)
        for other in matches:
            if other.id != id_:
                table.remove(other.id)
                account.cache.invalidate()
        merged = reduce(merge, reversed(matches)) if matches else type(record)(id_)
        table.put(replace(merged, id=id_, aliases=aliases))
    return new_aliases


def _release_identifiers[R: Record](
    account: Account, table: RecordTable[R], owner: R, reassigned: set[str]
) -> None:
    """Remove the `reassigned` identifiers from `owner`. If its id is one, a permanent alias replaces it."""
    aliases = [alias for alias in owner.aliases if alias not in reassigned]
    if owner.id not in reassigned:
        table.put(replace(owner, aliases=aliases))
        return
    new_id = next(filter(is_permanent, aliases))
    aliases.remove(new_id)
    table.remove(owner.id)
    # The old id is an alias only until the references to it are rewritten.
    table.put(replace(owner, id=new_id, aliases=[*aliases, owner.id]))
    IdMapper.to_stored_ids(account).map_account(account)
    table.put(replace(table[new_id], aliases=aliases))
    account.cache.invalidate()


def _merge_with_stored[R: Record](table: RecordTable[R], observed: R, merge: Callable[[R, R], R]) -> R:
    old = next(iter(table.find_matches(observed)), None) or type(observed)(observed.id, observed.aliases)
    return replace(merge(old, observed), id=old.id, aliases=old.aliases)


def _put_group(account: Account, observed: Group, no_group_ids: set[str]) -> None:
    """Membership clears `no_group`, unless a removal is planned or the friend is in `no_group_ids`."""
    group = _merge_with_stored(account.groups, observed, merge_group)
    account.groups.put(group)
    leaving = set(group.leaving or ())
    for id_ in observed.members or ():
        friend = account.friends.get(id_) or Friend(id_)
        if friend.no_group and not group.automatic and id_ not in leaving and id_ not in no_group_ids:
            friend = replace(friend, no_group=None)
        account.friends.put(friend)
    for id_ in observed.joining or ():
        account.friends.put(account.friends.get(id_) or Friend(id_))


def _mark_others_gone[R: Record](table: RecordTable[R], listed: Iterable[R]) -> None:
    listed_ids = {table.resolve_id(record.id) for record in listed}
    for record in list(table):
        table.put(replace(record, gone=None if record.id in listed_ids else True))
