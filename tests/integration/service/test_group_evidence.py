"""A group is recommended only on evidence about the friend, and never on a low probability."""

import pytest

from tests.integration.service.test_groups import (
    build_account,
    create_ids,
    get_recommended_ids,
    suggest_groups,
)
from tests.support.service import ACCOUNT

COMMON_ATTRIBUTES = {"language": ["English"], "server": ["hub.example"]}


def create_friends(prefix, count, **fields):
    return [{"id": f"{prefix}{index}", "attributes": COMMON_ATTRIBUTES, **fields} for index in range(count)]


def observe_one_group(service, *other_friends):
    members = create_friends("family", 5, name="Someone Okafor")
    group = {"id": "Family", "members": [member["id"] for member in members]}
    service.observe(friends=[*members, *other_friends], groups=[group])


@pytest.mark.parametrize("mutuals", [None, []])
@pytest.mark.parametrize("unsorted_count", [0, 3, 30])
def test_a_feature_that_every_friend_has_is_no_evidence(service, unsorted_count, mutuals):
    observe_one_group(service, *create_friends("unsorted", unsorted_count))
    response = suggest_groups(service, attributes=COMMON_ATTRIBUTES, mutuals=mutuals)
    assert get_recommended_ids(response) == []
    assert response["notes"]


@pytest.mark.parametrize("unsorted_count", [1, 3, 30])
def test_the_backlog_recommends_nothing_without_evidence(service, unsorted_count):
    observe_one_group(service, *create_friends("unsorted", unsorted_count))
    backlog = service.post("/v1/groups/backlog", account=ACCOUNT)
    assert backlog["confident"] == []
    assert [get_recommended_ids(friend) for friend in backlog["ask"]] == [[]] * unsorted_count


def test_a_feature_that_distinguishes_the_only_group_is_evidence_and_is_the_reason(service):
    observe_one_group(service, *create_friends("unsorted", 30))
    response = suggest_groups(service, name="Bea Okafor", attributes=COMMON_ATTRIBUTES)
    assert get_recommended_ids(response) == ["Family"]
    assert response["groups"][0]["reasons"] == ["has the surname Okafor, like 5 people in Family"]


def test_having_no_mutual_friends_is_no_evidence(service):
    service.observe(**build_account(8, profiles=False))
    isolated_ids = create_ids("Online", 20)
    service.observe(
        friends=[{"id": id_, "mutuals": []} for id_ in isolated_ids],
        groups=[{"id": "Online", "members": isolated_ids}],
    )
    assert get_recommended_ids(suggest_groups(service, mutuals=[])) == []


def test_a_low_probability_is_not_recommended_despite_a_mutual_friend(service):
    names = "ABC"
    service.observe(groups=[{"id": name, "members": create_ids(name)} for name in names])
    response = suggest_groups(service, mutuals=[create_ids(name)[0] for name in names])
    assert 0.2 <= response["groups"][0]["probability"] < 0.35
    assert get_recommended_ids(response) == []


def test_a_recommendation_below_one_half_is_called_a_guess(service):
    service.observe(groups=build_account(8)["groups"])
    response = suggest_groups(service, mutuals=[*create_ids("Work", 6), *create_ids("School", 6)])
    assert 0.35 <= response["groups"][0]["probability"] < 0.5
    assert get_recommended_ids(response) == [response["groups"][0]["id"]]
    assert "guess" in response["notes"][0]


def observe_named_groups(service):
    groups = {
        "Okafor": create_ids("Okafor", 8),
        "Hollin": create_ids("Hollin", 8),
        "Ito": create_ids("Ito", 8),
    }
    service.observe(
        friends=[{"id": id_, "name": f"Someone {name}"} for name, ids in groups.items() for id_ in ids],
        groups=[{"id": name, "members": ids} for name, ids in groups.items()],
    )


def open_okafor_profiles(service):
    ids = create_ids("Okafor", 8)
    profile = {"attributes": {"gender": ["female"]}, "bio": "I like music", "mutuals": ids}
    service.observe(friends=[{"id": id_, **profile} for id_ in ids])


def test_opening_other_profiles_does_not_change_the_suggestion_for_an_unread_one(service):
    observe_named_groups(service)
    before = suggest_groups(service, name="Bea Okafor")["groups"][0]
    open_okafor_profiles(service)
    after = suggest_groups(service, name="Bea Okafor")["groups"][0]
    assert (after["id"], after["recommended"]) == ("Okafor", True)
    assert after["probability"] == pytest.approx(before["probability"], abs=0.02)


def test_having_a_profile_does_not_point_to_the_only_group_whose_profiles_were_opened(service):
    observe_named_groups(service)
    open_okafor_profiles(service)
    profile = {
        "attributes": {"gender": ["female"]},
        "bio": "I like music",
        "mutuals": create_ids("Hollin", 4),
    }
    assert get_recommended_ids(suggest_groups(service, name="Bea Hollin", **profile)) == ["Hollin"]
