"""Splits words into the pieces of the multilingual model, by lookups in a memory-mapped trie.

The model's own tokenizer needs 700 MB of memory. This one runs the same unigram segmentation (Kudo,
"Subword regularization", 2018) in about 3 MB.
"""

from pathlib import Path

import numpy as np
import regex
from marisa_trie import Trie

from whosees.models.potion import MAX_PIECE_LENGTH, PIECES_FILE, SCORES_FILE, WORD_START
from whosees.text.word_splitting import find_words, is_stop_word, is_unspaced

# The log-probability of skipping a character that no piece covers. It is below that of every piece.
_UNKNOWN_SCORE = -30.0
# Shorter parts of a compound match by coincidence. Set by hand.
_MIN_PART_LENGTH = 4
# Letters that join the parts of a German, Dutch or Scandinavian compound.
_LINKING_ELEMENTS = ("", "s", "n", "en", "e")
_MAX_PART_COUNT = 3
_LONE_IDEOGRAPH = regex.compile(r"(?<!\p{Han})\p{Han}(?!\p{Han})")


class PieceTokenizer:
    """Reads the converted model in `model_directory`. Every method takes normalized text."""

    def __init__(self, model_directory: Path) -> None:
        # Not Trie.mmap: on Windows it cannot open a path with a character outside ASCII.
        self._trie = Trie().frombytes((model_directory / PIECES_FILE).read_bytes())
        self._scores = np.asarray(np.load(model_directory / SCORES_FILE, mmap_mode="r"))

    def get_piece_id(self, piece: str) -> int:
        """Return the row of `piece` in the model's files."""
        return int(self._trie[piece])

    def has_word(self, word: str) -> bool:
        """Return whether `word` is a single piece."""
        return WORD_START + word in self._trie

    def find_longest_word(self, text: str) -> str:
        """Return the longest vocabulary word that `text` starts with, or "" if there is none."""
        return str(max(self._trie.prefixes(WORD_START + text), key=len, default=""))[1:]

    def split_unspaced(self, phrase: str) -> list[str]:
        """Return the words inside the unspaced runs of `phrase`, without stop words."""
        runs = filter(is_unspaced, find_words(phrase))
        pieces = (piece.removeprefix(WORD_START) for run in runs for piece in self.split_pieces(run))
        return [piece for piece in pieces if not is_stop_word(piece)]

    def find_inner_words(self, phrase: str) -> list[str]:
        """Return the words of `phrase` that whitespace does not delimit; none if it is a single piece.

        A single character counts only if it is no part of a compound: "母" in "母と", not "口" in "入口".
        """
        if phrase.isascii() or len(pieces := self.split_unspaced(phrase)) == 0 or pieces == [phrase]:
            return []
        return [piece for piece in pieces if len(piece) > 1 or piece in _LONE_IDEOGRAPH.findall(phrase)]

    def split_pieces(self, word: str) -> list[str]:
        """Return the most probable pieces of `word`, omitting characters that the model lacks."""
        text = WORD_START + word
        if text in self._trie:
            return [text]
        # By start index, the score and the first piece of the best segmentation of that suffix.
        best = [(0.0, "")] * (len(text) + 1)
        for start in reversed(range(len(text))):
            best[start] = (best[start + 1][0] + _UNKNOWN_SCORE, "")
            for piece, piece_id in self._trie.iter_prefixes_with_ids(text[start : start + MAX_PIECE_LENGTH]):
                score = best[start + len(piece)][0] + self._scores.item(piece_id)
                best[start] = max(best[start], (score, piece))
        pieces, start = [], 0
        while start < len(text):
            pieces.append(best[start][1])
            start += len(pieces[-1]) or 1
        return [piece for piece in pieces if piece not in ("", WORD_START)]

    def split_compound(self, word: str) -> list[str]:
        """Return the fewest vocabulary words that form `word`, or `[word]` if there are none."""
        for part_count in range(1, min(_MAX_PART_COUNT, len(word) // _MIN_PART_LENGTH) + 1):
            if candidates := self._find_splits(word, part_count):
                return max(candidates, key=lambda parts: (len("".join(parts)), min(map(len, parts))))
        return [word]

    def _find_splits(self, word: str, part_count: int) -> list[list[str]]:
        if part_count == 1:
            return [[word]] if len(word) >= _MIN_PART_LENGTH and self.has_word(word) else []
        heads = (piece[1:] for piece in self._trie.prefixes(WORD_START + word[:-_MIN_PART_LENGTH]))
        return [
            [head, *tail]
            for head in heads
            if len(head) >= _MIN_PART_LENGTH
            for link in _LINKING_ELEMENTS
            if word.startswith(link, len(head))
            for tail in self._find_splits(word[len(head + link) :], part_count - 1)
        ]
