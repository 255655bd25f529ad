"""Reduces an Exif block to the fields that affect rendering."""

import struct
import warnings
from contextlib import suppress

from PIL import ExifTags, Image

EXIF_PREFIX = b"Exif\0\0"
# Without an ICC profile, a camera marks Adobe RGB by this color space and interoperability index.
_UNCALIBRATED, _ADOBE_RGB_INDEX = 0xFFFF, "R03"


def reduce_exif(block: bytes) -> bytes:
    """Return a TIFF structure with the orientation and color space of the Exif `block`.

    The result is empty if both have their default value, or `block` is malformed.
    """
    source, result = Image.Exif(), Image.Exif()
    with warnings.catch_warnings(action="ignore"), suppress(SyntaxError, ValueError, KeyError, struct.error):
        source.load(block)
        if (orientation := source.get(ExifTags.Base.Orientation, 1)) in range(2, 9):
            result[ExifTags.Base.Orientation] = int(orientation)
        if source.get_ifd(ExifTags.IFD.Interop).get(ExifTags.Interop.InteropIndex) == _ADOBE_RGB_INDEX:
            result[ExifTags.IFD.Exif] = {
                ExifTags.Base.ColorSpace: _UNCALIBRATED,
                ExifTags.IFD.Interop: {ExifTags.Interop.InteropIndex: _ADOBE_RGB_INDEX},
            }
    return result.tobytes().removeprefix(EXIF_PREFIX) if result else b""
