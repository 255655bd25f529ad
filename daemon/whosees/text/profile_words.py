"""Splits the text of a friend's profile into words. The group scorer was trained on this tokenization."""

import re
from collections.abc import Iterator

from whosees.text.terms import MAX_TEXT_LENGTH

_LINKS = re.compile(r"https?://\S+|@\S+|['’]s\b")
# Words end at spaces and punctuation. `\w` would also cut at the vowel signs of Indic scripts.
_WORD = re.compile(r"[^\s!-/:-@\[-`{-~¡«»¿\u2010-\u2027\u3000-\u3011！（），：？]+")
_UNSPACED = re.compile(r"([\u0e00-\u0e7f\u3040-\u30ff\u4e00-\u9fff]{2,})")
_STOP_WORDS = frozenset(
    """a about after again all also am an and any are as at be been before but by can could did do does for
    from get got had has have he her here him his how i if in into is it its just ll more much my no not now
    of off on one or our out over re she so some than that the their them then there these they this those to
    too up us ve very was we were what when where which while who why will with would you your
    copy dcim dsc dscf dscn image img jpeg jpg photo photos pic picture png pxl untitled""".split()  # noqa: SIM905
)


def iter_words(text: str) -> Iterator[str]:
    """Yield the words of `text`, without links, mentions, numbers and English stop words."""
    for word in _WORD.findall(_UNSPACED.sub(r" \1 ", _LINKS.sub(" ", text[:MAX_TEXT_LENGTH]))):
        if _UNSPACED.fullmatch(word):
            # Thai, Japanese and Chinese do not mark where a word ends; pairs of letters stand in.
            yield from (word[i : i + 2] for i in range(len(word) - 1))
        elif not word.isascii() or (len(word) > 1 and not word.isdigit() and word.lower() not in _STOP_WORDS):
            yield word
