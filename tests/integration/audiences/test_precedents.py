"""One earlier photo, or a habit, is no precedent for sharing sensitive content."""

import pytest

from tests.support.account_builder import create_rule
from tests.support.embeddings import create_embedding

ONLY_ME, FAMILY, FRIENDS = create_rule(), create_rule("group:fam"), create_rule("friends")

parametrize_content = pytest.mark.parametrize(
    "content",
    [{"text": "nude"}, {"text": "bank statement"}, {"embedding": create_embedding("a passport")}],
    ids=["nude", "bank statement", "image of a passport"],
)


@parametrize_content
def test_only_me_content_needs_two_photos_of_its_own(builder, content):
    builder.add_photos(["lake"], "friends", album="Misc", count=12)
    assert builder.suggest_view_rule(album="Misc", **content) == ONLY_ME
    builder.add_photos([], "friends", album="Misc", **content)
    assert builder.suggest_view_rule(album="Misc", **content) == ONLY_ME
    builder.add_photos([], "friends", album="Misc", **content)
    assert builder.suggest_view_rule(album="Misc", **content) == FRIENDS


def test_a_rule_covers_only_me_content(builder):
    builder.set_topics(papers={"words": ["passport"], "rules": {"view": "Family"}})
    assert builder.suggest_view_rule("passport") == FAMILY
    assert builder.suggest_view_rule("passport", "nude") == ONLY_ME


@pytest.mark.parametrize("count", [1, 8])
def test_an_album_is_no_precedent_for_a_sensitive_term(builder, count):
    builder.add_photos(["lake"], "group:fam", album="Misc", count=count)
    photo = {"album": "Misc", "file_name": "kids-birthday.jpg"}
    assert builder.suggest_view_rule(current=ONLY_ME, **photo) == ONLY_ME
    builder.add_photos([], "group:fam", count=2, **photo)
    assert builder.suggest_view_rule(current=ONLY_ME, **photo) == FAMILY


def test_one_photo_is_no_precedent(builder):
    builder.add_photos(["chess"], "group:club")
    assert builder.suggest_view_rule("chess", current=ONLY_ME) == ONLY_ME


@pytest.mark.parametrize("album", ["2027-01", "January 2027", "Juli 2026", "2026年7月", "04.07.2026"])
def test_an_album_that_is_a_date_is_not_a_term(builder, album):
    builder.add_photos(["lake"], "group:fam", album=album, count=3)
    builder.add_photos(["bridge"], "public", count=3)
    assert builder.suggest_audience("bridge", album=album) == builder.suggest_audience("bridge")
