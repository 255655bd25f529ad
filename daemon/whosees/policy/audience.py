"""A rule in one canonical form, so that rules can be compared and counted."""

from collections.abc import Iterable
from typing import NamedTuple

from whosees_schema.access import Rule

PUBLIC, FRIENDS = "public", "friends"


class Audience(NamedTuple):
    """The people in some `allow` subject and in no `deny` subject. Build it with `create_audience`."""

    allow: frozenset[str]
    deny: frozenset[str]

    @property
    def is_public(self) -> bool:
        return PUBLIC in self.allow

    def to_rule(self) -> Rule:
        """Return the wire form, with sorted subjects."""
        return Rule(sorted(self.allow), sorted(self.deny))


def create_audience(allow: Iterable[str] = (), deny: Iterable[str] = ()) -> Audience:
    """Return the canonical audience of the subjects `allow`, without the subjects `deny`."""
    denied = frozenset(deny)
    allowed = frozenset() if PUBLIC in denied else frozenset(allow) - denied
    if PUBLIC in allowed:
        allowed = frozenset([PUBLIC])
    # Some sites read a deny with no allow as "everyone else", so only me never carries one.
    return Audience(allowed, denied if allowed else frozenset())


def to_audience(rule: Rule) -> Audience:
    """Return the canonical form of `rule`."""
    return create_audience(rule.allow, rule.deny)


def get_subject_kind(subject: str) -> str:
    """Return "public", "friends", "group" or "person"."""
    return subject.partition(":")[0]


def get_subject_id(subject: str) -> str:
    """Return the id in `subject`, or "" for public and friends."""
    return subject.partition(":")[2]


ONLY_ME, EVERYONE, ALL_FRIENDS = create_audience(), create_audience([PUBLIC]), create_audience([FRIENDS])
