"""Compares View as and the audit with what a real server lets each friend open."""

import json
import os
from pathlib import Path


def load_friend_tokens(site):
    """Return API tokens by friend id, from the JSON file that WHOSEES_`site`_TOKENS names."""
    return json.loads(Path(os.environ[f"WHOSEES_{site}_TOKENS"]).read_text())


def assert_view_as_equals(daemon, account, photos_by_viewer):
    """Assert that View as lists exactly `photos_by_viewer`: ids by friend id. None is a stranger."""
    for friend, expected_ids in photos_by_viewer.items():
        response = daemon.poll_until_ready("/v1/view-as", account, friend=friend, limit=1000)
        assert {entry["photo"]["id"] for entry in response["photos"]} == expected_ids, friend
        assert (response["unknown"], response["unsure"]) == (0, 0), friend


def assert_audit_finds_exposure(daemon, account, friend, expected_ids):
    """Assert that excluding `friend` makes the audit say so of exactly the photos with `expected_ids`."""
    daemon.observe(account, friends=[{"id": friend, "excluded": True}])
    findings = daemon.poll_until_ready("/v1/audit", account, limit=1000)["findings"]
    assert {entry["photo"]["id"] for entry in findings if "you keep out" in entry["reason"]} == expected_ids
    daemon.observe(account, friends=[{"id": friend, "excluded": False}])
