"""The display name of each friend, which tells namesakes apart without showing an internal id."""

import re
from collections import Counter, defaultdict

from whosees.i18n import create_text
from whosees.store.account import Account
from whosees_schema.observation import Friend

# A longer id is taken to be a hash or a UUID, which means nothing to the user. Chosen by judgement.
MAX_READABLE_ID_CHARS = 20
_ADDRESS_PATTERN = re.compile(r"[^\s/@:]+@[^\s/@]+")


def get_friend_label(friend: Friend, account: Account) -> str:
    """Return the name of `friend`, with a qualifier if another friend of `account` has the same name."""
    labels = account.cache.get_or_compute(
        get_friend_label, account.friends.revision, lambda: _build_duplicate_name_labels(account)
    )
    return labels.get(friend.id) or _get_name(friend)


def list_addresses(friend: Friend) -> list[str]:
    """Return the ids and aliases of `friend` that have the form user@host."""
    return list(filter(_ADDRESS_PATTERN.fullmatch, (friend.id, *friend.aliases)))


def _get_name(friend: Friend) -> str:
    if friend.name:
        return friend.name
    fallback = friend.id if len(friend.id) <= MAX_READABLE_ID_CHARS else create_text("label_unnamed_friend")
    return next(iter(list_addresses(friend)), fallback)


def _build_duplicate_name_labels(account: Account) -> dict[str, str]:
    """Return, by id, a label with the first qualifier that no namesake has, or else with a serial number."""
    friends_by_name = defaultdict(list)
    for friend in account.friends:
        friends_by_name[_get_name(friend).casefold()].append(friend)
    labels = {}
    for namesakes in (friends for friends in friends_by_name.values() if len(friends) > 1):
        qualifiers = {friend.id: _list_qualifiers(friend) for friend in namesakes}
        use_counts = Counter(qualifier for values in qualifiers.values() for qualifier in set(values))
        for number, friend in enumerate(sorted(namesakes, key=lambda friend: friend.id), 1):
            unique = (qualifier for qualifier in qualifiers[friend.id] if use_counts[qualifier] == 1)
            labels[friend.id] = create_text(
                "label_namesake", name=_get_name(friend), qualifier=next(unique, str(number))
            )
    return labels


def _list_qualifiers(friend: Friend) -> list[str]:
    """Return the addresses of `friend`, the end of their profile URL, and the values in their profile."""
    values = (value for values in (friend.attributes or {}).values() for value in values)
    user_name = (friend.url or "").rstrip("/").rpartition("/")[2]
    short_values = (value for value in (user_name, *values) if 0 < len(value) <= 2 * MAX_READABLE_ID_CHARS)
    return [*list_addresses(friend), *(value for value in short_values if not value.isdigit())]
