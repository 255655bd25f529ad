"""Builds reproducible extension packages for the browsers' stores."""

import json
import zipfile
from pathlib import Path
from typing import Any

from whosees.desktop import extension

STORES = ("chromium", "firefox")
_PACKAGED_SUFFIXES = {".css", ".html", ".js", ".json", ".png", ".svg"}


def build_package(store: str, output_directory: Path) -> Path:
    """Write the zip file for `store`, one of `STORES`, to `output_directory`, and return its path."""
    files = {
        path.relative_to(extension.EXTENSION_DIRECTORY).as_posix(): path.read_bytes()
        for path in extension.EXTENSION_DIRECTORY.rglob("*")
        if path.suffix in _PACKAGED_SUFFIXES
    }
    manifest = _build_manifest(store, json.loads(files["manifest.json"]))
    files["manifest.json"] = json.dumps(manifest, indent=2).encode()
    output_directory.mkdir(parents=True, exist_ok=True)
    package_path = output_directory / f"whosees-{manifest['version']}-{store}.zip"
    with zipfile.ZipFile(package_path, "w") as archive:
        for name, content in sorted(files.items()):
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    return package_path


def _build_manifest(store: str, manifest: dict[str, Any]) -> dict[str, Any]:
    """Remove from the shared `manifest` the keys that `store` rejects, and return it."""
    # The Chrome Web Store assigns the key.
    del manifest["key"]
    if store == "chromium":
        del manifest["browser_specific_settings"], manifest["background"]["scripts"]
    else:
        del manifest["minimum_chrome_version"], manifest["background"]["service_worker"]
        for resources in manifest["web_accessible_resources"]:
            resources.pop("use_dynamic_url", None)
    return manifest
