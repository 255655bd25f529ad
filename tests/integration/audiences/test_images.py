"""Suggestions, the audit and search, for photos that have an embedding."""

import numpy as np
import pytest

from tests.support.account_builder import create_rule, needs_model
from tests.support.embeddings import create_embedding
from whosees.features.image_features import extract_image_features

PUBLIC, FAMILY, CLUB, ONLY_ME = (
    create_rule("public"),
    create_rule("group:fam"),
    create_rule("group:club"),
    create_rule(),
)
SCENERY = ["mountains", "a sunset", "a bridge", "flowers"]


def add_images(builder, concept_names, *allow, count=1, **fields):
    """Add `count` photos of each of `concept_names`, with no tags."""
    for name in concept_names * count:
        builder.add_photos(
            [],
            *allow,
            embedding=create_embedding(
                name, seed=len(builder.service.store.get_account(builder.account).photos) + 1
            ),
            **fields,
        )


def suggest(builder, *concept_names, tags=(), **options):
    return builder.suggest_audience(*tags, embedding=create_embedding(*concept_names), **options)


def suggest_view(builder, *concept_names, **options):
    return suggest(builder, *concept_names, **options)["access"]["view"]


def test_the_image_decides_without_words_or_history(builder):
    response = suggest(builder, "mountains")
    assert response["access"]["view"] == PUBLIC
    assert response["reasons"] == ["Looks like mountains. Photos like this one are seldom private."]
    assert suggest_view(builder, "a passport") == ONLY_ME
    assert suggest_view(builder, "a child") == FAMILY


def test_neither_words_nor_image_make_the_other_harmless(builder):
    assert suggest_view(builder, "a child", tags=["sunset", "lake", "mountain", "sky"]) != PUBLIC
    assert suggest_view(builder, "mountains", tags=["kids"]) != PUBLIC


@pytest.mark.parametrize("name", ["a blank image", "a dark image", "noise"])
def test_a_blank_image_is_no_evidence(builder, name):
    response, expected = suggest(builder, name), builder.suggest_audience()
    assert response["access"]["view"] != PUBLIC
    assert "cannot make out" in response.pop("reasons")[0]
    assert response == {key: value for key, value in expected.items() if key != "reasons"}


@pytest.mark.parametrize("value", [0, np.nan, np.inf, 60_000])
def test_an_invalid_embedding_has_no_features(value):
    features = extract_image_features([np.full(768, value, "<f2").tobytes()])
    assert not features.vectors.any() and not features.log_odds.any()


@pytest.mark.parametrize(
    ("name", "phrase"),
    [
        ("nudity", "nudity"),
        ("a child", "a child"),
        ("a letter", "a document"),
        ("a bank card", "a card"),
        ("a chat", "a screen"),
        ("a licence plate", "a licence plate"),
    ],
)
def test_flagged_content_is_pointed_out(builder, name, phrase):
    assert phrase in suggest(builder, name)["warnings"][0]
    assert not any("show" in warning for warning in suggest(builder, "mountains")["warnings"])


@pytest.mark.parametrize("count", [5, 40])
def test_a_public_habit_does_not_publish_nudity_documents_or_cards(builder, count):
    add_images(builder, [*SCENERY, "a man"], "public", count=count)
    assert suggest_view(builder, "a dog") == suggest_view(builder, "a portrait") == PUBLIC
    for name in ("nudity", "a receipt", "a bank statement", "a business card", "an identity card"):
        assert suggest_view(builder, name) != PUBLIC, name


@pytest.mark.parametrize("names", [{}, {"album": "Mobile uploads", "file_name": "IMG-20260704-WA0012.jpg"}])
def test_the_audience_follows_the_image_and_cites_similar_photos(builder, names):
    add_images(builder, ["a guitar"], "group:club", count=3, **names)
    add_images(builder, ["a dog"], "group:fam", count=3, **names)
    add_images(builder, ["a desk"], "group:work", count=8, **names)
    response = suggest(builder, "a guitar", **names)
    assert response["access"]["view"] == CLUB
    assert suggest_view(builder, "a dog", **names) == FAMILY
    assert suggest(builder, "a boat", **names)["similar_photos"] == []


def test_similar_photos_are_those_that_the_reason_counts(builder):
    builder.add_photos([], "group:club", embedding=create_embedding("a guitar"), count=3)
    add_images(builder, ["a desk"], "group:work", count=4)
    response = suggest(builder, "a guitar")
    assert response["similar_photos"] == ["p2", "p1", "p0"]
    assert "The 3 photos of yours that it most resembles went to Chess club." in response["reasons"]


def test_words_decide_when_the_images_do_not(builder):
    for _ in range(6):
        for tag, group in (("tournament", "group:club"), ("offsite", "group:work")):
            builder.add_photos(
                [tag],
                group,
                embedding=create_embedding(
                    "a man", seed=len(builder.service.store.get_account(builder.account).photos) + 1
                ),
            )
    assert suggest_view(builder, "a man", tags=["tournament"]) == CLUB


def test_a_rule_holds_for_an_image_without_words(builder):
    add_images(builder, SCENERY, "group:work", count=3)
    builder.set_topics(kids={"rules": {"view": "Family"}})
    response = suggest(builder, "a child", "a person")
    assert response["access"]["view"] == FAMILY
    assert response["reasons"][0].startswith("Your rule for kids applies, because it looks like a")


def test_a_rule_admits_nobody_whom_the_image_keeps_out(builder):
    builder.set_topics(pet={"rules": {"view": "Public"}}, travel={"rules": {"view": "Public"}})
    assert suggest_view(builder, "a dog") == PUBLIC
    assert suggest_view(builder, "a dog", "a child") != PUBLIC
    assert suggest_view(builder, "a selfie", tags=["dog"]) != PUBLIC
    assert suggest_view(builder, "a passport") == ONLY_ME


def test_similar_photos_are_a_precedent_for_more_viewers(builder):
    embedding = create_embedding("a guitar")
    add_images(builder, ["a desk"], count=6)
    builder.add_photos([], "group:club", embedding=embedding)
    assert suggest_view(builder, "a guitar", current=ONLY_ME) == ONLY_ME
    builder.add_photos([], "group:club", embedding=embedding, count=3)
    assert suggest_view(builder, "a guitar", current=ONLY_ME) == CLUB


def test_a_batch_follows_its_most_sensitive_image(builder):
    photos = [{"id": name, "embedding": create_embedding(name)} for name in ("mountains", "a passport")]
    response = builder.post("/v1/suggest/audience", photo=photos[0], other_photos=photos[1:])
    assert (response["access"]["view"], response["deciding_index"]) == (ONLY_ME, 1)
    assert "a card" in response["warnings"][0]


def test_the_audit_and_view_as_use_images(builder):
    add_images(builder, ["a bank card", "a child"], "public")
    add_images(builder, SCENERY, "public", count=5)
    builder.set_topics(kids={"rules": {"view": "Family"}})
    findings = builder.service.poll_until_ready("/v1/audit")["findings"]
    reasons = {finding["photo"]["id"]: finding["reason"] for finding in findings}
    assert reasons.keys() == {"p0", "p1"}
    assert "Looks like a bank card" in reasons["p0"] and "kids" in reasons["p1"]
    viewed = builder.service.poll_until_ready("/v1/view-as")["photos"]
    assert {entry["photo"]["id"] for entry in viewed if entry["sensitive"]} == {"p0", "p1"}


def test_the_audit_finds_a_public_photo_of_what_the_user_restricts(builder):
    add_images(builder, ["a guitar"], "public")
    for _ in range(12):
        add_images(builder, ["a guitar"], "group:club")
        add_images(builder, ["a bridge"], "public")
    findings = builder.service.poll_until_ready("/v1/audit")["findings"]
    assert [finding["photo"]["id"] for finding in findings] == ["p0"]


def test_the_evaluation_uses_images(builder):
    for index in np.random.default_rng(0).integers(3, size=40):
        add_images(
            builder,
            [["a guitar", "a dog", "a desk"][index]],
            ["group:club", "group:fam", "group:work"][index],
        )
    scores = {score["method"]: score for score in builder.post("/v1/evaluate/audiences", photos=15)["scores"]}
    assert scores["auto"]["exact"] > 90 > 60 > scores["last audience"]["exact"]


def search_photos(builder, text):
    response = builder.service.poll_until_ready("/v1/search", kind="photos", text=text)
    return {entry["id"] for entry in response["entries"]}


def test_search_finds_photos_by_what_they_show(builder):
    builder.add_photos(["Rex"], "friends", count=2)
    add_images(builder, ["a cat", "a certificate"], "friends")
    assert search_photos(builder, "dog") == set()
    builder.observe(photos=[{"id": "p0", "embedding": create_embedding("a dog")}])
    assert search_photos(builder, "dog") == search_photos(builder, "rex dogs") == {"p0"}
    assert search_photos(builder, "a cat") == {"p2"}


@needs_model
@pytest.mark.parametrize("text", ["Hund", "perro", "chien", "犬", "собака"])
def test_search_by_image_works_in_other_languages(builder, text):
    add_images(builder, ["a dog", "a car", "a bridge"], "friends")
    assert search_photos(builder, text) == {"p0"}


@needs_model
@pytest.mark.parametrize("text", ["child", "children", "Kind", "Kinder"])
def test_search_by_image_matches_other_forms_of_a_word(builder, text):
    add_images(builder, ["children playing", "a child", "a bridge"], "friends")
    assert search_photos(builder, text) == {"p0", "p1"}


def test_a_photo_with_no_evidence_is_unsure_despite_a_steady_habit(builder):
    builder.add_photos(["rope"], "group:club", count=10)
    assert builder.suggest_audience(file_name="IMG_5002.jpg")["unsure"]
    assert not builder.suggest_audience("rope")["unsure"]
