"""The general upload guard: which images to hold on any site, and copies of them without metadata."""

from typing import Annotated, Literal

from msgspec import Meta

from .access import Rule
from .audiences import MAX_BATCH_PHOTOS, SuggestAudienceResponse
from .base import Id, Message, Name, PartialMessage, Route
from .images import ImageFile
from .observation import Photo, RecordCounts

Photos = Annotated[list[Photo], Meta(min_length=1, max_length=MAX_BATCH_PHOTOS)]
HoldCause = Literal["content", "location", "words", "rule"]


class CheckPhotosRequest(PartialMessage):
    """`photos` carry an `image`, or the results of `/v1/inspect/image`. Asking stores nothing.

    The advice is for `account` if that is set, or else for the account of the site at `host`.
    With neither, it is for no site.
    """

    photos: Photos
    host: Name | None = None
    account: Id | None = None


class PhotoCheckResult(Message):
    """A photo is to be held if it has any `causes`. `reasons` has a sentence for each."""

    causes: list[HoldCause]
    reasons: list[str]


class CheckPhotosResponse(Message):
    """`verdicts` are in the order of the request's photos. `suggestion` is for all of them together,
    and omits the warnings and reasons that `verdicts` state.

    `knows_audiences`: an import, an adapter or the user has said which audiences the site has.
    `usual_audiences`: whom the user would show the photos to on their other accounts, as sentences.
    `always_remove_location`: the setting `remove_location`.
    """

    account: str
    verdicts: list[PhotoCheckResult]
    suggestion: SuggestAudienceResponse
    knows_audiences: bool
    usual_audiences: list[str]
    always_remove_location: bool


class RecordChoiceRequest(PartialMessage):
    """Stores that the user shared `photos` on `account`, as `/v1/guard/check` returned it.

    Give either `view`, from one of the suggestion's choices, or `audience_name`, the user's own name for one
    of the site's audiences. A new name becomes a group of the account. A photo with an `embedding` is
    stored under a digest of that and its `file_name`, so a repeated upload updates one record.
    """

    account: Id
    photos: Photos
    view: Rule | None = None
    audience_name: Annotated[str, Meta(pattern=r"\S", max_length=200)] | None = None


class RemoveMetadataRequest(Message):
    image: ImageFile


class RemoveMetadataResponse(Message):
    """`image` has the request's format, pixels, orientation and color profile, and no other metadata."""

    image: bytes


CHECK_PHOTOS = Route("/v1/guard/check", CheckPhotosRequest, CheckPhotosResponse)
RECORD_CHOICE = Route("/v1/guard/record-choice", RecordChoiceRequest, RecordCounts)
REMOVE_METADATA = Route("/v1/images/remove-metadata", RemoveMetadataRequest, RemoveMetadataResponse)
