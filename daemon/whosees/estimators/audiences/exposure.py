"""Estimates which past photos reach more people than the user's other photos predict."""

import numpy as np
from scipy.special import expit, logit

from whosees.estimators.audiences.logistic_regression import predict_out_of_fold
from whosees.estimators.audiences.photo_batch import Floats, Ints, PhotoBatch

# The prior covers only public against restricted. Any other level needs this many narrower photos.
_MIN_NARROWER_COUNT = 5
# The log-odds that an approved photo subtracts from an identical photo.
_APPROVAL_DISCOUNT = 2.0


def estimate_overexposure(items: PhotoBatch, rows: Ints, levels: Ints, public_level: int) -> Floats:
    """Return the out-of-fold probability that each of the `rows` of `items` belongs at a lower level.

    `levels` (rows,) rank each photo's reach, from 0 to `public_level`.
    """
    probabilities = np.zeros(len(rows))
    for level in range(1, public_level + 1):
        mask = levels <= level
        narrower = levels[mask] < level
        if not narrower.all() and (level == public_level or narrower.sum() >= _MIN_NARROWER_COUNT):
            probabilities[levels == level] = predict_out_of_fold(items[rows[mask]], narrower)[~narrower]
    return probabilities


def discount_by_similarity(probabilities: Floats, photos: PhotoBatch, approved: PhotoBatch) -> Floats:
    """Return the `probabilities` of `photos`, lowered by similarity to the nearest `approved` photo."""
    shared = (photos.terms @ approved.terms.T).toarray()
    term_cosines = shared / np.sqrt(np.outer(photos.sizes.clip(1), approved.sizes.clip(1)))
    embedding_scores = (photos.vectors @ approved.vectors.T).clip(0) ** 4
    image_scores = (photos.get_image_vectors() @ approved.get_image_vectors().T).clip(0) ** 2
    # The same words on a different image make a different photo.
    similarity = np.where(
        np.outer(photos.has_image, approved.has_image),
        image_scores,
        np.maximum(term_cosines, embedding_scores),
    ).max(axis=1, initial=0)
    return np.asarray(expit(logit(probabilities.clip(0, 0.99)) - _APPROVAL_DISCOUNT * similarity))
