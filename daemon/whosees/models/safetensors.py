"""Reads tensors from a safetensors file of which only the header and one byte range are available."""

import json
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

_LENGTH_PREFIX_BYTES = 8


class TensorReader:
    """Reads one tensor at a time, so a conversion never holds the whole model in memory.

    `header_path` starts with the file's length prefix and JSON header. `data_path` holds the file's bytes
    from `data_offset` on. For a whole file, both paths are the same and `data_offset` is 0.
    """

    def __init__(self, header_path: Path, data_path: Path, data_offset: int = 0) -> None:
        with header_path.open("rb") as stream:
            header_size = int.from_bytes(stream.read(_LENGTH_PREFIX_BYTES), "little")
            self._entries = json.loads(stream.read(header_size))
        self._data_path = data_path
        self._base_offset = _LENGTH_PREFIX_BYTES + header_size - data_offset

    def read_tensor(self, name: str) -> NDArray[np.float32]:
        """Return the tensor `name` in its stored shape. Raises `ValueError` unless it is float32."""
        entry = self._entries[name]
        if entry["dtype"] != "F32":
            raise ValueError(f"Tensor {name} has dtype {entry['dtype']}, expected F32.")
        start, end = entry["data_offsets"]
        values = np.fromfile(self._data_path, "<f4", (end - start) // 4, offset=self._base_offset + start)
        return values.reshape(entry["shape"])
