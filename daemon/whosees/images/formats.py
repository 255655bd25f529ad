"""Identifies the supported image formats by their magic bytes."""

import re

from whosees.i18n import join_list

SUPPORTED_FORMAT_NAMES = join_list(["JPEG", "HEIC", "AVIF", "WebP", "PNG", "GIF", "TIFF"], "or")
SIGNATURE_BYTES = 12
_MAGIC_BYTES = re.compile(
    rb"\xff\xd8\xff|\x89PNG\r\n\x1a\n|RIFF....WEBP|GIF8[79]a|II\*\0|MM\0\*"
    rb"|\0\0..ftyp(hei[cxms]|hev[cxms]|m[is]f1|avi[fs])",
    re.DOTALL,
)


def has_image_signature(data: bytes) -> bool:
    """Return whether `data` starts like a file of a supported format. `SIGNATURE_BYTES` of it suffice."""
    return _MAGIC_BYTES.match(data) is not None
