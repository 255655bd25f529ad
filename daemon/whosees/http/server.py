"""The single instance of the daemon: its lock, its loopback port, standby and restarts."""

import logging
import secrets
import signal
import socket
import sys

from whosees.desktop.daemon_process import stop_outdated_daemon
from whosees.desktop.pairing_codes import load_persistent_pairing
from whosees.desktop.pairing_files import delete_pairing_files
from whosees.errors import UnavailableError
from whosees.http.restart import Handover, receive_handover, restart_daemon, wait_for_connection
from whosees.system.home import Home
from whosees.system.installation import get_installation_id, has_installation_changed, read_installed_version
from whosees.system.lock import acquire_file_lock
from whosees_schema.daemon import Pairing

log = logging.getLogger(__name__)

# How long a background job may keep the GIL from the service thread, which gives it up at most numpy calls.
# At Python's 5 ms, a suggestion waits that long hundreds of times. See tests/benchmarks/speed/busy.py.
GIL_SWITCH_INTERVAL_SECONDS = 0.0001
# The time without a request after which the daemon enters standby, so that it is there after ten minutes.
IDLE_TIMEOUT_SECONDS = 540.0


def serve(home: Home, idle_timeout_seconds: float = IDLE_TIMEOUT_SECONDS) -> None:
    """Serve the store of `home` until a signal or /v1/stop. Clients read the port and token from a file.

    The process re-executes itself after an upgrade, and after `idle_timeout_seconds` without a request.
    """
    sys.setswitchinterval(GIL_SWITCH_INTERVAL_SECONDS)
    get_installation_id()
    if not (handover := receive_handover()):
        stop_outdated_daemon(home)
    # The timeout covers `whosees doctor`, which holds the lock briefly.
    with acquire_file_lock(
        home.daemon_lock, UnavailableError("already_running", "The daemon is already running."), 0.2
    ):
        if handover:
            listener = socket.socket(fileno=handover.listener_descriptor)
        else:
            listener, pairing = _open_listener(home)
            handover = Handover(listener.fileno(), pairing)
        with listener:
            try:
                if next_handover := _serve_until_restart(home, listener, handover, idle_timeout_seconds):
                    restart_daemon(next_handover)
            finally:
                delete_pairing_files(home)


def _open_listener(home: Home) -> tuple[socket.socket, Pairing]:
    """Return the socket and its pairing, which is new unless a browser that paired by code uses it."""
    if pairing := load_persistent_pairing(home):
        try:
            return socket.create_server(("127.0.0.1", pairing.port)), pairing
        except OSError:
            log.warning("Port %d is taken, so browsers that paired by code will not connect", pairing.port)
    listener = socket.create_server(("127.0.0.1", 0))
    return listener, Pairing(f"http://127.0.0.1:{listener.getsockname()[1]}", secrets.token_urlsafe(32))


def _serve_until_restart(
    home: Home, listener: socket.socket, handover: Handover, idle_timeout_seconds: float
) -> Handover | None:
    """Return the handover for the restart, or None if the daemon is to exit."""
    if handover.is_standby:
        for signal_number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(signal_number, lambda *_: sys.exit())
        log.info("Entering standby until the next request")
        wait_for_connection(listener)
        handover.is_standby = False
        if not home.daemon_lock.exists():
            return None  # The home was deleted, and must not be recreated.
        if has_installation_changed():
            # The remaining modules cannot be imported: they are gone, or of another version.
            return handover if read_installed_version() else None
    # Imported only now, since standby must not hold these modules.
    from whosees.http.session import run_session

    return run_session(home, listener, handover, idle_timeout_seconds)
