"""What the stored image embeddings say, independent of the user's topics and history."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import logit

from whosees.estimators.audiences.photo_batch import Ints
from whosees.images import weights as image_weights
from whosees.images.detection import find_blank_images, list_detections
from whosees.images.features import FEATURE_COUNT, build_features, decode_embeddings, score_embeddings
from whosees.images.prior import estimate_private_probabilities

# The padding of `ImageFeatures.concepts`. As an index, it selects an extra last row of a per-concept array.
NO_CONCEPT = -1
# The detections kept for one image, flagged ones first. It bounds the memory.
_MAX_CONCEPT_COUNT = 8
# An embedding whose length differs from 1 by more than this is not the image model's.
_MAX_NORM_ERROR = 0.1
# Embeddings decoded at a time, which bounds the memory of feature extraction.
_BATCH_SIZE = 128
_MAX_PROBABILITY = 0.999


class ImageFeatures(NamedTuple):
    """One row per image. The row of a missing, invalid or blank image is zero, and has no concepts."""

    vectors: NDArray[np.float32]  # (images, FEATURE_COUNT) of unit length
    log_odds: NDArray[np.float32]  # (images,) of being private, minus those of the decision threshold
    concepts: NDArray[np.int16]  # (images, K) indices into `load_concepts()`, padded with NO_CONCEPT
    probabilities: NDArray[np.float32]  # (images, K) of `concepts`


def _allocate_features(row_count: int) -> ImageFeatures:
    return ImageFeatures(
        np.zeros((row_count, FEATURE_COUNT), np.float32),
        np.zeros(row_count, np.float32),
        np.full((row_count, _MAX_CONCEPT_COUNT), NO_CONCEPT, np.int16),
        np.zeros((row_count, _MAX_CONCEPT_COUNT), np.float32),
    )


def _copy_rows(
    source: ImageFeatures, source_rows: Ints | slice, target: ImageFeatures, target_rows: slice
) -> None:
    for source_column, target_column in zip(source, target, strict=True):
        np.asarray(target_column)[target_rows] = np.asarray(source_column)[source_rows]


def extract_image_features(embeddings: Sequence[bytes | None]) -> ImageFeatures:
    """Return the features of `embeddings`, which are values of `Photo.embedding`."""
    features = _allocate_features(len(embeddings))
    present = [(row, embedding) for row, embedding in enumerate(embeddings) if embedding]
    for start in range(0, len(present), _BATCH_SIZE):
        rows, encoded = zip(*present[start : start + _BATCH_SIZE], strict=True)
        _fill_rows(features, np.array(rows), decode_embeddings(encoded))
    return features


def _fill_rows(features: ImageFeatures, rows: Ints, embeddings: NDArray[np.float32]) -> None:
    weights = image_weights.load_weights()
    with np.errstate(invalid="ignore"):
        is_valid = np.abs(np.linalg.norm(embeddings, axis=1) - 1) <= _MAX_NORM_ERROR
    rows, images = rows[is_valid], score_embeddings(embeddings[is_valid], weights)
    is_legible = ~find_blank_images(images)
    for index, detections in enumerate(list_detections(images, weights)):
        # A dark or blurred image can still show something that must be pointed out.
        is_legible[index] |= any(detection.concept.flag for detection in detections)
        kept = sorted(detections, key=lambda detection: not detection.concept.flag)[:_MAX_CONCEPT_COUNT]
        for column, detection in enumerate(kept if is_legible[index] else ()):
            features.concepts[rows[index], column] = detection.index
            features.probabilities[rows[index], column] = detection.probability
    rows = rows[is_legible]
    features.vectors[rows] = build_features(images, weights)[is_legible]
    probabilities = estimate_private_probabilities(images, weights)[is_legible].clip(max=_MAX_PROBABILITY)
    features.log_odds[rows] = logit(probabilities) - logit(weights.private_threshold)


class ImageFeatureTable:
    """The features of distinct embeddings, one per slot. Slot 0 is for a photo without a legible image.

    Slots are never rewritten, so a job on another thread can read `features` while the table grows.
    """

    def __init__(self) -> None:
        self._buffer, self._slot_count = _allocate_features(1), 1
        self._slot_by_embedding: dict[bytes | None, int] = {None: 0}

    @property
    def features(self) -> ImageFeatures:
        """A view of the slots that are in use."""
        return ImageFeatures._make(np.asarray(column)[: self._slot_count] for column in self._buffer)

    def add_embeddings(self, embeddings: Sequence[bytes | None]) -> Ints:
        """Extract the features of those `embeddings` that are new, and return the slot of each."""
        slots = self._slot_by_embedding
        new_embeddings = [embedding for embedding in dict.fromkeys(embeddings) if embedding not in slots]
        if self._slot_count + len(new_embeddings) > len(self._buffer.vectors):
            buffer = _allocate_features(2 * self._slot_count + len(new_embeddings))
            _copy_rows(self.features, slice(None), buffer, slice(self._slot_count))
            self._buffer = buffer
        for start in range(0, len(new_embeddings), _BATCH_SIZE):
            self._append_batch(new_embeddings[start : start + _BATCH_SIZE])
        return np.array([slots[embedding] for embedding in embeddings], np.intp)

    def _append_batch(self, embeddings: list[bytes | None]) -> None:
        features = extract_image_features(embeddings)
        is_legible = features.vectors.any(axis=1)
        start, self._slot_count = self._slot_count, self._slot_count + int(is_legible.sum())
        _copy_rows(features, np.flatnonzero(is_legible), self._buffer, slice(start, self._slot_count))
        new_slots = (start - 1 + is_legible.cumsum()) * is_legible
        self._slot_by_embedding.update(zip(embeddings, new_slots.tolist(), strict=True))
