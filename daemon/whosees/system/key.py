"""The store's key: in the keyring, or in an owner-only file on a machine that has none."""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal

from whosees.errors import UnavailableError
from whosees.i18n import create_text
from whosees.system.home import Home, write_private_file

if TYPE_CHECKING:
    from keyring.backend import KeyringBackend

SERVICE, ENTRY = "whosees", "store key"


@dataclass(frozen=True)
class Key:
    """The store's hexadecimal `secret`, and its storage location."""

    secret: str = field(repr=False)
    location: Literal["keyring", "file"]


def _find_keyring(home: Home) -> KeyringBackend | None:
    """Return the system keyring, or None if there is no secure one or `home` has its own root."""
    if home.root:
        return None
    import keyring.backend
    import keyring.core

    # The library caches its backend discovery, but a keyring can start after the daemon.
    with suppress(KeyError):
        keyring.backend.get_all_keyring.reset()
    # It ranks its failing, null and plain-text backends below 1.
    keyring.core.init_backend(keyring.core.recommended)
    backend = keyring.get_keyring()
    with _translate_keyring_errors():
        return backend if keyring.core.recommended(backend) else None


def load_store_key(home: Home) -> Key:
    """Return the store key of `home`, creating it if needed. Blocks while the keyring's unlock prompt is
    open.
    """
    return find_key(home, _find_keyring(home))


def find_key(home: Home, backend: KeyringBackend | None) -> Key:
    """Return the key of `home` from its key file or the keyring `backend`; create one if there is no store.

    A key file is moved into `backend` if possible. Raises UnavailableError if the key is missing or locked.
    """
    if home.key_file.exists():
        secret = home.key_file.read_text("ascii", "replace").strip()
        if backend is not None:
            # The key file remains usable while the keyring is locked.
            with suppress(UnavailableError):
                if _store_secret(backend, secret) == secret:
                    home.key_file.unlink()
                    return Key(secret, "keyring")
        return Key(secret, "file")
    if backend is None:
        secret = _generate_secret(home)
        write_private_file(home.key_file, secret.encode())
        return Key(secret, "file")
    with _translate_keyring_errors():
        stored_secret = backend.get_password(SERVICE, ENTRY)
    return Key(stored_secret or _store_secret(backend, _generate_secret(home)), "keyring")


def delete_key(home: Home) -> None:
    """Delete the store key of `home` from its key file and from the keyring."""
    home.key_file.unlink(missing_ok=True)
    if backend := _find_keyring(home):
        with _translate_keyring_errors():
            if backend.get_password(SERVICE, ENTRY):
                backend.delete_password(SERVICE, ENTRY)


def _store_secret(backend: KeyringBackend, secret: str) -> str:
    """Store `secret` in `backend` unless it already has a key, and return the key that it holds."""
    with _translate_keyring_errors():
        if backend.get_password(SERVICE, ENTRY) is None:
            backend.set_password(SERVICE, ENTRY, secret)
        stored_secret = backend.get_password(SERVICE, ENTRY)
    if stored_secret is None:
        raise UnavailableError("keyring_locked", create_text("keyring_key_not_kept"))
    return stored_secret


@contextmanager
def _translate_keyring_errors() -> Iterator[None]:
    try:
        yield
    except Exception as error:  # backends propagate arbitrary D-Bus and system errors
        raise UnavailableError("keyring_locked", create_text("keyring_locked")) from error


def _generate_secret(home: Home) -> str:
    if home.store_file.exists():
        raise UnavailableError(
            "key_missing", create_text("keyring_key_missing", store=home.store_file, key_file=home.key_file)
        )
    return secrets.token_hex(32)
