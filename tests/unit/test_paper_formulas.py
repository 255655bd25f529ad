"""The papers' formulas on numbers computed by hand."""

import numpy as np
import pytest

from whosees.estimators.audiences.k_means import (
    compute_cluster_means,
    find_nearest_cluster,
    fit_discrete_k_means,
)
from whosees.estimators.audiences.social import compute_profile_similarity
from whosees.text.friend_features import extract_friend_features
from whosees_schema.observation import Friend


def test_xu_sun_example_2_has_eight_features():
    values = [("Purdue", "swimming", "male"), ("SDU", "basketball", "male"), ("Harvard", "movie", "female")]
    visitors = [Friend("v", attributes={"education": [e], "hobby": [h], "gender": [g]}) for e, h, g in values]
    assert len({feature for visitor in visitors for feature in extract_friend_features(visitor)}) == 8


def test_appgen_equation_1():
    assert compute_profile_similarity(np.array([3, 4]), np.array([[6, 8], [4, 3]])) == pytest.approx(
        [1, 24 / 25]
    )


def test_appgen_equations_2_and_3():
    labels = np.array([0, 0, 1, 1, 1])
    # The first cluster has the single nearest tag; the second is nearer on average, 0.6 against 0.5.
    assert find_nearest_cluster(np.array([0.9, 0.1, 0.6, 0.5, 0.7]), labels) == 1
    assert compute_cluster_means(np.array([2, 4, 9, 8, 10]), labels).tolist() == [3, 9]


def test_appgen_appendix_a_moves_each_centre_to_its_medoid():
    positions = np.array([0, 1, 2, 10, 11, 12])
    medoids, labels = fit_discrete_k_means(1 / (1 + abs(positions - positions[:, None])), 2)
    assert (medoids.tolist(), labels.tolist()) == ([1, 4], [0, 0, 0, 1, 1, 1])
