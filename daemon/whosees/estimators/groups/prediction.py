"""Computes group probabilities, and thresholds them to the set of recommended groups."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from whosees.estimators.closeness import Counts, compute_closeness
from whosees.estimators.groups.evidence import find_evidence
from whosees.estimators.groups.friend_graph import Bools, Floats, FriendBatch, FriendGraph, count_row_entries
from whosees.estimators.groups.meta_features import MetaFeatureExtractor
from whosees.estimators.groups.scorer import Scorer

# The top group is recommended from this probability, if it also exceeds "no group". Further groups need 0.5.
# Tuned on the social circles data: 0.4 costs up to one point of Hit@1, and 0.5 two.
MIN_RECOMMENDED_PROBABILITY = 0.35
# With fewer sorted friends, nothing is recommended: there is no pattern to generalize.
MIN_SORTED_FRIENDS = 2
# Having no mutual friends counts as input once this many sorted friends have none.
MIN_ISOLATED_FRIENDS = 10
# Friends per batch. It bounds memory: a (friend, group) pair takes several hundred floats.
PREDICTION_BATCH_SIZE = 48


@dataclass(frozen=True)
class GroupPrediction:
    """The prediction for Q friends. Columns are those of `FriendGraph.labels`."""

    probabilities: Floats  # (Q, 1 + G)
    recommended: Bools  # (Q, 1 + G), always false in column 0
    has_input: Bools  # (Q,) a feature, link or known isolation relates the friend to a sorted one

    @classmethod
    def from_parts(cls, parts: list[Self]) -> Self:
        """Return the row-wise concatenation of `parts`."""
        return cls(*map(np.concatenate, zip(*(vars(part).values() for part in parts), strict=True)))

    def compute_confidence(self, graph: FriendGraph) -> Floats:
        """Return (Q,) the highest probability among the labels in `graph`, "no group" included."""
        return np.asarray((self.probabilities * (graph.sizes > 0)).max(axis=1))


def predict_without_evidence(graph: FriendGraph, batch: FriendBatch) -> GroupPrediction:
    """Return "no group" with probability 1 for all of `batch`, for a `graph` without group members."""
    shape = len(batch), graph.labels.shape[1]
    probabilities = np.zeros(shape)
    probabilities[:, 0] = 1
    return GroupPrediction(probabilities, np.zeros(shape, dtype=bool), np.zeros(len(batch), dtype=bool))


def predict_probabilities(extractor: MetaFeatureExtractor, scorer: Scorer, batch: FriendBatch) -> Floats:
    """Return the (Q, 1 + G) probabilities of `scorer` for `batch`, from the meta-features of `extractor`."""
    graph = extractor.model.graph
    names, meta_features = extractor.transform(batch)
    assert names == scorer.feature_names, "meta-feature names differ from scorer.feature_names: retrain it"
    probabilities = np.zeros((len(batch), graph.labels.shape[1]))
    probabilities[:, extractor.columns] = scorer.predict_proba(meta_features)
    return probabilities


def select_groups(graph: FriendGraph, batch: FriendBatch, probabilities: Floats) -> GroupPrediction:
    """Return `probabilities` (Q, 1 + G) of the friends in `batch`, with the groups to recommend."""
    has_input = has_usable_input(graph, batch)
    group_probabilities = probabilities[:, 1:]
    maxima = group_probabilities.max(axis=1)
    has_recommendation = has_input & (maxima >= MIN_RECOMMENDED_PROBABILITY) & (maxima > probabilities[:, 0])
    recommended = np.zeros(probabilities.shape, dtype=bool)
    is_top = _mark_top_column(group_probabilities, graph.sizes[1:])
    recommended[:, 1:] = has_recommendation[:, None] & (is_top | (group_probabilities >= 0.5))
    return GroupPrediction(probabilities, recommended & find_evidence(graph, batch), has_input)


def _mark_top_column(scores: Floats, sizes: Floats) -> Bools:
    """Return a one-hot mask of the argmax of `scores` on its last axis. Ties go to the largest of `sizes`."""
    top = np.where(scores == scores.max(axis=-1, keepdims=True), sizes, -1).argmax(axis=-1, keepdims=True)
    return np.asarray(top == np.arange(len(sizes)))


def has_usable_input(graph: FriendGraph, batch: FriendBatch) -> Bools:
    """Return (Q,) whether a friend shares a feature with, or is within two links of, a sorted friend."""
    is_related = (batch.features @ graph.sorted_features > 0) | (batch.links @ graph.near_sorted > 0)
    # Known isolation is informative if some, but not all, of the sorted friends are isolated.
    if MIN_ISOLATED_FRIENDS <= np.count_nonzero(graph.isolated & graph.sorted) < graph.sorted.sum():
        is_related |= batch.mutuals_known & (count_row_entries(batch.links) == 0)
    return np.asarray(is_related & (graph.sorted.sum() >= MIN_SORTED_FRIENDS))


def predict_by_closeness(
    method: str, graph: FriendGraph, batch: FriendBatch
) -> tuple[GroupPrediction, Floats]:
    """Return the prediction of Xu and Sun's `method` for a `batch` of one, and its (1 + G,) closeness.

    The methods give no probabilities, so the normalized closeness is reported as one.
    """
    columns = batch.features.indices
    friends_by_feature = graph.friends_by_feature[columns[graph.sorted_features[columns]]]
    counts = Counts(
        (friends_by_feature @ graph.labels).T.astype(float),
        friends_by_feature @ graph.sorted.astype(float),
        graph.sizes.astype(float),
        int(graph.sorted.sum()),
    )
    closeness = compute_closeness(method, counts)
    total = closeness.clip(0).sum()
    recommended = _mark_top_column(closeness, graph.sizes) & (total > 0)
    recommended[0] = False
    probabilities = closeness.clip(0) / (total or 1)
    return GroupPrediction(probabilities[None], recommended[None], np.array([total > 0])), closeness
