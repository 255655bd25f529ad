"""Selects the removal function by a file's signature, and reports files that cannot be copied."""

import struct
from collections.abc import Callable

from whosees.errors import BadInputError
from whosees.i18n import create_text
from whosees.images.formats import SUPPORTED_FORMAT_NAMES, has_image_signature
from whosees.images.removal import chunked, gif, heif, jpeg, tiff

# HEIF and AVIF start with a box size.
_FUNCTIONS_BY_FIRST_BYTE: dict[bytes, Callable[[bytes], bytes]] = {
    b"\xff": jpeg.remove_jpeg_metadata,
    b"\x89": chunked.remove_png_metadata,
    b"R": chunked.remove_webp_metadata,
    b"G": gif.remove_gif_metadata,
    b"I": tiff.remove_tiff_metadata,
    b"M": tiff.remove_tiff_metadata,
    b"\0": heif.remove_heif_metadata,
}


def remove_metadata(data: bytes) -> bytes:
    """Return the image file `data` with only its pixels, orientation, color profile and animation.

    Raises BadInputError with the code `unsupported_image` or `damaged_image`.
    """
    if not has_image_signature(data):
        raise BadInputError(
            "unsupported_image", create_text("image_unsupported", formats=SUPPORTED_FORMAT_NAMES)
        )
    try:
        return _FUNCTIONS_BY_FIRST_BYTE[data[:1]](data)
    except (ValueError, LookupError, struct.error) as error:
        cause = error.args[0] if type(error) is ValueError else create_text("removal_cause_malformed")
        raise BadInputError("damaged_image", create_text("removal_failed", cause=cause)) from None
