"""Keeps it from counting as evidence whether a profile, or a list of mutual friends, was read.

The base estimators treat an unread profile as an empty one. Users open profiles selectively, so "was read"
correlates with the groups. Predictions therefore also use models that are fitted without one or both inputs.
"""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from whosees.estimators.groups.evidence import compute_z_scores
from whosees.estimators.groups.friend_graph import Bools, Floats, FriendBatch, FriendGraph, count_row_entries

# A group is under-read if its read members are at most this fraction of what the rate among all sorted
# friends gives, and their count has at most this z-score. Both were chosen by judgement.
MAX_UNDER_READ_RATIO = 0.5
MAX_UNDER_READ_Z_SCORE = -1.5


class InputSet(NamedTuple):
    """The inputs of one model, besides the features that friend lists show."""

    has_profiles: bool
    has_links: bool


ALL_INPUTS = InputSet(True, True)


class InputCoverage:
    """Which inputs were read for the friends of `graph`. `is_detail` (F,) marks profile features."""

    def __init__(self, graph: FriendGraph, is_detail: Bools) -> None:
        self.graph, self._is_detail = graph, is_detail
        has_profile = np.asarray(graph.features @ is_detail > 0)
        self._is_available = np.array([has_profile.any(), graph.mutuals_known.any()])
        # (2, 1 + G), in the order of `InputSet`.
        self._is_under_read = np.array(
            [self._find_under_read(has_profile), self._find_under_read(graph.mutuals_known)]
        )

    def mask_graph(self, inputs: InputSet) -> FriendGraph:
        """Return `graph` with only `inputs`."""
        graph = self.graph
        if not inputs.has_profiles:
            graph = replace(graph, features=self._drop_details(graph.features))
        if not inputs.has_links:
            no_links = csr_array(graph.links.shape, dtype=np.float32)
            graph = replace(graph, links=no_links, mutuals_known=np.zeros_like(graph.mutuals_known))
        return graph

    def predict_proba(self, batch: FriendBatch, predict: Callable[[InputSet, FriendBatch], Floats]) -> Floats:
        """Return (Q, 1 + G) probabilities of `batch`. `predict` gives those of the model on an `InputSet`.

        A friend is predicted without the inputs that were not read for them. A model with an input for which
        some groups are under-read cannot score those groups, so it is mixed with the model without that
        input, which is weighted by the share of its probability that goes to them.
        """
        has_links = batch.mutuals_known | (count_row_entries(batch.links) > 0)
        is_used = np.column_stack([batch.features @ self._is_detail > 0, has_links]) | ~self._is_available
        probabilities = np.zeros((len(batch), len(self.graph.sizes)))
        for used in np.unique(is_used, axis=0):
            indices = np.flatnonzero((is_used == used).all(axis=1))
            part = batch if len(indices) == len(batch) else batch.select_friends(indices)
            probabilities[indices] = predict(InputSet(*used.tolist()), part)
            is_under_read = self._is_under_read & used[:, None]
            if is_under_read.any():
                inputs = InputSet(*(used & ~is_under_read.any(axis=1)).tolist())
                features = part.features if inputs.has_profiles else self._drop_details(part.features)
                reduced = predict(inputs, replace(part, features=features))
                scores = reduced * (self.graph.sizes > 0)
                weights = (scores @ is_under_read.any(axis=0) / scores.sum(axis=1).clip(1e-9))[:, None]
                probabilities[indices] = weights * reduced + (1 - weights) * probabilities[indices]
        return probabilities

    def _find_under_read(self, is_read: Bools) -> Bools:
        """Return (1 + G,) whether far fewer members than expected are in `is_read` (n,)."""
        graph = self.graph
        rate, read_counts = float(is_read[graph.sorted].mean()), is_read @ graph.labels
        is_low = read_counts < MAX_UNDER_READ_RATIO * rate * graph.sizes
        is_significant = compute_z_scores(read_counts, graph.sizes, rate) <= MAX_UNDER_READ_Z_SCORE
        # A small group is never significant by itself, but is affected by the same selection.
        return np.asarray(is_low & (is_low & is_significant).any())

    def _drop_details(self, features: csr_array) -> csr_array:
        kept = features.copy()
        kept.data[self._is_detail[kept.indices]] = 0
        kept.eliminate_zeros()
        return kept
