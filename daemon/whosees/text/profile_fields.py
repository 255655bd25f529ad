"""Gives a friend's profile fields one name, whichever site or language they come from."""

import re
import tomllib
from collections.abc import Mapping
from datetime import date
from functools import cache
from pathlib import Path

from whosees.system.word_caches import cache_words
from whosees.text.normalization import normalize_text
from whosees.text.relationship_names import build_name_key

type Fields = Mapping[str, list[str]]

# A year, and the month and day if they follow in ISO order. Sites write a hidden year as 0000 or 1004.
_BIRTH_DATE = re.compile(r"\b((?:19|20)\d\d)(?:-(\d\d)-(\d\d))?")


@cache_words(1_024)
def get_field_name(label: str) -> str:
    """Return the name of the field with `label`, such as "city" for "Wohnort", or else the label."""
    return _load_names_by_label().get(build_name_key(label)) or normalize_text(label)


def build_profile_fields(attributes: Fields | None) -> dict[str, list[str]]:
    """Return `attributes` by field name, with the `age` that a birth date implies today.

    A city such as "Lyon, France" also has the value "Lyon".
    """
    fields: dict[str, list[str]] = {}
    for label, values in (attributes or {}).items():
        fields.setdefault(get_field_name(label), []).extend(values)
    if cities := fields.get("city"):
        cities += [city.partition(",")[0].strip() for city in cities]
    birth_dates = map(_BIRTH_DATE.search, [*fields.get("birthday", ()), *fields.get("birth_year", ())])
    if not fields.get("age") and (match := next(filter(None, birth_dates), None)):
        fields["age"] = [str(_compute_age(match))]
    return {name: list(dict.fromkeys(values)) for name, values in fields.items() if values}


def _compute_age(birth_date: re.Match[str]) -> int:
    """Without a month and day, return the lower of the two possible ages."""
    today, birthday = date.today(), (int(birth_date[2] or 12), int(birth_date[3] or 31))
    return max(today.year - int(birth_date[1]) - ((today.month, today.day) < birthday), 0)


@cache
def _load_names_by_label() -> dict[str, str]:
    table = tomllib.loads(Path(__file__).with_name("profile_fields.toml").read_text("utf-8"))
    return {
        build_name_key(label): name for name, labels in table.items() for label in [name, *labels.split(",")]
    }
