"""The four methods against values computed by hand from Xu and Sun's equations.

Six objects. Group A holds objects 0-2 and group B objects 3-4. Property p is on objects 0, 1 and 3, and
q on 0, 3, 4 and 5. So P(A) = 1/2, P(B) = 1/3, P(A|p) = 2/3, P(B|p) = 1/3, P(A|q) = 1/4, P(B|q) = 1/2.
"""

import numpy as np
import pytest
from hypothesis import given
from hypothesis.extra.numpy import arrays
from scipy.sparse import csr_array

from whosees.estimators.closeness import METHODS, compute_closeness, count_cooccurrences

GROUPS = [[1, 1, 1, 0, 0, 0], [0, 0, 0, 1, 1, 0]]
PROPERTIES = [[1, 1], [1, 0], [0, 0], [1, 1], [0, 1], [0, 1]]
H_THIRD, H_QUARTER = 0.918296, 0.811278


def compute_scores(method, groups, properties):
    properties = csr_array(np.array(properties, dtype=float))
    return compute_closeness(
        method,
        count_cooccurrences(
            csr_array(np.array(groups, dtype=float)), properties, [*range(properties.shape[1])]
        ),
    )


@pytest.mark.parametrize(
    ("method", "expected"),
    [
        ("probability", [2 / 3 + 1 / 4, 1 / 3 + 1 / 2]),
        ("odds", [2 + 1 / 3, 1 / 2 + 1]),
        ("mutual-information", [(1 - H_THIRD) * 2 / 3 + (1 - H_QUARTER) / 4, (1 - 1 / H_THIRD) / 2]),
        # H(G|p) is the entropy of (2/3, 1/3). H(G|q) = 1/4 * 2 + 1/2 * 1 = 1.
        ("entropy", [2 / 3 / H_THIRD + 1 / 4, 1 / 3 / H_THIRD + 1 / 2]),
    ],
)
def test_scores_match_the_equations(method, expected):
    assert compute_scores(method, GROUPS, PROPERTIES) == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize("method", ["odds", "entropy"])
def test_score_of_a_group_exclusive_property_increases_with_its_count(method):
    once, thrice = (compute_scores(method, GROUPS, [[i < n] for i in range(6)])[0] for n in (1, 3))
    assert 1 < once < thrice < np.inf


def test_group_of_all_objects_has_zero_mutual_information():
    assert compute_scores("mutual-information", [[1] * 6], PROPERTIES) == [0]


@pytest.mark.parametrize("method", METHODS)
@given(groups=arrays(bool, (3, 5)), properties=arrays(bool, (5, 4)))
def test_scores_are_finite(method, groups, properties):
    assert np.isfinite(compute_scores(method, groups, properties)).all()
