"""Tests whether something known about a friend, and not only a group's size, points to that group."""

import numpy as np

from whosees.estimators.groups.friend_graph import Bools, Floats, FriendBatch, FriendGraph

# A feature is evidence for a group from this z-score of its count among the members. Tuned on the
# even-numbered egos of the social circles data, against 1.
MIN_FEATURE_Z_SCORE = 2.0


def find_evidence(graph: FriendGraph, batch: FriendBatch) -> Bools:
    """Return a (Q, 1 + G) mask of the columns of `graph.labels` with evidence for every friend in `batch`.

    Evidence is a mutual friend in the group, or a feature that is overrepresented in the group relative to
    the sorted friends or to all friends.
    """
    columns = np.unique(batch.features.indices)
    friends_by_feature = graph.friends_by_feature[columns]
    member_counts = (friends_by_feature @ graph.sparse_labels).toarray()
    overrepresented = np.zeros(member_counts.shape, bool)
    for population in (graph.sorted, graph.present):
        base_rates = graph.sizes / max(int(population.sum()), 1)
        z_scores = compute_z_scores(member_counts, (friends_by_feature @ population)[:, None], base_rates)
        overrepresented |= z_scores >= MIN_FEATURE_Z_SCORE
    return np.asarray(batch.links @ graph.labels + batch.features[:, columns] @ overrepresented > 0)


def compute_z_scores(member_counts: Floats, feature_counts: Floats, base_rates: Floats | float) -> Floats:
    """Return the z-scores of `member_counts` under Binomial(`feature_counts`, `base_rates`), broadcast."""
    expected_counts = feature_counts * base_rates
    return np.asarray((member_counts - expected_counts) / np.sqrt(expected_counts * (1 - base_rates) + 1e-6))
