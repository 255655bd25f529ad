"""Metadata fields of an unexpected type or size, read in the metadata process."""

import sys
from contextlib import closing

import psutil
import pytest
from PIL.ExifTags import IFD, Base
from PIL.TiffTags import ASCII, BYTE, LONG, UNDEFINED

from tests.support.image_files import create_overlapping_tiff, create_png, create_png_chunk, create_tiff
from whosees.errors import BadInputError, UnavailableError
from whosees.images.analyzer import ImageAnalyzer, Priority
from whosees.images.protocol import MetadataResponse

NO_METADATA = MetadataResponse([], "", False)
XMP = (
    b'<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">'
    b'<rdf:Description xmlns:dc="http://purl.org/dc/elements/1.1/">'
    b"<dc:subject><rdf:Bag>%s</rdf:Bag></dc:subject></rdf:Description></rdf:RDF>"
)
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="RLIMIT_DATA limits mmap only on Linux")


def wrap_in_jpeg(tiff):
    segment = b"Exif\0\0" + tiff
    return b"\xff\xd8\xff\xe1" + (len(segment) + 2).to_bytes(2) + segment


def wrap_in_png(tiff):
    image = create_png("red")
    return image[:33] + create_png_chunk(b"eXIf", tiff) + image[33:]


def wrap_in_webp(tiff):
    body = b"WEBPEXIF" + len(tiff).to_bytes(4, "little") + tiff
    return b"RIFF" + len(body).to_bytes(4, "little") + body


def read_metadata(analyzer, data):
    return analyzer.submit_metadata_request(data, Priority.INTERACTIVE).result()


@pytest.fixture(scope="module")
def analyzer(tmp_path_factory):
    """It has no model, and a timeout that a busy computer does not reach."""
    with closing(ImageAnalyzer(tmp_path_factory.mktemp("models"), metadata_timeout_seconds=60)) as analyzer:
        yield analyzer


def test_keywords_field_typed_long_is_not_an_allocation_size(analyzer):
    data = wrap_in_jpeg(create_tiff([(Base.XPKeywords, LONG, 1, 600_000_000)]))
    assert len(data) == 38
    assert read_metadata(analyzer, data) == NO_METADATA


@pytest.mark.parametrize("wrap_tiff", [wrap_in_jpeg, bytes])
@pytest.mark.parametrize("tag", [Base.XPKeywords, IFD.GPSInfo, Base.IPTCNAA])
@pytest.mark.parametrize("count", [1, 2**31])
def test_field_of_any_type_and_count_is_not_an_allocation_size(analyzer, wrap_tiff, tag, count):
    for field_type in range(14):
        data = wrap_tiff(create_tiff([(tag, field_type, count, 600_000_000)]))
        assert read_metadata(analyzer, data) == NO_METADATA, field_type


@pytest.mark.parametrize("field_count", [250, 1_000])
def test_overlapping_fields_of_a_jpeg_fit_in_the_memory_limit(analyzer, field_count):
    assert read_metadata(analyzer, wrap_in_jpeg(create_overlapping_tiff(field_count, 40_000))) == NO_METADATA


@linux_only
@pytest.mark.parametrize("wrap_tiff", [bytes, wrap_in_png, wrap_in_webp])
def test_large_overlapping_fields_are_refused_and_the_next_file_is_read(analyzer, wrap_tiff):
    with pytest.raises(BadInputError, match="metadata cannot be read in 79 MiB") as raised:
        read_metadata(analyzer, wrap_tiff(create_overlapping_tiff()))
    assert raised.value.code == "damaged_image"
    tiff = create_tiff([(Base.ImageDescription, ASCII, 6, None)], b"Beach\0")
    assert read_metadata(analyzer, wrap_tiff(tiff)).caption == "Beach"


def test_one_field_may_fill_a_large_file(analyzer):
    fields = [(Base.ImageDescription, ASCII, 4, int.from_bytes(b"Oma", "little"))]
    data = create_tiff([*fields, (37_724, UNDEFINED, 40_000_000, None)], bytes(40_000_000))
    assert read_metadata(analyzer, data).caption == "Oma"


@pytest.mark.parametrize("field_type", [BYTE, UNDEFINED, ASCII])
def test_keywords_are_read_from_any_byte_type_beside_an_invalid_gps_pointer(analyzer, field_type):
    payload = "kids;beach\0".encode("utf-16-le")
    fields = [(IFD.GPSInfo, ASCII, 4, 0x41414141), (Base.XPKeywords, field_type, len(payload), None)]
    assert read_metadata(analyzer, wrap_in_jpeg(create_tiff(fields, payload))).keywords == ["kids", "beach"]


def test_keyword_count_is_limited(analyzer):
    xmp = XMP % b"".join(b"<rdf:li>word%d</rdf:li>" % index for index in range(1_500))
    data = create_tiff([(Base.XMLPacket, BYTE, len(xmp), None)], xmp)
    assert read_metadata(analyzer, data).keywords == [f"word{index}" for index in range(1_000)]


def test_unresponsive_metadata_process_is_killed(tmp_path):
    with closing(ImageAnalyzer(tmp_path, metadata_timeout_seconds=1)) as analyzer:
        read_metadata(analyzer, create_png("red"))
        process = psutil.Process(analyzer.metadata_process_id)
        process.suspend()
        with pytest.raises(UnavailableError, match="metadata process did not respond within 1 seconds"):
            read_metadata(analyzer, create_png("red"))
        assert not process.is_running()
        assert read_metadata(analyzer, create_png("red")) == NO_METADATA
