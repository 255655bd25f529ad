"""Editing exclusions, and how forget and import preserve exclusions and the paused state."""

import json

import pytest

from tests.support.account_builder import FRIENDS, GROUPS, AccountBuilder, create_rule
from tests.support.service import ACCOUNT, Service
from whosees.errors import BadInputError, NotFoundError
from whosees.store.store import Store
from whosees.system.home import Home

EXCLUDED_FRIEND = {
    "id": "ex-17",
    "aliases": ["ex@old.example"],
    "name": "Xavier",
    "attributes": {"town": ["Wickmoor"]},
}


def create_builder(service):
    groups = [*GROUPS, {"id": "hikers", "name": "Hikers", "members": ["bea", "ex-17"], "complete": True}]
    return AccountBuilder(service).observe(friends=[*FRIENDS, EXCLUDED_FRIEND], groups=groups)


@pytest.fixture
def builder(service):
    return create_builder(service)


def get_causes(builder):
    return {person["id"]: person["cause"] for person in builder.post("/v1/exclusions")["excluded"]}


def export_text(builder):
    return json.dumps(builder.service.post("/v1/export"))


def test_a_page_cannot_change_an_exclusion(builder):
    for excluded in (True, False):
        with pytest.raises(BadInputError, match="exclude"):
            builder.post("/v1/collect", friends=[{"id": "ed", "excluded": excluded}])


def test_the_routes_list_and_change_exclusions(builder):
    builder.add_photos([], "friends", deny=["person:ex-17"], count=4)
    (person,) = builder.post("/v1/exclusions")["excluded"]
    assert (person["name"], person["reason"]) == ("Xavier", "You denied them on 4 recent photos.")
    for excluded, expected in ((False, {}), (True, {"ex-17": "user"}), (None, {"ex-17": "denied"})):
        builder.post("/v1/exclusions/change", friend="ex@old.example", excluded=excluded)
        assert get_causes(builder) == expected
    with pytest.raises(NotFoundError):
        builder.post("/v1/exclusions/change", friend="typo", excluded=True)


def test_forgetting_an_excluded_friend_keeps_only_their_id(builder):
    builder.add_photos(["party"], "friends", deny=["person:ex-17"], count=6)
    builder.post("/v1/forget", friend="ex-17")
    # A page shows them, and an old photo, again.
    photo = {"id": "p0", "access": {"view": create_rule("friends", deny=["person:ex@old.example"])}}
    builder.post("/v1/collect", friends=[EXCLUDED_FRIEND], photos=[photo])
    assert get_causes(builder) == {"ex-17": "forgotten"}
    assert "ex-17" not in builder.service.get_stored("friends")
    assert not any(text in export_text(builder) for text in ("Xavier", "old.example", "Wickmoor"))
    assert builder.service.get_stored("photos")["p0"]["access"]["view"]["deny"] == ["person:ex-17"]
    suggestion = builder.suggest_audience("party")
    assert suggestion["access"]["view"] == create_rule("friends", deny=["person:ex-17"])
    assert suggestion["choices"][0]["label"] == "Friends, except a forgotten friend"


def test_a_forgotten_friend_stays_out_of_a_group_that_held_them(builder):
    builder.add_photos(["trail"], "group:hikers", count=10)
    builder.post("/v1/exclusions/change", friend="ex-17", excluded=True)
    builder.post("/v1/forget", friend="ex-17")
    assert builder.suggest_view_rule("trail") == create_rule("group:hikers", deny=["person:ex-17"])
    builder.observe(expresses={"deny": []})
    assert builder.suggest_view_rule("trail") == create_rule("person:bea")


def test_photo_denials_of_a_forgotten_friend_remain_restrictive(builder):
    for _ in range(6):
        builder.add_photos(["party"], "friends", deny=["person:ex-17"])
        builder.add_photos(["lunch"], "friends")
    assert get_causes(builder) == {}
    builder.post("/v1/forget", friend="ex-17")
    assert "ex-17" not in export_text(builder)
    assert builder.suggest_view_rule("party") == create_rule(
        "person:bea", "person:cy", "person:di", "person:ed"
    )
    assert builder.suggest_view_rule("lunch") == create_rule("friends")


def test_ending_a_forgotten_friends_exclusion_erases_their_id(builder):
    builder.add_photos([], "friends", deny=["person:ex-17"], count=4)
    builder.post("/v1/forget", friend="ex-17")
    builder.post("/v1/exclusions/change", friend="ex-17", excluded=False)
    builder.post("/v1/collect", friends=[EXCLUDED_FRIEND])
    assert get_causes(builder) == {}
    assert "ex-17" not in export_text(builder)


def test_collecting_a_forgotten_friend_again_does_not_end_their_exclusion(builder):
    builder.post("/v1/exclusions/change", friend="ex-17", excluded=True)
    builder.post("/v1/forget", friend="ex-17")
    builder.post("/v1/forgotten/allow", friend="ex-17")
    builder.post("/v1/collect", friends=[EXCLUDED_FRIEND])
    assert get_causes(builder) == {"ex-17": "user"}


@pytest.mark.parametrize("options", [[], ["--newer"]])
def test_importing_an_export_merges_the_forgotten_lists(cli, home, tmp_path, options):
    other_home = Home.from_root(tmp_path / "other")
    for current_home, friend_id in ((home, "cy"), (other_home, "ex-17")):
        with Store(current_home) as store:
            builder = create_builder(Service.from_store(store))
            if current_home is home:
                builder.post("/v1/exclusions/change", friend="ex-17", excluded=True)
            builder.post("/v1/forget", friend=friend_id)
    (tmp_path / "other.jsonl").write_text(cli("export", home=other_home).stdout)
    for _ in range(2):
        assert cli("import", tmp_path / "other.jsonl", *options).exit_code == 0
    with Store(home) as store:
        builder = AccountBuilder(Service.from_store(store))
        assert [entry["excluded"] for entry in builder.service.post("/v1/forgotten")["forgotten"]] == [
            False,
            True,
        ]
        assert set(builder.service.get_stored("friends")) == {"bea", "di", "ed"}
        assert builder.service.get_stored("groups")["hikers"]["members"] == ["bea"]


@pytest.mark.parametrize("paused_account", ["*", ACCOUNT])
@pytest.mark.parametrize("request_body", [{"everything": True}, {"account": ACCOUNT}])
def test_forgetting_does_not_end_a_pause(builder, paused_account, request_body):
    builder.service.observe(account=paused_account, settings={"paused": True})
    assert builder.service.post("/v1/forget", **request_body)["friends"] == 5
    builder.post("/v1/collect", friends=[EXCLUDED_FRIEND])
    assert builder.service.get_stored("friends") == builder.service.get_stored("groups") == {}
    assert (ACCOUNT in export_text(builder)) == (paused_account == request_body.get("account"))


def test_the_commands_say_who_is_excluded_and_what_is_kept(cli, home):
    with Store(home) as store:
        create_builder(Service.from_store(store))
    assert cli("exclusions").stdout == "Nobody is excluded.\n"
    assert cli("exclusions", "--add", "Xavier").stdout == "Xavier [ex-17]: You excluded them.\n"
    assert "only their id is kept" in cli("forget", "--account", ACCOUNT, "--friend", "ex-17").stdout
    assert (
        cli("forget", "--account", ACCOUNT, "--friend", "cy").stdout
        == "Forgot 1 friend, 0 groups, 0 photos.\n"
    )
    assert cli("forgotten").stdout.count("still excluded") == 1
    assert cli("exclusions", "--remove", "ex-17").stdout == "Nobody is excluded.\n"
    cli("pause", "--account", ACCOUNT)
    assert "paused for every account" in cli("forget", "--everything").stdout


def test_the_next_owner_of_a_forgotten_friends_address_is_collected(builder):
    builder.post("/v1/forget", friend="ex-17")
    new_owner = {"id": "new-18", "aliases": ["ex@old.example"]}
    builder.post(
        "/v1/collect",
        friends=[new_owner, {"id": "ex-17"}],
        groups=[{"id": "work", "members": ["ex@old.example"]}],
    )
    assert set(builder.service.get_stored("friends")) == {"bea", "cy", "di", "ed", "new-18"}
    assert builder.service.get_stored("groups")["work"]["members"] == ["di", "new-18"]


@pytest.mark.parametrize(
    "records",
    [
        {"groups": [{"id": "work", "fulfilled_at": {"di": "2026-01-01T00:00:00Z"}}]},
        {"photos": [{"id": "p", "accepted_findings": ["digest"]}]},
    ],
)
def test_a_page_cannot_write_the_state_of_plans_or_the_audit(builder, records):
    with pytest.raises(BadInputError, match="make plans"):
        builder.post("/v1/collect", **records)
