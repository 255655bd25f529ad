"""Searching, filtering, naming and forgetting the stored records."""

import msgspec
import pytest

from tests.support.account_builder import FRIENDS, GROUPS, AccountBuilder, create_rule
from whosees.errors import describe_validation_error
from whosees_schema.overview import SearchRequest
from whosees_schema.profile import ChangeProfileRequest


@pytest.fixture
def builder(service):
    photos = [
        {"id": "a", "tags": ["kids", "garden"], "access": {"view": create_rule("group:fam")}, "fine": True},
        {"id": "b", "tags": ["kids"], "people": ["di"]},
    ]
    address = {"id": "ed", "aliases": ["ed@hub.example", "https://hub.example/channel/ed"]}
    return AccountBuilder(service).observe(friends=[*FRIENDS, address], groups=GROUPS, photos=photos)


def search_records(builder, kind, text="", field="id", **options):
    response = builder.service.poll_until_ready("/v1/search", kind=kind, text=text, **options)
    return sorted(entry[field] for entry in response["entries"])


@pytest.mark.parametrize(
    ("kind", "text", "expected_ids"),
    [
        ("friends", "hub", []),
        ("friends", "ed@hub", ["ed"]),
        ("friends", "chess", ["di", "ed"]),
        ("photos", "kids, garden", ["a"]),
        ("photos", "#kids,#garden", ["a"]),
        ("photos", "family", ["a"]),
        ("photos", "di kids", ["b"]),
    ],
)
def test_search_matches_what_user_sees(builder, kind, text, expected_ids):
    assert search_records(builder, kind, text) == expected_ids


def test_search_filters_by_mark_and_reach(builder):
    builder.post("/v1/plans/change", placements=[{"friend": "cy", "no_group": True}])
    assert search_records(builder, "friends", mark="no_group") == ["cy"]
    assert search_records(builder, "photos", mark="fine") == ["a"]
    assert search_records(builder, "photos", "kids", reach="unknown") == ["b"]


def test_namesakes_differ_everywhere_without_ids(builder):
    ids = [digit * 40 for digit in "1234"]
    details = [{"aliases": ["sam@far.example"]}, {"attributes": {"city": ["Oslo"]}}, {}]
    namesakes = [{"id": id_, "name": "Sam", **fields} for id_, fields in zip(ids, details, strict=False)]
    builder.observe(friends=[*namesakes, {"id": ids[3]}])
    labels = ["Sam (3)", "Sam (Oslo)", "Sam (sam@far.example)", "Unnamed friend"]
    assert search_records(builder, "friends", "oslo", "title") == ["Sam (Oslo)"]
    builder.post("/v1/plans/change", placements=[{"friend": id_, "join": ["work"]} for id_ in ids])
    assert sorted(friend["name"] for friend in builder.post("/v1/plans")["groups"][0]["join"]) == labels


def test_forgetting_group_keeps_rules_and_exclusions(builder):
    builder.observe(groups=[{"id": "fam", "kept_out": True}])
    assert builder.post("/v1/forget", group="fam")["groups"] == 1
    assert "Family" not in str(builder.service.post("/v1/export"))
    assert builder.service.get_stored("photos")["a"]["access"]["view"] == create_rule("group:fam")
    assert [person["id"] for person in builder.post("/v1/exclusions")["excluded"]] == ["bea", "cy"]


@pytest.mark.parametrize(
    ("request_type", "fields", "expected_text"),
    [
        (SearchRequest, {"text": "x" * 2_001}, "“text” is too long. It can have at most 2,000 characters."),
        (SearchRequest, {"account": ""}, "“account” cannot be empty."),
        (ChangeProfileRequest, {"caution": 101}, "“caution” is too large. It can be at most 100."),
        (ChangeProfileRequest, {"topics": {"a": {"words": ["x"] * 201}}}, "“topics.words” has too many"),
    ],
)
def test_exceeded_limit_is_described_plainly(request_type, fields, expected_text):
    with pytest.raises(msgspec.ValidationError) as error:
        msgspec.convert(fields, request_type)
    assert describe_validation_error(error.value).startswith(expected_text)
