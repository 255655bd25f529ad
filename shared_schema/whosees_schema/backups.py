"""Backup to one passphrase-encrypted file, and restore from it.

A file of any size is sent in chunks through a transfer: an encrypted temporary file beside the store.
"""

from typing import Annotated

from msgspec import Meta

from .base import Empty, Message, Name, PartialMessage, Route
from .observation import RecordCounts

MIN_PASSPHRASE_CHARS = 8
# The size of a transferred chunk. In base64 it is far below the limits on a request and an extension message.
TRANSFER_CHUNK_BYTES = 4 * 2**20

TransferId = Annotated[str, Meta(pattern="^[0-9a-f]{32}$", max_length=32)]
Offset = Annotated[int, Meta(ge=0, le=2**50)]


class BackupRequest(Message):
    passphrase: Name


class BackupResponse(Message):
    data: bytes


class Transfer(Message):
    transfer: TransferId


class ReadChunk(Message):
    transfer: TransferId
    offset: Offset


class Chunk(Message):
    """`data` is empty at the end of the file."""

    data: bytes


class WriteChunk(PartialMessage):
    """`offset` is the number of bytes written so far. `journal`: `data` is from a store copy's -wal file."""

    transfer: TransferId
    offset: Offset
    data: bytes
    journal: bool = False


class RestoreRequest(PartialMessage):
    """The file is either `data` or an uploaded `transfer`. A store copy needs no `passphrase`.

    Without `replace`, a non-empty store is not modified.
    """

    passphrase: Name = ""
    data: bytes | None = None
    replace: bool = False
    transfer: TransferId | None = None


BACKUP = Route("/v1/backup", BackupRequest, BackupResponse)
START_BACKUP = Route("/v1/backup/start", BackupRequest, Transfer)
START_RESTORE = Route("/v1/restore/start", Empty, Transfer)
RESTORE = Route("/v1/restore", RestoreRequest, RecordCounts)
READ_CHUNK = Route("/v1/transfer/read", ReadChunk, Chunk)
WRITE_CHUNK = Route("/v1/transfer/write", WriteChunk, Empty)
END_TRANSFER = Route("/v1/transfer/end", Transfer, Empty)
