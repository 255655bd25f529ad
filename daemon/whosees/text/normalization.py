"""Normal forms of text in any script, for embedding, for term equality, and for search and names."""

import re
import unicodedata

import regex

# Characters that do not change a word: format controls (zero-width, bidirectional), variation selectors,
# the Arabic elongation mark, and the optional vowel points of Arabic and Hebrew.
_IGNORABLE = regex.compile(r"[\p{Cf}\ufe00-\ufe0f\u0640\u064b-\u065f\u0670\u0591-\u05bd\u05bf-\u05c2]")
# The accents of Latin, Greek and Cyrillic, except the breve of "й", and the optional nukta of Indic scripts.
_ACCENT = re.compile("(?!(?<=и)\u0306)[\u0300-\u036f\u093c\u09bc\u0a3c]")
# All accents of Latin, Greek and Cyrillic. In other scripts a combining mark distinguishes words.
_COMBINING_DIACRITIC = re.compile("[\u0300-\u036f]")
# Letters that keyboards and regional orthographies interchange.
_LETTER_VARIANTS = str.maketrans("ıłأإآىیےکةۃہھ", "ilااايييكهههه")
_LATIN_MONOSYLLABLE = re.compile("[b-df-hj-np-tv-xzđ]{0,3}[aeiouy]{1,3}[b-df-hj-np-tv-xz]{0,2}")


def normalize_text(text: str) -> str:
    """Return `text` case-folded, without accents, and with single spaces. Stored keys have this form."""
    if not text.isascii():
        text = unicodedata.normalize("NFC", _COMBINING_DIACRITIC.sub("", unicodedata.normalize("NFKD", text)))
    return " ".join(text.casefold().split())


def canonicalize_text(text: str) -> str:
    """Return `text` in lower-case NFKC with single spaces. Marks that distinguish words are kept.

    This is the form that the embedder and the cue matcher take.
    """
    if not text.isascii():
        text = unicodedata.normalize("NFKC", _IGNORABLE.sub("", text.replace("\u200b", " ")))
    # The lower case of "İ" has a redundant combining dot.
    return " ".join(text.replace("İ", "i").lower().split())


def strip_accents(text: str) -> str:
    """Return the normalized `text` without optional accents and letter variants.

    Vowel signs and tone marks of Indic scripts and Thai, and Japanese voicing marks, are kept.
    """
    if text.isascii():
        return text
    decomposed = unicodedata.normalize("NFD", text.casefold())
    return unicodedata.normalize("NFC", _ACCENT.sub("", decomposed)).translate(_LETTER_VARIANTS)


def build_match_key(text: str) -> str:
    """Return a form of `text` that is equal for spellings of the same words, such as "Café" and "cafe".

    A Latin word of one syllable keeps its accents: every Vietnamese word is one, and "má" is not "mã".
    """
    text = canonicalize_text(text)
    return text if text.isascii() else " ".join(map(_build_word_key, text.split()))


def _build_word_key(word: str) -> str:
    stripped = strip_accents(word)
    return word if stripped != word and _LATIN_MONOSYLLABLE.fullmatch(stripped) else stripped
