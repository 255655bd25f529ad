"""The asymmetric costs of over-sharing and under-sharing."""

import numpy as np

from whosees.estimators.audiences.photo_batch import Bools, Floats

# The cost of a wrong "only me", relative to that of any other audience that is too small.
_ONLY_ME_COST = 1.5


def exceeds_cost_threshold(probability: float, caution: float) -> bool:
    """Return whether to admit viewers intended with `probability`, if over-sharing costs `caution`."""
    return bool(caution * (1 - probability) < probability)


def compute_expected_costs(
    probabilities: Floats, is_subset: Bools, is_equal: Bools, is_empty: Bools, caution: float
) -> Floats:
    """Return the cost (C,) of each candidate, given the `probabilities` (T,) of the intended audience.

    `is_subset` and `is_equal` are (C, T); `is_empty` (C,) marks "only me". Over-sharing costs `caution`, and
    under-sharing 1. Probability mass that is missing from `probabilities` counts as over-sharing.
    """
    under_sharing_cost = (is_subset & ~is_equal) @ probabilities * np.where(is_empty, _ONLY_ME_COST, 1)
    over_sharing_probability = np.where(is_empty, 0, 1 - is_subset @ probabilities)
    return np.asarray(under_sharing_cost + caution * over_sharing_probability)
