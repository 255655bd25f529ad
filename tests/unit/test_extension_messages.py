"""The extension's UI strings come from messages.json, which defines every key that is used."""

import json
import re
from typing import get_args

from tests.support.service import ROOT
from whosees.text.lexicon import TOPICS
from whosees_schema.access import OPERATIONS
from whosees_schema.exposure import Reach
from whosees_schema.overview import Fact, Mark
from whosees_schema.settings import Relationship

MESSAGES = json.loads((ROOT / "extension/_locales/en/messages.json").read_text("utf-8"))
SOURCE = "\n".join(
    re.sub(r"/\*\*.*?\*/|^\s*//.*?$", "", path.read_text("utf-8"), flags=re.S | re.M)
    for directory in ("dashboard", "popup", "toolbar", "shared")
    for path in (ROOT / "extension" / directory).rglob("*.js")
)


def test_every_referenced_message_key_exists():
    used_keys = set(
        re.findall(
            r'\b(?:getMessage|getMessageWithNode|getPluralMessage|createEmptyState)\(\s*"(\w+)"', SOURCE
        )
    )
    prefixes = {"topic": TOPICS, "may": OPERATIONS, "reach": get_args(Reach)}
    prefixes |= {"fact": get_args(Fact), "mark": get_args(Mark)}
    used_keys |= {f"{prefix}_{name}" for prefix, names in prefixes.items() for name in names}
    used_keys |= {f"relationship_{name.replace(' ', '')}" for name in get_args(Relationship)[1:]}
    assert len(used_keys) > 200
    assert used_keys - MESSAGES.keys() == set()


def test_source_has_no_hard_coded_ui_text():
    assert re.findall(r'["`][A-Z][a-z]+ [a-z]+[^"`]*["`]', SOURCE) == []


def test_every_plural_message_has_a_singular():
    plural_keys = set(re.findall(r'\bgetPluralMessage\(\s*"(\w+)"', SOURCE))
    assert len(plural_keys) > 40
    assert {f"{key}_one" for key in plural_keys} - MESSAGES.keys() == set()


def test_every_message_is_referenced():
    source = "\n".join(
        path.read_text("utf-8")
        for path in (ROOT / "extension").rglob("*.*")
        if path.suffix in (".js", ".html") or path.name == "manifest.json"
    )
    literals = set(re.findall(r'"(?:__MSG_)?(\w+?)(?:__)?"', source))
    template_prefixes = tuple(re.findall(r"`(\w+)\$\{", source))
    assert [
        key
        for key in MESSAGES
        if not {key, re.sub(r"(_one|Hint)$", "", key)} & literals and not key.startswith(template_prefixes)
    ] == []


def test_source_formats_only_for_the_interface_locale():
    assert re.findall(r"\.toLocale(?:Date|Time)?String\((?!getLocale\(\)|language).*", SOURCE) == []
