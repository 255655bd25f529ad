"""Lists the imports that can be undone, and undoes one."""

from functools import partial

from msgspec.structs import astuple

from whosees.errors import NotFoundError
from whosees.i18n import create_text
from whosees.identity.journal.entries import Journal
from whosees.identity.journal.undo import undo_import
from whosees.service.forgetting import remove_deleted_traces
from whosees.store.account import AccountMetadata
from whosees.store.store import Store
from whosees_schema.imports import PastImport
from whosees_schema.observation import RecordCounts


def list_past_imports(store: Store) -> list[PastImport]:
    """Return the imports in `store`, newest first. One that wrote to several accounts is listed once."""
    imports: dict[str, PastImport] = {}
    for account_id in store.list_account_ids():
        for summary in store.read_metadata(account_id).imports or ():
            entry = imports.setdefault(summary.id, PastImport(summary.id, summary.at, [], [], RecordCounts()))
            entry.accounts.append(account_id)
            entry.sites += [summary.site] if summary.site not in (None, *entry.sites) and summary.site else []
            entry.added = RecordCounts(
                *map(sum, zip(astuple(entry.added), astuple(summary.added), strict=True))
            )
    return sorted(imports.values(), key=lambda entry: entry.at, reverse=True)


def undo_and_purge(store: Store, import_id: str) -> PastImport:
    """Undo the import `import_id` in every account, erase its traces, and return it."""
    past_import = next((entry for entry in list_past_imports(store) if entry.id == import_id), None)
    if past_import is None:
        raise NotFoundError("no_such_import", create_text("import_not_found", id=str(import_id)))
    for account_id in past_import.accounts:
        journal = Journal(store, account_id)
        store.update_account(
            account_id, partial(undo_import, journal, import_id=import_id), list_extra_rows=journal.list_rows
        )
        account = store.get_account(account_id)
        if account.metadata == AccountMetadata() and not any(
            (account.friends, account.groups, account.photos)
        ):
            store.delete_account(account_id)
    remove_deleted_traces(store, erases_settings=False)
    return past_import
