"""Removes the metadata segments of a JPEG file, and everything after its first image."""

import re

from whosees.i18n import create_text
from whosees.images.removal.exif import EXIF_PREFIX, reduce_exif

_START_OF_IMAGE, _END_OF_IMAGE = b"\xff\xd8", b"\xff\xd9"
_START_OF_SCAN, _APP0, _APP1, _APP2, _APP14 = 0xDA, 0xE0, 0xE1, 0xE2, 0xEE
# Any marker but byte stuffing, fill bytes and restart markers, which belong to a scan's data.
_MARKER = re.compile(rb"\xff[^\x00\xd0-\xd7\xff]")
# The fixed fields of the JFIF and Adobe segments. Both select the color transform.
_HEADER_BYTES = 12


def remove_jpeg_metadata(data: bytes) -> bytes:
    """Return the JPEG file `data` without metadata. Raises ValueError if it has no image data."""
    parts, offset, is_in_scan, has_scan = [_START_OF_IMAGE], len(_START_OF_IMAGE), False, False
    while True:
        match = _MARKER.search(data, offset)
        if is_in_scan:
            parts.append(data[offset : match.start() if match else None])
        if match is None or match[0] == _END_OF_IMAGE:
            break
        marker, start = match[0][1], match.end()
        offset = start + max(int.from_bytes(data[start : start + 2]), 2)
        if payload := _filter_segment(marker, data[start + 2 : offset]):
            parts += [match[0], (len(payload) + 2).to_bytes(2), payload]
        is_in_scan = marker == _START_OF_SCAN
        has_scan |= is_in_scan
    if not has_scan:
        raise ValueError(create_text("removal_cause_no_data"))
    return b"".join([*parts, _END_OF_IMAGE])


def _filter_segment(marker: int, payload: bytes) -> bytes:
    """Return the part of the segment's `payload` that is kept, which may be empty."""
    if marker < _APP0 or (marker == _APP2 and payload.startswith(b"ICC_PROFILE\0")):
        return payload
    if marker == _APP0 and payload.startswith(b"JFIF\0"):
        return payload[:_HEADER_BYTES] + bytes(2)  # A thumbnail of 0 x 0 pixels.
    if marker == _APP14 and payload.startswith(b"Adobe"):
        return payload[:_HEADER_BYTES]
    if marker == _APP1 and payload.startswith(EXIF_PREFIX) and (exif := reduce_exif(payload)):
        return EXIF_PREFIX + exif
    return b""
