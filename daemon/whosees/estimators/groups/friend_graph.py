"""The estimators' input: n friends, their F profile features, their friendships, and G groups."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, diags_array, hstack

type Floats = NDArray[np.floating[Any]]
type Ints = NDArray[np.integer[Any]]
type Bools = NDArray[np.bool_]

# The row of a friend who is not in the graph.
NOT_STORED = -1


@dataclass(frozen=True)
class FriendBatch:
    """Q friends to transform or predict."""

    rows: Ints  # (Q,) rows in the graph, or NOT_STORED
    features: csr_array  # (Q, F)
    links: csr_array  # (Q, n) mutual friends
    mutuals_known: Bools  # (Q,) their own list of mutual friends was observed, so a missing link is evidence

    def __len__(self) -> int:
        return len(self.rows)

    def select_friends(self, indices: Ints) -> FriendBatch:
        """Return the friends at `indices` of this batch."""
        return FriendBatch(
            self.rows[indices], self.features[indices], self.links[indices], self.mutuals_known[indices]
        )

    @cached_property
    def indicators(self) -> csr_array:
        """(Q, 2 max(F, n)) features in even columns and links in odd ones, so growth moves no column."""
        features, links = self.features, self.links
        shape = (len(self), 2 * max(features.shape[1], links.shape[1]))
        insert_offsets = np.repeat(features.indptr[1:], np.diff(links.indptr))
        columns = np.insert(2 * features.indices, insert_offsets, 2 * links.indices + 1)
        return csr_array((np.ones(len(columns), np.float32), columns, features.indptr + links.indptr), shape)


@dataclass(frozen=True)
class FriendGraph:
    """All matrices are binary, in float32. Later graphs of one account keep the row and column indices."""

    features: csr_array  # (n, F)
    links: csr_array  # (n, n) symmetric, with an empty diagonal
    mutuals_known: Bools  # (n,) as in FriendBatch
    present: Bools  # (n,) false for a former friend, and for an id that is only referenced
    members: csr_array  # (n, G)
    no_group: Bools  # (n,) the user chose to leave the friend out of every group

    def select_friends(self, rows: Ints) -> FriendBatch:
        """Return the friends in `rows` as a batch."""
        return FriendBatch(rows, self.features[rows], self.links[rows], self.mutuals_known[rows])

    @cached_property
    def degrees(self) -> Floats:
        """(n,) number of links."""
        return count_row_entries(self.links)

    @cached_property
    def friends_by_feature(self) -> csr_array:
        """(F, n) the transpose of `features`."""
        return self.features.T.tocsr()

    @cached_property
    def grouped(self) -> Bools:
        """(n,) is in at least one group."""
        return count_row_entries(self.members) > 0

    @cached_property
    def sorted(self) -> Bools:
        """(n,) has a label: a group, or `no_group`."""
        return self.grouped | self.no_group

    @cached_property
    def unsorted(self) -> Bools:
        """(n,) is present and has no label."""
        return self.present & ~self.sorted

    @cached_property
    def isolated(self) -> Bools:
        """(n,) is known to have no mutual friends."""
        return np.asarray(self.mutuals_known & (self.degrees == 0))

    @cached_property
    def sorted_features(self) -> Bools:
        """(F,) at least one sorted friend has the feature."""
        return np.asarray(self.sorted @ self.features > 0)

    @cached_property
    def sorted_indicators(self) -> csr_array:
        """`FriendBatch.indicators` of the sorted friends, in row order."""
        return self.select_friends(np.flatnonzero(self.sorted)).indicators

    @cached_property
    def near_sorted(self) -> Bools:
        """(n,) is sorted, or linked to a sorted friend."""
        return np.asarray(self.sorted | (self.links @ self.sorted > 0))

    @cached_property
    def labels(self) -> Floats:
        """(n, 1 + G) "no group", then every group. An unsorted friend's row is zero."""
        return np.asarray(self.sparse_labels.toarray())

    @cached_property
    def sparse_labels(self) -> csr_array:
        """`labels` in CSR format."""
        no_group_column = csr_array((self.no_group & ~self.grouped)[:, None], dtype=np.float32)
        return hstack([no_group_column, self.members], format="csr")

    @cached_property
    def sizes(self) -> Floats:
        """(1 + G,) the column sums of `labels`."""
        return np.asarray(self.labels.sum(axis=0))


def count_row_entries(matrix: csr_array) -> Floats:
    """Return the number of stored entries in every row of `matrix`."""
    return np.asarray(np.diff(matrix.indptr), dtype=np.float32)


def get_dense_rows(matrix: csr_array, rows: Ints) -> Floats:
    """Return `matrix[rows].toarray()`, without scipy's validation, which dominates for a few rows."""
    starts = matrix.indptr[rows]
    lengths = matrix.indptr[rows + 1] - starts
    offsets = np.repeat(starts - np.cumsum(lengths) + lengths, lengths) + np.arange(lengths.sum())
    dense = np.zeros((len(rows), matrix.shape[1]), np.float32)
    dense[np.repeat(np.arange(len(rows)), lengths), matrix.indices[offsets]] = matrix.data[offsets]
    return dense


def compute_row_maxima(pattern: csr_array, values: Floats) -> Floats:
    """Return (R, K): per row of `pattern` (R, C), the maximum of `values` (C, K) over its entries, or 0."""
    maxima = np.zeros((pattern.shape[0], values.shape[1]), np.float32)
    is_nonempty = count_row_entries(pattern) > 0
    maxima[is_nonempty] = np.maximum.reduceat(values[pattern.indices], pattern.indptr[:-1][is_nonempty])
    return maxima


def mask_rows(matrix: csr_array, mask: Bools) -> csr_array:
    """Return a copy of `matrix` whose rows are empty where `mask` is false."""
    return diags_array(mask.astype(np.float32)).tocsr() @ matrix


def split_into_chunks(rows: Ints, size: int = 256) -> list[Ints]:
    """Return `rows` in consecutive chunks of at most `size`, to bound the dense arrays made per chunk."""
    return [rows[start : start + size] for start in range(0, len(rows), size)]
