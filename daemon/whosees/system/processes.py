"""Starts other processes of whosees, from a Python installation or from the bundle."""

import subprocess
import sys
from collections.abc import Mapping, Sequence
from typing import BinaryIO


def is_bundled() -> bool:
    """Return whether this process is the executable of the bundle, rather than a Python interpreter."""
    return getattr(sys, "frozen", False)


def get_python_command(*arguments: str) -> list[str]:
    """Return the command line that runs a module in this installation. `arguments` start with its name."""
    # -P: a directory named whosees in the working directory must not shadow the package.
    # The bundle never imports from there, and its entry point implements only -m.
    return [sys.executable, *([] if is_bundled() else ["-P"]), "-m", *arguments]


def start_detached_process(
    command: Sequence[str], environment: Mapping[str, str], log: BinaryIO
) -> subprocess.Popen[bytes]:
    """Start `command` with `environment` so that it outlives this process. Its output goes to `log`."""

    def start_process(creation_flags: int) -> subprocess.Popen[bytes]:
        return subprocess.Popen(
            command,
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            start_new_session=True,
            creationflags=creation_flags,
        )

    if sys.platform == "win32":
        try:
            # Firefox terminates a native host's job object after the host responds.
            return start_process(subprocess.CREATE_NO_WINDOW | subprocess.CREATE_BREAKAWAY_FROM_JOB)
        except PermissionError:  # The job object forbids breakaway.
            return start_process(subprocess.CREATE_NO_WINDOW)
    else:
        return start_process(0)
