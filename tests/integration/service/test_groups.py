import json

import pytest

from tests.support.service import ACCOUNT
from whosees.estimators.closeness import METHODS

GROUP_ATTRIBUTES = {
    "Work": {"employer": ["Orrery"]},
    "Climbing": {"hobby": ["bouldering"]},
    "School": {"school": ["Purdue"]},
}


def create_ids(group, size=4):
    return [f"{group.lower()}{index}" for index in range(size)]


def build_account(size=4, profiles=True, mutuals=True):
    friends = [
        {
            "id": id_,
            "attributes": attributes if profiles else None,
            "mutuals": create_ids(name, size) if mutuals else None,
        }
        for name, attributes in GROUP_ATTRIBUTES.items()
        for id_ in create_ids(name, size)
    ]
    return {
        "friends": friends,
        "groups": [
            {"id": name, "name": name, "members": create_ids(name, size)} for name in GROUP_ATTRIBUTES
        ],
    }


def suggest_groups(service, method="auto", **friend):
    return service.post("/v1/suggest/groups", account=ACCOUNT, friend={"id": "new", **friend}, method=method)


def get_recommended_ids(response):
    return [group["id"] for group in response["groups"] if group["recommended"]]


def test_attributes_alone_suffice_with_twelve_friends(service):
    service.observe(**build_account(mutuals=False))
    response = suggest_groups(service, attributes={"EMPLOYER": ["  Órrery "]})
    assert get_recommended_ids(response) == ["Work"]
    assert response["groups"][0]["probability"] > 0.7
    assert response["groups"][0]["reasons"] == ["works at Órrery, like 4 people in Work"]


def test_mutuals_alone_suffice_with_twelve_friends(service):
    service.observe(**build_account(profiles=False))
    response = suggest_groups(service, mutuals=[*create_ids("Climbing"), "work0"])
    assert get_recommended_ids(response) == ["Climbing"]
    assert response["groups"][0]["reasons"] == ["4 of your 5 mutual friends are in Climbing"]


def test_a_tie_recommends_no_group_and_adds_a_note(service):
    service.observe(groups=build_account()["groups"])
    response = suggest_groups(service, mutuals=["work0", "school0"])
    assert get_recommended_ids(response) == []
    assert response["notes"] == ["No group fits them well enough to suggest."]


def test_mutual_links_are_symmetric(service):
    service.observe(**build_account(profiles=False))
    service.observe(friends=[{"id": id_, "mutuals": ["new"]} for id_ in create_ids("School")])
    assert get_recommended_ids(suggest_groups(service)) == ["School"]


@pytest.mark.parametrize("method", METHODS)
def test_the_methods_of_the_paper_recommend_their_closest_group(service, method):
    service.observe(**build_account())
    response = suggest_groups(
        service, method, attributes=GROUP_ATTRIBUTES["School"], mutuals=create_ids("Work")
    )
    assert get_recommended_ids(response) == ["School"]
    assert response["groups"][0]["reasons"] == ["studied at Purdue, like 4 people in School"]


def test_nested_groups_are_recommended_together(service):
    service.observe(**build_account(8))
    service.observe(groups=[{"id": "Town", "members": create_ids("Work", 8) + create_ids("Climbing", 8)}])
    assert set(
        get_recommended_ids(
            suggest_groups(service, attributes=GROUP_ATTRIBUTES["Work"], mutuals=create_ids("Work", 8))
        )
    ) == {
        "Work",
        "Town",
    }


@pytest.mark.parametrize("no_group", [True, None])
def test_a_friend_like_the_ungrouped_gets_no_group(service, no_group):
    service.observe(**build_account(8))
    ungrouped_ids = create_ids("Other", 20)
    service.observe(
        friends=[
            {"id": id_, "mutuals": [*ungrouped_ids, "work0"], "no_group": no_group} for id_ in ungrouped_ids
        ]
    )
    response = suggest_groups(service, mutuals=ungrouped_ids)
    assert get_recommended_ids(response) == []
    assert response["no_group_probability"] > 0.5
    assert response["notes"] == ["Friends like them are mostly in no group."]


@pytest.mark.parametrize("method", ["auto", *METHODS])
@pytest.mark.parametrize(
    "friend", [{}, {"mutuals": []}, {"attributes": {"star sign": ["Leo"]}, "mutuals": ["x"]}]
)
def test_no_evidence_gives_no_recommendation_and_a_note(service, method, friend):
    service.observe(**build_account())
    response = suggest_groups(service, method, **friend)
    assert len(response["groups"]) == 3
    assert not any(group["recommended"] or group["reasons"] for group in response["groups"])
    assert "Too little" in response["notes"][0]


@pytest.mark.parametrize("method", ["auto", *METHODS])
def test_an_account_without_training_data_recommends_nothing(service, method):
    assert suggest_groups(service, method)["groups"] == []
    service.observe(friends=[{"id": "1"}], groups=[{"id": "g", "aliases": ["h"]}])
    response = suggest_groups(service, method, mutuals=["1"])
    assert [
        (group["aliases"], group["probability"], group["recommended"]) for group in response["groups"]
    ] == [(["h"], 0, False)]
    assert "Too few" in response["notes"][0]


@pytest.mark.parametrize("flag", ["automatic", "gone"])
def test_automatic_and_deleted_groups_change_nothing(service, flag):
    service.observe(**build_account())
    before = suggest_groups(service, mutuals=create_ids("Work"))
    service.observe(groups=[{"id": "All", "members": create_ids("Work") + create_ids("School"), flag: True}])
    assert suggest_groups(service, mutuals=create_ids("Work")) == before


def test_removed_friends_are_excluded_from_training(service):
    service.observe(**build_account())
    assert get_recommended_ids(
        suggest_groups(service, attributes=GROUP_ATTRIBUTES["Work"], mutuals=create_ids("Work"))
    ) == ["Work"]
    service.observe(friends=[{"id": id_, "gone": True} for id_ in create_ids("Work")])
    response = suggest_groups(service, attributes=GROUP_ATTRIBUTES["Work"], mutuals=create_ids("Work"))
    assert get_recommended_ids(response) == []
    assert response["groups"][-1]["probability"] == 0


def test_explicit_membership_and_no_group_override_predictions(service):
    service.observe(**build_account())
    service.observe(friends=[{"id": "aunt", "mutuals": create_ids("Work"), "no_group": True}])
    assert get_recommended_ids(suggest_groups(service, id="aunt")) == []
    first = suggest_groups(service, id="school0")["groups"][0]
    assert (first["id"], first["probability"], first["reasons"]) == ("School", 1, ["already in School"])


def test_a_new_group_is_learned_in_an_account_too_large_to_refit(service):
    service.observe(**build_account(60))
    choir = {"attributes": {"sings in": ["Cantus"]}}
    assert get_recommended_ids(suggest_groups(service, **choir)) == []
    for count, id_ in enumerate(create_ids("Choir", 5)):
        friend = {"id": id_, "mutuals": create_ids("Choir", count), **choir}
        service.observe(friends=[friend], groups=[{"id": "Choir", "members": [id_]}])
        response = suggest_groups(service, mutuals=create_ids("Choir", 5), **choir)
    assert get_recommended_ids(response) == ["Choir"]


def test_suggestion_requests_have_no_side_effects(service):
    service.observe(**build_account())
    stored, before = service.post("/v1/export"), suggest_groups(service, mutuals=["work0"])
    suggest_groups(service, attributes={"new": ["thing"]}, mutuals=["stranger", *create_ids("School")])
    assert (service.post("/v1/export"), suggest_groups(service, mutuals=["work0"])) == (stored, before)


def build_account_with_backlog():
    observation = build_account(10)
    for group in observation["groups"]:
        group["members"] = group["members"][1:]
    observation["friends"] += [
        {"id": "torn", "mutuals": ["work1", "school1"]},
        {"id": "aunt", "no_group": True},
    ]
    return observation


def test_backlog_separates_uncertain_from_confident_friends(service):
    service.observe(**build_account_with_backlog())
    backlog = service.post("/v1/groups/backlog", account=ACCOUNT)
    assert (backlog["unsorted"], backlog["confident_count"]) == (4, 3)
    assert [friend["id"] for friend in backlog["ask"]] == ["torn"]
    for friend in backlog["confident"]:
        single = suggest_groups(service, id=friend["id"])["groups"][0]
        assert friend["groups"][0] == single | {"probability": pytest.approx(single["probability"], abs=1e-4)}
        assert friend["id"] == f"{single['id'].lower()}0"


def test_incremental_backlog_adds_one_batch_per_request(service, monkeypatch):
    monkeypatch.setattr("whosees.recommenders.groups.backlog.PREDICTION_BATCH_SIZE", 1)
    monkeypatch.setattr("whosees.service.handlers.groups.STEP_SECONDS", -1)
    service.observe(**build_account_with_backlog())
    steps = [service.post("/v1/groups/backlog", account=ACCOUNT, wait=False) for _ in range(4)]
    assert [len(step["ask"]) + step["confident_count"] for step in steps] == [1, 2, 3, 4]
    assert [step["ready"] for step in steps] == [False, False, False, True]
    service.observe(friends=[{"id": "torn", "no_group": True}])
    assert service.post("/v1/groups/backlog", account=ACCOUNT)["ask"] == []


@pytest.mark.parametrize("mutuals", [True, False])
def test_drafts_are_named_after_what_their_members_share(service, mutuals):
    service.observe(friends=build_account(mutuals=mutuals)["friends"])
    drafts = service.post("/v1/groups/drafts", account=ACCOUNT)["drafts"]
    assert {draft["name"]: sorted(member["id"] for member in draft["members"]) for draft in drafts} == {
        "Orrery": create_ids("Work"),
        "Bouldering": create_ids("Climbing"),
        "Purdue": create_ids("School"),
    }


def test_drafts_without_profiles_are_named_after_a_member(service):
    service.observe(friends=build_account(profiles=False)["friends"])
    drafts = service.post("/v1/groups/drafts", account=ACCOUNT)["drafts"]
    assert sorted(draft["name"] for draft in drafts) == [
        f"Friends of {create_ids(name)[0]}" for name in sorted(GROUP_ATTRIBUTES)
    ]


def test_a_misfiled_friend_is_found(service):
    service.observe(**build_account(10))
    assert service.post("/v1/groups/misfiled", account=ACCOUNT)["friends"] == []
    service.observe(groups=[{"id": "Work", "removed": ["work3"]}, {"id": "School", "members": ["work3"]}])
    (misfiled,) = service.post("/v1/groups/misfiled", account=ACCOUNT)["friends"]
    assert (misfiled["id"], misfiled["current"][0]["id"], misfiled["better"]["id"]) == (
        "work3",
        "School",
        "Work",
    )


@pytest.mark.parametrize("friends", [[], [{"id": "1"}, {"id": "2"}, {"id": "3"}]])
def test_an_account_without_groups_has_empty_reports(service, friends):
    service.observe(friends=friends)
    assert service.post("/v1/groups/backlog", account=ACCOUNT)["confident"] == []
    assert service.post("/v1/groups/drafts", account=ACCOUNT)["drafts"] == []
    assert service.post("/v1/groups/misfiled", account=ACCOUNT)["friends"] == []
    assert service.post("/v1/evaluate/groups", account=ACCOUNT) == {"friends": 0, "rows": []}


def test_evaluation_separates_methods_and_leaves_the_store_unchanged(service):
    service.observe(**build_account(12, profiles=False))
    stored = service.post("/v1/export")
    scores = service.post("/v1/evaluate/groups", account=ACCOUNT)
    first = {row["method"]: row["first"] for row in scores["rows"]}
    assert scores["friends"] == 18
    assert first["auto"] == 1
    assert first["probability"] < 0.5
    assert service.post("/v1/export") == stored


def test_backlog_drafts_misfiled_and_evaluate_commands_print_results(cli, daemon):
    daemon.observe(**build_account_with_backlog())
    assert "9 of your 9 mutual friends are in Climbing" in cli("backlog").stdout
    assert "Too little is known" in cli("drafts").stdout
    assert cli("misfiled").stdout == "Nobody looks misfiled.\n"
    assert "mutual-information" in cli("evaluate").stdout
    assert json.loads(cli("evaluate", "--json").stdout)["groups"]["friends"] == 14
