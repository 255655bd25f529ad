"""Writes the journal: an import's changes, what is observed later, claiming and forgetting."""

from datetime import UTC, datetime
from functools import partial
from typing import Any

from msgspec.structs import astuple, replace

from whosees.identity import tombstones
from whosees.identity.journal.entries import RECORD_KINDS, Journal, JournalEntry, RecordKind
from whosees.store.account import Account, AccountMetadata, ImportSummary
from whosees.store.merge import merge_fields
from whosees_schema.observation import Friend, Observation, RecordCounts


def record_import(
    journal: Journal, account: Account, imported: Observation, import_id: str, old_metadata: AccountMetadata
) -> None:
    """Enter the unsaved changes of `account` under `import_id`. `imported` is the batch that caused them."""
    imported, new_counts = _prepare_observation(account, imported), []
    for kind in RECORD_KINDS:
        table, new_count = kind.get_table(account), 0
        replaced = {record.id: record for record in table.list_replaced_records()}
        for id_ in table.list_unsaved_ids():
            after = record if (record := table.get(id_)) and record.id == id_ else None
            if (before := replaced.get(id_)) or after:
                _get_own_entry(journal, kind, id_, import_id, before).after = after
                new_count += before is None
        for record in getattr(imported, kind.name):
            if stored := table.get(record.id):
                entry = _get_own_entry(journal, kind, stored.id, import_id, stored)
                entry.imported = entry.before and kind.merge_into(entry.imported, record)
        new_counts.append(new_count)
    summaries = {summary.id: summary for summary in account.metadata.imports or ()}
    summary = summaries.get(import_id) or ImportSummary(
        import_id, datetime.now(UTC), _get_fields(old_metadata)
    )
    summaries[import_id] = replace(
        summary,
        site=imported.site or summary.site,
        after=_get_fields(account.metadata),
        added=RecordCounts(*map(sum, zip(astuple(summary.added), new_counts, strict=True))),
    )
    account.metadata = replace(account.metadata, imports=list(summaries.values()))


def record_observation(journal: Journal, account: Account, observation: Observation) -> None:
    """Note that `observation`, which was applied to `account`, holds without any import."""
    if not account.metadata.imports:
        return
    observation = _prepare_observation(account, observation)
    for kind in RECORD_KINDS:
        for record in getattr(observation, kind.name):
            for entry in (
                journal.find_entries(kind, stored)
                if (stored := kind.get_table(account).get(record.id))
                else ()
            ):
                if entry.before or not observation.known_only or kind.name == "groups":
                    entry.before = kind.merge_into(entry.before, record)
    fields = AccountMetadata(observation.site, observation.expresses, observation.settings)
    summaries = [
        replace(summary, before=merge_fields(summary.before, fields)) for summary in account.metadata.imports
    ]
    account.metadata = replace(account.metadata, imports=summaries)


def record_claim(
    source: Journal, target: Journal, export: Account, previous: Account, account: Account
) -> None:
    """Copy the journal `source` of the unclaimed `export` to `target`, since its records moved to `account`.

    `previous` is a copy of `account` from before that.
    """
    for kind in RECORD_KINDS:
        for id_, entries in source.iterate_entries(kind):
            if stored := kind.get_table(account).get(id_):
                own_records = kind.get_table(previous).find_matches(stored)
                for entry in entries:
                    for record in own_records:
                        entry.before = kind.merge_into(entry.before, record)
                    target.get_entries(kind, id_).append(entry)
    summaries = [
        replace(summary, before=_get_fields(previous.metadata)) for summary in export.metadata.imports or ()
    ]
    account.metadata = replace(
        account.metadata, imports=[*(account.metadata.imports or ()), *summaries] or None
    )


def remove_forgotten(journal: Journal, account: Account) -> None:
    """Erase from `journal` the records that `account` no longer has, and mentions of forgotten friends."""
    redaction = tombstones.create_redaction(account)
    for kind in RECORD_KINDS:
        for id_, entries in journal.iterate_entries(kind):
            if kind.get_table(account).get(id_) is None:
                entries.clear()
            for entry in entries:
                entry.map_records(partial(kind.map_ids, redaction))


def remove_recorded_settings(account: Account) -> None:
    """Erase the copies of the settings in the import summaries of `account`. Undo then keeps them."""
    summaries = [
        replace(
            summary,
            before=replace(summary.before, settings=None),
            after=replace(summary.after, settings=None),
        )
        for summary in account.metadata.imports or ()
    ]
    account.metadata = replace(account.metadata, imports=summaries or None)


def _get_own_entry(
    journal: Journal, kind: RecordKind[Any], id_: str, import_id: str, before: Any
) -> JournalEntry[Any]:
    """Return the entry of `import_id` for the record `id_`. A new one has the record `before`, unchanged."""
    entries = journal.get_entries(kind, id_)
    if not any(entry.import_id == import_id for entry in entries):
        entries.append(JournalEntry(import_id, before, before))
    return next(entry for entry in entries if entry.import_id == import_id)


def _get_fields(metadata: AccountMetadata) -> AccountMetadata:
    return replace(metadata, imports=None)


def _prepare_observation(account: Account, observation: Observation) -> Observation:
    """Return `observation` without image files and forgotten friends, and with each member as a friend."""
    member_ids = dict.fromkeys(id_ for group in observation.groups for id_ in group.members or ())
    friends = [*observation.friends, *map(Friend, member_ids)]
    photos = [replace(photo, image=None, thumbnail=None) for photo in observation.photos]
    return tombstones.filter_deleted_friends(account, replace(observation, friends=friends, photos=photos))
