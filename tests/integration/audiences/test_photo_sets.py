"""A photo that follows another within minutes keeps its audience, if the user's earlier sets did."""

from datetime import UTC, datetime, timedelta
from itertools import cycle

from tests.support.account_builder import create_rule, needs_model

START = datetime(2025, 3, 1, tzinfo=UTC)
SET_COUNT = 30


def format_time(day, minute=0):
    return (START + timedelta(days=day, minutes=minute)).isoformat()


def add_sets(builder, subjects, tags=("lake",)):
    """Add two photos a day, then one. Their audiences cycle through `subjects`."""
    subjects = cycle(subjects)
    builder.observe(
        photos=[
            {
                "id": f"p{index}",
                "tags": list(tags),
                "posted_at": format_time(*divmod(index, 2)),
                "access": {"view": create_rule(next(subjects))},
            }
            for index in range(2 * SET_COUNT + 1)
        ]
    )


def get_probability(builder, subject, *tags, **photo):
    subjects = builder.suggest_audience(*tags, **photo)["subjects"]
    return next(ranked["probability"] for ranked in subjects if ranked["subject"] == subject)


def test_the_next_photo_of_a_set_gets_its_audience(builder):
    add_sets(builder, ["group:work"] * 2 + ["group:fam"] * 2 + ["group:club"] * 2)
    response = builder.suggest_audience("lake", posted_at=format_time(SET_COUNT, 2))
    assert response["access"]["view"] == create_rule("group:work")
    assert "Photos that you post together usually share an audience." in response["reasons"]
    assert response["subjects"][0]["probability"] > 0.8
    assert get_probability(builder, "group:work", "lake", posted_at=format_time(SET_COUNT, 60)) < 0.6


def test_sets_with_mixed_audiences_have_no_effect(builder):
    add_sets(builder, ["group:work", "group:fam", "group:club"])
    in_set = builder.suggest_audience("lake", posted_at=format_time(SET_COUNT, 2))
    assert in_set == builder.suggest_audience("lake")


@needs_model
def test_a_public_set_does_not_publish_what_looks_private(builder):
    add_sets(builder, ["public"] * 2 + ["group:fam"] * 2 + ["group:club"] * 2)
    posted_at = format_time(SET_COUNT, 2)
    assert get_probability(builder, "public", "lake", posted_at=posted_at) > get_probability(
        builder, "public", "lake"
    )
    for tag in ("baby", "passport", "xqzzv"):
        assert "public" not in builder.suggest_view_rule(tag, posted_at=posted_at)["allow"]
