"""The media files in a site's export, imported by command and by upload."""

import json
import zipfile

import pytest

from tests.support import exports
from tests.support.image_files import (
    RED_EMBEDDING,
    analyze_pending_images,
    count_pending_images,
    create_png,
    encode_base64,
)
from tests.support.service import Service, wait_until
from whosees.service.images import intake
from whosees.store.store import Store

MASTODON_STATUS = exports.build_mastodon_status(
    1, [exports.PUBLIC], attachment=[{"mediaType": "image/png", "url": "/media_attachments/original/ab.png"}]
)
DIASPORA_POST = {"guid": "g1", "author": "ada@pod.example", "public": True}
DIASPORA_POST["photos"] = [{"entity_data": {"remote_photo_name": "ab.jpg"}}]
DIASPORA_USER = {"posts": [{"entity_type": "status_message", "entity_data": DIASPORA_POST}]}
# By site: the data files, the path of one image file, and the id of its photo.
EXPORTS = {
    "mastodon": (
        {"outbox.json": exports.build_mastodon_outbox(MASTODON_STATUS)},
        "media_attachments/original/ab.png",
        "1",
    ),
    "facebook": (exports.FACEBOOK, "activity/posts/media/Trip/771.jpg", "771"),
    "instagram": (exports.INSTAGRAM, "media/posts/9.jpg", "9"),
    "x": (exports.X, "data/tweets_media/77-AbC.jpg", "77"),
    "flickr": (exports.FLICKR, "data-download-1/route_1_3_o.jpg", "3"),
    "diaspora": ({"diaspora.json": exports.encode_json({"user": DIASPORA_USER})}, "photos/ab.jpg", "g1"),
}
THREE_IMAGES = exports.FLICKR | {
    f"sea_{id_}_o.png": create_png(color) for id_, color in enumerate(["red", "lime", "blue"], 1)
}


def upload_files(service, files):
    contents = list(files.values())
    offered_files = [{"name": name, "size": len(data)} for name, data in files.items()]
    progress = service.post("/v1/import/start", files=offered_files)
    while not progress["report"]:
        need = progress["need"]
        data = need and encode_base64(contents[need["file"]][need["start"] : need["end"]])
        progress = service.post("/v1/import/step", job=progress["job"], data=data)
    return progress["report"]


def import_archive(cli, tmp_path, archive):
    (path := tmp_path / "export.zip").write_bytes(archive)
    return json.loads(cli("import", path, "--json").stdout)


@pytest.mark.parametrize("site", EXPORTS)
def test_an_uploaded_export_passes_on_the_image_of_its_photo(service, stub_model, site):
    data_files, image_path, photo_id = EXPORTS[site]
    files = {image_path: create_png("red"), "avatar.png": create_png("blue"), **data_files}
    report = upload_files(service, {"export.zip": exports.build_zip(files)})
    assert (report["image_count"], report["skipped"]["media files"]) == (1, 1)
    assert analyze_pending_images(service) == 1
    photos = service.get_stored("photos", report["accounts"][0]["account"])
    assert photos[photo_id]["embedding"] == RED_EMBEDDING


@pytest.mark.parametrize(
    "files",
    [
        {"export.tar.gz": exports.compress_gzip(exports.build_tar(THREE_IMAGES))},
        {f"export/{name}": data for name, data in THREE_IMAGES.items()},
    ],
    ids=["tar", "directory"],
)
def test_the_daemon_analyses_the_images_of_an_upload(stub_model, daemon, files):
    report = upload_files(daemon, files)
    wait_until(lambda: count_pending_images(daemon) == 0)
    photos = daemon.get_stored("photos", report["accounts"][0]["account"])
    assert len({photo["embedding"] for photo in photos.values()}) == 3


def test_the_command_says_how_many_images_wait_and_a_repeat_adds_none(cli, tmp_path):
    for _ in range(2):
        report = import_archive(cli, tmp_path, exports.build_zip(THREE_IMAGES))
        assert "3 pictures are waiting for the image model. Run `whosees models`." in report["notes"]


def test_a_damaged_media_file_is_reported_and_the_others_are_read(cli, tmp_path):
    archive = exports.build_zip(THREE_IMAGES | {"sea_3_o.png": b"text"}, zipfile.ZIP_STORED)
    red_image = THREE_IMAGES["sea_1_o.png"]
    report = import_archive(cli, tmp_path, archive.replace(red_image, red_image[:-1] + b"!"))
    assert (report["image_count"], report["accounts"][0]["changed"]["photos"]) == (1, 3)
    assert report["not_understood"]["pictures that are damaged, too large or no image"] == 2


@pytest.mark.parametrize("has_model", [True, False])
def test_an_import_keeps_the_queue_within_its_limit(cli, home, tmp_path, monkeypatch, request, has_model):
    monkeypatch.setattr(intake, "MAX_PENDING_BYTES", len(create_png("red")) * 3 // 2)
    if has_model:
        request.getfixturevalue("stub_model")
    report = import_archive(cli, tmp_path, exports.build_zip(THREE_IMAGES))
    left_out_count = report["skipped"].get("pictures that did not fit in the queue")
    assert (report["image_count"], left_out_count) == ((3, None) if has_model else (1, 2))
    with Store(home) as store:
        assert count_pending_images(Service.from_store(store)) == 1
