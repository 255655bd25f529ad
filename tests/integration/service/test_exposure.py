import json
import random

import pytest

from tests.support.service import ACCOUNT
from whosees.errors import BadInputError

FRIENDS = [{"id": name.lower(), "name": name} for name in ("Bea", "Cal", "Dev")]
GROUPS = [
    {"id": "fam", "name": "Family", "members": ["bea"], "complete": True},
    {"id": "work", "name": "Work", "members": ["bea", "cal"], "complete": True},
]


def build_photo(id_, tags, allow, deny=()):
    return {"id": id_, "tags": tags.split(), "access": {"view": {"allow": allow.split(), "deny": [*deny]}}}


def build_history(*extra_photos):
    family_photos = [build_photo(f"home{index}", "kids birthday", "group:fam") for index in range(25)]
    public_photos = [build_photo(f"view{index}", "sunset landscape", "public") for index in range(25)]
    friends_photos = [build_photo(f"out{index}", "concert stage", "friends") for index in range(25)]
    return {
        "friends": FRIENDS,
        "groups": GROUPS,
        "photos": [*family_photos, *public_photos, *friends_photos, *extra_photos],
    }


def get_findings(service, **request):
    return {
        entry["photo"]["id"]: entry for entry in service.poll_until_ready("/v1/audit", **request)["findings"]
    }


def test_audit_ranks_photos_wider_than_the_history_by_severity(service):
    service.observe(
        **build_history(
            build_photo("wide", "kids birthday", "friends"), build_photo("open", "kids", "public")
        )
    )
    findings = get_findings(service)
    assert list(findings) == ["open", "wide"]
    assert findings["open"]["reason"] == "None of your 26 other photos with “kids” is public."
    assert (
        findings["wide"]["reason"]
        == "All your 25 other photos with “birthday” went to fewer than all your friends."
    )


def test_an_all_public_history_has_no_findings(service):
    service.observe(photos=[build_photo(str(index), "kids birthday", "public") for index in range(60)])
    assert get_findings(service) == {}


def test_rule_violations_rank_before_history_outliers(service):
    service.observe(
        **build_history(build_photo("open", "kids", "public"), build_photo("desk", "zorblat", "group:work"))
    )
    service.post("/v1/profile/change", topics={"zorblat": {"rules": {"view": "Family"}}})
    findings = get_findings(service)
    assert list(findings) == ["desk", "open"]
    assert findings["desk"]["breaks_rule"] and "Family" in findings["desk"]["reason"]


def test_an_accepted_finding_persists_and_trains_until_the_audience_changes(service):
    identical_photos = [build_photo(id_, "kids birthday", "friends") for id_ in ("one", "two")]
    service.observe(**build_history(*identical_photos))
    before = get_findings(service, least=0)
    service.post("/v1/audit/fine", account=ACCOUNT, photo="one")
    service.observe(photos=identical_photos)
    after = get_findings(service, least=0)
    assert "one" not in after
    assert after["two"]["chance"] < before["two"]["chance"] - 0.1
    service.observe(photos=[build_photo("one", "kids birthday", "public")])
    assert "one" in get_findings(service)
    with pytest.raises(BadInputError):
        service.post("/v1/audit/fine", account=ACCOUNT)


def test_accepting_a_misfiled_friend_hides_it_and_two_hide_similar_ones(service):
    communities = {name: [f"{name}{index}" for index in range(40)] for name in "ab"}
    misfiled_ids = ["b0", "b1", "b2"]
    service.observe(
        friends=[{"id": id_, "mutuals": ids} for ids in communities.values() for id_ in ids],
        groups=[
            {"id": "a", "members": communities["a"] + misfiled_ids},
            {"id": "b", "members": communities["b"][3:]},
        ],
    )

    def get_misfiled_ids():
        return {
            entry["id"] for entry in service.poll_until_ready("/v1/groups/misfiled", wait=False)["friends"]
        }

    assert get_misfiled_ids() == set(misfiled_ids)
    service.post("/v1/audit/fine", account=ACCOUNT, friend="b0")
    assert get_misfiled_ids() == {"b1", "b2"}
    service.post("/v1/audit/fine", account=ACCOUNT, friend="b1")
    assert get_misfiled_ids() == set()


def test_view_as_agrees_with_who_may(service):
    rng = random.Random(0)
    subjects = ["public", "friends", "group:fam", "group:work", "group:old", "person:cal", "person:dev"]
    photos = [
        build_photo(
            str(index), "x", " ".join(rng.sample(subjects, index % 3)), rng.sample(subjects[2:], index % 2)
        )
        for index in range(120)
    ]
    deleted_group = {"id": "old", "members": ["dev"], "gone": True}
    service.observe(friends=FRIENDS, groups=[*GROUPS, deleted_group], photos=photos)
    viewers = {
        photo["id"]: service.post("/v1/who-may", account=ACCOUNT, photo=photo["id"]) for photo in photos
    }
    for friend in ("bea", "cal", "dev", None):
        visible_ids = {
            entry["photo"]["id"]
            for entry in service.poll_until_ready("/v1/view-as", friend=friend, limit=999)["photos"]
        }
        assert visible_ids == {
            photo_id
            for photo_id, access in viewers.items()
            if (friend in access["friends"] if friend else access["public"])
        }


def test_view_as_gives_reasons_and_counts_unknown_audiences_separately(service):
    photos = [
        build_photo("a", "passport", "group:work", ["group:fam"]),
        build_photo("b", "lake", "person:cal"),
        {"id": "c"},
    ]
    service.observe(friends=FRIENDS, groups=GROUPS, photos=photos)
    cal = service.poll_until_ready("/v1/view-as", friend="cal")
    assert [(entry["sensitive"], entry["why"]) for entry in cal["photos"]] == [
        (True, "They are in Work."),
        (False, "You shared it with them by name."),
    ]
    bea = service.poll_until_ready("/v1/view-as", friend="bea", hidden=True)
    assert (bea["visible"], bea["hidden"], bea["unknown"]) == (0, 2, 1)
    assert [entry["why"] for entry in bea["photos"]] == ["You kept out Family.", "It is for Cal."]


def test_group_counts_are_omitted_without_later_members_see(service):
    service.observe(**build_history())
    groups = service.poll_until_ready("/v1/view-as/groups")["groups"]
    assert groups == {"fam": {"photos": 75, "sensitive": 25}, "work": {"photos": 50, "sensitive": 0}}
    service.observe(expresses={"later_members_see": False})
    assert service.poll_until_ready("/v1/view-as/groups")["groups"] == {}
    assert "when you posted it" in service.poll_until_ready("/v1/view-as", friend="bea")["notes"][0]


def test_audit_and_view_as_commands_print_results(cli, daemon):
    daemon.observe(**build_history(build_photo("open", "kids", "public")))
    assert "#kids [open]\n  Public. None of your 25" in cli("audit").stdout
    cli("audit", "--fine", "open")
    assert json.loads(cli("audit", "--json").stdout)["found"] == 0
    assert cli("view-as", "Cal").stdout.startswith("Cal can open 51 photos, 1 of them sensitive.")
    assert cli("view-as", "Zed").exit_code == 4
