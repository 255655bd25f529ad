"""The user's settings, global and per account."""

from datetime import datetime
from typing import Annotated, Literal

from msgspec import Meta

from .access import Operation
from .base import MAX_ITEMS, Id, Many, Message, Name, PartialMessage

# The account that holds the settings which apply to every site.
GLOBAL_SETTINGS_ACCOUNT = "*"

# Size limits of the settings, chosen by judgement.
MAX_TOPICS = 200
MAX_CARDS = 500
MAX_CARD_TAGS = 2_000

Sensitivity = Annotated[float, Meta(ge=1, le=10, description="From 1, harmless, to 10.")]
Caution = Annotated[
    float, Meta(ge=0.1, le=100, description="How many times worse over-sharing is than under-sharing.")
]
Expression = Annotated[Name, Meta(description='Such as: Friends with school = "Art School"')]
Measure = Literal["pirro-seco", "resnik", "lin", "jiang-conrath"]
DefaultPolicy = dict[Operation, Literal["permit", "deny"]]
SuggestionKind = Literal["groups", "audiences"]
NearestCards = Annotated[int, Meta(ge=1, le=MAX_CARDS)]

# APPGen's ten, from the widest to the closest.
Relationship = Literal[
    "Public",
    "School Network",
    "Friends of Friends",
    "Local Community",
    "Colleagues",
    "Friends",
    "Good Friends",
    "Relatives",
    "Best Friends",
    "Family",
]


class Topic(PartialMessage):
    """`words` are the topic's terms in addition to its name. `rules` are its audience rules by operation."""

    sensitivity: Sensitivity | None = None
    words: Annotated[list[Name], Meta(max_length=200)] = []
    rules: dict[Operation, Expression] = {}


class Card(Message):
    """A shareable privacy profile: sensitivities by topic and tag, without names, ids or photos."""

    whosees_card: Literal[1]
    topics: Annotated[dict[Name, Sensitivity], Meta(max_length=MAX_TOPICS)]
    tags: Annotated[dict[Name, Sensitivity], Meta(max_length=MAX_CARD_TAGS)]


class DecisionCounts(Message):
    """Popup outcomes: the user applied the suggestion, applied something else, or dismissed it."""

    taken: Annotated[int, Meta(ge=0)] = 0
    changed: Annotated[int, Meta(ge=0)] = 0
    dismissed: Annotated[int, Meta(ge=0)] = 0


class Tombstone(PartialMessage):
    """The only data kept of a forgotten friend: the deletion time, and the digests of their identifiers.

    `excluded_id` is kept only for an excluded friend, because a site needs an id to deny them.
    `allows_public` says that their exclusion does not apply to public photos.
    `id_namespaces` are the kinds of permanent id that they had, such as "guid", without the values.
    """

    at: datetime
    digests: Annotated[Many[Id], Meta(min_length=1)]
    excluded_id: Id | None = None
    allows_public: bool = False
    id_namespaces: Many[Name] = []


class PersonReference(Message):
    account: Id
    friend: Id


class LinkDecision(Message):
    """The user's word on whether two friends, of two accounts, are the same person."""

    people: Annotated[list[PersonReference], Meta(min_length=2, max_length=2)]
    is_same: bool


class Settings(PartialMessage):
    """An omitted field keeps its value. An account's value overrides that of `GLOBAL_SETTINGS_ACCOUNT`.

    `thumbnails` is global only. False erases the stored thumbnails and keeps no new ones.
    `remove_location`: give a page every image as a copy without metadata, without asking.
    `links` is global only. Its keys are opaque.
    """

    paused: bool | None = None
    forgotten: Many[Tombstone] | None = None
    caution: Caution | None = None
    default_policy: DefaultPolicy | None = None
    topics: Annotated[dict[Id, Topic], Meta(max_length=MAX_TOPICS)] | None = None
    relationships: dict[Relationship, Many[Id]] | None = None
    cards: Annotated[dict[Id, Card], Meta(max_length=MAX_CARDS)] | None = None
    nearest_cards: NearestCards | None = None
    measure: Measure | None = None
    tallies: dict[SuggestionKind, DecisionCounts] | None = None
    thumbnails: bool | None = None
    remove_location: bool | None = None
    links: Annotated[dict[Id, LinkDecision], Meta(max_length=MAX_ITEMS)] | None = None
