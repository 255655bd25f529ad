"""Inter-process file locks. The operating system releases a lock when its process exits."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from whosees.errors import UnavailableError
from whosees.system.home import create_private_directory


@contextmanager
def acquire_file_lock(path: Path, timeout_error: UnavailableError, wait_seconds: float = 0) -> Iterator[None]:
    """Hold the lock `path` for the block, or raise `timeout_error` if it is not free in `wait_seconds`."""
    import filelock

    create_private_directory(path.parent)
    lock = filelock.FileLock(path, mode=0o600, thread_local=False)
    try:
        lock.acquire(wait_seconds)
    except filelock.Timeout:
        raise timeout_error from None
    try:
        yield
    finally:
        lock.release()
