"""Community detection among friends, by modularity with the Leiden algorithm.

Traag, Waltman and van Eck, "From Louvain to Leiden: guaranteeing well-connected communities", 2019.
"""

import numpy as np
from scipy.sparse import block_array, csr_array, diags_array

from whosees.estimators.groups.friend_graph import FriendGraph, Ints

# Smaller communities are dropped. Chosen by judgement.
MIN_COMMUNITY_SIZE = 3
# A feature that a larger fraction of the friends has, such as a language, is ignored. Chosen by judgement.
MAX_FEATURE_FREQUENCY = 0.6


def find_communities(graph: FriendGraph, rows: Ints) -> list[Ints]:
    """Return the communities among the friends `rows` of `graph`, as arrays of rows, largest first.

    Features are nodes too. A friend's feature edges have a total weight of 1, the weight of one link, so
    they are decisive only for friends with few links.
    """
    if not len(rows):
        return []
    features = graph.features[rows]
    feature_counts = features.sum(axis=0)
    max_count = max(MAX_FEATURE_FREQUENCY * len(rows), MIN_COMMUNITY_SIZE)
    columns = np.flatnonzero((feature_counts > 1) & (feature_counts <= max_count))
    edges = features[:, columns] @ diags_array(np.log((len(rows) + 1) / feature_counts[columns]))
    edges = diags_array(1 / edges.sum(axis=1).clip(1e-9)) @ edges
    adjacency = block_array([[graph.links[rows][:, rows], edges], [edges.T, None]], format="csr")
    labels = partition_graph(adjacency)[: len(rows)]
    sizes = np.bincount(labels)
    labels_by_size = np.argsort(-sizes, kind="stable")
    return [rows[labels == label] for label in labels_by_size if sizes[label] >= MIN_COMMUNITY_SIZE]


def partition_graph(adjacency: csr_array) -> Ints:
    """Return the community index of every node of the symmetric, weighted `adjacency` matrix."""
    # Only drafts need the library, so a suggestion does not load it.
    from graspologic_native import leiden_csr

    node_count = adjacency.shape[0]
    if not adjacency.nnz:
        # `leiden_csr` requires at least one edge.
        return np.arange(node_count)
    _, labels = leiden_csr(
        adjacency.indptr.astype(np.int64),
        adjacency.indices.astype(np.int32),
        adjacency.data.astype(np.float64),
        node_count,
        seed=0,
    )
    return np.array([labels[node] for node in range(node_count)])
