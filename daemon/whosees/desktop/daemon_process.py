"""Starts the daemon in the background, and stops it."""

import os
import subprocess
import time
from contextlib import suppress
from pathlib import Path

from whosees.desktop import autostart, diagnosis
from whosees.desktop.client import Client
from whosees.desktop.launchers import get_environment_variables
from whosees.errors import UnavailableError
from whosees.i18n import create_text
from whosees.system.home import Home, create_private_directory
from whosees.system.lock import acquire_file_lock
from whosees.system.processes import get_python_command, start_detached_process
from whosees.system.version import get_version, parse_version
from whosees_schema.base import Empty
from whosees_schema.daemon import STOP

# How long to wait for the daemon to respond after a start, and to exit after a stop. Chosen by judgement.
START_TIMEOUT_SECONDS = 30
STOP_TIMEOUT_SECONDS = 60
# How long the holder of the daemon's lock may take to respond. Chosen by judgement.
LOCK_TIMEOUT_SECONDS = 3
# A larger log is truncated when the daemon is spawned. Chosen by judgement.
MAX_LOG_BYTES = 2**20


def ensure_daemon(home: Home) -> Client:
    """Return a client of the daemon of `home`, after starting it as a detached process if needed."""
    if client := find_current_daemon(home):
        return client
    process = None if not home.root and autostart.start_by_systemd() else _spawn_daemon(home)
    client = _wait_for_daemon(home, process)
    # Until `whosees setup` has run, the systemd unit may start an older installation.
    return (find_current_daemon(home) if _is_outdated(client) else None) or client


def find_current_daemon(home: Home) -> Client | None:
    """Return a client of the daemon of `home`, or None if none runs. An older daemon is replaced first."""
    client = Client.find_running(home)
    if not (_is_outdated(client) if client else _get_legacy_daemon_lock(home).exists()):
        return client
    # Another client may be replacing it too, and must not stop the replacement.
    with acquire_file_lock(
        get_upgrade_lock(home),
        diagnosis.create_daemon_timeout_error(),
        STOP_TIMEOUT_SECONDS + START_TIMEOUT_SECONDS,
    ):
        if stop_outdated_daemon(home):
            return _wait_for_daemon(home, _spawn_daemon(home))
        return Client.find_running(home)


def get_upgrade_lock(home: Home) -> Path:
    """Return the lock that a client holds while it replaces an older daemon of `home`."""
    return home.daemon_lock.with_name("upgrade.lock")


def stop_outdated_daemon(home: Home) -> bool:
    """Stop the daemon of `home` if it is older than this process, and return whether there was one."""
    client = Client.find_running(home)
    if client and client.version:
        return _is_outdated(client) and _stop_lock_holder(home, home.daemon_lock)
    return _stop_legacy_daemon(home)


def stop_daemon(home: Home) -> bool:
    """Stop the daemon of `home` and wait until it releases the store. Return whether it was running."""
    return _stop_legacy_daemon(home) | _stop_lock_holder(home, home.daemon_lock)


def _is_outdated(client: Client) -> bool:
    return not client.version or parse_version(client.version) < parse_version(get_version())


def _get_legacy_daemon_lock(home: Home) -> Path:
    """Version 0.1.0 has its locks in `state`, so it would open the store beside a later version."""
    return home.state / "daemon.lock"


def _stop_legacy_daemon(home: Home) -> bool:
    lock = _get_legacy_daemon_lock(home)
    if not lock.exists():
        return False
    try:
        with acquire_file_lock(lock, diagnosis.create_daemon_timeout_error()):
            was_running = False
    except UnavailableError:
        was_running = _stop_lock_holder(home, lock)
    for path in (lock, lock.with_name("store.lock")):
        path.unlink(missing_ok=True)
    return was_running


def _stop_lock_holder(home: Home, lock: Path) -> bool:
    """Stop the daemon that holds `lock`, and return whether one did."""
    timeout_error = diagnosis.create_daemon_timeout_error()
    if not (client := Client.find_running(home)):
        if not lock.exists():
            return False
        with suppress(UnavailableError), acquire_file_lock(lock, timeout_error, LOCK_TIMEOUT_SECONDS):
            return False
        # The lock holder may have been a daemon that was still starting.
        if not (client := Client.find_running(home)):
            raise timeout_error
    client.call(STOP, Empty())
    with acquire_file_lock(lock, timeout_error, STOP_TIMEOUT_SECONDS):
        return True


def _wait_for_daemon(home: Home, process: subprocess.Popen[bytes] | None) -> Client:
    deadline = time.monotonic() + START_TIMEOUT_SECONDS
    while time.monotonic() < deadline:
        if client := Client.find_running(home):
            return client
        # The process also exits if a concurrently started daemon has the lock; that one may still be
        # starting.
        if process and process.poll() is not None:
            deadline = min(deadline, time.monotonic() + LOCK_TIMEOUT_SECONDS)
        time.sleep(0.02)
    for finding in (diagnosis.check_disk(home), *diagnosis.check_daemon(home, None)):
        if finding.code in ("disk_full", "daemon_hangs"):
            raise UnavailableError(finding.code, finding.message)
    raise UnavailableError("daemon_down", create_text("daemon_does_not_start"))


def _spawn_daemon(home: Home) -> subprocess.Popen[bytes]:
    create_private_directory(home.state)
    home.log_file.touch(mode=0o600)
    environment = {**os.environ, **get_environment_variables(home)}
    with home.log_file.open("wb" if home.log_file.stat().st_size > MAX_LOG_BYTES else "ab") as log:
        return start_detached_process(get_python_command("whosees", "serve"), environment, log)
