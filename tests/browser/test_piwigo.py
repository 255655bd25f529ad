"""Piwigo's locked albums and privacy levels, on the mock."""

import copy

import pytest

from tests.browser.sites.piwigo import Piwigo
from tests.browser.sites.piwigo_server import OTHER_ADMIN_ID
from tests.browser.sites.site import BEA, build_rule
from tests.browser.sites.steps import flush_observations, update_photo_audience

pytestmark = pytest.mark.parametrize("mock", [Piwigo], indirect=True)


def test_album_is_public_only_while_known_to_be_unlocked(mock):
    def get_rule():
        return mock.get_stored("photos")["1"].get("access", {}).get("view")

    mock.call_api(
        "categories.getAdminList", {"categories": [{"id": 3, "status": "public", "uppercats": "2,3"}]}
    )
    result = {"image_id": 1, "add_status": "add", "category": {"id": 3, "label": "Album"}}
    mock.call_api("images.upload", result, "name=a.jpg")
    flush_observations(mock, BEA)
    assert get_rule() is None

    mock.show_dashboard()
    mock.tab.wait_until(lambda: get_rule() == build_rule("public"), "the open album")
    mock.call_api("categories.setInfo", None, "category_id=2&visible=false")
    mock.tab.wait_until(lambda: get_rule() is None, "the lock of its parent")

    mock.backend.add_album(3)
    mock.open_home()
    mock.tab.open_url(f"{mock.url}/admin.php?page=albums")
    mock.tab.wait_until(lambda: get_rule() == build_rule("public"), "the unlocked album")


def test_audience_update_changes_one_level_or_says_why_not(mock):
    mock.seed_account(friend_count=4, photo_count=2)
    photos = mock.backend.photos
    photos[2]["level"] = 1
    original_photos = copy.deepcopy(photos)

    def set_rule(photo_id, *allow):
        return update_photo_audience(mock.tab, mock.url, photo_id, {"view": build_rule(*allow)})

    people = [f"person:{OTHER_ADMIN_ID}", "person:100"]
    assert set_rule("1", *people)["observations"][0]["photos"][0]["access"] == {"view": build_rule(*people)}
    assert photos == original_photos | {1: original_photos[1] | {"level": 4}}
    set_rule("1", "public")
    assert photos == original_photos

    assert set_rule("1", "group:7")["reason"] == "piwigoNoLevel"
    # Levels 1 and 4 admit the same user, so the former audience would lead to level 4.
    assert set_rule("2")["reason"] == "piwigoNoUndo"
    assert photos == original_photos
    assert set_rule("99")["observations"][0]["photos"] == [{"id": "99", "gone": True}]
