"""Listing, confirming and breaking the links between one person's records in several accounts."""

from typing import Annotated, Literal

from msgspec import Meta

from .base import MAX_ITEMS, Empty, Id, Message, Name, PartialMessage, Route

LinkEvidence = Literal["address", "profile", "moved", "name", "user"]
LinkState = Literal["automatic", "confirmed", "possible", "broken"]


class ListLinksRequest(PartialMessage):
    """With `friend`, only their links. `query` keeps those in which either name contains it."""

    account: Id
    friend: Id | None = None
    query: Name = ""
    state: LinkState | None = None
    offset: Annotated[int, Meta(ge=0, le=MAX_ITEMS)] = 0
    limit: Annotated[int, Meta(ge=1, le=MAX_ITEMS)] = 50


class LinkedPerson(Message):
    """`groups` are the names of their groups in `account`."""

    account: str
    id: str
    name: str
    groups: list[str]


class PersonLink(Message):
    """Only the states "automatic" and "confirmed" are in effect, and have `evidence`.

    "possible": the two have the same name, but it is too common or several people have it.
    """

    friend: LinkedPerson
    other: LinkedPerson
    state: LinkState
    evidence: LinkEvidence | None


class GroupCorrespondence(Message):
    """Members of `other_group` in `other_account` are suggested for `group`. Both are names."""

    group: str
    other_account: str
    other_group: str


class ListLinksResponse(Message):
    """`counts` are by state, before `state`, `offset` and `limit` apply."""

    links: list[PersonLink]
    counts: dict[LinkState, int]
    groups: list[GroupCorrespondence]


class ChangeLinkRequest(Message):
    """`is_same` confirms (true) or breaks (false) the link. Null lets the evidence decide again."""

    account: Id
    friend: Id
    other_account: Id
    other_friend: Id
    is_same: bool | None


class LinkedRecordsRequest(Message):
    account: Id
    friend: Id


class LinkedRecordsResponse(Message):
    """The other records that forgetting the friend erases too."""

    people: list[LinkedPerson]


LIST_LINKS = Route("/v1/links", ListLinksRequest, ListLinksResponse)
CHANGE_LINK = Route("/v1/links/change", ChangeLinkRequest, Empty)
LINKED_RECORDS = Route("/v1/links/records", LinkedRecordsRequest, LinkedRecordsResponse)
