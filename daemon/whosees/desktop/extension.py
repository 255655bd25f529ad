"""The extension's directory, its browser ids, and the copy of it that the user loads."""

import base64
import hashlib
import json
import logging
from contextlib import suppress
from importlib.resources import files
from pathlib import Path

from whosees.system.home import Home

EXTENSION_DIRECTORY = Path(str(files("whosees.extension")))
_MANIFEST = json.loads((EXTENSION_DIRECTORY / "manifest.json").read_bytes())

FIREFOX_ID: str = _MANIFEST["browser_specific_settings"]["gecko"]["id"]

# Chromium's id is the first half of the key's SHA-256, with hexadecimal digits mapped to the letters a to p.
_DIGEST = hashlib.sha256(base64.b64decode(_MANIFEST["key"])).hexdigest()
CHROMIUM_ID = "".join(chr(ord("a") + int(digit, 16)) for digit in _DIGEST[:32])

# The files that a browser loads. Chromium rejects a directory that holds, for example, __pycache__.
_LOADED_SUFFIXES = {".css", ".html", ".js", ".json", ".png", ".svg"}

log = logging.getLogger(__name__)


def get_extension_copy_directory(home: Home) -> Path:
    """Return the directory that the user of `home` loads. It is outside the Python environment."""
    return home.data.parent / "whosees-extension"


def write_extension_copy(home: Home) -> str:
    """Make the copy in `home` equal to the installed extension, and return the name of its build.

    That is the `version_name` in the copy's manifest: the version and a hash of the files.
    """
    directory = get_extension_copy_directory(home)
    contents = {path: (EXTENSION_DIRECTORY / path).read_bytes() for path in _list_files(EXTENSION_DIRECTORY)}
    digest = hashlib.sha256()
    for path, content in contents.items():
        digest.update(f"{path.as_posix()} {len(content)}\n".encode() + content)
    build_name = f"{_MANIFEST['version']} ({digest.hexdigest()[:8]})"
    # The manifest is written last, so that a build name never stands for a partial copy.
    del contents[Path("manifest.json")]
    contents[Path("manifest.json")] = json.dumps(_MANIFEST | {"version_name": build_name}, indent=2).encode()
    for path, content in contents.items():
        target = directory / path
        if not target.exists() or target.read_bytes() != content:
            target.parent.mkdir(parents=True, exist_ok=True)
            target.write_bytes(content)
    for path in set(_list_files(directory)) - contents.keys():
        (directory / path).unlink()
        # Chromium rejects a locale directory without messages.
        with suppress(OSError):
            (directory / path).parent.rmdir()
    return build_name


def refresh_extension_copy(home: Home) -> str | None:
    """As `write_extension_copy`, but return None if `home` has no copy or it cannot be written."""
    try:
        return write_extension_copy(home) if get_extension_copy_directory(home).exists() else None
    except OSError as error:
        log.warning("The extension's directory was not updated (%s)", error.strerror)
        return None


def _list_files(directory: Path) -> list[Path]:
    paths = (path for path in directory.rglob("*") if path.suffix in _LOADED_SUFFIXES)
    return sorted(path.relative_to(directory) for path in paths)
