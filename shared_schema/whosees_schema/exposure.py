"""The visibility of posted photos, and the audit of over-shared ones."""

from datetime import datetime
from typing import Annotated, Literal

from msgspec import Meta

from .access import Operation, Rule
from .base import MAX_ITEMS, Empty, Id, Message, PartialMessage, Route

Reach = Literal["me", "some", "friends", "public", "unknown"]
Limit = Annotated[int, Meta(ge=0, le=MAX_ITEMS)]


class PollableResponse(Message):
    """A background job's result. The other fields are empty until `ready`; repeat the request to poll."""

    ready: bool


class PhotoSummary(Message):
    """`title` is empty if the photo has no text other than its tags.

    `shows` names what its image looks like, in English.
    """

    id: str
    title: str
    tags: list[str]
    posted_at: datetime | None
    url: str | None
    audience: str
    reach: Reach
    shows: list[str] = []
    aliases: list[str] = []


class AuditRequest(PartialMessage):
    """Lists a photo if the user would choose a narrower audience with a probability of at least `least`.

    Without `least` that is 0.7, and a short list is filled up with the next most probable photos.
    With `suggest`, each finding gets its `fix`, which takes as long as an audience suggestion.
    With `partial`, a response that is not `ready` has the findings that need no model of the user's history:
    broken rules and exclusions, and confidential images.
    """

    account: Id
    limit: Limit = 50
    least: Annotated[float, Meta(ge=0, le=1)] | None = None
    suggest: bool = False
    partial: bool = False


class SuggestedFix(Message):
    """A narrower `rule` that the site can express, for the first `operation` that it has a setting for."""

    operation: Operation
    rule: Rule
    label: str


class AuditFinding(Message):
    """`is_unusual`: the user's other photos speak against its audience, apart from rules and exclusions."""

    photo: PhotoSummary
    chance: float
    breaks_rule: bool
    reason: str
    is_unusual: bool = False
    fix: SuggestedFix | None = None


class AuditResponse(PollableResponse):
    """`findings` are the most severe of `found` in total, in descending order.

    `checked` counts the photos with a known audience, and `fine` those that the user approved.
    `coverage` is a sentence that states which part of the account the counts are based on.
    """

    findings: list[AuditFinding]
    found: int
    checked: int
    fine: int
    coverage: str = ""


class DismissFindingRequest(PartialMessage):
    """Sets or clears the user's approval (`fine`) of a photo's audience or of a friend's groups."""

    account: Id
    photo: Id | None = None
    friend: Id | None = None
    fine: bool = True


class ViewAsRequest(PartialMessage):
    """Without a `friend`, the viewer is a stranger. `hidden` lists what they cannot open."""

    account: Id
    friend: Id | None = None
    hidden: bool = False
    limit: Limit = 50


class ViewedPhoto(Message):
    """`unsure`: whether they can open it depends on a membership that is not known."""

    photo: PhotoSummary
    sensitive: bool
    why: str
    unsure: bool = False


class ViewAsResponse(PollableResponse):
    """Sensitive photos first, then the newest. `sensitive` counts among the `visible`.

    `unsure` counts the `visible` and `hidden` photos that are `unsure`. `coverage` is as in `AuditResponse`.
    """

    photos: list[ViewedPhoto]
    visible: int
    sensitive: int
    hidden: int
    unknown: int
    groups: list[str]
    notes: list[str]
    unsure: int = 0
    coverage: str = ""


class GroupViewsRequest(PartialMessage):
    """With a stored `friend`, what they can open through other groups or by name counts too."""

    account: Id
    friend: Id | None = None


class GroupView(Message):
    photos: int
    sensitive: int


class GroupViewsResponse(PollableResponse):
    """By group id, how many of the stored photos a new member could open: a lower bound for the site.

    Empty if groups are not audiences on the site, or new members cannot see earlier posts. `coverage` is as
    in `AuditResponse`.
    """

    groups: dict[str, GroupView]
    coverage: str = ""


AUDIT = Route("/v1/audit", AuditRequest, AuditResponse)
DISMISS_FINDING = Route("/v1/audit/fine", DismissFindingRequest, Empty)
VIEW_AS = Route("/v1/view-as", ViewAsRequest, ViewAsResponse)
GROUP_VIEWS = Route("/v1/view-as/groups", GroupViewsRequest, GroupViewsResponse)
