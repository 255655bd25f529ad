"""Embeds phrases of about 100 languages in one vector space."""

import threading
import weakref
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from whosees.models.potion import DIMENSION_COUNT, VECTOR_RECORD, VECTORS_FILE, WORD_START
from whosees.text.embeddings import Vectors, normalize_rows
from whosees.text.piece_tokenizer import PieceTokenizer
from whosees.text.word_splitting import split_words


class MultilingualEmbedder:
    """Sums the static embeddings of a phrase's pieces, from the converted model in `model_directory`.

    Embeddings are read from the file for each call. Mapping it would add up to 125 MB to the resident set.
    An instance may be shared between threads.
    """

    def __init__(self, model_directory: Path) -> None:
        self.tokenizer = PieceTokenizer(model_directory)
        self._vectors_file = (model_directory / VECTORS_FILE).open("rb", buffering=0)
        self._file_lock = threading.Lock()
        weakref.finalize(self, self._vectors_file.close)

    def has_word(self, word: str) -> bool:
        """Return whether the normalized `word` is a whole entry of the vocabulary."""
        return self.tokenizer.has_word(word)

    def embed_phrases(self, phrases: Sequence[str]) -> Vectors:
        """Return a unit vector of `DIMENSION_COUNT` for each of `phrases`; zeros for one with no piece."""
        sums = np.zeros((len(phrases), DIMENSION_COUNT), np.float32)
        for row, phrase in enumerate(phrases):
            records = self._read_records(self._split_phrase(phrase))
            sums[row] = records["scale"].dot(records["values"])
        return normalize_rows(sums)

    def _split_phrase(self, phrase: str) -> list[str]:
        if phrase.isalpha() and self.has_word(phrase):
            return [WORD_START + phrase]
        parts = (part for word in split_words(phrase) for part in self.tokenizer.split_compound(word))
        return [piece for part in parts for piece in self.tokenizer.split_pieces(part)]

    def _read_records(self, pieces: list[str]) -> NDArray[np.void]:
        chunks = []
        with self._file_lock:
            for piece in pieces:
                self._vectors_file.seek(self.tokenizer.get_piece_id(piece) * VECTOR_RECORD.itemsize)
                chunks.append(self._vectors_file.read(VECTOR_RECORD.itemsize))
        return np.frombuffer(b"".join(chunks), VECTOR_RECORD)
