"""The sample exports in ../shared import as their SOURCE.txt describes."""

import json

import pytest

from tests.support.exports import write_export
from tests.support.service import get_shared_data
from whosees.importers.export_parser import parse_export
from whosees.importers.sources import iter_sources

LABELS = {"Family": 1, "Work": 1, "Climbing, outdoors": 1}
CIRCLES = {"Friends": 3, "Climbing": 2}
PUBLIC = ["public"]

# (paths, friend count, size of each group, allow list of each photo)
SAMPLES = [
    (
        "mastodon/following_accounts.csv mastodon/lists.csv",
        4,
        {"Family": 1, "Climbing, outdoors": 2, "Büro": 1},
        [],
    ),
    ("mastodon/archive", 0, {}, [PUBLIC, PUBLIC, ["friends"], ["person:tam@other.example"]]),
    ("mastodon/upstream/lists.csv", 3, {"Mastodon project": 2, "test": 1}, []),
    ("mastodon/upstream/following_accounts.csv", 2, {}, []),
    ("mastodon/upstream/imports.txt", 2, {}, []),
    ("mastodon/upstream/new-following-imports.txt", 2, {}, []),
    (
        "diaspora/v2",
        4,
        {"Family": 1, "Work": 1, "Climbing": 2, "Empty": 0},
        [["group:named:Climbing"], PUBLIC],
    ),
    ("diaspora/v0.6", 1, {"Family": 1}, [None]),
    ("friendica/mira.backup", 3, CIRCLES, [["group:2"], PUBLIC, ["friends"]]),
    ("friendica/old", 3, CIRCLES, []),
    ("friendica/mira-contacts.csv", 3, {}, []),
    ("facebook/current", 6, {"Family": 1, "Climbing": 2, "Restricted": 0}, [None]),
    ("facebook/2019", 2, {}, [None]),
    ("instagram/form1", 4, {"Close friends": 1}, []),
    ("instagram/form2", 4, {"Close friends": 1}, []),
    ("instagram/form3-and-4", 4, {"Close friends": 1}, []),
    ("x", 4, {None: 0}, [None]),
    ("flickr", 2, {}, [PUBLIC, [], None]),
    ("google-contacts/contacts-new.csv", 3, LABELS, []),
    ("google-contacts/contacts-old-utf16.csv", 3, LABELS, []),
    ("google-contacts/contacts.vcf", 3, LABELS, []),
    ("google-contacts", 3, LABELS, []),
]


@pytest.mark.parametrize(("paths", "friends", "groups", "allowed"), SAMPLES, ids=[row[0] for row in SAMPLES])
def test_a_sample_imports_with_the_expected_records_and_is_idempotent(
    service, paths, friends, groups, allowed
):
    sources = [
        source for path in paths.split() for source in iter_sources(get_shared_data(f"exports/{path}"))
    ]
    write_export(service, parse_export(sources))
    (stored,) = service.post("/v1/export")["observations"]
    assert len(stored.get("friends", [])) == friends
    assert {group.get("name"): len(group.get("members", [])) for group in stored.get("groups", [])} == groups
    accesses = [photo.get("access") for photo in stored.get("photos", [])]
    assert [access and access["view"]["allow"] for access in accesses] == allowed
    assert "INVENTED" not in json.dumps(stored)
    write_export(service, parse_export(sources))
    assert service.post("/v1/export")["observations"] == [stored]
