"""The daemon's part of a sync: its checkpoint, the comparison of listings, and forgetting."""

import pytest

from tests.support.service import ACCOUNT
from whosees.errors import BadInputError

ENTRIES = {"run": "{}", "task a": '{"friendId": "bea"}'}


def record_sync(service, **fields):
    return service.post("/v1/sync/record", account=ACCOUNT, **fields)


def get_entries(service):
    return service.post("/v1/sync/checkpoint", account=ACCOUNT)["entries"]


def test_the_checkpoint_and_the_time_of_completion_are_stored_and_exported(service):
    record_sync(service, starts_run=True, entries=ENTRIES)
    assert get_entries(service) == ENTRIES
    assert service.post("/v1/sync/status", account=ACCOUNT)["synced_at"] is None
    record_sync(service, entries={"run": None}, completes_account=True)
    (exported,) = service.post("/v1/export")["observations"]
    assert exported["synced_at"] == service.post("/v1/sync/status", account=ACCOUNT)["synced_at"]
    assert list(exported["sync_checkpoint"]) == ["task a"]


def test_forgetting_deletes_the_checkpoint_and_ends_the_sync(service):
    page = {"account": ACCOUNT, "friends": [{"id": "bea"}, {"id": "cal"}]}
    record_sync(service, starts_run=True, entries=ENTRIES, observations=[page])
    service.post("/v1/forget", account=ACCOUNT, friend="bea")
    assert get_entries(service) == {}
    with pytest.raises(BadInputError, match="no unfinished sync"):
        record_sync(service, observations=[page])
    assert record_sync(service, starts_run=True, observations=[page])["forgotten_ids"] == ["bea"]
    assert list(service.get_stored("friends")) == ["cal"]


def test_a_sync_fails_while_collecting_is_paused(service):
    service.observe(settings={"paused": True})
    with pytest.raises(BadInputError, match="paused"):
        record_sync(service, starts_run=True, entries=ENTRIES)


def test_a_listing_is_compared_by_any_alias_and_without_drafts_or_deleted_records(service):
    service.observe(
        friends=[{"id": "bea", "aliases": ["id:1"]}, {"id": "cal"}, {"id": "eve", "gone": True}],
        groups=[
            {"id": "family", "aliases": ["7"], "members": ["bea", "cal"]},
            {"id": "named:Draft", "joining": ["bea"]},
        ],
    )
    listing = {"friends": ["id:1"], "groups": ["7"], "members": {"7": ["id:1"]}}
    difference = {"listed": ["bea"], "unlisted": ["cal"]}
    assert service.post("/v1/sync/compare", account=ACCOUNT, **listing) == {
        "records": {"friends": difference, "groups": {"listed": ["family"], "unlisted": []}},
        "members": {"family": difference},
    }
