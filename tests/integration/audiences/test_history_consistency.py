"""An incrementally updated history equals one rebuilt from the stored records."""

import random

import pytest

from tests.support.account_builder import FRIENDS, GROUPS, AccountBuilder, create_rule, needs_model
from tests.support.service import ACCOUNT, Service
from whosees.features.photos import get_photo_matrices
from whosees.store.store import Store

pytestmark = needs_model

TAGS = ["lake", "beach day", "beachday", "dog", "Lena", "beer", "sun set", "sunset", "baby", "cake"]
RULES = [
    create_rule("public"),
    create_rule("friends"),
    create_rule("group:fam"),
    create_rule("group:club"),
    create_rule(),
]


def summarize_suggestion(builder, *tags):
    response = builder.suggest_audience(*tags)
    return response["access"], {entry["subject"]: entry["probability"] for entry in response["subjects"]}


def update_photos(builder, count, **fields):
    builder.observe(photos=[{"id": f"p{index}", **fields} for index in range(count)])


def test_a_withdrawn_audience_is_unknown(builder, service):
    builder.add_photos(["Lena"], "public", count=30, other_access={"comment": create_rule("friends")})
    assert builder.suggest_view_rule("Lena") == create_rule("public")
    update_photos(builder, 30, access={})
    assert builder.suggest_view_rule("Lena") != create_rule("public")
    matrices = get_photo_matrices(service.store.get_account(ACCOUNT))
    assert (len(matrices.get_history_rows("view")), matrices.operations) == (0, set())


@pytest.mark.parametrize("step", [1, -1])
def test_photos_dated_in_the_future_do_not_outweigh_current_ones(builder, step):
    for subject, year in [("public", 2099), ("group:fam", 2026)][::step]:
        builder.add_photos(["lake"], subject, count=30, posted_at=f"{year}-01-01T00:00:00Z")
    assert builder.suggest_view_rule("lake") == create_rule("group:fam")


def test_a_future_date_does_not_make_undated_photos_the_newest(builder):
    builder.add_photos(["zqxv"], "group:club", posted_at="2099-01-01T00:00:00Z")
    builder.add_photos(["lake"], "public", count=30)
    builder.add_photos(["lake"], "group:fam", count=30, posted_at="2026-01-01T00:00:00Z")
    assert builder.suggest_view_rule("lake") == create_rule("group:fam")


def test_a_deleted_public_photo_is_no_evidence_for_publishing(builder):
    builder.add_photos(["Lena"], "public", count=30)
    assert builder.suggest_view_rule("Lena") == create_rule("public")
    update_photos(builder, 30, gone=True)
    assert builder.suggest_view_rule("Lena") != create_rule("public")


def test_a_deleted_restricted_photo_is_evidence_but_not_visible(builder, service):
    builder.add_photos(["lake"], "group:fam", count=30)
    assert builder.suggest_view_rule("lake") == create_rule("group:fam")
    update_photos(builder, 30, gone=True)
    assert builder.suggest_view_rule("lake") == create_rule("group:fam")
    assert len(get_photo_matrices(service.store.get_account(ACCOUNT)).get_history_rows("view")) == 0


def generate_photo_update(generator, photo_count):
    fields = {
        "tags": generator.sample(TAGS, generator.randrange(3)),
        "access": generator.choice([{}, *({"view": view_rule} for view_rule in RULES)]),
        "posted_at": generator.choice([None, None, "2025-01-01T00:00:00Z", "2099-01-01T00:00:00Z"]),
        "gone": generator.random() < 0.1,
    }
    present_fields = {name: value for name, value in fields.items() if generator.random() < 0.8}
    return {"id": f"p{generator.randrange(photo_count)}", **present_fields}


@pytest.mark.parametrize(("seed", "photo_count"), [*enumerate([3, 3, 6, 6, 20, 20, 400])])
def test_a_reopened_store_gives_the_same_suggestions(home, seed, photo_count):
    generator = random.Random(seed)
    with Store(home) as store:
        builder = AccountBuilder(Service.from_store(store)).observe(friends=FRIENDS, groups=GROUPS)
        for _ in range(8):
            builder.observe(
                photos=[generate_photo_update(generator, photo_count) for _ in range(photo_count)]
            )
            builder.suggest_audience("lake")
        expected = {tag: summarize_suggestion(builder, tag, "cake") for tag in TAGS}
    with Store(home) as store:
        for tag, (access, probabilities) in expected.items():
            actual = summarize_suggestion(AccountBuilder(Service.from_store(store)), tag, "cake")
            assert actual == (access, pytest.approx(probabilities, abs=0.002))
