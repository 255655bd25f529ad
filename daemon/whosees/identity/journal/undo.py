"""Takes one import out of an account, and keeps what pages, other imports and the user have added."""

from typing import Any

from msgspec.structs import replace

from whosees.identity.journal.entries import RECORD_KINDS, Entries, Journal, JournalEntry, RecordKind
from whosees.identity.journal.three_way import revert_record, revert_value
from whosees.identity.references import IdMapper
from whosees.store.account import Account, AccountMetadata, ImportSummary
from whosees_schema.observation import Friend, Record
from whosees_schema.settings import Settings


def undo_import(journal: Journal, account: Account, import_id: str) -> None:
    """Remove the changes of `import_id` from `account` and from its `journal`."""
    id_mapper, results = IdMapper.to_stored_ids(account), []
    for kind in RECORD_KINDS:
        table, changes = kind.get_table(account), dict[str, Any]()
        restored: list[Record] = []
        for id_, entries in journal.iterate_entries(kind):
            for entry in [entry for entry in entries if entry.import_id == import_id]:
                stored = table.get(id_)
                later_entries = (
                    _list_later_entries(journal, kind, stored, account, import_id) if stored else []
                )
                entries.remove(entry)
                _map_entry_ids(kind, id_mapper, [entry, *later_entries])
                if entry.after is None:
                    # The import merged this record into another.
                    restored += filter(None, [entry.before])
                elif stored and (current := changes.get(stored.id, stored)):
                    changes[stored.id] = _revert_entry(kind, current, entry, later_entries)
        results.append((kind, changes, restored))
    new_ids = [
        {id_: record.id for id_, record in changes.items() if record and record.id != id_}
        for _, changes, _ in results
    ]
    for kind, changes, restored in results:
        _replace_records(account, kind, changes, restored)
    IdMapper(lambda id_: new_ids[0].get(id_, id_), lambda id_: new_ids[1].get(id_, id_)).map_account(account)
    for group in account.groups:
        for id_ in (*(group.members or ()), *(group.joining or ())):
            account.friends.put(account.friends.get(id_) or Friend(id_))
    _revert_metadata(account, import_id)
    account.cache.invalidate()


def _list_later_entries(
    journal: Journal, kind: RecordKind[Any], record: Record, account: Account, import_id: str
) -> Entries:
    import_ids = [summary.id for summary in account.metadata.imports or ()]
    later_ids = import_ids[import_ids.index(import_id) + 1 :]
    entries = (entry for entry in journal.find_entries(kind, record) if entry.import_id in later_ids)
    return sorted(entries, key=lambda entry: later_ids.index(entry.import_id))


def _map_entry_ids(kind: RecordKind[Any], id_mapper: IdMapper, entries: Entries) -> None:
    for entry in entries:
        entry.map_records(lambda record: kind.map_ids(id_mapper, record))


def _revert_entry[R: Record](
    kind: RecordKind[R], current: R, entry: JournalEntry[Any], later_entries: Entries
) -> R | None:
    """Return `current` without the change in `entry`, or None if nothing else knows the record.

    What `later_entries` imported stays, and now counts as their change.
    """
    assert entry.after
    target: R | None = entry.before
    for later in later_entries:
        later.before = target and later.before and revert_record(later.before, entry.after, target)
        target = _fill_gaps(kind, target, later.imported) if later.imported else target
        later.after = later.after and revert_record(later.after, entry.after, target)
    result = revert_record(current, entry.after, target)
    is_excluded = isinstance(result, Friend) and result.excluded
    return result if target or is_excluded else None


def _fill_gaps[R: Record](kind: RecordKind[R], record: R | None, imported: R) -> R:
    """Return `record` with the fields that only `imported` has, and with its members, as an import would."""
    return kind.merge_into(kind.merge_into(record, imported), record) if record else imported


def _replace_records(
    account: Account, kind: RecordKind[Any], changes: dict[str, Any], restored: list[Record]
) -> None:
    table = kind.get_table(account)
    for id_, record in changes.items():
        if record is None or record.id != id_:
            table.remove(id_)
    for record in (*filter(None, changes.values()), *restored):
        table.put(record)


def _revert_metadata(account: Account, import_id: str) -> None:
    summaries: list[ImportSummary] = list(account.metadata.imports or ())
    index = [summary.id for summary in summaries].index(import_id)
    undone = summaries.pop(index)

    def revert_fields(metadata: AccountMetadata) -> AccountMetadata:
        before, after = (
            replace(fields, settings=fields.settings or Settings())
            for fields in (undone.before, undone.after)
        )
        reverted: AccountMetadata = revert_value(
            replace(metadata, settings=metadata.settings or Settings()), after, before
        )
        # Undoing an import must not bring back a forgotten friend.
        settings = replace(reverted.settings or Settings(), forgotten=account.settings.forgotten)
        return replace(reverted, settings=None if settings == Settings() else settings)

    metadata = revert_fields(replace(account.metadata, imports=None))
    if summaries[index:]:
        # The later imports are of the same site, and take over its description.
        metadata = replace(metadata, site=account.metadata.site, expresses=account.metadata.expresses)
    summaries[index:] = [
        replace(summary, before=revert_fields(summary.before)) for summary in summaries[index:]
    ]
    account.metadata = replace(metadata, imports=summaries or None)
