"""Transfers topic-level evidence between accounts, in a form that holds no tag or name."""

import numpy as np
from scipy.special import expit

from whosees.estimators.audiences.photo_batch import Bools, Floats

# The prior precision of a topic's offset, and of the account's bias, which is not transferred.
_TOPIC_PRECISION, _BIAS_PRECISION = 1.0, 0.05


def compute_topic_evidence(topics: Floats, prior: Floats, restricted: Bools) -> Floats:
    """Return (2, T): each topic's log-odds offset times its precision, and that precision.

    `topics` is (N, T); the log-odds `prior` and the labels `restricted` are (N,).
    """
    features = np.column_stack([topics, np.ones(len(topics))])
    precision = np.append(np.full(topics.shape[1], _TOPIC_PRECISION), _BIAS_PRECISION)
    # The logistic curve is nowhere steeper than 1/4, so these steps never overshoot.
    inverse_bound = np.linalg.inv(features.T @ features / 4 + np.diag(precision))
    offsets = np.zeros(len(precision))
    for _ in range(60):
        offsets += inverse_bound @ (
            (restricted - expit(prior + features @ offsets)) @ features - precision * offsets
        )
    data_precision = (topics**2).sum(axis=0) / 4
    return np.array([offsets[:-1] * data_precision, data_precision])


def compute_topic_offsets(evidence: Floats) -> Floats:
    """Return log-odds offsets (T,) from summed `evidence` (2, T). Offsets toward public are halved."""
    offsets = evidence[0] / (evidence[1] + _TOPIC_PRECISION)
    # Rounded, so that one more photo in another account seldom forces a refit of this one.
    return np.asarray(np.where(offsets > 0, offsets, offsets / 2).round(1))
