"""The requests that wait for an image: inspection, suggestions and `whosees audience --file`."""

import json
import sys
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest
from PIL import ExifTags, Image

from tests.support.image_files import (
    BLUE_EMBEDDING,
    RED_EMBEDDING,
    build_photo,
    create_png,
    create_png_bomb,
    create_png_chunk,
    encode_base64,
    encode_embedding,
)
from tests.support.service import ACCOUNT, get_shared_data, wait_until
from whosees.errors import BadInputError
from whosees.models.registry import IMAGE_MODEL, IMAGE_MODEL_FILE
from whosees.service.handlers import audiences


def create_tagged_png():
    exif = Image.Exif()
    exif[ExifTags.Base.XPKeywords] = "kids\0".encode("utf-16-le")
    exif[ExifTags.Base.ImageDescription] = "Bath time"
    exif.get_ifd(ExifTags.IFD.GPSInfo)[ExifTags.GPS.GPSLatitude] = (48.0, 51.0, 0.0)
    return create_png("red", exif=exif)


def suggest_audience(service, photo, *other_photos):
    return service.post("/v1/suggest/audience", account=ACCOUNT, photo=photo, other_photos=other_photos)


def start_image_process(daemon):
    suggest_audience(daemon, build_photo("warm-up"))
    children = psutil.Process(daemon.process.pid).children()
    (process,) = (child for child in children if "whosees.images.worker" in child.cmdline())
    return process


@pytest.fixture
def recommended_photos(monkeypatch):
    """The photos that have reached the recommender."""
    photos, recommend_audience = [], audiences.recommend_audience

    def record_photos(context, request):
        photos.extend([request.photo, *request.other_photos])
        return recommend_audience(context, request)

    monkeypatch.setattr(audiences, "recommend_audience", record_photos)
    return photos


@pytest.mark.parametrize(
    "case_name", ["gps-no-fix", "heic-metadata-at-end", "iptc-latin1", "png-raw-profile-exif", "xmp-utf16"]
)
def test_inspect_route_gives_the_expected_values_of_a_shared_case(service, case_name):
    case_directory = get_shared_data("cases") / case_name
    expected = json.loads((case_directory / "expected.json").read_text("utf-8"))
    image = encode_base64((case_directory / expected["args"][0]).read_bytes())
    response = service.post("/v1/inspect/image", image=image)
    assert (response["keywords"], response["has_gps"]) == (expected["keywords"], expected["gps"])


def test_inspection_analyses_only_on_request_and_stores_nothing(service, stub_model):
    image = encode_base64(create_tagged_png())
    assert service.post("/v1/inspect/image", image=image)["embedding"] is None
    assert service.store.image_analyzer.worker_process_id is None
    response = service.post("/v1/inspect/image", image=image, analyze=True)
    assert (response["embedding"], response["caption"]) == (RED_EMBEDDING, "Bath time")
    assert response["thumbnail"]
    assert service.store.read_all_rows() == []


def test_preloading_starts_the_image_process(service, stub_model):
    service.post("/v1/images/preload")
    wait_until(lambda: service.store.image_analyzer.worker_process_id)


def test_a_suggestion_uses_the_embedding_and_metadata_of_every_image(service, stub_model, recommended_photos):
    tagged = {"id": "2", "image": encode_base64(create_tagged_png()), "keywords": ["home"], "alt": "A tub"}
    response = suggest_audience(service, build_photo("1", "blue"), tagged)
    first, second = recommended_photos
    assert [encode_base64(photo.embedding) for photo in (first, second)] == [BLUE_EMBEDDING, RED_EMBEDDING]
    assert (second.keywords, second.alt, second.has_gps) == (["home", "kids"], "A tub\nBath time", True)
    assert not any("not looked at" in warning for warning in response["warnings"])
    assert service.store.read_all_rows() == []


@pytest.mark.parametrize("cause", ["is not installed", "Cannot load", "not a JPEG"])
def test_a_suggestion_says_that_an_image_was_not_analysed(service, home, cause, request, recommended_photos):
    image = b"a video" if cause == "not a JPEG" else create_tagged_png()
    if cause == "Cannot load":
        request.getfixturevalue("stub_model")
        (IMAGE_MODEL.get_directory(home.models) / IMAGE_MODEL_FILE).write_bytes(b"damaged")
    response = suggest_audience(service, {"id": "1", "image": encode_base64(image)})
    assert response["unsure"]
    assert response["warnings"][0].startswith("A picture was not looked at.")
    assert cause in response["warnings"][0]
    assert recommended_photos[0].keywords == (None if cause == "not a JPEG" else ["kids"])


@pytest.mark.parametrize("value", [float("nan"), float("inf"), 0, 60_000])
def test_an_invalid_embedding_is_refused(service, value):
    photo = {"id": "1", "embedding": encode_embedding(value)}
    with pytest.raises(BadInputError, match="finite vector"):
        suggest_audience(service, {"id": "2"}, photo)
    with pytest.raises(BadInputError, match="finite vector"):
        service.observe(photos=[photo])
    assert service.store.read_all_rows() == []


@pytest.mark.skipif(sys.platform != "linux", reason="it sets the limit of another process")
def test_a_bomb_or_damaged_image_is_refused_under_a_memory_limit(stub_model, daemon):
    process = start_image_process(daemon)
    process.rlimit(psutil.RLIMIT_DATA, (process.memory_info().data + 50 * 2**20,) * 2)
    for image, expected_code in [
        (create_png_bomb(15_000), "image_too_large"),
        (create_png_bomb(60_000), "image_too_large"),
        (create_png("red")[:100], "damaged_image"),
    ]:
        with pytest.raises(BadInputError, match=r"Cannot read a\.png") as error:
            suggest_audience(daemon, {"id": "1", "file_name": "a.png", "image": encode_base64(image)})
        assert error.value.code == expected_code
    assert start_image_process(daemon) == process


def test_other_requests_are_served_during_an_analysis_and_after_a_crash(stub_model, daemon):
    process = start_image_process(daemon)
    process.suspend()
    with ThreadPoolExecutor() as executor:
        try:
            daemon_process = psutil.Process(daemon.process.pid)
            thread_ids = {thread.id for thread in daemon_process.threads()}
            future = executor.submit(suggest_audience, daemon, build_photo("1"))
            # The watchdog thread exists while a response is awaited.
            wait_until(lambda: {thread.id for thread in daemon_process.threads()} - thread_ids)
            assert daemon.observe(friends=[{"id": "1"}])["friends"] == 1
            assert suggest_audience(daemon, {"id": "2"})["subjects"]
            assert not future.done()
        finally:
            process.kill()
    assert "not looked at. The image process exited" in future.result()["warnings"][0]
    assert start_image_process(daemon) != process


@pytest.mark.parametrize("stop_method", ["terminate", "kill"])
def test_the_image_process_ends_with_the_daemon(stub_model, daemon, stop_method):
    process = start_image_process(daemon)
    getattr(daemon.process, stop_method)()

    def has_exited():
        try:
            return process.status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    wait_until(has_exited)


def test_the_audience_command_reads_a_whole_file(cli, stub_model, tmp_path, recommended_photos):
    image = create_tagged_png()
    # A private chunk of 1 MiB, with its CRC, between the header and the metadata.
    padding = create_png_chunk(b"paDd", bytes(2**20))
    (path := tmp_path / "a.png").write_bytes(image[:33] + padding + image[33:])
    assert cli("audience", "--file", path).exit_code == 0
    (photo,) = recommended_photos
    assert (encode_base64(photo.embedding), photo.keywords, photo.has_gps) == (RED_EMBEDDING, ["kids"], True)
    path.write_bytes(image[:200])
    result = cli("audience", "--file", path)
    assert (result.exit_code, "is damaged" in result.stderr) == (2, True)
    path.write_bytes(b"a video")
    assert "not looked at" in cli("audience", "--file", path).stdout
