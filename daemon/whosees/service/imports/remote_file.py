"""A seekable file whose bytes come from a callback."""

import errno
import io
from collections.abc import Callable
from typing import Any

# A range is small after a seek, and doubles while reading is sequential. Chosen by judgement.
_MIN_RANGE_BYTES, _MAX_RANGE_BYTES = 2**20, 2**23


class RemoteFile(io.RawIOBase):
    """A file of `size` bytes. A read may block in `fetch_range(start, end)`, which returns those bytes."""

    def __init__(self, fetch_range: Callable[[int, int], bytes], size: int) -> None:
        self._fetch_range, self._size, self._position = fetch_range, size, 0
        self._range_start, self._range_data = 0, memoryview(b"")

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        position = offset + (0, self._position, self._size)[whence]
        if position < 0:
            raise OSError(errno.EINVAL, "Invalid argument")
        self._position = position
        return position

    def readinto(self, buffer: Any) -> int:
        offset = self._position - self._range_start
        if not 0 <= offset < len(self._range_data) and self._position < self._size:
            is_sequential = offset == len(self._range_data)
            byte_count = min(
                max(2 * len(self._range_data) * is_sequential, _MIN_RANGE_BYTES), _MAX_RANGE_BYTES
            )
            data = self._fetch_range(self._position, min(self._position + byte_count, self._size))
            self._range_start, self._range_data, offset = self._position, memoryview(data), 0
        chunk = self._range_data[offset : offset + len(buffer)]
        buffer[: len(chunk)] = chunk
        self._position += len(chunk)
        return len(chunk)
