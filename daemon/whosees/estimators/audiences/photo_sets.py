"""Estimates how strongly a photo that follows another within minutes keeps that photo's audience.

The model: with some probability the user copies the previous audience, and otherwise chooses by content.
"""

import numpy as np

from whosees.estimators.audiences.photo_batch import Floats, Ints

# Photos at most this far apart belong to one set. Chosen by judgement.
MAX_GAP_SECONDS = 600
# The prior of the copy probability is zero, with the weight of this many pairs. Chosen by judgement.
_PRIOR_PAIR_COUNT = 4
# Bounds the lift, so that content which clearly contradicts the set still decides. Chosen by judgement.
_MAX_COPY_PROBABILITY = 0.9


def estimate_set_lift(times: Floats, labels: Ints) -> float:
    """Return the factor, at least 1, on the odds that the next photo of the last set has the last label.

    `times` (photos,) are ascending timestamps in seconds, NaN if unknown. `labels` (photos,) are audiences.
    """
    is_in_set = np.diff(times) <= MAX_GAP_SECONDS
    _, label_indices, counts = np.unique(labels, return_inverse=True, return_counts=True)
    base_rates = counts[label_indices] / len(labels)
    chance_rates = base_rates[:-1][is_in_set]
    repeat_count = np.count_nonzero((labels[1:] == labels[:-1])[is_in_set])
    copy_probability = np.clip(
        (repeat_count - chance_rates.sum()) / ((1 - chance_rates).sum() + _PRIOR_PAIR_COUNT),
        0,
        _MAX_COPY_PROBABILITY,
    )
    return float(1 + copy_probability / (1 - copy_probability) / base_rates[-1])
