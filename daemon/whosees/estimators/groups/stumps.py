"""Gradient-boosted decision stumps with logistic loss, one ensemble per group."""

import numpy as np
from scipy.sparse import csr_array
from scipy.special import expit

from whosees.estimators.groups.friend_graph import (
    Floats,
    Ints,
    count_row_entries,
    get_dense_rows,
    split_into_chunks,
)
from whosees.estimators.groups.kernels import pad_array

# Stumps per group, and the shrinkage of their Newton steps.
ROUND_COUNT = 12
LEARNING_RATE = 0.6
# Groups fitted together. It bounds memory: a group takes several arrays with one entry per indicator.
GROUP_BATCH_SIZE = 16
# Up to this many rows, scipy's product with each row is faster than its product with a matrix.
_MAX_VECTOR_PRODUCT_COUNT = 4


class BoostedStumps:
    """A stump splits on one of B indicators. Unlike `ConditionalProbabilities`, it can use an absent one."""

    def __init__(self) -> None:
        self._splits: Ints = np.zeros((0, ROUND_COUNT), dtype=int)
        self._weights: Floats = np.zeros((0, ROUND_COUNT))
        self._intercepts: Floats = np.zeros(0)
        self.log_error: Floats = np.zeros(0)  # (T,) log of the unexplained variance fraction in training

    def partial_fit(self, indicators: csr_array, labels: Floats, columns: Ints) -> None:
        """Refit the `columns` of `labels` (m, T) on `indicators` (m, B). Other columns keep their stumps."""
        label_count = labels.shape[1]
        self._splits = pad_array(self._splits, label_count, ROUND_COUNT)
        self._weights = pad_array(self._weights, label_count, ROUND_COUNT)
        self._intercepts = pad_array(self._intercepts, label_count)
        self.log_error = pad_array(self.log_error, label_count)
        friends_by_indicator = indicators.T.tocsr()
        # An indicator of a single friend can only overfit. Indicator 0 keeps the candidates non-empty.
        candidates = np.union1d(np.flatnonzero(count_row_entries(friends_by_indicator) > 1), [0])
        friends_by_candidate = friends_by_indicator[candidates]
        for chunk in split_into_chunks(columns, GROUP_BATCH_SIZE):
            self._fit_columns(friends_by_candidate, candidates, labels.T[chunk], chunk)

    def predict_proba(self, indicators: csr_array) -> Floats:
        """Return (Q, T) probabilities for `indicators` (Q, B)."""
        row_count, column_count = indicators.shape
        row_offsets = column_count * np.arange(row_count)
        flat_indices = np.repeat(row_offsets, np.diff(indicators.indptr)) + indicators.indices
        is_present = np.isin(row_offsets[:, None, None] + self._splits, flat_indices, kind="table")
        return np.asarray(expit(self._intercepts + (is_present * self._weights).sum(axis=2)))

    def _fit_columns(
        self, friends_by_candidate: csr_array, candidates: Ints, labels: Floats, columns: Ints
    ) -> None:
        """Boost `labels` (len(columns), m). `_on` and `_off` are leaves with and without the indicator.

        A group is a row of every array, since numpy is several times slower along a short last axis.
        """
        sizes, indices, sample_count = labels.sum(axis=1), np.arange(len(columns)), labels.shape[1]
        intercepts = np.log((sizes + 0.5) / (sample_count - sizes + 0.5))
        log_odds = np.repeat(intercepts[:, None], sample_count, axis=1)
        for round_index in range(ROUND_COUNT):
            probabilities = expit(log_odds)
            derivatives = np.concatenate([labels - probabilities, probabilities * (1 - probabilities)])
            sums_on = _multiply_transposed(derivatives, friends_by_candidate)
            sums_off = derivatives.sum(axis=1, keepdims=True) - sums_on
            gradient_on, hessian_on = sums_on.reshape(2, len(columns), -1)
            gradient_off, hessian_off = sums_off.reshape(2, len(columns), -1)
            leaf_on, leaf_off = gradient_on / (hessian_on + 1), gradient_off / (hessian_off + 1)
            best = (leaf_on * gradient_on + leaf_off * gradient_off).argmax(axis=1)
            step_off = LEARNING_RATE * leaf_off[indices, best]
            weights = LEARNING_RATE * leaf_on[indices, best] - step_off
            log_odds += step_off[:, None] + get_dense_rows(friends_by_candidate, best) * weights[:, None]
            intercepts += step_off
            self._splits[columns, round_index] = candidates[best]
            self._weights[columns, round_index] = weights
        self._intercepts[columns] = intercepts
        squared_error = ((labels - expit(log_odds)) ** 2).sum(axis=1)
        self.log_error[columns] = np.log((squared_error + 0.1) / (sample_count * labels.var(axis=1) + 0.1))


def _multiply_transposed(dense: Floats, sparse: csr_array) -> Floats:
    """Return `dense @ sparse.T` in row-major order."""
    if len(dense) <= _MAX_VECTOR_PRODUCT_COUNT:
        return np.array([sparse @ row for row in dense])
    return np.ascontiguousarray((sparse @ dense.T).T)
