"""Observations that the daemon rejects or fails on, and what the toolbar and the overview then say."""

import subprocess
import sys

import pytest

from tests.browser.dashboard import get_text, load_dashboard, wait_for_dashboard_text
from tests.browser.sites.mastodon import Mastodon
from tests.browser.sites.site import BEA, CAL, SAM
from tests.browser.sites.steps import flush_observations, use_extension_tab
from tests.browser.test_connection import build_collect_message, open_content_script
from tests.browser.test_toolbar import open_toolbar_for_page
from tests.support.service import build_environment, wait_until
from whosees.desktop.client import Client
from whosees.desktop.daemon_process import stop_daemon
from whosees_schema.base import MAX_NAME_CHARS

with_mastodon = pytest.mark.parametrize("mock", [Mastodon], indirect=True)

# Runs the daemon with a store that raises on each observation that contains the text in the file `argv[1]`.
FAULTY_DAEMON_SCRIPT = """
import pathlib, runpy, sys
from whosees.identity import changes
trigger_file, observe = pathlib.Path(sys.argv[1]), changes.apply_observation
def observe_or_raise(account, observation):
    if trigger_file.exists() and trigger_file.read_text() in repr(observation):
        raise RuntimeError
    return observe(account, observation)
changes.apply_observation = observe_or_raise
sys.argv[1:] = ["serve"]
runpy.run_module("whosees", run_name="__main__")
"""


@pytest.fixture
def trigger_file(tab, mock, tmp_path):
    path = tmp_path / "trigger"
    # The page would start the daemon again.
    tab.open_url("about:blank")
    stop_daemon(tab.home)
    process = subprocess.Popen(
        [sys.executable, "-c", FAULTY_DAEMON_SCRIPT, path], env=build_environment(tab.home)
    )
    try:
        wait_until(lambda: Client.find_running(tab.home))
        tab.send_extension_message("resetPairingAttempt")
        mock.open_home()
        yield path
    finally:
        path.unlink(missing_ok=True)
        process.terminate()
        process.wait()


def emit_retry_alarm(tab):
    with use_extension_tab(tab):
        tab.run_script("return chrome.alarms.create('outbox', {when: Date.now()})")


@with_mastodon
def test_observation_is_retried_after_status_500_and_does_not_block_the_queue(mock, tab, trigger_file):
    trigger_file.write_text(mock.get_friend_id(BEA))
    mock.show_friends([BEA])
    mock.show_friends([CAL])
    with open_toolbar_for_page(tab):
        wait_for_dashboard_text(tab, "is not stored yet", "#site")
        assert "Learning" not in get_text(tab, "#site")
    emit_retry_alarm(tab)
    tab.wait_until(lambda: list(mock.get_stored("friends")) == [mock.get_friend_id(CAL)])
    flush_observations(mock, SAM)

    trigger_file.unlink()
    emit_retry_alarm(tab)
    tab.wait_until(lambda: mock.get_friend_id(BEA) in mock.get_stored("friends"))
    with open_toolbar_for_page(tab):
        wait_for_dashboard_text(tab, "Learning from", "#site")


def test_invalid_records_are_dropped_individually_and_counted(tab, practice_site):
    account, invalid_name = f"{practice_site.host}/eve", "x" * (MAX_NAME_CHARS + 1)
    tab.switch_on(practice_site.url)
    friends = [{"id": str(index), "name": invalid_name if index == 3 else "Bea"} for index in range(7)]
    groups = [{"id": "g", "name": "Family", "members": ["0", "6"], "complete": True}]
    photos = [{"id": "invalid", "posted_at": "yesterday"}, {"id": "valid"}]
    with open_content_script(tab, f"{practice_site.url}/static/site.css") as send:
        send({"type": "recordHealth", "site": "Hubzilla", "changed": False})
        send(build_collect_message(friends=friends, groups=groups, photos=photos, all_friends=True))
    load_dashboard(tab, "overview")
    stored_friends = tab.daemon.get_stored("friends", account)
    assert [id_ for id_, friend in stored_friends.items() if not friend.get("gone")] == [*"012456"]
    assert tab.daemon.get_stored("groups", account)["g"]["members"] == ["0", "6"]
    assert list(tab.daemon.get_stored("photos", account)) == ["valid"]
    wait_for_dashboard_text(tab, "2 records from this site could not be stored.")
    assert "Reading Hubzilla" not in get_text(tab)


def test_oversized_observation_is_counted_as_lost(tab, practice_site):
    tab.switch_on(practice_site.url)
    with open_content_script(tab, f"{practice_site.url}/static/site.css") as send:
        send.run("""() => chrome.runtime.sendMessage(
            {type: "collect", user: "eve", observation: {friends: [{id: "1", bio: "x".repeat(16e6)}]}})""")
    tab.wait_until(
        lambda: tab.send_extension_message("health")[f"{practice_site.host}/"].get("droppedCount") == 1
    )


@with_mastodon
@pytest.mark.parametrize("scope", ["everywhere", "account"])
def test_toolbar_and_overview_do_not_claim_to_learn_while_paused(mock, tab, scope):
    flush_observations(mock, BEA)
    paused_account = "*" if scope == "everywhere" else mock.account
    tab.daemon.observe(paused_account, settings={"paused": True})
    try:
        with open_toolbar_for_page(tab):
            wait_for_dashboard_text(tab, "Collecting is paused", "#site")
            assert "Learning" not in get_text(tab, "#site")
            load_dashboard(tab, "overview")
            wait_for_dashboard_text(tab, "Collecting is paused", ".account")
    finally:
        tab.daemon.observe(paused_account, settings={"paused": False})
