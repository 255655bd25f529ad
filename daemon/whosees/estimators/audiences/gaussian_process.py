"""An online mixture of Gaussian-process classifiers for the latest photos, one for each type of user.

The components differ in their kernel variances, and are weighted by their predictive likelihood. Photos are
added one at a time by assumed density filtering (Opper, "A Bayesian approach to on-line learning", 1998), so
each costs one more row of a triangular matrix.
"""

import numpy as np
from scipy.special import log_ndtr, ndtr

from whosees.estimators.audiences.photo_batch import Floats, compute_softmax

# Each row: mixture weight, scale of the prior, and the variances of the seven kernels: bias, prior,
# embedding, terms, short-term time, long-term time and cards. docs/audiences.md names the tuning data.
_COMPONENTS = np.array([
    [120, 1,  0.01, 0.02, 0.1, 0.3, 0, 0,   3],   # like most people
    [20, 1,   2,    0.2,  0.7, 0.7, 0, 0,   10],  # more open or more guarded
    [15, 1,   10,   1,    4,   3,   0, 0,   60],  # firm, by subject
    [6,  1,   10,   0.5,  4,   20,  0, 0,   60],  # firm, by tag
    [8,  0.1, 200,  0.1,  0.3, 0.3, 0, 0,   1],   # nearly always the same
    [3,  1,   1,    0.3,  1,   2,   3, 0.5, 10],  # posts in sets
    [1,  1,   3,    0.3,  1,   2,   0, 15,  10],  # changes their ways
    [1,  0,   1,    1,    1,   1,   0, 0,   0],   # unlike most people
    [2,  0,   3,    3,    15,  15,  0, 0,   0],   # unlike most people, and firm
])  # fmt: skip
_LOG_WEIGHTS, _PRIOR_SCALES, _VARIANCES = np.log(_COMPONENTS[:, 0]), _COMPONENTS[:, 1], _COMPONENTS[:, 2:]
# The prior of a photo without informative terms, which no component scales.
_NEUTRAL_PROBIT = -0.65


class OnlineGPMixture:
    """A classifier for at most `capacity` photos.

    A photo is given by its `prior` in probits, and by `covariances` (kernels, count + 1) with the photos
    fitted so far and, last, with itself.
    """

    def __init__(self, capacity: int) -> None:
        component_count = len(_COMPONENTS)
        self._whitening = np.zeros((component_count, capacity, capacity), np.float32)
        self._residuals = np.zeros((component_count, capacity))
        self._log_likelihoods = np.zeros((component_count, capacity))

    def predict_proba(self, prior: float, covariances: Floats, confidence: float) -> float:
        """Return P(restricted).

        `confidence` multiplies the weight of component 0, which follows the prior.
        """
        mean, std, _ = self._compute_posterior(prior, covariances)
        log_weights = _LOG_WEIGHTS + self._log_likelihoods[:, : covariances.shape[1] - 1].sum(axis=1)
        log_weights[0] += np.log(confidence)
        return float(compute_softmax(log_weights) @ ndtr(mean / std))

    def partial_fit(self, prior: float, covariances: Floats, restricted: bool) -> None:
        """Store a photo labeled `restricted` at index `covariances.shape[1] - 1`, replacing any there."""
        count, sign = covariances.shape[1] - 1, 1 if restricted else -1
        mean, std, whitened = self._compute_posterior(prior, covariances)
        margin = sign * mean / std
        self._log_likelihoods[:, count] = log_ndtr(margin)
        hazard = np.exp(-(margin**2) / 2 - self._log_likelihoods[:, count]) / np.sqrt(2 * np.pi)
        gain = np.sqrt((hazard * (margin + hazard)).clip(1e-12)) / std
        self._whitening[:, count, :count] = (
            -gain[:, None] * (whitened[:, None] @ self._whitening[:, :count, :count])[:, 0]
        )
        self._whitening[:, count, count] = gain
        self._residuals[:, count] = sign * hazard / std / gain

    def _compute_posterior(self, prior: float, covariances: Floats) -> tuple[Floats, Floats, Floats]:
        count = covariances.shape[1] - 1
        kernel = (_VARIANCES @ covariances).astype(np.float32)
        whitened = (self._whitening[:, :count, :count] @ kernel[:, :count, None])[:, :, 0]
        total = 1 + kernel[:, count]
        prior_mean = (_NEUTRAL_PROBIT + _PRIOR_SCALES * (prior - _NEUTRAL_PROBIT)) * np.sqrt(total)
        mean = prior_mean + (whitened * self._residuals[:, :count]).sum(axis=1)
        return mean, np.sqrt((total - (whitened**2).sum(axis=1)).clip(1)), whitened
