"""The findings of `whosees doctor`. Keyring and disk findings are in test_keyring and test_full_disk."""

import json
import signal
import socket

import msgspec
import pytest

from tests.support.service import Service, run_daemon
from whosees.desktop import client
from whosees.desktop.browsers import CHROMIUM
from whosees.desktop.launchers import get_launcher_path
from whosees.store.store import Store
from whosees.system import version
from whosees.system.home import write_private_file
from whosees_schema.base import Empty
from whosees_schema.daemon import STATUS, Pairing


@pytest.fixture
def doctor(cli):
    def get_problems(exit_code):
        result = cli("doctor", "--json")
        assert result.exit_code == exit_code, result.output
        findings = json.loads(result.stdout)["findings"]
        return {finding["code"]: finding["message"] for finding in findings if finding["code"] != "ok"}

    return get_problems


@pytest.fixture(autouse=True)
def completed_setup(desktop, cli):
    desktop.install_program("chromium")
    assert cli("setup", "--no-model").exit_code == 0


def test_daemon_down_and_model_missing_are_only_warnings(doctor):
    problems = doctor(0)
    assert problems.keys() == {"daemon_down", "model_missing"}
    assert "`whosees start`" in problems["daemon_down"]
    assert "`whosees models`" in problems["model_missing"]


def test_a_taken_port_is_reported(doctor, home):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port = listener.getsockname()[1]
        write_private_file(
            home.persistent_pairing_file, msgspec.json.encode(Pairing(f"http://127.0.0.1:{port}", "t"))
        )
        assert f"took port {port}" in doctor(3)["port_taken"]
        with run_daemon(home) as daemon:
            assert daemon.pairing.token != "t"
            assert "`whosees pair --code`" in doctor(3)["port_taken"]
    assert doctor(3).keys() == {"daemon_down", "model_missing"}


@pytest.mark.parametrize("moved", [False, True])
def test_a_missing_or_broken_native_host_is_reported(doctor, home, cli, moved):
    if moved:
        get_launcher_path(home, "native-host").write_text("#!/bin/sh\nexec /gone/bin/python\n")
    else:
        CHROMIUM.get_host_file(home).unlink()
    assert "Chromium cannot start whosees" in doctor(3)["host_missing"]
    cli("setup", "--no-model")
    assert "host_missing" not in doctor(0)


def test_version_mismatches_and_an_unresponsive_daemon_are_reported(doctor, daemon, monkeypatch):
    assert doctor(0).keys() == {"model_missing"}
    with monkeypatch.context() as patch:
        patch.setattr(version, "get_version", lambda: "99.0")
        assert "whosees 99.0 is installed" in doctor(3)["versions_differ"]

    headers = {"Authorization": f"Bearer {daemon.pairing.token}", "Whosees-Extension": "0.0.1"}
    caller = client.Client(daemon.pairing)
    caller._post_request(STATUS, Empty(), headers, None)
    assert "The extension is 0.0.1" in doctor(3)["versions_differ"]

    monkeypatch.setattr(client, "HELLO_TIMEOUT_SECONDS", 0.1)
    daemon.process.send_signal(signal.SIGSTOP)
    assert "does not answer" in doctor(3)["daemon_hangs"]


@pytest.mark.parametrize("relative_offset", [0, 0.5, 0.999])
def test_corruption_at_any_offset_is_reported_and_the_file_is_unchanged(doctor, home, relative_offset):
    with Store(home) as store:
        Service.from_store(store).observe(
            friends=[{"id": str(index), "bio": "x" * 1000} for index in range(100)]
        )
    content = bytearray(home.store_file.read_bytes())
    content[int(relative_offset * len(content))] ^= 1
    home.store_file.write_bytes(content)
    assert "whosees restore --replace" in doctor(3)["store_damaged"]
    assert home.store_file.read_bytes() == content
