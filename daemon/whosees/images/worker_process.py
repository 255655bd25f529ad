"""The daemon's handle on one worker process."""

import os
import subprocess
import sys
import threading
from contextlib import suppress
from typing import Literal, NamedTuple

import msgspec

from whosees.errors import UnavailableError, get_error_class
from whosees.i18n import create_text, decode_text
from whosees.images.protocol import ErrorResponse, WorkerResponse, read_frame, write_frame
from whosees.system.processes import get_python_command

# Added to the worker's nice value, so that analysing a library does not slow the user's other programs.
_NICE_INCREMENT = 10
_RESPONSE_DECODER = msgspec.msgpack.Decoder[WorkerResponse](WorkerResponse)


class _ErrorTexts(NamedTuple):
    """The catalog codes of one worker's error messages."""

    not_started: str
    timed_out: str
    exited: str


_ERROR_TEXTS = {
    "image": _ErrorTexts("image_worker_not_started", "image_worker_timed_out", "image_worker_exited"),
    "metadata": _ErrorTexts(
        "metadata_worker_not_started", "metadata_worker_timed_out", "metadata_worker_exited"
    ),
}


class WorkerProcess[T]:
    """Starts `python -m` with `arguments`: a worker that answers each file with a `response_type`.

    It is killed after `start_timeout_seconds` without being ready, or `response_timeout_seconds` without a
    response. Error messages call it the `name` process. Only `kill` may be called from another thread.
    """

    def __init__(
        self,
        name: Literal["image", "metadata"],
        arguments: list[str],
        response_type: type[T],
        *,
        start_timeout_seconds: float,
        response_timeout_seconds: float,
        has_low_priority: bool,
    ) -> None:
        self._error_texts = _ERROR_TEXTS[name]
        self._response_type = response_type
        self._start_timeout_seconds = start_timeout_seconds
        self._response_timeout_seconds = response_timeout_seconds
        self._is_ready = False
        self._has_timed_out = False
        priority_flag = getattr(subprocess, "BELOW_NORMAL_PRIORITY_CLASS", 0) if has_low_priority else 0
        try:
            # stderr is discarded: decoders can quote metadata.
            self._process = subprocess.Popen(
                get_python_command(*arguments),
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                # On import, ONNX Runtime otherwise writes a device id and an event queue to ~/.cache.
                env=os.environ | {"OPENBLAS_NUM_THREADS": "1", "ORT_DISABLE_TELEMETRY": "1"},
                creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0) | priority_flag,
            )
        except OSError as error:
            message = create_text(self._error_texts.not_started, cause=error.strerror)
            raise UnavailableError("image_model_failed", message) from error
        if sys.platform != "win32" and has_low_priority:
            with suppress(ProcessLookupError):
                nice_value = os.getpriority(os.PRIO_PROCESS, 0) + _NICE_INCREMENT
                os.setpriority(os.PRIO_PROCESS, self._process.pid, nice_value)

    @property
    def process_id(self) -> int:
        """The operating system's id of the worker."""
        return self._process.pid

    def is_running(self) -> bool:
        """Return whether the process has not exited."""
        return self._process.poll() is None

    def wait_until_ready(self) -> None:
        """Block until the worker starts. Raises `UnavailableError` (`image_model_failed`) if it cannot."""
        if not self._is_ready:
            self._exchange_message(None, self._start_timeout_seconds, "image_model_failed")
            self._is_ready = True

    def process_file(self, data: bytes) -> T:
        """Return the worker's response to the image file `data`.

        Raises `BadInputError` if the file is refused, and `UnavailableError` (`image_worker_failed`) if the
        process exits or times out on it.
        """
        self.wait_until_ready()
        response = self._exchange_message(data, self._response_timeout_seconds, "image_worker_failed")
        assert isinstance(response, self._response_type)
        return response

    def kill(self) -> None:
        """Kill the process, which has no state to save. A blocked call then raises `UnavailableError`."""
        self._process.kill()

    def close(self) -> None:
        """Kill the process, wait for it, and close its pipes."""
        with suppress(OSError), self._process:
            self.kill()
        self._process.wait()

    def _exchange_message(
        self, request: bytes | None, timeout_seconds: float, failure_code: str
    ) -> WorkerResponse:
        assert self._process.stdin and self._process.stdout
        watchdog = threading.Timer(timeout_seconds, self._kill_on_timeout)
        watchdog.daemon = True
        watchdog.start()
        try:
            if request is not None:
                write_frame(self._process.stdin, request)
            response = _RESPONSE_DECODER.decode(read_frame(self._process.stdout))
        except EOFError, OSError, msgspec.DecodeError:
            self.close()
            message = (
                create_text(self._error_texts.timed_out, seconds=timeout_seconds)
                if self._has_timed_out
                else create_text(self._error_texts.exited, exit_code=str(self._process.returncode))
            )
            raise UnavailableError(failure_code, message) from None
        finally:
            watchdog.cancel()
        if isinstance(response, ErrorResponse):
            raise get_error_class(response.http_status)(response.code, decode_text(response.message))
        return response

    def _kill_on_timeout(self) -> None:
        self._has_timed_out = True
        self.kill()
