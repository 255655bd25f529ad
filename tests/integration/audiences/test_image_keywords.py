"""Keywords and GPS data of image files."""

import base64
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import ExifTags, Image

from whosees.images.metadata import read_metadata

XMP = """<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
<rdf:Description xmlns:dc="http://purl.org/dc/elements/1.1/"><dc:subject><rdf:Bag>
<rdf:li>Fête &amp; co</rdf:li>
</rdf:Bag></dc:subject></rdf:Description></rdf:RDF></x:xmpmeta>"""


def build_image_file(image_format, gps, **options):
    exif, file = Image.Exif(), io.BytesIO()
    exif[ExifTags.Base.XPKeywords] = "beach;kids\0".encode("utf-16-le")
    if gps:
        exif.get_ifd(ExifTags.IFD.GPSInfo)[ExifTags.GPS.GPSLatitude] = (48.0, 51.0, 0.0)
    Image.effect_noise((200, 200), 60).convert("RGB").save(file, image_format, exif=exif, **options)
    return file.getvalue()


@pytest.mark.parametrize("gps", [True, False])
@pytest.mark.parametrize("image_format", ["JPEG", "PNG", "WEBP"])
def test_inspect_route_returns_keywords_and_gps_flag(service, image_format, gps):
    response = service.post(
        "/v1/inspect/image", image=base64.b64encode(build_image_file(image_format, gps)).decode()
    )
    unset_fields = dict.fromkeys(
        ["analysis_error", "analysis_error_code", "caption", "embedding", "thumbnail"]
    )
    assert response == {"keywords": ["beach", "kids"], "has_gps": gps, **unset_fields}
    assert service.post("/v1/export")["observations"] == []


def test_xmp_and_iptc_keywords_are_read_from_a_truncated_jpeg():
    iptc = b"Photoshop 3.0\0" + b"8BIM\4\4\0\0\0\0\0\x0a" + b"\x1c\2\x19\0\5piano"
    content = build_image_file("JPEG", True, xmp=XMP.encode())
    metadata = read_metadata(
        (content[:2] + b"\xff\xed" + (len(iptc) + 2).to_bytes(2) + iptc + content[2:])[:3_000]
    )
    assert (metadata.keywords, metadata.has_gps) == (("beach", "kids", "piano", "Fête & co"), True)


@given(st.integers(0, 900), st.binary(max_size=20))
def test_a_corrupt_image_yields_only_encodable_keywords(length, suffix):
    assert all(
        keyword.encode()
        for keyword in read_metadata(build_image_file("JPEG", True)[:length] + suffix).keywords
    )
