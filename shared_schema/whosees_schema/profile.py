"""The privacy profile, its rules, the tag clusters and profile cards."""

from typing import Annotated, Literal

from msgspec import Meta

from .access import Operation, Rule
from .base import Id, Many, Message, Name, PartialMessage, Route
from .settings import (
    MAX_CARD_TAGS,
    Card,
    Caution,
    DefaultPolicy,
    Expression,
    Measure,
    NearestCards,
    Relationship,
    Sensitivity,
    Topic,
)


class ProfileRequest(PartialMessage):
    """With an `account`, the response also maps the relationships to its groups."""

    account: Id | None = None


class ProfileTopic(Message):
    """`rated`: the user set the sensitivity. `built_in`: one of APPGen's 20."""

    name: str
    sensitivity: float
    rated: bool
    built_in: bool
    words: list[str]
    rules: dict[Operation, str]


class ProfileRelationship(Message):
    """`chosen`: the user selected the groups; otherwise they were matched by name."""

    name: Relationship
    subjects: list[str]
    label: str
    chosen: bool


class ProfileCard(Message):
    """`similarity` is the cosine between its topic sensitivities and the user's."""

    name: str
    tags: int
    similarity: float


class ProfileResponse(Message):
    topics: list[ProfileTopic]
    relationships: list[ProfileRelationship]
    cards: list[ProfileCard]
    caution: float
    default_policy: DefaultPolicy
    nearest_cards: int
    measure: Measure
    has_model: bool
    thumbnails: bool = True
    remove_location: bool = False


class TopicTags(Message):
    """For each topic, the tags and caption words of the user's photos that it covers, most used first."""

    topics: dict[str, list[str]]


class TopicChange(PartialMessage):
    """Changes the given fields of a topic, and adds the topic if it is missing. A null rule is removed.

    With `create`, the change is rejected if the topic exists.
    """

    create: bool = False
    sensitivity: Sensitivity | None = None
    add_words: Many[Name] = []
    remove_words: Many[Name] = []
    rules: dict[Operation, Expression | None] = {}


class ChangeProfileRequest(PartialMessage):
    """Each entry replaces the one of its name, and null deletes it. Omitted entries are unchanged.

    `relationships` give groups by id or name, and need an `account`. All else applies to every site.
    `topic_changes` edit single fields of a topic; an entry of `topics` with the same name takes precedence.
    `thumbnails`: whether to store thumbnails. False also erases the stored ones.
    """

    account: Id | None = None
    topics: dict[Id, Topic | None] = {}
    cards: dict[Id, Card | None] = {}
    relationships: dict[Relationship, Many[Id] | None] = {}
    default_policy: dict[Operation, Literal["permit", "deny"] | None] = {}
    caution: Caution | None = None
    nearest_cards: NearestCards | None = None
    measure: Measure | None = None
    topic_changes: dict[Id, TopicChange] = {}
    thumbnails: bool | None = None
    remove_location: bool | None = None


class MatchRuleRequest(Message):
    account: Id
    expression: Expression


class Person(Message):
    id: str
    name: str


class MatchRuleResponse(Message):
    """`unknown` are the names in the expression that match no group, nor exactly one friend, of this account.

    `unknown_fields` are the fields in its condition that no friend has.
    """

    rule: Rule
    label: str
    public: bool
    friends: list[Person]
    unknown: list[str]
    unknown_fields: list[str]


class RuleVocabularyRequest(Message):
    account: Id


class FieldValue(Message):
    value: str
    friend_count: int


class ProfileField(Message):
    """`friend_count` friends have the field. `values` are its most frequent ones."""

    name: str
    friend_count: int
    values: list[FieldValue]


class RuleVocabulary(Message):
    """The group names and the profile fields that a rule can use in one account."""

    groups: list[str]
    fields: list[ProfileField]


class ClustersRequest(Message):
    account: Id


class Cluster(Message):
    centre: str
    tags: list[str]
    sensitivity: float
    audience: str


class ClustersResponse(Message):
    """The most sensitive first."""

    clusters: list[Cluster]


class CardRequest(PartialMessage):
    """Each tag's sensitivity comes from its photos, in the one `account` or in all."""

    tags: Annotated[list[Name], Meta(max_length=MAX_CARD_TAGS)] = []
    account: Id | None = None


PROFILE = Route("/v1/profile", ProfileRequest, ProfileResponse)
CHANGE_PROFILE = Route("/v1/profile/change", ChangeProfileRequest, ProfileResponse)
TOPIC_TAGS = Route("/v1/profile/tags", ProfileRequest, TopicTags)
MATCH_RULE = Route("/v1/profile/match", MatchRuleRequest, MatchRuleResponse)
MAKE_CARD = Route("/v1/profile/card", CardRequest, Card)
CLUSTERS = Route("/v1/clusters", ClustersRequest, ClustersResponse)
RULE_VOCABULARY = Route("/v1/profile/vocabulary", RuleVocabularyRequest, RuleVocabulary)
