"""Bluesky's reply rules and plans, on the mock."""

import copy

import pytest

from tests.browser.sites.bluesky import Bluesky
from tests.browser.sites.bluesky_server import LIST_ITEM, POST, THREADGATE, get_uri
from tests.browser.sites.site import BEA, CAL, build_rule
from tests.browser.sites.steps import flush_observations, update_group_members, update_photo_audience

pytestmark = pytest.mark.parametrize("mock", [Bluesky], indirect=True)

FOLLOWING_RULE = {"$type": f"{THREADGATE}#followingRule"}


def test_later_change_of_reply_rule_is_stored(mock):
    uri = mock.add_post("a")

    def wait_for_rule(expected_rule):
        mock.tab.wait_until(
            lambda: mock.get_stored("photos").get(uri, {}).get("access", {}).get("comment") == expected_rule,
            str(expected_rule),
        )

    mock.send_query("feed.getPosts", {"posts": [mock.backend.build_post("a")]})
    wait_for_rule(build_rule("public"))
    for allow, expected_rule in [
        ([FOLLOWING_RULE], build_rule("friends")),
        ([{"$type": f"{THREADGATE}#followerRule"}], None),
    ]:
        mock.send_write(
            "putRecord", {}, collection=THREADGATE, rkey="a", record={"post": uri, "allow": allow}
        )
        wait_for_rule(expected_rule)
    mock.send_write("deleteRecord", {}, collection=THREADGATE, rkey="a")
    wait_for_rule(build_rule("public"))

    # The rule was changed on another device.
    mock.add_post("a", [])
    mock.send_query(
        "unspecced.getPostThreadV2", {"thread": [{"value": {"post": mock.backend.build_post("a")}}]}
    )
    wait_for_rule(build_rule())

    unindexed_post = {key: mock.backend.build_post("a")[key] for key in ("uri", "author", "record")}
    mock.send_query("feed.getPosts", {"posts": [unindexed_post]})
    flush_observations(mock, BEA)
    assert mock.get_stored("photos")[uri]["access"]["comment"] == build_rule()


def test_audience_update_keeps_hidden_replies_and_former_rule_restores_records(mock):
    records = mock.backend.records
    open_uri, gated_uri = mock.add_post("open"), mock.add_post("gated", [FOLLOWING_RULE])
    records[THREADGATE]["gated"] |= {
        "$type": THREADGATE,
        "createdAt": "2026",
        "hiddenReplies": ["at://reply"],
    }
    original_records = copy.deepcopy(records)

    def set_rule(uri, rule):
        return update_photo_audience(mock.tab, mock.url, uri, {"comment": rule})

    family_rule = build_rule(f"group:{mock.family_id}")
    for uri, former_rule in [(open_uri, build_rule("public")), (gated_uri, build_rule("friends"))]:
        assert set_rule(uri, family_rule)["observations"][0]["photos"][0]["access"]["comment"] == family_rule
        assert mock.get_truth()["photos"][uri]["comment"] == family_rule
        assert records[THREADGATE]["gated"]["hiddenReplies"] == ["at://reply"]
        set_rule(uri, former_rule)
        assert records == original_records

    assert set_rule(open_uri, build_rule(f"person:{mock.get_friend_id(BEA)}"))["reason"] == "notOffered"
    assert (
        set_rule(mock.add_post("reply", reply={"root": {}}), family_rule)["reason"] == "audienceFixedOnSite"
    )
    assert records[THREADGATE] == original_records[THREADGATE]
    assert set_rule(get_uri(POST, "deleted"), family_rule)["observations"][0]["photos"][0]["gone"]


def test_plan_step_removes_duplicate_items_and_is_idempotent(mock):
    bea, cal = ({"id": mock.get_friend_id(person)} for person in (BEA, CAL))
    for _ in range(9):
        mock.backend.add_record(LIST_ITEM, list=mock.family_id, subject=bea["id"])
    for _ in range(2):
        update_group_members(mock.tab, mock.url, {"id": mock.family_id}, join=[cal], leave=[bea])
        assert mock.members == [CAL]

    draft = {"id": "named:Choir", "name": "Choir", "draft": True}
    responses = [update_group_members(mock.tab, mock.url, draft, join=[bea]) for _ in range(2)]
    assert responses[0] == responses[1]
    assert mock.backend.get_members(responses[0]["observations"][0]["groups"][0]["id"]) == [bea["id"]]
