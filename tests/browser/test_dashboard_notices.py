"""What the dashboard says about partial results."""

from tests.browser.dashboard import get_text, load_dashboard, wait_for_dashboard_text
from tests.support.sample_accounts import build_sample_account
from tests.support.service import ACCOUNT


def store_sync_run(tab, state):
    run = {"account": ACCOUNT, "state": state, "stage": "photos", "doneCount": 1, "totalCount": 2}
    tab.run_script("return chrome.storage.session.set({'syncRun hub.example/': arguments[0]})", run)


def test_audit_says_that_results_are_partial_until_the_sync_finishes(tab):
    tab.daemon.observe(**build_sample_account(10))
    load_dashboard(tab, "audit")
    store_sync_run(tab, "running")
    wait_for_dashboard_text(tab, "still reading this account", "#sync-notice")
    store_sync_run(tab, "stopped")
    wait_for_dashboard_text(tab, "stopped early", "#sync-notice")
    store_sync_run(tab, "finished")
    tab.wait_until(lambda: not tab.find_element("#sync-notice").is_displayed(), "the notice to go")
    tab.run_script("return chrome.storage.session.remove('syncRun hub.example/')")


def test_checkup_gives_no_all_clear_until_the_sync_finishes(tab):
    access = {"view": {"allow": ["public"]}}
    tab.daemon.observe(
        friends=[{"id": "1", "name": "Bea"}],
        groups=[{"id": "2", "name": "Family", "members": ["1"]}],
        photos=[{"id": "p", "tags": ["landscape"], "access": access}],
    )
    store_sync_run(tab, "running")
    load_dashboard(tab, "checkup")
    wait_for_dashboard_text(tab, "Still comparing", "#findings")
    assert "No photo stands out" not in get_text(tab)
    assert "sensitive" not in get_text(tab, ".group-views")
    tab.run_script("return chrome.storage.session.remove('syncRun hub.example/')")
    wait_for_dashboard_text(tab, "No photo stands out", "#findings")
    wait_for_dashboard_text(tab, "0 sensitive", ".group-views")
