"""The popup judges picked files by what they show, and shows their thumbnails to the user alone."""

import base64
import shutil
from importlib.resources import files
from pathlib import Path

import pytest

from tests.browser.sites.mastodon import Mastodon
from tests.browser.steps import (
    assert_nothing_uploaded,
    click_popup_button,
    wait_for_held_phase,
    wait_for_suggestion,
    wait_for_text,
    wait_for_upload,
)
from tests.browser.test_daemon_away import run_suspendable_daemon
from tests.browser.test_upload import wait_for_stored_photo
from tests.browser.test_upload_hold import get_popup_text, open_form, pick_files


@pytest.fixture(autouse=True)
def require_image_model(tab):
    if not tab.daemon.post("/v1/status")["has_image_model"]:
        pytest.skip("The image model is not installed: run `whosees models`.")


@pytest.fixture
def copy_photo(tmp_path):
    """Return a function that copies the demo photo `name` to a camera's `file_name`, and returns its path."""

    def copy_demo_photo(name, file_name="IMG_0100.jpg"):
        return str(shutil.copy(files("whosees.demo") / "photos" / f"{name}.jpg", tmp_path / file_name))

    return copy_demo_photo


def inspect_file(tab, path):
    image = base64.b64encode(Path(path).read_bytes()).decode()
    return tab.daemon.post("/v1/inspect/image", image=image, analyze=True)


def store_photos(tab, site, path, id_prefix, group_name, photo_count):
    """Store `photo_count` copies of the image at `path` for `group_name`. Return their image fields."""
    inspection = inspect_file(tab, path)
    image = {key: inspection[key] for key in ("embedding", "thumbnail")}
    access = {"view": {"allow": [f"group:{site.hub.groups[group_name].uuid}"]}}
    photos = [{"id": f"{id_prefix} {index}", "access": access, **image} for index in range(photo_count)]
    tab.daemon.observe(site.account, photos=photos)
    return image


def wait_for_thumbnails(tab, selector):
    """Wait until the popup has decoded an image in `selector`, and return all of those in base64."""
    script = """return [...document.querySelectorAll(`${arguments[0]} img`)]
        .filter((image) => image.naturalWidth).map((image) => image.src.split(",")[1])"""
    with tab.enter_popup():
        return tab.wait_until(lambda: tab.run_script(script, selector), f"a thumbnail in {selector}")


@pytest.mark.both_browsers
def test_picture_without_words_is_held_and_shown_with_similar_photos(tab, site, copy_photo):
    path = copy_photo("cat")
    image = store_photos(tab, site, path, "cat", "Climbing", 4)
    store_photos(tab, site, copy_photo("rocket", "IMG_0101.jpg"), "rocket", "Work", 8)
    open_form(tab, site, "", "Work")
    tab.run_script("window.heard = []; addEventListener('message', (event) => heard.push(event.data), true)")
    pick_files(tab, path)
    wait_for_held_phase(tab)
    wait_for_suggestion(tab, "Climbing")
    assert wait_for_thumbnails(tab, "#files") == [image["thumbnail"]]
    assert image["thumbnail"] in wait_for_thumbnails(tab, "#similar")
    assert_nothing_uploaded(tab, site)

    # The context is all that the content script knows about the files.
    with tab.enter_popup():
        context = tab.run_script(
            "return chrome.runtime.sendMessage({type: 'getPopupContext', popupId: location.hash.slice(1)})"
        )
    assert context["value"]["files"][0]["analysis"] == "done"
    visible_data = str([context, tab.run_script("return [document.documentElement.outerHTML, heard]")])
    assert not any(secret in visible_data for secret in [*image.values(), "cat 0"])


def test_uploaded_photos_are_stored_with_their_images_under_the_site_ids(tab, site, copy_photo):
    paths = [copy_photo("cat", "IMG_0101.jpg"), copy_photo("rocket", "IMG_0102.jpg")]
    expected = {Path(path).name: inspect_file(tab, path) for path in paths}
    open_form(tab, site)
    pick_files(tab, *paths)
    wait_for_held_phase(tab)
    click_popup_button(tab, "#dismiss")
    tab.wait_until(lambda: len(site.hub.photos) == len(site.initial_hub.photos) + 2, "both uploads")
    wait_for_stored_photo(tab, site)
    for photo_id in (photo.id for photo in site.hub.photos[-2:]):

        def get_stored_photo(photo_id=photo_id):
            photo = tab.daemon.get_stored("photos", site.account)[photo_id]
            return photo.get("embedding") and photo

        photo = tab.wait_until(get_stored_photo, "the embedding")
        assert photo["embedding"] == expected[photo["file_name"]]["embedding"]
        response = tab.daemon.post("/v1/thumbnails", account=site.account, photos=[photo_id])
        assert response["thumbnails"] == {photo_id: expected[photo["file_name"]]["thumbnail"]}


@pytest.mark.parametrize(
    ("file_name", "size", "expected_text"),
    [
        ("damaged.jpg", 100, "could not be looked at"),
        ("scan.png", 48 * 2**20, "too large"),
    ],
)
def test_file_that_was_not_analysed_is_held_and_marked(tab, site, tmp_path, file_name, size, expected_text):
    (tmp_path / file_name).write_bytes(bytes(size))
    open_form(tab, site)
    click_popup_button(tab, "#apply")
    wait_for_text(tab, "Set on the page")
    pick_files(tab, str(tmp_path / file_name))
    wait_for_held_phase(tab)
    assert expected_text in get_popup_text(tab, "#files")
    assert_nothing_uploaded(tab, site)


def test_file_of_camera_size_is_analysed(tab, site, copy_photo):
    path = Path(copy_photo("cat"))
    path.write_bytes(path.read_bytes() + bytes(20 * 2**20))
    open_form(tab, site)
    pick_files(tab, str(path))
    assert len(wait_for_thumbnails(tab, "#files")) == 1


def test_upload_anyway_does_not_wait_for_the_picture(tab, site, image_path):
    with run_suspendable_daemon(tab) as suspend_daemon:
        open_form(tab, site)
        suspend_daemon()
        pick_files(tab, image_path)
        wait_for_text(tab, "Looking at the picture")
        with tab.enter_popup():
            assert not tab.find_element("#apply").is_enabled()
        assert_nothing_uploaded(tab, site)
        click_popup_button(tab, "#dismiss")
        assert wait_for_upload(tab, site) == {"allow_gid": ["Friends"]}


@pytest.mark.parametrize("mock", [Mastodon], indirect=True)
def test_composer_attachment_is_analysed_and_stored_with_its_post(mock, copy_photo):
    tab, path = mock.tab, copy_photo("cat")
    expected = inspect_file(tab, path)
    mock.open_composer("")
    tab.wait_until(tab.is_popup_shown, "the popup")
    # Like the site, the composer shows its attachment only after the pick.
    mock.show_attachments()
    tab.wait_until(lambda: not tab.is_popup_shown(), "the popup to close")
    tab.run_script("$('[type=file]').onchange = ({target}) => { window.fileName = target.files[0].name; }")
    tab.find_element("input[type=file]").send_keys(path)
    mock.upload_file("1", tab.wait_until(lambda: tab.run_script("return window.fileName"), "the pick"))
    mock.show_attachments("1")
    assert wait_for_thumbnails(tab, "#files") == [expected["thumbnail"]]
    status = mock.build_status("7", "private") | {"created_at": tab.run_script("return new Date().toJSON()")}
    mock.send_request("POST", "/api/v1/statuses", status, {"visibility": "private"})
    embedding = tab.wait_until(lambda: mock.get_stored("photos").get("7", {}).get("embedding"), "the post")
    assert embedding == expected["embedding"]
