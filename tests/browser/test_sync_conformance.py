"""The tests that the sync of every adapter must pass on its mock. See docs/sync.md."""

from tests.browser.fault_proxy import FaultInjector
from tests.browser.sync_steps import assert_store_equals_truth, run_interrupted_sync, run_sync
from tests.browser.test_conformance import parametrize_sites

FRIEND_COUNT, PHOTO_COUNT = 12, 10


def prepare_account(mock):
    mock.seed_account(FRIEND_COUNT, PHOTO_COUNT)
    mock.open_home()


@parametrize_sites("seed_account", "delete_records", "get_truth")
def test_sync_is_exact_despite_faults_and_interruptions_and_the_next_notices_deletions(mock):
    prepare_account(mock)
    mock.server.intercept = faults = FaultInjector(rate=0.35)
    first_run = run_interrupted_sync(mock.tab, mock.account, request_count=PHOTO_COUNT)
    mock.server.intercept = None
    assert (first_run["state"], first_run.get("failedCount")) == ("finished", 0), first_run
    assert faults.counts_by_kind
    assert_store_equals_truth(mock.tab, mock.account, mock.get_truth())
    assert mock.tab.daemon.post("/v1/sync/status", account=mock.account)["synced_at"]

    mock.delete_records()
    second_run = run_sync(mock.tab, mock.account)
    assert second_run["state"] == "finished", second_run
    assert_store_equals_truth(mock.tab, mock.account, mock.get_truth())
    assert second_run["doneCount"] <= first_run["doneCount"]
