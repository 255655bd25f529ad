"""The sensitivity of a phrase, and the probability that a photo is restricted given only its phrases.

`python -m tests.training.train_word_prior` writes the weights, `word_prior.json`.
"""

from collections.abc import Sequence
from functools import cache
from pathlib import Path

import msgspec
import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from whosees.text.multilingual_embedder import MultilingualEmbedder
from whosees.text.sensitive_cues import CUE_CATEGORIES, find_cues

type Float32Array = NDArray[np.float32]

WEIGHTS_PATH = Path(__file__).with_name("word_prior.json")
# The sensitivity, from 1 to 10, of a phrase that is no evidence either way. An offset is relative to it.
NEUTRAL_SENSITIVITY = 4.5

# The range of a predicted offset. Only a rated word or a cue reaches sensitivity 10.
_MIN_OFFSET, _MAX_PREDICTED_OFFSET = -3.5, 4.5
# From this offset on, a word inside an unspaced run sets the offset of the run. Set by hand.
_MIN_INNER_WORD_OFFSET = 2.5
# From this offset on, a phrase keeps its photo restricted however many harmless phrases come with it.
# On PicAlert's train rows, a floor from 3.5 on costs 0.8 points of balanced accuracy, from 2.5 on 2.5.
_MIN_FLOOR_OFFSET, _FLOOR_LOG_ODDS = 4.5, -0.8
# A cue with this cosine to one of these words names its subject only in general. Its sensitivity is capped,
# so that its photo is for close relationships rather than for nobody. Set by hand.
_GENERAL_WORDS = (
    "money",
    "cash",
    "hospital",
    "sick",
    "doctor",
    "fever",
    "krankenhaus",
    "больница",
    "病院",
    "医院",
)
_MIN_GENERAL_COSINE, _MAX_GENERAL_OFFSET = 0.7, 4.5
# Phrases compared with the rated words at a time, which bounds the kernel matrix to about 1 MB.
_BATCH_SIZE = 128


class WordPriorWeights(msgspec.Struct, frozen=True):
    """`words` are normalized, and the first `english_count` are English. `ratings` and `dual_coefficients`
    have one element per word, `pooling_coefficients` one per column of `build_pooling_features`."""

    words: list[str]
    english_count: int
    ratings: list[int]
    dual_coefficients: list[float]
    pooling_coefficients: list[float]


@cache
def load_weights() -> WordPriorWeights:
    """Return the weights that ship with the package."""
    return msgspec.json.decode(WEIGHTS_PATH.read_bytes(), type=WordPriorWeights)


def compute_kernel(vectors: Float32Array, other_vectors: Float32Array) -> Float32Array:
    """Return max(cosine, 0) ** 3 for each pair of unit vectors: near 0 unless two phrases are related."""
    cosines = (vectors @ other_vectors.T).clip(0)
    return np.asarray(cosines * cosines * cosines)


def apply_cues(phrases: Sequence[str], offsets: Float32Array) -> Float32Array:
    """Raise each of `offsets`, in place, to the sensitivity of the cues in its phrase, and return them."""
    for index, phrase in enumerate(phrases):
        for cue in find_cues(phrase):
            cue_offset = CUE_CATEGORIES[cue.category].sensitivity - NEUTRAL_SENSITIVITY
            offsets[index] = max(offsets[index], cue_offset)
    return offsets


class SensitivityModel:
    """Kernel ridge regression from a phrase's embedding to its sensitivity offset, with cues as overrides.

    `word_vectors` embeds `weights.words`. Keep one instance per `embedder`.
    """

    def __init__(self, embedder: MultilingualEmbedder, weights: WordPriorWeights) -> None:
        self.embedder, self.weights = embedder, weights
        self.word_vectors = embedder.embed_phrases(weights.words)
        self._dual_coefficients = np.array(weights.dual_coefficients, np.float32)
        self._general_vectors = embedder.embed_phrases(_GENERAL_WORDS)
        self._ratings = dict(zip(weights.words, weights.ratings, strict=True))

    def is_rated(self, phrase: str) -> bool:
        """Return whether the normalized `phrase` is one of the words that the model was fitted on."""
        return phrase in self._ratings

    def predict_offsets(self, phrases: Sequence[str], vectors: Float32Array) -> Float32Array:
        """Return the sensitivity offset of each of the normalized `phrases`, which `vectors` embeds."""
        offsets = self._predict_by_regression(phrases, vectors)
        for index, phrase in enumerate(phrases):
            if words := self.embedder.tokenizer.find_inner_words(phrase):
                peak = self._predict_by_regression(words, self.embedder.embed_phrases(words)).max()
                if peak >= _MIN_INNER_WORD_OFFSET and phrase not in self._ratings:
                    offsets[index] = max(offsets[index], peak)
        offsets = apply_cues(phrases, offsets)
        for index in np.flatnonzero(offsets > _MAX_GENERAL_OFFSET).tolist():
            if self._has_only_general_cues(phrases[index]):
                offsets[index] = _MAX_GENERAL_OFFSET
        return offsets

    def _has_only_general_cues(self, phrase: str) -> bool:
        cue_vectors = self.embedder.embed_phrases([cue.phrase for cue in find_cues(phrase)])
        cosines = (cue_vectors @ self._general_vectors.T).max(axis=1)
        return bool(len(cosines) and cosines.min() >= _MIN_GENERAL_COSINE)

    def _predict_by_regression(self, phrases: Sequence[str], vectors: Float32Array) -> Float32Array:
        ratings = [self._ratings.get(phrase, np.nan) for phrase in phrases]
        offsets = np.array(ratings, np.float32) - np.float32(NEUTRAL_SENSITIVITY)
        unrated_rows = np.flatnonzero(np.isnan(offsets))
        for start in range(0, len(unrated_rows), _BATCH_SIZE):
            rows = unrated_rows[start : start + _BATCH_SIZE]
            kernel = compute_kernel(vectors[rows], self.word_vectors)
            offsets[rows] = (kernel @ self._dual_coefficients).clip(_MIN_OFFSET, _MAX_PREDICTED_OFFSET)
        return offsets


def build_pooling_features(
    terms: csr_array, offsets: Float32Array, has_meaning: NDArray[np.bool_]
) -> NDArray[np.float64]:
    """Return (photos, 5): 1, the scaled sum of offsets, their maximum, their minimum, and log term count.

    `terms` is the binary (photos, phrases) matrix. `offsets` and `has_meaning` have an element per phrase.
    The maximum is at least 0 and the minimum at most 0. Only phrases with a meaning are counted.
    """
    counts = (terms @ has_meaning.astype(float)).clip(1)
    has_terms = np.diff(terms.indptr) > 0
    values, starts = offsets[terms.indices], terms.indptr[:-1][has_terms]
    maxima, minima = np.zeros((2, len(counts)))
    maxima[has_terms] = np.maximum.reduceat(values, starts).clip(min=0)
    minima[has_terms] = np.minimum.reduceat(values, starts).clip(max=0)
    scaled_sums = terms @ offsets / np.sqrt(counts)
    return np.column_stack([np.ones(len(counts)), scaled_sums, maxima, minima, np.log(counts)])


def compute_prior_log_odds(
    features: NDArray[np.float64], coefficients: Sequence[float]
) -> NDArray[np.float64]:
    """Return each photo's log-odds of being restricted, from `build_pooling_features` and `coefficients`."""
    floors = np.where(features[:, 2] >= _MIN_FLOOR_OFFSET, _FLOOR_LOG_ODDS, -np.inf)
    return np.asarray(np.maximum(features @ np.asarray(coefficients), floors))
