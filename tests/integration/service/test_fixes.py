"""The daemon's part in fixing a photo: the suggested rule, the decision on the site's state, and undo."""

import json
import random

import pytest

from tests.support.account_builder import FRIENDS, GROUPS, AccountBuilder, create_rule
from tests.support.embeddings import create_embedding
from tests.support.service import ACCOUNT, Service
from whosees.errors import BadInputError
from whosees.recommenders.exposure.approvals import count_reviewed_photos
from whosees.store.store import Store

PUBLIC, FAMILY, WORK = create_rule("public"), create_rule("group:fam"), create_rule("group:work")
NARROW = {"type": "narrow", "photo": "x", "rule": FAMILY}
EXCLUDE = {"type": "exclude", "photo": "x", "friend": "bea"}
UNDO = {"type": "undo", "photo": "x"}
SITE = {"operations": ["view"]}


@pytest.fixture
def builder(service):
    photo = {"id": "x", "tags": ["kids"], "text": "Bath time", "access": {"view": PUBLIC}}
    return AccountBuilder(service).observe(friends=FRIENDS, groups=GROUPS, photos=[photo], expresses=SITE)


def post_step(builder, step, task, rule, **fields):
    photos = [{"id": "x", "access": {"view": rule}}]
    return builder.post(f"/v1/fixes/{step}", task=task, photos=photos, **fields)


def run_task(builder, task, site_rule):
    """Return the outcome of `task` and the final rule, on a site that has `site_rule` and obeys."""
    prepared = post_step(builder, "prepare", task, site_rule)
    if "outcome" in prepared:
        return prepared["outcome"], site_rule
    rule = prepared["access"]["view"]
    return post_step(builder, "record", task, rule)["outcome"], rule


def list_fixes(builder):
    return [(fix["before"], fix["is_confirmed"]) for fix in builder.post("/v1/fixes")["fixes"]]


def get_suggested_fixes(builder):
    findings = builder.service.poll_until_ready("/v1/audit", suggest=True)["findings"]
    return {finding["photo"]["id"]: finding["fix"] for finding in findings}


def test_suggestion_follows_similar_photos_and_exclusions(builder):
    builder.add_photos(["kids"], "group:fam", count=12)
    builder.add_photos(["office"], "group:work", count=20)
    builder.add_photos(["sunset"], "public", count=12)
    assert get_suggested_fixes(builder)["x"] == {"operation": "view", "rule": FAMILY, "label": "Family"}
    builder.post("/v1/exclusions/change", friend="cy", excluded=True)
    fixes = get_suggested_fixes(builder)
    assert fixes["x"]["label"] == fixes["p0"]["label"] == "Family, except Cy"


def test_suggestion_obeys_rule(builder):
    builder.set_topics(kids={"sensitivity": 8, "rules": {"view": "Work"}})
    assert get_suggested_fixes(builder)["x"]["rule"] == WORK


def test_suggestion_is_expressible_on_site(builder):
    builder.add_photos(["kids"], "group:fam", count=12)
    builder.observe(expresses={"operations": ["view"], "allow": ["public", "person"], "deny": []})
    assert get_suggested_fixes(builder)["x"]["rule"] == create_rule("person:bea", "person:cy")
    builder.observe(expresses={"operations": []})
    assert get_suggested_fixes(builder)["x"] is None


def test_fix_and_undo_survive_restart(home):
    with Store(home) as store:
        builder = AccountBuilder(Service.from_store(store))
        builder.observe(friends=FRIENDS, groups=GROUPS, photos=[{"id": "x", "text": "Bath time"}])
        builder.observe(settings={"paused": True})
        assert run_task(builder, NARROW, PUBLIC) == ("done", FAMILY)
        assert run_task(builder, EXCLUDE, FAMILY) == ("done", create_rule("group:fam", deny=["person:bea"]))
    with Store(home) as store:
        builder = AccountBuilder(Service.from_store(store))
        assert list_fixes(builder) == [("Family", True)]
        assert run_task(builder, UNDO, create_rule("group:fam", deny=["person:bea"])) == ("done", FAMILY)
        assert run_task(builder, UNDO, FAMILY) == ("done", PUBLIC)
        assert list_fixes(builder) == []
        assert builder.service.get_stored("photos")["x"]["text"] == "Bath time"


@pytest.mark.parametrize(
    ("site_rule", "outcome"),
    [(WORK, "changed"), (create_rule(), "already"), (create_rule("public", deny=["person:cy"]), "changed")],
)
def test_stale_stored_rule_never_widens(builder, site_rule, outcome):
    assert run_task(builder, NARROW, site_rule) == (outcome, site_rule)
    assert builder.service.get_stored("photos")["x"]["access"]["view"] == site_rule


def test_unread_or_deleted_photo_is_not_written(builder):
    assert builder.post("/v1/fixes/prepare", task=NARROW, photos=[{"id": "x"}]) == {"outcome": "unknown"}
    deleted = [{"id": "x", "gone": True}]
    assert builder.post("/v1/fixes/prepare", task=NARROW, photos=deleted) == {"outcome": "gone"}


def test_undo_keeps_later_change(builder):
    run_task(builder, NARROW, PUBLIC)
    assert run_task(builder, UNDO, WORK) == ("changed", WORK)
    assert list_fixes(builder) == []


def test_interrupted_fix_can_be_undone(builder):
    post_step(builder, "prepare", NARROW, PUBLIC)
    assert post_step(builder, "record", NARROW, PUBLIC, is_pending=True) == {"outcome": "unknown"}
    assert list_fixes(builder) == [("Public", False)]
    assert run_task(builder, UNDO, FAMILY) == ("done", PUBLIC)


@pytest.mark.parametrize(
    ("stored_rule", "outcome", "fix_count"),
    [(PUBLIC, "refused", 0), (WORK, "different", 1), (create_rule("person:bea", "person:cy"), "done", 1)],
)
def test_outcome_comes_from_read_back(builder, stored_rule, outcome, fix_count):
    post_step(builder, "prepare", NARROW, PUBLIC)
    assert post_step(builder, "record", NARROW, stored_rule) == {"outcome": outcome}
    assert len(list_fixes(builder)) == fix_count


def test_forgetting_friend_erases_them_from_fixes(builder):
    before = create_rule("friends", deny=["person:ed"])
    _, after = run_task(builder, NARROW, before)
    builder.post("/v1/exclusions/change", friend="ed", excluded=False)
    builder.post("/v1/forget", friend="ed")
    assert "person:ed" not in json.dumps(builder.service.post("/v1/export"))
    assert run_task(builder, UNDO, after) == ("unsupported", after)


def test_page_cannot_store_fixes(builder):
    fix = {"operation": "view", "before": PUBLIC, "after": FAMILY, "at": "2026-07-04T10:00:00Z"}
    with pytest.raises(BadInputError, match="A page cannot"):
        builder.service.post("/v1/collect", account=ACCOUNT, photos=[{"id": "x", "fixes": [fix]}])


def test_exposed_photos_include_uncertain_ones(builder):
    builder.observe(groups=[{"id": "part", "members": ["di"]}], photos=[{"id": "unknown"}])
    for subject in ("group:fam", "group:part", "group:work"):
        builder.add_photos([], subject)
    builder.add_photos([], "friends", deny=["person:bea"])
    response = builder.post("/v1/fixes/exposed", friend="bea")
    assert sorted(response.pop("photos")) == ["p0", "p1", "unknown", "x"]
    assert response == {"public_count": 1, "unknown_count": 1}


def list_viewers(rule):
    members = {f"group:{group['id']}": set(group["members"]) for group in GROUPS}
    members["friends"] = {friend["id"] for friend in FRIENDS}
    members["public"] = members["friends"] | {"stranger"}
    allowed, denied = (
        set().union(*(members.get(subject) or {subject.removeprefix("person:")} for subject in rule[key]))
        for key in ("allow", "deny")
    )
    return allowed - denied


@pytest.mark.parametrize("deny_kinds", [["group", "person"], []])
def test_no_task_adds_viewer(builder, deny_kinds):
    builder.observe(expresses={**SITE, "deny": deny_kinds})
    rng = random.Random(0)
    subjects = ["group:fam", "group:work", "group:club", "person:bea", "person:di", "person:ed"]

    def draw_rule():
        allow = rng.sample([*subjects, "friends", "public"], rng.randint(1, 2))
        return create_rule(*allow, deny=rng.sample(subjects, rng.randint(0, 1)))

    for _ in range(60):
        before = draw_rule()
        _, narrowed = run_task(builder, {**NARROW, "rule": draw_rule()}, before)
        assert list_viewers(narrowed) <= list_viewers(before)
        _, without_bea = run_task(builder, EXCLUDE, before)
        assert list_viewers(without_bea) - {"stranger"} == list_viewers(before) - {"bea", "stranger"}


def test_exclusion_does_not_count_as_review(builder):
    builder.observe(photos=[{"id": "x", "embedding": create_embedding("a bank card")}])
    builder.add_photos(["kids"], "friends", count=12)
    assert "x" in get_suggested_fixes(builder)
    outcome, rule = run_task(builder, EXCLUDE, PUBLIC)
    assert (outcome, rule["allow"]) == ("done", ["friends"])
    assert "x" in get_suggested_fixes(builder)
    assert count_reviewed_photos(builder.service.store.get_account(ACCOUNT)) == 0
    run_task(builder, {**NARROW, "rule": create_rule()}, rule)
    assert "x" not in get_suggested_fixes(builder)
    assert count_reviewed_photos(builder.service.store.get_account(ACCOUNT)) == 1
