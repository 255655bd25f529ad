"""The installed version of whosees."""

import re
from functools import cache


@cache
def get_version() -> str:
    """Return the package version. It is cached, so a running daemon reports its own after an upgrade."""
    from importlib.metadata import version

    return version("whosees")


def parse_version(version: str) -> list[int]:
    """Return the numbers in `version`, such as [0, 10, 1], which compare in release order."""
    return list(map(int, re.findall(r"\d+", version)))
