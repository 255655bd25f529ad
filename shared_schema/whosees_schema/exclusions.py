"""Listing and changing the people whom no suggested audience admits."""

from typing import Literal

from .base import Id, Message, Route

ExclusionCause = Literal["user", "kept_out_group", "denied", "forgotten"]


class ExcludedPerson(Message):
    """`reason` is the display text of `cause`. `name` is null if the person is forgotten or known only by id.

    `allows_public`: the user publishes photos regardless, so public may still be suggested.
    """

    id: str
    name: str | None
    cause: ExclusionCause
    reason: str
    allows_public: bool


class ExclusionOffer(Message):
    """The friend `id` of `account` is not excluded, but is linked to someone who is in `excluded_in`."""

    account: str
    id: str
    name: str
    excluded_in: str


class ExcludedPeople(Message):
    """Either `account` or `excluded_in` of each of `offers` is the requested account."""

    excluded: list[ExcludedPerson]
    offers: list[ExclusionOffer]


class ListExclusions(Message):
    account: Id


class ChangeExclusion(Message):
    """`friend` is an id or alias. With a null `excluded`, exclusion is inferred from groups and photos."""

    account: Id
    friend: Id
    excluded: bool | None


LIST_EXCLUSIONS = Route("/v1/exclusions", ListExclusions, ExcludedPeople)
CHANGE_EXCLUSION = Route("/v1/exclusions/change", ChangeExclusion, ExcludedPeople)
