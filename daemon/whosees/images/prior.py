"""The probability that a photo is private, for a user with no history."""

import numpy as np
from scipy.special import expit, softmax

from whosees.images.detection import Detection, find_blank_images, list_detections
from whosees.images.features import INVERSE_TEMPERATURE, ScoredImages
from whosees.images.vocabulary import Flag, load_concepts
from whosees.images.weights import Array, ImageWeights

# Standardize the expected sensitivity, on its scale of 1 to 10.
_SENSITIVITY_MEAN = 5
_SENSITIVITY_STD = 2
# Lower bounds on the probability, by the sensitivity or flag of a detected concept. Not tuned. The training
# photos hardly contain nudity, chats, or medical and financial papers, so the regression is unreliable there.
_SENSITIVITY_FLOORS = {10: 0.95, 9: 0.7}
_FLAG_FLOORS: dict[Flag | None, float] = {"document": 0.7, "card": 0.7}


def build_prior_inputs(images: ScoredImages) -> Array:
    """Return the regression inputs for `images`.

    The columns are the centred embedding, the square roots of the softmax of the concept scores, the expected
    sensitivity under that softmax, and a constant.
    """
    concept_weights = softmax(INVERSE_TEMPERATURE * images.concept_scores, axis=1)
    sensitivities = concept_weights @ np.array([concept.sensitivity for concept in load_concepts()])
    standardized = (sensitivities - _SENSITIVITY_MEAN) / _SENSITIVITY_STD
    columns = images.centered, np.sqrt(concept_weights), standardized, np.ones(len(standardized))
    return np.column_stack([column.astype(np.float32, copy=False) for column in columns])


def estimate_private_probabilities(images: ScoredImages, weights: ImageWeights) -> Array:
    """Return the probability that most people would not publish each of `images`: shape (photos,).

    It is calibrated for a set in which half are private. Compare it with `weights.private_threshold`.
    A blank image gets 0.5.
    """
    floors = [
        max(map(_get_probability_floor, detections), default=0)
        for detections in list_detections(images, weights)
    ]
    probabilities = expit(build_prior_inputs(images) @ weights.prior_coefficients)
    probabilities[find_blank_images(images)] = 0.5
    return np.asarray(np.maximum(probabilities, floors), np.float32)


def _get_probability_floor(detection: Detection) -> float:
    concept = detection.concept
    return max(_SENSITIVITY_FLOORS.get(concept.sensitivity, 0), _FLAG_FLOORS.get(concept.flag, 0))
