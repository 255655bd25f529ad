import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec import convert

from tests.support.service import ACCOUNT, Service
from whosees.errors import BadInputError, NotFoundError, UnavailableError
from whosees.identity import changes
from whosees.store.account import Account
from whosees.store.store import Store
from whosees_schema.observation import Observation

NO_CHANGES = {"friends": 0, "groups": 0, "photos": 0}
EXAMPLE = {
    "friends": [{"id": "17", "name": "Bea", "attributes": {"school": ["Purdue"]}, "mutuals": ["4", "9"]}],
    "groups": [{"id": "2", "name": "Family", "members": ["17"], "complete": True}],
    "photos": [
        {
            "id": "p1",
            "tags": ["beach"],
            "people": ["17"],
            "posted_at": "2026-07-04T10:00:00Z",
            "access": {"view": {"allow": ["group:2", "person:17"], "deny": ["person:9"]}},
        }
    ],
}


def test_observations_persist_across_a_restart(home):
    with Store(home) as store:
        assert Service.from_store(store).observe(**EXAMPLE) == {"friends": 1, "groups": 1, "photos": 1}
    with Store(home) as store:
        service = Service.from_store(store)
        assert service.post("/v1/export")["observations"] == [{"account": ACCOUNT, **EXAMPLE}]
        assert service.observe(**EXAMPLE) == NO_CHANGES


def test_records_keep_their_order_through_a_restart(home):
    with Store(home) as store:
        Service.from_store(store).observe(photos=[{"id": "a", "tags": ["beach"]}, {"id": "b"}])
    with Store(home) as store:
        assert list(Service.from_store(store).get_stored("photos")) == ["a", "b"]


def test_omitted_or_blank_fields_are_preserved(service):
    service.observe(**EXAMPLE)
    service.observe(
        friends=[{"id": "17", "name": " ", "attributes": {"city": ["Oslo"]}, "mutuals": ["5"]}],
        groups=[{"id": "2", "complete": True}],
        photos=[{"id": "p1", "access": {"comment": {"allow": []}}}],
    )
    assert service.get_stored("friends")["17"] == {
        "id": "17",
        "name": "Bea",
        "attributes": {"school": ["Purdue"], "city": ["Oslo"]},
        "mutuals": ["4", "9", "5"],
    }
    assert service.get_stored("groups")["2"] == EXAMPLE["groups"][0]
    assert set(service.get_stored("photos")["p1"]["access"]) == {"view", "comment"}


def test_only_a_complete_list_or_removed_drops_members(service):
    def observe_members(**group):
        service.observe(groups=[{"id": "g", **group}])
        return service.get_stored("groups")["g"]["members"]

    assert observe_members(members=["a", "b"]) == ["a", "b"]
    assert observe_members(members=["c"]) == ["a", "b", "c"]
    assert observe_members(removed=["b"]) == ["a", "c"]
    assert observe_members(members=["c"], complete=True) == ["c"]


def test_joining_a_non_automatic_group_clears_no_group(service):
    service.observe(
        friends=[{"id": "a", "no_group": True}], groups=[{"id": "all", "members": ["a"], "automatic": True}]
    )
    assert service.get_stored("friends")["a"]["no_group"]
    service.observe(groups=[{"id": "g", "members": ["a"]}])
    assert "no_group" not in service.get_stored("friends")["a"]


def test_an_alias_merges_two_records_and_rewrites_references(service):
    service.observe(**EXAMPLE)
    service.observe(friends=[{"id": "hash", "bio": "Climbs"}, {"id": "4", "mutuals": ["17"]}])
    service.observe(friends=[{"id": "hash", "aliases": ["17"]}], groups=[{"id": "uuid", "aliases": ["2"]}])
    friends = service.get_stored("friends")
    assert set(friends) == {"hash", "4"}
    assert (friends["hash"]["name"], friends["hash"]["bio"], friends["4"]["mutuals"]) == (
        "Bea",
        "Climbs",
        ["hash"],
    )
    assert service.get_stored("groups")["uuid"]["members"] == ["hash"]
    assert service.get_stored("photos")["p1"]["access"]["view"]["allow"] == ["group:uuid", "person:hash"]
    assert service.observe(**EXAMPLE) == NO_CHANGES


def test_a_planned_member_gets_a_friend_record(service):
    service.observe(groups=[{"id": "g", "joining": ["a"]}])
    assert list(service.get_stored("friends")) == ["a"]


def test_known_only_ignores_unknown_ids(service):
    service.observe(friends=[{"id": "a"}, {"id": "b", "aliases": ["b@hub"]}])
    service.observe(
        known_only=True, friends=[{"id": "a", "mutuals": ["b@hub", "x"]}, {"id": "x", "name": "X"}]
    )
    assert service.get_stored("friends") == {
        "a": {"id": "a", "mutuals": ["b"]},
        "b": {"id": "b", "aliases": ["b@hub"]},
    }


def test_all_friends_marks_absent_friends_gone_until_observed_again(service):
    service.observe(friends=[{"id": "a"}, {"id": "b"}])
    service.observe(friends=[{"id": "a"}], all_friends=True)
    assert service.get_stored("friends")["b"]["gone"]
    service.observe(friends=[{"id": "a"}, {"id": "b"}], all_friends=True)
    assert service.get_stored("friends")["b"] == {"id": "b"}


def test_suggestion_requests_store_nothing(service):
    service.post("/v1/suggest/groups", account=ACCOUNT, friend={"id": "a"})
    service.post("/v1/suggest/audience", account=ACCOUNT, photo={"id": "p"})
    assert service.post("/v1/export")["observations"] == []


def test_a_failed_write_rolls_back_in_memory_state(service):
    service.observe(friends=[{"id": "a"}])
    service.store._database._db.execute("PRAGMA max_page_count = 1")
    with pytest.raises(UnavailableError) as failure:
        service.observe(friends=[{"id": "b", "bio": "x" * 100_000}])
    assert failure.value.code == "disk_full"
    assert set(service.get_stored("friends")) == {"a"}


def test_forget_removes_every_reference_to_a_friend(service):
    # A numeric id could also match the tombstone's timestamp.
    service.observe(**json.loads(json.dumps(EXAMPLE).replace("17", "quill")))
    service.observe(friends=[{"id": "4", "mutuals": ["quill"]}])
    assert "quill" in str(service.post("/v1/export"))
    service.post("/v1/forget", account=ACCOUNT, friend="quill")
    assert "quill" not in str(service.post("/v1/export"))


def test_empty_access_clears_the_audience_and_omitted_access_keeps_it(service):
    public = {"view": {"allow": ["public"], "deny": []}}
    service.observe(photos=[{"id": id_, "access": public} for id_ in "ab"])
    service.observe(photos=[{"id": "a", "access": {}}, {"id": "b", "tags": ["sea"]}])
    assert [photo.get("access") for photo in service.get_stored("photos").values()] == [None, public]


def test_forgets_a_photo_an_account_and_everything(service):
    for account in (ACCOUNT, "b", "c"):
        service.observe(account, **EXAMPLE)
    service.post("/v1/forget", account=ACCOUNT, photo="p1")
    assert (service.get_stored("photos"), len(service.get_stored("photos", "b"))) == ({}, 1)
    service.post("/v1/forget", account="b")
    assert [entry["account"] for entry in service.post("/v1/status")["accounts"]] == ["c", ACCOUNT]
    service.post("/v1/forget", everything=True)
    assert service.post("/v1/export")["observations"] == []


@pytest.mark.parametrize(
    ("request_", "error"),
    [
        ({}, BadInputError),
        ({"friend": "17"}, BadInputError),
        ({"everything": True, "account": ACCOUNT}, BadInputError),
        ({"account": ACCOUNT, "friend": "17", "photo": "p1"}, BadInputError),
        ({"account": ACCOUNT, "friend": "18"}, NotFoundError),
        ({"account": "other"}, NotFoundError),
    ],
)
def test_an_invalid_forget_request_erases_nothing(service, request_, error):
    service.observe(**EXAMPLE)
    with pytest.raises(error):
        service.post("/v1/forget", **request_)
    assert service.observe(**EXAMPLE) == NO_CHANGES


ids = st.sampled_from("abcdef")
id_lists = st.lists(ids, max_size=3)
required_fields = {"id": ids}
friends = st.fixed_dictionaries(
    required_fields, optional={"aliases": id_lists, "mutuals": id_lists, "no_group": st.booleans()}
)
groups = st.fixed_dictionaries(
    required_fields, optional={"aliases": id_lists, "members": id_lists, "complete": st.booleans()}
)
observations = st.fixed_dictionaries(
    {
        "account": st.just("x"),
        "friends": st.lists(friends, max_size=3),
        "groups": st.lists(groups, max_size=2),
    }
)


@given(st.lists(observations, min_size=1, max_size=5))
def test_any_history_keeps_names_unique_and_references_resolved(history):
    account = Account("x")
    for observation in history:
        changes.apply_observation(account, convert(observation, Observation))
    names = [name for friend in account.friends for name in (friend.id, *friend.aliases)]
    assert len(names) == len(set(names))
    assert all(account.friends[member] for group in account.groups for member in group.members or ())
    assert all(
        account.friends.resolve_id(mutual) == mutual != friend.id
        for friend in account.friends
        for mutual in friend.mutuals or ()
    )

    def get_state():
        return {friend.id: friend for friend in account.friends}, {
            group.id: set(group.members or ()) for group in account.groups
        }

    before = get_state()
    changes.apply_observation(account, convert(history[-1], Observation))
    assert get_state() == before
