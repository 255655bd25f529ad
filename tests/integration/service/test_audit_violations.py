"""Accepting one finding does not hide other rule violations or exclusions."""

import pytest

from tests.integration.service.test_exposure import FRIENDS, GROUPS, build_history, build_photo, get_findings
from tests.support.service import ACCOUNT

SUBJECTS = ["group:fam", "group:work", "friends", "public"]


def set_rule(service, expression, topic="zorblat"):
    service.post("/v1/profile/change", topics={topic: {"rules": {"view": expression}}})


def mark_fine(service, photo_id, fine=True):
    service.post("/v1/audit/fine", account=ACCOUNT, photo=photo_id, fine=fine)


def get_violation_ids(service):
    return {photo_id for photo_id, finding in get_findings(service).items() if finding["breaks_rule"]}


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ("Family, Best Friends", {"group:work", "friends", "public"}),
        ("Family except Relatives", {"group:work", "friends", "public"}),
        ("Friends except Relatives", {"public"}),
        ("Public except Relatives", {"public"}),
        ("Best Friends", {"friends", "public"}),
    ],
)
def test_an_unmapped_relationship_does_not_hide_a_violation(service, expression, expected):
    photos = [build_photo(subject, "zorblat", subject) for subject in SUBJECTS]
    service.observe(friends=FRIENDS, groups=GROUPS, photos=photos)
    set_rule(service, expression)
    assert get_violation_ids(service) == expected


def test_acceptance_covers_only_the_violations_at_that_time(service):
    service.observe(**build_history(build_photo("desk", "zorblat quuxle", "group:work")))
    mark_fine(service, "desk")
    set_rule(service, "Family")
    assert get_violation_ids(service) == {"desk"}
    assert service.poll_until_ready("/v1/audit")["fine"] == 0

    mark_fine(service, "desk")
    assert get_violation_ids(service) == set()
    assert service.poll_until_ready("/v1/audit")["fine"] == 1

    set_rule(service, "Family", topic="quuxle")
    assert "quuxle" in get_findings(service)["desk"]["reason"]
    mark_fine(service, "desk")
    set_rule(service, "Only me")
    assert "zorblat" in get_findings(service)["desk"]["reason"]


def test_acceptance_is_per_photo_and_reversible(service):
    service.observe(
        **build_history(build_photo("one", "zorblat", "public"), build_photo("two", "zorblat", "public"))
    )
    set_rule(service, "Family")
    mark_fine(service, "one")
    assert get_violation_ids(service) == {"two"}
    mark_fine(service, "one", fine=False)
    assert get_violation_ids(service) == {"one", "two"}


@pytest.mark.parametrize(
    ("fine_tags", "other_tags"),
    [("kids birthday", "kids birthday"), ("baby", "toddler"), ("lena garden", "max garden")],
)
def test_accepting_a_photo_of_a_child_hides_no_other(service, fine_tags, other_tags):
    family_photos = [
        build_photo(f"{tags} {index}", tags, "group:fam")
        for tags in (fine_tags, other_tags)
        for index in range(4)
    ]
    wide_photos = [build_photo("fine", fine_tags, "public"), build_photo("other", other_tags, "public")]
    service.observe(**build_history(*family_photos, *wide_photos))
    threshold = get_findings(service)["other"]["chance"] - 0.001
    mark_fine(service, "fine")
    assert list(get_findings(service, least=threshold)) == ["other"]


def test_accepting_a_photo_clears_a_harmless_one_with_the_same_terms(service):
    family_photos = [build_photo(f"garden{index}", "garden", "group:fam") for index in range(8)]
    service.observe(
        **build_history(
            *family_photos, build_photo("one", "garden", "public"), build_photo("two", "garden", "public")
        )
    )
    threshold = get_findings(service, least=0, limit=999)["two"]["chance"] - 0.001
    mark_fine(service, "one")
    assert "two" not in get_findings(service, least=threshold, limit=999)


def test_a_photo_that_an_excluded_person_can_open_is_a_finding(service):
    photos = [build_photo(subject, "sunset", subject) for subject in SUBJECTS]
    denied_photo = build_photo("denied", "sunset", "friends", ["person:cal"])
    service.observe(friends=FRIENDS, groups=GROUPS, photos=[*photos, denied_photo])
    assert get_findings(service, least=1) == {}
    service.observe(friends=[{"id": "cal", "excluded": True}])
    assert {photo_id: finding["reason"] for photo_id, finding in get_findings(service, least=1).items()} == (
        dict.fromkeys(["group:work", "friends", "public"], "It is open to Cal, whom you keep out.")
    )
    mark_fine(service, "friends")
    assert "friends" not in get_findings(service)
    service.observe(friends=[{"id": "dev", "excluded": True}])
    assert get_findings(service)["friends"]["reason"] == "It is open to Dev, whom you keep out."
