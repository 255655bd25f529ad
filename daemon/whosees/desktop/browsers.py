"""Registers the native messaging host with browsers."""

import json
import os
import shutil
import sys
from dataclasses import dataclass
from pathlib import Path

from whosees.desktop import extension
from whosees.desktop.launchers import get_launcher_path, is_launcher_current, write_launcher
from whosees.system.home import Home, write_private_file

HOST_NAME = "org.whosees.pairing"
LAUNCHER = "native-host"


@dataclass(frozen=True)
class Browser:
    """A supported browser. `programs` are its executable names, and `flatpak` its application id.

    `linux` and `macos` are the directories, and `windows` the registry key, under which it finds native
    hosts.
    """

    name: str
    programs: tuple[str, ...]
    linux: str
    macos: str
    windows: str
    flatpak: str

    def get_hosts_directory(self, home: Home) -> Path:
        """Return the directory of this browser's host manifests, under `home.root` if that is set."""
        user_directory = home.root or Path.home()
        if sys.platform == "win32":
            return home.config / self.name / "NativeMessagingHosts"
        if sys.platform == "darwin":
            return user_directory / "Library/Application Support" / self.macos / "NativeMessagingHosts"
        if self is FIREFOX:
            return user_directory / self.linux / "native-messaging-hosts"
        config = None if home.root else os.environ.get("XDG_CONFIG_HOME")
        return Path(config or user_directory / ".config") / self.linux / "NativeMessagingHosts"

    def get_host_file(self, home: Home) -> Path:
        """Return the path of the whosees host manifest of `home` for this browser."""
        return self.get_hosts_directory(home) / f"{HOST_NAME}.json"

    @property
    def registry_key(self) -> str:
        return rf"Software\{self.windows}\NativeMessagingHosts\{HOST_NAME}"

    def is_sandboxed(self, home: Home) -> bool:
        """Return whether the user of `home` has it as a Snap or Flatpak, which often cannot start a host."""
        user_directory = home.root or Path.home()
        directories = [
            user_directory / ".var/app" / self.flatpak,
            *(user_directory / "snap" / name for name in self.programs),
        ]
        return any(directory.exists() for directory in directories)


CHROMIUM = Browser(
    "Chromium", ("chromium", "chromium-browser"), "chromium", "Chromium", "Chromium", "org.chromium.Chromium"
)
FIREFOX = Browser(
    "Firefox", ("firefox", "firefox-esr"), ".mozilla", "Mozilla", "Mozilla", "org.mozilla.firefox"
)
BROWSERS = (
    CHROMIUM,
    Browser(
        "Chrome",
        ("google-chrome", "google-chrome-stable"),
        "google-chrome",
        "Google/Chrome",
        r"Google\Chrome",
        "com.google.Chrome",
    ),
    Browser(
        "Edge",
        ("microsoft-edge",),
        "microsoft-edge",
        "Microsoft Edge",
        r"Microsoft\Edge",
        "com.microsoft.Edge",
    ),
    Browser(
        "Brave",
        ("brave-browser", "brave"),
        "BraveSoftware/Brave-Browser",
        # Outside Linux, Brave reads Chrome's hosts.
        "Google/Chrome",
        r"Google\Chrome",
        "com.brave.Browser",
    ),
    FIREFOX,
)


def find_browsers(home: Home) -> list[Browser]:
    """Return the browsers to register with for `home`.

    Outside Linux that is all of them: they are not on the PATH, and an unused manifest is harmless.
    """
    return [
        browser
        for browser in BROWSERS
        if sys.platform in ("win32", "darwin")
        or any(map(shutil.which, browser.programs))
        or browser.get_hosts_directory(home).parent.exists()
        or browser.is_sandboxed(home)
    ]


def register_host(home: Home, browser: Browser) -> Path:
    """Write the host launcher of `home` and its manifest for `browser`. Return the manifest's path."""
    write_launcher(home, LAUNCHER, "whosees.desktop.native_host")
    path = browser.get_host_file(home)
    write_private_file(path, _render_host_manifest(home, browser))
    if sys.platform == "win32" and not home.root:
        from whosees.desktop import windows_registry

        windows_registry.set_value(browser.registry_key, "", str(path))
    return path


def is_host_registered(home: Home, browser: Browser) -> bool:
    """Return whether `browser` has the host of `home`, and its launcher uses this Python installation."""
    try:
        manifest = browser.get_host_file(home).read_bytes()
        return is_launcher_current(home, LAUNCHER) and manifest == _render_host_manifest(home, browser)
    except FileNotFoundError:
        return False


def unregister_hosts(home: Home) -> None:
    """Remove the host launcher of `home`, and its manifests for all browsers."""
    for browser in BROWSERS:
        browser.get_host_file(home).unlink(missing_ok=True)
        if sys.platform == "win32" and not home.root:
            from whosees.desktop import windows_registry

            windows_registry.remove_key(browser.registry_key)
    get_launcher_path(home, LAUNCHER).unlink(missing_ok=True)


def _render_host_manifest(home: Home, browser: Browser) -> bytes:
    allowed = (
        {"allowed_extensions": [extension.FIREFOX_ID]}
        if browser is FIREFOX
        else {"allowed_origins": [f"chrome-extension://{extension.CHROMIUM_ID}/"]}
    )
    path = str(get_launcher_path(home, LAUNCHER))
    manifest = {"name": HOST_NAME, "description": "whosees", "path": path, "type": "stdio"}
    return json.dumps(manifest | allowed, indent=2).encode()
