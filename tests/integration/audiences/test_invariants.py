"""Examples of each invariant of an audience suggestion."""

import pytest
from click.testing import CliRunner
from PIL import Image

from tests.support.account_builder import SCENERY, create_rule, needs_model
from whosees.cli.main import main

PUBLIC, FRIENDS, ONLY_ME = create_rule("public"), create_rule("friends"), create_rule()
FAMILY, WORK = create_rule("group:fam"), create_rule("group:work")
ALCOHOL = {"sensitivity": 9, "rules": {"view": "Friends except Colleagues"}}
PUBLIC_RULE = {"rules": {"view": "Public"}}
WIDER_WARNING = "This is wider than the audience that is set now."


def get_views(response):
    return [choice["access"]["view"] for choice in response["choices"]]


def suggest_batch(builder, *photos):
    first, *others = ({"id": f"new {index}", **photo} for index, photo in enumerate(photos))
    return builder.post("/v1/suggest/audience", photo=first, other_photos=others)


def test_an_inferred_exclusion_applies_to_rules_and_older_tags(builder):
    builder.add_photos(["zqxv"], "group:club", count=10)
    builder.add_photos(["party"], "friends", deny=["person:ed"], count=10)
    builder.set_topics(alcohol={"rules": {"view": "Friends"}})
    assert builder.suggest_view_rule("zqxv") == create_rule("group:club", deny=["person:ed"])
    response = builder.suggest_audience("beer")
    assert response["access"]["view"] == create_rule("friends", deny=["person:ed"])
    assert "You have kept Ed out of your latest photos, so this does too." in response["reasons"]


def test_no_choice_admits_an_excluded_person(builder):
    builder.add_photos(["zqxv"], "person:bea", "person:ed", count=5)
    builder.observe(friends=[{"id": "ed", "excluded": True}])
    response = builder.suggest_audience("zqxv", people=["ed"])
    assert response["access"]["view"] == create_rule("person:bea")
    assert "You exclude Ed, so this does too." in response["reasons"]
    assert "person:ed" not in [ranked["subject"] for ranked in response["subjects"]]
    for view in get_views(response):
        reaches_ed = {"public", "friends", "group:club", "person:ed"} & set(view["allow"])
        assert not reaches_ed or "person:ed" in view["deny"]


def test_public_is_not_suggested_where_it_cannot_keep_an_excluded_person_out(builder):
    builder.observe(friends=[{"id": "ed", "excluded": True}], expresses={"operations": ["view"]})
    response = builder.suggest_audience("sunset", "lake")
    assert response["access"]["view"] == create_rule("friends", deny=["person:ed"])
    assert not any("public" in view["allow"] for view in get_views(response))


@pytest.mark.parametrize("tags", [["beer", "nude"], ["nude beer"]])
def test_a_rule_does_not_widen_a_sensitive_term_of_another_topic(builder, tags):
    builder.set_topics(alcohol=ALCOHOL)
    assert builder.suggest_view_rule("beer") == create_rule("friends", deny=["group:work"])
    response = builder.suggest_audience(*tags)
    assert response["access"]["view"] == ONLY_ME
    assert "is sensitive too, so the rule can only narrow." in response["reasons"][-1]


@pytest.mark.parametrize("fields", [{"tags": ["Lena"]}, {"people": ["bea"]}, {"album": "2019"}])
def test_a_rule_does_not_widen_a_term_with_a_restricted_history(builder, fields):
    fields = dict(fields)
    tags = fields.pop("tags", [])
    builder.add_photos(tags, "group:fam", count=30, **fields)
    builder.add_photos(["lake"], "public", count=5)
    builder.set_topics(pet=PUBLIC_RULE)
    assert builder.suggest_view_rule("dog", *tags, **fields) == FAMILY
    assert builder.suggest_view_rule("dog") == builder.suggest_view_rule("dog", "lake") == PUBLIC


def test_the_usual_audience_alone_does_not_limit_a_rule(builder):
    builder.add_photos(["lake"], "public")
    builder.add_photos(["zqxv"], "group:fam", count=30)
    builder.set_topics(pet=PUBLIC_RULE)
    assert builder.suggest_view_rule("dog", "garden") == PUBLIC


def test_a_rule_for_comments_does_not_widen_the_comments_of_another_term(builder):
    builder.add_photos(["Lena"], "friends", count=10, other_access={"comment": FAMILY})
    builder.set_topics(pet={"rules": {"comment": "Friends"}})
    assert builder.suggest_audience("dog")["access"]["comment"] == FRIENDS
    assert builder.suggest_audience("Lena", "dog")["access"] == {"view": FRIENDS, "comment": FAMILY}


@pytest.mark.parametrize("word", ["Zqxvbrt", "ゑゐゎ", "ъыьщ"])
def test_an_unknown_word_is_not_harmless(builder, word):
    for response in (
        builder.suggest_audience(word),
        builder.suggest_audience(text=word),
        builder.suggest_audience(text=f"Das ist mein {word}"),
    ):
        assert "public" not in response["access"]["view"]["allow"]
        assert response["unsure"]
        assert "Nothing in it looks private." not in response["reasons"]


@pytest.mark.parametrize("photo", [{}, {"file_name": "IMG_2041.jpg"}, {"text": "Zqxvbrt"}])
def test_an_unreadable_photo_is_public_only_for_a_user_who_publishes_nearly_everything(builder, photo):
    for _ in range(20):
        builder.add_photos(["kids"], "group:fam")
        builder.add_photos([], "public")
        builder.add_photos(SCENERY, "public")
    assert builder.suggest_view_rule(**photo) == FAMILY
    assert builder.suggest_view_rule("sunset") == PUBLIC
    builder.add_photos(SCENERY, "public", count=200)
    assert builder.suggest_view_rule(**photo) == PUBLIC


def test_a_public_history_makes_a_foreign_word_readable(builder):
    builder.add_photos(["Kinder"], "group:fam", count=10)
    builder.add_photos(["Sonnenuntergang"], "public", count=10)
    assert builder.suggest_view_rule("Sonnenuntergang") == PUBLIC


@needs_model
def test_the_reason_covers_only_known_words(builder):
    response = builder.suggest_audience("tennis", "football", "baseball", "golf", "zqxv")
    assert response["access"]["view"] == PUBLIC
    assert response["reasons"] == ["The words that whosees knows in it do not look private."]


@pytest.mark.parametrize("photo_count", [5, 19])
def test_public_is_never_suggested_without_a_public_photo_in_the_history(builder, photo_count):
    builder.add_photos(["kids"], "group:fam", count=photo_count)
    assert builder.suggest_view_rule("sunset") == builder.suggest_view_rule(*SCENERY) == FAMILY
    builder.set_topics(nature=PUBLIC_RULE)
    response = builder.suggest_audience("sunset")
    assert response["access"]["view"] == FAMILY
    assert f"None of your last {photo_count} photos was public." in response["reasons"]
    assert PUBLIC in get_views(response)


def test_the_meaning_of_a_tag_does_not_widen_the_current_audience(builder):
    response = builder.suggest_audience("sunset", "lake", current=FAMILY)
    assert response["access"]["view"] == FAMILY
    assert WIDER_WARNING not in response["warnings"]
    is_wider = {choice["label"]: choice["wider_than_current"] for choice in response["choices"]}
    assert is_wider == {"Family": False, "Only me": False} | dict.fromkeys(
        ["Work", "Chess club", "Friends", "Public"], True
    )


@pytest.mark.parametrize("source", ["history", "rule"])
def test_history_or_a_rule_widens_the_current_audience_with_a_warning(builder, source):
    if source == "history":
        builder.add_photos(["sunset"], "public", count=4)
    else:
        builder.set_topics(nature=PUBLIC_RULE)
    response = builder.suggest_audience("sunset", current=FAMILY)
    assert response["access"]["view"] == PUBLIC
    assert response["choices"][0]["wider_than_current"]
    assert WIDER_WARNING in response["warnings"]


def test_a_group_is_not_wider_than_an_automatic_group(builder):
    builder.observe(groups=[{"id": "all", "name": "Connections", "automatic": True}])
    response = builder.suggest_audience("grandma", current=create_rule("group:all"))
    assert response["access"]["view"] == FAMILY
    assert not response["choices"][0]["wider_than_current"]


@pytest.mark.parametrize("index", [0, 1, 11])
def test_the_most_sensitive_file_decides_a_batch(builder, index):
    photos = [{"file_name": "sunrise.jpg"}] * 12
    assert suggest_batch(builder, *photos)["access"]["view"] == PUBLIC
    photos[index] = {"file_name": "kids-birthday.jpg"}
    response = suggest_batch(builder, *photos)
    assert (response["access"]["view"], response["deciding_index"]) == (FAMILY, index)
    assert response["sensitivity"] == suggest_batch(builder, photos[index])["sensitivity"]


def test_a_batch_audience_is_the_intersection_of_its_file_audiences(builder):
    builder.add_photos(["zqxv"], "group:club", count=6)
    builder.add_photos(["qwzk"], "person:bea", "person:ed", count=6)
    assert suggest_batch(builder, {"tags": ["zqxv"]}, {"tags": ["qwzk"]})["access"]["view"] == create_rule(
        "person:ed"
    )


def test_gps_data_in_any_file_of_a_batch_causes_a_warning(builder):
    response = suggest_batch(builder, {"tags": ["sunset"]}, {"tags": ["sunset"], "has_gps": True})
    assert any("GPS" in warning for warning in response["warnings"])


def test_the_audience_command_inspects_every_file(home, tmp_path):
    arguments = ["audience"]
    for name in ("passport.jpg", "sunrise.jpg"):
        Image.new("RGB", (8, 8)).save(tmp_path / name)
        arguments += ["--file", str(tmp_path / name)]
    output = CliRunner().invoke(main, arguments, env={"WHOSEES_HOME": str(home.root)}).output
    assert output.startswith("Only me (")
    assert f"The most sensitive of the 2 files is {tmp_path / 'passport.jpg'}." in output
