"""The English words that define the built-in topics, each with a sensitivity."""

import tomllib
from functools import cache
from pathlib import Path
from typing import NamedTuple


class SeedWord(NamedTuple):
    """`sensitivity` is from 1 to 10."""

    topic: str
    word: str
    sensitivity: int


@cache
def load_seed_words() -> list[SeedWord]:
    """Return the entries of `seed_words.toml`."""
    topics = tomllib.loads(Path(__file__).with_name("seed_words.toml").read_text("utf-8"))
    return [
        SeedWord(topic, word, int(sensitivity))
        for topic, lines in topics.items()
        for sensitivity, words in lines.items()
        for word in words.split()
    ]
