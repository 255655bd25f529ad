"""Adapters on recordings of Friendica 2024.08 and Bluesky's servers, against what the accounts held."""

import json
from urllib.parse import urlsplit

import pytest

from tests.browser.sites.bluesky import Bluesky
from tests.browser.sites.friendica import Friendica
from tests.browser.sites.steps import get_page_state
from tests.support.service import get_shared_data


@pytest.mark.parametrize("mock", [Friendica], indirect=True)
def test_friendica_recording_yields_friends_circles_and_photos(mock):
    tab, directory, account = mock.tab, get_shared_data("sites/friendica"), f"{mock.host}/mira"

    def read_text(name):
        return (directory / name).read_text().replace("127.0.0.1:8083", mock.host)

    expected, pages, lists = (
        json.loads(read_text(f"{name}.json")) for name in ("expected", "pages", "upload-form-inline-lists")
    )
    # The recorded pages have no scripts, so this one is put back.
    offered = json.dumps(lists["circles"] + lists["contacts"])
    script = f"<script type=text/plain>let acl = new Bloodhound({{\nlocal: {offered},\n</script>"

    def show_page_and_wait(name):
        before, path = tab.daemon.post("/v1/export"), urlsplit(pages[f"{name}.html"]).path
        mock.routes[path] = read_text(f"{name}.html") + script
        tab.open_url(mock.url + path)
        tab.wait_until(lambda: tab.daemon.post("/v1/export") != before, name)

    for name in (
        "contacts",
        "circle-family",
        "circle-work",
        "circle-climbing",
        "photo-1",
        "photo-4",
        "photo-2-edit",
    ):
        show_page_and_wait(name)
    assert get_page_state(tab, mock.url)["changed"] == []

    friends, groups, photos = (
        tab.daemon.get_stored(kind, account) for kind in ("friends", "groups", "photos")
    )
    address = {friend["id"]: friend["address"] for friend in expected["friends"]}
    assert {id_: (friend["name"], friend["aliases"]) for id_, friend in friends.items()} == {
        friend["address"]: (friend["name"], [f"contact:{friend['id']}"]) for friend in expected["friends"]
    }
    for circle in (group for group in expected["groups"] if not group["built_in"]):
        group = groups[str(circle["id"])]
        assert (group["name"], set(group["members"])) == (
            circle["name"],
            {address[member_id] for member_id in circle["members"]},
        )

    private, edited, _, public, _ = expected["photos"]
    assert (photos[private["id"]]["tags"], photos[private["id"]]["alt"]) == (
        private["tags"],
        private["title"],
    )
    assert "access" not in photos[private["id"]]
    assert photos[public["id"]]["access"] == {"view": {"allow": ["public"], "deny": []}}
    assert photos[edited["id"]]["access"] == {
        "view": {"allow": ["group:32"], "deny": [f"person:{address[47]}"]}
    }


@pytest.mark.parametrize("mock", [Bluesky], indirect=True)
def test_bluesky_recording_yields_follows_lists_and_posts(mock):
    directory = get_shared_data("sites/atproto")

    def read_json(name):
        return json.loads(
            (directory / f"{name}.json")
            .read_text()
            .replace("did:plc:22xd3pkh36sus3brfj7e72on", "did:plc:ada")
        )

    expected = read_json("expected")
    for name in sorted(
        path.stem for path in directory.glob("*.get*.json") if not path.stem.startswith(("server", "feed"))
    ):
        mock.send_query(name.partition("-")[0], read_json(name))
    mock.send_query("feed.getAuthorFeed?actor=did:plc:ada", read_json("feed.getAuthorFeed"))
    photos = mock.tab.wait_until(lambda: mock.get_stored("photos"))
    friends, groups = mock.get_stored("friends"), mock.get_stored("groups")

    assert {id_: friend["name"] for id_, friend in friends.items()} == {
        friend["id"]: friend["name"] for friend in expected["friends"]
    }
    assert [len(friend["mutuals"]) for friend in friends.values() if friend.get("mutuals")] == [3]
    assert {
        id_: (group["name"], set(group["members"]), group["complete"]) for id_, group in groups.items()
    } == {group["id"]: (group["name"], set(group["members"]), True) for group in expected["groups"]}
    repliers = {"everyone": ["public"], "nobody": []} | {
        group["name"]: [f"group:{group['id']}"] for group in expected["groups"]
    }
    assert {id_: (photo["tags"], photo["access"]["comment"]["allow"]) for id_, photo in photos.items()} == {
        photo["id"]: (photo["tags"], repliers[photo["reply"]]) for photo in expected["photos"]
    }
