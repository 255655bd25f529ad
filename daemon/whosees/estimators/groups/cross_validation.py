"""Out-of-fold predictions for friends who are already in a group."""

from collections import defaultdict
from collections.abc import Callable, Generator
from dataclasses import replace
from functools import cache

import numpy as np

from whosees.estimators.groups.friend_graph import (
    Bools,
    Floats,
    FriendBatch,
    FriendGraph,
    Ints,
    mask_rows,
    split_into_chunks,
)
from whosees.estimators.groups.meta_features import MetaFeatureExtractor
from whosees.estimators.groups.missing_inputs import ALL_INPUTS, InputCoverage, InputSet
from whosees.estimators.groups.model import GroupModel
from whosees.estimators.groups.prediction import (
    PREDICTION_BATCH_SIZE,
    has_usable_input,
    predict_probabilities,
)
from whosees.estimators.groups.scorer import Scorer

FOLD_COUNT = 5
# Neighbors in one's own group that a majority needs. Chosen by judgement.
MIN_IN_GROUP_NEIGHBORS = 3


class CrossValidation:
    """Fills `probabilities` (n, 1 + G) by `scorer`, each from a fit to `graph` without that friend's labels.

    Rows stay zero for friends in no group, with an in-group neighbor majority, or without usable input.
    Another thread may read `probabilities` and `pending_count`, the rows still to fill, during `run_folds`.

    `is_detail` is as in `InputCoverage`. `find_outliers(graph, rows, probabilities)` returns a mask of the
    `rows` whose `probabilities` contradict their labels.
    """

    def __init__(
        self,
        graph: FriendGraph,
        is_detail: Bools,
        scorer: Scorer,
        find_outliers: Callable[[FriendGraph, Ints, Floats], Bools],
    ) -> None:
        self._graph, self._is_detail = graph, is_detail
        self._scorer, self._find_outliers = scorer, find_outliers
        self.probabilities: Floats = np.zeros(graph.labels.shape, np.float32)
        rows = np.zeros(0, dtype=int)
        if graph.grouped.sum() >= FOLD_COUNT:
            rows = np.flatnonzero(graph.grouped & ~_has_neighbor_majority(graph))
        # Stratified by group, so that no fold holds out all of a small one.
        self._rows = rows[np.argsort(graph.labels[rows].argmax(axis=1), kind="stable")]
        self.pending_count = len(rows)

    def run_folds(self) -> Generator[float, None, Floats]:
        """Fill and return `probabilities`. Yields the progress from 0 to 1 after each batch."""
        graph, rows, models = self._graph, self._rows, defaultdict[InputSet, GroupModel](GroupModel)
        self.pending_count = len(rows)
        for fold in range(min(FOLD_COUNT, len(rows))):
            test_rows = rows[fold::FOLD_COUNT]
            is_training = ~np.isin(np.arange(len(self.probabilities)), test_rows)
            training_graph = replace(graph, members=mask_rows(graph.members, is_training))
            yield from self._run_fold(InputCoverage(training_graph, self._is_detail), models, test_rows)
        return self.probabilities

    def _run_fold(
        self, coverage: InputCoverage, models: dict[InputSet, GroupModel], test_rows: Ints
    ) -> Generator[float]:
        """Predict `test_rows`, after updating those of `models` that are needed to `coverage.graph`."""

        @cache
        def fit_model(inputs: InputSet) -> MetaFeatureExtractor:
            models[inputs].partial_fit(coverage.mask_graph(inputs), changed_rows=test_rows[:0])
            return MetaFeatureExtractor(models[inputs])

        def predict(inputs: InputSet, part: FriendBatch) -> Floats:
            return predict_probabilities(fit_model(inputs), self._scorer, part)

        for rows in split_into_chunks(test_rows, PREDICTION_BATCH_SIZE):
            batch = self._graph.select_friends(rows)
            probabilities = predict(ALL_INPUTS, batch) * has_usable_input(coverage.graph, batch)[:, None]
            # The model on all inputs takes an unread profile for an empty one. Only its outliers are
            # predicted again without that bias, since each further model costs as much as the first.
            if len(outliers := np.flatnonzero(self._find_outliers(self._graph, rows, probabilities))):
                probabilities[outliers] = coverage.predict_proba(batch.select_friends(outliers), predict)
            self.probabilities[rows] = probabilities
            self.pending_count -= len(rows)
            yield 1 - self.pending_count / len(self._rows)


def _has_neighbor_majority(graph: FriendGraph) -> Bools:
    """Return (n,) whether over half of a friend's sorted neighbors are in one of the friend's own groups."""
    in_group_counts = (graph.links @ graph.members).multiply(graph.members).max(axis=1).toarray()
    sorted_counts = graph.links @ (1.0 * graph.sorted)
    return np.asarray((in_group_counts >= MIN_IN_GROUP_NEIGHBORS) & (2 * in_group_counts > sorted_counts))
