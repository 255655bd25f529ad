"""The temporary copy through which deleted rows are purged."""

import stat
import sys
from contextlib import closing

from whosees.store import database
from whosees.store.database import Database, Row, list_copies


def test_the_copy_is_encrypted_private_and_deleted(tmp_path, monkeypatch):
    path, secret, body = tmp_path / "store.db", "ab" * 32, b"plaintext " * 1_000
    connect_database, copies = database.connect_database, []

    def record_copy(copy_path, key):
        copies.append((copy_path.read_bytes(), stat.S_IMODE(copy_path.stat().st_mode)))
        return connect_database(copy_path, key)

    with closing(Database(path, secret)) as db, monkeypatch.context() as patch:
        db.write_rows("account", [Row("thumbnail", "1", body)])
        patch.setattr(database, "connect_database", record_copy)
        db.purge_deleted_rows()
    ((content, mode),) = copies
    assert len(content) > len(body)
    assert b"plaintext" not in content
    assert mode == 0o600 or sys.platform == "win32"
    assert list_copies(path) == []
    with closing(Database(path, secret)) as db:
        assert db.read_body("account", "thumbnail", "1") == body
