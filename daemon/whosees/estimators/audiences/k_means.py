"""APPGen's dynamic clustering of tags (section IV-B and appendix A)."""

import numpy as np

from whosees.estimators.audiences.photo_batch import Floats, Ints

_MAX_ITERATIONS = 10


def fit_discrete_k_means(similarity: Floats, cluster_count: int) -> tuple[Ints, Ints]:
    """Return the tag index of each cluster's centre, and each tag's cluster.

    `similarity` is (tags, tags), most frequent tag first. The paper starts from arbitrary tags. This uses
    farthest-first initialization, weighted by frequency, so that the result is deterministic.
    """
    similarity = similarity.copy()
    np.fill_diagonal(similarity, similarity.max() + 1e-6)
    centres, nearest = [0], similarity[0]
    frequency_weights = np.arange(1, len(similarity) + 1) ** -0.25
    max_similarity = similarity.max()
    while len(centres) < min(cluster_count, len(similarity)):
        centres.append(int(np.argmax((max_similarity - nearest) * frequency_weights)))
        nearest = np.maximum(nearest, similarity[centres[-1]])

    for _ in range(_MAX_ITERATIONS):
        labels = similarity[centres].argmax(axis=0)
        members = [np.flatnonzero(labels == cluster) for cluster in range(len(centres))]
        new_centres = [
            int(indices[similarity[np.ix_(indices, indices)].sum(axis=1).argmax()]) for indices in members
        ]
        if new_centres == centres:
            break
        centres = new_centres
    return np.array(centres), labels


def compute_cluster_means(values: Floats, labels: Ints) -> Floats:
    """Return the mean of `values` (tags,) in each cluster of `labels`. For sensitivities, equation 3."""
    return np.asarray(np.bincount(labels, values) / np.bincount(labels))


def find_nearest_cluster(similarity: Floats, labels: Ints) -> int:
    """Return the cluster of `labels` with the highest mean `similarity`: equation 2, which prints argmin."""
    return int(compute_cluster_means(similarity, labels).argmax())
