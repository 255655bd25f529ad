"""Maps APPGen's ten relationships, and expressions over them, to one account's groups and people."""

from collections import defaultdict
from collections.abc import Mapping
from functools import cached_property
from typing import NamedTuple, get_args

from whosees.policy.audience import ALL_FRIENDS, FRIENDS, ONLY_ME, PUBLIC, Audience, create_audience
from whosees.policy.expressions import parse_expression
from whosees.policy.membership import MembershipIndex, combine_members
from whosees.text.normalization import normalize_text
from whosees.text.relationship_names import find_relationship
from whosees_schema.settings import Relationship

RELATIONSHIPS: tuple[Relationship, ...] = get_args(Relationship)

_DEFAULT_SUBJECTS = {"Public": [PUBLIC], "Friends": [FRIENDS], "Friends of Friends": [FRIENDS]}
_NOBODY, _ANYONE = ("only me", "nobody"), ("anyone", "everyone")
# Above the first sensitivity a restricted photo is for close relationships, and from the second for nobody.
_MAX_ALL_FRIENDS_SENSITIVITY, ONLY_ME_SENSITIVITY = 6.5, 9.1


class ResolvedExpression(NamedTuple):
    audience: Audience
    unknown_names: list[str]  # names in the expression that stand for nothing in this account


class Relationships:
    """`subjects` maps each relationship to subjects. `chosen` holds the group ids that the user mapped."""

    def __init__(self, membership: MembershipIndex, chosen: Mapping[Relationship, list[str]]) -> None:
        self.membership, self.mapped_groups = membership, chosen
        self._resolved: dict[str, ResolvedExpression] = {}
        self._by_name: defaultdict[str, list[str]] = defaultdict(list)
        for subject, group in membership.groups.items():
            self._by_name[normalize_text(group.name or "")].append(subject)
        self.subjects = {name: self._find_subjects(name) for name in RELATIONSHIPS}
        self._by_name.pop("", None)
        self._by_name |= {normalize_text(name): subjects for name, subjects in self.subjects.items()}
        self._by_name |= {name: [PUBLIC] for name in _ANYONE if name not in self._by_name}

    def _find_subjects(self, relationship: Relationship) -> list[str]:
        if relationship in self.mapped_groups:
            subjects = (
                f"group:{self.membership.account.groups.resolve_id(id_)}"
                for id_ in self.mapped_groups[relationship]
            )
            return [subject for subject in subjects if subject in self.membership.groups]
        named = [
            subject
            for subject, group in self.membership.groups.items()
            if normalize_text(name := group.name or "") == normalize_text(relationship)
            or find_relationship(name) == relationship
        ]
        return named or _DEFAULT_SUBJECTS.get(relationship, [])

    def get_default_audience(self, sensitivity: float) -> Audience:
        """Return a restricted photo's audience. The relationships correspond to `sensitivity` 1 to 10."""
        if not _MAX_ALL_FRIENDS_SENSITIVITY < sensitivity < ONLY_ME_SENSITIVITY:
            return ONLY_ME if sensitivity >= ONLY_ME_SENSITIVITY else ALL_FRIENDS
        return create_audience(
            subject for name in RELATIONSHIPS[round(sensitivity) - 1 :] for subject in self.subjects[name]
        )

    def find_audience(self, name: str) -> Audience | None:
        """Return the audience that `name` stands for, such as a group's name or "only me", or None."""
        key = normalize_text(name)
        if key == normalize_text(self.membership.account.expresses.friends_name):
            return ALL_FRIENDS
        if key in _NOBODY:
            return ONLY_ME
        return create_audience(subjects) if (subjects := self._by_name.get(key)) else None

    def resolve_expression(self, text: str) -> ResolvedExpression:
        """Return the audience of the rule `text`. It is ONLY_ME if a name after `except` is unknown."""
        if text not in self._resolved:
            self._resolved[text] = self._resolve_uncached(text)
        return self._resolved[text]

    def _resolve_uncached(self, text: str) -> ResolvedExpression:
        expression = parse_expression(text)
        names = [name for name in expression.names if normalize_text(name) not in _NOBODY]
        unknown_excepted = [name for name in expression.excepted if not self._find_denied(name)]
        unknown_names = [*(name for name in names if not self._find_allowed(name)), *unknown_excepted]
        if unknown_excepted:
            # The people to exclude cannot be identified.
            return ResolvedExpression(ONLY_ME, unknown_names)
        return ResolvedExpression(self.resolve_mapped(text), unknown_names)

    def resolve_mapped(self, text: str) -> Audience:
        """Return the audience of the expression `text`, ignoring unmapped names, also after `except`."""
        expression, membership = parse_expression(text), self.membership
        names = [name for name in expression.names if normalize_text(name) not in _NOBODY]
        allow = [subject for name in names for subject in self._find_allowed(name)]
        deny = [subject for name in expression.excepted for subject in self._find_denied(name)]
        if expression.condition:
            ids = membership.to_ids(
                combine_members(membership.get_known_members, allow)
                & membership.contacts
                & ~combine_members(membership.get_known_members, deny)
            )
            friends = (membership.account.friends[id_] for id_ in ids)
            allow = [
                f"person:{friend.id}"
                for friend in friends
                if expression.matches_attributes(friend.attributes or {})
            ]
        return create_audience(allow, deny)

    def _find_denied(self, name: str) -> list[str]:
        """Return the subjects of the group or relationship `name`, or else of every friend of that name."""
        key = normalize_text(name)
        if key in self._by_name:
            return self._by_name[key]
        return self._people_by_name.get(key) or self._by_name.get(
            normalize_text(find_relationship(name) or ""), []
        )

    def _find_allowed(self, name: str) -> list[str]:
        """As `_find_denied`, but a name that several friends have admits none of them."""
        subjects = self._find_denied(name)
        key = normalize_text(name)
        return [] if key not in self._by_name and len(self._people_by_name.get(key, ())) > 1 else subjects

    @cached_property
    def _people_by_name(self) -> dict[str, list[str]]:
        """The subjects of the current friends, by their name and by each of their addresses."""
        people = defaultdict[str, list[str]](list)
        for friend in (friend for friend in self.membership.account.friends if not friend.gone):
            addresses = (id_ for id_ in (friend.id, *friend.aliases) if "@" in id_)
            for key in {normalize_text(name) for name in (friend.name, *addresses) if name}:
                people[key].append(f"person:{friend.id}")
        return people
