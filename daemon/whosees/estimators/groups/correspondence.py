"""Predicts a friend's groups in one account from their groups in others, by ridge regression."""

from typing import NamedTuple

import numpy as np

from whosees.estimators.groups.friend_graph import Floats

# How many sorted friends the prior weighs. Set by hand.
_PRIOR_WEIGHT = 1.0


class GroupCorrespondence(NamedTuple):
    """`weights` (H, G) map the other accounts' groups to this one's.

    `explained` (G,) is the share of each group's membership that they account for, from 0 to 1.
    """

    weights: Floats
    explained: Floats

    def predict_proba(self, other_groups: Floats, own_probabilities: Floats) -> tuple[Floats, Floats]:
        """Return (Q, G) probabilities from `other_groups` (Q, H) alone, and joined with `own_probabilities`.

        The account's own estimate counts as far as the other accounts leave a group unexplained.
        """
        transferred = (other_groups @ self.weights).clip(0, 1)
        discounts = self.explained * transferred.max(axis=1, keepdims=True, initial=0)
        return transferred, np.maximum(transferred, own_probabilities * (1 - discounts))


def fit_correspondence(other_groups: Floats, labels: Floats, prior_weights: Floats) -> GroupCorrespondence:
    """Fit `labels` (n, G) to `other_groups` (n, H), both 0 or 1, shrinking toward `prior_weights` (H, G)."""
    gram = other_groups.T @ other_groups + _PRIOR_WEIGHT * np.eye(other_groups.shape[1])
    weights = np.linalg.solve(gram, other_groups.T @ labels + _PRIOR_WEIGHT * prior_weights)
    squared_errors = ((labels - other_groups @ weights) ** 2).sum(axis=0)
    explained = 1 - (squared_errors + _PRIOR_WEIGHT) / (labels.sum(axis=0) + _PRIOR_WEIGHT)
    return GroupCorrespondence(weights, explained.clip(0, 1))
