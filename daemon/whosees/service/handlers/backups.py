"""Handlers of the routes that back up and restore, whole or in chunks."""

import io

from whosees.errors import BadInputError
from whosees.i18n import create_text
from whosees.service.backups import restore_backup_file, write_backup_file
from whosees.service.steps import Steps
from whosees.store.database import get_journal_path
from whosees.store.store import Store
from whosees.store.transfers import (
    create_transfer,
    delete_transfer,
    get_transfer_path,
    open_temporary_transfer,
)
from whosees_schema.backups import (
    TRANSFER_CHUNK_BYTES,
    BackupRequest,
    BackupResponse,
    Chunk,
    ReadChunk,
    RestoreRequest,
    Transfer,
    WriteChunk,
)
from whosees_schema.base import Empty
from whosees_schema.observation import RecordCounts


def create_backup(store: Store, request: BackupRequest) -> Steps[BackupResponse]:
    """Return the whole backup under `request.passphrase` in one response."""
    with open_temporary_transfer(store.home) as path:
        yield from write_backup_file(path, request.passphrase)
        return BackupResponse(path.read_bytes())


def start_backup(store: Store, request: BackupRequest) -> Steps[Transfer]:
    """Write a backup under `request.passphrase`, and return the transfer from which to read it."""
    transfer_id = create_transfer(store.home)
    try:
        yield from write_backup_file(get_transfer_path(store.home, transfer_id), request.passphrase)
    except BaseException:
        delete_transfer(store.home, transfer_id)
        raise
    return Transfer(transfer_id)


def start_restore(store: Store, _: Empty) -> Transfer:
    """Return an empty transfer to which to write a backup."""
    return Transfer(create_transfer(store.home))


def read_chunk(store: Store, request: ReadChunk) -> Chunk:
    """Return the chunk of `request.transfer` that starts at `request.offset`."""
    with get_transfer_path(store.home, request.transfer).open("rb") as file:
        file.seek(min(request.offset, file.seek(0, io.SEEK_END)))
        return Chunk(file.read(TRANSFER_CHUNK_BYTES))


def write_chunk(store: Store, request: WriteChunk) -> Empty:
    """Append `request.data` to `request.transfer`, whose size must be `request.offset`."""
    path = get_transfer_path(store.home, request.transfer)
    if request.journal:
        path = get_journal_path(path)
        path.touch(mode=0o600)
    with path.open("ab") as file:
        if file.tell() != request.offset:
            raise BadInputError(
                "invalid", create_text("request_wrong_offset", offset=request.offset, size=file.tell())
            )
        file.write(request.data)
    return Empty()


def end_transfer(store: Store, request: Transfer) -> Empty:
    """Delete the temporary file of `request.transfer`."""
    delete_transfer(store.home, request.transfer)
    return Empty()


def restore_backup(store: Store, request: RestoreRequest) -> Steps[RecordCounts]:
    """Replace the store's contents with the file in `request`, and return the restored record counts."""
    if request.transfer is not None and request.data is None:
        return (yield from restore_backup_file(get_transfer_path(store.home, request.transfer), request))
    if request.transfer is None and request.data is not None:
        with open_temporary_transfer(store.home) as path:
            path.write_bytes(request.data)
            return (yield from restore_backup_file(path, request))
    raise BadInputError("invalid", create_text("request_data_or_transfer"))
