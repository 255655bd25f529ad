"""`whosees setup` and `whosees uninstall` in an isolated HOME."""

import json
import os
import plistlib
import pty
import shutil
import subprocess
import sys

import pytest

from tests.support.models import create_placeholder_model
from tests.support.service import Service, wait_until
from whosees.desktop import autostart, extension
from whosees.desktop.client import Client
from whosees.desktop.daemon_process import ensure_daemon, stop_daemon
from whosees.desktop.native_host import LENGTH_PREFIX
from whosees.models.registry import MODELS

SYSTEMD_ANALYZE, GIO = shutil.which("systemd-analyze"), shutil.which("gio")
HOST_DIRECTORIES = {
    "chromium": ".config/chromium/NativeMessagingHosts",
    "google-chrome": ".config/google-chrome/NativeMessagingHosts",
    "microsoft-edge": ".config/microsoft-edge/NativeMessagingHosts",
    "brave-browser": ".config/BraveSoftware/Brave-Browser/NativeMessagingHosts",
    "firefox": ".mozilla/native-messaging-hosts",
}
DATA_FILES = {".local/share/whosees/data/whosees.db", ".config/whosees/store.key"}


def read_host_manifest(desktop, browser):
    return json.loads(
        (desktop.user_directory / HOST_DIRECTORIES[browser] / "org.whosees.pairing.json").read_text()
    )


def test_setup_is_idempotent_and_uninstall_keeps_only_user_data(desktop):
    for browser in HOST_DIRECTORIES:
        desktop.install_program(browser)
    for model in MODELS:
        create_placeholder_model(model, desktop.home.models)
    first = desktop.run_json("setup")
    assert read_host_manifest(desktop, "firefox")["allowed_extensions"] == [extension.FIREFOX_ID]
    for browser in HOST_DIRECTORIES.keys() - {"firefox"}:
        assert read_host_manifest(desktop, browser)["allowed_origins"] == [
            f"chrome-extension://{extension.CHROMIUM_ID}/"
        ]
    assert ".config/autostart/whosees.desktop" in desktop.list_files()
    Service(Client.find_running(desktop.home).call).observe(friends=[{"id": "1"}])

    assert desktop.run_json("setup") == first
    assert {finding["code"] for finding in desktop.run_json("doctor")["findings"]} == {"ok"}

    assert desktop.run_json("uninstall") == {"erased": False}
    assert Client.find_running(desktop.home) is None
    assert desktop.list_files() == DATA_FILES
    assert desktop.run_json("status")["accounts"][0]["friends"] == 1
    assert desktop.run_json("uninstall", "--erase-data") == {"erased": True}
    assert not desktop.list_files()
    assert not list(desktop.user_directory.rglob("whosees"))


@pytest.mark.parametrize(("answer", "expected_files"), [(b"\n", DATA_FILES), (b"y\n", set())])
def test_uninstall_prompts_before_erasing_data(desktop, answer, expected_files):
    desktop.run_json("status")
    master_fd, slave_fd = pty.openpty()
    os.write(master_fd, answer)
    result = desktop.run("uninstall", stdin=slave_fd)
    os.close(master_fd)
    os.close(slave_fd)
    assert "Also erase" in result.stderr
    assert desktop.list_files() == expected_files


def test_the_native_host_finds_the_same_store_from_a_browsers_environment(desktop, monkeypatch):
    desktop.install_program("firefox")
    monkeypatch.setenv("XDG_DATA_HOME", str(desktop.user_directory / "elsewhere"))
    desktop.run_json("setup", "--no-model", "--no-autostart")
    monkeypatch.delenv("XDG_DATA_HOME")
    host_path = read_host_manifest(desktop, "firefox")["path"]
    response = subprocess.run(
        [host_path], input=LENGTH_PREFIX.pack(2) + b"{}", stdout=subprocess.PIPE, check=True
    ).stdout
    client = Client.find_running(desktop.home)
    assert json.loads(response[LENGTH_PREFIX.size :]) == {
        "url": client.pairing.url,
        "token": client.pairing.token,
    }
    assert "/elsewhere/" in Service(client.call).post("/v1/status")["store"]


@pytest.mark.skipif(not GIO, reason="needs gio, which starts desktop entries as GNOME does")
def test_the_desktop_entry_starts_the_daemon(desktop):
    subprocess.run([GIO, "launch", autostart.install_autostart(desktop.home)], check=True)
    assert wait_until(lambda: Client.find_running(desktop.home))


def test_setup_enables_and_uninstall_disables_the_systemd_unit(desktop, tmp_path):
    call_log = tmp_path / "calls"
    # The stub fails `start`, so whosees starts the daemon itself.
    desktop.install_program("systemctl", f'echo "$@" >> {call_log}; [ "$2" != start ]')
    desktop.run_json("setup", "--no-model")
    assert "--user enable whosees.service" in call_log.read_text()
    assert ".config/systemd/user/whosees.service" in desktop.list_files()
    assert ".config/autostart/whosees.desktop" not in desktop.list_files()
    desktop.run_json("uninstall")
    assert "--user disable whosees.service" in call_log.read_text()
    assert desktop.list_files() == DATA_FILES


@pytest.mark.skipif(not SYSTEMD_ANALYZE, reason="needs systemd-analyze")
def test_systemd_accepts_the_unit(desktop, tmp_path):
    unit = tmp_path / autostart.SYSTEMD_UNIT
    unit.write_text(autostart.render_systemd_unit(desktop.user_directory / 'a "b" \\c'))
    result = subprocess.run([SYSTEMD_ANALYZE, "verify", "--man=no", unit], capture_output=True, text=True)
    assert (result.returncode, autostart.SYSTEMD_UNIT in result.stderr) == (0, False), result.stderr


def test_the_launchd_agent_names_a_program_that_starts_the_daemon(desktop, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(sys, "platform", "darwin")
        autostart.install_autostart(desktop.home)
    agent = plistlib.loads(
        (desktop.user_directory / "Library/LaunchAgents/org.whosees.daemon.plist").read_bytes()
    )
    assert agent["RunAtLoad"]
    process = subprocess.Popen(agent["ProgramArguments"])
    wait_until(lambda: Client.find_running(desktop.home))
    assert stop_daemon(desktop.home)
    assert process.wait() == 0


def test_a_failed_setup_step_does_not_abort_the_others(desktop):
    desktop.install_program("firefox")
    (desktop.user_directory / ".var/app/org.mozilla.firefox").mkdir(parents=True)
    desktop.run_json("status")
    desktop.home.key_file.unlink()
    result = desktop.run("setup", "--no-model", "--no-autostart")
    assert result.returncode == 3
    assert "neither in a keyring nor" in result.stderr
    assert "Flatpak" in result.stdout
    assert read_host_manifest(desktop, "firefox")


def test_whosees_home_confines_all_files_to_its_directory(desktop, home, cli):
    desktop.install_program("chromium")
    assert cli("setup", "--no-model").exit_code == 0
    (home.root / "mine.txt").touch()
    ensure_daemon(home)
    assert not list(desktop.user_directory.iterdir())
    assert cli("uninstall", "--erase-data").exit_code == 0
    assert [path.name for path in home.root.rglob("*") if path.is_file()] == ["mine.txt"]
