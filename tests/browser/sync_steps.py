"""Runs a sync in the browser, and compares the store with a site's own records.

A site's `get_truth()` returns `{"friends": [id], "groups": {id: [member id]}, "photos": {id: access}}`.
Any id or alias that the adapter reports will do, and order is ignored.
"""

import random
import time

from tests.browser.dashboard import load_dashboard
from tests.browser.sites.steps import open_extension_page, use_extension_tab

SYNC_TIMEOUT_SECONDS = 1200


def get_sync_run(tab, account):
    return tab.send_extension_message("getSyncRun", account=account) or {}


def wait_for_account_tab(tab, account):
    def is_open():
        return any(entry["account"] == account for entry in tab.send_extension_message("listAccountTabs"))

    tab.wait_until(is_open, "the account's tab")


def wait_for_sync(tab, account, min_done_count=None):
    """From an extension page, return the run once it has ended or has done `min_done_count` requests."""
    deadline = time.monotonic() + SYNC_TIMEOUT_SECONDS
    while True:
        run = get_sync_run(tab, account)
        if run.get("state") in ("finished", "stopped") or run.get("doneCount", -1) >= (min_done_count or 1e9):
            return run
        assert time.monotonic() < deadline, run
        time.sleep(0.1)


def run_sync(tab, account, **options):
    """Sync `account`, whose site is open in the current tab, and return the ended run."""
    with use_extension_tab(tab):
        wait_for_account_tab(tab, account)
        tab.send_extension_message("startSync", account=account, **options)
        return wait_for_sync(tab, account)


def run_sync_by_click(tab, account):
    """Like `run_sync`, through the button on the dashboard's first page. Only one site may be enabled."""
    with use_extension_tab(tab):
        wait_for_account_tab(tab, account)
        load_dashboard(tab, "welcome")
        tab.click_element(".read-account")
        tab.wait_until(lambda: tab.driver.current_url.endswith("#checkup"), "the checkup")
        return wait_for_sync(tab, account)


def run_interrupted_sync(tab, account, request_count, seed=0):
    """Like `run_sync`, with a reload, a closed tab and a cancellation at random points of `request_count`.

    The result's "interruptionCount" is the number of those that happened before the run ended.
    """
    generator = random.Random(seed)
    interruptions = generator.sample(["reload", "close", "cancel"], 3)
    done_counts = sorted(generator.randint(1, max(request_count * 3 // 4, 1)) for _ in interruptions)
    driver, site_url = tab.driver, tab.driver.current_url
    own_window = driver.current_window_handle
    open_extension_page(tab)

    def open_site_window():
        driver.switch_to.new_window("tab")
        tab.open_url(site_url)
        return driver.current_window_handle

    site_window, interruption_count = open_site_window(), 0
    try:
        driver.switch_to.window(own_window)
        wait_for_account_tab(tab, account)
        tab.send_extension_message("startSync", account=account)
        for interruption, done_count in zip(interruptions, done_counts, strict=True):
            if wait_for_sync(tab, account, done_count)["state"] in ("finished", "stopped"):
                break
            interruption_count += 1
            if interruption == "cancel":
                tab.send_extension_message("cancelSync", account=account)
                tab.send_extension_message("startSync", account=account)
                continue
            driver.switch_to.window(site_window)
            if interruption == "reload":
                driver.refresh()
            else:
                driver.close()
                driver.switch_to.window(own_window)
                site_window = open_site_window()
            driver.switch_to.window(own_window)
        return {**wait_for_sync(tab, account), "interruptionCount": interruption_count}
    finally:
        driver.switch_to.window(site_window)
        driver.close()
        driver.switch_to.window(own_window)
        tab.open_url(site_url)


def assert_store_equals_truth(tab, account, truth):
    """Assert that the current friends, group members and audiences of `account` are exactly `truth`."""
    stored = {kind: tab.daemon.get_stored(kind, account) for kind in ("friends", "groups", "photos")}
    ids = {
        kind: {alias: id_ for id_, record in records.items() for alias in record.get("aliases", ())}
        for kind, records in stored.items()
    }

    def resolve_id(kind, id_):
        return ids[kind].get(id_, id_)

    def resolve_subject(subject):
        prefix, _, id_ = subject.partition(":")
        return f"{prefix}:{resolve_id('groups' if prefix == 'group' else 'friends', id_)}" if id_ else subject

    def normalize_access(access):
        return {
            operation: [sorted(map(resolve_subject, rule.get(key, ()))) for key in ("allow", "deny")]
            for operation, rule in (access or {}).items()
        }

    friends, groups, photos = (
        {id_: record for id_, record in records.items() if not record.get("gone")}
        for records in stored.values()
    )
    assert set(friends) == {resolve_id("friends", id_) for id_ in truth["friends"]}
    assert {id_: set(group.get("members", ())) for id_, group in groups.items()} == {
        resolve_id("groups", id_): {resolve_id("friends", member) for member in members}
        for id_, members in truth["groups"].items()
    }
    assert {id_: normalize_access(photo.get("access")) for id_, photo in photos.items()} == {
        resolve_id("photos", id_): normalize_access(access) for id_, access in truth["photos"].items()
    }
