"""A worker's side of the protocol: it reads files from stdin and writes one response for each to stdout."""

import sys
from collections.abc import Callable
from contextlib import suppress

import msgspec

from whosees.errors import WhoseesError
from whosees.i18n import encode_text
from whosees.images.protocol import ErrorResponse, ReadyResponse, WorkerResponse, read_frame, write_frame


def serve_requests(process_file: Callable[[bytes], WorkerResponse]) -> None:
    """Answer each file with `process_file` until stdin closes, so that a worker ends with the daemon."""
    _send_response(ReadyResponse())
    with suppress(EOFError):
        while True:
            try:
                _send_response(process_file(read_frame(sys.stdin.buffer)))
            except WhoseesError as error:
                send_error(error)


def send_error(error: WhoseesError) -> None:
    """Make the daemon raise `error` in place of the next response."""
    _send_response(ErrorResponse(error.http_status, error.code, encode_text(error.message)))


def _send_response(response: WorkerResponse) -> None:
    write_frame(sys.stdout.buffer, msgspec.msgpack.encode(response))
