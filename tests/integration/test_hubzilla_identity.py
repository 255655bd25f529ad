"""Records that Hubzilla's pages report under two ids, or with an approximate date."""

from urllib.parse import quote

import msgspec
import pytest

from whosees.identity.changes import apply_observation
from whosees.store.account import Account
from whosees_schema.observation import Observation

UPLOAD_TIME = "2026-09-03T10:00:00Z"


def build_account(*observations):
    account = Account("hub.example/ada")
    for fields in observations:
        apply_observation(account, msgspec.convert({"account": account.id, **fields}, Observation))
    return account


@pytest.mark.parametrize(
    "person_id", ["https://far.example/users/bo", "bo@far.example", "https://far.example/ap/7"]
)
def test_url_encoded_id_is_replaced_in_all_references(person_id):
    encoded_id, addresses = quote(person_id, safe=""), ["bo@far.example", "https://far.example/users/bo"]
    rule = {"allow": ["public"], "deny": [f"person:{encoded_id}"]}
    account = build_account(
        {
            "friends": [{"id": encoded_id, "aliases": addresses, "name": "Bo", "excluded": True}],
            "groups": [{"id": "family", "members": [person_id]}],
            "photos": [{"id": "p", "access": {"view": rule}}],
            "all_friends": True,
        },
        {
            "friends": [{"id": person_id, "aliases": [*(set(addresses) - {person_id}), encoded_id]}],
            "all_friends": True,
        },
    )
    (friend,) = account.friends
    assert (friend.id, friend.name, friend.excluded, friend.gone) == (person_id, "Bo", True, None)
    assert account.groups["family"].members == [person_id]
    assert account.photos["p"].access["view"].deny == [f"person:{person_id}"]


def test_placeholder_merges_only_with_photo_of_same_name_and_time():
    placeholders = [
        {"id": f"upload {UPLOAD_TIME} {index}", "file_name": name, "posted_at": UPLOAD_TIME, "tags": [name]}
        for index, name in enumerate(["a.jpg", "b.jpg"])
    ]
    listing = {
        "photos": [
            {"id": "older", "file_name": "a.jpg", "estimated_posted_at": "2025-01-01T00:00:00Z"},
            {"id": "renamed", "file_name": "a(1).jpg", "estimated_posted_at": "2026-09-03T12:00:00Z"},
            {"id": "same", "file_name": "b.jpg", "posted_at": "2026-09-03T10:00:02Z"},
        ]
    }
    account = build_account({"photos": placeholders}, listing, listing)
    assert {photo.id: photo.tags for photo in account.photos} == {
        "older": None,
        "renamed": ["a.jpg"],
        "same": ["b.jpg"],
    }


def test_estimated_date_never_replaces_exact_date():
    estimated = {"photos": [{"id": "p", "estimated_posted_at": "2026-09-01T00:00:00Z"}]}
    exact = {"photos": [{"id": "p", "posted_at": UPLOAD_TIME}]}
    assert build_account(estimated).photos["p"].posted_at.day == 1
    photo = build_account(estimated, exact, estimated).photos["p"]
    assert (photo.posted_at.day, photo.estimated_posted_at) == (3, None)
