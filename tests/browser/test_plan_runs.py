"""Interrupts a run of plans at each of its requests, and compares the reported result with the site."""

import asyncio
import base64
import re
import threading
from contextlib import contextmanager

import pytest
from aiohttp import web

from tests.browser.dashboard import get_text, load_dashboard, wait_for_dashboard_text, wait_until_idle
from tests.browser.sites.hubzilla import Hubzilla
from tests.browser.sites.mastodon import Mastodon
from tests.browser.sites.site import BEA, CAL, SAM
from tests.browser.sites.steps import flush_observations, update_group_members, use_extension_tab
from tests.browser.test_daemon_away import disable_daemon
from tests.support.service import wait_until

INITIAL_GROUPS = {"Family": {"hash-cal"}, "Work": {"hash-cal", "hash-bea"}}
PLANNED_GROUPS = {"Family": {"hash-cal", "hash-bea"}, "Work": {"hash-bea"}, "Choir": {"hash-sam"}}
CHANGE_COUNT = 3
# Each change reads, toggles and reads. The new group takes a read and a write more.
REQUEST_COUNT = 11
TOGGLE_INDICES = [1, 6, 9]


class InterruptibleHubzilla(Hubzilla):
    """Keeps groups as Hubzilla does, and can hold or fail the request at `fault_index`."""

    def __init__(self, tab, server):
        super().__init__(tab, server)
        self.add_route("/acl", self.list_connections)
        self.add_route("/group/new", self.create_group)
        for number in (1, 2, 3):
            for person in (BEA, CAL, SAM):
                encoded_id = (
                    base64.urlsafe_b64encode(self.get_friend_id(person).encode()).decode().rstrip("=")
                )
                self.add_route(f"/contactgroup/{number}/{encoded_id}", self.toggle_member)

    def reset_plans(self, fault_index=None, fault=None, is_processed=True):
        """`fault` is "hold", "error" or "outage". `is_processed`: the faulty request still takes effect."""
        self.groups = {name: set(members) for name, members in INITIAL_GROUPS.items()}
        self.request_count = self.toggle_count = 0
        self.fault_index, self.fault, self.is_processed = fault_index, fault, is_processed
        self.request_held, self.request_released = threading.Event(), threading.Event()
        daemon = self.tab.daemon
        daemon.post("/v1/forget", everything=True)
        groups = [
            {"id": f"uuid-{number}", "aliases": [str(number)], "name": name, "members": sorted(members)}
            for number, (name, members) in enumerate(self.groups.items(), 1)
        ]
        friends = [{"id": self.get_friend_id(person), "name": person.name} for person in (BEA, CAL, SAM)]
        daemon.observe(self.account, friends=friends, groups=groups)
        placements = [
            {"friend": "hash-bea", "join": ["1"]},
            {"friend": "hash-cal", "leave": ["2"]},
            {"friend": "hash-sam", "create": ["Choir"]},
        ]
        daemon.post("/v1/plans/change", account=self.account, placements=placements)

    def add_route(self, path, handler):
        async def handle_request(request):
            index, self.request_count = self.request_count, self.request_count + 1
            form = await request.post()
            if self.fault == "outage" and index > self.fault_index:
                raise web.HTTPInternalServerError
            if index != self.fault_index:
                return handler(request, form)
            response = handler(request, form) if self.is_processed else None
            if self.fault != "hold":
                raise web.HTTPInternalServerError
            self.request_held.set()
            await asyncio.to_thread(self.request_released.wait, 30)
            return response or web.Response(status=502)

        self.routes[path] = handle_request

    def list_connections(self, *_):
        groups = [
            {"type": "g", "id": number, "xid": f"uuid-{number}", "name": name, "uids": sorted(members)}
            for number, (name, members) in enumerate(self.groups.items(), 1)
            if members
        ]
        owner = {"type": "c", "xid": "hash-ada", "name": "Ada", "self": "abook-self", "link": "ada@hub"}
        people = [
            {"type": "c", "xid": self.get_friend_id(person), "name": person.name}
            for person in (BEA, CAL, SAM)
        ]
        return web.json_response({"items": [*groups, owner, *people]})

    def create_group(self, _, form):
        if "groupname" in form:
            self.groups.setdefault(form["groupname"], set())
        links = "".join(f"<a href=group/{number}>{name}</a>" for number, name in enumerate(self.groups, 1))
        return web.Response(text=f"{links}<form action=group/new><input name=form_security_token value=t>")

    def toggle_member(self, request, _):
        number, encoded_id = request.path.split("/")[2:]
        members = list(self.groups.values())[int(number) - 1]
        members ^= {base64.urlsafe_b64decode(encoded_id + "==").decode()}
        self.toggle_count += 1
        return web.Response()

    def count_applied_changes(self):
        return sum(self.groups.get(name) == members for name, members in PLANNED_GROUPS.items())

    def count_pending_plans(self):
        return self.tab.daemon.post("/v1/plans", account=self.account)["count"]


with_hubzilla = pytest.mark.parametrize("mock", [InterruptibleHubzilla], indirect=True, ids=["hubzilla"])


def start_run(tab):
    """Clicks Apply on the page of plans, after removing an earlier run's result."""
    if not tab.driver.current_url.startswith(tab.dashboard):
        load_dashboard(tab, "sort/plans")
    tab.run_script("return chrome.storage.session.remove('planRun')")
    tab.wait_until(
        lambda: not tab.find_element("#plan-run").is_displayed(), "the earlier result to disappear"
    )
    tab.click_element(".apply")


def wait_for_reported_count(tab):
    return int(tab.wait_until(lambda: re.search(r"The site confirmed (\d+)", get_text(tab, "#plan-run")))[1])


def reload_site(mock):
    script = """const tabs = await chrome.tabs.query({});
        await chrome.tabs.reload(tabs.find(({url}) => url?.startsWith(arguments[0])).id)"""
    is_requested = threading.Event()

    async def serve_page(_):
        is_requested.set()
        return web.Response(text=mock.render_page(), content_type="text/html")

    mock.routes["/hq"] = serve_page
    mock.tab.run_script(script, mock.url)
    assert is_requested.wait(30)


@contextmanager
def hold_request(mock):
    try:
        assert mock.request_held.wait(30)
        yield
    finally:
        mock.request_released.set()


def assert_second_run_completes(mock):
    mock.fault = mock.fault_index = None
    if pending_count := mock.count_pending_plans():
        start_run(mock.tab)
        assert wait_for_reported_count(mock.tab) == pending_count
    assert mock.count_pending_plans() == 0
    assert (mock.groups, mock.toggle_count) == (PLANNED_GROUPS, CHANGE_COUNT)


@with_hubzilla
@pytest.mark.parametrize("fault", ["error", "hold"], ids=["site_error", "site_reload"])
@pytest.mark.parametrize(
    "cases",
    [[(index, True) for index in range(REQUEST_COUNT)], [(index, False) for index in TOGGLE_INDICES]],
    ids=["processed", "unprocessed"],
)
def test_report_matches_the_site_after_an_interruption_at_each_request(mock, tab, fault, cases):
    with use_extension_tab(tab):
        for fault_index, is_processed in cases:
            mock.reset_plans(fault_index, fault, is_processed)
            start_run(tab)
            if fault == "hold":
                with hold_request(mock):
                    reload_site(mock)
                    reported_count = wait_for_reported_count(tab)
            else:
                reported_count = wait_for_reported_count(tab)
            expected_count = sum(index < fault_index + is_processed for index in TOGGLE_INDICES)
            assert reported_count == mock.count_applied_changes() == expected_count, fault_index
            assert mock.count_pending_plans() == CHANGE_COUNT - expected_count
            if expected_count < CHANGE_COUNT:
                assert ("server error" if fault == "error" else "tab was reloaded") in get_text(
                    tab, "#plan-run"
                )
            assert "may have been made" not in get_text(tab)
            assert_second_run_completes(mock)


@with_hubzilla
def test_report_matches_the_site_when_the_daemon_dies_during_each_step(mock, tab):
    with use_extension_tab(tab):
        for expected_count, fault_index in enumerate(TOGGLE_INDICES, 1):
            mock.reset_plans(fault_index, "hold")
            start_run(tab)
            assert mock.request_held.wait(30)
            with disable_daemon(tab):
                mock.request_released.set()
                assert wait_for_reported_count(tab) == mock.count_applied_changes() == expected_count
                assert ("daemon failed" in get_text(tab, "#plan-run")) == (expected_count < CHANGE_COUNT)
            tab.send_extension_message("resetPairingAttempt")
            plans = tab.send_extension_message("call", path="/v1/plans", request={"account": mock.account})
            assert plans["count"] == CHANGE_COUNT - expected_count
            assert_second_run_completes(mock)


@with_hubzilla
def test_reloaded_dashboard_shows_progress_and_starts_no_second_run(mock, tab):
    with use_extension_tab(tab):
        for applied_count, fault_index in enumerate(TOGGLE_INDICES):
            mock.reset_plans(fault_index, "hold")
            start_run(tab)
            with hold_request(mock):
                tab.driver.refresh()
                wait_until_idle(tab)
                wait_for_dashboard_text(tab, f"has confirmed {applied_count} of 3", "#plan-run")
                assert not tab.run_script("return document.querySelector('.apply')?.checkVisibility()")
                tab.run_script("""const send = (message) => chrome.runtime.sendMessage(message);
                    const {value: [arranger]} = await send({type: "listAccountTabs"});
                    await send({...arranger, type: "startPlanRun"})""")
            assert wait_for_reported_count(tab) == CHANGE_COUNT
            assert (mock.groups, mock.request_count) == (PLANNED_GROUPS, REQUEST_COUNT)


@with_hubzilla
def test_change_that_cannot_be_read_back_is_reported_as_unknown_also_after_a_reload(mock, tab):
    mock.reset_plans(TOGGLE_INDICES[1], "outage")
    with use_extension_tab(tab):
        start_run(tab)
        expected_text = "The site confirmed 1 of 3 changes. 1 more may have been made."
        wait_for_dashboard_text(tab, expected_text)
        load_dashboard(tab, "sort/plans")
        wait_for_dashboard_text(tab, expected_text)
        assert mock.count_applied_changes() == 2
        assert "Nothing has changed" not in get_text(tab)
        assert_second_run_completes(mock)


@with_hubzilla
def test_run_is_reported_as_interrupted_when_the_background_script_stops(mock, tab):
    mock.reset_plans(TOGGLE_INDICES[1], "hold")
    with use_extension_tab(tab):
        start_run(tab)
        with hold_request(mock):
            tab.driver.execute_cdp_cmd("ServiceWorker.enable", {})
            tab.driver.execute_cdp_cmd("ServiceWorker.stopAllWorkers", {})
            wait_for_dashboard_text(tab, "confirmed 1 of 3 changes. 1 more may have been made.")
        assert_second_run_completes(mock)


@with_hubzilla
def test_steps_are_recorded_while_collecting_is_paused(mock, tab):
    mock.reset_plans()
    tab.daemon.observe(mock.account, settings={"paused": True})
    try:
        with use_extension_tab(tab):
            start_run(tab)
            wait_for_dashboard_text(tab, "The site confirmed 3 changes.")
    finally:
        tab.daemon.observe(mock.account, settings={"paused": False})
    stored_groups = {group["name"]: set(group["members"]) for group in mock.get_stored("groups").values()}
    assert stored_groups == mock.groups == PLANNED_GROUPS
    assert mock.count_pending_plans() == 0


@pytest.mark.parametrize("mock", [Mastodon], indirect=True)
def test_only_a_rejected_member_is_explained_as_a_pending_approval(mock):
    flush_observations(mock, BEA)
    friend = wait_until(lambda: mock.get_stored("friends").get(mock.get_friend_id(BEA)))
    expected_reasons = {500: "siteFailed", 429: "siteRateLimited", 403: "siteRefused", 404: "notFollowedYet"}
    for status, expected_reason in expected_reasons.items():

        async def reject_member(request, status=status):
            return web.json_response([], status=status if request.method == "POST" else 200)

        mock.routes["/api/v1/lists/7/accounts"] = reject_member
        assert update_group_members(mock.tab, mock.url, {"id": "7"}, join=[friend]) == {
            "reason": expected_reason
        }
