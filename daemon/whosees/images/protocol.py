"""The messages between the daemon and its workers: length-prefixed MessagePack over pipes."""

from typing import IO, Any

import msgspec

_LENGTH_PREFIX_BYTES = 4


class AnalysisResponse(msgspec.Struct, tag=True):
    """`embedding` is 768 little-endian float16 values of unit length. `thumbnail` is a WebP file."""

    embedding: bytes
    thumbnail: bytes


class MetadataResponse(msgspec.Struct, tag=True):
    """The fields of `whosees.images.metadata.ImageMetadata`, which the daemon cannot import without Exiv2."""

    keywords: list[str]
    caption: str
    has_gps: bool


class RemovalResponse(msgspec.Struct, tag=True):
    """`image` is the file without its metadata."""

    image: bytes


class ErrorResponse(msgspec.Struct, tag=True):
    """The fields of a `WhoseesError` raised in the worker. `message` is the result of `encode_text`."""

    http_status: int
    code: str
    message: Any


class ReadyResponse(msgspec.Struct, tag=True):
    """The worker's first message, sent when it can take requests."""


type WorkerResponse = AnalysisResponse | MetadataResponse | RemovalResponse | ErrorResponse | ReadyResponse


def write_frame(stream: IO[bytes], payload: bytes) -> None:
    """Write `payload` to `stream` after its length, and flush."""
    stream.write(len(payload).to_bytes(_LENGTH_PREFIX_BYTES))
    stream.write(payload)
    stream.flush()


def read_frame(stream: IO[bytes]) -> bytes:
    """Return the next payload from the buffered `stream`. Raises `EOFError` if it ends first."""
    prefix = stream.read(_LENGTH_PREFIX_BYTES)
    payload = stream.read(payload_size := int.from_bytes(prefix))
    if len(prefix) < _LENGTH_PREFIX_BYTES or len(payload) < payload_size:
        raise EOFError
    return payload
