"""An account's friends and groups as matrices: Xu and Sun's two, and the friendship graph."""

import re

import numpy as np
from scipy.sparse import csr_array

from whosees.estimators.groups.friend_graph import (
    NOT_STORED,
    Bools,
    FriendBatch,
    FriendGraph,
    Ints,
    mask_rows,
)
from whosees.features.incidence import Axis, IncidenceMatrix
from whosees.store.account import Account
from whosees.store.table import INITIAL_REVISION
from whosees.text.friend_features import SURNAME, extract_friend_features
from whosees_schema.observation import Friend

# A field that this fraction of the friends has is taken to come from friend lists. Chosen by judgement.
MIN_LISTED_FIELD_FRACTION = 0.9
_FIELD_SEPARATOR = re.compile("[=~]")


class FriendMatrices:
    """Updated incrementally. Removed friends, and removed or automatic groups, have empty rows."""

    def __init__(self, account: Account) -> None:
        self._account = account
        self.groups, self.friends, self.features = Axis(), Axis(), Axis()
        self._members = IncidenceMatrix(self.groups, self.friends, np.float32)
        self._features = IncidenceMatrix(self.friends, self.features, np.float32)
        self._mutuals = IncidenceMatrix(self.friends, self.friends, np.float32)
        self._fields = Axis()
        self._field_by_feature: Ints = np.zeros(0, dtype=int)
        self._records: dict[int, Friend] = {}
        self._friends_revision = self._groups_revision = INITIAL_REVISION
        self._graph: FriendGraph | None = None
        self._changed_rows: set[int] = set()
        self.gone_rows: frozenset[int] = frozenset()

    @property
    def group_visitor(self) -> csr_array:
        """(G, n) Xu and Sun's group-visitor matrix."""
        return self.graph.members.T.tocsr()

    @property
    def visitor_feature(self) -> csr_array:
        """(n, F) Xu and Sun's visitor-feature matrix."""
        return self.graph.features

    def apply_changes(self) -> None:
        """Read the friends and groups that changed since the last call."""
        friends, groups = self._account.friends, self._account.groups
        if (self._friends_revision, self._groups_revision) == (friends.revision, groups.revision):
            return
        changed_friends = friends.list_changed_records(self._friends_revision)
        rows = [self.friends.add(friend.id) for friend in changed_friends]
        for row, friend in zip(rows, changed_friends, strict=True):
            if row not in self._records or _get_model_inputs(self._records[row]) != _get_model_inputs(friend):
                self._features.set_row(friend.id, () if friend.gone else extract_friend_features(friend))
                self._mutuals.set_row(friend.id, (id_ for id_ in friend.mutuals or () if id_ != friend.id))
                self._changed_rows.add(row)
            self._records[row] = friend
        self.gone_rows = self.gone_rows.difference(rows).union(row for row in rows if self._records[row].gone)
        for group in groups.list_changed_records(self._groups_revision):
            self._members.set_row(group.id, () if group.automatic or group.gone else group.intended)
        new_features = self.features.names[len(self._field_by_feature) :]
        new_fields = [self._fields.add(_FIELD_SEPARATOR.split(name, 1)[0]) for name in new_features]
        self._field_by_feature = np.append(self._field_by_feature, np.array(new_fields, dtype=int))
        self._friends_revision, self._groups_revision = friends.revision, groups.revision
        self._graph = None

    def pop_changed_rows(self) -> Ints:
        """Return the rows whose features or mutual friends have changed since the last call, ascending."""
        changed_rows, self._changed_rows = self._changed_rows, set()
        return np.array(sorted(changed_rows), dtype=int)

    @property
    def graph(self) -> FriendGraph:
        """The matrices as a graph. It is the same object until a record changes."""
        if self._graph is None:
            records = self._records.items()
            present = self._build_mask([row for row, friend in records if not friend.gone])
            mutuals = self._mutuals.to_csr()
            members = self._members.to_csr().T.tocsr()
            if self.gone_rows:
                is_current = ~self._build_mask(list(self.gone_rows))
                mutuals, members = mask_rows(mutuals.T.tocsr(), is_current), mask_rows(members, is_current)
            self._graph = FriendGraph(
                features=self._features.to_csr(),
                # Symmetrize: a friendship may have been observed on either friend.
                links=mutuals.maximum(mutuals.T),
                mutuals_known=self._build_mask(
                    [row for row, friend in records if friend.mutuals is not None]
                ),
                present=present,
                members=members,
                no_group=present & self._build_mask([row for row, friend in records if friend.no_group]),
            )
        return self._graph

    def find_listed_fields(self) -> frozenset[str]:
        """Return the fields that are known without opening a profile, since nearly everyone has them."""
        graph = self.graph
        features = graph.features
        shape = (features.shape[0], len(self._fields))
        fields = csr_array(
            (features.data, self._field_by_feature[features.indices], features.indptr), shape, copy=True
        )
        fields.sum_duplicates()
        is_listed = np.bincount(fields.indices) >= MIN_LISTED_FIELD_FRACTION * graph.present.sum()
        return frozenset([SURNAME, *(self._fields.names[index] for index in np.flatnonzero(is_listed))])

    def mask_features(self, fields: frozenset[str]) -> Bools:
        """Return (F,) whether a feature is a value of one of `fields`."""
        return np.isin(self._field_by_feature, self._fields.get_known_indices(fields))

    def compute_fingerprint(self) -> int:
        """Return a hash of the contents of `graph`. A record change that leaves them equal keeps the hash."""
        graph = self.graph
        sparse_matrices = [graph.features, graph.links, graph.members]
        arrays = [graph.mutuals_known, graph.present, graph.no_group]
        arrays += [part for matrix in sparse_matrices for part in (matrix.indices, matrix.indptr)]
        return hash((graph.members.shape, *(array.tobytes() for array in arrays)))

    def to_friend_batch(self, friend: Friend) -> FriendBatch:
        """Return `friend` as a batch of one. It need not be stored; if it is, the stored links are added."""
        row = self.friends.index.get(friend.id, NOT_STORED)
        mutuals = set(self.friends.get_known_indices(friend.mutuals or ()))
        if row != NOT_STORED:
            links = self.graph.links
            mutuals.update(links.indices[links.indptr[row] : links.indptr[row + 1]].tolist())
        return FriendBatch(
            np.array([row]),
            _build_row_matrix(
                self.features.get_known_indices(extract_friend_features(friend)), len(self.features)
            ),
            _build_row_matrix(sorted(mutuals - self.gone_rows - {row}), len(self.friends)),
            np.array([friend.mutuals is not None]),
        )

    def _build_mask(self, rows: list[int]) -> Bools:
        mask = np.zeros(len(self.friends), dtype=bool)
        mask[rows] = True
        return mask


def _get_model_inputs(friend: Friend) -> object:
    """Return the fields of `friend` from which its features and links are derived."""
    return friend.name, friend.attributes, friend.bio, friend.comments, friend.mutuals, friend.gone


def _build_row_matrix(columns: list[int], column_count: int) -> csr_array:
    csr_parts = (
        np.ones(len(columns), np.float32),
        np.array(columns, np.int32),
        np.array([0, len(columns)], np.int32),
    )
    return csr_array(csr_parts, shape=(1, column_count))


def get_friend_matrices(account: Account) -> FriendMatrices:
    """Return the cached matrices of `account`, updated to its current records."""
    matrices = account.cache.get_or_create(FriendMatrices, account)
    matrices.apply_changes()
    return matrices
