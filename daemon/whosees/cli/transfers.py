"""Transfers a backup between the service and a file, in chunks."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from whosees.cli.connection import Service
from whosees.errors import BadInputError, WhoseesError
from whosees.store.database import get_journal_path
from whosees.system.home import Home, open_private
from whosees_schema.backups import (
    END_TRANSFER,
    READ_CHUNK,
    RESTORE,
    START_BACKUP,
    START_RESTORE,
    TRANSFER_CHUNK_BYTES,
    WRITE_CHUNK,
    BackupRequest,
    ReadChunk,
    RestoreRequest,
    Transfer,
    WriteChunk,
)
from whosees_schema.base import Empty
from whosees_schema.observation import RecordCounts


def reject_live_store(path: Path) -> None:
    """Raise BadInputError if `path` is the store that is in use."""
    store_file = Home.from_environment().store_file
    if path.exists() and store_file.exists() and path.samefile(store_file):
        raise BadInputError("invalid", f"{path} is the store itself. Name another file.")


def download_backup(service: Service, path: Path, passphrase: str) -> None:
    """Write a backup of `service`, encrypted under `passphrase`, to `path`."""
    with (
        _close_transfer(service, service.call(START_BACKUP, BackupRequest(passphrase))) as transfer_id,
        open_private(path) as file,
    ):
        while data := service.call(READ_CHUNK, ReadChunk(transfer_id, file.tell())).data:
            file.write(data)


def restore_backup(service: Service, path: Path, passphrase: str, replace: bool) -> RecordCounts:
    """Restore the backup or kept store at `path` into `service`, and return the restored record counts."""
    with _close_transfer(service, service.call(START_RESTORE, Empty())) as transfer_id:
        _upload_file(service, transfer_id, path, is_journal=False)
        if get_journal_path(path).exists():
            _upload_file(service, transfer_id, get_journal_path(path), is_journal=True)
        return service.call(RESTORE, RestoreRequest(passphrase, replace=replace, transfer=transfer_id))


def _upload_file(service: Service, transfer_id: str, path: Path, *, is_journal: bool) -> None:
    offset = 0
    with path.open("rb") as file:
        while data := file.read(TRANSFER_CHUNK_BYTES):
            service.call(WRITE_CHUNK, WriteChunk(transfer_id, offset, data, is_journal))
            offset += len(data)


@contextmanager
def _close_transfer(service: Service, transfer: Transfer) -> Iterator[str]:
    try:
        yield transfer.transfer
    finally:
        # A daemon that has stopped deletes the file at its next start.
        with suppress(WhoseesError):
            service.call(END_TRANSFER, transfer)
