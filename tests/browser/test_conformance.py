"""The conformance suite that every adapter must pass. See docs/adapters.md."""

import json
from dataclasses import replace

import pytest

from tests.browser.sites.bluesky import Bluesky
from tests.browser.sites.diaspora import Diaspora
from tests.browser.sites.facebook import Facebook
from tests.browser.sites.flickr import Flickr
from tests.browser.sites.friendica import Friendica
from tests.browser.sites.hubzilla import Hubzilla
from tests.browser.sites.mastodon import Mastodon
from tests.browser.sites.misskey import Misskey
from tests.browser.sites.piwigo import Piwigo
from tests.browser.sites.site import ADA, BEA, CAL, EVE, SAM, SAM2, SECRET
from tests.browser.sites.steps import (
    apply_audience,
    apply_group,
    flush_observations,
    get_page_state,
    seed_groups,
)
from tests.browser.sites.x import X
from tests.browser.steps import wait_for_suggestion, wait_for_text

SITES = [Hubzilla, Friendica, Mastodon, Misskey, Diaspora, Bluesky, X, Facebook, Flickr, Piwigo]


def parametrize_sites(*methods, without=None):
    """Parametrize `mock` with every site class that has all of `methods` and lacks the method `without`."""
    site_classes = [
        site_class
        for site_class in SITES
        if all(hasattr(site_class, name) for name in methods) and not hasattr(site_class, without or "")
    ]
    return pytest.mark.parametrize(
        "mock", site_classes, indirect=True, ids=lambda site_class: site_class.__name__.lower()
    )


def get_stored_members(mock):
    return set(mock.get_stored("groups").get(mock.family_id, {}).get("members", ()))


@parametrize_sites()
def test_partial_friend_list_keeps_distinct_ids_and_stored_names(mock):
    people = [BEA, SAM, SAM2]
    flush_observations(mock, *people)
    flush_observations(mock, replace(BEA, name=None), CAL)
    friends = mock.get_stored("friends").values()
    assert {friend["id"]: friend["name"] for friend in friends if not friend.get("gone")} == {
        mock.get_friend_id(person): person.name for person in [*people, CAL]
    }


@parametrize_sites("show_members")
def test_partial_member_list_removes_no_members(mock):
    mock.show_members([BEA, SAM, SAM2], member_count=3)
    mock.tab.wait_until(lambda: len(get_stored_members(mock)) == 3, "the members")
    mock.show_members([BEA], member_count=3)
    flush_observations(mock, CAL)
    assert get_stored_members(mock) == {mock.get_friend_id(person) for person in (BEA, SAM, SAM2)}


@parametrize_sites("show_foreign_data")
def test_other_users_data_is_not_stored(mock):
    mock.show_foreign_data(BEA)
    assert get_page_state(mock.tab, mock.url)["changed"] == []
    flush_observations(mock, SAM)
    assert list(mock.get_stored("friends")) == [mock.get_friend_id(SAM)]
    assert not mock.get_stored("photos")
    assert not any(group.get("members") for group in mock.get_stored("groups").values())


@parametrize_sites()
def test_unknown_markup_stores_nothing_and_is_reported_without_values(mock):
    mock.show_unknown_markup(BEA)
    report = json.dumps(
        mock.tab.wait_until(lambda: get_page_state(mock.tab, mock.url)["changed"], "a report"),
        ensure_ascii=False,
    )
    for value in (BEA.name, BEA.nick, BEA.large_id, ADA.large_id, '"ada', "/ada", SECRET):
        assert value not in report
    flush_observations(mock, SAM)
    assert list(mock.get_stored("friends")) == [mock.get_friend_id(SAM)]


@parametrize_sites()
def test_account_switch_isolates_data_and_closes_popup(mock):
    flush_observations(mock, BEA)
    if hasattr(mock, "add_friend"):
        seed_groups(mock)
        mock.add_friend(SAM)
        mock.tab.wait_until(mock.tab.is_popup_shown, "the popup")
    mock.user = EVE
    getattr(mock, "switch_account", mock.open_home)()
    assert get_page_state(mock.tab, mock.url).get("user") in (mock.get_login(EVE), None)
    flush_observations(mock, CAL)
    assert not mock.tab.is_popup_shown()
    assert list(mock.get_stored("friends")) == [mock.get_friend_id(CAL)]
    assert mock.get_friend_id(CAL) not in mock.get_stored("friends", ADA)


@parametrize_sites("iter_posted_photos")
def test_server_confirmed_audience_is_stored(mock):
    for description, id_, expected_rule in mock.iter_posted_photos():
        photo = mock.tab.wait_until(lambda id_=id_: mock.get_stored("photos").get(id_), description)
        assert photo.get("access", {}).get(mock.operation) == expected_rule, description


@pytest.mark.parametrize(
    "mock", [Hubzilla, Friendica, Mastodon, Misskey, Diaspora, Bluesky, Piwigo], indirect=True
)
def test_rejected_apply_is_reported_stores_nothing_and_can_be_retried(mock):
    seed_groups(mock)
    mock.rejects_writes = True
    mock.add_friend(BEA)
    apply_group(mock.tab, mock.family_id)
    wait_for_text(mock.tab, "refused")
    assert mock.members == []
    assert mock.get_friend_id(BEA) not in get_stored_members(mock)

    mock.rejects_writes = False
    apply_group(mock.tab, mock.family_id)
    wait_for_text(mock.tab, "Saved on the site")
    assert mock.members == [BEA]
    mock.tab.wait_until(lambda: mock.get_friend_id(BEA) in get_stored_members(mock), "the new member")
    assert mock.get_stored("friends")[mock.get_friend_id(BEA)]["name"] == BEA.name


@parametrize_sites("send_friend_request")
def test_pending_friend_request_is_not_stored(mock):
    mock.send_friend_request(BEA)
    assert get_page_state(mock.tab, mock.url)["changed"] == []
    flush_observations(mock, CAL)
    assert list(mock.get_stored("friends")) == [mock.get_friend_id(CAL)]


@pytest.mark.parametrize("mock", [X, Facebook], indirect=True)
def test_read_only_site_shows_group_suggestion_without_apply(mock):
    seed_groups(mock)
    mock.add_friend(BEA)
    wait_for_text(mock.tab, "own")
    wait_for_text(mock.tab, "Family")
    with mock.tab.enter_popup():
        assert not mock.tab.find_element("#apply").is_displayed()
    mock.tab.wait_until(lambda: mock.get_friend_id(BEA) in mock.get_stored("friends"))


@parametrize_sites("get_form_audience")
def test_apply_sets_exactly_the_chosen_audience(mock):
    mock.open_composer("#beach")
    for audience, expected_fields in mock.audience_cases:
        apply_audience(mock.tab, audience)
        wait_for_text(mock.tab, "Set on the page")
        assert mock.get_form_audience() == expected_fields
    apply_audience(mock.tab, getattr(mock, "unsupported_audience", {"allow": ["group:none"], "deny": []}))
    wait_for_text(mock.tab, "nothing was changed")
    assert mock.get_form_audience() == expected_fields


@parametrize_sites("open_composer", without="get_form_audience")
def test_read_only_composer_shows_audience_suggestion_as_advice(mock):
    seed_groups(mock)
    access = {mock.operation: {"allow": [f"group:{mock.family_id}"]}}
    mock.tab.daemon.observe(
        mock.account, photos=[{"id": str(index), "tags": ["kids"], "access": access} for index in range(6)]
    )
    mock.open_composer("#kids")
    wait_for_suggestion(mock.tab, "Family")
    wait_for_text(mock.tab, "own control")


@pytest.mark.parametrize("is_open", [True, False])
@parametrize_sites("set_open_following")
def test_open_following_is_labelled_in_popup(mock, is_open):
    mock.set_open_following(is_open)
    photos = [
        {"id": str(index), "tags": ["kids"], "access": {"view": {"allow": ["friends"]}}} for index in range(6)
    ]
    mock.tab.daemon.observe(mock.account, photos=photos)
    mock.open_composer("#kids")
    wait_for_suggestion(mock.tab, "Followers")
    with mock.tab.enter_popup():
        assert ("Anyone can join" in mock.tab.find_element("#card").text) == is_open
