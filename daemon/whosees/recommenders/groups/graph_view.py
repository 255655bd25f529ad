"""The drawing of an account's friend graph."""

import numpy as np
from scipy.sparse import triu

from whosees.estimators.graph_layout import Points, compute_ring_layout
from whosees.features.friends import get_friend_matrices
from whosees.policy.friend_labels import get_friend_label
from whosees.store.account import Account
from whosees_schema.overview import GraphResponse

# Larger graphs are sampled, since more cannot be told apart on a screen. Chosen by judgement.
MAX_NODES, MAX_LINKS = 1_200, 5_000


class GraphView:
    """A fixed random sample of the friends of `account`. `links` is the adjacency of those with a link."""

    def __init__(self, account: Account) -> None:
        self._account, self._matrices = account, get_friend_matrices(account)
        graph = self._matrices.graph
        present_rows = np.flatnonzero(graph.present)
        self.friend_count = len(present_rows)
        rows = np.sort(np.random.default_rng(0).permutation(present_rows)[:MAX_NODES])
        is_linked = np.diff(graph.links[rows][:, rows].indptr) > 0
        self.linked_rows, self._isolated_rows = rows[is_linked], rows[~is_linked]
        self.links = graph.links[self.linked_rows][:, self.linked_rows]

    def build_response(self, points: Points) -> GraphResponse:
        """Return the linked friends at `points`, of shape (linked, 2), and the others in a ring, by group."""
        matrices, graph = self._matrices, self._matrices.graph
        linked_count, isolated_count = len(self.linked_rows), len(self._isolated_rows)
        # For each friend, the column of their smallest group, or 0 for none.
        columns = np.asarray((graph.labels / (graph.sizes + 1)).argmax(axis=1))
        ring_order = np.argsort(columns[self._isolated_rows], kind="stable")
        rows = np.append(self.linked_rows, self._isolated_rows[ring_order])
        radius = np.sqrt((linked_count + 1e-9) / (linked_count + isolated_count / 2 + 1e-9)) * bool(
            linked_count
        )
        points = np.vstack(
            [points * radius * (0.94 if isolated_count else 1), compute_ring_layout(isolated_count, radius)]
        )
        pairs = np.column_stack(triu(self.links).nonzero())
        friends = [self._account.friends[matrices.friends.names[row]] for row in rows.tolist()]
        x, y = points.astype(float).round(3).T.tolist()
        return GraphResponse(
            True,
            self.friend_count,
            [friend.id for friend in friends],
            [get_friend_label(friend, self._account) for friend in friends],
            [matrices.groups.names[column - 1] if column else None for column in columns[rows].tolist()],
            x,
            y,
            pairs[:: len(pairs) // MAX_LINKS + 1].ravel().tolist(),
        )
