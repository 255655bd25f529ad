"""Restoring keeps the store's lock and every replaced store, and a backup has no size limit."""

import random
import shutil
import subprocess
import sys

import pytest

from tests.support.service import Service, run_daemon, run_whosees
from whosees.errors import BadInputError, NotFoundError
from whosees.store.database import list_copies
from whosees.store.formats import StoredRow
from whosees.store.store import Store
from whosees.system.home import Home
from whosees_schema.base import MAX_REQUEST_BYTES

PASSPHRASE = "correct horse"


def read_photo_ids(home):
    with Store(home) as store:
        return list(Service.from_store(store).get_stored("photos"))


def add_photo(home, photo_id):
    with Store(home) as store:
        Service.from_store(store).observe(photos=[{"id": photo_id}])


@pytest.fixture
def backup_path(cli, home, tmp_path):
    add_photo(home, "saved")
    assert cli("backup", tmp_path / "backup", input=PASSPHRASE).exit_code == 0
    return tmp_path / "backup"


@pytest.mark.skipif(sys.platform == "win32", reason="POSIX locks")
def test_restore_keeps_the_sqlite_lock(cli, home, backup_path, daemon):
    assert cli("restore", backup_path, "--replace", input=PASSPHRASE).exit_code == 0
    script = "import fcntl, sys; fcntl.lockf(open(sys.argv[1], 'r+b'), fcntl.LOCK_EX | fcntl.LOCK_NB)"
    result = subprocess.run([sys.executable, "-c", script, home.store_file], capture_output=True, text=True)
    assert "BlockingIOError" in result.stderr


def test_deleting_the_state_directory_loses_no_write(cli, home, backup_path):
    with run_daemon(home) as daemon:
        assert cli("restore", backup_path, "--replace", input=PASSPHRASE).exit_code == 0
        shutil.rmtree(home.state)
        assert run_whosees(home, "status").returncode == 0
        daemon.observe(photos=[{"id": "acknowledged"}])
    assert read_photo_ids(home) == ["saved", "acknowledged"]


def test_every_replaced_store_is_kept_and_can_be_restored(cli, home, backup_path):
    for photo_id in ("first", "second"):
        add_photo(home, photo_id)
        assert cli("restore", backup_path, "--replace", input=PASSPHRASE).exit_code == 0
    restored = []
    for kept_path in list_copies(home.store_file):
        assert cli("restore", kept_path, "--replace").exit_code == 0
        restored.append(read_photo_ids(home))
    assert restored == [["saved", "first"], ["saved", "second"]]


def test_kept_store_replaces_a_damaged_store(cli, home, backup_path):
    add_photo(home, "later")
    assert cli("restore", backup_path, "--replace", input=PASSPHRASE).exit_code == 0
    (kept_path,) = list_copies(home.store_file)
    home.store_file.write_bytes(home.store_file.read_bytes()[::-1])
    assert cli("restore", kept_path, "--replace").exit_code == 0
    assert read_photo_ids(home) == ["saved", "later"]


def test_kept_store_is_restored_with_its_journal(cli, home):
    with run_daemon(home) as daemon:
        daemon.observe(photos=[{"id": "in the journal"}])
    for suffix in ("", "-wal"):
        (home.data / f"whosees.db{suffix}").rename(home.data / f"whosees.db.unreadable-1{suffix}")
    assert cli("restore", home.data / "whosees.db.unreadable-1").exit_code == 0
    assert read_photo_ids(home) == ["in the journal"]


@pytest.mark.parametrize("arguments", [("backup", "--force"), ("restore", "--replace")])
def test_live_store_is_refused_as_the_backup_file(cli, home, backup_path, arguments):
    assert "is the store itself" in cli(*arguments, home.store_file, input=PASSPHRASE).stderr
    assert read_photo_ids(home) == ["saved"]


@pytest.mark.slow
def test_backup_larger_than_a_request_is_restored(cli, home, tmp_path):
    generator = random.Random(0)
    # Backups do not parse thumbnails, and random bytes do not compress.
    rows = [StoredRow("a", "thumbnail", str(index), generator.randbytes(2**19)) for index in range(132)]
    with Store(home) as store:
        store.replace_contents(rows)
    with run_daemon(home):
        assert cli("backup", tmp_path / "backup", input=PASSPHRASE).exit_code == 0
    assert (tmp_path / "backup").stat().st_size > MAX_REQUEST_BYTES
    other_home = Home.from_root(tmp_path / "other")
    with run_daemon(other_home):
        assert cli("restore", tmp_path / "backup", home=other_home, input=PASSPHRASE).exit_code == 0
    assert list_copies(home.store_file) == list_copies(other_home.store_file) == []
    with Store(other_home) as store:
        assert store.read_all_rows() == rows


def test_backup_and_restore_in_single_requests(service):
    service.observe(photos=[{"id": "saved"}])
    data = service.post("/v1/backup", passphrase=PASSPHRASE)["data"]
    service.observe(photos=[{"id": "later"}])
    service.post("/v1/restore", passphrase=PASSPHRASE, data=data, replace=True)
    assert list(service.get_stored("photos")) == ["saved"]


def test_transfer_rejects_a_wrong_offset_and_ends_on_forgetting(service):
    transfer = service.post("/v1/restore/start")["transfer"]
    with pytest.raises(BadInputError, match="has 0 bytes"):
        service.post("/v1/transfer/write", transfer=transfer, offset=3, data="AAAA")
    service.post("/v1/forget", everything=True)
    with pytest.raises(NotFoundError):
        service.post("/v1/transfer/read", transfer=transfer, offset=0)
