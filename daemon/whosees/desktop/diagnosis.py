"""The diagnostic checks of `whosees doctor` and the toolbar. Each failure states its cause and fix."""

import shutil
import socket
from typing import TYPE_CHECKING

from whosees.desktop import autostart
from whosees.desktop.browsers import find_browsers, is_host_registered
from whosees.desktop.pairing_codes import load_persistent_pairing
from whosees.errors import UnavailableError, WhoseesError
from whosees.i18n import create_text
from whosees.models.registry import MODELS, describe_missing_model
from whosees.models.spec import ModelSpec
from whosees.system.home import Home
from whosees.system.lock import acquire_file_lock
from whosees.system.version import get_version
from whosees_schema.daemon import Finding, Pairing

if TYPE_CHECKING:
    from whosees.store.store import Store

# With less free space, the disk is reported as full. Chosen by judgement.
MIN_FREE_BYTES = 16 * 2**20


def create_daemon_timeout_error() -> UnavailableError:
    """Return the error for a daemon that holds its lock but does not respond."""
    return UnavailableError("daemon_hangs", create_text("daemon_hangs"))


def create_error_finding(check: str, error: WhoseesError) -> Finding:
    """Return `error` as the result of the check named `check`."""
    return Finding(check, "error", error.code, error.message)


def _create_ok_finding(check: str, message: str) -> Finding:
    return Finding(check, "ok", "ok", message)


def check_daemon(home: Home, pairing: Pairing | None) -> list[Finding]:
    """Return findings on the daemon of `home` and its port. `pairing` is None if it does not respond."""
    findings = [
        _create_ok_finding("daemon", f"Running at {pairing.url}.") if pairing else _check_absent_daemon(home)
    ]
    persistent_pairing = load_persistent_pairing(home)
    is_unresponsive = findings[0].code == "daemon_hangs"
    if (
        persistent_pairing
        and persistent_pairing != pairing
        and (pairing or not (is_unresponsive or _is_port_free(persistent_pairing.port)))
    ):
        message = (
            f"Another program took port {persistent_pairing.port}, "
            "where browsers that paired by code look for whosees. "
            "Pair them again with `whosees pair --code`, or end that program and restart the daemon."
        )
        findings.append(Finding("port", "error", "port_taken", message))
    return findings


def _check_absent_daemon(home: Home) -> Finding:
    try:
        with acquire_file_lock(home.daemon_lock, create_daemon_timeout_error()):
            pass
    except UnavailableError as error:
        return create_error_finding("daemon", error)
    # A browser that paired by code cannot start it.
    if load_persistent_pairing(home):
        return Finding("daemon", "error", "daemon_down", "It is not running. Run `whosees start`.")
    message = "It is not running. The extension starts it when needed, as does `whosees start`."
    return Finding("daemon", "warning", "daemon_down", message)


def _is_port_free(port: int) -> bool:
    try:
        socket.create_server(("127.0.0.1", port)).close()
    except OSError:
        return False
    return True


def check_store(store: Store, thorough: bool) -> Finding:
    """Return the finding on the open `store`. With `thorough`, raises UnavailableError if it is corrupt."""
    if thorough:
        store.verify_integrity()
    key = "the keyring" if store.key_in == "keyring" else store.home.key_file
    return _create_ok_finding(
        "store", f"{store.home.store_file} is {'sound' if thorough else 'open'}. Its key is in {key}."
    )


def check_versions(command: str | None, extension: str | None) -> Finding:
    """Return the finding on whether the `command` and `extension` versions, if known, match the daemon."""
    daemon_version = get_version()
    if command not in (None, daemon_version):
        message = f"whosees {command} is installed, but the daemon is {daemon_version}. Run `whosees setup`."
    elif extension not in (None, daemon_version):
        message = create_text(
            "diagnosis_extension_version_differs", extension_version=extension, daemon_version=daemon_version
        )
    else:
        return _create_ok_finding("versions", f"whosees {daemon_version}.")
    return Finding("versions", "error", "versions_differ", message)


def check_system(home: Home) -> list[Finding]:
    """Return the findings on the disk, native hosts, autostart and models of `home`."""
    model_findings = [_check_model(model, home) for model in MODELS]
    return [check_disk(home), *_check_native_hosts(home), *_check_autostart(home), *model_findings]


def check_disk(home: Home) -> Finding:
    """Return the finding on the free space for the data directory of `home`."""
    directory = next(path for path in (home.data, *home.data.parents) if path.exists())
    free_bytes = shutil.disk_usage(directory).free
    if free_bytes < MIN_FREE_BYTES:
        message = create_text(
            "diagnosis_disk_full", directory=str(directory), megabytes=round(free_bytes / 1e6, 1)
        )
        return Finding("disk", "error", "disk_full", message)
    return _create_ok_finding("disk", f"{free_bytes / 1e9:,.1f} GB are free.")


def _check_native_hosts(home: Home) -> list[Finding]:
    browsers = find_browsers(home)
    registered = [browser for browser in browsers if is_host_registered(home, browser)]
    findings = (
        [
            _create_ok_finding(
                "browsers", f"{', '.join(browser.name for browser in registered)} can start whosees."
            )
        ]
        if registered
        else []
    )
    if missing := ", ".join(browser.name for browser in browsers if browser not in registered):
        message = f"{missing} cannot start whosees: the native host is not registered. Run `whosees setup`."
        usable = registered or load_persistent_pairing(home)
        findings.append(Finding("browsers", "warning" if usable else "error", "host_missing", message))
    if not browsers:
        message = "No browser was found. Install one and run `whosees setup`, or use `whosees pair --code`."
        findings.append(Finding("browsers", "warning", "no_browser", message))
    return findings


def _check_autostart(home: Home) -> list[Finding]:
    if home.root:
        return []
    if entry := autostart.find_autostart_entry():
        return [_create_ok_finding("autostart", f"It starts at login, by {entry}.")]
    message = "It does not start at login. A browser that paired by code needs that: run `whosees setup`."
    return [Finding("autostart", "warning", "no_autostart", message)] if load_persistent_pairing(home) else []


def _check_model(model: ModelSpec, home: Home) -> Finding:
    if model.is_installed(home.models):
        return _create_ok_finding("model", f"The {model.title} is in {model.get_directory(home.models)}.")
    return Finding("model", "warning", "model_missing", describe_missing_model(model, home.models))
