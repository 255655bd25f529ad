"""The base estimators of one account, fitted incrementally."""

import numpy as np

from whosees.estimators.groups.friend_graph import Floats, FriendGraph, Ints
from whosees.estimators.groups.kernels import FriendVectorizer, pad_array
from whosees.estimators.groups.ridge import OnlineKernelRidge
from whosees.estimators.groups.stumps import BoostedStumps

# Training samples of the two ridge regressions. They bound the dense matrices, whatever the number of
# friends. The conditional probabilities and neighbor counts use every friend.
MAX_SORTED_ANCHORS = 1500
MAX_POPULATION_ANCHORS = 1000
# All stumps are refitted once this fraction of the sorted friends has changed.
MAX_STALE_FRACTION = 0.02
# One group's stumps are refitted once this fraction of its members has changed.
MAX_GROUP_STALE_FRACTION = 0.05


class GroupModel:
    """The estimators that `MetaFeatureExtractor` reads. Their outputs are columns of `FriendGraph.labels`."""

    def __init__(self) -> None:
        self.sorted_ridge = OnlineKernelRidge(("profile", "links", "community", "mixed"), penalty=0.5)
        # Labels unsorted friends "no group", to learn in which regions of the graph the user uses groups.
        self.population_ridge = OnlineKernelRidge(("mixed",), penalty=1)
        self.stumps = BoostedStumps()
        self._previous_labels: Floats = np.zeros((0, 0))
        self._stale_count = 0
        self._group_stale_counts: Floats = np.zeros(0)

    def partial_fit(self, graph: FriendGraph, changed_rows: Ints) -> None:
        """Update the estimators to `graph`, in which at least one friend must be in a group.

        `changed_rows` are the friends whose features or links differ from those in the previous graph.
        """
        self.graph, self.vectorizer = graph, FriendVectorizer().fit(graph)
        labels, sorted_rows = graph.labels, np.flatnonzero(graph.sorted)
        # A friend gets the same key on every call, so that the samples are stable.
        sampling_keys = np.random.default_rng(0).random(len(labels))

        anchor_rows = _sample_by_group(sorted_rows, labels, sampling_keys)
        self.sorted_ridge.partial_fit(graph, self.vectorizer, labels, anchor_rows, changed_rows)

        present_rows = np.flatnonzero(graph.present)
        population_rows = present_rows[np.argsort(sampling_keys[present_rows])[:MAX_POPULATION_ANCHORS]]
        targets = np.column_stack([graph.present & ~graph.grouped, labels[:, 1:]])
        self.population_ridge.partial_fit(graph, self.vectorizer, targets, population_rows, changed_rows)

        if len(columns := self._pop_stale_columns(labels, changed_rows)):
            anchor_indicators = graph.sorted_indicators[np.searchsorted(sorted_rows, anchor_rows)]
            self.stumps.partial_fit(anchor_indicators, labels[anchor_rows], columns)

    def _pop_stale_columns(self, labels: Floats, changed_rows: Ints) -> Ints:
        """Count the changes. Return the columns whose stumps need a refit, and reset their counts."""
        is_changed = pad_array(self._previous_labels, *labels.shape) != labels
        is_changed[changed_rows] |= labels[changed_rows] > 0
        self._group_stale_counts = pad_array(self._group_stale_counts, labels.shape[1]) + is_changed.sum(
            axis=0
        )
        is_stale = self._group_stale_counts > MAX_GROUP_STALE_FRACTION * self.graph.sizes
        is_stale[self._previous_labels.shape[1] :] = True
        self._previous_labels = labels
        self._stale_count += int(is_changed.any(axis=1).sum())
        if self._stale_count > MAX_STALE_FRACTION * self.graph.sorted.sum():
            self._stale_count, is_stale[:] = 0, True
        self._group_stale_counts[is_stale] = 0
        return np.flatnonzero(is_stale)


def _sample_by_group(rows: Ints, labels: Floats, sampling_keys: Floats) -> Ints:
    """Return at most `MAX_SORTED_ANCHORS` of `rows`, ascending, weighted by 1 / sqrt(smallest group size)."""
    if len(rows) <= MAX_SORTED_ANCHORS:
        return rows
    weights = (labels[rows] / np.sqrt(labels.sum(axis=0).clip(1))).max(axis=1)
    sample: Ints = rows[np.argsort(sampling_keys[rows] / weights)[:MAX_SORTED_ANCHORS]]
    return np.sort(sample)
