"""A friend whose account moves keeps the user's decisions about them."""

import pytest

from tests.support.service import ACCOUNT

OLD, NEW = "bea@old.example", "bea@new.example"
MOVED_FRIEND = {"id": NEW, "aliases": ["id:2"], "moved_from": OLD}


@pytest.fixture(autouse=True)
def observe_old_account(service):
    service.observe(
        friends=[{"id": OLD, "aliases": ["id:1"]}, {"id": "cal@old.example"}],
        groups=[
            {"id": "family", "members": [OLD]},
            {"id": "planned", "members": [], "joining": [OLD]},
            {"id": "leaving", "members": [OLD], "leaving": [OLD]},
            {"id": "work", "members": ["cal@old.example"]},
        ],
    )


def get_planned_group_ids(service):
    return {id_ for id_, group in service.get_stored("groups").items() if NEW in group.get("joining", ())}


def test_groups_are_planned_and_recommended(service):
    service.observe(friends=[MOVED_FRIEND])
    assert get_planned_group_ids(service) == {"family", "planned"}
    assert service.get_stored("groups")["family"]["members"] == [OLD]
    groups = service.post("/v1/suggest/groups", account=ACCOUNT, friend=MOVED_FRIEND)["groups"]
    assert {group["id"] for group in groups if group["recommended"]} == {"family", "planned"}


def test_membership_that_the_site_moved_is_not_planned(service):
    service.observe(friends=[MOVED_FRIEND], groups=[{"id": "family", "members": [NEW], "complete": True}])
    assert get_planned_group_ids(service) == {"planned"}


def test_exclusion_is_copied_once_and_later_decisions_stay(service):
    service.observe(friends=[{"id": OLD, "excluded": True}])
    service.observe(friends=[MOVED_FRIEND])
    assert service.get_stored("friends")[NEW]["excluded"]
    service.observe(friends=[{"id": NEW, "excluded": False}], groups=[{"id": "family", "joining": []}])
    service.observe(friends=[MOVED_FRIEND])
    assert not service.get_stored("friends")[NEW]["excluded"]
    assert get_planned_group_ids(service) == {"planned"}


def test_target_who_is_not_a_friend_is_not_stored(service):
    service.observe(friends=[MOVED_FRIEND], known_only=True)
    assert NEW not in str(service.post("/v1/export"))


def test_forgetting_the_old_account_erases_its_address(service):
    service.observe(friends=[MOVED_FRIEND])
    service.post("/v1/forget", account=ACCOUNT, friend=OLD)
    service.observe(friends=[MOVED_FRIEND])
    assert OLD not in str(service.post("/v1/export"))
