"""View-as and per-group counts respect site capabilities and report uncertainty."""

import pytest

from tests.integration.service.test_exposure import FRIENDS, GROUPS, build_history, build_photo, get_findings
from tests.support.service import ACCOUNT

MASTODON = {"allow": ["public", "friends", "person"], "deny": [], "friends_name": "Followers"}


def get_visible_ids(service, friend):
    return {
        viewed["photo"]["id"] for viewed in service.poll_until_ready("/v1/view-as", friend=friend)["photos"]
    }


def get_group_counts(service, **request):
    groups = service.poll_until_ready("/v1/view-as/groups", **request)["groups"]
    return {group_id: view["photos"] for group_id, view in groups.items()}


def test_a_group_count_includes_everything_else_that_the_friend_can_open(service):
    automatic_group = {"id": "all", "automatic": True}
    subjects = ["public", "friends", "group:all", "group:fam", "group:work", "person:cal"]
    photos = [build_photo(subject, "lake", subject) for subject in subjects]
    service.observe(friends=FRIENDS, groups=[*GROUPS, automatic_group], photos=photos)
    assert get_group_counts(service)["fam"] == 4
    assert get_group_counts(service, friend="not stored")["fam"] == 4
    assert get_group_counts(service, friend="cal")["fam"] == 6


@pytest.mark.parametrize("path", ["/v1/view-as/groups", "/v1/view-as", "/v1/audit"])
def test_responses_include_a_coverage_note(service, path):
    service.observe(
        groups=GROUPS, photos=[build_photo("a", "lake", "public"), build_photo("b", "lake", "group:fam")]
    )
    assert (
        service.poll_until_ready(path)["coverage"]
        == "whosees has seen 2 of your photos. Your account may hold more."
    )
    service.observe(photos=[{"id": "c"}])
    assert service.poll_until_ready(path)["coverage"] == (
        "whosees has seen 3 of your photos, and does not know the audience of 1. Your account may hold more."
    )


def test_coverage_note_reflects_a_complete_sync(service):
    service.observe(photos=[build_photo("a", "lake", "public")])
    service.post("/v1/sync/record", account=ACCOUNT, starts_run=True, completes_account=True)
    assert service.poll_until_ready("/v1/audit")["coverage"] == (
        "whosees has seen 1 of your photos. Changes since it last read the whole account may be missing."
    )


def test_groups_have_no_count_on_a_site_without_group_audiences(service):
    service.observe(
        friends=FRIENDS, groups=GROUPS, photos=[build_photo("a", "lake", "friends")], expresses=MASTODON
    )
    assert get_group_counts(service) == {}


def test_joining_a_group_does_not_make_someone_a_follower(service):
    service.observe(
        friends=[{"id": "dev", "follower": True}],
        groups=GROUPS,
        photos=[build_photo("a", "lake", "friends"), build_photo("b", "lake", "group:fam")],
        expresses={"friends_name": "Followers"},
    )
    assert get_group_counts(service)["fam"] == 1
    assert get_group_counts(service, friend="dev")["fam"] == 2


def test_a_deleted_group_admits_nobody(service):
    service.observe(friends=FRIENDS, groups=GROUPS, photos=[build_photo("a", "lake", "group:fam")])
    assert get_visible_ids(service, "bea") == {"a"}
    service.observe(groups=[{"id": "fam", "gone": True}])
    assert get_visible_ids(service, "bea") == set()


def test_only_followers_open_a_followers_only_photo(service):
    friends = [{"id": "follower", "follower": True}, {"id": "followee", "follower": False}, {"id": "unknown"}]
    service.observe(friends=friends, photos=[build_photo("a", "lake", "friends")], expresses=MASTODON)
    assert get_visible_ids(service, "follower") == {"a"}
    followee = service.poll_until_ready("/v1/view-as", friend="followee")
    assert (followee["visible"], followee["hidden"], followee["unsure"], followee["notes"]) == (0, 1, 0, [])
    unknown = service.poll_until_ready("/v1/view-as", friend="unknown", hidden=True)
    assert (unknown["visible"], unknown["unsure"], unknown["photos"][0]["unsure"]) == (0, 1, True)
    assert unknown["notes"] == ["They may see more: whosees has not seen all members of Followers."]


@pytest.mark.parametrize("fields", [{"follower": False}, {"gone": True}])
def test_a_mentioned_person_opens_the_post(service, fields):
    photos = [build_photo("mention", "lake", "friends person:bea"), build_photo("other", "lake", "friends")]
    service.observe(friends=[{"id": "bea", **fields}], photos=photos, expresses=MASTODON)
    assert get_visible_ids(service, "bea") == {"mention"}


def test_a_denied_group_with_unknown_members_makes_the_answer_unsure(service):
    groups = [{"id": "work", "name": "Work", "members": ["cal"]}]
    service.observe(
        friends=FRIENDS, groups=groups, photos=[build_photo("a", "lake", "friends", ["group:work"])]
    )
    response = service.poll_until_ready("/v1/view-as", friend="bea")
    assert (response["visible"], response["unsure"]) == (1, 1)
    assert response["notes"] == ["They may see fewer: whosees has not seen all members of Work."]
    assert service.poll_until_ready("/v1/view-as", friend="cal")["unsure"] == 0


def test_deleted_photos_leave_the_audit_and_view_as(service):
    service.observe(**build_history(build_photo("open", "kids", "public"), {"id": "unknown"}))
    assert list(get_findings(service)) == ["open"]
    service.observe(photos=[{"id": "open", "gone": True}, {"id": "unknown", "gone": True}])
    audit, stranger = service.poll_until_ready("/v1/audit"), service.poll_until_ready("/v1/view-as")
    assert (audit["findings"], audit["checked"]) == ([], 75)
    assert (stranger["visible"], stranger["hidden"], stranger["unknown"]) == (25, 50, 0)
    assert get_group_counts(service) == {"fam": 75, "work": 50}


def test_deleted_photos_leave_the_overview(service):
    service.observe(
        photos=[build_photo("a", "lake", "public"), build_photo("b", "lake", "public") | {"gone": True}]
    )
    assert service.post("/v1/overview", account=ACCOUNT)["accounts"][0]["photos"] == {"public": 1}
