"""Aliases, plans and background jobs: what a later observation or a failure must not destroy."""

from datetime import timedelta

import pytest

from tests.support.service import ACCOUNT


@pytest.mark.parametrize("kind", ["friends", "groups", "photos"])
@pytest.mark.parametrize(
    ("first_id", "second_id", "alias"),
    [
        ("17", "boss", "bea@hub.example"),
        ("a", "b", "nickname"),
        ("hash-a", "hash-b", "7"),
        ("1@N01", "2@N01", "alias:bea"),
    ],
)
def test_reassigned_alias_moves_without_merging(service, kind, first_id, second_id, alias):
    service.observe(**{kind: [{"id": first_id, "aliases": [alias]}]})
    for _ in range(2):
        service.observe(**{kind: [{"id": second_id, "aliases": [alias]}]})
        assert service.get_stored(kind) == {
            first_id: {"id": first_id},
            second_id: {"id": second_id, "aliases": [alias]},
        }


@pytest.mark.parametrize(
    ("history", "boss", "expected_member"),
    [
        ([["17", "bea@hub"], ["99"]], ["99", "bea@hub"], "17"),
        ([["17", "https://hub/bea"], ["bea@hub", "https://hub/bea"]], ["99", "bea@hub"], "17"),
        ([["17", "https://hub/bea"], ["99", "boss@hub"]], ["boss@hub", "https://hub/bea"], "17"),
        ([["bea@hub", "id:5"], ["b@hub", "id:5"]], ["bea@hub", "id:9"], "b@hub"),
    ],
)
def test_new_alias_owner_does_not_inherit_groups(service, history, boss, expected_member):
    for id_, *aliases in history:
        service.observe(friends=[{"id": id_, "aliases": aliases}])
    service.observe(groups=[{"id": "family", "members": [history[0][0]]}])
    service.observe(
        friends=[{"id": boss[0], "aliases": boss[1:], "name": "Boss"}],
        groups=[{"id": "work", "members": [boss[1]]}],
    )
    friends, groups = service.get_stored("friends"), service.get_stored("groups")
    assert groups["family"]["members"] == [expected_member]
    assert "name" not in friends[expected_member]
    assert [friends[id_]["name"] for id_ in groups["work"]["members"]] == ["Boss"]


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (["17"], ["hash", "17"]),
        (["old@hub", "id:5"], ["new@hub", "id:5"]),
        (["hash", "https://hub/bea"], ["bea@hub", "https://hub/bea"]),
        (["bea@hub", "https://hub/bea"], ["hash", "https://hub/bea"]),
        (["https://hub/bea", "contact:1"], ["bea@hub", "contact:2", "https://hub/bea"]),
    ],
)
def test_two_ids_of_one_person_merge(service, first, second):
    service.observe(friends=[{"id": first[0], "aliases": first[1:], "name": "Bea"}])
    service.observe(friends=[{"id": second[0], "aliases": second[1:]}])
    (friend,) = service.get_stored("friends").values()
    assert (friend["name"], {friend["id"], *friend["aliases"]}) == ("Bea", {*first, *second})


def test_old_export_does_not_take_back_a_reassigned_alias(service):
    service.observe(friends=[{"id": "99", "aliases": ["bea@hub"]}])
    observation = {"account": ACCOUNT, "friends": [{"id": "17", "aliases": ["bea@hub"]}]}
    service.post("/v1/import/batch", observation=observation)
    assert service.get_stored("friends") == {"99": {"id": "99", "aliases": ["bea@hub"]}, "17": {"id": "17"}}


def test_known_only_updates_stored_photos_and_keeps_their_denials(service):
    service.observe(photos=[{"id": "p"}])
    access = {"view": {"allow": ["friends"], "deny": ["person:stranger"]}}
    service.observe(known_only=True, photos=[{"id": "p", "access": access}, {"id": "q", "gone": True}])
    assert service.get_stored("photos") == {"p": {"id": "p", "access": access}}


@pytest.fixture
def service_with_plans(service):
    service.observe(groups=[{"id": "g", "members": ["a", "b"], "leaving": ["a"], "joining": ["c"]}])
    return service


def observe_members(service, members):
    """Observe the complete member list, and return the pending (joining, leaving)."""
    service.observe(groups=[{"id": "g", "members": members, "complete": True}])
    group = service.get_stored("groups")["g"]
    return group.get("joining"), group.get("leaving")


@pytest.mark.parametrize("wrong_members", [[], ["b", "c"], ["a", "b", "c"]])
def test_wrong_complete_page_keeps_plans(service_with_plans, wrong_members):
    observe_members(service_with_plans, wrong_members)
    repeated = service_with_plans.observe(groups=[{"id": "g", "members": wrong_members, "complete": True}])
    assert repeated == {"friends": 0, "groups": 0, "photos": 0}
    assert observe_members(service_with_plans, ["a", "b"]) == (["c"], ["a"])


def test_confirmed_plans_do_not_resume(service_with_plans, monkeypatch):
    monkeypatch.setattr("whosees.store.group_plans.CONFIRMATION_DELAY", timedelta(0))
    for members in (["b", "c"], ["b", "c"], ["a", "b"]):
        assert observe_members(service_with_plans, members) == (None, None)


def test_explicit_removal_does_not_resume_a_join(service_with_plans):
    observe_members(service_with_plans, ["a", "b", "c"])
    service_with_plans.observe(groups=[{"id": "g", "removed": ["c"]}])
    assert observe_members(service_with_plans, ["a", "b"]) == (None, ["a"])


def test_forgetting_removes_a_fulfilled_plan(service_with_plans):
    observe_members(service_with_plans, ["b"])
    service_with_plans.post("/v1/forget", account=ACCOUNT, friend="a")
    assert "fulfilled_at" not in service_with_plans.get_stored("groups")["g"]
