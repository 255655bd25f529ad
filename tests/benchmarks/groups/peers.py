"""Baselines for group suggestions. Each returns scores of shape (len(test_rows), labels.shape[1]).

Each has the best of a few settings, chosen on Facebook with other splits than those reported.
"""

import warnings

import numpy as np
from lightgbm import LGBMClassifier
from scipy.sparse import hstack
from sklearn.linear_model import LogisticRegression


def score_by_group_size(graph, train_rows, labels, test_rows):
    return np.tile(labels.mean(axis=0), (len(test_rows), 1))


def score_by_neighbour_vote(graph, train_rows, labels, test_rows):
    links = graph.links[test_rows][:, train_rows]
    return (links @ labels + 1e-3 * labels.mean(axis=0)) / (links.sum(axis=1)[:, None] + 1e-3)


def score_by_pagerank(graph, train_rows, labels, test_rows):
    """Personalised PageRank from a group's members, over that from all sorted friends."""
    start = np.zeros((len(graph.degrees), labels.shape[1] + 1))
    start[train_rows] = np.column_stack([labels, np.ones(len(train_rows))])
    rank = start
    for _ in range(10):
        rank = 0.7 * start + 0.3 * (graph.links @ rank) / graph.degrees.clip(1)[:, None]
    return (rank[test_rows, :-1] + 1e-9 * labels.mean(axis=0)) / (rank[test_rows, -1:] + 1e-9)


def _create_one_vs_rest(classifier):
    def score_groups(graph, train_rows, labels, test_rows):
        features = hstack([graph.features, graph.links], format="csr")
        with warnings.catch_warnings(action="ignore"):
            columns = [
                classifier.fit(features[train_rows], column).predict_proba(features[test_rows])[:, 1]
                if 0 < column.sum() < len(column)
                else np.full(len(test_rows), column.mean())
                for column in labels.T
            ]
        return np.column_stack(columns)

    return score_groups


PEERS = {
    "Largest group": score_by_group_size,
    "Neighbour vote": score_by_neighbour_vote,
    "PageRank": score_by_pagerank,
    "Logistic regression": _create_one_vs_rest(LogisticRegression(solver="liblinear")),
    "LightGBM": _create_one_vs_rest(
        LGBMClassifier(
            n_estimators=60,
            num_leaves=7,
            min_child_samples=3,
            reg_lambda=1,
            colsample_bytree=0.3,
            n_jobs=1,
            verbose=-1,
        )
    ),
}
