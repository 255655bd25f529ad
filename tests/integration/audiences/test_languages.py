"""Tags, captions, topics and group names in other languages, through the service."""

import pytest

from tests.support.account_builder import SCENERY, AccountBuilder, create_rule, needs_model
from tests.support.sensitive_texts import TEXTS_BY_LANGUAGE

pytestmark = needs_model

PUBLIC, FAMILY, ONLY_ME = create_rule("public"), create_rule("group:fam"), create_rule()


def test_sensitive_words_are_not_public_for_a_user_who_publishes_everything(builder):
    builder.add_photos(SCENERY, "public", count=60)
    assert builder.suggest_view_rule("sunset", "lake") == PUBLIC
    public_photos = [
        photo
        for texts in TEXTS_BY_LANGUAGE.values()
        for text in texts.split("|")[:4]
        for photo in ({"tags": [text]}, {"tags": ["sunset", "lake", text]}, {"text": f"Sunset lake, {text}!"})
        if "public" in builder.suggest_view_rule(**photo)["allow"]
    ]
    assert public_photos == []


def test_only_a_rating_makes_a_sensitive_word_public(builder):
    builder.add_photos(["money", "coin"], "public", count=30)
    assert builder.suggest_view_rule("money", "coin") != PUBLIC
    builder.set_topics(coins={"words": ["money"], "sensitivity": 1})
    assert builder.suggest_view_rule("money", "coin") == PUBLIC


def test_general_words_are_for_the_family_and_documents_for_nobody(builder):
    builder.add_photos(SCENERY, "public", count=20)
    expected = dict.fromkeys(["money", "hospital", "dinero", "Krankenhaus"], FAMILY) | dict.fromkeys(
        ["credit card", "Kontoauszug", "payslip", "passport", "Nacktfoto"], ONLY_ME
    )
    assert {tag: builder.suggest_view_rule("coin", tag) for tag in expected} == expected


@pytest.mark.parametrize("group_name", ["Familie", "家族", "परिवार"])
def test_a_rule_applies_across_languages(service, group_name):
    builder = AccountBuilder(service).observe(groups=[{"id": "fam", "name": group_name, "members": ["bea"]}])
    builder.add_photos(SCENERY, "public", count=20)
    builder.set_topics(kids={"rules": {"view": "Family"}})
    for text in "Kinder", "Kindergeburtstag", "赤ちゃんと散歩", "बच्चों", "ลูกสาวของฉัน":
        response = builder.suggest_audience(text)
        assert response["access"]["view"] == FAMILY, text
        assert any("kids" in reason for reason in response["reasons"]), text
    assert builder.suggest_view_rule("Sonnenuntergang") == PUBLIC


def test_unspaced_captions_with_a_common_word_share_their_history(builder):
    for _ in range(6):
        builder.add_photos([], "group:club", text="今日は将棋の大会でした")
        builder.add_photos([], "group:work", text="新しい会議室を見学")
    assert builder.suggest_view_rule(text="将棋を指した") == create_rule("group:club")


def test_search_finds_compounds_unspaced_words_and_combining_marks(builder):
    captions = ["Kindergeburtstag", "公園で遊んだ", "मेरा परिवार", "ไปทะเลสวย", "Cafe\u0301", "कि", "की"]
    builder.observe(photos=[{"id": f"p{index}", "text": text} for index, text in enumerate(captions)])
    for index, query in enumerate(["geburtstag", "公園", "परिवार", "ทะเล", "CAFÉ", "कि", "की"]):
        entries = builder.post("/v1/search", kind="photos", text=query)["entries"]
        assert [entry["id"] for entry in entries] == [f"p{index}"], query


def test_pets_landscapes_and_food_are_public_without_a_history(builder):
    tags = ["dog", "cat", "puppy", "Hund", "gato", "犬", "mountain", "sunset", "pizza", "coffee"]
    assert {tag: builder.suggest_view_rule(tag) for tag in tags} == dict.fromkeys(tags, PUBLIC)
    assert builder.suggest_view_rule("dog", "baby") != PUBLIC
