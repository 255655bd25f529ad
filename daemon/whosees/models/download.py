"""Resumable download of a byte range from the Hugging Face hub.

This is the only module that opens an outgoing connection, and the daemon never calls it.
"""

from collections.abc import Callable
from http import HTTPStatus
from pathlib import Path
from typing import BinaryIO

import httpx2
from huggingface_hub import constants, hf_hub_url

from whosees.errors import UnavailableError
from whosees.models.spec import ModelSpec, SourceFile

# The download fails after this many consecutive requests that add no byte.
_MAX_STALLED_REQUESTS = 3
# Upper bound on HF_HUB_DOWNLOAD_TIMEOUT: the socket layer overflows on very large values.
_MAX_TIMEOUT_SECONDS = 86_400
_RECOVERY_HINT = "Run `whosees models` again to resume, or `whosees models DIRECTORY` to use a local copy."


def download_file(
    model: ModelSpec, file: SourceFile, output_path: Path, report_progress: Callable[[int], object]
) -> None:
    """Append to `output_path` the bytes of `file` that it lacks, from `model`'s pinned revision.

    `report_progress` receives byte counts that sum to `file.size`. No token is sent. The caller verifies
    the checksum. Raises `UnavailableError` with the cause; the partial file stays for the next call.
    """
    url = hf_hub_url(model.repository, file.path, revision=model.revision)
    with output_path.open("ab") as output:
        report_progress(output.tell())
        stalled_count = 0
        while (initial_size := output.tell()) < file.size:
            if constants.HF_HUB_OFFLINE:
                raise _create_download_error(model, "HF_HUB_OFFLINE is set")
            cause = f"the response for {file.path} ended early"
            try:
                _append_response(model, file, url, output, report_progress)
            except httpx2.RequestError as error:
                cause = f"the request to {httpx2.URL(url).host} failed ({type(error).__name__}: {error})"
            stalled_count = stalled_count + 1 if output.tell() == initial_size else 0
            if stalled_count == _MAX_STALLED_REQUESTS:
                raise _create_download_error(model, cause)


def _append_response(
    model: ModelSpec, file: SourceFile, url: str, output: BinaryIO, report_progress: Callable[[int], object]
) -> None:
    start, end = file.offset + output.tell(), file.offset + file.size
    headers = {"Range": f"bytes={start}-{end - 1}", "Accept-Encoding": "identity"}
    timeout = min(constants.HF_HUB_DOWNLOAD_TIMEOUT, _MAX_TIMEOUT_SECONDS)
    with httpx2.stream("GET", url, headers=headers, timeout=timeout, follow_redirects=True) as response:
        if not response.is_success:
            status = f"HTTP {response.status_code} {response.reason_phrase}"
            raise _create_download_error(model, f"{response.url.host} returned {status} for {file.path}")
        # A server or proxy may ignore the Range header and send the file from byte 0.
        position = start if response.status_code == HTTPStatus.PARTIAL_CONTENT else 0
        for chunk in response.iter_bytes():
            report_progress(output.write(chunk[max(start - position, 0) : end - position]))
            position += len(chunk)
            if position >= end:
                return


def _create_download_error(model: ModelSpec, cause: str) -> UnavailableError:
    return UnavailableError(
        "download_failed",
        f"Cannot download the {model.title} ({model.repository}): {cause}. {_RECOVERY_HINT}",
    )
