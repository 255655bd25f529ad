"""Exclusions, followers and deleted groups."""

import pytest

from tests.support.service import ACCOUNT
from whosees.policy.audience import ALL_FRIENDS, EVERYONE, ONLY_ME, create_audience
from whosees.policy.membership import get_membership_index
from whosees.policy.narrowing import narrow_audience
from whosees.recommenders.exclusions import get_exclusions, remove_excluded
from whosees_schema.access import SiteCapabilities

NO_DENY_SITE = SiteCapabilities(["view"], ["public", "friends", "group", "person"], [])


def get_account(builder):
    return builder.service.store.get_account(ACCOUNT)


def get_causes(builder):
    return {subject: exclusion.cause for subject, exclusion in get_exclusions(get_account(builder)).items()}


@pytest.mark.parametrize(
    ("history", "is_excluded"),
    [
        ("DD", False),
        ("DDD", True),
        ("A" * 30 + "DDD", True),
        ("DDD" + "N" * 50, True),
        ("DDDDDA", False),
        ("D" * 30 + "A", True),
        ("D" * 30 + "AAA", False),
        ("DA" * 15 + "DDD", False),
        ("DA" * 15 + "D" * 10, True),
        ("DPDPDP", True),
    ],
)
def test_repeated_recent_denials_imply_an_exclusion(builder, history, is_excluded):
    """Each letter is a photo, oldest first: it Denies Ed, Admits him, does Neither, or is Public."""
    for letter in history:
        allow = {"N": "group:fam", "P": "public"}.get(letter, "friends")
        builder.add_photos([], allow, deny=["person:ed"] * (letter == "D"))
    assert get_causes(builder) == ({"person:ed": "denied"} if is_excluded else {})


def test_a_denied_group_excludes_members_whom_no_other_photo_admits(builder):
    for _ in range(4):
        builder.add_photos([], "friends", deny=["group:club"])
        builder.add_photos([], "group:work")
    assert get_causes(builder) == {"group:club": "denied", "person:ed": "denied"}
    assert remove_excluded(ALL_FRIENDS, get_account(builder)) == create_audience(["friends"], ["group:club"])
    assert remove_excluded(create_audience(["group:work"]), get_account(builder)) == create_audience(
        ["group:work"]
    )


def test_the_user_overrides_inferred_exclusions(builder):
    builder.observe(groups=[{"id": "club", "kept_out": True}])
    builder.add_photos([], "friends", deny=["person:cy"], count=3)
    builder.observe(
        friends=[{"id": "bea", "excluded": True}, *({"id": id_, "excluded": False} for id_ in ("cy", "di"))]
    )
    assert get_causes(builder) == {
        "group:club": "kept_out_group",
        "person:bea": "user",
        "person:ed": "kept_out_group",
    }
    assert remove_excluded(ALL_FRIENDS, get_account(builder)) == create_audience(
        ["friends"], ["person:bea", "person:ed"]
    )


@pytest.mark.parametrize(
    ("allow", "expected", "expected_without_deny"),
    [
        (["person:ed"], ONLY_ME, ONLY_ME),
        (["group:fam"], create_audience(["group:fam"]), create_audience(["group:fam"])),
        (["group:club"], create_audience(["group:club"], ["person:ed"]), create_audience(["group:work"])),
        (
            ["group:partial"],
            create_audience(["group:partial"], ["person:ed"]),
            create_audience(["person:bea"]),
        ),
        (
            ["friends"],
            create_audience(["friends"], ["person:ed"]),
            create_audience(["group:fam", "group:work"]),
        ),
        (
            ["public"],
            create_audience(["public"], ["person:ed"]),
            create_audience(["group:fam", "group:work"]),
        ),
    ],
)
def test_no_subject_admits_an_excluded_person(builder, allow, expected, expected_without_deny):
    builder.observe(friends=[{"id": "ed", "excluded": True}], groups=[{"id": "partial", "members": ["bea"]}])
    account = get_account(builder)
    assert remove_excluded(create_audience(allow), account) == expected
    assert narrow_audience(expected, NO_DENY_SITE, get_membership_index(account)) == expected_without_deny


def test_an_inferred_exclusion_applies_to_public_until_the_user_publishes_again(builder):
    builder.add_photos([], "public", count=10)
    builder.add_photos([], "friends", deny=["person:ed"], count=4)
    assert remove_excluded(EVERYONE, get_account(builder)) == create_audience(["public"], ["person:ed"])
    builder.add_photos([], "public")
    assert remove_excluded(EVERYONE, get_account(builder)) == EVERYONE
    assert remove_excluded(ALL_FRIENDS, get_account(builder)) == create_audience(["friends"], ["person:ed"])


def test_followers_are_only_those_known_to_follow(builder):
    directions = {"bea": True, "cy": True, "di": False}
    friends = [{"id": id_, "follower": follower} for id_, follower in directions.items()]
    builder.observe(friends=friends, expresses={"friends_name": "Followers"})
    membership = get_membership_index(get_account(builder))
    assert membership.to_ids(membership.get_admitted(ALL_FRIENDS)) == ["bea", "cy"]
    assert membership.to_ids(membership.get_possible_members("friends") & membership.contacts) == [
        "bea",
        "cy",
        "ed",
    ]
    assert membership.is_subset(create_audience(["group:fam"]), ALL_FRIENDS)
    assert not membership.is_subset(create_audience(["group:club"]), ALL_FRIENDS)
    assert (
        narrow_audience(create_audience(["friends"], ["person:di"]), NO_DENY_SITE, membership) == ALL_FRIENDS
    )
    assert narrow_audience(
        create_audience(["friends"], ["person:ed"]), NO_DENY_SITE, membership
    ) == create_audience(["group:fam"])


def test_a_deleted_group_admits_nobody_and_its_denied_members_stay_denied(builder):
    builder.observe(groups=[{"id": "club", "gone": True}])
    membership = get_membership_index(get_account(builder))
    assert (
        membership.get_admitted(create_audience(["group:club"]))
        == membership.get_possible_members("group:club")
        == 0
    )
    assert narrow_audience(create_audience(["group:club"]), SiteCapabilities(), membership) == ONLY_ME
    expected = create_audience(["friends"], ["person:di", "person:ed"])
    assert (
        narrow_audience(create_audience(["friends"], ["group:club"]), SiteCapabilities(), membership)
        == expected
    )


def test_denying_a_former_friend_does_not_shrink_friends(builder):
    builder.observe(friends=[{"id": "ed", "gone": True}])
    requested = create_audience(["friends"], ["person:ed"])
    assert (
        narrow_audience(requested, SiteCapabilities(), get_membership_index(get_account(builder)))
        == ALL_FRIENDS
    )
