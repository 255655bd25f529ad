"""Similarity of friends, by profile features and by position in the graph.

Every kernel is a function of explicit vectors. It therefore stays positive definite when an older
vector is compared with a newer one, which allows a ridge regression to be updated instead of refitted.
"""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from whosees.estimators.groups.friend_graph import (
    NOT_STORED,
    Floats,
    FriendBatch,
    FriendGraph,
    Ints,
    count_row_entries,
)

# The two-hop vector is dense, so friends are hashed into at most this many columns.
TWO_HOP_DIMENSIONS = 2048


@dataclass
class FriendVectors:
    """The vectors that the kernels compare, one row per friend."""

    profile: csr_array  # IDF-weighted features, unit norm
    neighborhood: csr_array  # the friend and their neighbors, weighted by 1 / sqrt(degree + 1), unit norm
    links: csr_array  # neighbors, not normalized, since their number is informative too
    two_hop: Floats  # the weighted sum of the neighborhoods within the friend's neighborhood, unit norm
    log_degree: Floats

    @classmethod
    def create_empty(cls) -> Self:
        """Return vectors with no rows and no columns."""
        profile, neighborhood, links = (csr_array((0, 0), dtype=np.float32) for _ in range(3))
        return cls(profile, neighborhood, links, np.zeros((0, 0), np.float32), np.zeros(0, np.float32))

    def pad_to(self, row_count: int, template: FriendVectors) -> None:
        """Pad in place with zeros to `row_count` rows, and to the column counts of `template`."""
        for matrix, template_matrix in (
            (self.profile, template.profile),
            (self.neighborhood, template.neighborhood),
            (self.links, template.links),
        ):
            if matrix.shape != (row_count, template_matrix.shape[1]):
                matrix.resize(row_count, template_matrix.shape[1])
        self.two_hop = pad_array(self.two_hop, row_count, template.two_hop.shape[1])
        self.log_degree = pad_array(self.log_degree, row_count)

    def set_rows(self, rows: Ints, vectors: FriendVectors) -> None:
        """Overwrite the ascending `rows` with `vectors`, which must have the same column counts."""
        self.profile = _replace_rows(self.profile, rows, vectors.profile)
        self.neighborhood = _replace_rows(self.neighborhood, rows, vectors.neighborhood)
        self.links = _replace_rows(self.links, rows, vectors.links)
        self.two_hop[rows] = vectors.two_hop
        self.log_degree[rows] = vectors.log_degree


class FriendVectorizer:
    """Transforms friends to `FriendVectors`, with the feature frequencies and degrees of one graph."""

    def fit(self, graph: FriendGraph) -> Self:
        """Compute the weights and neighborhoods of `graph`, and return this vectorizer."""
        friend_count, degrees = len(graph.degrees), graph.degrees
        feature_counts = np.bincount(graph.features.indices, minlength=graph.features.shape[1]).clip(1)
        idf = np.log((friend_count + 1) / (feature_counts + 0.5))
        # Discount singletons: they match no other friend, and would dominate the norm of a long bio.
        self._feature_weights = (idf * np.sqrt(1 - 0.8 / feature_counts)).astype(np.float32)
        self._link_weight = np.float32(1 / np.sqrt(degrees.mean() + 1))
        # The extra last entry represents a friend who is not stored.
        self._degree_weights = 1 / np.sqrt(np.append(degrees, np.float32(0)) + 1)
        # Signed hashing: collisions in a column cancel in expectation.
        is_negative = np.random.default_rng(0).random(friend_count + 1) < 0.5
        self._signs = np.where(is_negative, -1, 1).astype(np.float32)
        neighborhoods = self._build_neighborhoods(graph.links, np.arange(friend_count))
        values = neighborhoods.data * self._signs.take(neighborhoods.indices)
        self._hashed_neighborhoods = csr_array(
            (values, neighborhoods.indices % TWO_HOP_DIMENSIONS, neighborhoods.indptr),
            shape=(friend_count, min(TWO_HOP_DIMENSIONS, 64 * (friend_count // 64 + 1))),
        )
        return self

    def transform(self, batch: FriendBatch) -> FriendVectors:
        """Return the vectors of the friends in `batch`."""
        links, degrees = batch.links, count_row_entries(batch.links)
        neighborhood = self._build_neighborhoods(links, batch.rows)
        weighted_links = _replace_values(links, self._degree_weights[links.indices])
        two_hop = (weighted_links @ self._hashed_neighborhoods).toarray()
        entry_rows = np.repeat(np.arange(len(batch)), np.diff(neighborhood.indptr))
        own_values = neighborhood.data * self._signs[neighborhood.indices] / np.sqrt(degrees + 1)[entry_rows]
        np.add.at(two_hop, (entry_rows, neighborhood.indices % TWO_HOP_DIMENSIONS), own_values)
        profile = _replace_values(batch.features, self._feature_weights[batch.features.indices])
        return FriendVectors(
            profile=_normalize_rows(profile),
            neighborhood=neighborhood,
            links=_replace_values(links, links.data * self._link_weight),
            two_hop=two_hop / np.linalg.norm(two_hop, axis=1, keepdims=True).clip(1e-9),
            log_degree=np.log1p(degrees),
        )

    def _build_neighborhoods(self, links: csr_array, rows: Ints) -> csr_array:
        """Return (Q, n + 1): `links` plus a self-loop at each of `rows`, degree-weighted, with unit norm."""
        friend_count, starts = links.shape[1], links.indptr[:-1]
        columns = np.insert(links.indices, starts, np.where(rows == NOT_STORED, friend_count, rows))
        own_weights = 1 / np.sqrt(count_row_entries(links) + 1)
        weights = np.insert(self._degree_weights.take(links.indices), starts, own_weights)
        indptr = links.indptr + np.arange(len(rows) + 1, dtype=links.indptr.dtype)
        return _normalize_rows(csr_array((weights, columns, indptr), shape=(len(rows), friend_count + 1)))


def compute_kernels(anchors: FriendVectors, queries: FriendVectors) -> dict[str, Floats]:
    """Return every kernel by name, as a matrix of shape (rows of `queries`, rows of `anchors`)."""
    profile = _compute_dot_products(queries.profile, anchors.profile)
    neighborhood = _compute_dot_products(queries.neighborhood, anchors.neighborhood)
    two_hop = queries.two_hop @ anchors.two_hop.T
    community = np.exp(3 * (two_hop - 1))
    degree_similarity = np.exp(-2 * (queries.log_degree[:, None] - anchors.log_degree) ** 2)
    links = _compute_dot_products(queries.links, anchors.links) + 0.3 * degree_similarity
    mixed = (profile + neighborhood + links) / 2 + (two_hop + community) / 3
    return {"profile": profile, "links": links, "community": community, "mixed": mixed}


def _compute_dot_products(queries: csr_array, anchors: csr_array) -> Floats:
    """Return the dense `queries @ anchors.T`. Densifying `queries` first is much faster while it is small."""
    if queries.shape[0] * queries.shape[1] <= 2**19:
        return np.asarray(anchors @ queries.toarray().T).T
    return np.asarray((queries @ anchors.T).toarray())


def pad_array(array: NDArray[Any], *shape: int) -> NDArray[Any]:
    """Return `array` with zeros appended up to `shape`, or `array` itself if it has that shape."""
    if array.shape == shape:
        return array
    return np.pad(array, [(0, new - old) for old, new in zip(array.shape, shape, strict=True)])


def _replace_rows(matrix: csr_array, rows: Ints, new: csr_array) -> csr_array:
    """Return `matrix` with `new` at the ascending `rows`. scipy's indexing takes several times as long."""
    kept_starts, kept_ends = [0, *matrix.indptr[rows + 1].tolist()], [*matrix.indptr[rows].tolist(), None]
    new_bounds = new.indptr.tolist()
    spans = list(zip(kept_starts, kept_ends, new_bounds, [*new_bounds[1:], None], strict=True))
    data, indices = (
        np.concatenate([part for a, b, c, d in spans for part in (old_entries[a:b], new_entries[c:d])])
        for old_entries, new_entries in ((matrix.data, new.data), (matrix.indices, new.indices))
    )
    lengths = np.diff(matrix.indptr, prepend=matrix.indptr[:1])
    lengths[rows + 1] = np.diff(new.indptr)
    return csr_array((data, indices, lengths.cumsum(dtype=indices.dtype)), shape=matrix.shape)


def _replace_values(matrix: csr_array, values: Floats) -> csr_array:
    """Return a matrix with the sparsity pattern of `matrix` and the entries `values`."""
    return csr_array((values, matrix.indices, matrix.indptr), shape=matrix.shape)


def _normalize_rows(matrix: csr_array) -> csr_array:
    """Scale every row of `matrix` to unit L2 norm in place, and return it."""
    lengths = np.diff(matrix.indptr)
    squared_norms = np.add.reduceat(matrix.data**2, matrix.indptr[:-1][lengths > 0])
    matrix.data /= np.repeat(np.sqrt(squared_norms), lengths[lengths > 0])
    return matrix
