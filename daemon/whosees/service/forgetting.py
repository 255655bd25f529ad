"""Erases records and accounts, and then their traces in caches, jobs and the database file."""

from collections.abc import Callable
from functools import partial

from msgspec.structs import replace

from whosees.errors import BadInputError, NotFoundError
from whosees.i18n import create_text
from whosees.identity import changes
from whosees.identity.journal.entries import Journal
from whosees.identity.journal.recording import remove_forgotten, remove_recorded_settings
from whosees.identity.links.account_links import iterate_linked_records
from whosees.identity.links.decisions import select_decisions
from whosees.identity.tombstones import add_tombstones, create_tombstone, find_stored_friends
from whosees.service.jobs import cancel_jobs
from whosees.service.lookup import require_record
from whosees.store.account import Account, AccountMetadata
from whosees.store.store import Store
from whosees.system.word_caches import clear_word_caches
from whosees_schema.observation import ForgetRequest, Friend, RecordCounts
from whosees_schema.settings import GLOBAL_SETTINGS_ACCOUNT, Settings, Tombstone


def delete_and_purge(store: Store, request: ForgetRequest) -> RecordCounts:
    """Erase what `request` names, remove its traces, and return the erased record counts."""
    try:
        counts = _delete_requested(store, request)
    except NotFoundError:
        # An earlier attempt may have been interrupted between erasing and scrubbing.
        store.purge_deleted_data()
        raise
    remove_deleted_traces(store)
    return counts


def remove_deleted_traces(store: Store, *, erases_settings: bool = True) -> None:
    """Remove erased data from running jobs, every cache, and the free pages and journals of `store`.

    `erases_settings` says that the data may include a setting, of which imports keep copies.
    """
    for account_id in store.list_account_ids():
        _remove_from_import_journal(store, account_id, erases_settings)
    _delete_dangling_decisions(store)
    cancel_jobs()
    clear_word_caches()
    store.purge_deleted_data()


def merge_tombstones(store: Store, account_id: str, tombstones: list[Tombstone]) -> None:
    """Add `tombstones` to the account `account_id`, and forget the stored friends whom they identify."""
    if find_stored_friends(store.get_account(account_id), tombstones):
        delete_records(store, account_id, lambda account: _forget_friends(account, tombstones))
        remove_deleted_traces(store)
    else:
        store.update_account(account_id, lambda account: add_tombstones(account, tombstones))


def delete_records(store: Store, account_id: str, remove: Callable[[Account], object]) -> RecordCounts:
    """Apply `remove` to `account_id`, delete the store's copies, and return the changed counts."""

    def remove_with_copies(account: Account) -> None:
        remove(account)
        # After `remove` found the record, and before the save: no copy outlives the original.
        store.delete_copies()

    return store.update_account(account_id, remove_with_copies)


def _delete_requested(store: Store, request: ForgetRequest) -> RecordCounts:
    match request:
        case ForgetRequest(everything=True, account=None, friend=None, photo=None, group=None):
            # An account's own pause becomes a global pause, so that its id need not be kept.
            return _delete_accounts(store, store.list_account_ids(), GLOBAL_SETTINGS_ACCOUNT)
        case ForgetRequest(everything=False, account=str(id_)) if id_ not in store.list_account_ids():
            raise NotFoundError("no_such_account", create_text("request_no_such_account", account=id_))
        case ForgetRequest(everything=False, account=str(id_), friend=None, photo=None, group=None):
            return _delete_accounts(store, [id_], id_)
        case ForgetRequest(everything=False, account=str(id_), friend=str(friend_id), photo=None, group=None):
            account = store.get_account(id_)
            return _forget_person(store, id_, require_record(account, account.friends, friend_id))
        case ForgetRequest(everything=False, account=str(id_), friend=None, photo=str(photo_id), group=None):
            return delete_records(store, id_, lambda account: changes.forget_photo(account, photo_id))
        case ForgetRequest(everything=False, account=str(id_), friend=None, photo=None, group=str(group_id)):
            delete_records(store, id_, lambda account: _forget_group(account, group_id))
            return RecordCounts(groups=1)
    message = create_text("request_forget_what")
    raise BadInputError("invalid", message)


def _forget_person(store: Store, account_id: str, friend: Friend) -> RecordCounts:
    """Erase `friend` from the account `account_id`, and their linked records from the other accounts."""
    linked = [(link.account.id, link.friend) for link in iterate_linked_records(store, account_id, friend)]
    # The farthest record first, so that an interrupted request still finds the rest when it is repeated.
    for id_, record in [*reversed(linked), (account_id, friend)]:
        delete_records(store, id_, partial(_forget_friends, tombstones=[create_tombstone(record)]))
    return RecordCounts(friends=1 + len(linked))


def _remove_from_import_journal(store: Store, account_id: str, erases_settings: bool) -> None:
    journal = Journal(store, account_id)

    def remove_traces(account: Account) -> None:
        remove_forgotten(journal, account)
        if erases_settings:
            remove_recorded_settings(account)

    if store.read_metadata(account_id).imports or store.read_journal_rows(account_id):
        store.update_account(account_id, remove_traces, list_extra_rows=journal.list_rows)


def _delete_dangling_decisions(store: Store) -> None:
    """Erase the link decisions that name a friend who is not stored."""
    settings = store.get_account(GLOBAL_SETTINGS_ACCOUNT).settings
    kept = select_decisions(
        settings.links or {},
        lambda person: bool(store.get_account(person.account).friends.get(person.friend)),
    )

    def store_decisions(account: Account) -> None:
        account.metadata = replace(account.metadata, settings=replace(settings, links=kept or None))

    if kept != (settings.links or {}):
        store.update_account(GLOBAL_SETTINGS_ACCOUNT, store_decisions)


def _forget_group(account: Account, identifier: str) -> None:
    """Remove the group `identifier`. Rules keep its id, and its excluded members stay excluded."""
    from whosees.recommenders.exclusions import get_exclusions

    group, exclusions = require_record(account, account.groups, identifier), get_exclusions(account)
    account.groups.remove(group.id)
    account.cache.invalidate()
    remaining_exclusions = get_exclusions(account)
    for friend in map(account.friends.get, group.members or ()):
        if friend and f"person:{friend.id}" in exclusions.keys() - remaining_exclusions.keys():
            account.friends.put(replace(friend, excluded=True))


def _forget_friends(account: Account, tombstones: list[Tombstone]) -> None:
    """Add `tombstones` to `account`, keeping the id of each erased friend who is excluded."""
    # Imported here, since it loads numpy and scipy, which the other routes about records do not need.
    from whosees.recommenders.exclusions import get_exclusions

    exclusions = get_exclusions(account)
    excluded_tombstones = [
        replace(tombstone, excluded_id=friend.id, allows_public=exclusion.allows_public)
        for friend, tombstone in find_stored_friends(account, tombstones)
        if (exclusion := exclusions.get(f"person:{friend.id}"))
    ]
    add_tombstones(account, [*excluded_tombstones, *tombstones])


def _delete_accounts(store: Store, account_ids: list[str], pause_account_id: str) -> RecordCounts:
    """Erase `account_ids`, but keep in `pause_account_id` any setting of theirs that stops collection."""
    store.delete_copies()
    erased_counts = [counts for id_, counts in store.count_records().items() if id_ in account_ids]
    all_settings = [store.read_metadata(id_).settings or Settings() for id_ in account_ids]
    kept_settings = Settings(
        paused=any(settings.paused for settings in all_settings) or None,
        thumbnails=False if any(settings.thumbnails is False for settings in all_settings) else None,
    )
    if kept_settings != Settings():
        store.update_account(pause_account_id, lambda account: _clear_account(account, kept_settings))
        account_ids = [id_ for id_ in account_ids if id_ != pause_account_id]
    for id_ in account_ids:
        store.delete_account(id_)
    return RecordCounts(
        sum(counts.friends for counts in erased_counts),
        sum(counts.groups for counts in erased_counts),
        sum(counts.photos for counts in erased_counts),
    )


def _clear_account(account: Account, kept_settings: Settings) -> None:
    for table in (account.friends, account.groups, account.photos):
        for id_ in [record.id for record in table]:
            table.remove(id_)
    account.metadata = AccountMetadata(settings=kept_settings)
    account.cache.invalidate()
