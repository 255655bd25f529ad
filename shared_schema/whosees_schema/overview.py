"""Browsing stored data: summary counts, the friend graph and record search."""

from datetime import datetime
from typing import Annotated, Literal

from msgspec import Meta

from .base import Empty, Id, Message, Name, PartialMessage, Route
from .exposure import Limit, PollableResponse, Reach
from .settings import DecisionCounts, SuggestionKind


class OverviewRequest(PartialMessage):
    """Without an `account`, the response covers every account."""

    account: Id | None = None


class GroupSize(Message):
    """`size` counts planned members too."""

    id: str
    name: str
    size: int
    draft: bool


class AccountOverview(Message):
    """`groups` are those that friends can be sorted into. `plans` counts the pending ones."""

    account: str
    site: str | None
    friends: int
    unsorted: int
    groups: list[GroupSize]
    photos: dict[Reach, int]
    plans: int
    tallies: dict[SuggestionKind, DecisionCounts]
    paused: bool


class OverviewResponse(Message):
    """`paused` holds for every account."""

    accounts: list[AccountOverview]
    paused: bool


class DecisionRequest(Message):
    """The `outcome` of one popup. `moment` is the kind of suggestion that it showed."""

    account: Id
    moment: SuggestionKind
    outcome: Literal["taken", "changed", "dismissed"]


class GraphRequest(Message):
    account: Id


class GraphResponse(PollableResponse):
    """The node lists are parallel; `x` and `y` are in [-1, 1]. `links` are flattened pairs of node indices.

    `groups` has each friend's smallest group, including plans. A large account returns a subset of its
    `friends`.
    """

    friends: int
    ids: list[str]
    names: list[str]
    groups: list[str | None]
    x: list[float]
    y: list[float]
    links: list[int]


Mark = Literal["gone", "no_group", "fine", "has_gps", "automatic", "kept_out", "draft"]


class SearchRequest(PartialMessage):
    """Finds the records that contain every word of `text`, ignoring case and accents, or the record `id`.

    A word also matches the name of a friend's group, and of a group or person that a photo allows or tags.
    With `mark`, only the records that have it are listed; with `reach`, only the photos that have it.
    """

    account: Id
    kind: Literal["friends", "groups", "photos"]
    text: Name = ""
    id: Id | None = None
    limit: Limit = 50
    mark: Mark | None = None
    reach: Reach | None = None


Fact = Literal[
    "groups", "planned", "mutuals", "bio", "comments", "members", "audience", "tags", "text", "alt", "album",
    "file_name", "people", "posted_at", "shows", "aliases",
]  # fmt: skip


class Entry(Message):
    """One record, formatted for display."""

    id: str
    title: str
    url: str | None
    facts: dict[Fact, list[str]]
    attributes: Annotated[dict[str, list[str]], Meta(description="A friend's profile.")]
    marks: list[Mark]
    posted_at: datetime | None = None


class SearchResponse(PollableResponse):
    """Friends and groups by name, photos newest first."""

    entries: list[Entry]
    total: int


OVERVIEW = Route("/v1/overview", OverviewRequest, OverviewResponse)
COUNT_DECISION = Route("/v1/decision", DecisionRequest, Empty)
GRAPH = Route("/v1/graph", GraphRequest, GraphResponse)
SEARCH = Route("/v1/search", SearchRequest, SearchResponse)
