"""Finds the relationship that a group's name stands for, in any of the listed languages."""

import tomllib
from functools import cache
from pathlib import Path
from typing import NamedTuple

from whosees.text.normalization import strip_accents
from whosees.text.word_splitting import split_words


class _NameTable(NamedTuple):
    relationships: dict[str, str]
    prefixes: list[str]
    suffixes: list[str]


def find_relationship(group_name: str) -> str | None:
    """Return the relationship, such as "Family", that all of `group_name` names, or None.

    Case, accents, emoji and a possessive are ignored. Any other word prevents a match, since a match admits
    the group's members: "Not family" and "Bob's family" are not the user's family. For that reason names
    are looked up, and not compared by embedding.
    """
    table, key = _load_name_table(), build_name_key(group_name)
    candidates = (key, *map(key.removeprefix, table.prefixes), *map(key.removesuffix, table.suffixes))
    return next((table.relationships[name] for name in candidates if name in table.relationships), None)


def build_name_key(name: str) -> str:
    """Return `name` without case, accents, emoji, punctuation and spaces."""
    return "".join(strip_accents(word) for word in split_words(name) if word[0].isalnum())


@cache
def _load_name_table() -> _NameTable:
    data = tomllib.loads(Path(__file__).with_name("relationship_names.toml").read_text("utf-8"))

    def parse_names(names: str) -> list[str]:
        return [build_name_key(name) for name in names.split(",")]

    relationships = {key: name for name, names in data["names"].items() for key in parse_names(names)}
    return _NameTable(relationships, parse_names(data["prefixes"]), parse_names(data["suffixes"]))
