"""Streams the data files inside nested zip, tar and gzip archives, without unpacking to disk."""

import gzip
import io
import re
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import IO, Any

from whosees.errors import BadInputError
from whosees.i18n import create_text
from whosees.importers.sources import DataFile, Source

# Limits against decompression bombs, chosen by judgement: archive depth, file count and file size.
MAX_NESTING = 3
MAX_FILES = 2_000_000
MAX_DATA_FILE_BYTES = 4 * 2**30
# Archives may expand to `FREE_EXPANSION_BYTES` plus `MAX_EXPANSION` times the compressed bytes read.
FREE_EXPANSION_BYTES = 64 * 2**20
MAX_EXPANSION = 400

# The buffer size, and thus the maximum length of `DataFile.head` for format detection.
HEAD_BYTES = 2**16
_ARCHIVE_SUFFIX = re.compile(r"\.(zip|tar|tgz|gz)$", re.IGNORECASE)
# Chat attachments can resemble an export, and macOS adds an AppleDouble file for every file.
_IGNORED_PATH = re.compile(r"(^|/)(__MACOSX/|\._|messages/|direct_messages\w*/|media_attachments/)")


def is_ignored_path(name: str) -> bool:
    """Return whether the file `name` is in a part of an export that holds no records."""
    return _IGNORED_PATH.search(name) is not None


@contextmanager
def translate_archive_errors(name: str) -> Iterator[None]:
    """Convert archive and I/O errors raised in the block into a BadInputError for the file `name`."""
    try:
        yield
    except zipfile.BadZipFile, tarfile.TarError, gzip.BadGzipFile, zlib.error, EOFError:
        raise _create_truncation_error(name) from None
    except OSError as error:
        raise BadInputError(
            "unreadable", create_text("export_unreadable", name=name, cause=error.strerror)
        ) from None


def _create_truncation_error(name: str) -> BadInputError:
    return BadInputError("cut_off", create_text("export_damaged", name=name))


class _CountingStream(io.RawIOBase):
    """Calls `on_read` with the byte count of each read from `inner`."""

    def __init__(self, inner: IO[bytes] | gzip.GzipFile, on_read: Callable[[int], None]) -> None:
        self._inner, self._on_read = inner, on_read

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        # Reading a zip requires seeking, which a member of a streamed tar does not support.
        return not isinstance(self._inner, tarfile.ExFileObject) and self._inner.seekable()

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        return self._inner.seek(offset, whence)

    def readinto(self, buffer: Any) -> int:
        data = self._inner.read(len(buffer))
        buffer[: len(data)] = data
        self._on_read(len(data))
        return len(data)


def _count_reads(inner: IO[bytes] | gzip.GzipFile, on_read: Callable[[int], None]) -> io.BufferedReader:
    return io.BufferedReader(_CountingStream(inner, on_read), HEAD_BYTES)


class Unpacker:
    """Yields the files whose name satisfies `is_data_file`, and calls `on_skip` with the other names.

    `on_progress` receives the number of source bytes consumed since its previous call.
    With `skips_damaged_files`, a zip member whose first bytes cannot be read is skipped.
    """

    def __init__(
        self,
        is_data_file: Callable[[str], bool],
        on_skip: Callable[[str], None],
        on_progress: Callable[[int], object],
        *,
        skips_damaged_files: bool = False,
    ) -> None:
        self._skips_damaged_files = skips_damaged_files
        self._is_data_file, self._on_skip, self._on_progress = is_data_file, on_skip, on_progress
        self._file_count = self._read_bytes = self._expanded_bytes = self._reported_position = 0
        self._source_name = ""

    def iter_files(self, source: Source) -> Iterator[DataFile]:
        """Yield the data files in `source`. Raises BadInputError if it is corrupt or exceeds a limit."""
        self._source_name, self._reported_position = source.name, 0
        if source.is_explicit or self._should_open(source.name):
            with translate_archive_errors(source.name), source.open() as raw:
                stream = _count_reads(raw, self._record_read)
                yield from self._unpack_stream(source.name, stream, source.is_explicit, 0)
        self._report_progress(source.size)

    def _should_open(self, name: str) -> bool:
        self._file_count += 1
        if self._file_count > MAX_FILES:
            raise BadInputError("too_large", create_text("export_too_many_files", limit=MAX_FILES))
        if self._is_data_file(name) or (_ARCHIVE_SUFFIX.search(name) and not is_ignored_path(name)):
            return True
        self._on_skip(name)
        return False

    def _unpack_stream(
        self, name: str, stream: io.BufferedReader, is_explicit: bool, depth: int
    ) -> Iterator[DataFile]:
        head = stream.peek(HEAD_BYTES)
        is_zip, is_gzip = head.startswith((b"PK\x03\x04", b"PK\x05\x06")), head.startswith(b"\x1f\x8b")
        is_tar = head[257:262] == b"ustar"
        if (is_zip or is_gzip or is_tar) and depth == MAX_NESTING:
            raise BadInputError(
                "too_deep", create_text("export_nested_archives", name=self._source_name, limit=MAX_NESTING)
            )
        with translate_archive_errors(name):
            if is_zip and not stream.seekable():
                self._on_skip(name)
            elif is_zip:
                yield from self._unpack_zip(name, stream, depth + 1)
            elif is_tar:
                yield from self._unpack_tar(name, stream, depth + 1)
            elif is_gzip:
                inner = self._count_expansion(gzip.GzipFile(fileobj=stream))
                yield from self._unpack_stream(_ARCHIVE_SUFFIX.sub("", name), inner, is_explicit, depth + 1)
            elif _ARCHIVE_SUFFIX.search(name) and not head.lstrip().startswith((b"<", b"{")):
                raise _create_truncation_error(name)
            elif is_explicit or self._is_data_file(name):
                yield DataFile(name, head, stream, is_explicit)
            else:
                self._on_skip(name)

    def _unpack_zip(self, name: str, stream: IO[bytes], depth: int) -> Iterator[DataFile]:
        try:
            archive = zipfile.ZipFile(stream)
        except NotImplementedError, ValueError, OverflowError:
            raise _create_truncation_error(name) from None
        for entry in sorted(archive.infolist(), key=lambda entry: entry.header_offset):
            inner_name = entry.filename.replace("\\", "/")
            if inner_name.endswith("/") or not self._should_open(inner_name):
                continue
            # zipfile cannot bound the memory use of the other compression methods.
            if entry.flag_bits & 1 or entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                raise BadInputError("packed", create_text("export_encrypted", name=name))
            _check_file_size(inner_name, entry.file_size)
            self._check_expansion(entry.file_size, entry.compress_size)
            if depth == 1:
                self._report_progress(entry.header_offset)
            try:
                inner = archive.open(entry)
            except NotImplementedError, ValueError, OverflowError, OSError:
                raise _create_truncation_error(name) from None
            try:
                yield from self._unpack_stream(inner_name, self._count_expansion(inner), False, depth)
            except zipfile.BadZipFile, zlib.error, EOFError:
                if not self._skips_damaged_files:
                    raise

    def _unpack_tar(self, name: str, stream: IO[bytes], depth: int) -> Iterator[DataFile]:
        with tarfile.open(fileobj=stream, mode="r|", bufsize=HEAD_BYTES, errors="replace") as archive:
            while entry := archive.next():
                archive.members.clear()  # type: ignore[attr-defined]
                if entry.isfile() and self._should_open(entry.name) and (inner := archive.extractfile(entry)):
                    _check_file_size(entry.name, entry.size)
                    yield from self._unpack_stream(entry.name, self._count_expansion(inner), False, depth)
            # tarfile treats truncation between members as the end. A valid archive ends with two zero blocks.
            if archive.fileobj is None or archive.fileobj.read(512) != bytes(512):
                raise _create_truncation_error(name)
        # gzip verifies its checksum only at the end of the stream.
        while stream.read(HEAD_BYTES):
            pass

    def _count_expansion(self, inner: IO[bytes] | gzip.GzipFile) -> io.BufferedReader:
        return _count_reads(inner, self._record_expansion)

    def _record_read(self, size: int) -> None:
        self._read_bytes += size
        self._report_progress(self._reported_position + size)

    def _record_expansion(self, size: int) -> None:
        self._expanded_bytes += size
        self._check_expansion(self._expanded_bytes, self._read_bytes)

    def _check_expansion(self, expanded_bytes: int, compressed_bytes: int) -> None:
        if expanded_bytes > FREE_EXPANSION_BYTES + MAX_EXPANSION * compressed_bytes:
            raise BadInputError(
                "too_large",
                create_text("export_expands", name=self._source_name, factor=MAX_EXPANSION),
            )

    def _report_progress(self, position: int) -> None:
        if position > self._reported_position:
            self._on_progress(position - self._reported_position)
            self._reported_position = position


def _check_file_size(name: str, size: int) -> None:
    if size > MAX_DATA_FILE_BYTES and not _ARCHIVE_SUFFIX.search(name):
        raise BadInputError(
            "too_large", create_text("export_file_too_large", name=name, limit=MAX_DATA_FILE_BYTES // 2**30)
        )
