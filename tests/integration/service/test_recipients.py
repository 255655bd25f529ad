"""On a site that stores a group audience as its members, the members are learned as the group."""

import pytest

from tests.support.service import ACCOUNT

GROUPS = {"family": ["bea", "cal"], "cousins": ["bea", "cal", "dee"], "work": ["sam", "tom"], "one": ["uma"]}


@pytest.fixture(autouse=True)
def _observe_groups(service):
    groups = [{"id": id_, "members": members, "complete": True} for id_, members in GROUPS.items()]
    service.observe(expresses={"expands_groups": True}, groups=groups)


def observe_recipients(service, *recipients):
    access = {"view": {"allow": [f"person:{id_}" for id_ in recipients]}}
    service.observe(photos=[{"id": "photo", "access": access}])
    return service.get_stored("photos")["photo"]["access"]["view"]["allow"]


@pytest.mark.parametrize(
    ("recipients", "expected"),
    [
        (["cal", "bea"], ["group:family"]),
        (["bea", "cal", "dee"], ["group:cousins"]),
        (["bea", "cal", "sam", "tom", "zoe"], ["group:family", "group:work", "person:zoe"]),
        (["bea", "sam"], ["person:bea", "person:sam"]),
        (["uma"], ["person:uma"]),
        ([], []),
    ],
)
def test_whole_groups_replace_their_members(service, recipients, expected):
    assert observe_recipients(service, *recipients) == expected


def test_recipients_are_matched_by_alias(service):
    service.observe(friends=[{"id": "sam", "aliases": ["id:5"]}])
    assert observe_recipients(service, "id:5", "tom") == ["group:work"]


def test_group_is_kept_after_a_membership_change_until_it_is_deleted(service):
    observe_recipients(service, "sam", "tom")
    service.observe(groups=[{"id": "work", "members": ["sam", "zoe"], "complete": True}])
    assert observe_recipients(service, "sam", "tom") == ["group:work"]
    service.observe(groups=[{"id": "work", "gone": True}])
    assert observe_recipients(service, "sam", "tom") == ["person:sam", "person:tom"]


def test_partly_known_group_is_not_recognized(service):
    service.observe(groups=[{"id": "club", "members": ["yan", "zoe"]}])
    assert observe_recipients(service, "yan", "zoe") == ["person:yan", "person:zoe"]


def test_other_sites_keep_their_recipients(service):
    service.observe(expresses={"expands_groups": False})
    assert observe_recipients(service, "sam", "tom") == ["person:sam", "person:tom"]


def replace_tom_by_zoe(service):
    """Post to Work as Sam and Tom, and then make its members Sam and Zoe."""
    observe_recipients(service, "sam", "tom")
    service.observe(groups=[{"id": "work", "name": "Work", "members": ["sam", "zoe"], "complete": True}])


def list_viewers(service, account=ACCOUNT):
    return [
        id_
        for id_ in sorted(service.get_stored("friends", account))
        if service.poll_until_ready("/v1/view-as", account, friend=id_)["visible"]
    ]


def test_viewers_are_the_recipients_after_a_membership_change(service):
    replace_tom_by_zoe(service)
    service.observe(photos=[{"id": "photo", "text": "Edited"}])
    assert list_viewers(service) == ["sam", "tom"]
    for friend, expected in (("tom", ["photo"]), ("zoe", [])):
        assert service.post("/v1/fixes/exposed", account=ACCOUNT, friend=friend)["photos"] == expected
    service.observe(groups=[{"id": "work", "gone": True}])
    assert list_viewers(service) == ["sam", "tom"]


def test_summary_names_the_group_only_while_its_members_are_the_recipients(service):
    replace_tom_by_zoe(service)
    for members, expected in ((["sam", "zoe"], "Person sam and Person tom"), (["sam", "tom"], "Work")):
        service.observe(groups=[{"id": "work", "members": members, "complete": True}])
        (summary,) = service.post("/v1/photos", account=ACCOUNT, photos=["photo"])["photos"]
        assert summary["audience"] == expected


@pytest.mark.parametrize(("excluded_id", "expected_count"), [("tom", 1), ("zoe", 0)])
def test_audit_finds_an_excluded_recipient_and_no_later_member(service, excluded_id, expected_count):
    replace_tom_by_zoe(service)
    service.observe(friends=[{"id": excluded_id, "excluded": True}])
    assert service.poll_until_ready("/v1/audit")["found"] == expected_count


def test_audit_finds_a_recipient_who_has_left_the_group_of_a_rule(service):
    replace_tom_by_zoe(service)
    service.observe(photos=[{"id": "photo", "tags": ["zorblat"]}])
    service.post("/v1/profile/change", topics={"zorblat": {"rules": {"view": "Work"}}})
    assert [finding["breaks_rule"] for finding in service.poll_until_ready("/v1/audit")["findings"]] == [True]


def test_recipients_survive_an_export_and_lose_a_forgotten_friend(service):
    replace_tom_by_zoe(service)
    for observation in service.post("/v1/export")["observations"]:
        service.observe(**{**observation, "account": "copy"})
    assert list_viewers(service, "copy") == ["sam", "tom"]
    service.post("/v1/forget", account=ACCOUNT, friend="tom")
    assert service.get_stored("photos")["photo"]["recipients"] == ["sam"]


def test_another_rule_discards_the_recipients(service):
    replace_tom_by_zoe(service)
    observe_recipients(service, "uma")
    assert list_viewers(service) == ["uma"]
