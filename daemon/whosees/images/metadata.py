"""Reads keywords, the caption and the presence of a GPS position from Exif, IPTC and XMP, with Exiv2.

Exiv2's time and memory are unbounded on a malformed file, so only the metadata worker imports this module.
"""

import re
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass

import exiv2  # type: ignore[import-untyped]

from whosees.images.formats import has_image_signature
from whosees_schema.base import MAX_NAME_CHARS, MAX_TEXT_CHARS

_MAX_KEYWORD_COUNT = 1_000
_KEYWORD_KEYS = ("Exif.Image.XPKeywords", "Iptc.Application2.Keywords", "Xmp.dc.subject")
# In order of preference: descriptions, then titles.
_CAPTION_KEYS = (
    "Xmp.dc.description",
    "Iptc.Application2.Caption",
    "Exif.Image.ImageDescription",
    "Exif.Image.XPComment",
    "Xmp.dc.title",
    "Iptc.Application2.ObjectName",
    "Exif.Image.XPTitle",
)
# Exif, XMP's copy of it, drone namespaces and IPTC's location structures all end their keys this way.
_COORDINATE_KEY = re.compile(r"[.:]GPS(Dest)?(Latitude|Longitude)$", re.IGNORECASE)
# A nonzero number that is not a denominator. Cameras without a GPS fix write 0/0 or 0/1.
_NONZERO_NUMERATOR = re.compile(r"(?<![/\d])0*[1-9]")
# Text that camera firmware writes into ImageDescription.
_PLACEHOLDER_CAPTION = re.compile(
    r".*digital (still )?camera|sony dsc|samsung( csc)?|default|exif_jpeg_\w+|dcim[\\/].*", re.IGNORECASE
)

# Exiv2 logs to stderr, and its messages can quote metadata.
exiv2.LogMsg.setLevel(exiv2.LogMsg.Level.mute)


@dataclass(frozen=True)
class ImageMetadata:
    """`keywords` are unique and in file order. `caption` is empty if the file has none."""

    keywords: tuple[str, ...] = ()
    caption: str = ""
    has_gps: bool = False


def read_metadata(data: bytes) -> ImageMetadata:
    """Return the metadata of the image file `data`, without decoding its pixels.

    A damaged file gives the fields before the damage, another file type none.
    """
    values = _read_values(data) if has_image_signature(data) else {}
    keywords = (value[:MAX_NAME_CHARS] for key in _KEYWORD_KEYS for value in values.get(key, ()))
    captions = (
        value
        for key in _CAPTION_KEYS
        for value in values.get(key, ())
        if not (key == "Exif.Image.ImageDescription" and _PLACEHOLDER_CAPTION.fullmatch(value))
    )
    coordinates = (value for key in values if _COORDINATE_KEY.search(key) for value in values[key])
    return ImageMetadata(
        keywords=tuple(dict.fromkeys(keywords))[:_MAX_KEYWORD_COUNT],
        caption=next(captions, "")[:MAX_TEXT_CHARS],
        has_gps=any(map(_NONZERO_NUMERATOR.search, coordinates)),
    )


def _read_values(data: bytes) -> dict[str, list[str]]:
    """Return the non-empty text values of the relevant Exiv2 keys."""
    try:
        image = exiv2.ImageFactory.open(data)
    except exiv2.Exiv2Error:
        return {}
    with suppress(exiv2.Exiv2Error):  # The blocks before the damage stay readable.
        image.readMetadata()
    values = defaultdict[str, list[str]](list)
    for container in (image.exifData(), image.iptcData(), image.xmpData()):
        for datum in container:
            key = datum.key()
            if key in _KEYWORD_KEYS or key in _CAPTION_KEYS or _COORDINATE_KEY.search(key):
                values[key] += filter(None, (text.strip().strip("\0") for text in _decode_datum(datum)))
    return values


def _decode_datum(datum: exiv2.Metadatum) -> list[str]:
    key, value = datum.key(), datum.value()
    if key.startswith("Exif.Image.XP"):  # Windows stores UTF-16 as an array of bytes.
        encoded = bytes(value.toInt64(index) & 0xFF for index in range(min(value.count(), MAX_TEXT_CHARS)))
        text = encoded.decode("utf-16-le", "ignore")
        return text.split(";") if key in _KEYWORD_KEYS else [text]
    if isinstance(value, exiv2.LangAltValue):
        return [_fix_encoding(text) for text in value.values()]
    if isinstance(value, exiv2.XmpArrayValue):
        return [_fix_encoding(value.toString(index)) for index in range(value.count())]
    return [_fix_encoding(datum.toString())]


def _fix_encoding(text: str) -> str:
    """Decode as Windows-1252 if `text` is not valid UTF-8, as the Metadata Working Group recommends."""
    encoded = text.encode(errors="surrogateescape")
    try:
        return encoded.decode()
    except UnicodeDecodeError:
        return encoded.decode("cp1252", "replace")
