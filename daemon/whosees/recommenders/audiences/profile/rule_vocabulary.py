"""Lists what a rule can say about one account: its groups, and its friends' fields with their values."""

from collections import Counter, defaultdict

from whosees.store.account import Account
from whosees.text.normalization import normalize_text
from whosees.text.profile_fields import build_profile_fields
from whosees_schema.profile import FieldValue, ProfileField, RuleVocabulary

# How many of a field's most frequent values are listed. Chosen by judgement.
_MAX_VALUE_COUNT = 30


def build_rule_vocabulary(account: Account) -> RuleVocabulary:
    """Return the group names and profile fields of `account`. Fields and values are sorted by frequency."""
    friend_counts, value_counts = Counter[str](), defaultdict[str, Counter[str]](Counter)
    spellings: dict[str, str] = {}
    for friend in (friend for friend in account.friends if not friend.gone):
        for name, values in build_profile_fields(friend.attributes).items():
            friend_counts[name] += 1
            value_counts[name].update(
                sorted({spellings.setdefault(normalize_text(value), value) for value in values})
            )
    fields = [
        ProfileField(
            name, count, [FieldValue(*entry) for entry in value_counts[name].most_common(_MAX_VALUE_COUNT)]
        )
        for name, count in friend_counts.most_common()
    ]
    return RuleVocabulary([group.name for group in account.groups if group.name and not group.gone], fields)
