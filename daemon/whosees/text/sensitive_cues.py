"""Finds words for nudity, illness, money, identity papers and children, in any of the listed languages.

The embedding misses many single words of this kind, so they are matched by spelling. No model is needed.
"""

import tomllib
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

from marisa_trie import BytesTrie

from whosees.system.word_caches import cache_words
from whosees.text.normalization import build_match_key, strip_accents
from whosees.text.word_splitting import is_unspaced, split_words


class CueCategory(NamedTuple):
    """`sensitivity` is from 1 to 10. `topic` is the APPGen topic that contains the category, if any.

    If `is_never_public`, no history makes a photo with such a cue public; only a rule or a rating does.
    """

    sensitivity: int
    topic: str | None
    is_never_public: bool = True


CUE_CATEGORIES = {
    "nudity": CueCategory(10, "adult"),
    "illness": CueCategory(10, None),
    "money": CueCategory(10, None),
    "identity": CueCategory(10, None),
    "children": CueCategory(9, "family", is_never_public=False),
}

_HARMLESS = "harmless"
_MAX_PATTERN_LENGTH = 40
# The trie is searched only where a pattern's first characters occur, since a set lookup is much faster.
_HEAD_LENGTH = 3
# The article, conjunction and prepositions that Arabic writes as part of the next word.
_CLITIC_PREFIXES = {"ar": ("", "ال", "و", "وال", "ب", "بال", "لل")}


class CueMatch(NamedTuple):
    """`category` is a key of `CUE_CATEGORIES`. `phrase` is the normalized words that contain the cue."""

    category: str
    phrase: str


# The sensitivity, the topics and the readability of a phrase each need its cues.
@cache_words(1_024)
def find_cues(text: str) -> tuple[CueMatch, ...]:
    """Return the distinct cues in `text`, in order. `text` is a tag, a word or a whole caption."""
    words = split_words(text)
    padded = f" {' '.join(map(build_match_key, words))} "
    trie, (heads, short_pattern_starts) = _load_patterns(), _load_pattern_heads()
    spans = [
        (start + pattern.startswith(" "), start + len(pattern.rstrip()), category.decode())
        for start in range(len(padded) - 1)
        if padded[start : start + _HEAD_LENGTH] in heads or padded[start] in short_pattern_starts
        for pattern in trie.prefixes(padded[start : start + _MAX_PATTERN_LENGTH])
        for category in trie[pattern]
    ]
    if not spans:
        return ()
    harmless_spans = [(start, end) for start, end, category in spans if category == _HARMLESS]
    matches = (
        CueMatch(category, " ".join(words[padded.count(" ", 1, start) : padded.count(" ", 0, end)]))
        for start, end, category in spans
        if not any(outer_start <= start and end <= outer_end for outer_start, outer_end in harmless_spans)
    )
    return tuple(dict.fromkeys(matches))


def read_cue_entries() -> Iterator[tuple[str, str, str]]:
    """Yield the language code, category and text of each entry in `sensitive_cues.toml`."""
    languages = tomllib.loads(Path(__file__).with_name("sensitive_cues.toml").read_text("utf-8"))
    for language, categories in languages.items():
        for category, entries in categories.items():
            yield from ((language, category, entry.strip()) for entry in entries.split(","))


@cache
def _load_patterns() -> BytesTrie:
    """Map each pattern to its categories. A space at either end of a pattern is a word boundary."""
    return BytesTrie(
        (pattern, category.encode())
        for language, category, entry in read_cue_entries()
        for pattern in _expand_entry(entry, _CLITIC_PREFIXES.get(language, ("",)))
    )


@cache
def _load_pattern_heads() -> tuple[set[str], set[str]]:
    """Return the first `_HEAD_LENGTH` characters of the patterns, and the first character of shorter ones."""
    heads = {pattern[:_HEAD_LENGTH] for pattern in _load_patterns().iterkeys()}
    return heads, {head[0] for head in heads if len(head) < _HEAD_LENGTH}


def _expand_entry(entry: str, prefixes: tuple[str, ...]) -> set[str]:
    key = build_match_key(entry.replace("*", ""))
    if is_unspaced(key):
        return {key}
    spellings = {key}
    if " " in key or "*" in entry:
        # A phrase may be typed without accents or as a hashtag, and a suffix adds a syllable to a stem.
        spellings |= {strip_accents(key), strip_accents(key).replace(" ", "")}
    start, end = "" if entry.startswith("*") else " ", "" if entry.endswith("*") else " "
    return {f"{start}{prefix}{spelling}{end}" for spelling in spellings for prefix in prefixes}
