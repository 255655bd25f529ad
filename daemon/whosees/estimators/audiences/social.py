"""APPGen's social-group analysis (section III-B), over the profile cards that the user imported."""

import numpy as np
from scipy.special import logit

from whosees.estimators.audiences.photo_batch import Floats, Ints

# The cards weigh as much as the prior once this many of them rate the photo's tags.
_CARDS_TO_MATCH_PRIOR = 2


def compute_profile_similarity(own: Floats, others: Floats) -> Floats:
    """Return equation 1 (K,) between the topic sensitivities `own` (T,) and the cards' `others` (K, T)."""
    return np.asarray(others @ own / (np.linalg.norm(others, axis=1) * np.linalg.norm(own)))


def find_nearest_cards(similarity: Floats, count: int) -> Ints:
    """Return the indices of the `count` cards with the highest `similarity`, best first."""
    return np.argsort(-similarity, kind="stable")[:count]


def compute_card_probabilities(probabilities: Floats) -> Floats:
    """Return each card's P(restricted) from its `probabilities` (K, tags), NaN where it lacks a tag.

    A probability far from 0.5 has more weight.
    """
    weights = np.nan_to_num((np.abs(probabilities - 0.5) + 0.05) ** 6)
    total = weights.sum(axis=1)
    return np.asarray(np.nansum(weights * probabilities, axis=1) / np.where(total > 0, total, np.nan))


def compute_prior_offsets(
    card_probabilities: Floats, similarity: Floats, prior: float
) -> tuple[float, Floats]:
    """Return the offset to the log-odds `prior`, and each card's deviation (K,) from the cards' mean.

    The mean of `card_probabilities` (K,) is weighted by `similarity` (K,). The deviations are features, so
    the history shows which cards the user resembles.
    """
    has_rating = ~np.isnan(card_probabilities)
    if not has_rating.any():
        return 0, np.zeros(len(card_probabilities))
    mean = np.average(card_probabilities[has_rating], weights=similarity[has_rating])
    card_weight = has_rating.sum() / (has_rating.sum() + _CARDS_TO_MATCH_PRIOR)
    deviations = np.nan_to_num(card_probabilities - mean) * 2 / np.sqrt(has_rating.sum())
    return card_weight * (logit(0.03 + 0.94 * mean) - prior), deviations
