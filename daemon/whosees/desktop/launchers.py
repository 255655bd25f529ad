"""Launcher scripts for browsers and the login session, whose environment differs from the user's shell."""

import os
import shlex
import sys
from pathlib import Path

from whosees.system.home import Home, write_private_file
from whosees.system.processes import get_python_command as get_python_command

# A process that lacks one of these would resolve other directories and create a second store.
_XDG_VARIABLES = ("XDG_CACHE_HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME")


def get_environment_variables(home: Home) -> dict[str, str]:
    """Return the environment variables with which another process resolves the same `home`."""
    variables = {"WHOSEES_MODELS": str(home.models.absolute()), "WHOSEES_HOME": str(home.root or "")}
    return variables if home.root else variables | {name: os.environ.get(name, "") for name in _XDG_VARIABLES}


def get_launcher_path(home: Home, name: str) -> Path:
    """Return the path of the launcher script `name` in `home`."""
    return home.config / (f"{name}.bat" if sys.platform == "win32" else name)


def is_launcher_current(home: Home, name: str) -> bool:
    """Return whether the script `name` of `home` runs this installation. Raises FileNotFoundError."""
    directory = str(Path(sys.executable).parent)
    escaped = directory.replace("%", "%%") if sys.platform == "win32" else directory.replace("'", "'\"'\"'")
    return os.fsencode(escaped) in get_launcher_path(home, name).read_bytes()


def write_launcher(home: Home, name: str, *arguments: str) -> Path:
    """Write the script `name`, which runs `python -m` with `arguments` for `home`, and return its path."""
    variables = get_environment_variables(home)
    command = get_python_command(*arguments)
    if sys.platform == "win32":
        lines = [f'set "{key}={value}"' for key, value in variables.items()]
        lines.append(" ".join(f'"{argument}"' for argument in command))
        # Without <nul, chcp consumes standard input, which holds the browser's message.
        header = ["@echo off", "setlocal DisableDelayedExpansion", "chcp 65001 <nul >nul"]
        script = "\r\n".join([*header, *lines, ""]).replace("%", "%%")
    else:
        assignments = [f"{key}={value}" for key, value in variables.items()]
        script = f"#!/bin/sh\nexec {shlex.join(['env', *assignments, *command])}\n"
    path = get_launcher_path(home, name)
    write_private_file(path, os.fsencode(script))
    path.chmod(0o700)
    return path
