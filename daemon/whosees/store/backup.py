"""The backup file: a SQLCipher database under a passphrase, with the store's rows in compressed chunks."""

import unicodedata
import zlib
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import msgspec
import sqlcipher3

from whosees.errors import BadInputError, UnavailableError
from whosees.i18n import create_text
from whosees.store.database import SELECT_ALL, connect_database, format_raw_key, translate_database_errors
from whosees.store.formats import StoredRow, get_latest_format, migrate_rows
from whosees_schema.backups import MIN_PASSPHRASE_CHARS

# Bytes of row bodies after which a chunk ends. It bounds the memory of backup and restore. Not tuned.
CHUNK_BYTES = 2**20
# The decompression limit for one chunk. Older backups hold a whole store of up to this size in one chunk.
MAX_CHUNK_BYTES = 2**30


def write_backup(path: Path, rows: Iterable[StoredRow], passphrase: str) -> None:
    """Write `rows` to the empty file `path`, encrypted under `passphrase`."""
    if len(passphrase) < MIN_PASSPHRASE_CHARS:
        raise BadInputError(
            "weak_passphrase", create_text("backup_short_passphrase", limit=MIN_PASSPHRASE_CHARS)
        )
    with (
        translate_database_errors(path),
        closing(connect_database(path, _normalize_passphrase(passphrase))) as db,
        db,
    ):
        db.execute("PRAGMA journal_mode = OFF")
        db.execute("CREATE TABLE backup (format INTEGER, rows BLOB)")
        for chunk in _split_rows(rows):
            content = zlib.compress(msgspec.msgpack.encode(chunk), 3)
            db.execute("INSERT INTO backup VALUES (?, ?)", (get_latest_format(), content))


def _split_rows(rows: Iterable[StoredRow]) -> Iterator[list[StoredRow]]:
    """Yield at least one chunk, so that the backup of an empty store records its format too."""
    chunk: list[StoredRow] = []
    byte_count = 0
    for row in rows:
        if byte_count >= CHUNK_BYTES:
            yield chunk
            chunk, byte_count = [], 0
        chunk.append(row)
        byte_count += len(row.body)
    yield chunk


class BackupReader:
    """A re-iterable over the rows of a backup or a store copy, migrated to the latest format.

    Iteration raises BadInputError if the key is wrong or the file is corrupt.
    """

    def __init__(self, path: Path, passphrase: str, store_secret: str | None) -> None:
        """Open `path` as a store copy if `store_secret` decrypts it, else as a backup under `passphrase`."""
        self._path = path
        self._is_store_copy = store_secret is not None and _is_encrypted_with(path, store_secret)
        key = format_raw_key(store_secret) if store_secret and self._is_store_copy else passphrase
        if not key:
            message = create_text("backup_not_a_store")
            raise BadInputError("bad_backup", message)
        with _translate_read_errors(path):
            self._db = connect_database(path, _normalize_passphrase(key))

    def __iter__(self) -> Iterator[StoredRow]:
        with _translate_read_errors(self._path):
            query = "PRAGMA user_version" if self._is_store_copy else "SELECT format FROM backup LIMIT 1"
            ((file_format,),) = self._db.execute(query)
            if file_format > get_latest_format():
                raise BadInputError("backup_newer", create_text("backup_newer"))
            rows = self._read_rows()
            # A migration takes all rows at once.
            yield from rows if file_format == get_latest_format() else migrate_rows(list(rows), file_format)

    def close(self) -> None:
        """Close the database connection."""
        self._db.close()

    def _read_rows(self) -> Iterator[StoredRow]:
        if self._is_store_copy:
            yield from map(StoredRow._make, self._db.execute(SELECT_ALL))
            return
        for (content,) in self._db.execute("SELECT rows FROM backup ORDER BY rowid"):
            packed = zlib.decompressobj().decompress(content, MAX_CHUNK_BYTES)
            yield from msgspec.msgpack.decode(packed, type=list[StoredRow])


def _is_encrypted_with(path: Path, store_secret: str) -> bool:
    try:
        with closing(connect_database(path, format_raw_key(store_secret))) as db:
            return bool(db.execute("SELECT name FROM sqlite_schema").fetchall())
    except sqlcipher3.DatabaseError:
        return False


@contextmanager
def _translate_read_errors(path: Path) -> Iterator[None]:
    message = create_text("backup_wrong_passphrase")
    try:
        with translate_database_errors(path):
            yield
    except UnavailableError as error:
        if error.code != "store_damaged":
            raise
        raise BadInputError("bad_backup", message) from error
    except (ValueError, TypeError, zlib.error, msgspec.DecodeError) as error:
        raise BadInputError("bad_backup", message) from error


def _normalize_passphrase(passphrase: str) -> str:
    # Input methods differ in whether they produce composed or decomposed characters.
    return unicodedata.normalize("NFKC", passphrase)
