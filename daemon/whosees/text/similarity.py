"""The similarity from 0 to 1 that APPGen's methods use."""

from collections.abc import Sequence

import numpy as np

from whosees.text.embeddings import TextEmbedder, Vectors
from whosees.text.wordnet import Floats, NounIndex

# The weight of Lin's measure and the embedding cosine, which break ties: Pirró-Seco clips most pairs to 0.
_TIE_BREAK_WEIGHT = 0.05


class PhraseComparer:
    """Compares a phrase with a fixed list: by WordNet where it has both, and otherwise by word vectors."""

    def __init__(self, phrases: Sequence[str], embedder: TextEmbedder, measure: str) -> None:
        self._nouns, self._vectors = NounIndex(phrases), embedder.embed_phrases(phrases)
        self._phrases, self._embedder, self._measure = phrases, embedder, measure

    def compute_similarity(self, phrase: str) -> Floats:
        """Return the similarity of `phrase` to each phrase of the list, from 0 to 1."""
        return self._compare_phrase(phrase, self._embedder.embed_phrases([phrase])[0])

    def compute_pairwise_similarity(self) -> Floats:
        """Return `compute_similarity` of each phrase of the list, as the rows of a square matrix."""
        return np.array(list(map(self._compare_phrase, self._phrases, self._vectors, strict=True)))

    def _compare_phrase(self, phrase: str, vector: Vectors) -> Floats:
        cosines = (self._vectors @ vector).clip(0, 1)
        measured = self._nouns.compute_similarity(phrase, self._measure).clip(0, 1)
        if np.isnan(measured).all():
            return np.asarray(cosines, np.float64)
        tie_breaks = (self._nouns.compute_similarity(phrase, "lin") + cosines) / 2
        return np.asarray(
            np.where(np.isnan(measured), cosines, measured + _TIE_BREAK_WEIGHT * (tie_breaks - measured))
        )
