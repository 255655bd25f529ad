"""Starts the daemon at login, through systemd or XDG autostart, launchd, or the Windows Run key."""

import plistlib
import re
import shutil
import subprocess
import sys
from pathlib import Path

import platformdirs

from whosees.desktop.launchers import get_launcher_path, write_launcher
from whosees.system.home import Home, write_private_file
from whosees.system.processes import get_python_command, is_bundled

SYSTEMD_UNIT = "whosees.service"
LAUNCHD_LABEL = "org.whosees.daemon"
_RUN_KEY = r"Software\Microsoft\Windows\CurrentVersion\Run"


def install_autostart(home: Home) -> str:
    """Register the daemon of `home` to start at login. Return the file path or registry key of the entry."""
    assert not home.root, "autostart must not be changed when home.root (WHOSEES_HOME) is set"
    if sys.platform == "win32":
        from whosees.desktop import windows_registry

        # These executables open no console.
        _, *arguments = get_python_command("whosees", "start")
        executable = str(Path(sys.executable).with_name("whoseesw.exe" if is_bundled() else "pythonw.exe"))
        windows_registry.set_value(_RUN_KEY, "whosees", subprocess.list2cmdline([executable, *arguments]))
        return _RUN_KEY
    launcher = write_launcher(home, "daemon", "whosees", "serve")
    if sys.platform == "darwin":
        write_private_file(_get_launchd_agent_path(), _render_launchd_agent(launcher, home.log_file))
        return str(_get_launchd_agent_path())
    if _run_systemctl("show-environment"):
        write_private_file(_get_systemd_unit_path(), render_systemd_unit(launcher).encode())
        if _run_systemctl("daemon-reload") and _run_systemctl("enable", SYSTEMD_UNIT):
            _get_desktop_entry_path().unlink(missing_ok=True)
            return str(_get_systemd_unit_path())
        _get_systemd_unit_path().unlink()
    write_private_file(_get_desktop_entry_path(), _render_desktop_entry(launcher).encode())
    return str(_get_desktop_entry_path())


def start_by_systemd() -> bool:
    """Start the systemd unit if it is installed, and return whether that succeeded.

    A daemon under systemd is not a child of a terminal or browser, and restarts after a crash.
    """
    return _get_systemd_unit_path().exists() and _run_systemctl("start", SYSTEMD_UNIT)


def find_autostart_entry() -> str | None:
    """Return the file path or registry key of the autostart entry, or None if there is none."""
    if sys.platform == "win32":
        from whosees.desktop import windows_registry

        return _RUN_KEY if windows_registry.get_value(_RUN_KEY, "whosees") else None
    return next(
        (
            str(file)
            for file in (_get_systemd_unit_path(), _get_desktop_entry_path(), _get_launchd_agent_path())
            if file.exists()
        ),
        None,
    )


def remove_autostart(home: Home) -> None:
    """Remove every autostart entry, and the daemon launcher of `home`."""
    assert not home.root, "autostart must not be changed when home.root (WHOSEES_HOME) is set"
    if sys.platform == "win32":
        from whosees.desktop import windows_registry

        windows_registry.remove_value(_RUN_KEY, "whosees")
    if had_unit := _get_systemd_unit_path().exists():
        _run_systemctl("disable", SYSTEMD_UNIT)
    for file in (
        _get_systemd_unit_path(),
        _get_desktop_entry_path(),
        _get_launchd_agent_path(),
        get_launcher_path(home, "daemon"),
    ):
        file.unlink(missing_ok=True)
    if had_unit:
        _run_systemctl("daemon-reload")


def render_systemd_unit(launcher: Path) -> str:
    """Return the text of a user unit that runs the script `launcher`."""
    # Run through sh, because systemd rejects an executable path with a quote or a backslash.
    argument = re.sub(r'["\\]', r"\\\g<0>", str(launcher)).replace("%", "%%").replace("$", "$$")
    return f"""\
[Unit]
Description=whosees: group and audience suggestions

[Service]
ExecStart=/bin/sh "{argument}"
Restart=on-failure
RestartSec=5
# A browser started it first, or the disk is full.
RestartPreventExitStatus=3

[Install]
WantedBy=default.target
"""


def _render_desktop_entry(launcher: Path) -> str:
    # Escaped twice: as an argument, and then as the value of a key.
    argument = re.sub(r'["`$\\]', r"\\\g<0>", str(launcher)).replace("\\", "\\\\").replace("%", "%%")
    return f"""\
[Desktop Entry]
Type=Application
Name=whosees
Comment=Group and audience suggestions
Exec=/bin/sh "{argument}"
NoDisplay=true
"""


def _render_launchd_agent(launcher: Path, log_path: Path) -> bytes:
    agent = {"Label": LAUNCHD_LABEL, "ProgramArguments": [str(launcher)], "RunAtLoad": True}
    return plistlib.dumps(agent | {"StandardErrorPath": str(log_path), "Umask": 0o077})


def _run_systemctl(*arguments: str) -> bool:
    program = shutil.which("systemctl")
    return bool(
        program and subprocess.run([program, "--user", *arguments], capture_output=True).returncode == 0
    )


def _get_systemd_unit_path() -> Path:
    return platformdirs.user_config_path() / "systemd/user" / SYSTEMD_UNIT


def _get_desktop_entry_path() -> Path:
    return platformdirs.user_config_path() / "autostart/whosees.desktop"


def _get_launchd_agent_path() -> Path:
    return Path.home() / "Library/LaunchAgents" / f"{LAUNCHD_LABEL}.plist"
