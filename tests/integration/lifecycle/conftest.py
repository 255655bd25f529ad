import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from whosees.desktop.daemon_process import stop_daemon
from whosees.system.home import Home


class Desktop:
    """An isolated HOME and session bus, with only the programs that a test installs on the PATH."""

    def __init__(self, user_directory, bin_directory, bus_path):
        self.user_directory, self.bin_directory, self.bus_path = user_directory, bin_directory, bus_path
        self.home = Home.from_environment()

    def install_program(self, name, script=""):
        (self.bin_directory / name).write_text(f"#!/bin/sh\n{script}\n")
        (self.bin_directory / name).chmod(0o700)

    def run(self, *arguments, **options):
        command = [sys.executable, "-m", "whosees", *map(str, arguments)]
        options = options or {"input": ""}
        return subprocess.run(command, capture_output=True, text=True, **options)

    def run_json(self, *arguments, exit_code=0):
        result = self.run(*arguments, "--json")
        assert result.returncode == exit_code, result.stderr
        return json.loads(result.stdout or result.stderr)

    def list_files(self):
        return {
            str(path.relative_to(self.user_directory))
            for path in self.user_directory.rglob("*")
            if path.is_file()
        }


@pytest.fixture
def desktop(tmp_path, monkeypatch):
    if sys.platform != "linux":
        pytest.skip("only on Linux does a new HOME isolate the keyring and the registry")
    user_directory, bin_directory = tmp_path / "Zoë's 100% $HOME", tmp_path / "bin"
    user_directory.mkdir()
    bin_directory.mkdir()
    (bin_directory / "env").symlink_to(shutil.which("env"))
    for name in list(os.environ):
        if name.startswith(("XDG_", "WHOSEES_", "GNOME_KEYRING", "PYTHON_KEYRING")) or "DISPLAY" in name:
            monkeypatch.delenv(name)
    # Not under tmp_path: the length of a Unix socket path is limited.
    with tempfile.TemporaryDirectory() as runtime_directory:
        bus_path = Path(runtime_directory) / "bus"
        monkeypatch.setenv("HOME", str(user_directory))
        monkeypatch.setenv("PATH", str(bin_directory))
        monkeypatch.setenv("XDG_RUNTIME_DIR", runtime_directory)
        monkeypatch.setenv("DBUS_SESSION_BUS_ADDRESS", f"unix:path={bus_path}")
        desktop = Desktop(user_directory, bin_directory, bus_path)
        yield desktop
        stop_daemon(desktop.home)
