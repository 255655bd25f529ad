"""Fixes: changes to the audience of a posted photo, which the extension makes on the site."""

from datetime import datetime
from typing import Literal

from .access import Access, Rule
from .base import Id, Many, Message, PartialMessage, Route
from .exposure import Limit, PhotoSummary
from .observation import Photo

# "done": the site has the requested rule. "already": it needed no change. "changed": the user has changed it
# on the site meanwhile. "unsupported": the site cannot express the rule. "refused": the site kept its rule.
# "different": the site stored another rule. "gone": the photo is deleted. "unknown": its rule was not read.
FixOutcome = Literal["done", "already", "changed", "unsupported", "refused", "different", "gone", "unknown"]


class NarrowTask(Message, tag="narrow"):
    """Sets `rule`, which the user has seen, unless it admits someone whom the site does not."""

    photo: Id
    rule: Rule


class ExcludeTask(Message, tag="exclude"):
    """Removes `friend` from the viewers."""

    photo: Id
    friend: Id


class UndoTask(Message, tag="undo"):
    """Reverts the last fix, unless the rule has changed since."""

    photo: Id


type FixTask = NarrowTask | ExcludeTask | UndoTask


class FixStepRequest(PartialMessage):
    """`photos` were just read from the site. Only the rules and deletions of stored photos are kept.

    `is_pending`: the site did not answer the prepared request, and may still process it.
    """

    account: Id
    task: FixTask
    photos: Many[Photo]
    is_pending: bool = False


class PreparedFix(PartialMessage):
    """Either the `access` to send to the site, or the `outcome` of a task that needs no request."""

    access: Access | None = None
    outcome: FixOutcome | None = None


class RecordedFix(Message):
    outcome: FixOutcome


class ListFixesRequest(PartialMessage):
    account: Id
    limit: Limit = 50


class FixedPhoto(Message):
    """`before` names the audience that undo restores. Unless `is_confirmed`, it may be unchanged."""

    photo: PhotoSummary
    before: str
    at: datetime
    is_confirmed: bool


class ListFixesResponse(Message):
    """`fixes` are the newest of the `total` that can be undone."""

    fixes: list[FixedPhoto]
    total: int


class ExposedPhotosRequest(Message):
    account: Id
    friend: Id


class ExposedPhotosResponse(Message):
    """The ids of the `photos` that the friend can or may open, newest first.

    `public_count` of them are public, and the audience of `unknown_count` is not known.
    """

    photos: list[str]
    public_count: int
    unknown_count: int


class PhotoSummariesRequest(Message):
    account: Id
    photos: Many[Id]


class PhotoSummariesResponse(Message):
    """In the requested order, without the photos that are not stored."""

    photos: list[PhotoSummary]


LIST_FIXES = Route("/v1/fixes", ListFixesRequest, ListFixesResponse)
# These two follow the user's click, so they store while collecting is paused too.
PREPARE_FIX = Route("/v1/fixes/prepare", FixStepRequest, PreparedFix)
RECORD_FIX = Route("/v1/fixes/record", FixStepRequest, RecordedFix)
EXPOSED_PHOTOS = Route("/v1/fixes/exposed", ExposedPhotosRequest, ExposedPhotosResponse)
PHOTO_SUMMARIES = Route("/v1/photos", PhotoSummariesRequest, PhotoSummariesResponse)
