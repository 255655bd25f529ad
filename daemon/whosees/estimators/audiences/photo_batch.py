"""The input type of the audience estimators, and small array functions."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csc_array, csr_array

type Floats = NDArray[np.float64]
type Ints = NDArray[np.intp]
type Bools = NDArray[np.bool_]

# Images resemble each other from this cosine on. On DIPA2's even rows, 85% of such pairs have one subject.
_MIN_SIMILAR_COSINE, _MAX_SIMILAR_COUNT = 0.6, 5
# Cosines that agree to this many decimal digits are tied.
_COSINE_DIGITS = 3


@dataclass(frozen=True)
class PhotoBatch:
    """N photos over V terms."""

    terms: csr_array  # (N, V) binary
    sizes: Floats  # (N,) term counts, including terms that have no column
    vectors: NDArray[np.float32]  # (N, D) unit embeddings
    prior: Floats  # (N,) log-odds that it is restricted, before any history
    image_table: NDArray[np.float32]  # (slots, F) unit image features, shared by slices; row 0 is zero
    image_slots: Ints  # (N,) rows of `image_table`, 0 for a photo without a legible image

    def __len__(self) -> int:
        return len(self.sizes)

    def __getitem__(self, rows: Ints | slice) -> PhotoBatch:
        columns = self.terms[rows], self.sizes[rows], self.vectors[rows], self.prior[rows]
        return PhotoBatch(*columns, self.image_table, self.image_slots[rows])

    @property
    def has_image(self) -> Bools:
        """(N,) whether each photo has a legible image."""
        return self.image_slots > 0

    def get_image_vectors(self, rows: Ints | slice | int = slice(None)) -> NDArray[np.float32]:
        """Return the image features (..., F) of the photos at `rows`. They are zero without an image."""
        return np.asarray(self.image_table[self.image_slots[rows]])

    def compact_images(self) -> PhotoBatch:
        """Return the batch with an `image_table` of only its own images, if those are under half of it."""
        if 2 * np.count_nonzero(self.image_slots) >= len(self.image_table) - 1:
            return self
        used_slots, slots = np.unique(np.append(self.image_slots, 0), return_inverse=True)
        return replace(self, image_table=self.image_table[used_slots], image_slots=slots[:-1])

    def find_similar_images(self, vector: NDArray[np.float32], rows: Ints) -> Ints:
        """Return the ascending indices in `rows` of the few photos whose image resembles `vector` (F,).

        Among equally similar photos, the later ones are selected.
        """
        cosines = (self.image_table @ vector)[self.image_slots[rows]].round(_COSINE_DIGITS)
        indices = np.flatnonzero(cosines >= _MIN_SIMILAR_COSINE)
        nearest: Ints = indices[np.argsort(cosines[indices], kind="stable")][-_MAX_SIMILAR_COUNT:]
        return np.sort(nearest)

    @cached_property
    def _by_term(self) -> csc_array:
        return self.terms.tocsc()

    def get_term_columns(self, row: int = 0) -> Ints:
        """Return the columns of the terms of the photo at `row`."""
        return np.asarray(self.terms.indices[self.terms.indptr[row] : self.terms.indptr[row + 1]])

    def find_term_uses(self, columns: Ints) -> tuple[Ints, Ints]:
        """Return the row, and the index in `columns`, of each use of one of those terms."""
        starts, rows = self._by_term.indptr, self._by_term.indices
        uses = [rows[starts[column] : starts[column + 1]] for column in columns.tolist()]
        term_indices = np.repeat(np.arange(len(uses)), [len(term_rows) for term_rows in uses])
        return np.concatenate([rows[:0], *uses], dtype=np.intp), term_indices

    @cached_property
    def _cosine_cache(self) -> dict[bytes, NDArray[np.float32]]:
        """The latest result of `compute_word_cosines`, which one suggestion needs up to three times."""
        return {}

    def compute_word_cosines(self, vector: NDArray[np.float32]) -> NDArray[np.float32]:
        """Return each photo's read-only cosine (N,) with the word embedding `vector`, zero without words."""
        cosines = self._cosine_cache.get(key := vector.tobytes())
        if cosines is None:
            cosines = self.vectors @ vector if vector.any() else np.zeros(len(self), np.float32)
            cosines.flags.writeable = False
            self._cosine_cache.clear()
            self._cosine_cache[key] = cosines
        return cosines

    def compute_cosines(self, use_rows: Ints, size: float) -> Floats:
        """Return each photo's term cosine (N,) with a photo of `size` terms, whose uses are `use_rows`."""
        shared = np.bincount(use_rows, minlength=len(self))
        return np.asarray(shared / np.sqrt(self.sizes.clip(1) * max(size, 1)))


def count_common_prefix(old: Ints, new: Ints) -> int:
    """Return the number of leading elements that `old` and `new` share."""
    length = min(len(old), len(new))
    differing = np.flatnonzero(old[:length] != new[:length])
    return int(differing[0]) if len(differing) else length


def compute_softmax(log_weights: Floats) -> Floats:
    """Return the softmax of `log_weights`. scipy's input checks take longer than this does."""
    weights = np.exp(log_weights - log_weights.max())
    return np.asarray(weights / weights.sum())
