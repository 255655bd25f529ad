"""Predicts whether a photo is restricted, that is, not public."""

from collections.abc import Callable

import numpy as np
from scipy.special import expit, ndtri

from whosees.estimators.audiences.gaussian_process import OnlineGPMixture
from whosees.estimators.audiences.logistic_regression import BatchLogisticRegression
from whosees.estimators.audiences.photo_batch import Bools, Floats, Ints, PhotoBatch, count_common_prefix

# The online model takes the latest 64 to 127 photos. The batch model takes the rest, refitted every 64.
_BLOCK_SIZE = 64
# The length scales of the two time kernels, in photos. docs/audiences.md names the tuning data.
_SHORT_TIME_SCALE, _LONG_TIME_SCALE = 4, 60
# `confidence = 1 + batch photo count / this` divides the log-odds offset from cards and other accounts, and
# multiplies the weight of mixture component 0.
_CONFIDENCE_DOUBLING_COUNT = 200
# The batch photo counts that halve the variance of the bias, prior and embedding kernels. Otherwise a random
# run of public photos would count as a change of behaviour.
_VARIANCE_HALVING_COUNTS = np.array([2, 20, 100])
# The variance of the image kernel, relative to the word embeddings'. Tuned on DIPA2's even rows.
_IMAGE_VARIANCE = 3

# Log-odds offsets (N,) from cards and other accounts, and each card's deviation (N, cards) from them.
type PriorOffsets = tuple[Floats, Floats]


def _count_batch_photos(photo_count: int) -> int:
    return max(photo_count // _BLOCK_SIZE - 1, 0) * _BLOCK_SIZE


class RestrictionClassifier:
    """A batch regression as the prior of an online GP mixture. The order of the fits has no effect."""

    def __init__(self) -> None:
        self._online_model = OnlineGPMixture(2 * _BLOCK_SIZE)
        self._batch_model: BatchLogisticRegression | None = None
        self._batch_versions: Ints = np.empty(0, np.intp)
        self._online_versions: Ints = np.empty(0, np.intp)
        self._offsets: PriorOffsets = (np.empty(0), np.empty((0, 0)))

    def partial_fit(
        self,
        items: PhotoBatch,
        rows: Ints,
        restricted: Bools,
        versions: Ints,
        compute_offsets: Callable[[Ints], PriorOffsets],
    ) -> None:
        """Fit to the `rows` of `items`, oldest first, whose labels are `restricted`.

        Photos whose `versions` are unchanged are not refitted. `compute_offsets` returns the offsets of rows.
        """
        batch_count = _count_batch_photos(len(rows))
        if not np.array_equal(versions[:batch_count], self._batch_versions):
            self._batch_model = (
                BatchLogisticRegression().fit(items[rows[:batch_count]], restricted[:batch_count])
                if batch_count
                else None
            )
            self._batch_versions, self._online_versions = versions[:batch_count], versions[:0]
        fitted_count = count_common_prefix(self._online_versions, versions[batch_count:])
        offsets = compute_offsets(rows[batch_count:])
        if not all(
            np.array_equal(new[:fitted_count], old[:fitted_count])
            for new, old in zip(offsets, self._offsets, strict=True)
        ):
            fitted_count = 0
        self._online_versions, self._offsets = versions[batch_count:], offsets
        self._window = items[rows[batch_count:]]
        for count, probit in enumerate(
            self._compute_probits(self._window, offsets[0])[fitted_count:], fitted_count
        ):
            self._online_model.partial_fit(
                probit,
                self._compute_covariances(self._window, count, offsets[1][count], count),
                restricted[batch_count + count],
            )

    def predict_proba(self, photo: PhotoBatch, offsets: PriorOffsets) -> float:
        """Return P(restricted) for the one-row `photo`, whose prior has `offsets`."""
        covariances = self._compute_covariances(photo, 0, offsets[1][0], len(self._window))
        return self._online_model.predict_proba(
            self._compute_probits(photo, offsets[0])[0], covariances, self._confidence
        )

    @property
    def _confidence(self) -> float:
        return 1 + len(self._batch_versions) / _CONFIDENCE_DOUBLING_COUNT

    def _compute_probits(self, items: PhotoBatch, offsets: Floats) -> Floats:
        log_odds = self._batch_model.predict_log_odds(items) if self._batch_model else items.prior
        log_odds = log_odds + offsets / self._confidence
        return np.asarray(ndtri(expit(log_odds.clip(-8, 8))))

    def _compute_covariances(self, items: PhotoBatch, row: int, deviations: Floats, count: int) -> Floats:
        """Return the kernels (7, count + 1) of `row` with the first `count` online photos, then itself."""
        window, standardized, size = self._window, _standardize_prior(items.prior[row]), items.sizes[row]
        ages = np.arange(count, -1, -1)
        covariances = np.ones((7, count + 1))
        covariances[1:4, :count] = (
            _standardize_prior(window.prior[:count]) * standardized,
            window.vectors[:count] @ items.vectors[row],
            window.compute_cosines(window.find_term_uses(items.get_term_columns(row))[0], size)[:count],
        )
        covariances[1:4, count] = standardized**2, size > 0, size > 0
        if items.image_slots[row]:
            cosines = window.get_image_vectors(slice(count)) @ items.get_image_vectors(row)
            covariances[2] += _IMAGE_VARIANCE * np.append(cosines, np.float32(1))
        covariances[:3] /= 1 + len(self._batch_versions) / _VARIANCE_HALVING_COUNTS[:, None]
        covariances[4:6] = np.exp(-ages / _SHORT_TIME_SCALE), np.exp(-ages / _LONG_TIME_SCALE)
        covariances[6] = np.append(self._offsets[1][:count] @ deviations, deviations @ deviations)
        return covariances


def _standardize_prior(prior: Floats) -> Floats:
    """Standardize the log-odds `prior`: 0 without informative terms, and about 1 for a clear case."""
    return np.asarray((prior + 1) / 1.7)
