"""Handlers of the routes about imports."""

from whosees.identity.reconcile import has_other_friends
from whosees.service.imports.active import cancel_imports, require_import
from whosees.service.imports.batches import store_import_batch
from whosees.service.imports.history import list_past_imports, undo_and_purge
from whosees.service.imports.lag import end_import_lag
from whosees.service.imports.upload import UploadedImport
from whosees.service.observations import run_observation_write
from whosees.service.steps import Steps, run_exclusively
from whosees.store.store import Store
from whosees_schema.base import Empty
from whosees_schema.imports import (
    CompareFriendsRequest,
    CompareFriendsResponse,
    ImportBatchRequest,
    ImportBatchResponse,
    ImportProgress,
    ImportStepRequest,
    PastImport,
    PastImports,
    StartImportRequest,
    UndoImportRequest,
)


def import_batch(store: Store, request: ImportBatchRequest) -> Steps[ImportBatchResponse]:
    """Store one batch of an export that the client has parsed, and return what changed."""
    return run_observation_write(
        store, request.observation, lambda target: store_import_batch(target, request)
    )


def end_import(store: Store, _: Empty) -> Steps[Empty]:
    """Respond once suggestions reflect every batch that was stored with `may_lag`."""
    yield from end_import_lag(store)
    return Empty()


def start_import(store: Store, request: StartImportRequest) -> Steps[ImportProgress]:
    """Cancel the previous upload, start importing `request.files`, and return the first progress."""
    cancel_imports()
    return UploadedImport(request).run_step(store, None)


def continue_import(store: Store, request: ImportStepRequest) -> Steps[ImportProgress]:
    """Advance the import `request.job` with the byte range in `request.data`, and return its progress."""
    return require_import(request.job).run_step(store, request.data, request.is_confirmed)


def compare_friends(store: Store, request: CompareFriendsRequest) -> CompareFriendsResponse:
    """Return whether `request.friends` belong to another account than `request.account`."""
    return CompareFriendsResponse(has_other_friends(store.get_account(request.account), request.friends))


def list_imports(store: Store, _: Empty) -> PastImports:
    """Return the imports that can be undone, newest first."""
    return PastImports(list_past_imports(store))


def undo_past_import(_: Store, request: UndoImportRequest) -> Steps[PastImport]:
    """Take the import `request.id` back, and return it."""
    return run_exclusively(lambda fork: undo_and_purge(fork, request.id), uses_accounts=True)
