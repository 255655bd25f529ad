"""Decoding, thumbnails and metadata of image files."""

import functools
import io
import json
import subprocess
import sys
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import ExifTags, Image, PngImagePlugin

from tests.support.image_files import create_png_bomb
from tests.support.service import get_shared_data
from whosees.errors import BadInputError
from whosees.images.decoding import THUMBNAIL_SIDE_PIXELS, decode_image, encode_thumbnail
from whosees.images.metadata import ImageMetadata, read_metadata

FORMATS = ["JPEG", "HEIF", "AVIF", "WEBP", "PNG"]
XMP_TEMPLATE = """<x:xmpmeta xmlns:x="adobe:ns:meta/">
<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
<rdf:Description xmlns:dc="http://purl.org/dc/elements/1.1/" xmlns:exif="http://ns.adobe.com/exif/1.0/">
{}</rdf:Description></rdf:RDF></x:xmpmeta>"""


def encode_image(image, format_name, **options):
    output = io.BytesIO()
    image.save(output, format_name, **options)
    return output.getvalue()


def create_image_file(format_name, tags=(), latitude=None, xmp=None):
    """Return a 128 x 64 image whose left half is red and whose right half is blue."""
    image, exif = Image.new("RGB", (128, 64), "blue"), Image.Exif()
    image.paste("red", (0, 0, 64, 64))
    exif.update(tags)
    if latitude:
        exif.get_ifd(ExifTags.IFD.GPSInfo)[ExifTags.GPS.GPSLatitude] = latitude
    options = {"xmp": XMP_TEMPLATE.format(xmp).encode()} if xmp else {}
    return encode_image(image, format_name, exif=exif.tobytes(), **options)


@pytest.mark.parametrize("format_name", [*FORMATS, "TIFF"])
@pytest.mark.parametrize(
    ("orientation", "expected_size", "expected_corner"),
    [(1, (128, 64), "red"), (3, (128, 64), "blue"), (6, (64, 128), "red"), (8, (64, 128), "blue")],
)
def test_orientation_is_applied_once(format_name, orientation, expected_size, expected_corner):
    image = decode_image(create_image_file(format_name, {ExifTags.Base.Orientation: orientation}))
    red, _, blue = image.getpixel((8, 8))
    assert (image.mode, image.size) == ("RGB", expected_size)
    assert ("red" if red > blue else "blue") == expected_corner


@pytest.mark.parametrize(
    ("mode", "color", "format_name", "expected"),
    [
        ("RGBA", (0, 0, 0, 0), "PNG", (255, 255, 255)),
        ("I;16", 128 * 257, "PNG", (128, 128, 128)),
        ("CMYK", (0, 255, 255, 0), "JPEG", (255, 0, 0)),
        ("P", (0, 0, 255), "GIF", (0, 0, 255)),
        ("RGB", (0, 0, 255), "HEIF", (0, 0, 255)),
        ("1", 1, "PNG", (255, 255, 255)),
    ],
)
def test_large_images_of_every_mode_become_small_rgb(mode, color, format_name, expected):
    image = decode_image(encode_image(Image.new(mode, (1001, 1501), color), format_name))
    assert image.size == (501, 751)
    assert np.abs(np.asarray(image, int) - expected).max() <= 2


def test_thumbnail_is_small_and_has_no_metadata():
    image = decode_image(create_image_file("JPEG", latitude=(48.0, 1.0, 2.0))).resize((800, 400))
    thumbnail = encode_thumbnail(image)
    assert Image.open(io.BytesIO(thumbnail)).size == (THUMBNAIL_SIDE_PIXELS, THUMBNAIL_SIDE_PIXELS // 2)
    assert read_metadata(thumbnail) == ImageMetadata()


@pytest.mark.parametrize("format_name", FORMATS)
def test_truncated_file_is_refused(format_name):
    data = create_image_file(format_name)
    with pytest.raises(BadInputError) as raised:
        decode_image(data[:-40])
    assert raised.value.code == "damaged_image"


@pytest.mark.parametrize("data", [b"", b"%PDF-1.7", b"<svg/>", b"photo.jpg"])
def test_other_file_types_are_refused(data):
    with pytest.raises(BadInputError, match="not a JPEG"):
        decode_image(data)
    assert read_metadata(data) == ImageMetadata()


@pytest.mark.skipif(sys.platform != "linux", reason="RLIMIT_DATA limits mmap only on Linux")
@pytest.mark.parametrize("side", [12_000, 20_000])
def test_decompression_bomb_is_refused_from_its_header_under_a_memory_limit(side):
    script = (
        "import resource, sys; from whosees.images.decoding import decode_image;"
        "resource.setrlimit(resource.RLIMIT_DATA, (300 << 20,) * 2); decode_image(sys.stdin.buffer.read())"
    )
    result = subprocess.run([sys.executable, "-c", script], input=create_png_bomb(side), capture_output=True)
    assert b"BadInputError: The image has" in result.stderr
    assert b"megapixels" in result.stderr


@given(st.sampled_from(FORMATS), st.integers(12, 900), st.binary(min_size=1, max_size=8))
def test_corrupt_file_is_decoded_or_refused(format_name, offset, replacement):
    original = create_sample_file(format_name)
    offset %= len(original)
    data = original[:offset] + replacement + original[offset + len(replacement) :]
    assert all(keyword.encode() for keyword in read_metadata(data).keywords)
    with suppress(BadInputError):
        assert decode_image(data).mode == "RGB"


@functools.cache
def create_sample_file(format_name):
    tags = {
        ExifTags.Base.XPKeywords: "beach;家族\0".encode("utf-16-le"),
        ExifTags.Base.ImageDescription: "Oma",
    }
    return create_image_file(format_name, tags, latitude=(48.0, 51.0, 0.0))


@pytest.mark.parametrize("format_name", FORMATS)
def test_exif_keywords_caption_and_position(format_name):
    assert read_metadata(create_sample_file(format_name)) == ImageMetadata(("beach", "家族"), "Oma", True)


@pytest.mark.parametrize("format_name", ["JPEG", "HEIF", "AVIF", "WEBP"])
def test_xmp_keywords_caption_and_position(format_name):
    xmp = """<dc:subject><rdf:Bag><rdf:li>Fête, &amp; co</rdf:li><rdf:li>kids</rdf:li></rdf:Bag></dc:subject>
    <dc:description><rdf:Alt><rdf:li xml:lang="x-default">Sunday out</rdf:li></rdf:Alt></dc:description>
    <exif:GPSLongitude>0,7.5W</exif:GPSLongitude>"""
    expected = ImageMetadata(("Fête, & co", "kids"), "Sunday out", True)
    assert read_metadata(create_image_file(format_name, xmp=xmp)) == expected


def test_firmware_placeholders_are_neither_caption_nor_position():
    tags = {ExifTags.Base.ImageDescription: "OLYMPUS DIGITAL CAMERA   "}
    assert read_metadata(create_image_file("JPEG", tags, latitude=(0.0, 0.0, 0.0))) == ImageMetadata()


@pytest.mark.parametrize("format_name", ["JPEG", "AVIF", "PNG"])
def test_position_is_read_from_a_file_truncated_in_its_pixel_data(format_name):
    exif = Image.Exif()
    exif.get_ifd(ExifTags.IFD.GPSInfo)[ExifTags.GPS.GPSLatitude] = (48.0, 51.0, 0.0)
    data = encode_image(Image.effect_noise((200, 200), 60).convert("RGB"), format_name, exif=exif.tobytes())
    assert read_metadata(data[:3_000]).has_gps


@pytest.mark.parametrize(
    "case_name", ["gps-no-fix", "heic-metadata-at-end", "iptc-latin1", "png-raw-profile-exif", "xmp-utf16"]
)
def test_shared_case_gives_its_expected_values(case_name):
    case_directory = get_shared_data("cases") / case_name
    expected = json.loads((case_directory / "expected.json").read_text(encoding="utf-8"))
    metadata = read_metadata((case_directory / expected["args"][0]).read_bytes())
    assert (list(metadata.keywords), metadata.has_gps) == (expected["keywords"], expected["gps"])


def test_oversized_compressed_text_chunk_is_not_expanded():
    chunks = PngImagePlugin.PngInfo()
    chunks.add_itxt("XML:com.adobe.xmp", " " * 20_000_000, zip=True)
    data = encode_image(Image.new("RGB", (8, 8)), "PNG", pnginfo=chunks)
    assert read_metadata(data) == ImageMetadata()
    with pytest.raises(BadInputError, match="too large"):
        decode_image(data)
