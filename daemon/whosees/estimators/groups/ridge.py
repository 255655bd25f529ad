"""Kernel ridge regression with incremental insertion and removal of training samples (anchors)."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg.blas import sgemm
from scipy.sparse import csr_array

from whosees.estimators.groups.friend_graph import Floats, FriendGraph, Ints, split_into_chunks
from whosees.estimators.groups.kernels import FriendVectorizer, FriendVectors, compute_kernels, pad_array

FREE_SLOT = -1
# The matrices grow by at least this many slots, to amortize reallocation.
MIN_SLOT_GROWTH = 32
# Up to this many anchors, a full refit costs no more than an update.
MAX_FULL_REFIT_ANCHORS = 128
# A changed friend shifts all vectors slightly, and schedules this many of the oldest for recomputation.
REFRESHES_PER_CHANGE = 8
# Refreshes are deferred until this many are pending: a pass over the inverse costs about the same for one.
MIN_REFRESH_BATCH = 32


class IncrementalInverse:
    """(K + penalty I)^-1 over the slots in use, and zero elsewhere. A change of D slots costs O(D S^2).

    It is in float32, like the kernels. Rounding errors do not accumulate: they act as a perturbation of K,
    and a slot's row of that perturbation is removed with the slot.
    """

    def __init__(self, penalty: float) -> None:
        self.penalty = penalty
        self.matrix: Floats = np.zeros((0, 0), np.float32)

    def remove_slots(self, slots: Ints) -> None:
        """Downdate `matrix` to the inverse without the rows and columns `slots`."""
        rows = self.matrix[slots]
        self._add_product(rows, -np.linalg.inv(rows[:, slots]) @ rows)
        self.matrix[slots] = self.matrix[:, slots] = 0

    def add_slots(self, slots: Ints, kernel: Floats) -> None:
        """Add D `slots` through the Schur complement. `kernel` is their (D, S) rows of the new K."""
        self.matrix = pad_array(self.matrix, kernel.shape[1], kernel.shape[1])
        border = kernel @ self.matrix
        schur = kernel[:, slots] + self.penalty * np.eye(len(slots)) - border @ kernel.T
        border[:, slots] = -np.eye(len(slots))
        self._add_product(border, np.linalg.inv((schur + schur.T) / 2).astype(np.float32) @ border)

    def _add_product(self, left: Floats, right: Floats) -> None:
        """Add `left.T @ right` in place: an (S, S) temporary would cost more than the product."""
        self.matrix = sgemm(1, left.T, right.T, 1, self.matrix.T, trans_b=True, overwrite_c=True).T


@dataclass(frozen=True)
class RidgeSolution:
    """The fit of T targets under one kernel."""

    dual_coefficients: Floats  # (S, T)
    loo_scores: Floats  # (S, T) the leave-one-out prediction for every anchor
    loo_r2: Floats  # (T,) the R^2 of `loo_scores`, at least -1


class OnlineKernelRidge:
    """One regression per kernel in `kernel_names`, over the same anchors. An anchor has one of S slots."""

    def __init__(self, kernel_names: tuple[str, ...], penalty: float) -> None:
        self._kernel_names, self._penalty = kernel_names, penalty
        self._clear_anchors()

    def partial_fit(
        self,
        graph: FriendGraph,
        vectorizer: FriendVectorizer,
        targets: Floats,
        anchor_rows: Ints,
        changed_rows: Ints,
    ) -> None:
        """Fit `targets` (n, T) on the friends `anchor_rows` of `graph`, reusing the anchors of earlier calls.

        `changed_rows` are the friends whose features or links have changed since the previous call.
        """
        self._remove_stale_anchors(anchor_rows, changed_rows)
        for rows in split_into_chunks(np.sort(anchor_rows[~np.isin(anchor_rows, self._slot_rows)])):
            self._add_anchors(rows, vectorizer.transform(graph.select_friends(rows)))
        is_used = self._slot_rows != FREE_SLOT
        self.targets = targets[self._slot_rows] * is_used[:, None]
        self.target_means = self.targets[is_used].mean(axis=0)
        self._solutions: dict[str, RidgeSolution] | None = None

    @property
    def solutions(self) -> dict[str, RidgeSolution]:
        """The fit under every kernel by name, computed on the first use after `partial_fit`."""
        if self._solutions is None:
            self._solutions = self._solve_targets()
        return self._solutions

    def compute_kernels(self, vectors: FriendVectors) -> dict[str, Floats]:
        """Return every kernel between `vectors` and the anchors by name: (Q, S), zero at free slots."""
        self._vectors.pad_to(len(self._slot_rows), template=vectors)
        is_used = self._slot_rows != FREE_SLOT
        return {name: kernel * is_used for name, kernel in compute_kernels(self._vectors, vectors).items()}

    def predict(self, kernel_name: str, kernel: Floats, rows: Ints) -> Floats:
        """Return (Q, T) scores of the friends `rows`, given their `kernel` from `compute_kernels`.

        A friend who is an anchor is predicted from the other anchors alone.
        """
        inverse = self.inverses[kernel_name].matrix
        coefficients = self.solutions[kernel_name].dual_coefficients
        scores = self.target_means + kernel @ coefficients
        indices, slots = np.nonzero((rows[:, None] == self._slot_rows) & (self._slot_rows != FREE_SLOT))
        self_weights = (inverse[slots] * kernel[indices]).sum(axis=1) / inverse[slots, slots]
        scores[indices] -= self_weights[:, None] * coefficients[slots]
        return np.asarray(scores)

    def _clear_anchors(self) -> None:
        self.inverses = {name: IncrementalInverse(self._penalty) for name in self._kernel_names}
        self._slot_rows: Ints = np.zeros(0, dtype=int)  # (S,) the friend's row in the graph, or FREE_SLOT
        self._insertion_order: Ints = np.zeros(0, dtype=int)
        self._vectors = FriendVectors.create_empty()
        self._pending_refresh_count = 0

    def _remove_stale_anchors(self, anchor_rows: Ints, changed_rows: Ints) -> None:
        """Free the slots of anchors outside `anchor_rows`, in `changed_rows`, or due for a refresh."""
        used_slots = np.flatnonzero(self._slot_rows != FREE_SLOT)
        used_rows = self._slot_rows[used_slots]
        self._pending_refresh_count += REFRESHES_PER_CHANGE * len(changed_rows)
        refresh_count = self._pending_refresh_count if self._pending_refresh_count >= MIN_REFRESH_BATCH else 0
        self._pending_refresh_count -= refresh_count
        oldest_slots = used_slots[
            np.argsort(self._insertion_order[used_slots], kind="stable")[:refresh_count]
        ]
        is_stale = ~np.isin(used_rows, anchor_rows) | np.isin(used_rows, changed_rows)
        removed_slots = np.union1d(oldest_slots, used_slots[is_stale])
        if len(anchor_rows) <= MAX_FULL_REFIT_ANCHORS or 2 * len(removed_slots) > len(used_slots):
            self._clear_anchors()
        elif len(removed_slots):
            self._slot_rows[removed_slots] = FREE_SLOT
            for inverse in self.inverses.values():
                inverse.remove_slots(removed_slots)

    def _add_anchors(self, rows: Ints, vectors: FriendVectors) -> None:
        if (missing_count := len(rows) - int((self._slot_rows == FREE_SLOT).sum())) > 0:
            growth = max(missing_count, MIN_SLOT_GROWTH)
            self._slot_rows = np.pad(self._slot_rows, (0, growth), constant_values=FREE_SLOT)
            self._insertion_order = np.pad(self._insertion_order, (0, growth))
        slots = np.flatnonzero(self._slot_rows == FREE_SLOT)[: len(rows)]
        self._slot_rows[slots] = rows
        self._insertion_order[slots] = self._insertion_order.max() + 1
        self._vectors.pad_to(len(self._slot_rows), template=vectors)
        self._vectors.set_rows(slots, vectors)
        kernels = compute_kernels(self._vectors, vectors)
        for name, inverse in self.inverses.items():
            inverse.add_slots(slots, kernels[name])

    def _solve_targets(self) -> dict[str, RidgeSolution]:
        """Return `solutions`. A leave-one-out residual is a dual coefficient over the inverse's diagonal."""
        is_used = self._slot_rows != FREE_SLOT
        total_squares = ((self.targets[is_used] - self.target_means) ** 2).sum(axis=0)
        # Centered targets would be dense, so centering follows the product, which then costs one row of the
        # symmetric inverse per membership. Row 0, also mostly zero, makes the rows sum to `is_used`.
        remainder = is_used - self.targets.sum(axis=1)
        sparse_targets = csr_array(np.vstack([remainder, self.targets.T]), dtype=np.float32)
        solutions = {}
        for name, inverse in self.inverses.items():
            products = (sparse_targets @ inverse.matrix).T
            coefficients = products[:, 1:] - products.sum(axis=1, keepdims=True) * self.target_means
            residuals = coefficients / np.where(is_used, inverse.matrix.diagonal(), 1)[:, None]
            r2 = 1 - ((residuals**2).sum(axis=0) + 0.1) / (total_squares + 0.1)
            solutions[name] = RidgeSolution(coefficients, self.targets - residuals, r2.clip(-1))
        return solutions
