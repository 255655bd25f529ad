"""Imports files that only a browser can read.

Every read of the importer becomes a request for that byte range. So the browser needs no knowledge of
archives and sends only the media that belong to photos, and nothing is unpacked to disk. The importer blocks
on the browser, so it runs on a thread of its own, where it delays no background job.
"""

import io
import secrets
import threading
from collections.abc import Iterator
from concurrent.futures import Future
from functools import partial
from typing import IO, Literal

from msgspec.structs import replace

from whosees.errors import BadInputError
from whosees.i18n import create_text
from whosees.importers.export_parser import ParsedExport, parse_export
from whosees.importers.media import MediaFile, iter_media_files
from whosees.importers.sources import Source
from whosees.service.imports.active import active_imports, require_import
from whosees.service.imports.lag import end_import_lag
from whosees.service.imports.media_writer import RETRY_INTERVAL_SECONDS, MediaWriter
from whosees.service.imports.remote_file import RemoteFile
from whosees.service.imports.writer import ImportWriter
from whosees.service.polling import POLL_TIMEOUT_SECONDS
from whosees.service.routes import dispatch_request
from whosees.service.steps import Steps, Wait
from whosees.store.store import Store
from whosees_schema.imports import ByteRange, ImportProgress, ImportReport, StartImportRequest

# An import whose client sends no step for this long is closed. Chosen by judgement.
IDLE_TIMEOUT_SECONDS = 120


class _ImportClosedError(Exception):
    """Unwinds the importer once the import is closed or idle."""


class UploadedImport:
    """Starts parsing the files of `request`. It is in `active_imports` under `id` until it is closed."""

    def __init__(self, request: StartImportRequest) -> None:
        self.id = secrets.token_hex(16)
        self._request, self._needs_confirmation = request, request.preview
        self._condition = threading.Condition()
        self._requested_range: ByteRange | None = None
        self._range_data = b""
        self._is_closed = False
        # Done while the parser waits for a range or for `_media_file` to be taken, and once it has finished.
        self._parser_idle: Future[None] = Future()
        self._export: Future[ParsedExport] = Future()
        self._writer: tuple[ImportWriter, Iterator[int]] | None = None
        self._media_writer: MediaWriter | None = None
        self._media_file: MediaFile | None = None
        self._media_pass: Future[None] = Future()
        # In bytes while parsing, then in records, then in image files.
        self._done_count, self._total_count = 0, sum(file.size for file in request.files)
        self._step_count = 0
        active_imports[self.id] = self
        threading.Thread(target=self._parse_files, name="import", daemon=True).start()

    def run_step(
        self, store: Store, data: bytes | None, is_confirmed: bool | None = None
    ) -> Steps[ImportProgress]:
        """Pass `data`, the requested range, to the parser, or store one batch or image. Closes on failure.

        `is_confirmed` answers the preview. If it is false, the import is closed, and nothing is stored.
        """
        try:
            if is_confirmed is False:
                self.close()
                return ImportProgress(self.id, "preview", 1, None, ImportReport([], {}, {}, []))
            self._needs_confirmation &= not is_confirmed
            self._accept_range(data)
            yield Wait(self._parser_idle, POLL_TIMEOUT_SECONDS)
            require_import(self.id)
            if not self._export.done():
                return ImportProgress(self.id, "reading", self._get_progress(), self._requested_range, None)
            if self._media_writer:
                return (yield from self._store_next_image(self._media_writer))
            return (yield from self._store_next_batch(store))
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        """End the import and its thread. Batches that were stored stay stored."""
        active_imports.pop(self.id, None)
        with self._condition:
            self._is_closed = True
            self._condition.notify_all()

    def _accept_range(self, data: bytes | None) -> None:
        with self._condition:
            self._step_count += 1
            if data is None:
                return
            requested = self._requested_range
            if requested is None or len(data) != requested.end - requested.start:
                raise BadInputError("invalid", create_text("import_wrong_chunk"))
            self._range_data, self._requested_range, self._parser_idle = data, None, Future()
            self._condition.notify_all()

    def _store_next_batch(self, store: Store) -> Steps[ImportProgress]:
        if self._writer is None:
            call_route, export = partial(dispatch_request, store), self._export.result()
            writer = ImportWriter(
                call_route, export, self._request.account, self._request.newer, may_lag=True
            )
            if self._needs_confirmation and writer.report.accounts:
                return ImportProgress(self.id, "preview", 1, None, None, _add_reason_labels(writer.report))
            self._writer, self._done_count, self._total_count = (writer, iter(writer)), 0, writer.total
        writer, record_counts = self._writer
        if (record_count := next(record_counts, None)) is None:
            yield from end_import_lag(store)
            require_import(self.id)
            media_count = len(self._export.result().media)
            self._media_writer = MediaWriter(partial(dispatch_request, store), writer, media_count)
            if not media_count:
                return self._finish_import(self._media_writer, "storing")
            with self._condition:
                self._done_count, self._total_count, self._parser_idle = 0, media_count, Future()
            threading.Thread(target=self._read_media, name="import-media", daemon=True).start()
            return ImportProgress(self.id, "images", 0, None, None)
        self._add_progress(record_count)
        return ImportProgress(self.id, "storing", self._get_progress(), None, None)

    def _store_next_image(self, media_writer: MediaWriter) -> Steps[ImportProgress]:
        if self._media_pass.done():
            self._media_pass.result()
            return self._finish_import(media_writer, "images")
        if file := self._media_file:
            if not media_writer.add_media_file(file):
                yield Wait(Future(), RETRY_INTERVAL_SECONDS)
            elif media_writer.is_stopped:
                return self._finish_import(media_writer, "images")
            else:
                self._add_progress(1)
                with self._condition:
                    self._media_file, self._parser_idle = None, Future()
                    self._condition.notify_all()
        return ImportProgress(self.id, "images", self._get_progress(), self._requested_range, None)

    def _finish_import(
        self, media_writer: MediaWriter, stage: Literal["storing", "images"]
    ) -> ImportProgress:
        self.close()
        return ImportProgress(self.id, stage, 1, None, _add_reason_labels(media_writer.finish_report()))

    def _read_media(self) -> None:
        """Pass the image files to the steps through `_media_file`, so that one is in memory at a time."""
        try:
            for file in iter_media_files(self._list_sources(), self._export.result().media):
                with self._condition:
                    self._media_file = file
                    self._parser_idle.set_result(None)
                    self._condition.wait_for(lambda: self._media_file is None or self._is_closed)
                    if self._is_closed:
                        return
            self._media_pass.set_result(None)
        except Exception as error:
            self._media_pass.set_exception(error)
        with self._condition:
            if not self._parser_idle.done():
                self._parser_idle.set_result(None)

    def _list_sources(self) -> list[Source]:
        return [
            Source(file.name, file.size, partial(self._open_file, index), is_explicit="/" not in file.name)
            for index, file in enumerate(self._request.files)
        ]

    def _parse_files(self) -> None:
        try:
            self._export.set_result(parse_export(self._list_sources(), self._add_progress))
        except Exception as error:
            self._export.set_exception(error)
        with self._condition:
            # Once `_media_writer` is set, `_parser_idle` belongs to the media pass.
            if not self._media_writer and not self._parser_idle.done():
                self._parser_idle.set_result(None)
            # The export is private, so it must not stay in memory after its tab was closed.
            last_step_count = None
            while not self._is_closed and last_step_count != self._step_count:
                last_step_count = self._step_count
                self._condition.wait_for(lambda: self._is_closed, IDLE_TIMEOUT_SECONDS)
        self.close()

    def _open_file(self, index: int) -> IO[bytes]:
        file = RemoteFile(partial(self._fetch_range, index), self._request.files[index].size)
        return io.BufferedReader(file)

    def _fetch_range(self, file_index: int, start: int, end: int) -> bytes:
        with self._condition:
            if not self._is_closed:
                self._requested_range = ByteRange(file_index, start, end)
                self._parser_idle.set_result(None)
                self._condition.wait_for(
                    lambda: self._requested_range is None or self._is_closed, IDLE_TIMEOUT_SECONDS
                )
            if self._is_closed or self._requested_range is not None:
                self._is_closed = True
                raise _ImportClosedError
            return self._range_data

    def _add_progress(self, count: int) -> None:
        self._done_count += count

    def _get_progress(self) -> float:
        return min(1, self._done_count / max(1, self._total_count))


def _add_reason_labels(report: ImportReport) -> ImportReport:
    return replace(
        report, reason_labels={reason: reason for reason in report.skipped | report.not_understood}
    )
