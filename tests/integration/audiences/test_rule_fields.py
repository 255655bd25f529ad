"""Rules over profile fields from any site, and rules that name a person."""

from datetime import date

import pytest

from tests.support.service import ACCOUNT

THIS_YEAR = date.today().year
FRIENDS = [
    {"id": "1", "name": "Bea Okafor", "attributes": {"📍 Wohnort:": ["Lyon, France"], "Company": ["Orrery"]}},
    {"id": "2", "name": "Tam Li", "attributes": {"city": ["lyon"], "birthday": [f"{THIS_YEAR - 30}-01-01"]}},
    {
        "id": "3",
        "name": "Tam Li",
        "aliases": ["tam@other.example"],
        "attributes": {"birthday": ["0000-05-01"]},
    },
    {"id": "4", "name": "Zoë Ek", "attributes": {"location": ["Oslo"], "birth_year": [str(THIS_YEAR - 12)]}},
]


def match_rule(service, expression):
    service.observe(friends=FRIENDS, groups=[{"id": "g", "name": "Chess", "members": ["1"]}])
    return service.post("/v1/profile/match", account=ACCOUNT, expression=expression)


@pytest.mark.parametrize(
    ("expression", "expected_ids"),
    [
        ("Friends with city = Lyon", ["1", "2"]),
        ("Friends with location = Oslo", ["4"]),
        ("Friends with employer = orrery", ["1"]),
        ("Friends with age = 30", ["2"]),
        ("Friends with age < 18", ["4"]),
        ("Chess, zoe ek", ["1", "4"]),
        ("tam@other.example", ["3"]),
        ("Friends except Tam Li", ["1", "4"]),
    ],
)
def test_rule_selects_friends(service, expression, expected_ids):
    match = match_rule(service, expression)
    assert [friend["id"] for friend in match["friends"]] == expected_ids
    assert match["unknown"] == match["unknown_fields"] == []


def test_namesakes_are_not_admitted(service):
    match = match_rule(service, "Tam Li")
    assert (match["friends"], match["unknown"]) == ([], ["Tam Li"])


def test_unknown_field_is_named(service):
    assert match_rule(service, "Friends with school = X or city = Lyon")["unknown_fields"] == ["school"]


def test_renamed_friend_no_longer_matches(service):
    match_rule(service, "Bea Okafor")
    service.observe(friends=[{"id": "1", "name": "Bea Ek"}])
    assert service.post("/v1/profile/match", account=ACCOUNT, expression="Bea Okafor")["friends"] == []


def test_vocabulary_lists_groups_fields_and_values(service):
    match_rule(service, "Chess")
    vocabulary = service.post("/v1/profile/vocabulary", account=ACCOUNT)
    city = vocabulary["fields"][0]
    assert vocabulary["groups"] == ["Chess"]
    assert (city["name"], city["friend_count"]) == ("city", 3)
    assert city["values"][0] == {"value": "Lyon", "friend_count": 2}
