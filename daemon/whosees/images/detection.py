"""Detects concepts in image embeddings, and derives flags and terms from them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from whosees.images.features import ScoredImages, score_embeddings
from whosees.images.vocabulary import Concept, Flag, load_concepts
from whosees.images.weights import Array, ImageWeights

# The probability from which a concept is reported. It is below 1/2 because the calibration labels are not
# exhaustive, and lower for a flag, where a miss costs more. Chosen by inspecting detections on DIPA2.
_DETECTION_THRESHOLD = 1 / 3
_FLAG_DETECTION_THRESHOLD = 1 / 4
# An image is blank if a background concept scores within this of its best concept. No DIPA2 photo does.
_BLANK_SCORE_MARGIN = 0.5
# Limit on a photo's detections. Concepts that raise a flag are reported beyond it.
_MAX_DETECTION_COUNT = 5


@dataclass(frozen=True)
class Detection:
    """A `concept` that a photo shows, with its `index` in `load_concepts()` and its `probability`."""

    index: int
    concept: Concept
    probability: float


def build_detection_inputs(concept_scores: Array) -> Array:
    """Return the calibration inputs for `concept_scores`: shape (photos, concepts, 2)."""
    columns = concept_scores, concept_scores.max(axis=1, keepdims=True)
    return np.stack(np.broadcast_arrays(*columns), axis=-1)


def compute_concept_probabilities(images: ScoredImages, weights: ImageWeights) -> Array:
    """Return the probability that each of `images` shows each concept: shape (photos, concepts)."""
    inputs = build_detection_inputs(images.concept_scores)
    return np.asarray(expit(inputs @ weights.detection_coefficients + weights.detection_intercepts))


@cache
def get_detection_thresholds() -> Array:
    """Return the probability from which each concept is detected. Background concepts never are."""
    thresholds = [
        _FLAG_DETECTION_THRESHOLD if concept.flag else _DETECTION_THRESHOLD if concept.terms else np.inf
        for concept in load_concepts()
    ]
    return np.array(thresholds, np.float32)


def detect_concepts(embeddings: Array, weights: ImageWeights) -> list[list[Detection]]:
    """Return `list_detections` for `embeddings` that have not been scored."""
    return list_detections(score_embeddings(embeddings, weights), weights)


def list_detections(images: ScoredImages, weights: ImageWeights) -> list[list[Detection]]:
    """Return the detections for each of `images`, most probable first. A photo may have none."""
    return [_select_detections(row) for row in compute_concept_probabilities(images, weights)]


def find_blank_images(images: ScoredImages) -> NDArray[np.bool_]:
    """Return whether each of `images` is a blank, dark, blurred or noisy image, which is no evidence."""
    is_background = np.array([not concept.terms for concept in load_concepts()])
    scores = images.concept_scores
    return np.asarray(scores[:, is_background].max(axis=1) >= scores.max(axis=1) - _BLANK_SCORE_MARGIN)


def get_flags(detections: Sequence[Detection]) -> list[Flag]:
    """Return the distinct flags that one photo's `detections` raise, in their order."""
    return list(dict.fromkeys(flag for detection in detections if (flag := detection.concept.flag)))


def get_terms(detections: Sequence[Detection]) -> list[str]:
    """Return the distinct English terms of one photo's `detections`, in their order."""
    return list(dict.fromkeys(term for detection in detections for term in detection.concept.terms))


def _select_detections(probabilities: Array) -> list[Detection]:
    concepts = load_concepts()
    indices = np.flatnonzero(probabilities >= get_detection_thresholds()).tolist()
    ranked = [Detection(index, concepts[index], float(probabilities[index])) for index in indices]
    ranked.sort(key=lambda detection: -detection.probability)
    return [
        detection
        for rank, detection in enumerate(ranked)
        if rank < _MAX_DETECTION_COUNT or detection.concept.flag
    ]
