"""Reads image files in child processes, so that no file is parsed in the daemon.

The two metadata processes need no model and start quickly, so their requests never wait for an analysis.
"""

from concurrent.futures import Future
from functools import partial
from pathlib import Path

from whosees.errors import UnavailableError
from whosees.i18n import create_text
from whosees.images.protocol import AnalysisResponse, MetadataResponse, RemovalResponse
from whosees.images.worker_process import WorkerProcess
from whosees.images.worker_queue import Priority, WorkerQueue
from whosees.models.registry import IMAGE_MODEL

__all__ = ["ImageAnalyzer", "Priority"]

# A worker's memory is released after this long without a request. A restart costs about a second.
IDLE_TIMEOUT_SECONDS = 120.0
# Limit for starting a worker or analysing one image. Generous, since the model runs at low priority.
RESPONSE_TIMEOUT_SECONDS = 60.0
# Limit for the metadata of one file. A photo takes milliseconds; the rest allows for a busy computer.
METADATA_TIMEOUT_SECONDS = 5.0


class ImageAnalyzer:
    """Reads metadata, and computes embeddings and thumbnails with the image model in `models_directory`.

    A worker exits after `idle_timeout_seconds` without a request. It is killed if its start or one analysis
    takes over `response_timeout_seconds`, or one file's metadata over `metadata_timeout_seconds`. A failure
    fails only its own request; the next one starts a new worker. Thread-safe.
    """

    def __init__(
        self,
        models_directory: Path,
        idle_timeout_seconds: float = IDLE_TIMEOUT_SECONDS,
        response_timeout_seconds: float = RESPONSE_TIMEOUT_SECONDS,
        metadata_timeout_seconds: float = METADATA_TIMEOUT_SECONDS,
    ) -> None:
        def start_image_worker() -> WorkerProcess[AnalysisResponse]:
            if not IMAGE_MODEL.is_supported():
                raise UnavailableError("model_unsupported", create_text("image_model_unsupported"))
            if not IMAGE_MODEL.is_installed(models_directory):
                raise UnavailableError("no_model", create_text("image_model_not_installed"))
            return WorkerProcess(
                "image",
                ["whosees.images.worker", str(models_directory)],
                AnalysisResponse,
                start_timeout_seconds=response_timeout_seconds,
                response_timeout_seconds=response_timeout_seconds,
                has_low_priority=True,
            )

        def start_metadata_worker[T](module: str, response_type: type[T]) -> WorkerProcess[T]:
            return WorkerProcess(
                "metadata",
                [module],
                response_type,
                start_timeout_seconds=response_timeout_seconds,
                response_timeout_seconds=metadata_timeout_seconds,
                has_low_priority=False,
            )

        self._models_directory = models_directory
        self._image_queue = WorkerQueue("image-analyzer", start_image_worker, idle_timeout_seconds)
        self._metadata_queue = WorkerQueue[MetadataResponse](
            "metadata",
            partial(start_metadata_worker, "whosees.images.metadata_worker", MetadataResponse),
            idle_timeout_seconds,
        )
        self._removal_queue = WorkerQueue[RemovalResponse](
            "metadata-removal",
            partial(start_metadata_worker, "whosees.images.removal.worker", RemovalResponse),
            idle_timeout_seconds,
        )

    @property
    def worker_process_id(self) -> int | None:
        """The id of the image process, or None if none is running."""
        return self._image_queue.worker_process_id

    @property
    def metadata_process_id(self) -> int | None:
        """The id of the metadata process, or None if none is running."""
        return self._metadata_queue.worker_process_id

    def is_model_installed(self) -> bool:
        """Return whether the image model is installed and can run. It can be installed at any time."""
        return IMAGE_MODEL.is_supported() and IMAGE_MODEL.is_installed(self._models_directory)

    def submit_image(self, data: bytes, priority: Priority) -> Future[AnalysisResponse]:
        """Queue the image file `data` at `priority`, and return a future that can be cancelled while queued.

        The future raises `BadInputError` if the file is refused, or `UnavailableError` with code `no_model`,
        `model_unsupported`, `image_model_failed` (no image can be analysed) or `image_worker_failed` (a crash
        or timeout on this image). The queue holds `data` in memory, so submit background images in batches.
        """
        return self._image_queue.submit_file(data, priority)

    def submit_metadata_request(self, data: bytes, priority: Priority) -> Future[MetadataResponse]:
        """Return a future of the metadata of the file `data`. As `submit_image`, but it needs no model."""
        return self._metadata_queue.submit_file(data, priority)

    def submit_removal_request(self, data: bytes) -> Future[RemovalResponse]:
        """Return a future of the file `data` without its metadata. Errors are as in `submit_image`."""
        return self._removal_queue.submit_file(data, Priority.INTERACTIVE)

    def preload_model(self) -> None:
        """Start the reading workers without blocking, so that the next image does not wait for them."""
        self._metadata_queue.preload_worker()
        self._image_queue.preload_worker()

    def close(self) -> None:
        """Stop the workers. Running, queued and later requests fail with code `image_analyzer_closed`."""
        self._metadata_queue.close()
        self._removal_queue.close()
        self._image_queue.close()
