"""The SQLCipher database: JSON rows and image files, keyed by account, kind and id.

Never open the live file except through SQLite: closing any descriptor releases the process's POSIX locks.
"""

import glob
import itertools
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

import sqlcipher3

from whosees.errors import UnavailableError, create_disk_full_error, translate_os_error
from whosees.i18n import create_text
from whosees.store.formats import MIGRATIONS, Migration, StoredRow, get_latest_format, migrate_rows
from whosees.system.home import create_private_directory, replace_file

_CREATE_TABLE = """
CREATE TABLE IF NOT EXISTS records (
    account TEXT NOT NULL, kind TEXT NOT NULL, id TEXT NOT NULL, body BLOB NOT NULL,
    UNIQUE (account, kind, id)
)
"""
THUMBNAIL_KIND = "thumbnail"
PENDING_IMAGE_KIND = "pending-image"
SYNC_KIND = "sync"
JOURNAL_KIND = "import-journal"
# The conditions of two partial indexes, through which `status` counts rows without decrypting every body.
_IS_PENDING_IMAGE = f"kind = '{PENDING_IMAGE_KIND}'"
_IS_GONE = "iif(kind IN ('friend', 'group', 'photo'), CAST(body AS TEXT) ->> 'gone', NULL)"
_CREATE_INDEXES = (
    f"CREATE INDEX IF NOT EXISTS pending_images ON records (kind) WHERE {_IS_PENDING_IMAGE}",
    f"CREATE INDEX IF NOT EXISTS gone_records ON records (account, kind) WHERE {_IS_GONE}",
)
SELECT_ALL = "SELECT * FROM records ORDER BY rowid"
_UPSERT_ROW = "INSERT INTO records VALUES (?, ?, ?, ?) ON CONFLICT DO UPDATE SET body = excluded.body"
_ONE_ROW = "records WHERE account = ? AND kind = ? AND id = ?"
_DELETE_ROW = f"DELETE FROM {_ONE_ROW}"


class Row(NamedTuple):
    """A pending write to one account. A `body` of None deletes the row."""

    kind: str
    id: str
    body: bytes | None


def format_raw_key(secret: str) -> str:
    """Return the hexadecimal `secret` as a raw key, which skips the passphrase stretching at each start."""
    return f"x'{secret}'"


def get_journal_path(path: Path) -> Path:
    """Return the path of the write-ahead log of the database at `path`."""
    return path.with_name(f"{path.name}-wal")


def connect_database(path: Path, key: str) -> sqlcipher3.Connection:
    """Return an exclusive connection to `path`, created if absent. `key` is a passphrase or raw key."""
    create_private_directory(path.parent)
    if not path.exists():
        path.touch(mode=0o600)
    db = sqlcipher3.connect(path, check_same_thread=False)
    db.execute("PRAGMA cipher_log_level = NONE")
    db.set_key(key)
    # With no other reader there is no shared-memory file, so a store can be opened on a full disk.
    db.execute("PRAGMA locking_mode = EXCLUSIVE")
    return db


@contextmanager
def translate_database_errors(path: Path) -> Iterator[None]:
    """Convert SQLite errors raised in the block into an UnavailableError that names `path`."""
    try:
        yield
    except sqlcipher3.DatabaseError as error:
        error_name = getattr(error, "sqlite_errorname", "")
        if error_name == "SQLITE_FULL":
            raise create_disk_full_error(path) from error
        # SQLite reports an exceeded quota and a hardware failure with the same code.
        if error_name.startswith("SQLITE_IOERR"):
            message = create_text("store_io_error", path=path)
            raise UnavailableError("store_failed", message) from error
        if error_name.startswith(("SQLITE_CANTOPEN", "SQLITE_READONLY", "SQLITE_BUSY")):
            raise UnavailableError(
                "store_failed", create_text("store_failed_to_open", path=path, cause=error)
            ) from error
        raise _create_corruption_error(path) from error


def _create_corruption_error(path: Path) -> UnavailableError:
    return UnavailableError(
        "store_damaged",
        create_text("store_unreadable", path=path),
    )


def get_copy_path(path: Path, label: str) -> Path:
    """Return the path of the copy of the database `path` with the suffix `label`."""
    return path.with_name(f"{path.name}.{label}")


def build_unused_copy_path(path: Path, label: str) -> Path:
    """Return a path beside `path` that does not exist, named by `label` and the current time."""
    stem = f"{label}-{datetime.now():%Y%m%d-%H%M%S}"
    labels = itertools.chain([stem], (f"{stem}-{number}" for number in itertools.count(2)))
    return next(get_copy_path(path, name) for name in labels if not get_copy_path(path, name).exists())


def list_copies(path: Path, label: str = "*") -> list[Path]:
    """Return the copies of the database `path` whose suffix matches the glob `label`.

    They include automatic backups, renamed unreadable stores, and partial files left by a killed process.
    """
    return sorted(path.parent.glob(f"{glob.escape(path.name)}.{label}"))


class Database:
    """A connection to the store file. Methods raise UnavailableError on SQLite errors."""

    def __init__(self, path: Path, secret: str, migrations: Sequence[Migration] = MIGRATIONS) -> None:
        """Open or create `path` with the hexadecimal key `secret`, and apply the pending `migrations`."""
        self.path = path
        self._format = get_latest_format(migrations)
        self._key = format_raw_key(secret)
        with translate_database_errors(path):
            self._db = connect_database(path, self._key)
            try:
                self._initialize_schema(migrations)
            except BaseException:
                self._db.close()
                raise

    def _initialize_schema(self, migrations: Sequence[Migration]) -> None:
        (file_format,) = self._db.execute("PRAGMA user_version").fetchone()
        if file_format > self._format:
            message = create_text("store_newer", path=self.path)
            raise UnavailableError("store_newer", message)
        self._db.executescript(
            "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA secure_delete = ON;"
            "PRAGMA temp_store = MEMORY; PRAGMA fullfsync = ON;"
        )
        for partial_file in list_copies(self.path, "*part*"):
            partial_file.unlink()
        if file_format == 0:
            self.replace_contents([])
        elif file_format < self._format:
            self.save_copy(get_copy_path(self.path, f"format-{file_format}"))
            self.replace_contents(migrate_rows(self.read_all_rows(), file_format, migrations))

    def count_rows(self, *, only_gone: bool = False) -> list[tuple[str, str, int]]:
        """Return (account id, kind, row count) for all rows, or with `only_gone` for those marked `gone`."""
        source = f"records INDEXED BY gone_records WHERE {_IS_GONE}" if only_gone else "records"
        with translate_database_errors(self.path):
            return list(self._db.execute(f"SELECT account, kind, count(*) FROM {source} GROUP BY 1, 2"))

    def measure_pending_images(self) -> tuple[int, int]:
        """Return the count of the pending images, and their total size in bytes."""
        query = f"SELECT count(*), total(length(body)) FROM records WHERE {_IS_PENDING_IMAGE}"
        with translate_database_errors(self.path):
            ((count, byte_count),) = self._db.execute(query)
        return count, int(byte_count)

    def list_pending_images(self, limit: int) -> list[tuple[str, str]]:
        """Return (account id, digest) of the `limit` oldest pending images."""
        query = f"SELECT account, id FROM records WHERE {_IS_PENDING_IMAGE} ORDER BY rowid LIMIT ?"
        with translate_database_errors(self.path):
            return list(self._db.execute(query, (limit,)))

    def has_row(self, account: str, kind: str, id_: str) -> bool:
        """Return whether `account` has the row `id_` of `kind`."""
        with translate_database_errors(self.path):
            return bool(self._db.execute(f"SELECT 1 FROM {_ONE_ROW}", (account, kind, id_)).fetchall())

    def read_body(self, account: str, kind: str, id_: str) -> bytes | None:
        """Return the body of the row `id_` of `account` and `kind`, or None if it is absent."""
        with translate_database_errors(self.path):
            rows = self._db.execute(f"SELECT body FROM {_ONE_ROW}", (account, kind, id_)).fetchall()
        return rows[0][0] if rows else None

    def iterate_bodies(self, account: str, kind: str) -> Iterator[bytes]:
        """Yield the JSON bodies of the rows of `account` and `kind`, in insertion order."""
        # Without the subquery, SQLite would sort the bodies in memory.
        row_ids = "SELECT rowid FROM records WHERE account = ? AND kind = ?"
        query = f"SELECT body FROM records WHERE rowid IN ({row_ids}) ORDER BY rowid"
        with translate_database_errors(self.path):
            yield from (body for (body,) in self._db.execute(query, (account, kind)))

    def read_bodies_by_id(self, account: str, kind: str) -> dict[str, bytes]:
        """Return the bodies of the rows of `account` and `kind` by row id, in insertion order."""
        query = "SELECT id, body FROM records WHERE account = ? AND kind = ? ORDER BY rowid"
        with translate_database_errors(self.path):
            return dict(self._db.execute(query, (account, kind)))

    def read_all_rows(self) -> list[StoredRow]:
        """Return every row in insertion order."""
        return list(self.iterate_rows())

    def iterate_rows(self) -> Iterator[StoredRow]:
        """Yield every row in insertion order, without holding them in memory."""
        with translate_database_errors(self.path):
            yield from map(StoredRow._make, self._db.execute(SELECT_ALL))

    def write_rows(self, account: str, rows: Iterable[Row]) -> None:
        """Apply `rows` to `account` in one transaction, which is durable on return."""
        with translate_database_errors(self.path), self._db:
            for kind, id_, body in rows:
                if body is None:
                    self._db.execute(_DELETE_ROW, (account, kind, id_))
                else:
                    self._db.execute(_UPSERT_ROW, (account, kind, id_, body))

    def replace_contents(self, rows: Iterable[StoredRow]) -> None:
        """Replace all rows by `rows` and set the format version, in one transaction."""
        with translate_database_errors(self.path), self._db:
            self._db.execute("BEGIN")
            self._db.execute(_CREATE_TABLE)
            self._db.execute("DELETE FROM records")
            for statement in _CREATE_INDEXES:
                self._db.execute(statement)
            self._db.executemany(_UPSERT_ROW, rows)
            self._db.execute(f"PRAGMA user_version = {self._format}")

    def delete_account(self, account: str) -> None:
        """Delete every row of `account`."""
        with translate_database_errors(self.path), self._db:
            self._db.execute("DELETE FROM records WHERE account = ?", (account,))

    def delete_kind(self, kind: str) -> None:
        """Delete the rows of `kind` from every account."""
        with translate_database_errors(self.path), self._db:
            self._db.execute("DELETE FROM records WHERE kind = ?", (kind,))

    def save_copy(self, copy_path: Path) -> None:
        """Write a copy of the database to `copy_path`, atomically and under the same key."""
        temporary_path = get_copy_path(self.path, "copy.part")
        try:
            with (
                translate_database_errors(copy_path),
                closing(connect_database(temporary_path, self._key)) as copy,
            ):
                self._db.backup(copy)
            replace_file(temporary_path, copy_path)
        finally:
            temporary_path.unlink(missing_ok=True)

    def purge_deleted_rows(self) -> None:
        """Rewrite the file and its journal, so that deleted rows are unrecoverable even with the key."""
        self.truncate_journal()
        # secure_delete misses the stale copies of a row that stay behind when pages are rebalanced.
        # A plain VACUUM would build its copy in memory. VACUUM INTO encrypts the copy with the same key.
        temporary_path = get_copy_path(self.path, "vacuum.part")
        try:
            temporary_path.touch(mode=0o600)
            with translate_database_errors(self.path):
                self._db.execute("VACUUM INTO ?", (str(temporary_path),))
                with closing(connect_database(temporary_path, self._key)) as copy:
                    copy.backup(self._db)
        except OSError as error:
            raise translate_os_error(error) from error
        finally:
            temporary_path.unlink(missing_ok=True)
        self.truncate_journal()

    def verify_integrity(self) -> None:
        """Reread every page from disk, which verifies its HMAC. Raises UnavailableError on corruption."""
        with translate_database_errors(self.path):
            self._db.execute("PRAGMA shrink_memory")
            if self._db.execute("PRAGMA quick_check(1)").fetchall() != [("ok",)]:
                raise _create_corruption_error(self.path)

    def close(self) -> None:
        """Close the connection."""
        self._db.close()

    def truncate_journal(self) -> None:
        """Move the write-ahead log into the file and empty it, which discards its old page versions."""
        with translate_database_errors(self.path):
            self._db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchall()
