"""A friend's features (Xu and Sun, definition 5): attribute values, ranges of numbers, and keywords."""

import math
import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from whosees.i18n import capitalize_text, create_text
from whosees.system.word_caches import cache_words
from whosees.text.normalization import normalize_text
from whosees.text.profile_fields import get_field_name
from whosees.text.profile_words import iter_words
from whosees.text.stemming import stem_word
from whosees_schema.observation import Friend

# The number of most frequent stems in a friend's bio and comments that become features.
MAX_KEYWORD_COUNT = 30

# No attribute can have these names, since normalized names are lower case.
KEYWORD, SURNAME = "Keyword", "Surname"
# The attribute that photo tags add, and the ISO date on which a friendship began.
TAGGED_WITH, FRIENDS_SINCE = "tagged_with", "friends_since"

_NUMBER = re.compile(r"\d{1,9}(\.\d{1,9})?")
_YEAR_OF_DATE = re.compile(r"(\d{4})[-/.]\d\d?[-/.]\d\d?|(?:\d\d?[-/.]\d\d?[-/.]|\D*\d\d?\D+)(\d{4})")
_CODE_ATTRIBUTE = re.compile(r"(?<![a-z])(ids?|zip|tel|phone|telephone|mobile|postal|postcode|code)(?![a-z])")
_ATTRIBUTES_BY_CODE = {
    "feature_keyword": (KEYWORD,),
    "feature_employer": ("employer",),
    "feature_job": ("job", "job title", "occupation", "position", "title"),
    "feature_school": ("school",),
    "feature_residence": ("city", "country"),
    "feature_hometown": ("hometown",),
    "feature_interest": ("interests", "interest"),
    "feature_birth_year": ("birth_year",),
    "feature_email_domain": ("email_domain",),
    "feature_server": ("server",),
    "feature_tagged_with": (TAGGED_WITH,),
    "feature_friends_since": (FRIENDS_SINCE,),
    "feature_age": ("age",),
    "feature_surname": (SURNAME,),
}
_CODE_BY_ATTRIBUTE = {name: code for code, names in _ATTRIBUTES_BY_CODE.items() for name in names}


class Feature(NamedTuple):
    """A feature as one friend's profile spells it."""

    attribute: str
    value: str

    @property
    def phrase(self) -> str:
        """Completes "this friend ...", as in "works at Orrery"."""
        if code := _CODE_BY_ATTRIBUTE.get(self.attribute):
            return create_text(code, value=self.value)
        return create_text("feature_other", attribute=self.attribute, value=self.value)

    @property
    def title(self) -> str:
        """A name for a group of those who share it."""
        if self.attribute == SURNAME:
            return create_text("draft_name_family", surname=self.value)
        if self.value[0].isdigit():
            return capitalize_text(
                create_text("draft_name_number", attribute=self.attribute, value=self.value)
            )
        return capitalize_text(self.value)


def extract_friend_features(friend: Friend) -> dict[str, Feature]:
    """Return the features of `friend`, by a key that is equal for all friends who share the feature."""
    features: dict[str, Feature] = {}
    for attribute, values in (friend.attributes or {}).items():
        for value in values:
            features |= _extract_attribute_features(attribute, value, len(values) == 1)
    if surname := _extract_surname(friend.name or ""):
        features[f"{SURNAME}={normalize_text(surname)}"] = Feature(SURNAME, surname)
    if friend.bio or friend.comments:
        features |= _extract_keywords(" ".join([friend.bio or "", *(friend.comments or ())]))
    return features


@cache_words(4_096)
def _extract_attribute_features(attribute: str, value: str, is_single_value: bool) -> dict[str, Feature]:
    name, normalized = get_field_name(attribute), normalize_text(value)
    if not normalized:
        return {}
    if name == FRIENDS_SINCE:
        # People who are met together are added within weeks, and those of one period within a year.
        return {f"{name}={period}": Feature(name, period) for period in (normalized[:7], normalized[:4])}
    ranges = (
        {f"{name}~{label}": Feature(name, label) for label in _iter_range_labels(name, normalized)}
        if is_single_value
        else {}
    )
    return {f"{name}={normalized}": Feature(name, " ".join(value.split()))} | ranges


def _iter_range_labels(name: str, value: str) -> Iterator[str]:
    """Yield two ranges that overlap by half, so that adjacent values such as 29 and 30 share one."""
    if date := _YEAR_OF_DATE.fullmatch(value):
        value = date[1] or date[2]
    if not _NUMBER.fullmatch(value) or _CODE_ATTRIBUTE.search(name):
        return
    number = float(value)
    if name == "age" or 10 <= number < 120 or 1900 <= number < 2100:
        start = int(number) // 5 * 5
        yield from (
            create_text("label_range", low=str(low), high=str(low + 9)) for low in (max(start - 5, 0), start)
        )
    elif number >= 120:
        step = int(2 * math.log2(number))
        yield from (
            create_text("label_large_range", low=round(2 ** (low / 2)), high=round(2 ** (low / 2 + 1)))
            for low in (step - 1, step)
        )


def _extract_surname(name: str) -> str | None:
    """Return the last word of `name`, or the last before the comma in "Okafor, Bea"."""
    before, comma, _ = name.partition(",")
    words = before.split()
    if len(words) >= (1 if comma else 2) and len(words[-1]) > 1 and words[-1].replace("-", "").isalpha():
        return words[-1]
    return None


def _extract_keywords(text: str) -> dict[str, Feature]:
    spellings: dict[str, Feature] = {}
    counts: Counter[str] = Counter()
    for word, count in Counter(iter_words(normalize_text(text))).most_common(4 * MAX_KEYWORD_COUNT):
        key = f"{KEYWORD}={stem_word(word)}"
        spellings.setdefault(key, Feature(KEYWORD, word))
        counts[key] += count
    return {key: spellings[key] for key, _ in counts.most_common(MAX_KEYWORD_COUNT)}
