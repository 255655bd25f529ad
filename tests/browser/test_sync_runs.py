"""Starting, resuming and stopping a sync, and the toolbar's warnings about an adapter."""

import asyncio
import threading
from datetime import UTC, datetime

import pytest
from aiohttp import web

from tests.browser.sites.mastodon import Mastodon
from tests.browser.sites.site import BEA, CAL, EVE
from tests.browser.sites.steps import flush_observations, open_extension_page, use_extension_tab
from tests.browser.steps import wait_for_text
from tests.browser.sync_steps import (
    assert_store_equals_truth,
    get_sync_run,
    wait_for_account_tab,
    wait_for_sync,
)
from tests.browser.test_toolbar import open_toolbar_in_background

pytestmark = pytest.mark.parametrize("mock", [Mastodon], indirect=True, ids=["mastodon"])


def start_blocked_sync(mock):
    """Start a sync, and return once its photo request hangs. Setting the returned event answers it."""
    is_blocked, is_released = threading.Event(), threading.Event()

    async def block_photos(request, handle_request):
        if request.path.endswith("/statuses"):
            is_blocked.set()
            await asyncio.to_thread(is_released.wait, 60)
        return await handle_request(request)

    mock.seed_account(6, 4)
    mock.open_home()
    mock.server.intercept = block_photos
    with use_extension_tab(mock.tab):
        wait_for_account_tab(mock.tab, mock.account)
        mock.tab.send_extension_message("startSync", account=mock.account)
    mock.tab.wait_until(is_blocked.is_set, "the photo request")
    return is_released


def test_sync_without_a_tab_waits_and_resumes_from_its_checkpoint(tab, mock):
    is_released = start_blocked_sync(mock)
    open_extension_page(tab)
    tab.wait_until(lambda: get_sync_run(tab, mock.account).get("reason") == "syncNoTab", "the pause")
    is_released.set()
    paths = []

    async def record_path(request, handle_request):
        paths.append(request.path)
        return await handle_request(request)

    mock.server.intercept = record_path
    mock.open_home()
    with use_extension_tab(tab):
        assert wait_for_sync(tab, mock.account)["state"] == "finished"
    assert_store_equals_truth(tab, mock.account, mock.get_truth())
    assert not [path for path in paths if path.endswith("/following")]


def test_account_switch_stops_the_sync(tab, mock):
    account = mock.account
    is_released = start_blocked_sync(mock)
    mock.user = EVE
    mock.open_home()
    is_released.set()
    with use_extension_tab(tab):
        run = wait_for_sync(tab, account)
    assert (run["state"], run["reason"]) == ("stopped", "syncAccountChanged")
    assert tab.daemon.post("/v1/sync/status", account=account)["synced_at"] is None


@pytest.fixture
def close_new_windows(tab):
    own_window, windows = tab.driver.current_window_handle, set(tab.driver.window_handles)
    yield
    for window in set(tab.driver.window_handles) - windows:
        tab.driver.switch_to.window(window)
        tab.driver.close()
    tab.driver.switch_to.window(own_window)


@pytest.mark.both_browsers
@pytest.mark.usefixtures("close_new_windows")
def test_toolbar_button_reads_the_account_with_thumbnails(tab, mock, image_path):
    async def serve_image(_):
        return web.FileResponse(image_path)

    mock.seed_account(6, 2)
    mock.routes["/preview.jpg"] = serve_image
    mock.statuses[0]["media_attachments"][0]["preview_url"] = f"{mock.url}/preview.jpg"
    open_toolbar_in_background(tab, f"{mock.url}/home")
    tab.click_element(".sync-start")
    tab.wait_until(lambda: "The whole account was last read" in tab.find_element("#site").text)
    assert_store_equals_truth(tab, mock.account, mock.get_truth())
    missing = tab.daemon.post("/v1/images/missing", account=mock.account, photos=["1000", "1001"])
    assert missing["photos"] == ["1001"]
    script = """return chrome.runtime.getContexts({}).then((contexts) =>
        contexts.find(({documentUrl}) => documentUrl?.endsWith("#checkup"))?.tabId)"""
    checkup_tab_id = tab.wait_until(lambda: tab.run_script(script), "the checkup's tab")
    tab.run_script("return chrome.tabs.remove(arguments[0])", checkup_tab_id)


@pytest.mark.usefixtures("close_new_windows")
def test_toolbar_warns_of_a_missed_popup_and_an_untested_version(tab, mock):
    mock.version = "99.0.0"
    mock.open_home()
    status = {**mock.build_status("1", "public"), "created_at": datetime.now(UTC).isoformat()}
    mock.send_request("POST", "/api/v1/statuses", status, {"visibility": "public"})
    flush_observations(mock, BEA)
    open_toolbar_in_background(tab, f"{mock.url}/home")
    for warning in ("offered no audience", "runs Mastodon 99.0.0"):
        tab.wait_until(lambda text=warning: text in tab.find_element("#site").text, warning)


def test_friend_popup_reads_the_mutual_friends(tab, mock):
    mock.seed_account(8, 0)
    tab.daemon.observe(
        mock.account,
        groups=[
            {"id": id_, "name": name, "members": [*map(mock.get_friend_id, people)]}
            for id_, name, people in [("7", "Family", mock.following[:3]), ("8", "Work", mock.following[3:])]
        ],
    )
    mock.familiar_followers[CAL.large_id] = mock.following[:3]
    mock.add_friend(CAL)
    wait_for_text(tab, "3 of your 3 mutual friends are in Family")
