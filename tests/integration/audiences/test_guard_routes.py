"""The routes of the general upload guard: what is held, the advice for a site, and learning a choice."""

import pytest

from tests.support.service import ACCOUNT
from whosees.errors import BadInputError

INSTAGRAM_ACCOUNT = "instagram.com/ada"


def check_photo(service, host="site.example", **fields):
    return service.post("/v1/guard/check", host=host, photos=[{"id": "new", **fields}])


def observe_instagram(service, account=INSTAGRAM_ACCOUNT, is_open=True):
    capabilities = {
        "operations": ["view"],
        "allow": ["public", "friends", "group"],
        "deny": [],
        "mixes": False,
        "only_me": False,
        "friends_open": is_open,
        "friends_name": "Followers",
    }
    service.observe(
        account,
        site="instagram",
        expresses=capabilities,
        friends=[{"id": id_, "follower": True} for id_ in "abc"],
        groups=[{"id": "close_friends", "name": "Close friends", "members": ["a"]}],
    )


@pytest.mark.parametrize(
    ("fields", "expected_causes"),
    [
        ({"file_name": "IMG_2041.jpg"}, []),
        ({"file_name": "mountain sunset.jpg"}, []),
        ({"file_name": "passport.jpg"}, ["words"]),
        ({"file_name": "IMG_2041.jpg", "has_gps": True}, ["location"]),
    ],
)
def test_photo_is_held_for_its_words_and_position(service, fields, expected_causes):
    (verdict,) = check_photo(service, **fields)["verdicts"]
    assert verdict["causes"] == expected_causes
    assert len(verdict["reasons"]) == len(expected_causes)
    assert service.post("/v1/status")["accounts"] == []


def test_restrictive_rule_holds_a_harmless_photo(service):
    service.post("/v1/profile/change", topics={"boats": {"words": ["sailboat"], "rules": {"view": "Family"}}})
    assert check_photo(service, keywords=["sailboat"])["verdicts"][0]["causes"] == ["rule"]
    assert check_photo(service, keywords=["tulip"])["verdicts"][0]["causes"] == []


@pytest.mark.parametrize(("account", "is_open"), [(INSTAGRAM_ACCOUNT, True), ("instagram/unclaimed", None)])
def test_photo_of_children_is_for_close_friends(service, account, is_open):
    observe_instagram(service, account, is_open)
    response = check_photo(service, "www.instagram.com", text="kids in the bath")
    assert (response["account"], response["knows_audiences"]) == (account, True)
    assert response["suggestion"]["choices"][0]["label"] == "Close friends"


def test_similar_host_does_not_get_the_account(service):
    observe_instagram(service)
    response = check_photo(service, "notinstagram.com", text="kids")
    assert (response["account"], response["knows_audiences"]) == ("notinstagram.com/me", False)


def test_named_choice_is_learned(service):
    account = check_photo(service, text="kids in the bath")["account"]
    for index, name in enumerate(["Grandparents", "grandparents ", "Grandparents"]):
        photos = [{"id": str(index), "text": "kids in the bath"}]
        service.post("/v1/guard/record-choice", account=account, photos=photos, audience_name=name)
    assert len(service.get_stored("groups", account)) == 1
    response = check_photo(service, text="kids in the bath")
    assert response["knows_audiences"]
    assert response["suggestion"]["choices"][0]["label"] == "Grandparents"


def test_choice_needs_exactly_one_audience(service):
    with pytest.raises(BadInputError, match="either"):
        service.post("/v1/guard/record-choice", account="site.example/me", photos=[{"id": "1"}])


def test_usual_audience_comes_from_another_account(service):
    access = {"view": {"allow": ["group:f"]}}
    service.observe(
        groups=[{"id": "f", "name": "Grandparents", "members": ["a"]}],
        photos=[{"id": str(index), "tags": ["kids"], "access": access} for index in range(6)],
    )
    response = check_photo(service, tags=["kids"])
    assert response["usual_audiences"] == [f"On {ACCOUNT} this would be for “Grandparents”."]
