"""MAP logistic regression on terms, word embeddings and images, with the prior log-odds as an offset."""

from typing import Self

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.linalg import LinearOperator, cg
from scipy.special import expit, logit

from whosees.estimators.audiences.photo_batch import Bools, Floats, PhotoBatch

# The prior standard deviation of each kind of weight. docs/audiences.md names the tuning data.
_EMBEDDING_STD, _TERM_COUNT_STD, _PRIOR_SCALE_STD, _MIN_BIAS_STD = 0.6, 0.1, 0.3, 0.1
# The same for the weights of the image features. Tuned on DIPA2's even rows.
_IMAGE_STD = 2.0
# The two candidate priors of a term's weight. The wide one suits users whose tags decide the audience.
_TERM_STD_NARROW, _TERM_STD_WIDE = 1.0, 6.0
# The solver's iteration limits, and the step size at which it has converged.
_NEWTON_STEPS, _CG_STEPS, _TOLERANCE = 12, 25, 0.02
# The latest photos on which the two priors are compared, and the nats by which the wide one must win.
_VALIDATION_PHOTO_COUNT, _MIN_LOSS_GAIN = 2_000, 2.0


class BatchLogisticRegression:
    """Predicts whether a photo is restricted. The prior of the term weights is selected by validation."""

    def fit(self, items: PhotoBatch, restricted: Bools) -> Self:
        """Fit to `items` and their labels `restricted` (photos,), and return self."""
        latest = np.arange(len(items))[-_VALIDATION_PHOTO_COUNT:]
        train_rows, test_rows = latest[latest % 4 > 0], latest[latest % 4 == 0]
        signs = np.where(restricted[test_rows], -1, 1)
        train_items, test_items = items[train_rows].compact_images(), items[test_rows].compact_images()
        narrow_loss, wide_loss = (
            np.logaddexp(
                0,
                signs
                * _NewtonSolver(std).fit(train_items, restricted[train_rows]).predict_log_odds(test_items),
            ).sum()
            for std in (_TERM_STD_NARROW, _TERM_STD_WIDE)
        )
        term_std = _TERM_STD_WIDE if wide_loss < narrow_loss - _MIN_LOSS_GAIN else _TERM_STD_NARROW
        self._solver = _NewtonSolver(term_std).fit(items.compact_images(), restricted)
        return self

    def predict_log_odds(self, items: PhotoBatch) -> Floats:
        """Return the log-odds (photos,) that each of `items` is restricted."""
        return self._solver.predict_log_odds(items.compact_images())

    def predict_proba(self, items: PhotoBatch) -> Floats:
        """Return the probability (photos,) that each of `items` is restricted."""
        return np.asarray(expit(self.predict_log_odds(items)))


class _NewtonSolver:
    """The regression for one `term_std`, by Newton's method with conjugate gradients for each step."""

    def __init__(self, term_std: float) -> None:
        self._term_std = term_std

    def fit(self, items: PhotoBatch, restricted: Bools) -> Self:
        # The prior of the bias widens with the gap between the observed and the predicted base rate.
        rates = (np.array([restricted.sum(), expit(items.prior).sum()]) + 1) / (len(items) + 2)
        self._bias_std = max(float(np.ptp(logit(rates))), _MIN_BIAS_STD)
        dense, terms = self._build_dense_features(items), items.terms
        sparse = csr_array(
            (_compute_term_values(items) * self._term_std, terms.indices, terms.indptr), shape=terms.shape
        )
        transposed, dense_count = sparse.T, dense.shape[1]
        # The image features are read from the shared table, since a copy would raise the peak of memory.
        images = items.image_table if items.has_image.any() else items.image_table[:, :0]
        bounds = [dense_count, dense_count + sparse.shape[1]]

        def multiply_features(weights: Floats) -> Floats:
            image_scores = (images @ (weights[bounds[1] :] * _IMAGE_STD))[items.image_slots]
            term_scores = sparse @ weights[dense_count : bounds[1]]
            return np.asarray(dense @ weights[:dense_count] + term_scores + image_scores)

        def multiply_transposed(values: Floats) -> Floats:
            values = values.astype(np.float32)
            slot_values = np.bincount(items.image_slots, values, len(images)).astype(np.float32)
            return np.concatenate([values @ dense, transposed @ values, slot_values @ images * _IMAGE_STD])

        # Starting with the prior cancelled keeps the first steps short for a user who contradicts it.
        weights = np.zeros(bounds[1] + images.shape[1], np.float32)
        weights[dense_count - 1] = -1 / _PRIOR_SCALE_STD
        for _ in range(_NEWTON_STEPS):
            probability = expit(items.prior + multiply_features(weights))
            curvature = probability * (1 - probability)
            shape = (len(weights),) * 2
            hessian = LinearOperator(
                shape,
                lambda v, c=curvature: multiply_transposed(c * multiply_features(v)) + v,
                dtype=np.float32,
            )
            step = cg(
                hessian, multiply_transposed(restricted - probability) - weights, rtol=0.1, maxiter=_CG_STEPS
            )[0]
            weights += step
            if np.abs(step).max() < _TOLERANCE:
                break
        self._dense_weights, term_weights, image_weights = np.split(weights, bounds)
        # The last weight, a zero, is for every term that comes after the fit.
        self._term_weights = np.pad(term_weights * self._term_std, (0, 1))
        self._image_weights = image_weights * _IMAGE_STD
        return self

    def predict_log_odds(self, items: PhotoBatch) -> Floats:
        term_scores = self._term_weights.take(items.terms.indices, mode="clip") * _compute_term_values(items)
        sums = np.bincount(
            np.repeat(np.arange(len(items)), np.diff(items.terms.indptr)), term_scores, len(items)
        )
        if len(self._image_weights):
            sums = sums + (items.image_table @ self._image_weights)[items.image_slots]
        return np.asarray(items.prior + self._build_dense_features(items) @ self._dense_weights + sums)

    def _build_dense_features(self, items: PhotoBatch) -> Floats:
        columns = (
            np.log1p(items.sizes) * _TERM_COUNT_STD,
            np.full(len(items), self._bias_std),
            items.prior * _PRIOR_SCALE_STD,
        )
        dense = np.hstack([items.vectors, np.transpose(columns)], dtype=np.float32)
        # In place, since another copy of every photo's vector would be the daemon's peak of memory.
        dense[:, : -len(columns)] *= _EMBEDDING_STD
        return dense


def _compute_term_values(items: PhotoBatch) -> Floats:
    return np.repeat(1 / np.sqrt(items.sizes.clip(1)), np.diff(items.terms.indptr)).astype(np.float32)


def predict_out_of_fold(items: PhotoBatch, restricted: Bools, fold_count: int = 5) -> Floats:
    """Return P(restricted) for each of `items`, by a fit to `restricted` on the other folds."""
    probabilities = np.empty(len(items))
    fold_indices = np.arange(len(items)) % fold_count
    for fold in range(min(fold_count, len(items))):
        train_rows, test_rows = np.flatnonzero(fold_indices != fold), np.flatnonzero(fold_indices == fold)
        probabilities[test_rows] = (
            BatchLogisticRegression()
            .fit(items[train_rows], restricted[train_rows])
            .predict_proba(items[test_rows])
        )
    return probabilities
