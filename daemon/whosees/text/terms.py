"""Extracts the terms of a photo from its tags, caption, album, file name and tagged people.

It handles any script and needs no model, so installing one changes no term.
"""

import re
from collections.abc import Iterator
from pathlib import PurePosixPath
from typing import Literal, NamedTuple

import regex

from whosees.system.word_caches import cache_words
from whosees.text.automatic_names import is_camera_file_name, is_date_album, is_default_album
from whosees.text.normalization import build_match_key, canonicalize_text, normalize_text
from whosees.text.sensitive_cues import find_cues
from whosees.text.word_splitting import (
    find_ambiguous_stop_words,
    find_words,
    is_stop_word,
    is_unspaced,
    split_bigrams,
)
from whosees_schema.observation import Photo

# Input limits, which bound the time that one photo takes.
MAX_TERMS = 1_000
MAX_TEXT_LENGTH = 5_000
MAX_PHRASE_LENGTH = 60

type Source = Literal["tag", "text", "album", "person"]

_CAMEL_CASE_BOUNDARY = regex.compile(r"(?<=\p{Ll}\p{M}*)(?=\p{Lu})|(?<=\p{Lu})(?=\p{Lu}\p{Ll}{2})")
_TAG_SEPARATORS = re.compile(r"[\s#_-]+")
_NON_WORDS = re.compile(r"https?://\S+|@\S+|['’]s\b")
_HASHTAG = regex.compile(r"(?<!\S)#(\p{L}\w*)(?![^\s.,;:!?)])")


class Term(NamedTuple):
    key: str  # two terms match exactly if their keys are equal
    words: str  # the normalized phrase to embed; empty for a term that is only matched by key
    display_text: str  # as the user wrote it
    source: Source


@cache_words(8_192)
def create_term(text: str, source: Source = "tag") -> Term:
    """Return the term for `text`. "#BeachDay", "beach_day" and "Beach day" have the same key."""
    if text.isascii() and text.isalnum() and text.islower():
        return Term(text, text[:MAX_PHRASE_LENGTH], text, source)
    words = _TAG_SEPARATORS.sub(" ", canonicalize_text(_CAMEL_CASE_BOUNDARY.sub(" ", text))).strip()
    return Term(build_match_key(words).replace(" ", ""), words[:MAX_PHRASE_LENGTH], text.strip(), source)


def extract_text_terms(text: str) -> Iterator[Term]:
    """Yield the terms of the caption `text`, possibly with repeats. Links and stop words are skipped.

    A cue of several words, such as "credit card", is also a term. A run of an unspaced script is one term
    with a phrase, and its bigrams are terms without one, so that captions with a common word share a key.
    """
    text = _NON_WORDS.sub(" ", text[:MAX_TEXT_LENGTH])
    words = find_words(text)
    phrases = [canonicalize_text(word) for word in words]
    ambiguous_stop_words = find_ambiguous_stop_words(phrases)
    for word, phrase in zip(words, phrases, strict=True):
        if not phrase or is_stop_word(phrase) or phrase in ambiguous_stop_words:
            continue
        if is_unspaced(phrase):
            yield from _split_unspaced_run(phrase)
        else:
            yield create_term(word, "text")
    yield from (create_term(cue.phrase, "text") for cue in find_cues(text) if " " in cue.phrase)


def _split_unspaced_run(run: str) -> Iterator[Term]:
    # Chunks overlap by half, so a cue that one chunk cuts is whole in the next.
    step = MAX_PHRASE_LENGTH // 2
    for start in range(0, max(len(run) - step, 1), step):
        yield create_term(run[start : start + MAX_PHRASE_LENGTH], "text")
    yield from (Term(bigram, "", bigram, "text") for bigram in split_bigrams(run) if not is_stop_word(bigram))


def extract_photo_terms(photo: Photo) -> list[Term]:
    """Return the distinct terms of `photo`, tags first. The album and each tagged person are also terms.

    A multi-word tag also yields its words, so it is as sensitive as the same words in a caption. An album
    that is only a date is left out, and so are a default album and a camera's file name beside an image.
    """
    album, file_name = None if is_date_album(photo.album or "") else photo.album, photo.file_name
    if photo.embedding:
        album = None if album and is_default_album(album) else album
        file_name = None if file_name and is_camera_file_name(file_name) else file_name
    terms = [create_term(tag) for tag in [*(photo.tags or ()), *(photo.keywords or ())][:MAX_TERMS]]
    terms += [create_term(hashtag) for hashtag in _HASHTAG.findall((photo.text or "")[:MAX_TEXT_LENGTH])]
    tags = [tag for tag in terms if not tag.words.isalnum() or is_unspaced(tag.words)]
    terms += [
        term for tag in tags for term in extract_text_terms(_CAMEL_CASE_BOUNDARY.sub(" ", tag.display_text))
    ]
    for text in (photo.text, photo.alt, album, file_name and _extract_file_name_words(file_name)):
        if text:
            terms += extract_text_terms(text)
    # No tag's key has a space in it, so these cannot be mistaken for one.
    if album:
        terms.append(Term(f"album {normalize_text(album)}", "", album, "album"))
    terms += [Term(f"person {id_}", "", id_, "person") for id_ in photo.people or ()]
    distinct: dict[str, Term] = {}
    for term in terms:
        if term.key:
            distinct.setdefault(term.key, term)
    return list(distinct.values())[:MAX_TERMS]


def _extract_file_name_words(name: str) -> str:
    """Return the words of the file `name`, without the counters and hashes that cameras and sites add."""
    words = (word.rstrip("0123456789") for word in find_words(PurePosixPath(name).stem))
    return " ".join(word for word in words if not re.search(r"\d", word))
