"""The page on how to load the extension. Chromium opens no chrome:// address from a command line."""

import html
import os
import sys
import webbrowser
from importlib.resources import files
from pathlib import Path
from string import Template

from whosees.desktop.browsers import find_browsers
from whosees.desktop.extension import get_extension_copy_directory
from whosees.system.home import Home, write_private_file


def get_setup_page_path(home: Home) -> Path:
    """Return the file to which `open_setup_page` writes the page of `home`."""
    return home.state / "setup.html"


def open_setup_page(home: Home) -> None:
    """Open the page for `home` in the default browser, if a user at a desktop runs this in a terminal."""
    has_display = sys.platform != "linux" or os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")
    if home.root or not has_display or not sys.stdout.isatty():
        return
    # A Snap or Flatpak cannot read the file.
    if any(browser.is_sandboxed(home) for browser in find_browsers(home)):
        return
    directory, path = get_extension_copy_directory(home), get_setup_page_path(home)
    page = Template((files(__package__) / "setup_page.html").read_text("utf-8")).substitute(
        directory=html.escape(str(directory)), manifest=html.escape(str(directory / "manifest.json"))
    )
    write_private_file(path, page.encode(errors="replace"))
    webbrowser.open(path.as_uri())
