"""Remove location: the copy has the same pixels, orientation and colors, and ExifTool finds nothing else."""

import base64
import io
import json
import random
import shutil
import subprocess

import pillow_heif
import pytest
from PIL import ExifTags, Image, ImageCms, ImageOps, ImageSequence

from tests.support.image_files import create_tiff, encode_base64
from whosees.errors import BadInputError
from whosees.images.metadata import read_metadata
from whosees.images.removal.dispatch import remove_metadata

pillow_heif.register_heif_opener()

MARKER = "SN-4711-PRIVATE"
ICC_PROFILE = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
XMP = (
    '<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">'
    '<rdf:Description xmlns:exif="http://ns.adobe.com/exif/1.0/" exif:GPSLatitude="52,31.2N" '
    f'exif:ImageUniqueID="{MARKER}"/></rdf:RDF></x:xmpmeta>'
).encode()
# By name: Pillow's format, and further options.
FORMATS = {
    "jpeg": ("JPEG", {"comment": MARKER}),
    "progressive-jpeg": ("JPEG", {"progressive": True, "restart_marker_rows": 1}),
    "multi-picture-jpeg": ("MPO", {"save_all": True}),
    "png": ("PNG", {}),
    "animated-png": ("PNG", {"save_all": True}),
    "webp": ("WEBP", {}),
    "animated-webp": ("WEBP", {"save_all": True, "lossless": True}),
    "gif": ("GIF", {"comment": MARKER, "save_all": True, "loop": 0}),
    "tiff": ("TIFF", {}),
    "multi-page-tiff": ("TIFF", {"save_all": True}),
    "heic": ("HEIF", {"thumbnails": [32]}),
    "avif": ("AVIF", {"speed": 10}),
    "animated-avif": ("AVIF", {"speed": 10, "save_all": True}),
}


def create_image_file(name):
    generator = random.Random(name)
    first, second = (Image.frombytes("RGB", (96, 64), generator.randbytes(96 * 64 * 3)) for _ in range(2))
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation], exif[ExifTags.Base.Artist] = 6, MARKER
    exif[ExifTags.IFD.Exif] = {ExifTags.Base.BodySerialNumber: MARKER}
    exif[ExifTags.IFD.GPSInfo] = {
        ExifTags.GPS.GPSLatitudeRef: "N",
        ExifTags.GPS.GPSLatitude: (52.0, 31.0, 12.0),
    }
    image_format, options = FORMATS[name]
    frames = {"append_images": [second]} if options.get("save_all") else {}
    output = io.BytesIO()
    first.save(
        output, image_format, exif=exif.tobytes(), xmp=XMP, icc_profile=ICC_PROFILE, **options, **frames
    )
    return output.getvalue()


def decode_frames(data):
    with Image.open(io.BytesIO(data)) as image:
        frames = [image] if image.format == "MPO" else ImageSequence.Iterator(image)
        upright = [ImageOps.exif_transpose(frame).convert("RGBA") for frame in frames]
        return [(frame.size, frame.tobytes(), frame.info.get("icc_profile")) for frame in upright]


def run_exiftool(*arguments):
    if not shutil.which("exiftool"):
        pytest.skip("ExifTool is not installed")
    return subprocess.run(["exiftool", "-quiet", *map(str, arguments)], capture_output=True, text=True).stdout


def list_identifying_tags(directory):
    patterns = [
        "-*GPS*",
        "-*Serial*",
        "-*Thumbnail*",
        "-Preview*Image*",
        "-*MPImage*",
        "-Artist",
        "-Comment",
        "-XMP:all",
    ]
    reports = json.loads(run_exiftool("-json", "-duplicates", "-extractEmbedded", *patterns, directory))
    return {report.pop("SourceFile").rpartition("/")[2]: set(report) for report in reports}


@pytest.mark.parametrize("name", FORMATS)
def test_copy_has_equal_pixels_and_no_metadata(name):
    original = create_image_file(name)
    copy = remove_metadata(original)
    assert MARKER.encode() in original
    assert MARKER.encode() not in copy
    assert not read_metadata(copy).has_gps
    assert decode_frames(copy) == decode_frames(original)
    assert remove_metadata(copy) == copy


def test_exiftool_finds_no_position_serial_number_or_thumbnail(tmp_path):
    originals, copies = tmp_path / "originals", tmp_path / "copies"
    originals.mkdir()
    copies.mkdir()
    suffixes = {"MPO": "jpg", "HEIF": "heic"}
    for name, (image_format, _) in FORMATS.items():
        (originals / f"{name}.{suffixes.get(image_format, image_format.lower())}").write_bytes(
            create_image_file(name)
        )
    Image.new("RGB", (16, 16)).save(thumbnail := tmp_path / "thumbnail.jpg")
    run_exiftool("-overwrite_original", "-XMP:GPSLongitude=13.4", f"-ThumbnailImage<={thumbnail}", originals)
    for path in originals.iterdir():
        (copies / path.name).write_bytes(remove_metadata(path.read_bytes()))
    before = list_identifying_tags(originals)
    assert [name for name, tags in before.items() if not any("GPS" in tag for tag in tags)] == []
    assert {"ThumbnailImage", "SerialNumber"} <= before["jpeg.jpeg"]
    assert list_identifying_tags(copies) == {name: set() for name in before}


def test_heic_thumbnail_is_removed(monkeypatch):
    monkeypatch.setattr(pillow_heif.options, "THUMBNAILS", True)
    original = create_image_file("heic")
    assert [
        pillow_heif.open_heif(data).info["thumbnails"] for data in (original, remove_metadata(original))
    ] == [[32], []]


@pytest.mark.parametrize("name", ["jpeg", "png", "webp", "gif", "tiff", "heic", "avif"])
def test_appended_video_is_removed(name):
    video = (len(MARKER) + 8).to_bytes(4) + b"mpvd" + MARKER.encode()
    assert MARKER.encode() not in remove_metadata(create_image_file(name) + video)


@pytest.mark.parametrize("name", FORMATS)
def test_damaged_file_is_copied_or_refused_with_a_cause(name):
    original, generator, refusal_count = create_image_file(name), random.Random(1), 0
    for _ in range(150):
        data = bytearray(original[: generator.choice([None, generator.randrange(12, len(original)), 40])])
        data[generator.randrange(12, min(len(data), 600))] = generator.randrange(256)
        try:
            remove_metadata(bytes(data))
        except BadInputError:
            refusal_count += 1
    assert 0 < refusal_count < 150


def test_raw_file_is_refused():
    with pytest.raises(BadInputError, match="raw file"):
        remove_metadata(create_tiff([(254, 4, 1, 1), (330, 4, 1, None)]))


def test_route_returns_the_copy(service):
    original = create_image_file("jpeg")
    response = service.post("/v1/images/remove-metadata", image=encode_base64(original))
    assert base64.b64decode(response["image"]) == remove_metadata(original)
    with pytest.raises(BadInputError, match="not a JPEG"):
        service.post("/v1/images/remove-metadata", image=encode_base64(b"%PDF-1.7"))
