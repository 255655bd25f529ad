"""What adapters report when a photo is deleted on the site, and about who follows the user."""

import pytest
from aiohttp import web

from tests.browser.sites.bluesky import Bluesky
from tests.browser.sites.diaspora import Diaspora
from tests.browser.sites.friendica import Friendica
from tests.browser.sites.hubzilla import Hubzilla
from tests.browser.sites.mastodon import Mastodon
from tests.browser.sites.piwigo import Piwigo
from tests.browser.sites.site import BEA, CAL, SAM, SAM2
from tests.browser.sites.steps import flush_observations, get_page_state


def parametrize_site(site_class):
    return pytest.mark.parametrize("mock", [site_class], indirect=True)


def store_photos(mock, ids):
    mock.tab.daemon.observe(mock.account, photos=[{"id": id_} for id_ in ids])


def assert_deleted_photos(mock, expected_ids):
    """Waits for `expected_ids`. Observations arrive in order, so a wrong earlier deletion fails this."""
    mock.tab.wait_until(
        lambda: (
            {id_ for id_, photo in mock.get_stored("photos").items() if photo.get("gone")} == {*expected_ids}
        ),
        f"the deletion of {expected_ids}",
    )


def render_grid(ids):
    return "".join(f"<a id=photo-top-photo-link-{id_} href=photos/ada/image/{id_}></a>" for id_ in ids)


def submit_form(mock, page_path, action, button_name, redirect_path, html=""):
    """Submits a form by the button `button_name`. With `redirect_path` None the server refuses."""

    async def handle_submit(_):
        if redirect_path:
            raise web.HTTPFound(redirect_path)
        return web.Response(text=mock.render_page("<p id=response>"), content_type="text/html")

    mock.show_page(
        page_path, mock.render_page(f"{html}<form method=post action={action}><button name={button_name}>x")
    )
    get_page_state(mock.tab, mock.url)
    mock.routes[action] = handle_submit
    if redirect_path:
        mock.serve_page(redirect_path, mock.render_page("<p id=response>"))
    mock.tab.click_element("button")
    mock.tab.find_element("#response")
    get_page_state(mock.tab, mock.url)


@parametrize_site(Hubzilla)
def test_hubzilla_photo_album_and_file_deletions(mock):
    store_photos(mock, "abcdefgh")
    submit_form(mock, "/hq", "/photos/ada/a", "submit", "/photos/ada/album/1")
    submit_form(mock, "/hq", "/photos/ada/b", "delete", None)
    submit_form(mock, "/hq", "/photos/ada/c", "delete", "/photos/ada/album/1")
    assert_deleted_photos(mock, "c")
    album_path = "/photos/ada/album/1"
    submit_form(mock, album_path, album_path, "dropalbum", "/photos/ada", render_grid("de"))
    assert_deleted_photos(mock, "cde")

    links = "".join(
        f"<a class=cloud-tool-download-btn data-id={ord(id_)} href=/attach/{id_}></a>" for id_ in "afg"
    )
    mock.show_page("/cloud/ada", mock.render_page(links))
    get_page_state(mock.tab, mock.url)
    mock.send_request("POST", "/attach_edit", {"success": False}, "attach_id=97&delete=1")
    mock.send_request("POST", "/attach_edit", {"success": True}, "attach_ids[]=102&attach_ids[]=103&delete=1")
    assert_deleted_photos(mock, "cdefg")


@pytest.mark.parametrize("mock", [Hubzilla, Friendica], indirect=True)
def test_photo_missing_from_its_page_is_marked_deleted(mock):
    store_photos(mock, "abc")

    async def fail_request(_):
        return web.Response(text=mock.render_page(), content_type="text/html", status=500)

    mock.routes["/photos/ada/image/a"] = fail_request
    mock.tab.open_url(f"{mock.url}/photos/ada/image/a")
    get_page_state(mock.tab, mock.url)
    mock.show_page("/photos/ada/image/b", mock.render_page("<img src=photo/b-2.jpg>"))
    get_page_state(mock.tab, mock.url)
    mock.show_page("/photos/ada/image/c", mock.render_page())
    assert_deleted_photos(mock, "c")


@parametrize_site(Friendica)
def test_friendica_photo_and_album_deletions(mock):
    store_photos(mock, "abcd")
    for id_, button_name, redirect_path in [
        ("a", "canceled", "/network"),
        ("b", "delete", "/profile/ada/photos"),
    ]:
        path = f"/photos/ada/image/{id_}/drop"
        submit_form(mock, path, path, button_name, redirect_path)
    assert_deleted_photos(mock, "b")
    mock.show_page("/photos/ada/album/6f", mock.render_page(render_grid("cd")))
    get_page_state(mock.tab, mock.url)
    path = "/photos/ada/album/6f/drop"
    submit_form(mock, path, path, "dropalbum", "/profile/ada/photos")
    assert_deleted_photos(mock, "bcd")


@parametrize_site(Mastodon)
def test_mastodon_post_deletions(mock):
    store_photos(mock, "1234")
    mock.send_request("DELETE", "/api/v1/statuses/1", {}, status=500)
    mock.send_request("DELETE", "/api/v1/statuses/99", {})
    mock.send_request("DELETE", "/api/v1/statuses/2?delete_media=true", mock.build_status("2", "public"))
    mock.send_request("GET", "/api/v1/statuses/3", {"error": "Not Found"}, status=404)
    mock.send_request(
        "PUT", "/api/v1/statuses/4", mock.build_status("4", "public") | {"media_attachments": []}
    )
    assert_deleted_photos(mock, "234")
    assert list(mock.get_stored("photos")) == [*"1234"]


@parametrize_site(Diaspora)
def test_diaspora_post_deletion(mock):
    posts = [mock.build_post("a", True), mock.build_post("b", True)]
    mock.send_request("GET", f"/people/guid{mock.user.number}/stream", posts)
    mock.send_request("DELETE", f"/posts/{posts[0]['id']}", "", status=403)
    mock.send_request("DELETE", f"/posts/{posts[1]['id']}", "")
    assert_deleted_photos(mock, "b")


@parametrize_site(Bluesky)
def test_bluesky_post_deletion(mock):
    uris = [f"at://did:plc:ada/app.bsky.feed.post/{key}" for key in "ab"]
    store_photos(mock, uris)
    mock.send_write("deleteRecord", {}, collection="app.bsky.feed.threadgate", rkey="a")
    mock.send_write("deleteRecord", {}, collection="app.bsky.feed.post", rkey="b")
    assert_deleted_photos(mock, uris[1:])


@parametrize_site(Piwigo)
def test_piwigo_photo_and_album_deletions(mock):
    for photo_id, album_id in [(1, 3), (1, 4), (2, 3), (5, 4), (6, 4), (7, 4)]:
        result = {"image_id": photo_id, "add_status": "add", "category": {"id": album_id, "label": "Album"}}
        mock.call_api("images.upload", result, "name=a.jpg")
    mock.send_request("POST", "/ws.php?format=json", {"stat": "fail"}, "method=pwg.images.delete&image_id=1")
    mock.send_request(
        "POST", "/ws.php?format=json", {"stat": "ok"}, "method=pwg.images.delete&image_id=5%2C6"
    )
    mock.call_api("categories.delete", None, "category_id=3&photo_deletion_mode=delete_orphans")
    assert_deleted_photos(mock, "256")

    mock.open_home("""<form id=pictureModify action="admin.php?page=photo-7"><div id=picture-infos>
        <div class=info-framed><span class=icon-calendar></span><div><p></p><p></p><p>Added by ada</p></div>
        </div></div><input name=name value=Beach><input name=comment><input name=level value=0>
        <select name="associate[]"></select><select name="tags[]" data-value=[]></select></form>""")
    mock.tab.wait_until(lambda: mock.get_stored("photos")["7"].get("text") == "Beach")
    mock.tab.run_script("location.href = 'admin.php?page=photo-7-properties&delete=1'")
    assert_deleted_photos(mock, "2567")


def get_follower_flags(mock):
    return {id_: friend.get("follower") for id_, friend in mock.get_stored("friends").items()}


@parametrize_site(Mastodon)
def test_mastodon_reports_who_follows_the_user(mock):
    mock.send_request(
        "GET",
        f"/api/v1/accounts/{mock.user.large_id}/followers",
        [mock.build_profile(BEA), mock.build_profile(SAM2)],
    )
    mock.show_friends([BEA, CAL])
    relationships = [
        {"id": CAL.large_id, "following": True, "followed_by": False},
        {"id": SAM2.large_id, "following": False, "followed_by": False, "requested": True},
    ]
    mock.send_request("GET", "/api/v1/accounts/relationships", relationships)
    flush_observations(mock, SAM)
    expected_flags = {BEA: True, CAL: False, SAM2: False, SAM: None}
    assert get_follower_flags(mock) == {
        mock.get_friend_id(person): flag for person, flag in expected_flags.items()
    }


@parametrize_site(Friendica)
def test_friendica_reports_the_list_of_followers(mock):
    mock.serve_page("/contact", mock.render_page(mock.render_contact(BEA)))
    mock.tab.open_url(f"{mock.url}/contact?rel=followers")
    get_page_state(mock.tab, mock.url)
    flush_observations(mock, CAL)
    assert get_follower_flags(mock) == {mock.get_friend_id(BEA): True, mock.get_friend_id(CAL): None}
