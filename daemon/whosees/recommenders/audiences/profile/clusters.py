"""Describes an account's tag clusters."""

from collections.abc import Callable

import numpy as np

from whosees.features.card_matrix import to_sensitivity
from whosees.policy.labels import format_audience
from whosees.recommenders.audiences.context import SuggestionContext
from whosees.recommenders.audiences.estimate.tag_clusters import TagClusters
from whosees.recommenders.audiences.features.history import get_history
from whosees_schema.profile import Cluster, ClustersResponse


def prepare_clustering(context: SuggestionContext) -> tuple[object, Callable[[], TagClusters]]:
    """Return the cache dependencies, and a job for `summarize_clusters` that does not access the account."""
    history = get_history(context)
    feature_index = history.feature_index
    dependencies = feature_index, feature_index.revision, context.settings.measure
    words = context.account.cache.get_or_compute(
        prepare_clustering, dependencies, history.matrices.select_spellings
    )

    def fit_clusters() -> TagClusters:
        clustering = TagClusters()
        clustering.partial_fit(context, history, words)
        return clustering

    return dependencies, fit_clusters


def summarize_clusters(context: SuggestionContext, clustering: TagClusters) -> ClustersResponse:
    """Return the centre, tags, sensitivity and audience of each of `clustering`, most sensitive first."""
    history = get_history(context)
    if not clustering.tags:
        return ClustersResponse([])

    def describe_cluster(cluster: int) -> Cluster:
        probability = float(clustering.restricted[cluster])
        audience = clustering.get_audience(cluster, history, not context.can_be_public(probability))
        return Cluster(
            clustering.spellings[clustering.get_centre(cluster)],
            [
                clustering.spellings[clustering.tags[index]]
                for index in np.flatnonzero(clustering.labels == cluster)
            ],
            round(to_sensitivity(probability), 1),
            format_audience(audience, context.account),
        )

    return ClustersResponse(
        list(map(describe_cluster, np.argsort(-clustering.restricted, kind="stable").tolist()))
    )
