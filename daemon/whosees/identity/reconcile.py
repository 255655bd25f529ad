"""Reconciles imported exports with the records observed on pages.

An export has no reliable date, and often lacks the ids of its groups or of its own account. An export without
an account id is "unclaimed" until its friends match those of an account.
"""

from collections import Counter
from typing import TYPE_CHECKING, Any

from msgspec.structs import replace

from whosees.identity import changes, tombstones
from whosees.identity.journal.entries import Journal
from whosees.identity.journal.recording import record_claim
from whosees.identity.named_friends import join_named_friends
from whosees.identity.references import IdMapper
from whosees.store.account import Account
from whosees.store.merge import merge_settings
from whosees.store.table import RecordTable
from whosees_schema.observation import Friend, Group, Observation, Photo, Record
from whosees_schema.settings import Settings

if TYPE_CHECKING:
    from whosees.store.store import Store

# An unclaimed export matches an account if they share this many friends and half of the shorter friend list.
# Chosen by judgement.
MIN_SHARED_FRIENDS = 3
# From this many friends each, an export and an account that share none are two accounts. Chosen by judgement.
MIN_DISTINCT_FRIENDS = 2


def build_named_group_id(name: str) -> str:
    """Return the placeholder id of a group of which only the `name` is known."""
    return f"named:{' '.join(name.split())}"


def get_unclaimed_account_id(site: str) -> str:
    """Return the id of the placeholder account that holds the unclaimed export of `site`."""
    return f"{site}/unclaimed"


def reconcile_import(store: Store, observation: Observation) -> Observation:
    """Return `observation` with its name-only groups and friends joined to those in `store`.

    If the site's unclaimed export matches the observed account, it is first moved into that account.
    """
    if (
        observation.site
        and observation.friends
        and get_unclaimed_account_id(observation.site) in store.list_account_ids()
    ):
        export = store.get_account(get_unclaimed_account_id(observation.site))
        if export.id != observation.account and _has_same_friends(
            export, [*store.get_account(observation.account).friends, *observation.friends]
        ):
            claim_export(store, observation.site, observation.account)
    account = store.get_account(observation.account)
    observation = join_named_friends(account, observation)
    return link_groups_by_name(account, observation) if observation.groups else observation


def claim_export(store: Store, site: str, account_id: str) -> None:
    """Move the unclaimed export of `site` in `store` into the account `account_id`."""
    export = store.get_account(get_unclaimed_account_id(site))
    exported = replace(
        _build_observation(export), account=account_id, site=site, settings=export.metadata.settings
    )

    journal = Journal(store, account_id)

    def merge_export(account: Account) -> None:
        previous = account.copy()
        # The tombstones of both the export and the account apply.
        tombstones.add_tombstones(account, export.settings.forgotten or [])
        consistent_part, _ = drop_conflicting_fields(
            account, link_groups_by_name(account, join_named_friends(account, exported))
        )
        changes.apply_observation(account, tombstones.filter_deleted_friends(account, consistent_part))
        record_claim(Journal(store, export.id), journal, export, previous, account)

    store.update_account(
        account_id, merge_export, store.iterate_images(export.id), list_extra_rows=journal.list_rows
    )
    store.delete_account(export.id)


def merge_observations(history: list[Observation]) -> list[Observation]:
    """Return one account's `history` as one observation of the merged records, followed by the original
    observations without their records, newest first.
    """
    account = Account(history[0].account)
    for observation in history:
        changes.apply_observation(account, observation)
    return [
        _build_observation(account),
        *(replace(observation, friends=[], groups=[], photos=[]) for observation in history[::-1]),
    ]


def _build_observation(account: Account) -> Observation:
    return Observation(account.id, None, list(account.friends), list(account.groups), list(account.photos))


def has_other_friends(account: Account, friends: list[Friend]) -> bool:
    """Return whether `account` and `friends` both have several people and none in common."""
    names = {friend.name for friend in account.friends} - {None}
    return min(len(account.friends), len(friends)) >= MIN_DISTINCT_FRIENDS and not any(
        friend.name in names or account.friends.find_matches(friend) for friend in friends
    )


def _has_same_friends(export: Account, friends: list[Friend]) -> bool:
    # One equal name does not identify a person, but many equal names identify an account.
    names = {friend.name for friend in export.friends} - {None}
    shared_ids = {
        friend.id for friend in friends if friend.name in names or export.friends.find_matches(friend)
    }
    min_friend_count = min(len({friend.id for friend in friends}), len(export.friends))
    return len(shared_ids) >= max(min_friend_count / 2, min(MIN_SHARED_FRIENDS, len(export.friends)), 1)


def link_groups_by_name(account: Account, observation: Observation) -> Observation:
    """Return `observation` with each name-only group aliased to the unique site group of that name.

    Groups of both `account` and `observation` are matched, and only here: a permanent name alias from pages
    would merge groups that swap names.
    """
    names = {group.id: group.name for group in account.groups if not group.gone}
    names |= {account.groups.resolve_id(group.id): group.name for group in observation.groups if group.name}
    site_names = {id_: name for id_, name in names.items() if name and id_ != build_named_group_id(name)}
    name_counts = Counter(site_names.values())
    site_ids = {
        build_named_group_id(name): id_
        for id_, name in site_names.items()
        if name_counts[name] == 1 and build_named_group_id(name) in names
    }
    named_ids = {id_: named_id for named_id, id_ in site_ids.items()}

    def link_group(group: Group) -> Group:
        if group.id in site_ids:
            return replace(group, id=site_ids[group.id], aliases=[*group.aliases, group.id])
        if named_id := named_ids.get(account.groups.resolve_id(group.id)):
            return replace(group, aliases=[*group.aliases, named_id])
        return group

    return replace(observation, groups=list(map(link_group, observation.groups)))


def drop_conflicting_fields(account: Account, export: Observation) -> tuple[Observation, int]:
    """Return the part of `export` that is consistent with `account`, and the count of conflicting records."""
    conflict_filter = _ConflictFilter(account, export)
    id_mapper = IdMapper.to_stored_ids(account)
    consistent_part = replace(
        export,
        friends=[
            conflict_filter.filter_friend(_drop_reassigned_aliases(account.friends, friend))
            for friend in export.friends
        ],
        groups=[
            conflict_filter.filter_group(_drop_reassigned_aliases(account.groups, group))
            for group in export.groups
        ],
        photos=[
            conflict_filter.filter_photo(_drop_reassigned_aliases(account.photos, id_mapper.map_photo(photo)))
            for photo in export.photos
        ],
        all_friends=False,
        all_groups=False,
        expresses=None if account.metadata.expresses else export.expresses,
        settings=export.settings and conflict_filter.merge_settings(export.settings),
    )
    return consistent_part, len(conflict_filter.conflicts)


class _ConflictFilter:
    """Removes imported values that differ from stored ones, and collects their records in `conflicts`."""

    def __init__(self, account: Account, export: Observation) -> None:
        self._account = account
        self.conflicts: set[tuple[type, str]] = set()
        resolve_id = account.friends.resolve_id
        self._no_group_ids = {resolve_id(friend.id) for friend in export.friends if friend.no_group}
        # The friends who stay in a stored group once the export's planned removals are added.
        self._grouped_ids: set[str] = set()
        if self._no_group_ids:
            leaving = {account.groups.resolve_id(group.id): group.leaving for group in export.groups}
            for group in account.groups:
                if not group.automatic and not group.gone:
                    planned = map(resolve_id, group.leaving or leaving.get(group.id) or ())
                    self._grouped_ids |= set(group.intended).difference(planned)

    def merge_settings(self, imported: Settings) -> Settings:
        """Return the stored settings, completed from `imported`."""
        stored = self._account.settings
        merged = merge_settings(stored, imported, prefer_imported=False)
        if merged != merge_settings(stored, imported, prefer_imported=True):
            self.conflicts.add((Settings, ""))
        return merged

    def filter_friend(self, new: Friend) -> Friend:
        """Return the imported friend `new` without the fields that are already stored."""
        if (old := _find_stored_record(self._account.friends, new)) is None:
            return new
        keeps_no_group = old.no_group is not False and old.id not in self._grouped_ids
        no_group = (keeps_no_group and new.no_group) or None
        return self._filter_fields(
            old, new, gone=None, no_group=no_group, mutuals=new.mutuals, comments=new.comments
        )

    def filter_photo(self, new: Photo) -> Photo:
        """Return the imported photo `new` without the fields that are already stored."""
        if (old := _find_stored_record(self._account.photos, new)) is None:
            return new
        # The approval in `fine`, and `recipients`, apply only to the audience in the export.
        if old.access not in (None, new.access):
            new = replace(new, fine=None, accepted_findings=None, recipients=None)
        # The image fields are one unit: a stored embedding keeps its own thumbnail and digest.
        if new.embedding and old.embedding not in (None, new.embedding):
            self.conflicts.add((Photo, new.id))
            new = replace(new, embedding=None, embedding_model=None, image_digest=None, thumbnail=None)
        return self._filter_fields(old, new, embedding=new.embedding, embedding_model=new.embedding_model)

    def filter_group(self, new: Group) -> Group:
        """Return the imported group `new` without stored fields and without contradicted members."""
        old, friends = _find_stored_record(self._account.groups, new), self._account.friends
        members = set(old.members or ()) if old else set()
        missing_ids = [
            identifier for identifier in new.members or () if friends.resolve_id(identifier) not in members
        ]
        # A complete stored member list, or a friend's `gone` or `no_group`, takes precedence.
        added_ids = [
            identifier
            for identifier in missing_ids
            if not (old and old.complete) and not self._should_reject_membership(friends.get(identifier))
        ]
        if added_ids != missing_ids:
            self.conflicts.add((Group, new.id))
        if old is None:
            return replace(new, members=new.members and added_ids)
        return self._filter_fields(
            old, new, members=added_ids or None, removed=[], complete=False, gone=None, fulfilled_at=None
        )

    def _should_reject_membership(self, friend: Friend | None) -> bool:
        return bool(friend and (friend.gone or (friend.no_group and friend.id not in self._no_group_ids)))

    def _filter_fields[R: Record](self, old: R, new: R, **overrides: Any) -> R:
        fields = {"id": old.id, "aliases": [new.id, *new.aliases], **overrides}
        for name in new.__struct_fields__:
            stored_value, imported_value = getattr(old, name), getattr(new, name)
            if name in fields or stored_value is None or imported_value is None:
                continue
            if isinstance(stored_value, dict):
                fields[name] = {
                    key: value for key, value in imported_value.items() if key not in stored_value
                } or None
                differs = any(stored_value.get(key, value) != value for key, value in imported_value.items())
            else:
                fields[name], differs = None, stored_value != imported_value
            if differs:
                self.conflicts.add((type(new), new.id))
        return replace(new, **fields)


def _drop_reassigned_aliases[R: Record](table: RecordTable[R], record: R) -> R:
    """Return `record` without the aliases that belong to another entity in `table`."""
    _, owners = table.partition_candidates(record)
    reassigned = {identifier for owner in owners for identifier in (owner.id, *owner.aliases)}
    return replace(record, aliases=[alias for alias in record.aliases if alias not in reassigned])


def _find_stored_record[R: Record](table: RecordTable[R], record: R) -> R | None:
    return next(iter(table.find_matches(record)), None)
