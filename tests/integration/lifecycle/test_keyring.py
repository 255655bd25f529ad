"""The store key in a real gnome-keyring, on a private session bus."""

import shutil
import subprocess
from contextlib import ExitStack, closing

import pytest

from tests.support.service import Service, wait_until
from whosees.desktop.daemon_process import ensure_daemon, stop_daemon
from whosees.errors import UnavailableError

secretstorage = pytest.importorskip("secretstorage")
DBUS, KEYRING = shutil.which("dbus-daemon"), shutil.which("gnome-keyring-daemon")
pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(not (DBUS and KEYRING), reason="needs dbus and gnome-keyring"),
]

PASSWORD = b"the user's login"
# The bus activates no service, so no unlock prompt appears, as if the user had dismissed it.
BUS_CONFIG = """<busconfig><type>session</type><listen>unix:path={}</listen><policy context="default">
<allow send_destination="*"/><allow receive_sender="*"/><allow own="*"/></policy></busconfig>"""


class Keyring:
    def __init__(self, stack):
        self.stack = stack

    def spawn_process(self, *command):
        process = self.stack.enter_context(subprocess.Popen(command, stdin=subprocess.PIPE))
        self.stack.callback(process.kill)
        return process

    def start(self):
        process = self.spawn_process(KEYRING, "--foreground", "--components=secrets", "--unlock")
        process.stdin.write(PASSWORD)
        process.stdin.close()
        self.bus = self.stack.enter_context(closing(secretstorage.dbus_init()))
        self.login = wait_until(self._find_login_collection)

    def _find_login_collection(self):
        try:
            return secretstorage.Collection(self.bus)
        except secretstorage.SecretStorageException:
            return None

    def list_items(self):
        return list(self.login.search_items({"service": "whosees"}))

    def unlock_collection(self):
        util = secretstorage.util
        interface = "org.gnome.keyring.InternalUnsupportedGuiltRiddenInterface"
        secret = util.format_secret(util.open_session(self.bus), PASSWORD, "text/plain")
        util.DBusAddressWrapper("/org/freedesktop/secrets", interface, self.bus).call(
            "UnlockWithMasterPassword", "o(oayays)", "/org/freedesktop/secrets/collection/login", secret
        )


@pytest.fixture
def keyring(desktop, tmp_path):
    (tmp_path / "bus.conf").write_text(BUS_CONFIG.format(desktop.bus_path))
    with ExitStack() as stack:
        keyring = Keyring(stack)
        keyring.spawn_process(DBUS, "--nofork", f"--config-file={tmp_path / 'bus.conf'}")
        wait_until(desktop.bus_path.exists)
        yield keyring


def connect_to_daemon(desktop):
    return Service(ensure_daemon(desktop.home).call)


def store_one_friend(desktop):
    connect_to_daemon(desktop).observe(friends=[{"id": "1"}])
    stop_daemon(desktop.home)


def test_the_key_is_stored_survives_locking_and_is_erased_on_uninstall(desktop, keyring):
    keyring.start()
    store_one_friend(desktop)
    (item,) = keyring.list_items()
    key = item.get_secret()
    assert len(key) == 64
    assert not any(key in (desktop.user_directory / file).read_bytes() for file in desktop.list_files())

    keyring.login.lock()
    daemon = connect_to_daemon(desktop)
    with pytest.raises(UnavailableError, match="Unlock it"):
        daemon.get_stored("friends")
    assert "keyring_locked" in [
        finding["code"] for finding in desktop.run_json("doctor", exit_code=3)["findings"]
    ]
    keyring.unlock_collection()
    assert list(daemon.get_stored("friends")) == ["1"]

    desktop.run_json("uninstall", "--erase-data")
    assert not keyring.list_items()


def test_a_key_file_moves_into_a_keyring_that_appears_later(desktop, keyring):
    store_one_friend(desktop)
    key = desktop.home.key_file.read_bytes()
    keyring.start()
    keyring.login.lock()
    assert connect_to_daemon(desktop).post("/v1/status")["key_in"] == "file"
    keyring.unlock_collection()
    assert "in the keyring" in desktop.run_json("setup", "--no-model", "--no-autostart")["store"]
    assert [item.get_secret() for item in keyring.list_items()] == [key]
    assert not desktop.home.key_file.exists()
    assert list(connect_to_daemon(desktop).get_stored("friends")) == ["1"]


def test_a_missing_key_is_retried_and_never_regenerated(desktop, keyring):
    store_one_friend(desktop)
    key, store_bytes = desktop.home.key_file.read_bytes(), desktop.home.store_file.read_bytes()
    desktop.home.key_file.unlink()
    daemon = connect_to_daemon(desktop)
    with pytest.raises(UnavailableError, match="neither in a keyring nor"):
        daemon.observe(friends=[{"id": "2"}])
    keyring.start()
    assert desktop.run_json("setup", "--no-model", exit_code=3)["store"].startswith("Not done. The key")
    assert not keyring.list_items() and not desktop.home.key_file.exists()
    assert desktop.home.store_file.read_bytes() == store_bytes

    daemon = connect_to_daemon(desktop)
    keyring.login.create_item("found again", {"service": "whosees", "username": "store key"}, key)
    assert list(daemon.get_stored("friends")) == ["1"]
