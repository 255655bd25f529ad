"""Collaborative filtering over the visitor-item matrix (Xu and Sun, section 4.1.3).

The paper names the method but gives no formula. Neighbours are found by cosine, raised to a power so that
the nearest count most.
"""

import numpy as np
from scipy.sparse import csr_array

from whosees.estimators.audiences.photo_batch import Floats

# A neighbour's weight is its relative cosine to this power.
_SIMILARITY_EXPONENT = 8


def compute_visitor_similarity(visitor_item: csr_array, photo_mask: Floats) -> Floats:
    """Return the cosine of each row of `visitor_item` (visitors, photos) with `photo_mask` (photos,)."""
    sizes = np.diff(visitor_item.indptr)
    return np.asarray(visitor_item @ photo_mask / np.sqrt((sizes * photo_mask.sum()).clip(1)))


def score_photos_for_person(visitor_item: csr_array, similarity: Floats) -> Floats:
    """Return, for each photo, the share of visitors who may see it, weighted by `similarity` (visitors,)."""
    weights = (similarity / (similarity.max(initial=0) or 1)) ** _SIMILARITY_EXPONENT
    return np.asarray(weights @ visitor_item / (weights.sum() or 1))


def score_people_for_photo(visitor_item: csr_array, photo_similarity: Floats, selected: Floats) -> Floats:
    """Return, for each visitor, the weighted share of the photos that they may see.

    A photo's weight grows with the tag cosine `photo_similarity` (photos,), and with its overlap with the
    visitors already `selected` (visitors,). A small floor gives every photo a weight when none is similar.
    """
    weights = 0.001 + photo_similarity**2
    if selected.any():
        sizes = np.bincount(visitor_item.indices, minlength=visitor_item.shape[1])
        weights = weights * (0.001 + (selected @ visitor_item) ** 2 / (sizes * selected.sum()).clip(1))
    return np.asarray(visitor_item @ weights / (weights.sum() or 1))
