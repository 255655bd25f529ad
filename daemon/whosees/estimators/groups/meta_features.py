"""The scorer's input: meta-features of (friend, group) pairs that are comparable across accounts."""

import numpy as np
from scipy.sparse import csr_array

from whosees.estimators.groups.conditionals import ConditionalProbabilities
from whosees.estimators.groups.friend_graph import NOT_STORED, Bools, Floats, FriendBatch, compute_row_maxima
from whosees.estimators.groups.model import GroupModel

# Every value broadcasts to (Q, 1 + G). The names and their order must match those in scorer.json.
type MetaFeatures = dict[str, Floats]

# For these, the margin over the best other group is a meta-feature too.
MARGIN_FEATURES = (
    *("profile_ridge", "links_ridge", "community_ridge", "mixed_ridge", "population_ridge"),
    *("community_vote", "sorted_neighbor_fraction", "member_fraction", "feature_weighted_probability"),
    *("link_weighted_probability", "stumps_probability", "profile_nearest", "community_nearest"),
    *("profile_vote", "feature_mean_probability"),
)


class MetaFeatureExtractor:
    """Computes meta-features from a fitted `model`. Create a new one after every `model.partial_fit`."""

    def __init__(self, model: GroupModel) -> None:
        self.model = model
        graph = model.graph
        labels = graph.sparse_labels
        self._sizes = graph.sizes
        # The label columns that are scored: "no group", and every group with a member.
        self.columns = np.union1d(np.flatnonzero(self._sizes), [0])
        self._sorted_fraction = graph.sorted.sum() / graph.present.sum()
        self._neighbor_masks = np.column_stack([graph.sorted, graph.present, graph.labels])
        # Entry (a, b) estimates P(b | a) for two different groups.
        self._overlap = (labels.T @ labels).toarray() / (self._sizes[:, None] + 0.5)
        np.fill_diagonal(self._overlap, 0)
        self._mean_log_degree = np.log1p(graph.degrees[graph.present]).mean()
        self._conditionals = ConditionalProbabilities()
        self._conditionals.fit(graph.sorted_indicators, labels[graph.sorted])
        self._anchors_by_group = csr_array(model.sorted_ridge.targets.T)
        self._group_features = self._compute_group_features(labels)

    def transform(self, batch: FriendBatch) -> tuple[list[str], Floats]:
        """Return the names of the K meta-features, and their values for `batch`: (Q, len(columns), K)."""
        features = self._compute_features(batch)
        values = np.empty((len(features), len(batch), len(self._sizes)), np.float32)
        for index, feature in enumerate(features.values()):
            values[index] = feature
        values = values[:, :, self.columns]
        names = list(features)
        scores = values[[names.index(name) for name in MARGIN_FEATURES]]
        second_best, best = np.split(np.partition(scores, -2)[:, :, -2:], 2, axis=2)
        margins = scores - np.where(scores == best, second_best, best)
        names += [f"{name}_margin" for name in MARGIN_FEATURES]
        return names, np.vstack([values, margins]).transpose(1, 2, 0)

    def _compute_features(self, batch: FriendBatch) -> MetaFeatures:
        features = self._group_features | self._compute_ridge_features(batch)
        features |= self._compute_neighbor_features(batch)
        features |= self._conditionals.transform(batch.indicators)
        features |= self._compute_overlap_features(features["mixed_ridge"].clip(0, 1))
        return features | {
            "stumps_probability": self.model.stumps.predict_proba(batch.indicators),
            "mutuals_known": batch.mutuals_known[:, None].astype(np.float32),
            "is_stored": (batch.rows != NOT_STORED)[:, None].astype(np.float32),
        }

    def _compute_group_features(self, labels: csr_array) -> MetaFeatures:
        """Return what does not depend on the friend: group statistics, and leave-one-out (LOO) quality."""
        model, sizes = self.model, self._sizes
        targets, sorted_count = model.sorted_ridge.targets, model.graph.sorted.sum()
        loo_scores = model.sorted_ridge.solutions["mixed"].loo_scores
        is_top = (loo_scores == loo_scores.max(axis=1, keepdims=True)) & targets.any(axis=1, keepdims=True)
        population = model.population_ridge.solutions["mixed"]
        internal_link_counts = (model.graph.links @ labels).multiply(labels).sum(axis=0)
        return {f"{name}_r2": solution.loo_r2 for name, solution in model.sorted_ridge.solutions.items()} | {
            "loo_precision": ((is_top * targets).sum(axis=0) + 0.5) / (is_top.sum(axis=0) + 1),
            "member_loo_score": _compute_member_means(targets, loo_scores),
            "population_r2": population.loo_r2,
            "ungrouped_r2": population.loo_r2[:1],
            "population_member_loo_score": _compute_member_means(
                model.population_ridge.targets, population.loo_scores
            ),
            "stumps_log_error": model.stumps.log_error,
            "link_density": internal_link_counts / (sizes * (sizes - 1) + 0.5),
            "single_label_fraction": _compute_member_means(targets, targets.sum(axis=1, keepdims=True) == 1),
            "log_size": np.log1p(sizes),
            "base_rate": sizes / sorted_count,
            "is_no_group": np.eye(1, len(sizes))[0],
            "log_sorted_count": np.log([sorted_count]),
            "sorted_fraction": np.array([self._sorted_fraction]),
            "has_no_group_labels": sizes[:1].clip(0, 1),
        }

    def _compute_ridge_features(self, batch: FriendBatch) -> MetaFeatures:
        """Return the ridge scores, kernel-weighted votes, and the similarity of the nearest member."""
        ridge, population_ridge = self.model.sorted_ridge, self.model.population_ridge
        vectors = self.model.vectorizer.transform(batch)
        kernels = ridge.compute_kernels(vectors)
        features = {
            f"{name}_ridge": ridge.predict(name, kernels[name], batch.rows) for name in ridge.solutions
        }
        for name in ("profile", "community"):
            votes = kernels[name] ** 2 * kernels[name]
            total = votes.sum(axis=1, keepdims=True)
            features[f"{name}_vote"] = (votes @ ridge.targets + 1e-3 * ridge.target_means) / (total + 1e-3)
            features[f"{name}_nearest"] = compute_row_maxima(self._anchors_by_group, kernels[name].T).T
        scores = population_ridge.predict(
            "mixed", population_ridge.compute_kernels(vectors)["mixed"], batch.rows
        )
        return features | {"population_ridge": scores, "ungrouped_ridge": scores[:, :1]}

    def _compute_neighbor_features(self, batch: FriendBatch) -> MetaFeatures:
        """Return counts and smoothed fractions of every friend's neighbors in every group."""
        sorted_counts, degrees, member_counts = np.split(batch.links @ self._neighbor_masks, [1, 2], axis=1)
        return {
            "log_member_neighbors": np.log1p(member_counts),
            "sorted_neighbor_fraction": member_counts / (sorted_counts + 0.5),
            "member_fraction": member_counts / (self._sizes + 0.5),
            "neighbor_fraction": member_counts / (degrees + 0.5),
            "neighbor_label_coverage": (sorted_counts + 0.5 * self._sorted_fraction) / (degrees + 0.5),
            "log_degree": np.log1p(degrees),
            "relative_log_degree": np.log1p(degrees) - self._mean_log_degree,
        }

    def _compute_overlap_features(self, scores: Floats) -> MetaFeatures:
        """Return how the top three groups by `scores` nest in, contain, or exclude every other group."""
        top_columns = np.argsort(-scores, axis=1)[:, :3]
        weights = np.take_along_axis(scores, top_columns, axis=1)[:, :, None]
        superset, subset = self._overlap[top_columns], self._overlap.T[top_columns]
        is_other = top_columns[:, :, None] != np.arange(scores.shape[1])
        disjoint = (1 - np.maximum(superset, subset)) * is_other
        return {
            "superset_of_top": (weights * superset).max(axis=1),
            "subset_of_top": (weights * subset).max(axis=1),
            "disjoint_from_top": (weights * disjoint).max(axis=1),
            "expected_group_count": scores[:, 1:].sum(axis=1, keepdims=True),
            "max_score": scores[:, 1:].max(axis=1, keepdims=True),
        }


def _compute_member_means(labels: Floats, values: Floats | Bools) -> Floats:
    """Return the mean of `values` over the members of every column of `labels`, shrunk toward 0."""
    return np.asarray((labels * values).sum(axis=0) / (labels.sum(axis=0) + 0.5))
