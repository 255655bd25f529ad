"""Scores audiences from a photo's image, by one-against-the-rest kernel ridge regression."""

from typing import Self

import numpy as np
from numpy.typing import NDArray

from whosees.estimators.audiences.photo_batch import Floats, Ints

# The constant added to the linear kernel, and the ridge penalty. Tuned on DIPA2's even rows.
_KERNEL_BIAS, _PENALTY = 0.2, 1.0
# The size of the kernel, which bounds the time of a fit, and the part of it that the latest photos take.
_MAX_SUPPORT_COUNT, _LATEST_SUPPORT_COUNT = 384, 192


def select_support(labels: Ints) -> Ints:
    """Return the ascending indices of the `labels`, oldest first, to fit to.

    They are the latest photos overall, then the latest of each label, so that a rare audience keeps examples.
    """
    newest_first = labels[::-1]
    order = np.argsort(newest_first, kind="stable")
    ranks = np.empty(len(labels), np.intp)
    ranks[order] = np.arange(len(labels)) - newest_first[order].searchsorted(newest_first[order])
    ranks[:_LATEST_SUPPORT_COUNT] = -1
    return np.sort(len(labels) - 1 - np.argsort(ranks, kind="stable")[:_MAX_SUPPORT_COUNT])


class KernelRidgeClassifier:
    """Regresses each label's indicator on unit vectors. A score is near 1 for the right label, else 0."""

    def fit(self, vectors: NDArray[np.float32], labels: Ints) -> Self:
        """Fit to `vectors` (N, D) and their `labels` (N,), with N at least 1, and return self."""
        self._labels, columns, counts = np.unique(labels, return_inverse=True, return_counts=True)
        targets, features = np.eye(len(counts))[columns], _append_bias(vectors)
        # A photo's weight is inversely proportional to the square root of its label's count.
        penalties = _PENALTY * np.sqrt(counts / counts.mean())[columns]
        inverse = np.linalg.inv(features @ features.T + np.diag(penalties))
        dual = inverse @ targets
        self._weights = features.T @ dual
        self._held_out_scores = targets - dual / np.diag(inverse)[:, None]
        return self

    def predict_scores(self, vector: NDArray[np.float32], labels: Ints) -> Floats:
        """Return the score of each of `labels` for `vector` (D,). A label without examples scores 0."""
        return self._select_labels(_append_bias(vector[None])[0] @ self._weights, labels)

    def get_held_out_scores(self, index: int, labels: Ints) -> Floats:
        """Return the leave-one-out score of each of `labels` for the training photo at `index`."""
        return self._select_labels(self._held_out_scores[index], labels)

    def _select_labels(self, scores: Floats, labels: Ints) -> Floats:
        columns = self._labels.searchsorted(labels).clip(max=len(self._labels) - 1)
        return np.where(self._labels[columns] == labels, scores[columns], 0)


def _append_bias(vectors: NDArray[np.float32]) -> Floats:
    return np.column_stack([vectors, np.full(len(vectors), np.sqrt(_KERNEL_BIAS))])
