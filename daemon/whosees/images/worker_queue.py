"""A priority queue of files in front of a worker process, which starts on demand and exits when idle."""

import itertools
import queue
import threading
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass, field
from enum import IntEnum

from whosees.errors import BadInputError, UnavailableError
from whosees.i18n import create_text
from whosees.images.worker_process import WorkerProcess


class Priority(IntEnum):
    """Lower values are served first. A request that is already running is not interrupted."""

    INTERACTIVE = 0
    BACKGROUND = 1


@dataclass(order=True)
class _Request[T]:
    priority: Priority
    sequence_number: int
    # None only starts the worker.
    data: bytes | None = field(compare=False)
    future: Future[T] = field(compare=False, default_factory=Future)


class WorkerQueue[T]:
    """Sends files to the process that `start_worker` returns, from the thread `thread_name`. Thread-safe.

    The worker exits after `idle_timeout_seconds` without a request. A failure fails only its own request;
    the next one starts a new worker.
    """

    def __init__(
        self, thread_name: str, start_worker: Callable[[], WorkerProcess[T]], idle_timeout_seconds: float
    ) -> None:
        self._start_worker = start_worker
        self._idle_timeout_seconds = idle_timeout_seconds
        self._requests = queue.PriorityQueue[_Request[T]]()
        self._sequence_numbers = itertools.count()
        # Guards starting a worker against close().
        self._lock = threading.Lock()
        self._is_closed = False
        self._worker: WorkerProcess[T] | None = None
        self._thread = threading.Thread(target=self._dispatch_requests, name=thread_name, daemon=True)
        self._thread.start()

    @property
    def worker_process_id(self) -> int | None:
        """The worker's process id, or None if none is running."""
        worker = self._worker
        return worker.process_id if worker and worker.is_running() else None

    def submit_file(self, data: bytes, priority: Priority) -> Future[T]:
        """Queue the file `data` at `priority`, and return a future that can be cancelled while queued."""
        return self._enqueue_request(data, priority)

    def preload_worker(self) -> None:
        """Start the worker without blocking."""
        self._enqueue_request(None, Priority.INTERACTIVE)

    def close(self) -> None:
        """Stop the worker. Running, queued and later requests fail with code `image_analyzer_closed`."""
        with self._lock:
            self._is_closed = True
            self._requests.shutdown()
            if worker := self._worker:
                worker.kill()
        self._thread.join()

    def _enqueue_request(self, data: bytes | None, priority: Priority) -> Future[T]:
        request = _Request[T](priority, next(self._sequence_numbers), data)
        try:
            self._requests.put(request)
        except queue.ShutDown:
            request.future.set_exception(_create_closed_error())
        return request.future

    def _dispatch_requests(self) -> None:
        while True:
            try:
                self._run_request(
                    self._requests.get(timeout=self._idle_timeout_seconds if self._worker else None)
                )
            except queue.Empty:
                self._stop_worker()
            except queue.ShutDown:
                self._stop_worker()
                return

    def _run_request(self, request: _Request[T]) -> None:
        if not request.future.set_running_or_notify_cancel():
            return
        try:
            worker = self._get_or_start_worker()
            worker.wait_until_ready()
            if request.data is not None:
                request.future.set_result(worker.process_file(request.data))
        except BadInputError as error:
            request.future.set_exception(error)
        except Exception as error:  # The dispatcher must outlive any failure, or later futures would hang.
            self._stop_worker()
            request.future.set_exception(_create_closed_error() if self._is_closed else error)

    def _get_or_start_worker(self) -> WorkerProcess[T]:
        with self._lock:
            if self._is_closed:
                raise _create_closed_error()
            if self._worker is None or not self._worker.is_running():
                self._stop_worker()
                self._worker = self._start_worker()
            return self._worker

    def _stop_worker(self) -> None:
        worker, self._worker = self._worker, None
        if worker:
            worker.close()


def _create_closed_error() -> UnavailableError:
    return UnavailableError("image_analyzer_closed", create_text("image_stopping"))
