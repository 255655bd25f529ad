"""Observed images: the queue, thumbnails, merges, forgetting, export and backup."""

import json

import pytest

from tests.support.image_files import (
    BLUE_EMBEDDING,
    RED_EMBEDDING,
    analyze_pending_images,
    build_photo,
    count_pending_images,
    create_png,
    encode_base64,
    install_stub_model,
    list_image_kinds,
)
from tests.support.service import ACCOUNT, Service, run_daemon, wait_until
from whosees.errors import BadInputError, BusyError, UnavailableError
from whosees.models.registry import IMAGE_MODEL, IMAGE_MODEL_FILE
from whosees.service.images import intake
from whosees.service.images.backlog import analyze_image_batch
from whosees.service.steps import run_steps
from whosees.store.database import list_copies
from whosees.store.store import Store
from whosees.system.home import Home
from whosees_schema.profile import CHANGE_PROFILE


def get_thumbnails(service, *ids, account=ACCOUNT):
    return service.post("/v1/thumbnails", account=account, photos=ids)["thumbnails"]


@pytest.fixture
def populated(service, stub_model):
    """`service` with the analysed photo "red" and the pending photo "blue"."""
    service.observe(photos=[build_photo("red")])
    analyze_pending_images(service)
    service.observe(photos=[build_photo("blue", "blue")])
    assert list_image_kinds(service.store) == ["pending-image", "thumbnail"]
    return service


def test_the_daemon_resumes_after_a_kill_once_the_model_arrives(home):
    with run_daemon(home) as daemon:
        daemon.observe(photos=[build_photo("1"), build_photo("2", "blue")])
    with run_daemon(home) as daemon:
        status = daemon.post("/v1/status")
        assert (status["pending_image_count"], status["has_image_model"]) == (2, False)
        install_stub_model(staging_directory := home.root / "staging")
        staging_directory.rename(home.models)
        wait_until(lambda: count_pending_images(daemon) == 0)
        assert daemon.post("/v1/status")["has_image_model"]
        assert daemon.get_stored("photos")["2"]["embedding"] == BLUE_EMBEDDING
        assert get_thumbnails(daemon, "1", "2", "3").keys() == {"1", "2"}
    with Store(home) as store:
        assert list_image_kinds(store) == ["thumbnail", "thumbnail"]


def test_a_repeated_image_is_analysed_once_and_a_new_one_replaces_it(service, stub_model):
    photos = [build_photo("1"), build_photo("2")]
    assert [service.observe(photos=photos)["photos"] for _ in range(2)] == [2, 0]
    assert analyze_pending_images(service) == 1
    rows = service.store.read_all_rows()
    assert service.observe(photos=photos)["photos"] == 0
    assert service.store.read_all_rows() == rows
    service.observe(photos=[build_photo("1", "blue")])
    analyze_pending_images(service)
    assert len(set(get_thumbnails(service, "1", "2").values())) == 2
    service.observe(photos=[build_photo("2", "blue")])
    analyze_pending_images(service)
    assert list_image_kinds(service.store) == ["thumbnail"]


def test_a_damaged_image_is_dropped_once_and_keeps_the_earlier_result(populated):
    photo = {"id": "red", "image": encode_base64(create_png("blue")[:100])}
    populated.observe(photos=[photo])
    assert analyze_pending_images(populated) == 2
    populated.observe(photos=[photo])
    assert list_image_kinds(populated.store) == ["thumbnail", "thumbnail"]
    assert populated.get_stored("photos")["red"]["embedding"] == RED_EMBEDDING


def test_images_stay_pending_while_the_model_cannot_load(service, home, stub_model):
    (IMAGE_MODEL.get_directory(home.models) / IMAGE_MODEL_FILE).write_bytes(b"damaged")
    service.observe(photos=[build_photo("1")])
    with pytest.raises(UnavailableError, match="Cannot load"):
        analyze_pending_images(service)
    assert count_pending_images(service) == 1


@pytest.mark.parametrize("image", [b"<svg/>", create_png("red")], ids=["no image", "queue full"])
def test_a_rejected_image_fails_an_observation_but_not_a_page(service, monkeypatch, image):
    monkeypatch.setattr(intake, "MAX_PENDING_BYTES", 100)
    photos = [{"id": "1", "image": encode_base64(image)}]
    with pytest.raises(BadInputError if image == b"<svg/>" else BusyError):
        service.observe(photos=photos)
    assert service.store.read_all_rows() == []
    service.post("/v1/collect", account=ACCOUNT, photos=photos)
    assert (service.get_stored("photos"), count_pending_images(service)) == ({"1": {"id": "1"}}, 0)


def test_no_image_is_kept_of_a_photo_that_is_not_stored(service):
    service.observe(photos=[build_photo("1")], known_only=True)
    assert list_image_kinds(service.store) == []


def test_missing_images_are_those_neither_analysed_nor_pending(populated):
    populated.observe(photos=[{"id": "bare"}])
    request = {"account": ACCOUNT, "photos": ["red", "blue", "bare", "unknown"]}
    assert populated.post("/v1/images/missing", **request)["photos"] == ["bare", "unknown"]
    populated.observe(settings={"paused": True})
    assert populated.post("/v1/images/missing", **request)["photos"] == []


def test_merged_photos_keep_their_images(populated):
    populated.observe(photos=[{"id": "guid:1"}])
    populated.observe(photos=[{"id": "guid:1", "aliases": ["red"]}, {"id": "guid:2", "aliases": ["blue"]}])
    analyze_pending_images(populated)
    stored = populated.get_stored("photos")
    assert [stored[id_]["embedding"] for id_ in ("guid:1", "guid:2")] == [RED_EMBEDDING, BLUE_EMBEDDING]
    assert get_thumbnails(populated, "red", "guid:2").keys() == {"red", "guid:2"}


def test_a_claimed_export_keeps_its_images(service, stub_model):
    friends = [{"id": "1", "name": "Bea"}]
    service.observe("x/unclaimed", site="x", friends=friends, photos=[build_photo("1")])
    analyze_pending_images(service)
    service.observe("x/unclaimed", photos=[build_photo("2", "blue")])
    service.observe("x.com/5", site="x", friends=friends)
    assert service.store.list_account_ids() == ["x.com/5"]
    analyze_pending_images(service)
    assert get_thumbnails(service, "1", "2", account="x.com/5").keys() == {"1", "2"}


@pytest.mark.parametrize("is_paused", [False, True])
@pytest.mark.parametrize(
    ("request_fields", "expected_kinds"),
    [
        ({"account": ACCOUNT, "photo": "red"}, ["pending-image"]),
        ({"account": ACCOUNT, "photo": "blue"}, ["thumbnail"]),
        ({"account": ACCOUNT}, []),
        ({"everything": True}, []),
    ],
)
def test_forgetting_erases_thumbnails_and_pending_images(
    populated, request_fields, expected_kinds, is_paused
):
    populated.observe(settings={"paused": is_paused})
    populated.post("/v1/forget", **request_fields)
    assert list_image_kinds(populated.store) == expected_kinds


def test_a_result_is_discarded_if_its_photo_is_forgotten_meanwhile(populated):
    steps = analyze_image_batch(populated.store)
    next(steps).future.result()
    populated.post("/v1/forget", everything=True)
    run_steps(populated.store, steps)
    assert populated.store.read_all_rows() == []


def test_turning_thumbnails_off_erases_them_and_keeps_embeddings(populated, home):
    home.store_file.with_name(f"{home.store_file.name}.format-1").touch()
    assert populated.post(CHANGE_PROFILE.path, thumbnails=False)["thumbnails"] is False
    analyze_pending_images(populated)
    populated.observe(photos=[build_photo("red")])
    assert (list_image_kinds(populated.store), list_copies(home.store_file)) == ([], [])
    assert [photo["embedding"] for photo in populated.get_stored("photos").values()] == [
        RED_EMBEDDING,
        BLUE_EMBEDDING,
    ]
    populated.post(CHANGE_PROFILE.path, thumbnails=True)
    populated.observe(photos=[build_photo("red")])
    analyze_pending_images(populated)
    assert get_thumbnails(populated, "red", "blue").keys() == {"red"}


def test_the_thumbnails_command_shows_and_changes_the_setting(cli):
    outputs = [json.loads(cli("thumbnails", *state, "--json").stdout) for state in ([], ["off"], [], ["on"])]
    assert [output["thumbnails"] for output in outputs] == [True, False, False, True]


@pytest.mark.parametrize("source", ["store", "observation"])
def test_an_embedding_of_another_model_is_recomputed_from_its_thumbnail(populated, source):
    analyze_pending_images(populated)
    if source == "store":
        version = IMAGE_MODEL.version.encode()
        rows = [
            row._replace(body=row.body.replace(version, b"old")) for row in populated.store.read_all_rows()
        ]
        populated.store.replace_contents(rows)
    else:
        photos = [photo | {"embedding_model": "old"} for photo in populated.get_stored("photos").values()]
        populated.post("/v1/forget", everything=True)
        populated.observe(photos=photos)
    assert "embedding" not in populated.get_stored("photos")["red"]
    assert analyze_pending_images(populated) == 2
    assert populated.get_stored("photos")["red"]["embedding_model"] == IMAGE_MODEL.version
    assert list_image_kinds(populated.store) == ["thumbnail", "thumbnail"]


@pytest.mark.parametrize("medium", ["export", "backup"])
def test_an_export_or_backup_carries_embeddings_and_thumbnails(populated, cli, home, tmp_path, medium):
    expected = populated.get_stored("photos")
    populated.store.close()
    path, other_home = tmp_path / "copy", Home.from_root(tmp_path / "other")
    if medium == "export":
        result = cli("export")
        assert "1 picture not looked at" in result.stderr
        path.write_text(result.stdout)
        assert cli("import", path, home=other_home).exit_code == 0
    else:
        assert cli("backup", path, input="a passphrase\n" * 2).exit_code == 0
        assert cli("restore", path, home=other_home, input="a passphrase\n").exit_code == 0
    with Store(other_home) as store:
        service = Service.from_store(store)
        assert service.get_stored("photos") == expected
        assert get_thumbnails(service, "red") == {"red": expected["red"]["thumbnail"]}
        # Only the analysed image is recognized. The other one is, or becomes, pending.
        service.observe(photos=[build_photo("red"), build_photo("blue", "blue")])
        assert count_pending_images(service) == 1


def test_status_does_not_count_records_that_were_deleted_on_the_site(service):
    records = [{"id": "1"}, {"id": "2", "gone": True}, {"id": "3", "gone": False}]
    service.observe(friends=records, groups=records, photos=records)
    (account,) = service.post("/v1/status")["accounts"]
    assert (account["friends"], account["groups"], account["photos"]) == (2, 2, 2)
