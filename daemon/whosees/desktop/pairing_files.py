"""The owner-only files from which commands and the native host read the daemon's port and token."""

from pathlib import Path

import msgspec

from whosees.system.home import Home, delete_file, write_private_file
from whosees_schema.daemon import Pairing


def list_pairing_files(home: Home) -> list[Path]:
    """Return the pairing files of `home`. The second is beside the daemon's lock, and so outlives `state`."""
    return [home.pairing_file, home.daemon_lock.with_name("daemon-pairing.json")]


def write_pairing_files(home: Home, pairing: Pairing) -> None:
    """Publish `pairing` as that of the running daemon of `home`."""
    for path in list_pairing_files(home):
        write_private_file(path, msgspec.json.encode(pairing))


def read_pairing_file(home: Home) -> Pairing | None:
    """Return the pairing that the last daemon of `home` published, or None. A killed one leaves it behind."""
    for path in list_pairing_files(home):
        try:
            return msgspec.json.decode(path.read_bytes(), type=Pairing)
        # Windows raises PermissionError for a file that is being replaced or deleted.
        except FileNotFoundError, PermissionError, msgspec.DecodeError, UnicodeError:
            continue
    return None


def delete_pairing_files(home: Home) -> None:
    """Delete the pairing files of `home`, if they exist."""
    for path in list_pairing_files(home):
        delete_file(path)
