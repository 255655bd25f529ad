"""User backups, and automatic copies before a format migration."""

import json
import sys

import pytest

from tests.support.sample_accounts import build_sample_account
from tests.support.service import Service
from whosees.errors import UnavailableError
from whosees.store import backup
from whosees.store.database import Database, list_copies
from whosees.store.formats import MIGRATIONS
from whosees.store.store import Store
from whosees.system.home import Home

PASSPHRASE = "Zoë's horse\n"


@pytest.fixture
def backup_path(home, cli, tmp_path):
    with Store(home) as store:
        Service.from_store(store).observe(**build_sample_account(20))
    assert cli("backup", tmp_path / "backup", input=PASSPHRASE).exit_code == 0
    return tmp_path / "backup"


def get_error_codes(result):
    return result.exit_code, json.loads(result.stderr)["error"]["code"]


def migrate_identity(rows):
    return rows


def test_a_backup_restores_on_another_machine_with_another_key(cli, home, backup_path, tmp_path):
    assert sys.platform == "win32" or backup_path.stat().st_mode & 0o077 == 0
    assert b"Wickmoor" not in backup_path.read_bytes() and b"SQLite" not in backup_path.read_bytes()
    other_home = Home.from_root(tmp_path / "other")
    # The same passphrase, in decomposed Unicode and with CRLF.
    assert cli("restore", backup_path, home=other_home, input="Zoe\u0308's horse\r\n").exit_code == 0
    assert "Wickmoor" in cli("export").stdout
    assert cli("export", home=other_home).stdout == cli("export").stdout
    assert other_home.key_file.read_bytes() != home.key_file.read_bytes()


def test_restore_into_a_non_empty_running_daemon_requires_replace(cli, home, backup_path, daemon):
    before = daemon.post("/v1/export")
    daemon.observe(friends=[{"id": "later"}])
    assert get_error_codes(cli("restore", backup_path, "--json", input=PASSPHRASE)) == (2, "not_empty")
    assert "later" in daemon.get_stored("friends")
    assert cli("restore", backup_path, "--replace", input=PASSPHRASE).exit_code == 0
    assert daemon.post("/v1/export") == before
    (copy,) = list_copies(home.store_file)
    assert "later" in [row.id for row in Database(copy, home.key_file.read_text()).read_all_rows()]


@pytest.mark.parametrize("fault", ["wrong passphrase", "flipped bit", "cut off", "empty", "newer"])
def test_an_invalid_backup_leaves_the_store_unchanged(cli, home, backup_path, fault, monkeypatch):
    data = bytearray(backup_path.read_bytes())
    if fault == "flipped bit":
        data[-100] ^= 1
    if fault == "newer":
        with monkeypatch.context() as patch:
            patch.setattr(backup, "get_latest_format", lambda: 99)
            backup_path.unlink()
            backup.write_backup(backup_path, [], PASSPHRASE.strip())
            data = backup_path.read_bytes()
    backup_path.write_bytes({"cut off": data[:-4096], "empty": b""}.get(fault, data))
    before = home.store_file.read_bytes()
    passphrase = "another horse\n" if fault == "wrong passphrase" else PASSPHRASE
    result = cli("restore", backup_path, "--replace", "--json", input=passphrase)
    assert get_error_codes(result) == (2, "backup_newer" if fault == "newer" else "bad_backup")
    assert home.store_file.read_bytes() == before
    assert not list_copies(home.store_file)


def test_backup_refuses_a_short_passphrase_and_an_existing_file(cli, backup_path):
    before = backup_path.read_bytes()
    assert get_error_codes(cli("backup", backup_path, "--json", input=PASSPHRASE)) == (2, "exists")
    assert get_error_codes(cli("backup", backup_path, "--force", "--json", input="short\n")) == (
        2,
        "weak_passphrase",
    )
    assert backup_path.read_bytes() == before


@pytest.mark.parametrize("fault", ["store_damaged", "key_missing"])
def test_restore_replaces_an_unreadable_store_and_keeps_a_copy(cli, home, backup_path, fault):
    exported = cli("export").stdout
    if fault == "key_missing":
        home.key_file.unlink()
    else:
        home.store_file.write_bytes(home.store_file.read_bytes()[::-1])
    unreadable = home.store_file.read_bytes()
    assert get_error_codes(cli("restore", backup_path, "--json", input=PASSPHRASE)) == (3, fault)
    assert cli("restore", backup_path, "--replace", input="another horse\n").exit_code == 2
    assert home.store_file.read_bytes() == unreadable
    assert cli("restore", backup_path, "--replace", input=PASSPHRASE).exit_code == 0
    assert cli("export").stdout == exported
    assert [copy.read_bytes() for copy in list_copies(home.store_file)] == [unreadable]


def test_migration_copies_the_store_first_and_is_atomic(home):
    with Store(home) as store:
        Service.from_store(store).observe(friends=[{"id": "1", "name": "old"}])
        before = store.read_all_rows()

    def migrate_names(rows):
        (copy,) = list_copies(home.store_file)
        assert Database(copy, home.key_file.read_text()).read_all_rows() == before
        return [row._replace(body=row.body.replace(b"old", b"new")) for row in rows]

    with pytest.raises(ZeroDivisionError):
        Store(home, migrations=[*MIGRATIONS, migrate_names, lambda _: 1 / 0])
    with Store(home) as store:
        assert store.read_all_rows() == before
    with Store(home, migrations=[*MIGRATIONS, migrate_names]) as store:
        assert Service.from_store(store).get_stored("friends")["1"]["name"] == "new"


def test_a_newer_store_is_refused_untouched_even_by_restore(cli, home, backup_path):
    Store(home, migrations=[migrate_identity] * 99).close()
    before = {path: path.read_bytes() for path in home.data.iterdir()}
    with pytest.raises(UnavailableError, match="Upgrade"):
        Store(home)
    assert get_error_codes(cli("restore", backup_path, "--replace", "--json", input=PASSPHRASE)) == (
        3,
        "store_newer",
    )
    assert {path: path.read_bytes() for path in home.data.iterdir()} == before
