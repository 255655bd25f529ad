"""A binary matrix with named rows and columns, updated one row at a time."""

from array import array
from collections.abc import Iterable

import numpy as np
from scipy.sparse import csr_array


class Axis:
    """Assigns indices to names in order of first appearance. Matrices that share an axis are aligned."""

    def __init__(self) -> None:
        self.names: list[str] = []
        self.index: dict[str, int] = {}

    def __len__(self) -> int:
        return len(self.names)

    def add(self, name: str) -> int:
        """Return the index of `name`, appending it if it is new."""
        if name not in self.index:
            self.index[name] = len(self.names)
            self.names.append(name)
        return self.index[name]

    def get_known_indices(self, names: Iterable[str]) -> list[int]:
        """Return the distinct indices of `names`, ascending. Unknown names are skipped."""
        return sorted({self.index[name] for name in names if name in self.index})


class IncidenceMatrix:
    """A sparse binary matrix whose shape follows the axes `rows` and `columns`."""

    def __init__(self, rows: Axis, columns: Axis, dtype: type = np.float64) -> None:
        self.rows = rows
        self.columns = columns
        self._dtype = dtype
        self._row_buffers: list[bytes] = []  # column indices per row; bytes concatenate fastest
        self._matrix: csr_array | None = None

    def set_row(self, row: str, columns: Iterable[str]) -> None:
        """Replace the entries of `row` with ones at `columns`, adding new names to the axes."""
        row_index = self.rows.add(row)
        self._pad_rows()
        self._row_buffers[row_index] = array("i", sorted(set(map(self.columns.add, columns)))).tobytes()
        self._matrix = None

    def to_csr(self) -> csr_array:
        """Return the matrix, cached until a row or an axis changes."""
        shape = (len(self.rows), len(self.columns))
        if self._matrix is None or self._matrix.shape != shape:
            self._pad_rows()
            indices = np.frombuffer(bytearray().join(self._row_buffers), np.intc)
            indptr = np.cumsum([0, *map(len, self._row_buffers)], dtype=np.intc) // indices.itemsize
            self._matrix = csr_array((np.ones(len(indices), self._dtype), indices, indptr), shape=shape)
        return self._matrix

    def _pad_rows(self) -> None:
        """Append empty rows up to the length of the axis, which another matrix may have extended."""
        self._row_buffers += [b""] * (len(self.rows) - len(self._row_buffers))
