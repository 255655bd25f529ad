"""The wheel's contents, the extension's copy, standby, and the daemon's restart after an upgrade."""

import json
import os
import pty
import shutil
import subprocess
import sys
import zipfile
from contextlib import contextmanager

import psutil
import pytest

from tests.support.service import ROOT, Service, build_environment, run_whosees, wait_until
from whosees.desktop import extension
from whosees.desktop.client import Client
from whosees.desktop.daemon_process import ensure_daemon, stop_daemon
from whosees.system.version import get_version

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs exec and pseudo-terminals")

PACKAGE_DIRECTORIES = {
    "daemon/whosees": "whosees",
    "shared_schema/whosees_schema": "whosees_schema",
    "extension": "whosees/extension",
}
# The short idle timeout applies only once `start_standby` has created the file `idle`.
SERVE_SCRIPT = """
import asyncio
from whosees.http import server, session
from whosees.system.home import Home
from whosees.system.logs import configure_logging
configure_logging()
home, wait_until_idle = Home.from_environment(), session._Session._wait_until_idle
async def wait_for_file(self):
    while not (home.root / "idle").exists():
        await asyncio.sleep(0.05)
    await wait_until_idle(self)
session._Session._wait_until_idle = wait_for_file
{patch}
server.serve(home, idle_timeout_seconds=0.1)
"""
# Version 0.1.0 has its locks in the state directory, and does not report its version.
LEGACY_PATCH = """
Home.daemon_lock = property(lambda home: home.state / "daemon.lock")
Home.store_lock = property(lambda home: home.state / "store.lock")
session.VERSION_HEADER = "Unknown-Header"
"""


@contextmanager
def run_patched_daemon(home, patch="", **variables):
    """Yield a `Service` with the attributes `process` and `pairing`. The log is `home.root`/log."""
    home.root.mkdir(exist_ok=True)
    script = SERVE_SCRIPT.format(patch=patch)
    with (home.root / "log").open("wb") as log:
        environment = build_environment(home) | variables
        process = subprocess.Popen([sys.executable, "-P", "-c", script], env=environment, stderr=log)
    try:
        client = wait_until(lambda: Client.find_running(home), 60)
        daemon = Service(client.call)
        daemon.process, daemon.pairing = process, client.pairing
        yield daemon
    finally:
        process.kill()
        process.wait()
        stop_daemon(home)


def install_metadata(directory, version):
    """Make `directory`, on the PYTHONPATH, an installation of `version` that runs the checkout's code."""
    shutil.rmtree(directory, ignore_errors=True)
    dist_info = directory / f"whosees-{version}.dist-info"
    dist_info.mkdir(parents=True)
    (dist_info / "METADATA").write_text(f"Metadata-Version: 2.1\nName: whosees\nVersion: {version}\n")
    (dist_info / "RECORD").touch()


def start_standby(home):
    (home.root / "idle").touch()
    wait_until(lambda: "Entering standby" in (home.root / "log").read_text(), 60)


@pytest.mark.slow
def test_the_wheel_holds_every_file_of_the_packages(tmp_path):
    source, expected_names = tmp_path / "source", set()
    for directory, package in PACKAGE_DIRECTORIES.items():
        shutil.copytree(ROOT / directory, source / directory, ignore=shutil.ignore_patterns("__pycache__"))
        expected_names |= {
            f"{package}/{path.relative_to(source / directory)}"
            for path in (source / directory).rglob("*")
            if path.is_file() and not path.name.endswith(".d.ts")
        }
    for name in ("pyproject.toml", "README.md"):
        shutil.copy(ROOT / name, source)
    subprocess.run(
        [sys.executable, "-m", "pip", "wheel", "-q", "--no-deps", "-w", tmp_path, source], check=True
    )
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        assert {name for name in wheel.namelist() if ".dist-info/" not in name} == expected_names


def test_standby_keeps_the_process_the_pairing_and_the_key(home):
    with run_patched_daemon(home) as daemon:
        daemon.observe(friends=[{"id": "1"}])
        home.key_file.unlink()  # As a keyring that was locked since.
        start_standby(home)
        assert psutil.Process(daemon.process.pid).cmdline()[-2:] == ["whosees", "serve"]
        assert list(daemon.get_stored("friends")) == ["1"]
        assert Client.find_running(home).pairing == daemon.pairing
        assert stop_daemon(home)
        assert daemon.process.wait() == 0


def test_a_signal_ends_standby_cleanly(home):
    with run_patched_daemon(home) as daemon:
        start_standby(home)
        daemon.process.terminate()
        assert daemon.process.wait() == 0
        assert not home.pairing_file.exists()


@pytest.mark.parametrize("is_standby", [False, True])
def test_a_handshake_restarts_an_upgraded_daemon_in_place(home, tmp_path, is_standby):
    install_metadata(tmp_path / "site", "98.0")
    with run_patched_daemon(home, PYTHONPATH=str(tmp_path / "site")) as daemon:
        daemon.observe(friends=[{"id": "1"}])
        if is_standby:
            start_standby(home)
        install_metadata(tmp_path / "site", "99.0")
        assert wait_until(lambda: Client.find_running(home), 60).version == "99.0"
        assert daemon.post("/v1/status")["version"] == "99.0"
        assert list(daemon.get_stored("friends")) == ["1"]
        assert daemon.process.poll() is None


@pytest.mark.parametrize("is_legacy", [False, True])
def test_a_command_replaces_an_older_daemon(home, tmp_path, is_legacy):
    install_metadata(tmp_path / "site", "0.1.0")
    patch = LEGACY_PATCH if is_legacy else ""
    with run_patched_daemon(home, patch, PYTHONPATH=str(tmp_path / "site")) as daemon:
        daemon.observe(friends=[{"id": "1"}])
        status = json.loads(run_whosees(home, "status", "--json").stdout)
        assert (status["version"], status["accounts"][0]["friends"]) == (get_version(), 1)
        assert daemon.process.wait(30) == 0
        assert Client.find_running(home).version == get_version()
        assert not (home.state / "daemon.lock").exists()


def test_a_starting_daemon_updates_the_extensions_copy(home, cli):
    build_name = extension.write_extension_copy(home)
    directory = extension.get_extension_copy_directory(home)
    (directory / "background/main.js").write_text("// an earlier version")
    (directory / "_locales/xx").mkdir()
    (directory / "_locales/xx/messages.json").write_text("{}")
    ensure_daemon(home)
    expected_script = (extension.EXTENSION_DIRECTORY / "background/main.js").read_bytes()
    assert (directory / "background/main.js").read_bytes() == expected_script
    assert not (directory / "_locales/xx").exists()
    assert json.loads((directory / "manifest.json").read_bytes())["version_name"] == build_name


def test_setup_opens_the_browser_only_at_a_terminal_with_a_display(desktop, tmp_path):
    url_log = tmp_path / "urls"
    desktop.install_program("browser", f'echo "$1" >> {url_log}')
    display = {"DISPLAY": ":99"}

    def run_setup(variables, *options, has_terminal=True):
        descriptors = pty.openpty()
        subprocess.run(
            [sys.executable, "-m", "whosees", "setup", "--no-model", "--no-autostart", *options],
            env={**os.environ, "BROWSER": "browser", **variables},
            stdout=descriptors[1] if has_terminal else subprocess.DEVNULL,
            check=True,
        )
        for descriptor in descriptors:
            os.close(descriptor)

    run_setup({})
    run_setup(display, "--json")
    run_setup(display, has_terminal=False)
    run_setup(display | {"WHOSEES_HOME": str(tmp_path / "root")})
    assert not url_log.exists()
    run_setup(display)
    page_path = desktop.home.state / "setup.html"
    assert url_log.read_text().split() == [page_path.as_uri()]
    assert "Zoë&#x27;s 100% $HOME/.local/share/whosees/whosees-extension<" in page_path.read_text()
