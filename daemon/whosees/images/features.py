"""Concept scores and learning features of image embeddings. Every array has one row per photo."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from whosees.images.vocabulary import load_concepts, load_text_embeddings
from whosees.images.weights import Array, ImageWeights

EMBEDDING_SIZE = 768
# The standard deviation of the cosine between a centred photo and a centred concept, measured on DIPA2.
_COSINE_STD = 0.069
# Multiplies concept scores before a softmax or log-sum-exp. Tuned on DIPA2's even rows.
INVERSE_TEMPERATURE = 2
# The width of `build_features`, and the principal axes of the concepts among its columns. On DIPA2's even
# rows, the 1,082 unprojected columns are at most 0.3 points more accurate.
FEATURE_COUNT, _PRINCIPAL_AXIS_COUNT = 256, 128


class ScoredImages(NamedTuple):
    """The input of the features, the detections and the prior. It is most of the cost of each."""

    centered: Array  # (photos, 768) the embeddings minus their mean, at unit length
    concept_scores: Array  # (photos, concepts) how well each concept matches, in standard deviations


def decode_embeddings(encoded: Sequence[bytes]) -> Array:
    """Return the `AnalysisResponse.embedding` values `encoded` as an array of shape (photos, 768)."""
    return np.frombuffer(b"".join(encoded), "<f2").reshape(-1, EMBEDDING_SIZE).astype(np.float32)


def score_embeddings(embeddings: Array, weights: ImageWeights) -> ScoredImages:
    """Return the `ScoredImages` of `embeddings` (photos, 768)."""
    centered = _normalize_rows(embeddings - weights.embedding_mean)
    return ScoredImages(centered, centered @ _get_concept_projection())


def compute_category_scores(concept_scores: Array) -> Array:
    """Return the log-sum-exp of `concept_scores` within each category: shape (photos, categories)."""
    return np.asarray(np.log(np.exp(INVERSE_TEMPERATURE * concept_scores) @ _get_category_matrix()))


def build_features(images: ScoredImages, weights: ImageWeights) -> Array:
    """Return unit-length features of `images`, for a linear model or kernel over a user's photos.

    Three blocks have equal weight: the centred embedding, the concept scores and the category scores. The
    last two generalize from a few photos, and the first separates what the vocabulary does not name. The
    first two are projected onto shared columns, so that the result has shape (photos, FEATURE_COUNT).
    """
    centered, concept_scores = images
    projection, singular_values = _get_feature_projection()
    squared_norms = (concept_scores**2).sum(axis=1, keepdims=True).clip(1e-12)
    blocks = (
        centered @ projection * np.sqrt(1 + singular_values**2 / squared_norms),
        _normalize_rows(compute_category_scores(concept_scores) - weights.category_means),
    )
    return _normalize_rows(np.hstack(blocks))


@cache
def _get_concept_projection() -> Array:
    text_embeddings = load_text_embeddings()
    return _normalize_rows(text_embeddings - text_embeddings.mean(axis=0)).T / np.float32(_COSINE_STD)


@cache
def _get_feature_projection() -> tuple[Array, Array]:
    """Return the concepts' principal axes, then random axes for the rest, and their singular values."""
    # By the Gram matrix, since an SVD takes several times the memory.
    concepts = _get_concept_projection()
    eigenvalues, eigenvectors = np.linalg.eigh(concepts.T @ concepts)
    singular_values = np.sqrt(eigenvalues[-_PRINCIPAL_AXIS_COUNT:])
    axes = concepts @ eigenvectors[:, -_PRINCIPAL_AXIS_COUNT:] / singular_values
    random_count = FEATURE_COUNT - _PRINCIPAL_AXIS_COUNT - _get_category_matrix().shape[1]
    random_axes = np.random.default_rng(0).normal(size=(EMBEDDING_SIZE, random_count))
    random_axes = np.linalg.qr(random_axes - axes @ (axes.T @ random_axes))[0]
    scale = np.sqrt((EMBEDDING_SIZE - _PRINCIPAL_AXIS_COUNT) / random_count)
    projection = np.hstack([axes, random_axes * scale], dtype=np.float32)
    return projection, np.pad(singular_values, (0, random_count))


@cache
def _get_category_matrix() -> Array:
    categories = np.array([concept.category for concept in load_concepts()])
    return np.asarray(categories[:, None] == np.unique(categories), np.float32)


def _normalize_rows(rows: Array) -> Array:
    return np.asarray(rows / np.maximum(np.linalg.norm(rows, axis=-1, keepdims=True), 1e-12))
