"""Which tags a topic of the user's own covers."""

import pytest
from click.testing import CliRunner

from tests.support.account_builder import AccountBuilder, create_rule, needs_model
from tests.support.service import Service
from whosees.cli.main import main
from whosees.store.store import Store

pytestmark = needs_model


@pytest.mark.parametrize(
    ("topic", "covered_tags", "other_tags"),
    [
        (
            "kids",
            "baby newborn son daughter grandchildren grandson toddler infant boy girl",
            "goat leather puppy kitten school toy mother wife parents friends lake beer",
        ),
        ("dogs", "puppy poodle beagle", "cat wolf fox horse sausage"),
        ("weapons", "gun knife sword", "guitar camera hammer"),
    ],
)
def test_a_rule_applies_only_to_hyponyms_of_its_topic(builder, topic, covered_tags, other_tags):
    builder.set_topics(**{topic: {"rules": {"view": "Chess club"}}})
    tags = f"{covered_tags} {other_tags}".split()
    assert [
        tag for tag in tags if builder.suggest_view_rule(tag) == create_rule("group:club")
    ] == covered_tags.split()


def test_the_covered_tags_are_listed_most_used_first(builder, service):
    builder.add_photos(["son", "lake"], "group:fam")
    builder.add_photos(["Baby", "puppy"], "group:fam", count=2)
    AccountBuilder(service, "other.example/ada").add_photos(["daughter"], "public", count=3)
    builder.set_topics(kids={"sensitivity": 8})
    assert builder.post("/v1/profile/tags")["topics"]["kids"] == ["baby", "son"]
    assert service.post("/v1/profile/tags")["topics"]["kids"] == ["daughter", "baby", "son"]
    builder.observe(photos=[{"id": "p0", "tags": ["lake"]}])
    builder.set_topics(kids={"words": ["puppy"]})
    assert sorted(builder.post("/v1/profile/tags")["topics"]["kids"]) == ["baby", "puppy"]


def test_the_profile_command_lists_the_covered_tags(home):
    with Store(home) as store:
        builder = AccountBuilder(Service.from_store(store))
        builder.add_photos(["newborn", "lake"], "friends")
        builder.set_topics(kids={"sensitivity": 8})
    result = CliRunner().invoke(main, ["profile"], env={"WHOSEES_HOME": str(home.root)})
    assert result.output.split("  kids ")[1].splitlines()[1].strip() == "covers your tags: newborn"
