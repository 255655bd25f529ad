"""Identifies the installed files, so that a running daemon notices when they are replaced."""

import hashlib
import subprocess
from functools import cache
from importlib.metadata import distribution
from pathlib import Path

from whosees.system.processes import get_python_command
from whosees.system.version import get_version

# Limit for `whosees --version`, which takes a tenth of a second. Chosen by judgement.
PROBE_TIMEOUT_SECONDS = 10


@cache
def get_installation_id() -> str:
    """Return an id of the installation that this process runs. Every install or upgrade changes it."""
    return _compute_installation_id()


def has_installation_changed() -> bool:
    """Return whether the installation was replaced or removed since the first `get_installation_id`."""
    return get_installation_id() != _compute_installation_id()


def read_installed_version() -> str | None:
    """Return the version that a new process would run, or None if whosees is removed or half installed."""
    try:
        output = subprocess.check_output(
            get_python_command("whosees", "--version"),
            stdin=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            text=True,
            timeout=PROBE_TIMEOUT_SECONDS,
        )
    except OSError, subprocess.SubprocessError:
        return None
    return output.split()[-1]


@cache
def _get_record_path() -> Path:
    """Installers write this file anew each time, whereas uv hard-links the others from its cache."""
    return Path(str(distribution("whosees").locate_file(f"whosees-{get_version()}.dist-info/RECORD")))


def _compute_installation_id() -> str:
    path = _get_record_path()
    try:
        modification_time = path.stat().st_mtime_ns
    except OSError:
        modification_time = None
    return hashlib.sha256(ascii((path, modification_time)).encode()).hexdigest()[:16]
