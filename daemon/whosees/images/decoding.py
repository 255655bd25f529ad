"""Decodes an image file to a small upright RGB image, and encodes thumbnails."""

import io
import math
import struct
import warnings
from collections.abc import Callable
from contextlib import suppress

import pillow_heif
from PIL import ExifTags, Image, ImageOps, UnidentifiedImageError

from whosees.errors import BadInputError
from whosees.i18n import create_text
from whosees.images.formats import SUPPORTED_FORMAT_NAMES, has_image_signature

# Minimum length of each side after downscaling: twice the model's input, so that its resize antialiases.
_WORKING_SIDE_PIXELS = 448
# Limits on the decoded size, by Pillow format, that keep the image process under 500 MB beside the model.
# JPEG is decoded at up to 1/8 scale, so only a progressive JPEG needs memory for every pixel.
_MAX_PIXEL_COUNTS = {
    "JPEG": 250_000_000,
    "progressive JPEG": 36_000_000,
    "HEIF": 52_000_000,
    "AVIF": 26_000_000,
    "WEBP": 17_000_000,
    "PNG": 36_000_000,
    "GIF": 26_000_000,
    "TIFF": 26_000_000,
}
# JPEG's own limit, applied to every format so that one row stays small.
_MAX_SIDE_PIXELS = 65_535
_STRIP_PIXEL_COUNT = 2**18
_PILLOW_FORMATS = ("JPEG", "PNG", "WEBP", "AVIF", "HEIF", "GIF", "TIFF")
# The longer side and WebP quality of a thumbnail, chosen for about 5 KB a photo.
THUMBNAIL_SIDE_PIXELS = 192
_THUMBNAIL_QUALITY = 60
THUMBNAIL_MEDIA_TYPE = "image/webp"

pillow_heif.register_heif_opener(thumbnails=False, depth_images=False, aux_images=False)
# Pillow's own limit would refuse the JPEG of a 200-megapixel phone. _MAX_PIXEL_COUNTS replaces it.
Image.MAX_IMAGE_PIXELS = max(_MAX_PIXEL_COUNTS.values())


def decode_image(data: bytes) -> Image.Image:
    """Return the first frame of the file `data` as RGB: upright, downscaled, and composited on white.

    Raises `BadInputError` with code `unsupported_image`, `image_too_large` (before decoding any pixel) or
    `damaged_image`.
    """
    if not has_image_signature(data):
        raise BadInputError(
            "unsupported_image", create_text("image_unsupported", formats=SUPPORTED_FORMAT_NAMES)
        )
    try:
        with warnings.catch_warnings(action="ignore"):  # Pillow warns about each malformed Exif field.
            image = Image.open(io.BytesIO(data), formats=_PILLOW_FORMATS)
            _check_pixel_count(image)
            return _convert_to_rgb(
                _decode_heif(data) if image.format == "HEIF" else _decode_with_pillow(image)
            )
    except BadInputError:
        raise
    except Image.DecompressionBombError:
        raise BadInputError("image_too_large", create_text("image_too_many_pixels")) from None
    except MemoryError:
        raise BadInputError("image_too_large", create_text("image_too_much_memory")) from None
    except Exception as error:  # Pillow's plugins raise many exception types for malformed input.
        if isinstance(error, UnidentifiedImageError):
            raise BadInputError("damaged_image", create_text("image_invalid_header")) from None
        cause = str(error).strip().rstrip(".")
        raise BadInputError("damaged_image", create_text("image_damaged", cause=cause)) from None


def encode_thumbnail(image: Image.Image) -> bytes:
    """Return the RGB `image` as a WebP file without metadata, at most `THUMBNAIL_SIDE_PIXELS` on a side."""
    thumbnail, output = image.copy(), io.BytesIO()
    thumbnail.thumbnail((THUMBNAIL_SIDE_PIXELS, THUMBNAIL_SIDE_PIXELS))
    thumbnail.info.clear()
    thumbnail.save(output, "WEBP", quality=_THUMBNAIL_QUALITY, method=2)
    return output.getvalue()


def _check_pixel_count(image: Image.Image) -> None:
    format_name = "JPEG" if image.format == "MPO" else str(image.format)
    if format_name == "JPEG" and image.info.get("progressive"):
        format_name = "progressive JPEG"
    max_pixel_count = _MAX_PIXEL_COUNTS[format_name]
    if image.width * image.height > max_pixel_count or max(image.size) > _MAX_SIDE_PIXELS:
        raise BadInputError(
            "image_too_large",
            create_text(
                "image_over_pixel_limit",
                width=image.width,
                height=image.height,
                format=format_name,
                megapixels=max_pixel_count // 1000000,
                side=_MAX_SIDE_PIXELS,
            ),
        )


def _decode_heif(data: bytes) -> Image.Image:
    """Downscale from libheif's buffer, which is upright already. Pillow's plugin would copy it first."""
    heif = pillow_heif.open_heif(io.BytesIO(data))
    pixels, stride, mode, width = memoryview(heif.data), heif.stride, heif.mode, heif.size[0]

    def read_rows(top: int, bottom: int) -> Image.Image:
        return Image.frombytes(mode, (width, bottom - top), pixels[top * stride :], "raw", mode, stride)

    return _resize_image(heif.size, read_rows)


def _decode_with_pillow(image: Image.Image) -> Image.Image:
    image.draft("RGB", (_WORKING_SIDE_PIXELS, _WORKING_SIDE_PIXELS))
    image.load()
    result = _resize_image(image.size, lambda top, bottom: image.crop((0, top, image.width, bottom)))
    with suppress(SyntaxError, ValueError, struct.error):  # Malformed Exif counts as upright.
        result.getexif()[ExifTags.Base.Orientation] = image.getexif().get(ExifTags.Base.Orientation, 1)
    return ImageOps.exif_transpose(result)


def _resize_image(size: tuple[int, int], read_rows: Callable[[int, int], Image.Image]) -> Image.Image:
    """Return an image of `size` as RGBA, reduced by an integer factor in strips to avoid a full-size copy."""
    width, height = size
    # The second term bounds the result for extreme aspect ratios.
    factor = max(min(size) // _WORKING_SIDE_PIXELS, max(size) // (8 * _WORKING_SIDE_PIXELS), 1)
    result = Image.new("RGBA", (math.ceil(width / factor), math.ceil(height / factor)))
    strip_height = factor * math.ceil(_STRIP_PIXEL_COUNT / (width * factor))
    for top in range(0, height, strip_height):
        strip = read_rows(top, min(top + strip_height, height))
        if strip.mode.startswith("I;16"):  # convert() would clip 16-bit values at 255.
            strip = strip.convert("I").point(lambda value: value / 257)
        result.paste(strip.convert("RGBA").reduce(factor), (0, top // factor))
    return result


def _convert_to_rgb(image: Image.Image) -> Image.Image:
    return Image.alpha_composite(Image.new("RGBA", image.size, "white"), image).convert("RGB")
