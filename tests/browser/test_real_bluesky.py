"""End-to-end tests on Bluesky's web client in front of its reference servers.

It needs WHOSEES_BLUESKY_URL (the client), WHOSEES_BLUESKY_USER (the URL of a development PDS that takes new
accounts under `.test`) and WHOSEES_BLUESKY_PASSWORD (any). Each test creates its own accounts.
Every second friend is on WHOSEES_BLUESKY_OTHER_PDS, the URL of another such PDS that the AppView indexes.
WHOSEES_BLUESKY_FRIEND_COUNT and WHOSEES_BLUESKY_PHOTO_COUNT make them larger.
"""

import json
import os
import uuid
from datetime import UTC, datetime
from pathlib import Path
from urllib.parse import quote, urlencode, urlsplit
from urllib.request import Request, urlopen

import pytest

from tests.browser.file_picks import pick_files
from tests.browser.real import (
    TOPICS,
    EndToEndTests,
    RealServer,
    get_credentials,
    get_marks,
    get_stored_groups,
)
from tests.browser.sites.bluesky_server import (
    CURATION,
    FOLLOW,
    LIST,
    LIST_ITEM,
    MODERATION,
    POST,
    THREADGATE,
    get_reply_rule,
)
from tests.browser.sites.site import build_rule
from tests.browser.sites.steps import apply_audience, get_page_state, update_photo_audience
from tests.browser.steps import click_popup_button, wait_for_page_scan, wait_for_suggestion, wait_for_text
from tests.browser.sync_steps import assert_store_equals_truth, run_sync

pytestmark = get_marks("BLUESKY")


class Client:
    """A new account on the PDS at `url`."""

    def __init__(self, url, password):
        self.url, self.headers = url, {}
        handle = f"u{uuid.uuid4().hex[:10]}.test"
        self.session = self.call(
            "server.createAccount", handle=handle, email=f"a@{handle}", password=password
        )
        self.did, self.headers = self.session["did"], {"Authorization": f"Bearer {self.session['accessJwt']}"}

    def send_request(self, path, body=None, content_type="application/json"):
        with urlopen(
            Request(f"{self.url}/xrpc/{path}", body, {**self.headers, "Content-Type": content_type})
        ) as response:
            return json.loads(response.read() or "{}")

    def call(self, method, **fields):
        return self.send_request(f"com.atproto.{method}", json.dumps(fields).encode())

    def query_all(self, method, key, **parameters):
        items, cursor = [], {}
        while True:
            response = self.send_request(f"{method}?{urlencode({**parameters, **cursor, 'limit': 100})}")
            items += response[key]
            if "cursor" not in response:
                return items
            cursor = {"cursor": response["cursor"]}

    def get_records(self, collection):
        rows = self.query_all("com.atproto.repo.listRecords", "records", repo=self.did, collection=collection)
        return {row["uri"]: row["value"] for row in reversed(rows)}

    def create_record(self, collection, rkey=None, **fields):
        record = {"$type": collection, "createdAt": datetime.now(UTC).isoformat(), **fields}
        key = {"rkey": rkey} if rkey else {}
        return self.call("repo.createRecord", repo=self.did, collection=collection, record=record, **key)[
            "uri"
        ]

    def delete_record(self, uri):
        *_, collection, rkey = uri.split("/")
        self.call("repo.deleteRecord", repo=self.did, collection=collection, rkey=rkey)


class Bluesky(RealServer):
    site = "BLUESKY"

    @classmethod
    def get_hosts(cls):
        return [urlsplit(get_credentials(cls.site)[1]).netloc]

    def sign_in(self):
        self.client = client = Client(self.user, self.password)
        self.other_client = Client(os.environ["WHOSEES_BLUESKY_OTHER_PDS"], self.password)
        self.account, self.names = f"{self.host}/{client.did}", {}
        client.create_record("app.bsky.actor.profile", "self", displayName="Ada")
        # Without a date of birth, the app shows only a request for it.
        details = {"$type": "app.bsky.actor.defs#personalDetailsPref", "birthDate": "1990-01-01T00:00:00Z"}
        client.send_request("app.bsky.actor.putPreferences", json.dumps({"preferences": [details]}).encode())
        self.blob = client.send_request(
            "com.atproto.repo.uploadBlob", Path(self.image_path).read_bytes(), "image/jpeg"
        )["blob"]
        client.create_record(LIST, name="Family", purpose=MODERATION)
        friend_count = int(os.environ.get("WHOSEES_BLUESKY_FRIEND_COUNT", "9"))
        for name in ("Family", "Work", "Climbing"):
            list_uri, previous_friend = client.create_record(LIST, name=name, purpose=CURATION), None
            for index in range(friend_count // 3):
                friend = Client(self.other_client.url if index % 2 else self.user, self.password)
                self.names[friend.did] = f"{name} Zoë {index}"
                friend.create_record(
                    "app.bsky.actor.profile", "self", displayName=self.names[friend.did], description=name
                )
                if previous_friend:
                    friend.create_record(FOLLOW, subject=client.did)
                    friend.create_record(FOLLOW, subject=previous_friend.did)
                    previous_friend.create_record(FOLLOW, subject=friend.did)
                client.create_record(FOLLOW, subject=friend.did)
                client.create_record(LIST_ITEM, subject=friend.did, list=list_uri)
                previous_friend = friend
        self.wait_for_index()
        self.store_session()

    def store_session(self):
        """Put the account's session in the app's storage, as its sign-in form does."""
        account = {**self.client.session, "service": self.user, "emailConfirmed": True}
        languages = {"contentLanguages": ["en"], "postLanguageHistory": ["en"]} | dict.fromkeys(
            ("primaryLanguage", "postLanguage", "appLanguage"), "en"
        )
        state = {
            "session": {"accounts": [account], "currentAccount": account},
            "colorMode": "light",
            "reminders": {},
            "languagePrefs": languages,
            "requireAltTextEnabled": False,
            "invites": {"copiedInvites": []},
            "onboarding": {"step": "Home"},
            "mutedThreads": [],
        }
        # A static file, since a running app would overwrite the state.
        self.open_path("robots.txt")
        self.tab.run_script("localStorage.BSKY_STORAGE = arguments[0]", json.dumps(state))

    def delete_test_data(self):
        """The accounts are disposable."""

    def wait_for_index(self):
        """Wait until the views have a new record from each PDS, and so all earlier ones."""
        for author in (self.client, self.other_client):
            uri = author.create_record(LIST, name="Marker", purpose=MODERATION)
            self.tab.wait_until(
                lambda uri=uri, author=author: any(
                    list_["uri"] == uri
                    for list_ in self.client.query_all("app.bsky.graph.getLists", "lists", actor=author.did)
                ),
                "the index",
            )

    def open_path(self, path):
        self.tab.open_url(f"{self.url}/{path}")

    def get_friends(self):
        return {
            follow["subject"]: self.names[follow["subject"]]
            for follow in self.client.get_records(FOLLOW).values()
        }

    def get_groups(self):
        items = self.client.get_records(LIST_ITEM).values()
        return {
            uri: (list_["name"], {item["subject"] for item in items if item["list"] == uri})
            for uri, list_ in self.client.get_records(LIST).items()
            if list_["purpose"] == CURATION
        }

    def get_reply_rules(self):
        gates = {gate["post"]: gate for gate in self.client.get_records(THREADGATE).values()}
        return {uri: get_reply_rule(gates.get(uri)) for uri in self.client.get_records(POST)}

    def get_truth(self):
        return {
            "friends": [*self.get_friends()],
            "groups": {uri: members for uri, (_, members) in self.get_groups().items()},
            "photos": {
                uri: {"view": build_rule("public"), "comment": rule}
                for uri, rule in self.get_reply_rules().items()
            },
        }

    def get_stored_rule(self, uri):
        return self.get_stored("photos").get(uri, {}).get("access", {}).get("comment")

    def upload_photo(self, tags, group, **gate_fields):
        embed = {"$type": "app.bsky.embed.images", "images": [{"alt": "", "image": self.blob}]}
        uri = self.client.create_record(POST, text=" ".join(f"#{tag}" for tag in tags), embed=embed)
        if group:
            allow = [{"$type": f"{THREADGATE}#listRule", "list": group}]
            self.client.create_record(THREADGATE, uri.split("/")[-1], post=uri, allow=allow, **gate_fields)
        return uri

    def read_friends(self):
        for uri, group in self.get_groups().items():
            self.open_path(f"profile/{self.client.did}/lists/{uri.split('/')[-1]}")
            self.tab.click_element("[data-testid=profileListScreen] [role=tab][data-testid$=selector-1]")
            self.tab.wait_until(
                lambda uri=uri, group=group: get_stored_groups(self).get(uri) == group, "the list"
            )

    def start_photo(self, text):
        """Open the composer, and add `text` and the test image."""
        tab = self.tab
        self.open_path(f"intent/compose?{urlencode({'text': text}, quote_via=quote)}")
        tab.find_element("[data-testid=composePostView] [contenteditable=true]")
        # The app's input exists only while the browser's file dialog, which WebDriver cannot use, is open.
        tab.run_script("""const {dispatchEvent} = HTMLInputElement.prototype;
            HTMLInputElement.prototype.dispatchEvent = function (event) {
                return event.type === "click" || dispatchEvent.call(this, event);
            };""")
        tab.click_element("[data-testid=openMediaBtn]")
        pick_files(tab, "document.querySelector('input[type=file]')", self.image_path)

    def finish_photo(self):
        before = set(self.get_reply_rules())
        self.tab.click_element("[data-testid=composerPublishBtn]")
        (uri,) = self.tab.wait_until(lambda: set(self.get_reply_rules()) - before, "the post")
        return uri


class BlueskyWithPhotos(Bluesky):
    def sign_in(self):
        super().sign_in()
        groups = [None, *self.get_groups()]
        for index in range(int(os.environ.get("WHOSEES_BLUESKY_PHOTO_COUNT", "8"))):
            self.upload_photo(["sunset"], groups[index % len(groups)])
        self.wait_for_index()


class TestBluesky(EndToEndTests):
    server_class = Bluesky

    @pytest.fixture(autouse=True)
    def _select_server_class(self, request):
        if request.node.name.startswith("test_sync"):
            self.server_class = BlueskyWithPhotos

    def test_account_is_collected_exactly_and_both_suggestions_are_applied(self, tab, server):
        client, groups = server.client, server.get_groups()
        family, (name, members) = next(iter(groups.items()))
        server.upload_photo(["sunset"], None)
        for uri, tags in zip(groups, TOPICS, strict=True):
            for _ in range(3):
                server.upload_photo(tags, uri)
        friend = [did for did in server.names if did in members][1]
        for collection in (FOLLOW, LIST_ITEM):
            for uri, record in client.get_records(collection).items():
                if record["subject"] == friend:
                    client.delete_record(uri)
        server.wait_for_index()

        tab.switch_on(server.url)
        server.read_friends()
        server.open_path(f"profile/{client.did}")
        tab.wait_until(lambda: len(server.get_stored("photos")) == 10, "the photos")
        assert_store_equals_truth(tab, server.account, server.get_truth())
        assert {
            id_: record["name"] for id_, record in server.get_stored("friends").items()
        } == server.get_friends()

        server.open_path(f"profile/{friend}")
        tab.click_element("[data-testid=followBtn]")
        wait_for_suggestion(tab, name)
        wait_for_text(tab, "lists are public")
        click_popup_button(tab, "#apply")
        wait_for_text(tab, "Saved on the site")
        assert server.get_groups() == groups

        server.start_photo("#birthday #kids")
        wait_for_suggestion(tab, name)
        click_popup_button(tab, "#apply")
        wait_for_text(tab, "Set on the page")
        uri = server.finish_photo()
        expected_rule = build_rule(f"group:{family}")
        assert server.get_reply_rules()[uri] == expected_rule
        tab.wait_until(lambda: server.get_stored_rule(uri) == expected_rule, "the new photo")
        assert server.get_stored("photos")[uri]["tags"] == ["birthday", "kids"]
        tab.wait_until(lambda: server.get_stored("photos")[uri].get("embedding"), "its image")
        assert get_page_state(tab, server.url)["changed"] == []

    def test_last_applied_rule_is_posted_and_a_later_change_is_stored(self, tab, server):
        family, work, _ = server.get_groups()
        tab.switch_on(server.url)
        server.start_photo("Sunday out")
        expected_rule = build_rule("friends", f"group:{work}")
        for rule in (build_rule(f"group:{family}"), build_rule("public"), build_rule(), expected_rule):
            apply_audience(tab, rule)
            wait_for_text(tab, "Set on the page")
        uri = server.finish_photo()
        assert server.get_reply_rules()[uri] == expected_rule
        tab.wait_until(lambda: server.get_stored_rule(uri) == expected_rule, "the new photo")

        server.wait_for_index()
        tab.open_url(server.get_stored("photos")[uri]["url"])
        tab.click_element("[aria-label='Edit who can reply']")
        tab.click_element("[aria-label='Disable replies entirely']")
        tab.click_element("[role=dialog] [aria-label=Save]")
        tab.wait_until(lambda: server.get_stored_rule(uri) == build_rule(), "the changed rule")
        assert server.get_reply_rules()[uri] == build_rule()
        assert get_page_state(tab, server.url)["changed"] == []

    def test_former_rule_restores_records_after_audience_update(self, tab, server):
        client, (family, work, _) = server.client, server.get_groups()
        open_uri = server.upload_photo(["sunset"], None)
        gated_uri = server.upload_photo(["kids"], family, hiddenReplies=[open_uri])
        former_rules = server.get_reply_rules()
        former_records = [client.get_records(collection) for collection in (POST, THREADGATE)]
        tab.switch_on(server.url)
        server.open_home()
        wait_for_page_scan(tab)
        for uri in (open_uri, gated_uri):
            for rule in (build_rule(f"group:{work}", "friends"), build_rule(), former_rules[uri]):
                response = update_photo_audience(tab, server.url, uri, {"comment": rule})
                assert response["observations"][0]["photos"][0]["access"]["comment"] == rule
                assert server.get_reply_rules() == former_rules | {uri: rule}
        assert [client.get_records(collection) for collection in (POST, THREADGATE)] == former_records

    def test_sync_gives_exactly_the_servers_records_also_when_interrupted(self, tab, server):
        super().test_sync_gives_exactly_the_servers_records_also_when_interrupted(tab, server)
        first, second, third, *_ = server.names
        friends = server.get_stored("friends")
        assert set(friends[second]["mutuals"]) == {first, third}
        assert friends[first]["attributes"]["relation"] == ["following"]
        assert friends[second]["attributes"]["relation"] == ["following", "follower"]
        tab.wait_until(
            lambda: all(photo.get("embedding") for photo in server.get_stored("photos").values()),
            "the images",
        )

        # Another device removes one reply rule and adds one.
        client, open_uri = server.client, next(iter(server.get_reply_rules()))
        client.delete_record(next(iter(client.get_records(THREADGATE))))
        client.create_record(THREADGATE, open_uri.split("/")[-1], post=open_uri, allow=[])
        server.wait_for_index()
        assert run_sync(tab, server.account)["state"] == "finished"
        assert_store_equals_truth(tab, server.account, server.get_truth())
