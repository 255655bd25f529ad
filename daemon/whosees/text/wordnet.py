"""Similarity of nouns, over the index that `compile_wordnet` makes from WordNet 3.0."""

from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from whosees.text.normalization import normalize_text

INDEX_FILE = Path(__file__).with_name("wordnet.npz")
MAX_LEMMA_BYTES = 24

type Floats = NDArray[np.float64]
type Ints = NDArray[np.int32]

# Each takes the information content of the most specific common ancestor, and of the two senses.
MEASURES: dict[str, Callable[[Floats, float, Floats], Floats]] = {
    "pirro-seco": lambda common, a, b: 3 * common - a - b,
    "resnik": lambda common, a, b: common,
    "lin": lambda common, a, b: 2 * common / np.maximum(a + b, 1e-9),
    "jiang-conrath": lambda common, a, b: 1 - (a + b - 2 * common) / 2,
}
_PLURALS = (("s", ""), ("es", ""), ("ies", "y"), ("men", "man"))


class WordNet:
    """`content` is Seco's intrinsic information content, 1 - ln(descendants + 1) / ln(synsets)."""

    def __init__(self) -> None:
        with np.load(INDEX_FILE) as arrays:
            self._lemmas, self._senses, self._ancestors = (
                arrays["lemmas"],
                arrays["senses"],
                arrays["ancestors"],
            )
            self._sense_starts = _compute_start_offsets(arrays["sense_counts"])
            self._ancestor_starts = _compute_start_offsets(arrays["ancestor_counts"])
        self.information_content: Floats = 1 - np.log(np.bincount(self._ancestors)) / np.log(
            len(self._ancestor_starts) - 1
        )

    def get_senses(self, words: str) -> Ints:
        """Return the synsets of the normalized `words`, most frequent first. A plural adds its singular's."""
        key = normalize_text(words).replace(" ", "")
        forms = [key, *(key.removesuffix(end) + base for end, base in _PLURALS if key.endswith(end))]
        return np.concatenate([self._get_lemma_senses(form.encode()) for form in forms])

    def has_noun(self, words: str) -> bool:
        """Return whether the normalized `words` have a sense."""
        return len(self.get_senses(words)) > 0

    def get_ancestors(self, sense: int) -> Ints:
        """Return the synset `sense` and all its hypernyms."""
        return np.asarray(self._ancestors[self._ancestor_starts[sense] : self._ancestor_starts[sense + 1]])

    def _get_lemma_senses(self, lemma: bytes) -> Ints:
        position = self._lemmas.searchsorted(lemma[:MAX_LEMMA_BYTES])
        if position == len(self._lemmas) or self._lemmas[position] != lemma:
            return np.empty(0, np.int32)
        return np.asarray(self._senses[self._sense_starts[position] : self._sense_starts[position + 1]])


def _compute_start_offsets(counts: NDArray[np.uint8]) -> NDArray[np.int64]:
    return np.concatenate([[0], counts.cumsum(dtype=np.int64)])


@cache
def load_wordnet() -> WordNet:
    """Return the shared WordNet, reading INDEX_FILE on the first call."""
    return WordNet()


class NounIndex:
    """A list of words, laid out so that another word is compared with all of them at once."""

    def __init__(self, words: Sequence[str]) -> None:
        senses = [load_wordnet().get_senses(item) for item in words]
        counts = np.array([len(item) for item in senses], dtype=int)
        self.known = counts > 0
        self._word_starts = (counts.cumsum() - counts)[self.known]
        self._senses = np.concatenate([np.empty(0, np.int32), *senses])
        ancestors = [load_wordnet().get_ancestors(sense) for sense in self._senses]
        self._sense_starts = np.cumsum([0, *map(len, ancestors)])[:-1]
        self._nodes, self._node_indices = np.unique(
            np.concatenate([self._senses[:0], *ancestors]), return_inverse=True
        )

    def compute_similarity(self, words: str, measure: str = "pirro-seco") -> Floats:
        """Return the `measure` of the closest senses of `words` and each listed word; NaN if unknown."""
        wordnet = load_wordnet()
        result = np.full(len(self.known), np.nan)
        query_senses = wordnet.get_senses(words)
        if not len(query_senses) or not len(self._senses):
            return result
        best = np.full(len(self._senses), -np.inf)
        for sense in query_senses:
            ancestors = wordnet.get_ancestors(sense)
            position = self._nodes.searchsorted(ancestors).clip(max=len(self._nodes) - 1)
            shared = position[self._nodes[position] == ancestors]
            content = np.zeros(len(self._nodes))
            content[shared] = wordnet.information_content[self._nodes[shared]]
            common = np.maximum.reduceat(content[self._node_indices], self._sense_starts)
            scores = MEASURES[measure](
                common, wordnet.information_content[sense], wordnet.information_content[self._senses]
            )
            if measure == "pirro-seco":
                scores[self._senses == sense] = 1
            best = np.maximum(best, scores)
        result[self.known] = np.maximum.reduceat(best, self._word_starts)
        return result
