"""Splits text in any script into words. It needs no model, so fetching one changes no word."""

import tomllib
from collections.abc import Iterable
from functools import cache
from itertools import pairwise
from pathlib import Path

import regex

from whosees.text.normalization import canonicalize_text

_UNSPACED_CLASS = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}ー]"
_UNSPACED_CHARACTER = regex.compile(_UNSPACED_CLASS)
_WORD = regex.compile(
    rf"[{_UNSPACED_CLASS}--\p{{P}}]+|\p{{Extended_Pictographic}}"
    # Persian and the Indic scripts write zero-width joiners inside words.
    rf"|[[\p{{L}}\p{{M}}\p{{N}}\u200c\u200d]--{_UNSPACED_CLASS}]+",
    regex.VERSION1,
)
_GRAPHEME = regex.compile(r"\X")


def split_words(text: str) -> list[str]:
    """Return the normalized words of `text`. An emoji is a word, and so is a run of an unspaced script."""
    return find_words(canonicalize_text(text))


def find_words(text: str) -> list[str]:
    """Return the words of `text` as they are written there."""
    return [text] if text.isascii() and text.isalnum() else _WORD.findall(text)


def is_unspaced(word: str) -> bool:
    """Return whether `word` starts in a script without spaces, such as Chinese, Japanese or Thai."""
    return not word.isascii() and _UNSPACED_CHARACTER.match(word) is not None


def split_bigrams(run: str) -> list[str]:
    """Return the overlapping pairs of graphemes in the unspaced `run`. A mark stays with its letter."""
    graphemes = _GRAPHEME.findall(run)
    return [first + second for first, second in pairwise(graphemes)]


def is_stop_word(word: str) -> bool:
    """Return whether the normalized `word` is a function word, a number, a letter or a word for "photo"."""
    return word in _load_stop_words() or word.isdigit() or (len(word) == 1 and word.islower())


def find_ambiguous_stop_words(words: Iterable[str]) -> frozenset[str]:
    """Return further stop words for a text of the normalized `words`, such as "son" if it is Spanish.

    The text's language is the one with the most stop words in it. If several tie, the result holds only
    the words on which they agree.
    """
    lists, distinct_words = _load_stop_word_lists(), set(words)
    counts = {language: len(distinct_words & stop_words) for language, stop_words in lists["always"].items()}
    del counts["files"]
    max_count = max(counts.values())
    languages = (language for language, count in counts.items() if count == max_count)
    return frozenset.intersection(*(lists["in_language"].get(name, frozenset()) for name in languages))


@cache
def _load_stop_word_lists() -> dict[str, dict[str, frozenset[str]]]:
    tables = tomllib.loads(Path(__file__).with_name("stop_words.toml").read_text("utf-8"))
    return {
        name: {language: frozenset(canonicalize_text(words).split()) for language, words in table.items()}
        for name, table in tables.items()
    }


@cache
def _load_stop_words() -> frozenset[str]:
    return frozenset[str]().union(*_load_stop_word_lists()["always"].values())
