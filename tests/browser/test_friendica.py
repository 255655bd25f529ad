"""Friendica's posts, audience changes, public circles and navigation without a reload, on its mock."""

import copy

import pytest
from aiohttp import web

from tests.browser.sites.friendica import OWNER_NUMBER, Friendica
from tests.browser.sites.site import BEA, CAL, PEOPLE, build_rule
from tests.browser.sites.steps import (
    apply_audience,
    apply_group,
    flush_observations,
    get_page_state,
    seed_groups,
    update_group_members,
    use_extension_tab,
)
from tests.browser.steps import wait_for_text
from tests.browser.sync_steps import run_sync

pytestmark = pytest.mark.parametrize("mock", [Friendica], indirect=True)


def update_photo_audience(tab, url, photo_id, access=None):
    """Have the content script at `url` read or set a photo's audience. Return the photo that it reports."""
    update = {"photo": {"id": photo_id, "aliases": []}} | ({"access": access} if access else {})
    message = {"type": "updatePhotoAudience", "user": get_page_state(tab, url)["user"], "update": update}
    script = """return chrome.tabs.query({}).then((tabs) =>
        chrome.tabs.sendMessage(tabs.find(({url}) => url?.startsWith(arguments[0])).id, arguments[1]))"""
    with use_extension_tab(tab):
        response = tab.run_script(script, url, message)
    assert "observations" in response, response
    return response["observations"][0]["photos"][0]


def test_post_gives_its_audience_to_a_new_upload_and_not_to_an_old_photo(mock):
    async def save_post(_):
        return web.json_response({"success": 1})

    mock.routes["/item"] = save_post
    mock.tab.daemon.observe(mock.account, photos=[{"id": "old", "access": {"view": build_rule("public")}}])
    control = mock.render_audience_control(PEOPLE)
    form = f'<form id=profile-jot-form style="width: 400px"><textarea name=body></textarea>{control}</form>'
    mock.show_page("/network", mock.render_page(form))
    new, old = (f"[url=x][img={mock.url}/photo/{id_}-1.jpg]A tub[/img][/url]" for id_ in ("new1", "old"))
    mock.send_request("POST", "/media/photo/upload?album=", new, "userfile=IMG_1.jpg")
    mock.tab.find_element("textarea").send_keys(f"[b]Bath[/b] #kids {new}{old}")
    wait_for_text(mock.tab, "keeps its own audience")
    apply_audience(mock.tab, build_rule("group:7"))
    wait_for_text(mock.tab, "Set on the page")
    mock.tab.run_script("return sendRequest('POST', 'item', new FormData($('form')))")

    mock.tab.wait_until(lambda: mock.get_stored("photos")["old"].get("text"), "the post")
    photos = mock.get_stored("photos")
    assert {id_: (photo["text"], photo["access"]["view"]["allow"]) for id_, photo in photos.items()} == {
        "new1": ("Bath #kids", ["group:7"]),
        "old": ("Bath #kids", ["public"]),
    }
    assert (photos["new1"]["file_name"], photos["new1"]["alt"]) == ("IMG_1.jpg", "A tub")


def test_audience_change_keeps_the_caption_and_undo_restores_the_row(mock):
    mock.seed_account(friend_count=5, photo_count=6)
    rows = copy.deepcopy(mock.photos)
    mock.open_home()
    access = {"view": build_rule("group:8", deny=[f"person:p100@{mock.host}"])}
    for id_ in ("a0", "a3", "a5"):
        former_access = update_photo_audience(mock.tab, mock.url, id_)["access"]
        update_photo_audience(mock.tab, mock.url, id_, access)
        assert mock.photos[id_] == rows[id_] | {"lists": [["8"], [OWNER_NUMBER], [], ["100"]]}
        update_photo_audience(mock.tab, mock.url, id_, former_access)
    assert mock.photos == rows
    del mock.photos["a1"]
    assert update_photo_audience(mock.tab, mock.url, "a1", access) == {"id": "a1", "gone": True}


def test_sync_reads_directions_mutual_friends_profiles_and_the_words_of_posts(mock):
    mock.seed_account(friend_count=10, photo_count=2)
    mock.open_home()
    assert run_sync(mock.tab, mock.account)["state"] == "finished"
    friends, photo = mock.get_stored("friends"), mock.get_stored("photos")["a1"]
    followed = friends.pop(f"p100@{mock.host}")
    assert (followed["follower"], set(followed["mutuals"])) == (False, set(friends))
    assert followed["attributes"] == {
        "server": [mock.host],
        "relation": ["following"],
        "age": ["36"],
        "School": ["Purdue"],
    }
    assert (photo["text"], photo["tags"], photo["posted_at"]) == (
        "At the lake\n#swim",
        ["swim"],
        "2026-07-04T10:00:00Z",
    )


def test_view_as_is_exact_for_deleted_circle_and_deny_only_photo(mock):
    mock.seed_account(friend_count=5, photo_count=2)
    mock.photos["a0"]["lists"] = [[], [], [], ["104"]]
    mock.photos["a1"]["lists"] = [["99"], [OWNER_NUMBER], [], []]
    mock.open_home()
    assert run_sync(mock.tab, mock.account)["state"] == "finished"
    # Person 100 is a contact, but not a follower.
    for nick, expected_ids in (("p100", ["a0"]), ("p104", [])):
        report = mock.tab.daemon.poll_until_ready("/v1/view-as", mock.account, friend=f"{nick}@{mock.host}")
        assert ([entry["photo"]["id"] for entry in report["photos"]], report["unsure"]) == (expected_ids, 0)


def test_later_sync_reads_photo_that_is_restricted_again(mock):
    mock.seed_account(friend_count=2, photo_count=1)
    mock.open_home()
    for circles, subject in ((["7"], "group:7"), ([], "public"), (["8"], "group:8")):
        mock.photos["a0"]["lists"] = [circles, [], [], []]
        assert run_sync(mock.tab, mock.account)["state"] == "finished"
        assert mock.get_stored("photos")["a0"]["access"]["view"]["allow"] == [subject]


def test_navigation_without_a_reload_keeps_each_photos_own_audience(mock):
    mock.seed_account(friend_count=5, photo_count=4)
    mock.show_page(
        "/photos/ada/image/a1/edit", mock.render_page(f"<main>{mock.render_edit_page('a1')}</main>")
    )
    mock.tab.wait_until(lambda: "a1" in mock.get_stored("photos"))
    # On "Back", the address changes before the content does.
    mock.tab.run_script("history.pushState(null, '', 'photos/ada/image/a2/edit'); $('main').append('.')")
    mock.tab.click_element("#id_desc")
    get_page_state(mock.tab, mock.url)
    mock.tab.run_script(
        "history.pushState(null, '', 'photos/ada/image/a3/edit'); $('main').outerHTML = arguments[0]",
        f"<main>{mock.render_edit_page('a3')}</main>",
    )
    mock.tab.wait_until(lambda: "a3" in mock.get_stored("photos"))
    assert {id_: photo["access"]["view"]["allow"] for id_, photo in mock.get_stored("photos").items()} == {
        "a1": ["group:7"],
        "a3": [f"person:p103@{mock.host}"],
    }


def test_nobody_joins_a_public_circle_before_a_warning(mock):
    seed_groups(mock)
    mock.public_circle_ids = {"7"}
    mock.add_friend(BEA)
    apply_group(mock.tab, "7")
    wait_for_text(mock.tab, "anyone can download")
    assert mock.members == []
    apply_group(mock.tab, "7")
    wait_for_text(mock.tab, "Saved on the site")
    assert mock.members == [BEA]

    mock.serve_content("/circle", lambda _: mock.render_sidebar())
    flush_observations(mock, CAL)
    cal = mock.get_stored("friends")[mock.get_friend_id(CAL)]
    assert update_group_members(mock.tab, mock.url, {"id": "7"}, [cal]) == {
        "reason": "publicCircleNotPlanned"
    }
