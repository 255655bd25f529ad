"""Writes the licences of the bundle's third-party contents."""

import re
import shutil
import sys
import sysconfig
from collections.abc import Iterable
from importlib.metadata import Distribution, distributions
from importlib.resources import files
from pathlib import Path

# The packages of the build environment that are not in the bundle. PyInstaller's bootloader is in it.
_EXCLUDED_PACKAGES = {"altgraph", "macholib", "pefile", "pip", "setuptools", "whosees"}
_LICENSE_FILE_PATTERN = re.compile(r"licen[cs]e|copying|notice", re.IGNORECASE)
_CODE_SUFFIXES = {".py", ".pyc", ".pyi"}

_INDEX_HEADER = """\
Third-party software in this bundle. Each directory here holds the licence files of one package.

whosees has no licence yet. exiv2 and the libraries in pillow-heif are under the GPL, which allows passing
this bundle on only if all of it is under compatible terms, with its source. Use it on your own computers.
Of PyInstaller it holds only the bootloader and run-time hooks, whose terms put no condition on the rest.
"""


def write_licenses(output_directory: Path, binary_paths: Iterable[Path]) -> None:
    """Copy the licence files of Python and of each installed package to `output_directory`, with an index.

    `binary_paths` are the sources of the bundle's native libraries. The index names those of no package.
    """
    python_directory = Path(sys.base_prefix if sys.platform == "win32" else sysconfig.get_path("stdlib"))
    for path in python_directory.glob("LICENSE*"):
        _copy_file(path, output_directory / "python" / path.name)
    _copy_file(Path(str(files("whosees.text") / "wordnet-license.txt")), output_directory / "wordnet/LICENSE")
    packages = sorted(
        (package for package in distributions() if package.name.lower() not in _EXCLUDED_PACKAGES),
        key=lambda package: package.name.lower(),
    )
    lines = [_INDEX_HEADER, f"python {sys.version.split()[0]}: PSF-2.0", "wordnet: WordNet"]
    for package in packages:
        file_count = _copy_license_files(package, output_directory / package.name)
        note = "" if file_count else " (the package has no licence file)"
        lines.append(f"{package.name} {package.version}: {_get_license_name(package)}{note}")
    lines.append("\nLibraries from the Python installation or the system on which the bundle was built:")
    lines += sorted(
        {path.name for path in binary_paths if not {"site-packages", "lib-dynload"}.intersection(path.parts)}
    )
    (output_directory / "README.txt").write_text("\n".join([*lines, ""]), "utf-8")


def _copy_license_files(package: Distribution, output_directory: Path) -> int:
    paths = [
        path
        for path in package.files or []
        if _LICENSE_FILE_PATTERN.search(str(path)) and path.suffix not in _CODE_SUFFIXES
    ]
    for path in paths:
        _copy_file(Path(path.locate()), output_directory.joinpath(*path.parts[1:] or path.parts))
    return len(paths)


def _get_license_name(package: Distribution) -> str:
    metadata = package.metadata
    classifiers = [
        classifier.rpartition(" :: ")[2]
        for classifier in metadata.get_all("Classifier", [])
        if classifier.startswith("License ::")
    ]
    name = metadata.get("License-Expression") or ", ".join(classifiers) or metadata.get("License")
    return name.splitlines()[0] if name else "not declared"


def _copy_file(source_path: Path, target_path: Path) -> None:
    target_path.parent.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(source_path, target_path)
