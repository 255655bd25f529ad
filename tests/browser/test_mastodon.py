"""What is particular to Mastodon: two composers, batches that one person fails, and accounts that move."""

import pytest

from tests.browser.sites.mastodon import Mastodon
from tests.browser.sites.site import BEA, CAL, SAM, Person, build_rule
from tests.browser.sites.steps import apply_audience, flush_observations, seed_groups, update_group_members
from tests.browser.steps import click_popup_button, wait_for_suggestion, wait_for_text
from tests.browser.sync_steps import run_sync

pytestmark = pytest.mark.parametrize("mock", [Mastodon], indirect=True, ids=["mastodon"])

MOVED_BEA = Person(9, "bea@new.example", BEA.name)


def test_visibility_dialog_of_version_4_is_set(mock):
    mock.version = "4.7.10"
    mock.open_composer("Hello")
    apply_audience(mock.tab, build_rule("friends"))
    wait_for_text(mock.tab, "Set on the page")
    assert mock.get_form_audience() == "private"


@pytest.mark.both_browsers
def test_private_message_is_read_and_not_converted_back(mock):
    mock.open_composer("Hello")
    for rule in (build_rule("friends"), build_rule()):
        apply_audience(mock.tab, rule)
        wait_for_text(mock.tab, "Set on the page")
    apply_audience(mock.tab, build_rule("public"))
    wait_for_text(mock.tab, "cannot turn a private message back")
    assert mock.get_form_audience() == "direct"


def test_list_popup_opens_while_a_draft_has_an_attachment(mock):
    seed_groups(mock)
    mock.open_composer("Hello")
    wait_for_text(mock.tab, "Followers")
    mock.add_friend(BEA)
    wait_for_text(mock.tab, BEA.name)


def test_follower_or_unknown_address_does_not_fail_the_rest_of_a_batch(mock):
    mock.following, mock.members = [BEA, SAM], [SAM]
    bea, cal, sam = (
        {"id": mock.get_friend_id(row), "aliases": [f"id:{row.large_id}"]} for row in (BEA, CAL, SAM)
    )
    join = [cal, {"id": "nobody@far.example"}, bea]
    response = update_group_members(mock.tab, mock.url, {"id": mock.family_id}, join, [sam])
    assert response["reason"] == "notFollowedYet"
    assert mock.members == [BEA]


def test_lists_of_a_moved_friend_are_suggested_for_the_new_account(mock):
    mock.show_members([BEA], 1)
    mock.tab.daemon.observe(mock.account, groups=[{"id": mock.family_id, "name": "Family"}])
    mock.moves, mock.following = {BEA: MOVED_BEA}, [BEA, MOVED_BEA]
    mock.send_request("GET", f"/api/v1/accounts/lookup?acct={BEA.nick}", mock.build_profile(BEA))
    flush_observations(mock, CAL)
    assert MOVED_BEA.nick not in mock.get_stored("friends")
    mock.follow_person(MOVED_BEA)
    wait_for_text(mock.tab, "you planned this")
    wait_for_suggestion(mock.tab, "Family")
    click_popup_button(mock.tab, "#apply")
    wait_for_text(mock.tab, "Saved on the site")
    assert mock.members == [MOVED_BEA]


def test_sync_reads_directions_mutual_friends_and_moves(mock):
    mock.following, mock.followers, mock.members = [MOVED_BEA, CAL], [BEA, CAL], [MOVED_BEA]
    mock.moves, mock.familiar_followers = {BEA: MOVED_BEA}, {BEA.large_id: [CAL]}
    bea_id, cal_id = mock.get_friend_id(BEA), mock.get_friend_id(CAL)
    mock.tab.daemon.observe(mock.account, friends=[{"id": bea_id, "excluded": True}])
    assert run_sync(mock.tab, mock.account)["state"] == "finished"
    friends = mock.get_stored("friends")
    assert {id_: (row["attributes"]["relation"], row["follower"]) for id_, row in friends.items()} == {
        bea_id: (["follower"], True),
        cal_id: (["following", "follower"], True),
        MOVED_BEA.nick: (["following"], False),
    }
    assert friends[bea_id]["mutuals"] == [cal_id]
    assert friends[MOVED_BEA.nick]["excluded"]


def test_profile_fields_are_attributes_and_cannot_replace_the_server(mock):
    fields = [
        {"name": "Location", "value": "<a href=/>Lund</a>"},
        {"name": "server", "value": "other.example"},
    ]
    profile = mock.build_profile(BEA) | {"fields": fields}
    mock.send_request("GET", f"/api/v1/accounts/{mock.user.large_id}/following", [profile])
    friend = mock.tab.wait_until(lambda: mock.get_stored("friends").get(mock.get_friend_id(BEA)))
    assert friend["attributes"] == {"Location": ["Lund"], "server": ["toot.example"]}
