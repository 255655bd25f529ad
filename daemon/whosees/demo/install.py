"""Finds a browser. Installs it where that needs no password, and otherwise names the command."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from whosees.desktop.browsers import CHROMIUM, FIREFOX, Browser
from whosees.errors import UnavailableError

_DEBIAN_PACKAGES = {CHROMIUM: ["chromium", "chromium-driver"], FIREFOX: ["firefox-esr"]}
# Homebrew has disabled its `chromium` cask. This one installs the same Chromium.app.
_HOMEBREW_CASKS = {CHROMIUM: "ungoogled-chromium", FIREFOX: "firefox"}
_USE_FIREFOX_COMMAND = " && whosees demo --browser firefox"


def find_browser(browser: Browser) -> str | None:
    """Return the path of the executable of `browser`, or None if it is not installed."""
    app = Path(f"/Applications/{browser.name}.app/Contents/MacOS")
    return next(filter(None, map(shutil.which, [*browser.programs, str(app / browser.programs[0])])), None)


def ensure_browser(browser: Browser) -> str:
    """Return the executable of `browser`. As root on Debian, install it first if it is missing."""
    if sys.platform == "win32":
        # Browsers find native hosts in the registry there, so the demo would pair with the user's own store.
        raise UnavailableError("no_browser", "The demo runs on Linux and macOS, but not on Windows.")
    is_installed = find_browser(browser) and (browser is FIREFOX or shutil.which("chromedriver"))
    if not is_installed and shutil.which("apt-get") and os.geteuid() == 0:
        print(f"Installing {browser.name}...", file=sys.stderr)
        environment = {**os.environ, "DEBIAN_FRONTEND": "noninteractive"}
        for arguments in (["update"], ["install", "--yes", *_DEBIAN_PACKAGES[browser]]):
            subprocess.run(["apt-get", "-qq", *arguments], env=environment, stdout=subprocess.DEVNULL)
    if program := find_browser(browser):
        return program
    if sys.platform == "darwin":
        command = f"brew install --cask {_HOMEBREW_CASKS[browser]}"
    elif shutil.which("dnf"):
        command = f"sudo dnf install {browser.programs[0]}"
    else:
        command = f"sudo apt-get install {' '.join(_DEBIAN_PACKAGES[browser])}"
    raise UnavailableError("no_browser", f"{browser.name} is not installed. Run: {command}")


def create_no_driver_error(browser: Browser) -> UnavailableError:
    """Return the error that names the command to install the WebDriver of `browser`."""
    chromium = "sudo apt-get install chromium-driver"
    command = "micromamba install -c conda-forge geckodriver" if browser is FIREFOX else chromium
    if sys.platform == "darwin":
        command = "brew install geckodriver" + ("" if browser is FIREFOX else _USE_FIREFOX_COMMAND)
    return UnavailableError(
        "no_driver", f"{browser.name}'s driver is missing and could not be fetched. Run: {command}"
    )
