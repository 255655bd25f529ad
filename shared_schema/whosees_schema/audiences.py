"""Suggesting an audience for a photo, and photos for a friend."""

from typing import Annotated, Literal

from msgspec import Meta

from .access import Access, Operation, Rule
from .base import Id, Message, PartialMessage, Route
from .images import ImageFile
from .observation import Friend, Photo

# Request size limits, chosen by judgement.
MAX_BATCH_PHOTOS = 1_000

AudienceMethod = Literal[
    "auto",
    "probability",
    "odds",
    "mutual-information",
    "entropy",
    "collaborative",
    "topics",
    "clusters",
    "social",
]


class SuggestAudienceRequest(PartialMessage):
    """`current` is the audience that the site's control shows now.

    `other_photos` are uploaded together with `photo`, and get the same audience.
    """

    account: Id
    photo: Photo
    method: AudienceMethod = "auto"
    current: Rule | None = None
    other_photos: Annotated[list[Photo], Meta(max_length=MAX_BATCH_PHOTOS)] = []


class RankedSubject(Message):
    subject: str
    probability: float


class AudienceChoice(Message):
    """`wider_than_current`: `access` admits someone whom the request's `current` does not."""

    label: str
    access: Access
    wider_than_current: bool = False


class SuggestAudienceResponse(Message):
    """`choices` start with the suggestion itself. `access` and `choices` hold only what the site can express,
    and are empty of operations when it can express nothing narrow enough.

    `wider_than_suggested`: the request's `current` admits someone whom the suggestion does not.
    `deciding_index`: the most sensitive photo, as an index into `[photo, *other_photos]`.
    `similar_photos`: the ids of the stored photos that `reasons` say it resembles.
    """

    access: Access
    subjects: list[RankedSubject]
    sensitivity: float
    reasons: list[str]
    warnings: list[str]
    choices: list[AudienceChoice]
    wider_than_suggested: bool
    unsure: bool
    deciding_index: int = 0
    similar_photos: list[str] = []


class SuggestPhotosRequest(PartialMessage):
    """Ranks the photos that are shared with individual people by how well they suit `friend`."""

    account: Id
    friend: Friend
    operation: Operation = "view"
    limit: Annotated[int, Meta(ge=1)] = 20


class RankedPhoto(Message):
    id: str
    probability: float
    recommended: bool


class SuggestPhotosResponse(Message):
    photos: list[RankedPhoto]
    reasons: list[str]


class ViewersRequest(PartialMessage):
    account: Id
    photo: Id
    operation: Operation = "view"


class ViewersResponse(Message):
    """`friends` are the ids of the admitted friends. If `known` is false, `rule` is the default policy."""

    rule: Rule
    label: str
    public: bool
    friends: list[str]
    known: bool


class InspectImageRequest(PartialMessage):
    """`image` is a whole file. It is never stored. With `analyze`, the image model reads it too."""

    image: ImageFile
    analyze: bool = False


class ImageMetadata(Message):
    """`keywords`, `caption` and `has_gps` are the file's metadata.

    With `analyze`, either `embedding` and `thumbnail` (WebP) are set, or `analysis_error` says why not.
    `analysis_error_code` is its error code, such as `damaged_image` or `no_model`.
    """

    keywords: list[str]
    has_gps: bool
    caption: str | None = None
    embedding: bytes | None = None
    thumbnail: bytes | None = None
    analysis_error: str | None = None
    analysis_error_code: str | None = None


SUGGEST_AUDIENCE = Route("/v1/suggest/audience", SuggestAudienceRequest, SuggestAudienceResponse)
SUGGEST_PHOTOS = Route("/v1/suggest/photos", SuggestPhotosRequest, SuggestPhotosResponse)
WHO_MAY = Route("/v1/who-may", ViewersRequest, ViewersResponse)
INSPECT_IMAGE = Route("/v1/inspect/image", InspectImageRequest, ImageMetadata)
