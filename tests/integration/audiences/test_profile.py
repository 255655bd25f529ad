"""Profile changes, profile cards and their commands."""

import json

import pytest
from click.testing import CliRunner

from tests.support.account_builder import FRIENDS, GROUPS
from tests.support.service import ACCOUNT, Service
from whosees.cli.main import main
from whosees.errors import BadInputError
from whosees.store.store import Store
from whosees.text.lexicon import TOPICS


def test_a_card_contains_only_built_in_topics_and_selected_tags(builder, service):
    builder.add_photos(["beach", "secret"], "public", count=2)
    builder.add_photos(["beach", "Bea"], "group:fam")
    builder.set_topics(alcohol={"sensitivity": 2, "rules": {"view": "Chess club"}}, bea={"sensitivity": 9})
    card = service.post("/v1/profile/card", tags=["Beach"])
    assert card == {"whosees_card": 1, "topics": TOPICS | {"alcohol": 2}, "tags": {"Beach": 4}}
    with pytest.raises(BadInputError, match="holds no names"):
        service.post("/v1/profile/card", tags=["#bea"])


def test_a_change_with_an_invalid_rule_is_rejected_atomically(builder, service):
    expected = service.post("/v1/profile")
    with pytest.raises(BadInputError):
        builder.set_topics(food={"sensitivity": 9}, pet={"rules": {"view": "Friends with"}})
    assert service.post("/v1/profile") == expected


def test_an_unparsable_imported_rule_admits_nobody(builder, service):
    service.observe(account="*", settings={"topics": {"Nature": {"rules": {"view": "Friends with"}}}})
    response = builder.suggest_audience("sunset")
    assert response["access"]["view"]["allow"] == []
    assert "Your rule for nature cannot be read, so it lets nobody in." in response["warnings"]


def test_profile_and_cards_commands_edit_the_profile(home, tmp_path):
    with Store(home) as store:
        Service.from_store(store).observe(ACCOUNT, friends=FRIENDS, groups=GROUPS)

    def run_command(*arguments, code=0):
        result = CliRunner().invoke(main, arguments, env={"WHOSEES_HOME": str(home.root)})
        assert result.exit_code == code, result.output
        return result.output

    run_command("profile", "topic", "Alcohol", "--sensitivity", "9")
    run_command("profile", "topic", "alcohol", "--rule", "Best Friends")
    assert run_command("profile", "relate", "best friends", "Chess club") == "Best Friends: Chess club\n"
    assert "9*  view: Best Friends" in run_command("profile")
    assert run_command("audience", "beer").startswith("Chess club (")
    assert run_command("profile", "try", "Family with age < 18").endswith("\n  Cy\n")
    assert "caution" in run_command("profile", "set", "--caution", "1000", code=2)
    assert "No photo" in run_command("clusters")

    card_path = tmp_path / "bea.json"
    card_path.write_text(run_command("cards", "make", "beach"), "utf-8-sig")
    run_command("cards", "add", str(card_path))
    assert json.loads(run_command("cards", "--json")) == [
        {"name": "bea", "tags": 1, "similarity": pytest.approx(1)}
    ]
    run_command("cards", "remove", "bea")
    run_command("cards", "remove", "bea", code=4)
    card_path.write_text('{"friends": []}')
    assert "not a profile card" in run_command("cards", "add", str(card_path), code=2)
