"""Tests whether the embedder understands a phrase, so that finding nothing sensitive in it is evidence."""

from whosees.system.word_caches import cache_words
from whosees.text.piece_tokenizer import PieceTokenizer
from whosees.text.sensitive_cues import find_cues
from whosees.text.word_prior import SensitivityModel
from whosees.text.word_splitting import is_stop_word, is_unspaced, split_words

# The constants were set by hand, against random strings and translated tags. Lengths are in UTF-8 bytes,
# so that a syllable of Korean or Chinese weighs as much as three Latin letters.
# The vocabulary holds many strings of up to three letters, as abbreviations.
_MIN_WORD_BYTES = 4
# An inflected word is readable if a vocabulary word this long is this share of it, or all but a suffix.
_MIN_STEM_BYTES, _MIN_STEM_SHARE, _SHORT_SUFFIX_LENGTH = 5, 0.6, 2
# An unspaced run is readable if this share of its characters is in pieces of several characters.
_MIN_MULTI_CHARACTER_SHARE = 0.5
# Each Chinese character is a morpheme, so a run this short is readable character by character.
_MAX_IDEOGRAPHIC_WORD_LENGTH = 2


@cache_words(2_048)
def is_readable(phrase: str, model: SensitivityModel) -> bool:
    """Return whether `phrase` has a cue, or has content words of which most are known to `model`.

    Gibberish, camera file names, numbers and stop words are not readable.
    """
    if find_cues(phrase):
        return True
    words = [word for word in split_words(phrase) if not is_stop_word(word)]
    known_count = sum(
        model.is_rated(word) or _is_known_word(word, model.embedder.tokenizer) for word in words
    )
    return known_count > len(words) / 2


def _is_known_word(word: str, tokenizer: PieceTokenizer) -> bool:
    if any(map(str.isdigit, word)):
        return False
    if is_unspaced(word):
        return _is_known_run(word, tokenizer)
    if len(word.encode()) < _MIN_WORD_BYTES or len(set(word)) == 1:
        return False
    if word.isascii() and set(word).isdisjoint("aeiouy"):
        return False
    stem = tokenizer.find_longest_word(word)
    is_inflected = len(stem.encode()) >= _MIN_STEM_BYTES and len(stem) >= min(
        _MIN_STEM_SHARE * len(word), len(word) - _SHORT_SUFFIX_LENGTH
    )
    return stem == word or is_inflected or len(tokenizer.split_compound(word)) > 1


def _is_known_run(run: str, tokenizer: PieceTokenizer) -> bool:
    lengths = [len(piece) for piece in tokenizer.split_unspaced(run)]
    if len(run) <= _MAX_IDEOGRAPHIC_WORD_LENGTH and all("一" <= character <= "鿿" for character in run):
        return sum(lengths) == len(run)
    return sum(length for length in lengths if length > 1) >= _MIN_MULTI_CHARACTER_SHARE * len(run)
