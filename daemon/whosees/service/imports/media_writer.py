"""Sends the image files of an export to the service, no faster than it accepts them."""

import time
from collections.abc import Mapping

from whosees.errors import BusyError
from whosees.i18n import create_text
from whosees.importers.media import MediaFile
from whosees.service.imports.writer import ImportWriter, RouteCaller
from whosees_schema.base import Empty
from whosees_schema.daemon import STATUS
from whosees_schema.imports import IMPORT_BATCH, ImportBatchRequest, ImportReport
from whosees_schema.observation import Observation, Photo

# How long a caller waits before it offers a file again. Chosen by judgement.
RETRY_INTERVAL_SECONDS = 1
# The import stops waiting if no image was analysed for this long. It exceeds the worker's timeout twice over.
STALL_TIMEOUT_SECONDS = 150


class MediaWriter:
    """Queues image files for analysis through `call_route`, after `writer` has stored their photos.

    `is_stopped` becomes true once the queue is full and does not drain. The caller then stops reading.
    """

    def __init__(self, call_route: RouteCaller, writer: ImportWriter, file_count: int) -> None:
        """`file_count` is the number of image files in the export."""
        self._call_route, self._report, self._file_count = call_route, writer.report, file_count
        self._account_ids: Mapping[str, str] = writer.account_ids
        self.is_stopped = False
        self._pending_count, self._deadline = -1, 0.0

    def add_media_file(self, file: MediaFile) -> bool:
        """Try to queue `file`. Return False if it must be offered again after `RETRY_INTERVAL_SECONDS`."""
        photo = Photo(file.key.photo_id, image=file.data)
        observation = Observation(self._account_ids[file.key.account_id], photos=[photo], known_only=True)
        try:
            self._call_route(IMPORT_BATCH, ImportBatchRequest(observation, import_id=self._report.import_id))
        except BusyError:
            status = self._call_route(STATUS, Empty())
            if status.pending_image_count != self._pending_count:
                self._pending_count = status.pending_image_count
                self._deadline = time.monotonic() + STALL_TIMEOUT_SECONDS
            self.is_stopped = not status.has_image_model or time.monotonic() > self._deadline
            return self.is_stopped
        self._report.image_count += 1
        self._pending_count = -1
        return True

    def finish_report(self) -> ImportReport:
        """Return the writer's report, with the files that were not queued and the count of pending images."""
        report, status = self._report, self._call_route(STATUS, Empty())
        if (left_out_count := self._file_count - report.image_count) and self.is_stopped:
            report.skipped[create_text("skip_queue_full")] = left_out_count
            report.notes.append(create_text("import_again_for_images"))
        elif left_out_count:
            report.not_understood[create_text("skip_damaged_images")] = left_out_count
        if count := status.pending_image_count:
            code = "import_images_pending" if status.has_image_model else "import_images_need_model"
            report.notes.append(create_text(code, count=count))
        return report
