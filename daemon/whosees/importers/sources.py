"""The files and directories that the user selected for import."""

import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import IO

from whosees.errors import BadInputError
from whosees.i18n import create_text


@dataclass(frozen=True)
class Source:
    """An input file. `named`: the user selected the file itself, not a directory that contains it."""

    name: str
    size: int
    open: Callable[[], IO[bytes]]
    is_explicit: bool


@dataclass(frozen=True)
class DataFile:
    """An unpacked file. `stream` is valid until the next file is requested. `head` is its first bytes."""

    name: str
    head: bytes
    stream: IO[bytes]
    is_explicit: bool


def iter_sources(path: Path) -> Iterator[Source]:
    """Yield the file `path`, or every file below the directory `path`, in sorted order."""
    if not path.is_dir():
        yield Source(path.name, path.stat().st_size, partial(_open_binary, path), is_explicit=True)
        return

    def raise_unreadable(error: OSError) -> None:
        raise BadInputError(
            "unreadable", create_text("export_unreadable", name=error.filename, cause=error.strerror)
        )

    directory = path.resolve()
    for parent, subdirectories, names in os.walk(directory, onerror=raise_unreadable):
        subdirectories.sort()
        for file in filter(Path.is_file, (Path(parent, name) for name in sorted(names))):
            name = file.relative_to(directory.parent).as_posix()
            yield Source(name, file.stat().st_size, partial(_open_binary, file), is_explicit=False)


def _open_binary(path: Path) -> IO[bytes]:
    return path.open("rb")
