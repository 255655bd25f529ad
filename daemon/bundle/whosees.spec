"""PyInstaller's build script. `make bundle` runs it in a new virtual environment."""

import sys
from pathlib import Path

from PyInstaller.building.api import COLLECT, EXE, PYZ
from PyInstaller.building.build_main import Analysis
from PyInstaller.config import CONF
from PyInstaller.utils.hooks import collect_data_files, collect_submodules, copy_metadata

SPEC_DIRECTORY = Path(CONF["specpath"])
sys.path.append(str(SPEC_DIRECTORY))

from licenses import write_licenses

analysis = Analysis(
    [str(SPEC_DIRECTORY / "entry_point.py")],
    # Commands, handlers, workers and the stemmer are imported by name.
    hiddenimports=[
        *collect_submodules("whosees"),
        *collect_submodules("whosees_schema"),
        *collect_submodules("chardet"),
        *collect_submodules("selenium.webdriver"),
        "nltk.stem.porter",
    ],
    datas=[
        *collect_data_files("whosees"),
        *collect_data_files("chardet"),
        *copy_metadata("whosees"),
    ],
    excludes=["_tkinter", "tkinter", "readline", "curses", "sqlite3", "pip", "setuptools", "PyInstaller"],
)
# The nltk hooks add the building machine's corpora, and import all of nltk at each start, which takes two
# seconds. The stemmer needs neither.
analysis.datas = [entry for entry in analysis.datas if not entry[0].startswith("nltk")]
analysis.scripts = [entry for entry in analysis.scripts if entry[0] != "pyi_rth_nltk"]
# Part of glibc, so it must be of the same version as the libc of the system that runs the bundle.
analysis.binaries = [entry for entry in analysis.binaries if not entry[0].startswith("libmvec")]
archive = PYZ(analysis.pure)


def build_executable(name: str, *, has_console: bool) -> EXE:
    """Return the executable `name`. On Windows it opens a console window if `has_console`."""
    return EXE(archive, analysis.scripts, name=name, exclude_binaries=True, console=has_console)


executables = [build_executable("whosees", has_console=True)]
if sys.platform == "win32":
    executables.append(build_executable("whoseesw", has_console=False))
bundle = COLLECT(*executables, analysis.binaries, analysis.datas, name="whosees")
write_licenses(Path(bundle.name) / "licenses", [Path(source) for _, source, _ in analysis.binaries])
