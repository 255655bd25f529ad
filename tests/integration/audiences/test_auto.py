"""The default `auto` method of audience suggestion."""

import random

import pytest

from tests.support.account_builder import SCENERY, AccountBuilder, create_rule, needs_model
from whosees.recommenders.audiences.pipeline import METHODS

PUBLIC, FAMILY, WORK = create_rule("public"), create_rule("group:fam"), create_rule("group:work")


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("tags", [[], ["", " ", "#"], ["xkqj", "zqxv"], ["baby"]])
def test_no_method_suggests_public_without_evidence(service, method, tags):
    response = AccountBuilder(service).suggest_audience(*tags, method=method)
    assert response["access"]["view"] != PUBLIC
    assert response["choices"][0]["access"] == response["access"]
    assert response["reasons"] and "public" in [entry["subject"] for entry in response["subjects"]]
    assert service.post("/v1/status")["accounts"] == []


def test_cold_start_uses_tag_semantics(builder):
    assert builder.suggest_view_rule("sunset", "lake") == PUBLIC
    assert builder.suggest_view_rule("grandma") == FAMILY
    assert builder.suggest_view_rule("passport") == create_rule()
    assert builder.suggest_view_rule(text="We won at #ChessClub") == create_rule("group:club")
    assert (
        builder.suggest_audience("grandma")["unsure"]
        and not builder.suggest_audience("sunset", "lake")["unsure"]
    )


def test_harmless_tags_do_not_outweigh_a_sensitive_tag(builder):
    assert builder.suggest_view_rule("baby", *SCENERY) != PUBLIC
    builder.add_photos(SCENERY, "public", count=40)
    builder.add_photos(["zqxv"], "group:work", count=3)
    assert builder.suggest_view_rule("nude", *SCENERY) == create_rule()
    assert builder.suggest_view_rule("zqxv", *SCENERY) == WORK


def test_an_exception_that_narrows_the_suggestion_is_given_as_the_reason(builder):
    builder.add_photos(["family", "birthday"], "group:fam")
    builder.add_photos(["family", "kids"], "group:fam")
    builder.add_photos(["birthday", "kids"], "group:fam")
    builder.add_photos(["family", "birthday", "kids"])
    response = builder.suggest_audience("family", "birthday", "kids")
    assert response["access"]["view"] == create_rule()
    assert response["reasons"][0] == "Your last photo tagged “family” stayed with you alone."


def test_the_reason_counts_the_photos(builder):
    builder.add_photos(["school play"], "group:work")
    builder.add_photos(["school play"], "group:fam", count=6)
    builder.add_photos(["sunset"], "public", count=4)
    assert (
        builder.suggest_audience("school play")["reasons"][0]
        == "Your last 6 photos tagged “school play” went to Family."
    )
    assert (
        builder.suggest_audience(text="A sunset")["reasons"][0]
        == "Your last 4 photos tagged “sunset” were public."
    )
    builder.add_photos(["school play"], "group:work")
    assert (
        builder.suggest_audience("#SchoolPlay")["reasons"][0]
        == "6 of your last 8 photos tagged “#SchoolPlay” went to Family."
    )


@pytest.mark.parametrize(
    "fields",
    [
        {"tags": ["運動会"]},
        {"tags": ["Fête"]},
        {"text": "今日は運動会でした"},
        {"text": "आज परिवार"},
        {"alt": "A regatta"},
        {"album": "2019"},
        {"file_name": "regatta_0042.JPG"},
        {"keywords": ["regatta"]},
        {"people": ["bea"]},
    ],
)
def test_every_photo_field_is_evidence(builder, fields):
    fields = {"tags": [], **fields}
    tags = fields.pop("tags")
    builder.add_photos(tags, "group:fam", count=3, **fields)
    builder.add_photos(["zqxv"], "group:work", count=6)
    assert builder.suggest_view_rule(*tags, **fields) == FAMILY


@needs_model
def test_an_unseen_tag_inherits_from_similar_tags(builder):
    for tags, group in (
        (["kayak", "canoe"], "club"),
        (["laptop", "server"], "work"),
        (["pasta", "pizza"], "fam"),
    ):
        builder.add_photos(tags, f"group:{group}", count=4)
    assert builder.suggest_view_rule("kayaking") == create_rule("group:club")
    assert builder.suggest_view_rule("computers") == WORK


def test_the_usual_audience_tracks_recent_history(builder):
    for tag in ("lake", "portrait", "dinner", "kids"):
        builder.add_photos([tag], "public", count=50)
    assert builder.suggest_view_rule("selfie", "party") == builder.suggest_view_rule() == PUBLIC
    builder.add_photos(["lake"], "group:fam", count=6)
    assert builder.suggest_view_rule("lake") == builder.suggest_view_rule() == FAMILY


def test_recency_uses_posted_at_not_insertion_order(builder):
    builder.add_photos(["kids"], "group:fam", count=8, posted_at="2026-06-01T10:00:00Z")
    builder.add_photos(["kids"], "group:work", count=8, posted_at="2019-06-01T10:00:00Z")
    assert builder.suggest_view_rule("kids") == FAMILY


def test_a_deny_is_learned(builder):
    builder.add_photos(["party"], "friends", deny=["group:work"], count=4)
    assert builder.suggest_view_rule("party") == create_rule("friends", deny=["group:work"])
    builder.add_photos(["lake"], "public", deny=["person:ed"], count=4)
    assert builder.suggest_view_rule("lake") == create_rule("public", deny=["person:ed"])


def test_a_group_name_tag_overrides_neither_tag_history_nor_the_usual_deny(builder):
    builder.add_photos(["zqxv"], "friends", deny=["person:ed"], count=4)
    assert builder.suggest_view_rule("zqxv", "work") == create_rule("friends", deny=["person:ed"])
    assert builder.suggest_view_rule("chess club") == create_rule("group:club", deny=["person:ed"])


def test_person_subjects_are_learned(builder):
    for other in ("cy", "di", "ed") * 3:
        builder.add_photos(["zqxv"], "person:bea", f"person:{other}")
    assert builder.suggest_view_rule("zqxv") == create_rule("person:bea")
    assert builder.suggest_audience("zqxv")["subjects"][0]["subject"] == "person:bea"


def test_caution_sets_the_decision_threshold(builder, service):
    for allow in ("public", "public", "group:fam") * 10:
        builder.add_photos(["zqxv"], allow)
    assert builder.suggest_view_rule("zqxv") == FAMILY
    service.post("/v1/profile/change", caution=1)
    assert builder.suggest_view_rule("zqxv") == PUBLIC


def test_each_operation_is_learned_and_never_wider_than_viewing(builder):
    builder.add_photos(
        ["lake"],
        "public",
        count=4,
        other_access={"comment": create_rule("public"), "download": create_rule()},
    )
    builder.add_photos(["kids"], "group:fam", count=4)
    assert builder.suggest_audience("lake")["access"] == {
        "view": PUBLIC,
        "comment": PUBLIC,
        "download": create_rule(),
    }
    assert builder.suggest_audience("kids")["access"] == {
        "view": FAMILY,
        "comment": FAMILY,
        "download": create_rule(),
    }


def test_a_stored_photo_is_excluded_from_its_own_evidence(builder):
    builder.add_photos(["baby"], "public")
    assert builder.suggest_audience("baby", id="p0") == AccountBuilder(builder.service, "other").observe(
        groups=list(builder.service.get_stored("groups").values())
    ).suggest_audience("baby")


def test_incremental_fit_equals_a_full_refit(builder, service):
    rng = random.Random(0)
    for index in range(140):
        builder.add_photos(
            rng.sample([*SCENERY, "kids", "office"], 2), rng.choice(["public", "group:fam", "friends"])
        )
        if index % 9 == 0:
            builder.suggest_audience("lake")
    builder.observe(photos=[{"id": "p3", "tags": ["kids"]}, {"id": "p130", "access": {"view": WORK}}])
    incremental = builder.suggest_audience("kids", "lake")["subjects"]
    service.store.get_account(builder.account).cache.invalidate()
    rebuilt = builder.suggest_audience("kids", "lake")["subjects"]
    assert [entry["probability"] for entry in incremental] == pytest.approx(
        [entry["probability"] for entry in rebuilt], abs=1e-4
    )


def test_a_forgotten_photo_has_no_effect(builder):
    before = builder.suggest_audience("lake")
    builder.add_photos(["lake"], "group:work")
    assert builder.suggest_view_rule("lake") == WORK
    builder.post("/v1/forget", photo="p0")
    assert builder.suggest_audience("lake") == before


def test_topic_sensitivity_applies_at_cold_start_and_over_the_usual_audience(builder):
    assert (
        builder.suggest_view_rule("horse")
        == builder.suggest_view_rule("truck")
        == PUBLIC
        != builder.suggest_view_rule("wine")
    )
    builder.set_topics(animal={"sensitivity": 10}, Vehicle={"sensitivity": 8}, alcohol={"sensitivity": 1})
    assert PUBLIC not in (builder.suggest_view_rule("giraffe"), builder.suggest_view_rule("truck"))
    assert builder.suggest_view_rule("wine") == PUBLIC
    builder.add_photos(["lake"], "public", count=60)
    assert builder.suggest_view_rule("giraffe", "lake") != PUBLIC


@pytest.mark.parametrize("method", ["auto", "probability", "clusters"])
def test_an_explicit_rule_overrides_history(builder, method):
    builder.add_photos(["beer"], "public", count=30)
    builder.add_photos(["dog"], "group:fam", count=30)
    builder.set_topics(
        alcohol={"rules": {"view": "Friends except Colleagues"}}, pet={"rules": {"view": "Public"}}
    )
    assert builder.suggest_view_rule("beer", method=method) == create_rule("friends", deny=["group:work"])
    assert builder.suggest_view_rule("dog", method=method) == PUBLIC
    assert builder.suggest_view_rule("dog", "beer", method=method) == create_rule(
        "friends", deny=["group:work"]
    )


def test_a_rule_for_a_harmless_topic_does_not_widen_a_sensitive_photo(builder):
    builder.set_topics(pet={"rules": {"view": "Public"}})
    assert builder.suggest_view_rule("dog", "baby") == FAMILY


def test_only_topic_sensitivity_transfers_between_accounts(builder, service):
    other = AccountBuilder(service, "other.example/ada")
    before = other.suggest_audience("squirrel")
    for _ in range(15):
        builder.add_photos(["deer", "owl", "secretword"], "group:club", people=["bea"])
        builder.add_photos(["lake"], "public")
    builder.set_topics(alcohol={"rules": {"view": "Chess club"}})
    response = other.suggest_audience("squirrel")
    assert before["access"]["view"] == PUBLIC != response["access"]["view"]
    assert "On your other sites, you are careful with the topic animal." in response["reasons"]
    response_text = str(
        [other.suggest_audience(tag, method=method) for method in METHODS for tag in ("dog", "beer")]
    ).lower()
    assert not any(word in response_text for word in ("hamster", "secretword", "chess", "club", "bea"))
    builder.post("/v1/forget")
    assert other.suggest_audience("squirrel") == before


def test_cards_adjust_the_prior(builder, service):
    cards = {str(index): {"whosees_card": 1, "topics": {}, "tags": {"Bridge": 9}} for index in range(4)}
    assert builder.suggest_view_rule("bridge") == PUBLIC
    service.post("/v1/profile/change", cards=cards)
    assert builder.suggest_view_rule("bridge") != PUBLIC
    service.post("/v1/profile/change", cards=dict.fromkeys(cards))
    assert builder.suggest_view_rule("bridge") == PUBLIC


def test_evaluation_uses_only_earlier_photos(builder):
    assert builder.post("/v1/evaluate/audiences")["note"]
    for index in range(12):
        builder.add_photos([f"tag{index % 2}"], ["group:fam", "group:work"][index % 2])
    builder.add_photos(["tag0"], "group:club")
    scores = {entry["method"]: entry for entry in builder.post("/v1/evaluate/audiences", photos=5)["scores"]}
    assert (scores["auto"]["exact"], scores["auto"]["over_shared"]) == (80, 20)
    assert scores["last audience"]["exact"] == 0
    assert set(METHODS) < set(scores)


def test_a_deleted_photo_is_not_suggested_for_a_friend(builder):
    builder.add_photos(["zqxv"], "person:bea", count=3)
    builder.observe(photos=[{"id": "p0", "gone": True}])
    photos = builder.post("/v1/suggest/photos", friend={"id": "di"})["photos"]
    assert sorted(photo["id"] for photo in photos) == ["p1", "p2"]
