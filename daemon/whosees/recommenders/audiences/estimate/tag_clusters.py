"""APPGen's clustering of one account's tags, updated incrementally."""

import math
import statistics

import numpy as np

from whosees.estimators.audiences.k_means import (
    compute_cluster_means,
    find_nearest_cluster,
    fit_discrete_k_means,
)
from whosees.estimators.audiences.photo_batch import Floats, Ints
from whosees.policy.audience import Audience
from whosees.recommenders.audiences.context import SuggestionContext
from whosees.recommenders.audiences.features.history import History
from whosees.text.similarity import PhraseComparer

# The paper puts 914 tags in 50 clusters. Fewer tags get fewer clusters, by the square root.
_MAX_TAG_COUNT, _MAX_CLUSTER_COUNT = 914, 50
# A new tag joins its nearest cluster until the tags have grown by this share; then all are refitted.
_REFIT_SHARE = 0.2


class TagClusters:
    """`tags` are columns of the item-tag matrix, and `labels` their clusters.

    For each cluster, `centres` holds an index in `tags`, and `restricted` the mean P(restricted) of its tags.
    """

    def __init__(self) -> None:
        self.tags: list[int] = []
        self.labels: Ints = np.empty(0, np.intp)
        self.centres: Ints = np.empty(0, np.intp)
        self.spellings: list[str] = []  # by column of the item-tag matrix
        self._fitted_tag_count = 0
        self.history: History | None = None

    def partial_fit(self, context: SuggestionContext, history: History, words: list[str]) -> None:
        """Update the clusters to the most frequent tags of `history`. `words` spell each tag column."""
        self.history = history
        is_respelled = any(words[tag] != self.spellings[tag] for tag in self.tags)
        self.spellings = words
        use_counts = history.item_tag.sum(axis=0) * [bool(spelling) for spelling in words]
        frequent_tags = np.argsort(-use_counts, kind="stable")[
            : min(np.count_nonzero(use_counts), _MAX_TAG_COUNT)
        ].tolist()
        present = set(self.tags)
        new_tags = [tag for tag in frequent_tags if tag not in present]
        needs_refit = (
            len(self.tags) + len(new_tags) > self._fitted_tag_count * (1 + _REFIT_SHARE)
            or not use_counts[self.tags].all()
            or is_respelled
        )
        if needs_refit:
            self.tags, self._fitted_tag_count = frequent_tags, len(frequent_tags)
        else:
            new_labels = [
                find_nearest_cluster(self.comparer.compute_similarity(words[tag]), self.labels)
                for tag in new_tags
            ]
            self.tags, self.labels = (
                self.tags + new_tags,
                np.append(self.labels, np.array(new_labels, np.intp)),
            )
        if needs_refit or new_tags:
            self.comparer: PhraseComparer = context.create_comparer([words[tag] for tag in self.tags])
        if needs_refit and self.tags:
            similarity = self.comparer.compute_pairwise_similarity()
            cluster_count = math.ceil(_MAX_CLUSTER_COUNT * math.sqrt(len(self.tags) / _MAX_TAG_COUNT))
            self.centres, self.labels = fit_discrete_k_means(similarity, cluster_count)
        if self.tags:
            restricted_shares = (history.restricted @ history.item_tag)[self.tags] / use_counts[self.tags]
            self.restricted: Floats = compute_cluster_means(restricted_shares, self.labels)

    def find_cluster(self, column: int | None, words: str) -> int:
        """Return the cluster of the tag `column`, or if it has none, the cluster nearest to `words`."""
        if column in self.tags:
            return int(self.labels[self.tags.index(column)])
        return find_nearest_cluster(self.comparer.compute_similarity(words), self.labels)

    def get_centre(self, cluster: int) -> int:
        """Return the tag column of the centre of `cluster`."""
        return self.tags[int(self.centres[cluster])]

    def get_audience(self, cluster: int, history: History, restricted: bool) -> Audience:
        """Return the most frequent `restricted` or public audience of the centre, or else of `cluster`."""
        members = np.array(self.tags)[self.labels == cluster]
        for columns in ([self.get_centre(cluster)], members):
            indices = np.flatnonzero(
                history.tag_item[columns].sum(axis=0) * (history.restricted == restricted)
            )
            if len(indices):
                break
        return history.audiences[int(statistics.mode(history.audience_indices[indices[::-1]].tolist()))]


def fit_tag_clusters(context: SuggestionContext, history: History) -> TagClusters:
    """Return the account's cached clusters, fitted to `history`."""
    dependencies = context.lexicon.model, context.settings.measure
    clustering = context.account.cache.get_or_compute(
        (TagClusters, history.operation), dependencies, TagClusters
    )
    if clustering.history is not history:
        clustering.partial_fit(context, history, history.matrices.select_spellings())
    return clustering
