"""Relates the concepts that images show to the topics and ratings of a lexicon."""

from functools import cached_property
from typing import NamedTuple
from weakref import WeakKeyDictionary, proxy

import numpy as np
from numpy.typing import NDArray

from whosees.estimators.audiences.photo_batch import Bools, Floats, Ints
from whosees.features.image_features import NO_CONCEPT, ImageFeatures
from whosees.images.vocabulary import Concept, load_concepts
from whosees.text.lexicon import NEUTRAL_SENSITIVITY, TOPICS, Lexicon

# The constants are set by hand.
# The topic score of a detection that is only near a topic: a rule can narrow by it, and never widen.
_NEAR_TOPIC_SCORE = 0.6
# A detection without a flag is only near its topics below this probability.
_MIN_CERTAIN_PROBABILITY = 0.5
# A concept is only near a built-in topic whose default sensitivity is lower by more than this. A rule for
# travel is not meant for a passport.
_MAX_SENSITIVITY_GAP = 3
# The log-odds per point by which the user's ratings move an image's sensitivity.
_RATING_LOG_ODDS = 0.5
# A concept of the highest sensitivity, or with one of these flags, is not made public by a habit, unless the
# user rated its topic below _MIN_CONFIDENTIAL_SENSITIVITY.
_CONFIDENTIAL_FLAGS = {"nudity", "document", "card"}
_MIN_CONFIDENTIAL_SENSITIVITY, _MAX_SENSITIVITY = 7, 10


class VisibleConcept(NamedTuple):
    """A `concept` that an image shows. `sensitivity` reflects the user's ratings; `topics` are scores."""

    index_in_vocabulary: int
    concept: Concept
    sensitivity: float
    is_confidential: bool
    topics: NDArray[np.float32]


class _ConceptArrays(NamedTuple):
    """One row per concept, and a last row of zeros for NO_CONCEPT."""

    topics: NDArray[np.float32]
    default_sensitivities: NDArray[np.float32]
    sensitivities: NDArray[np.float32]
    has_flag: Bools
    is_confidential: Bools


class ConceptScorer:
    """Scores `ImageFeatures` for `lexicon`. It loads nothing until an image has a concept."""

    def __init__(self, lexicon: Lexicon) -> None:
        self._lexicon = lexicon

    @cached_property
    def _arrays(self) -> _ConceptArrays:
        lexicon, concepts = self._lexicon, load_concepts()
        words = sorted({word for concept in concepts for word in concept.terms})
        scores_by_word = dict(zip(words, lexicon.extract_features(words).topics, strict=True))
        topics = np.zeros((len(concepts) + 1, len(lexicon.topic_names)), np.float32)
        for row, concept in enumerate(concepts):
            topics[row] = np.max([topics[row], *(scores_by_word[word] for word in concept.terms)], axis=0)
        defaults = np.array([*(concept.sensitivity for concept in concepts), 0], np.float32)
        topic_defaults = np.array([TOPICS.get(name, _MAX_SENSITIVITY) for name in lexicon.topic_names])
        is_distant = defaults[:, None] - topic_defaults > _MAX_SENSITIVITY_GAP
        offsets = lexicon.apply_ratings(
            defaults - NEUTRAL_SENSITIVITY, (topics * ~is_distant)[:, lexicon.is_rated]
        )
        topics[is_distant] = topics[is_distant].clip(max=_NEAR_TOPIC_SCORE)
        sensitivities, flags = offsets + NEUTRAL_SENSITIVITY, [*(concept.flag for concept in concepts), None]
        is_confidential = (defaults == _MAX_SENSITIVITY) | [flag in _CONFIDENTIAL_FLAGS for flag in flags]
        is_confidential &= sensitivities >= _MIN_CONFIDENTIAL_SENSITIVITY
        return _ConceptArrays(topics, defaults, sensitivities, np.array(flags, bool), is_confidential)

    def score_images(self, features: ImageFeatures, slots: Ints) -> tuple[Floats, NDArray[np.float32]]:
        """Return the log-odds (N,) and the topic scores (N, topics) of the rows `slots` of `features`."""
        concepts, log_odds = features.concepts[slots], features.log_odds[slots].astype(float)
        if (concepts == NO_CONCEPT).all():
            return log_odds, np.zeros((len(slots), len(self._lexicon.topic_names)), np.float32)
        arrays = self._arrays
        shifts = arrays.sensitivities[concepts].max(axis=1) - arrays.default_sensitivities[concepts].max(
            axis=1
        )
        topics = self._score_topics(concepts, features.probabilities[slots]).max(axis=1)
        return log_odds + _RATING_LOG_ODDS * shifts, topics

    def get_sensitivities(self, concepts: NDArray[np.int16]) -> tuple[NDArray[np.float32], Bools]:
        """Return the highest sensitivity in each row of `concepts`, and whether it has a confidential one."""
        if (concepts == NO_CONCEPT).all():
            return np.zeros(len(concepts), np.float32), np.zeros(len(concepts), bool)
        arrays = self._arrays
        return arrays.sensitivities[concepts].max(axis=1), arrays.is_confidential[concepts].any(axis=1)

    def list_concepts(self, features: ImageFeatures, slot: int) -> list[VisibleConcept]:
        """Return what the row `slot` of `features` shows: flagged concepts, then the most probable."""
        is_detected = features.concepts[slot] != NO_CONCEPT
        if not is_detected.any():
            return []
        indices, arrays = features.concepts[slot, is_detected], self._arrays
        scores = self._score_topics(indices, features.probabilities[slot, is_detected])
        return [
            VisibleConcept(
                index,
                load_concepts()[index],
                float(arrays.sensitivities[index]),
                bool(arrays.is_confidential[index]),
                topics,
            )
            for index, topics in zip(indices.tolist(), scores, strict=True)
        ]

    def _score_topics(
        self, concepts: NDArray[np.int16], probabilities: NDArray[np.float32]
    ) -> NDArray[np.float32]:
        is_certain = self._arrays.has_flag[concepts] | (probabilities >= _MIN_CERTAIN_PROBABILITY)
        limits = np.where(is_certain, np.float32(1), np.float32(_NEAR_TOPIC_SCORE))
        return np.asarray(np.minimum(self._arrays.topics[concepts], limits[..., None]))


# Weak, so that a forgotten topic does not outlive its lexicon.
_SCORERS = WeakKeyDictionary[Lexicon, ConceptScorer]()


def get_concept_scorer(lexicon: Lexicon) -> ConceptScorer:
    """Return the one scorer of `lexicon`. It is valid while the caller holds `lexicon`."""
    return _SCORERS.setdefault(lexicon, ConceptScorer(proxy(lexicon)))
