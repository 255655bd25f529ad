"""The temporary files of backups that are being downloaded or uploaded.

They count as copies of the store, so opening the store and forgetting both delete them.
"""

import secrets
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from whosees.errors import NotFoundError
from whosees.i18n import create_text
from whosees.store.database import get_copy_path, get_journal_path, list_copies
from whosees.system.home import Home

# A transfer that was not used for this long is deleted when the next one starts. Not tuned.
TRANSFER_EXPIRY_SECONDS = 3600


def create_transfer(home: Home) -> str:
    """Create an empty transfer file in `home` and return its id. The caller must hold the store lock."""
    for path in list_copies(home.store_file, "transfer-*"):
        if time.time() - path.stat().st_mtime > TRANSFER_EXPIRY_SECONDS:
            path.unlink()
    transfer_id = secrets.token_hex(16)
    _build_path(home, transfer_id).touch(mode=0o600)
    return transfer_id


def get_transfer_path(home: Home, transfer_id: str) -> Path:
    """Return the file of `transfer_id` and postpone its expiry. Raises NotFoundError if it is absent."""
    path = _build_path(home, transfer_id)
    if not path.exists():
        raise NotFoundError("no_such_transfer", create_text("backup_transfer_ended"))
    path.touch()
    return path


def delete_transfer(home: Home, transfer_id: str) -> None:
    """Delete the files of `transfer_id`, if any exist."""
    path = _build_path(home, transfer_id)
    path.unlink(missing_ok=True)
    get_journal_path(path).unlink(missing_ok=True)


@contextmanager
def open_temporary_transfer(home: Home) -> Iterator[Path]:
    """Yield the path of an empty transfer file in `home`, and delete it on exit."""
    transfer_id = create_transfer(home)
    try:
        yield _build_path(home, transfer_id)
    finally:
        delete_transfer(home, transfer_id)


def _build_path(home: Home, transfer_id: str) -> Path:
    return get_copy_path(home.store_file, f"transfer-{transfer_id}.part")
