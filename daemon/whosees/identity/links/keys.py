"""The keys by which a person is recognized in another account: addresses, profile URLs and the name."""

import re
from typing import NamedTuple

import regex

from whosees.text.normalization import canonicalize_text, strip_accents
from whosees_schema.observation import Friend

_ADDRESS = re.compile(r"@?([^\s/@:<>]+@[^\s/@<>]+\.[^\s/@<>]+)")
_URL = re.compile(r"(?:https?://)?(?:www\.|m\.)?([\w.:-]+\.[\w:-]+)/+([^\s#]*[^\s#/])/*(?:#\S*)?")
# The profile paths of federated sites, which stand for the address user@host.
_USER_PATH = re.compile(r"(?:@|users/|channel/|profile/|u/)([^/@?]+)(?:@([^/?]+))?")
_HOST_ALIASES = {"twitter.com": "x.com"}
# The attributes in which a person, or the user, states where else the person can be found.
_LINK_ATTRIBUTES = ("url", "website", "homepage", "profile")

# Nicknames, pronouns and emoji shortcodes.
_NAME_SUFFIX = re.compile(r"\(.*?\)|\[.*?\]|:\w+:|\w+/\w+")
# Chinese, Japanese and Korean names are written with or without a space, so each character is a token.
_NAME_TOKEN = regex.compile(r"[\p{Han}\p{Hangul}]|[[\p{L}\p{M}\p{N}]--[\p{Han}\p{Hangul}]]+", regex.VERSION1)
# "Mueller" is "Müller". Both names lose the letter, so "Manuel" still equals itself.
_TRANSCRIBED_UMLAUT = re.compile("(?<=[aou])e(?=[a-z])")
_TITLES = frozenset({"dr", "prof", "mr", "mrs", "ms"})
_LETTER_VARIANTS = str.maketrans({"ø": "o", "đ": "d", "æ": "ae", "œ": "oe", "'": None, "’": None})


class PersonKeys(NamedTuple):
    """`addresses` are the person's own, and `claims` are those that their profile or a move points to.

    Each is user@host, or a URL without its scheme. `name` is the sorted tokens of their name.
    """

    addresses: frozenset[str] = frozenset()
    claims: frozenset[str] = frozenset()
    moved_from: str | None = None
    name: tuple[str, ...] = ()


def extract_person_keys(friend: Friend) -> PersonKeys:
    """Return the keys of `friend`."""
    attributes = {label.casefold(): values for label, values in (friend.attributes or {}).items()}
    own = (friend.id, *friend.aliases, friend.url or "", *attributes.get("email", ()))
    claimed = (value for label in _LINK_ATTRIBUTES for value in attributes.get(label, ()))
    moved_from = _normalize_address(friend.moved_from or "")
    return PersonKeys(
        frozenset(filter(None, map(_normalize_address, own))),
        frozenset(filter(None, [*map(_normalize_address, claimed), moved_from])),
        moved_from,
        tokenize_name(friend.name or ""),
    )


def tokenize_name(name: str) -> tuple[str, ...]:
    """Return the sorted words of `name`, without case, accents, titles and remarks in brackets."""
    text = strip_accents(canonicalize_text(name)).translate(_LETTER_VARIANTS)
    text = _TRANSCRIBED_UMLAUT.sub("", text)
    return tuple(
        sorted(token for token in _NAME_TOKEN.findall(_NAME_SUFFIX.sub(" ", text)) if token not in _TITLES)
    )


def _normalize_address(text: str) -> str | None:
    text = text.strip().lower()
    if text.startswith("did:"):
        return text
    if address := _ADDRESS.fullmatch(text):
        return address[1]
    if (url := _URL.fullmatch(text)) is None:
        return None
    host = _HOST_ALIASES.get(url[1], url[1])
    user = _USER_PATH.fullmatch(url[2])
    return f"{user[1]}@{user[2] or host}" if user else f"{host}/{url[2]}"
