"""Importing the output of `whosees export`."""

import io
import json
import tempfile
from contextlib import suppress
from pathlib import Path
from unittest.mock import patch

import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from tests.support.service import ACCOUNT, Service
from whosees.errors import BadInputError, NotFoundError
from whosees.importers.export_parser import parse_export
from whosees.importers.sources import Source
from whosees.service.imports.writer import ImportWriter
from whosees.store.store import Store
from whosees.system.home import Home


def export_observations(service):
    return service.post("/v1/export")["observations"]


def import_observations(service, observations, newer=False):
    content = "".join(f"{json.dumps(observation)}\n" for observation in observations).encode()
    source = Source("whosees.jsonl", len(content), lambda: io.BytesIO(content), is_explicit=True)
    writer = ImportWriter(service.call, parse_export([source], lambda _: None), None, newer)
    list(writer)
    return writer.report


def create_card(sensitivity):
    return {"whosees_card": 1, "topics": {"pet": sensitivity}, "tags": {}}


@pytest.mark.parametrize("newer", [False, True])
def test_settings_merge_entry_by_entry(service, newer):
    local = {
        "topics": {"cars": {"sensitivity": 2}, "kids": {"words": ["lena"], "rules": {"view": "Family"}}},
        "cards": {"bea": create_card(1), "cy": create_card(2)},
        "default_policy": {"share": "deny"},
        "tallies": {"groups": {"taken": 1, "changed": 0, "dismissed": 0}},
        "caution": 3,
    }
    exported = {
        "topics": {
            "wine": {"rules": {"view": "Friends"}},
            "kids": {"sensitivity": 9, "words": ["tom"], "rules": {"view": "Relatives", "share": "Family"}},
        },
        "cards": {"cy": create_card(3), "di": create_card(4)},
        "default_policy": {"comment": "permit"},
        "tallies": {"audiences": {"taken": 2, "changed": 0, "dismissed": 0}},
    }
    service.observe("*", settings=local)
    service.observe(settings={"relationships": {"Family": ["1"]}})
    observations = [
        {"account": "*", "settings": exported},
        {"account": ACCOUNT, "settings": {"relationships": {"Colleagues": ["2"]}}},
    ]
    report = import_observations(service, observations, newer)
    user_settings, account_settings = (line["settings"] for line in export_observations(service))
    rules = {"view": "Relatives" if newer else "Family", "share": "Family"}
    assert user_settings == {
        "topics": {
            "cars": {"sensitivity": 2},
            "kids": {"sensitivity": 9, "words": ["lena", "tom"], "rules": rules},
            "wine": {"rules": {"view": "Friends"}},
        },
        "cards": {"bea": create_card(1), "cy": create_card(3 if newer else 2), "di": create_card(4)},
        "default_policy": {"share": "deny", "comment": "permit"},
        "tallies": local["tallies"] | exported["tallies"],
        "caution": 3,
    }
    assert account_settings == {"relationships": {"Family": ["1"], "Colleagues": ["2"]}}
    assert any("Yours were kept" in note for note in report.notes) != newer


def test_merge_beyond_the_topic_limit_is_refused(service):
    service.observe("*", settings={"topics": {f"topic {index}": {} for index in range(200)}})
    expected = export_observations(service)
    with pytest.raises(BadInputError, match="topics"):
        import_observations(service, [{"account": "*", "settings": {"topics": {"wine": {}}}}])
    assert export_observations(service) == expected


@pytest.mark.parametrize("other_friend_count", [0, 300])
@pytest.mark.parametrize(
    "stored", [{}, {"friends": [{"id": "0"}]}, {"groups": [{"id": "g", "members": ["a"]}]}]
)
def test_no_group_with_a_planned_leave_survives(service, other_friend_count, stored):
    friends = [{"id": str(index)} for index in range(other_friend_count)]
    service.observe(friends=friends, groups=[{"id": "g", "members": ["a"]}])
    placement = {"friend": "a", "leave": ["g"], "no_group": True}
    service.post("/v1/plans/change", account=ACCOUNT, placements=[placement])
    observations = export_observations(service)
    service.post("/v1/forget", everything=True)
    if stored:
        service.observe(**stored)
    report = import_observations(service, observations)
    assert service.get_stored("friends")["a"] == {"id": "a", "no_group": True}
    assert service.get_stored("groups")["g"] == {"id": "g", "members": ["a"], "leaving": ["a"]}
    assert report.accounts[0].read.friends == other_friend_count + 1


def build_records(ids, **optional):
    aliases = st.lists(ids, max_size=1)
    return st.lists(st.fixed_dictionaries({"id": ids}, optional={"aliases": aliases, **optional}), max_size=3)


def build_flags(*names):
    return dict.fromkeys(names, st.booleans())


friend_ids = st.sampled_from(["1", "2", "3", "a@hub", "b@hub", "id:1", "id:2"])
friend_lists = st.lists(friend_ids, max_size=3)
names = st.sampled_from(["Bea", "Family", " "])
subjects = st.lists(st.sampled_from(["public", "group:g", "person:1", "person:a@hub"]), max_size=2)
topics = st.dictionaries(
    st.sampled_from(["kids", "wine"]), st.sampled_from([{"sensitivity": 9}, {"rules": {"view": "Family"}}])
)
observations = st.fixed_dictionaries(
    {
        "friends": build_records(
            friend_ids,
            name=names,
            mutuals=friend_lists,
            **build_flags("no_group", "excluded", "follower", "fine", "gone"),
        ),
        "groups": build_records(
            st.sampled_from(["g", "h", "7"]),
            name=names,
            **dict.fromkeys(["members", "removed", "joining", "leaving"], friend_lists),
            **build_flags("complete", "automatic", "kept_out", "gone"),
        ),
        "photos": build_records(
            st.sampled_from("pqr"),
            people=friend_lists,
            posted_at=st.just("2026-07-04T10:00:00+02:00"),
            access=st.dictionaries(
                st.sampled_from(["view", "share"]),
                st.fixed_dictionaries({"allow": subjects, "deny": st.sampled_from([[], ["person:2"]])}),
            ),
            **build_flags("fine", "gone"),
        ),
    },
    optional=build_flags("all_friends", "all_groups"),
)
placements = st.fixed_dictionaries(
    {"friend": friend_ids},
    optional={"leave": st.just(["g"]), "create": st.just(["Family"]), "no_group": st.booleans()},
)
requests = st.one_of(
    st.tuples(st.just("/v1/observe"), observations),
    st.tuples(st.just("/v1/observe"), observations),
    st.tuples(st.just("/v1/plans/change"), st.builds(dict, placements=st.lists(placements, max_size=2))),
    st.tuples(st.just("/v1/forget"), st.builds(dict, friend=friend_ids)),
    st.tuples(
        st.just("/v1/observe"), st.builds(dict, account=st.just("*"), settings=st.builds(dict, topics=topics))
    ),
)


@settings(max_examples=60, phases=[Phase.generate])
@given(st.lists(requests, min_size=2, max_size=8), st.sampled_from([2, 250]), st.booleans())
def test_export_import_export_is_the_identity(history, batch_size, newer):
    with (
        tempfile.TemporaryDirectory() as directory,
        Store(Home.from_root(Path(directory, "source"))) as source_store,
        Store(Home.from_root(Path(directory, "target"))) as target_store,
        patch("whosees.store.batches.RECORDS_PER_BATCH", batch_size),
    ):
        source, target = Service.from_store(source_store), Service.from_store(target_store)
        source.observe(groups=[{"id": "g", "members": ["1", "2"]}])
        for path, body in history:
            with suppress(BadInputError, NotFoundError):
                source.post(path, **{"account": ACCOUNT, **body})
        expected = export_observations(source)
        import_observations(target, expected, newer)
        assert export_observations(target) == expected
