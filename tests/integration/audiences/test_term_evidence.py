"""What the words of a tag or caption are evidence for."""

import pytest

from tests.support.account_builder import create_rule, needs_model

pytestmark = needs_model

CAPTION = "Skipping work today, don't tell my boss"


@pytest.mark.parametrize("tag", ["my passport", "#MyPassport", "old_passport", "nude at the lake"])
def test_a_sensitive_word_in_a_multiword_tag_gives_only_me(builder, tag):
    assert builder.suggest_view_rule(tag) == create_rule()


def test_a_multiword_tag_uses_the_history_of_its_words(builder):
    builder.add_photos(["lake"], "public", count=30)
    builder.add_photos(["zqxv"], "group:club", count=10)
    assert builder.suggest_view_rule("zqxv at the lake") == create_rule("group:club")


@pytest.mark.parametrize("photo", [{"text": CAPTION}, {"tags": ["work"]}, {"tags": ["office", "boss"]}])
def test_naming_a_group_does_not_admit_it(builder, photo):
    builder.observe(groups=[{"id": "climb", "name": "Climbing", "members": ["ed"], "complete": True}])
    builder.add_photos(["crag"], "group:climb", count=40)
    assert builder.suggest_view_rule(**photo) == create_rule("group:climb")


def test_a_caption_does_not_select_a_group_without_history(builder):
    assert builder.suggest_view_rule(text=CAPTION) != create_rule("group:work")


def test_a_caption_that_mentions_a_relative_does_not_admit_the_family(builder):
    builder.add_photos(["crag"], "group:club", count=3)
    assert builder.suggest_view_rule(text="Don't tell my mom") == create_rule()


def test_a_tag_that_names_a_group_narrows_the_usual_audience(builder):
    builder.add_photos(["zqxv"], "friends", count=10)
    assert builder.suggest_view_rule("chess club") == create_rule("group:club")
