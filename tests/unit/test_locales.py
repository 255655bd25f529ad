"""Each translation has exactly the messages of the English file and of the daemon's catalog."""

import json
import re
import subprocess
from functools import cache

import pytest

from tests.support.daemon_catalog import list_daemon_messages
from tests.support.service import ROOT

LOCALES_DIRECTORY = ROOT / "extension" / "_locales"
LANGUAGES = sorted(path.name for path in LOCALES_DIRECTORY.iterdir() if path.is_dir())
PLURAL_SUFFIX_PATTERN = re.compile(r"_(zero|one|two|few|many)$")
# The Chrome Web Store's limit on the manifest's `description`.
MAX_DESCRIPTION_CHARS = 132


def read_messages(language):
    entries = json.loads((LOCALES_DIRECTORY / language / "messages.json").read_text("utf-8"))
    return {key: entry["message"] for key, entry in entries.items()}


@cache
def list_plural_categories(language):
    """Return the categories that counts up to 1,000 need, and all of `language`; both without "other"."""
    script = """const rules = new Intl.PluralRules(process.argv[1]);
        const required = Array.from({length: 1001}, (_, count) => rules.select(count));
        console.log(JSON.stringify([required, rules.resolvedOptions().pluralCategories]))"""
    output = subprocess.check_output(["node", "-e", script, language.replace("_", "-")])
    return [set(categories) - {"other"} for categories in json.loads(output)]


def find_placeholders(message):
    return set(re.findall(r"\$\d|\{\w+\}", message))


def list_translation_errors(english, translation, language):
    """Return a line for each message of `translation` that is missing, surplus or malformed."""
    required_categories, allowed_categories = list_plural_categories(language)
    # A message with a count can have plural forms. It needs them if it has a singular in English.
    plural_keys = {key for key in english if f"{key}_one" in english}
    countable_keys = plural_keys | {key for key in english if "{count}" in english[key]}
    base_keys = english.keys() - {f"{key}_one" for key in plural_keys}
    required_keys = base_keys | {f"{key}_{name}" for key in plural_keys for name in required_categories}
    allowed_keys = base_keys | {f"{key}_{name}" for key in countable_keys for name in allowed_categories}
    errors = [f"{key} is missing" for key in required_keys - translation.keys()]
    errors += [f"{key} is surplus" for key in translation.keys() - allowed_keys]
    for key in translation.keys() & allowed_keys:
        message = translation[key]
        base_key = key if key in base_keys else PLURAL_SUFFIX_PATTERN.sub("", key)
        actual, expected = find_placeholders(message), find_placeholders(english[base_key])
        # A plural form may express its count in words, or use the parameters of the English singular.
        optional = set() if key == base_key else {"$1", "{count}"}
        if actual != find_placeholders(english.get(key, english[base_key])) and not (
            expected - optional <= actual <= expected
        ):
            errors.append(f"{key} has the placeholders {sorted(actual)}, expected {sorted(expected)}")
        # The browser removes a stray dollar sign, or refuses to load the extension.
        if not message.strip() or re.search(r"\$(?![1-9])", message.replace("$$", "")):
            errors.append(f"{key} is empty or has a stray $")
    return sorted(errors)


@pytest.mark.parametrize("language", LANGUAGES)
def test_locale_has_exactly_the_expected_messages(language):
    english, messages = read_messages("en"), read_messages(language)
    if language != "en":
        english |= {key: entry["message"] for key, entry in list_daemon_messages().items()}
    assert list_translation_errors(english, messages, language) == []
    assert messages["language"] == language.replace("_", "-")
    assert len(messages["description"]) <= MAX_DESCRIPTION_CHARS
    # The browser compares keys without case.
    assert len({key.lower() for key in messages}) == len(messages)


def test_each_kind_of_translation_error_is_reported():
    english = {"save": "Save", "greet": "Hello $1", "photos": "$1 photos", "photos_one": "$1 photo"}
    english |= {"daemon_rule": "Your rule for {topic}"}
    translation = {"greet": "Hallo", "photos": "$1 Fotos", "old": "Alt", "daemon_rule": "{thema} für 1 $"}
    assert list_translation_errors(english, translation, "de") == [
        "daemon_rule has the placeholders ['{thema}'], expected ['{topic}']",
        "daemon_rule is empty or has a stray $",
        "greet has the placeholders [], expected ['$1']",
        "old is surplus",
        "photos_one is missing",
        "save is missing",
    ]
    assert "photos_one is missing" not in list_translation_errors(english, translation, "ja")
    assert "photos_few is missing" in list_translation_errors(english, translation, "pl")
