"""The adapter on pages that were recorded from Hubzilla 8.8.7, compared with that account's data."""

import json
from urllib.parse import quote, urlsplit

import pytest

from tests.browser.replay import serve_replay_site
from tests.browser.sites.steps import get_page_state
from tests.browser.steps import flush_outbox
from tests.support.service import get_shared_data

RECORDED_HOST = "127.0.0.1:8081"


class Recording:
    def __init__(self, tab, site):
        self.tab, self.site, self.directory = tab, site, get_shared_data("sites/hubzilla")
        self.account = f"{site.host}/mira"
        self.expected = self.read_json("expected.json")

    def read_text(self, name):
        text = (self.directory / name).read_text()
        return text.replace(RECORDED_HOST, self.site.host).replace(
            quote(RECORDED_HOST), quote(self.site.host)
        )

    def read_json(self, name):
        return json.loads(self.read_text(name))

    def show_page(self, name, path=None, transform=lambda page: page):
        path = path or urlsplit(self.read_json("pages.json")[name]).path
        self.site.routes[path] = transform(self.read_text(name))
        self.tab.open_url(self.site.url + path)

    def show_page_and_wait(self, name):
        before = self.tab.daemon.post("/v1/export")
        self.show_page(name)
        self.tab.wait_until(lambda: self.tab.daemon.post("/v1/export") != before, name)

    def replay_request(self, name):
        """Send the request recorded in file `name`, because the recorded pages have no scripts."""
        exchange = self.read_json(name)
        path = urlsplit(exchange["url"]).path
        self.site.routes[path] = exchange["reply"]
        self.tab.run_script(
            "fetch(arguments[0], {method: 'POST', body: arguments[1]})", path, exchange["request_body"]
        )

    def get_stored(self, kind):
        return self.tab.daemon.get_stored(kind, self.account)


@pytest.fixture
def recording(tab):
    with serve_replay_site() as site:
        tab.switch_on(site.url)
        yield Recording(tab, site)


def get_names_by_id(friends):
    return {friend["id"]: friend["name"] for friend in friends}


def test_recorded_pages_yield_friends_groups_and_photos(recording):
    expected = recording.expected
    recording.show_page_and_wait("connections.html")
    assert get_names_by_id(recording.get_stored("friends").values()) == get_names_by_id(expected["friends"])

    for name in ("family", "work", "climbing"):
        recording.show_page_and_wait(f"group-{name}.html")
    assert {
        id_: (group["name"], set(group["members"])) for id_, group in recording.get_stored("groups").items()
    } == {
        str(group["number"]): (group["name"], set(group["members"]))
        for group in expected["groups"]
        if not group["built_in"]
    }

    for photo in expected["photos"]:
        recording.show_page_and_wait(photo["page"])
        stored, audience = recording.get_stored("photos")[photo["id"]], photo["audience"]
        assert (stored["text"], stored["album"]) == (photo["title"], photo["album"])
        assert (set(stored["tags"]), set(stored["people"])) == (set(photo["tags"]), set(photo["people"]))
        people = [f"person:{id_}" for id_ in audience["allow_people"] if id_ != expected["account"]["id"]]
        allow = (
            ["public"]
            if audience["public"]
            else [f"group:{id_}" for id_ in audience["allow_groups"]] + people
        )
        assert stored["access"] == {
            "view": {"allow": allow, "deny": [f"person:{person_id}" for person_id in audience["deny_people"]]}
        }


def test_acl_response_yields_all_friends_and_merges_group_aliases(recording):
    recording.show_page_and_wait("group-work.html")
    recording.show_page("photos.html")
    recording.replay_request("acl.json")
    recording.tab.wait_until(lambda: len(recording.get_stored("groups")) == 4)
    assert get_names_by_id(recording.get_stored("friends").values()) == get_names_by_id(
        recording.expected["friends"]
    )
    assert {
        id_: (group["name"], set(group["members"]), group.get("automatic", False))
        for id_, group in recording.get_stored("groups").items()
    } == {
        group["id"]: (group["name"], set(group["members"]), group["built_in"])
        for group in recording.expected["groups"]
    }


def test_contact_save_response_yields_group_memberships(recording):
    recording.show_page_and_wait("connections.html")
    recording.replay_request("contactedit-save.json")
    groups = recording.tab.wait_until(lambda: recording.get_stored("groups")).values()
    assert {group["name"] for group in groups if group.get("members")} == {"Friends", "Work", "Climbing"}


def test_friend_pages_yield_only_profile_and_mutual_friends(recording):
    expected = recording.expected
    recording.show_page_and_wait("connections.html")
    recording.show_page_and_wait("viewconnections-zoe.html")
    recording.show_page_and_wait("profile-zoe.html")
    friends = recording.get_stored("friends")
    assert get_names_by_id(friends.values()) == get_names_by_id(expected["friends"])
    (zoe,) = (friend for friend in friends.values() if "mutuals" in friend)
    assert zoe["name"] == "Zoë O'Marrow"
    assert set(zoe["mutuals"]) == set(expected["connections_of_zoe"]) - {expected["account"]["id"]}
    assert zoe["attributes"] == {
        "city": ["Larkfield"],
        "hometown": ["Dunhollow"],
        "gender": ["Female"],
        "interests": ["code", "climbing"],
    }


def test_foreign_pending_and_signed_out_pages_store_nothing(recording):
    def remove_sign_in_markers(page):
        return page.replace("profile_nav_btn", "gone").replace("nav-home-see-all", "gone")

    for page in (
        ["channel-not-yet-connected.html"],
        ["viewconnections-zoe.html"],
        ["connections-pending.html"],
        ["photo-1.html", "/photos/zoe/image/e70bd4a9"],
        ["connections.html", None, remove_sign_in_markers],
    ):
        recording.show_page(*page)
        # The content script answers after its first scan.
        get_page_state(recording.tab, recording.site.url)
    flush_outbox(recording.tab)
    assert [recording.get_stored(kind) for kind in ("friends", "groups", "photos")] == [{}, {}, {}]
    recording.show_page_and_wait("connections.html")
