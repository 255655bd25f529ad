"""The tests that every adapter passes on its site's real software, checked against the site's own API."""

import base64
import json
import os
import uuid
from pathlib import Path
from urllib.error import HTTPError
from urllib.parse import urlencode, urlsplit
from urllib.request import Request, urlopen

import pytest

from tests.browser.dashboard import load_dashboard, wait_for_dashboard_text
from tests.browser.dedicated_browser import launch_chromium
from tests.browser.fault_proxy import FAULT_KINDS, FaultInjector, serve_fault_proxy
from tests.browser.sites.steps import get_page_state, update_group_members, use_extension_tab
from tests.browser.steps import click_popup_button, wait_for_suggestion, wait_for_text
from tests.browser.sync_steps import (
    assert_store_equals_truth,
    run_interrupted_sync,
    run_sync,
    run_sync_by_click,
)
from whosees.desktop.daemon_process import stop_daemon
from whosees.system.home import Home

TOPICS = [["birthday", "kids"], ["meeting", "office"], ["climbing", "rope"]]


def get_credentials(site):
    return [os.environ.get(f"WHOSEES_{site}_{name}") for name in ("URL", "USER", "PASSWORD")]


def get_marks(site):
    return [
        pytest.mark.skipif(
            not all(get_credentials(site)), reason=f"WHOSEES_{site}_URL, _USER and _PASSWORD are not set"
        ),
        pytest.mark.timeout(1800),
        pytest.mark.both_browsers,
    ]


class RealServer:
    """One account on a real site. People, groups and photos are identified by the adapter's ids.

    Queries of the server:
        get_friends()                     names by id
        get_groups()                      (name, members) by id
        get_audience(photo)               the allowed subjects; asserts that nobody is denied
        is_visible_signed_out(photo)
        get_truth()                       all records, in the format of tests/browser/sync_steps.py
    Setup and teardown, without the extension:
        sign_in(), delete_test_data()
        upload_photo(tags, group, friend) returns the photo's id; public if `group` is None
        remove_friend(friend, group)      so that `add_friend` can add them again
    User actions:
        read_friends()                    opens the pages that show friends and groups
        read_photo(photo)                 opens the pages that show the photo and its audience
        add_friend(friend)                up to the step that opens the popup; returns the id, maybe new
        start_photo(tags)                 up to the step at which the popup shows its suggestion
        finish_photo()                    after Apply; returns the photo's id
    """

    site = ""
    supports_person_tags = False

    def __init__(self, tab, image_path):
        self.tab, self.image_path = tab, image_path
        self.url, self.user, self.password = get_credentials(self.site)
        self.host = urlsplit(self.url).netloc
        self.account = f"{self.host}/{self.user}"
        # Part of the name of every object that a test creates, so that teardown can find it.
        self.run_id = f"w{uuid.uuid4().hex[:6]}"

    @classmethod
    def get_hosts(cls):
        """Return each "name:port" to which a sync sends requests."""
        return [urlsplit(get_credentials(cls.site)[0]).netloc]

    def get_stored(self, kind):
        return self.tab.daemon.get_stored(kind, self.account)

    def open_path(self, path):
        self.tab.open_url(f"{self.url}/{path}")

    def open_home(self):
        self.open_path("")

    def request_json(self, path, **fields):
        credentials = base64.b64encode(f"{self.user}:{self.password}".encode()).decode()
        body = urlencode(fields).encode() if fields else None
        with urlopen(
            Request(f"{self.url}/{path}", body, {"Authorization": f"Basic {credentials}"})
        ) as response:
            return json.load(response)

    def fetch_signed_out(self, path):
        """Return the body of an anonymous GET of `path`, or b"" on an HTTP error."""
        try:
            with urlopen(f"{self.url}/{path}") as response:
                return response.read()
        except HTTPError:
            return b""

    def post_form(self, path, fields, image_field=None, headers=None):
        """POST `fields` with the browser's session, and the test image as `image_field` if given."""
        self.tab.run_script(
            """const [url, fields, headers, field, name, bytes] = arguments;
            const body = new FormData();
            for (const [name, value] of Object.entries(fields)) body.append(name, value);
            if (field) body.append(field, new File([new Uint8Array(bytes)], name, {type: "image/jpeg"}));
            return fetch(url, {method: "POST", body, headers, redirect: "manual"}).then(() => null);""",
            f"{self.url}/{path}",
            fields,
            headers or {},
            image_field,
            f"{uuid.uuid4().hex}.jpg",
            list(Path(self.image_path).read_bytes()) if image_field else [],
        )

    def get_manual_groups(self):
        """Return the groups that are neither empty nor automatically filled with all friends."""
        everyone = set(self.get_friends())
        return {id_: group for id_, group in self.get_groups().items() if set() < group[1] < everyone}


class EndToEndTests:
    """Base class of a site's tests. A subclass sets `server_class` to its `RealServer`."""

    @pytest.fixture
    def server(self, tab, image_path):
        server = self.server_class(tab, image_path)
        server.sign_in()
        yield server
        tab.driver.save_screenshot(Path(image_path).with_name("last.png"))
        server.delete_test_data()

    @pytest.fixture
    def chromium_home(self, browser_name, tmp_path):
        """The `Home` of a test that launches its own Chromium."""
        if browser_name != "chromium":
            pytest.skip("Only Chromium is launched with host mappings and a persistent profile")
        home = Home.from_root(tmp_path / "home")
        yield home
        stop_daemon(home)

    def test_account_is_collected_exactly_and_both_suggestions_are_applied(self, tab, server):
        groups = server.get_manual_groups()
        assert len(groups) >= len(TOPICS)
        group, (name, members) = next(iter(groups.items()))
        readded_friend = max(members)

        public = server.upload_photo(["sunset"], None, None)
        expected_photos = {public: (["sunset"], [], ["public"])}
        for (id_, (_, people)), tags in zip(groups.items(), TOPICS, strict=False):
            for friend in sorted(people)[:2]:
                tagged = [friend] if server.supports_person_tags else []
                expected_photos[server.upload_photo(tags, id_, friend)] = (tags, tagged, [f"group:{id_}"])
        server.remove_friend(readded_friend, group)
        assert server.get_groups()[group][1] == members - {readded_friend}

        tab.switch_on(server.url)
        for photo in expected_photos:
            server.read_photo(photo)
        server.read_friends()
        assert {
            id_: record["name"] for id_, record in server.get_stored("friends").items()
        } == server.get_friends()
        assert get_stored_groups(server) == server.get_groups()
        assert {
            id_: (sorted(record["tags"]), record.get("people", []), record["access"]["view"]["allow"])
            for id_, record in server.get_stored("photos").items()
        } == expected_photos

        added = server.add_friend(readded_friend)
        wait_for_suggestion(tab, name)
        assert added not in server.get_groups()[group][1]
        click_popup_button(tab, "#apply")
        wait_for_text(tab, "Saved on the site")
        assert server.get_groups()[group][1] == members - {readded_friend} | {added}
        tab.wait_until(
            lambda: get_stored_groups(server)[group] == server.get_groups()[group], "the new member"
        )
        assert get_page_state(tab, server.url)["changed"] == []

        server.start_photo(TOPICS[0])
        wait_for_suggestion(tab, name)
        click_popup_button(tab, "#apply")
        photo = server.finish_photo()
        assert server.get_audience(photo) == [f"group:{group}"]
        saved_access = {"view": {"allow": [f"group:{group}"], "deny": []}}
        tab.wait_until(
            lambda: server.get_stored("photos").get(photo, {}).get("access") == saved_access, "the new photo"
        )
        assert get_page_state(tab, server.url)["changed"] == []

        assert server.is_visible_signed_out(public)
        assert not server.is_visible_signed_out(photo)

    def test_sync_gives_exactly_the_servers_records_also_when_interrupted(self, tab, server):
        truth = server.get_truth()
        assert all(truth.values())
        tab.switch_on(server.url)
        server.open_home()
        first_run = run_sync_by_click(tab, server.account)
        assert first_run["state"] == "finished", first_run
        assert_store_equals_truth(tab, server.account, truth)

        tab.daemon.post("/v1/forget", everything=True)
        interrupted_run = run_interrupted_sync(tab, server.account, first_run["doneCount"])
        assert interrupted_run["state"] == "finished", interrupted_run
        assert_store_equals_truth(tab, server.account, truth)

        repeated_run = run_sync(tab, server.account)
        assert repeated_run["state"] == "finished", repeated_run
        assert_store_equals_truth(tab, server.account, truth)
        print(format_truth_size(truth), first_run, interrupted_run, repeated_run, sep="\n")
        assert repeated_run["doneCount"] < first_run["doneCount"]

    def test_sync_is_exact_despite_faults_and_interruptions(self, chromium_home, image_path):
        with (
            serve_fault_proxy(self.server_class.get_hosts()) as proxy,
            launch_chromium(chromium_home, proxy.flags) as tab,
        ):
            server = self.server_class(tab, image_path)
            server.sign_in()
            try:
                truth = server.get_truth()
                assert all(truth.values())
                tab.switch_on(server.url)
                server.open_home()
                proxy.faults = faults = FaultInjector(rate=0.5)
                run = run_interrupted_sync(tab, server.account, len(truth["photos"]), seed=1)
                proxy.faults = None
                print(format_truth_size(truth), run, dict(faults.counts_by_kind))
                assert (run["state"], run.get("failedCount")) == ("finished", 0), run
                assert set(faults.counts_by_kind) == set(FAULT_KINDS)
                assert run["interruptionCount"]
                assert_store_equals_truth(tab, server.account, truth)
            finally:
                proxy.faults = None
                server.delete_test_data()

    def test_dashboard_applies_plan_and_steps_are_idempotent(self, tab, server):
        tab.switch_on(server.url)
        server.read_friends()
        before = server.get_groups()
        (source_id, (_, source_members)), (target_id, (_, target_members)), *_ = (
            server.get_manual_groups().items()
        )
        moved_friend, first_member, new_group_name = (
            min(source_members),
            min(target_members),
            f"Tea & Zoë's {server.run_id}",
        )

        def apply_plans(*placements):
            tab.daemon.post("/v1/plans/change", account=server.account, placements=placements)
            plans = tab.daemon.post("/v1/plans", account=server.account)
            with use_extension_tab(tab):
                load_dashboard(tab, "sort/plans")
                tab.click_element(".apply")
                # The page shows the previous run's result until this one starts.
                tab.wait_until(
                    lambda: not tab.daemon.post("/v1/plans", account=server.account)["count"], "no plans"
                )
                wait_for_dashboard_text(tab, "The site confirmed", "main")
            return plans["groups"]

        steps = apply_plans(
            {"friend": moved_friend, "join": [target_id], "leave": [source_id]},
            {"friend": first_member, "create": [new_group_name]},
        )
        after = server.get_groups()
        (created_id,) = set(after) - set(before)
        assert after == before | {
            source_id: (before[source_id][0], source_members - {moved_friend}),
            target_id: (before[target_id][0], target_members | {moved_friend}),
            created_id: (new_group_name, {first_member}),
        }
        assert get_stored_groups(server) == after

        for step in steps:
            join, leave = step.pop("join"), step.pop("leave")
            assert "observations" in update_group_members(tab, server.url, step, join, leave)
        assert server.get_groups() == after

        apply_plans(
            {"friend": moved_friend, "join": [source_id], "leave": [target_id]},
            {"friend": first_member, "leave": [created_id]},
        )
        assert (
            get_stored_groups(server) == server.get_groups() == before | {created_id: (new_group_name, set())}
        )


def format_truth_size(truth):
    return ", ".join(f"{len(records)} {kind}" for kind, records in truth.items())


def get_stored_groups(server):
    # Friendica's "Mutuals" is an audience that the server computes, and is not among its circles.
    groups = server.get_stored("groups").items()
    return {id_: (record.get("name"), set(record.get("members", ()))) for id_, record in groups if id_ != "&"}
