"""The directories and files of an installation, and atomic owner-only writes."""

import os
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

from whosees.errors import translate_os_error

# How long to retry on a file that another process has open, on Windows. Chosen by judgement.
SHARING_VIOLATION_TIMEOUT_SECONDS = 3


@dataclass(frozen=True)
class Home:
    """An installation's directories. With `root` set, the user's directories and keyring are not used."""

    data: Path
    config: Path
    state: Path
    models: Path
    root: Path | None = None

    @classmethod
    def from_environment(cls) -> Home:
        """Return the home under `WHOSEES_HOME` if that is set, else in the platform's user directories."""
        if root := os.environ.get("WHOSEES_HOME"):
            return cls.from_root(Path(root))
        import platformdirs

        user_directories = platformdirs.PlatformDirs("whosees", appauthor=False)
        # On macOS and Windows the data and config paths are equal, and the key file must not be in the
        # store's directory.
        return cls(
            data=user_directories.user_data_path / "data",
            config=user_directories.user_config_path,
            state=user_directories.user_state_path,
            models=_resolve_models_directory(user_directories.user_cache_path / "models"),
        )

    @classmethod
    def from_root(cls, root: Path) -> Home:
        """Return a home with all its directories under `root`, unless `WHOSEES_MODELS` is set."""
        root = root.expanduser().absolute()
        return cls(
            root / "data", root / "config", root / "state", _resolve_models_directory(root / "models"), root
        )

    @property
    def has_shared_models(self) -> bool:
        """Whether `WHOSEES_MODELS` is set, so other installations may use the same models."""
        return bool(os.environ.get("WHOSEES_MODELS"))

    @property
    def store_file(self) -> Path:
        return self.data / "whosees.db"

    @property
    def key_file(self) -> Path:
        return self.config / "store.key"

    @property
    def pairing_file(self) -> Path:
        return self.state / "pairing.json"

    @property
    def persistent_pairing_file(self) -> Path:
        """Exists once a browser has paired by code, which needs the same port and token after a restart."""
        return self.config / "kept-pairing.json"

    @property
    def store_lock(self) -> Path:
        """The locks are beside the store: deleting `state` must not let a second process open it."""
        return self.data / "store.lock"

    @property
    def daemon_lock(self) -> Path:
        return self.data / "daemon.lock"

    @property
    def log_file(self) -> Path:
        return self.state / "daemon.log"


def _resolve_models_directory(default: Path) -> Path:
    return Path(os.environ.get("WHOSEES_MODELS") or default)


def create_private_directory(path: Path) -> Path:
    """Create the directory `path`, owner-only, if it does not exist, and return it."""
    path.mkdir(mode=0o700, parents=True, exist_ok=True)
    return path


def write_private_file(path: Path, content: bytes) -> None:
    """Atomically write `content` to `path`, with owner-only permissions from creation."""
    with open_private(path) as file:
        file.write(content)


@contextmanager
def open_private(path: Path) -> Iterator[BinaryIO]:
    """Yield an owner-only temporary file, which atomically replaces `path` if the block succeeds."""
    try:
        descriptor, temporary_path = tempfile.mkstemp(
            ".part", f"{path.name}.", create_private_directory(path.parent)
        )
        try:
            with os.fdopen(descriptor, "wb") as file:
                yield file
                file.flush()
                os.fsync(descriptor)
            replace_file(Path(temporary_path), path)
        finally:
            Path(temporary_path).unlink(missing_ok=True)
    except OSError as error:
        raise translate_os_error(OSError(error.errno, error.strerror, path)) from error


def replace_file(source: Path, target: Path) -> None:
    """Rename `source` to `target`, and flush the directory entry to the disk."""
    _retry_sharing_violation(lambda: source.replace(target))
    _sync_directory(target.parent)


def delete_file(path: Path) -> None:
    """Delete `path` if it exists. Use it for a file that other processes read."""
    _retry_sharing_violation(lambda: path.unlink(missing_ok=True))


def _retry_sharing_violation(operation: Callable[[], object]) -> None:
    """Call `operation`. Windows refuses to replace or delete a file while a reader or scanner has it open."""
    deadline = time.monotonic() + SHARING_VIOLATION_TIMEOUT_SECONDS
    while sys.platform == "win32" and time.monotonic() < deadline:
        try:
            operation()
            return
        except PermissionError:
            time.sleep(0.02)
    operation()


def _sync_directory(directory: Path) -> None:
    """Flush `directory`, so that a power failure cannot keep the store but lose its key file's entry."""
    # Windows and some network file systems do not support it.
    with suppress(OSError):
        descriptor = os.open(directory, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
