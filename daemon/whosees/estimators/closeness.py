"""Xu and Sun's four measures of how close a new object is to each group (section 4.2).

An object is a friend or a photo; its properties are features or tags.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import sparray
from scipy.special import entr

type Floats = NDArray[np.float64]


@dataclass(frozen=True)
class Counts:
    """Counts over the stored objects, for G groups and the P properties of the new object."""

    joint_counts: Floats  # (G, P) objects in the group that have the property
    property_counts: Floats  # (P,) objects that have the property, each at least 1
    sizes: Floats  # (G,) objects in the group
    object_count: int

    @property
    def conditional(self) -> Floats:
        """P(g | p), equations 4 and 7."""
        return self.joint_counts / self.property_counts


def count_cooccurrences(group_object: sparray, object_property: sparray, properties: list[int]) -> Counts:
    """Return the counts of the columns `properties` of `object_property` in the rows of `group_object`.

    Properties that no stored object has are omitted: P(g | p) is undefined for them.
    """
    columns = object_property[:, properties]
    property_counts = columns.sum(axis=0)
    joint_counts = (group_object @ columns).toarray()
    return Counts(
        joint_counts[:, property_counts > 0],
        property_counts[property_counts > 0],
        group_object.sum(axis=1),
        columns.shape[0],
    )


def _compute_entropy_terms(probability: Floats) -> Floats:
    """Return -p log2(p), elementwise."""
    return np.asarray(entr(probability) / np.log(2))


def _compute_binary_entropy(probability: Floats) -> Floats:
    return _compute_entropy_terms(probability) + _compute_entropy_terms(1 - probability)


def score_probability(counts: Counts) -> Floats:
    """Return the (G, P) terms of method 1, equation 8: P(g | p)."""
    return counts.conditional


def score_odds(counts: Counts) -> Floats:
    """Return the (G, P) terms of method 2, equation 10.

    It is undefined at P = 1, so at least half an object is counted outside the group.
    """
    return counts.joint_counts / np.maximum(counts.property_counts - counts.joint_counts, 0.5)


def score_mutual_information(counts: Counts) -> Floats:
    """Return the (G, P) terms of method 3, equation 14.

    At H(g) = 0 there is no uncertainty to reduce, so the weight is 0.
    """
    prior_entropy = _compute_binary_entropy(counts.sizes / max(counts.object_count, 1))[:, None]
    conditional_entropy = _compute_binary_entropy(counts.conditional)
    entropy_ratio = np.divide(
        conditional_entropy, prior_entropy, out=np.ones_like(conditional_entropy), where=prior_entropy > 0
    )
    return np.asarray((1 - entropy_ratio) * counts.conditional)


def score_entropy(counts: Counts) -> Floats:
    """Return the (G, P) terms of method 4, equation 16.

    Zero entropy is replaced by the entropy with half an object in another group.
    """
    entropy = _compute_entropy_terms(counts.conditional).sum(axis=0)
    min_entropy = _compute_binary_entropy(0.5 / (counts.property_counts + 0.5))
    return np.asarray(counts.conditional / np.where(entropy > 0, entropy, min_entropy))


METHODS: dict[str, Callable[[Counts], Floats]] = {
    "probability": score_probability,
    "odds": score_odds,
    "mutual-information": score_mutual_information,
    "entropy": score_entropy,
}


def compute_closeness(method: str, counts: Counts) -> Floats:
    """Return (G,) Close(o', g): the terms of `method`, a key of `METHODS`, summed over the properties."""
    return np.asarray(METHODS[method](counts).sum(axis=1))
