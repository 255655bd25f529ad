"""Where the store key is kept, with a fake keyring."""

import sys

import pytest
from keyring.errors import KeyringLocked

from whosees.errors import UnavailableError
from whosees.store.database import Database
from whosees.store.formats import get_latest_format
from whosees.system.key import find_key


class FakeKeyring:
    def __init__(self):
        self.secrets, self.locked = {}, False

    def get_password(self, *name):
        if self.locked:
            raise KeyringLocked
        return self.secrets.get(name)

    def set_password(self, service, entry, secret):
        self.secrets[service, entry] = secret


def get_error_code(action):
    with pytest.raises(UnavailableError) as failure:
        action()
    return failure.value.code


def test_the_key_is_stored_in_the_keyring_and_survives_locking(home):
    keyring = FakeKeyring()
    key = find_key(home, keyring)
    assert (key.location, home.key_file.exists()) == ("keyring", False)
    keyring.locked = True
    assert get_error_code(lambda: find_key(home, keyring)) == "keyring_locked"
    keyring.locked = False
    assert find_key(home, keyring) == key


def test_without_a_keyring_the_key_is_in_a_private_file_away_from_the_store(home):
    assert find_key(home, None) == find_key(home, None)
    assert sys.platform == "win32" or home.key_file.stat().st_mode & 0o077 == 0
    assert home.data not in home.key_file.parents


@pytest.mark.parametrize("keyring", [None, FakeKeyring()])
def test_no_new_key_is_made_while_a_store_exists(home, keyring):
    Database(home.store_file, "ab" * 32).close()
    assert get_error_code(lambda: find_key(home, keyring)) == "key_missing"
    assert not home.key_file.exists()
    assert not (keyring and keyring.secrets)


def test_a_wrong_key_or_a_newer_format_leaves_the_store_untouched(home):
    database = Database(home.store_file, "ab" * 32)
    database._db.execute(f"PRAGMA user_version = {get_latest_format() + 1}")
    database.close()
    before = home.store_file.read_bytes()
    assert get_error_code(lambda: Database(home.store_file, "cd" * 32)) == "store_damaged"
    assert get_error_code(lambda: Database(home.store_file, "ab" * 32)) == "store_newer"
    assert home.store_file.read_bytes() == before
