"""A later sync notices the audiences that were changed on another device."""

import pytest

from tests.browser.sites.bluesky import Bluesky
from tests.browser.sites.bluesky_server import THREADGATE
from tests.browser.sites.friendica import OWNER_NUMBER, Friendica
from tests.browser.sync_steps import assert_store_equals_truth, run_sync


def assert_sync_is_exact(mock, **options):
    run = run_sync(mock.tab, mock.account, **options)
    assert run["state"] == "finished", run
    assert_store_equals_truth(mock.tab, mock.account, mock.get_truth())


@pytest.mark.parametrize("mock", [Bluesky], indirect=True)
def test_listing_shows_an_added_and_a_removed_reply_rule(mock):
    mock.add_post("open")
    mock.add_post("gated", [])
    assert_sync_is_exact(mock)
    del mock.backend.records[THREADGATE]["gated"]
    mock.add_post("open", [])
    assert_sync_is_exact(mock)


@pytest.mark.parametrize("mock", [Friendica], indirect=True)
def test_public_listing_shows_changes_and_a_full_sync_shows_the_rest(mock):
    mock.seed_account(8, 2)
    mock.open_home()
    assert_sync_is_exact(mock)
    first, second = mock.photos.values()
    first["lists"], second["lists"] = second["lists"], first["lists"]
    assert_sync_is_exact(mock)

    first["lists"] = [["8"], [OWNER_NUMBER], [], []]
    mock.blocks_visitors = True
    assert_sync_is_exact(mock, isFull=True)
