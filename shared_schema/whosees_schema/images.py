"""Inspecting an image file, and reading stored thumbnails."""

from typing import Annotated

from msgspec import Meta

from .base import MAX_REQUEST_BYTES, Empty, Id, Message, Route

# As much as fits in one request, in base64.
MAX_IMAGE_BYTES = MAX_REQUEST_BYTES * 3 // 4 - 2**20
# 768 little-endian float16 values.
EMBEDDING_BYTES = 1_536
# Generated thumbnails have about 4 KB. Chosen by judgement.
MAX_THUMBNAIL_BYTES = 2**16
MAX_THUMBNAILS_PER_REQUEST = 200

ImageFile = Annotated[bytes, Meta(max_length=MAX_IMAGE_BYTES)]
ThumbnailFile = Annotated[bytes, Meta(max_length=MAX_THUMBNAIL_BYTES)]
Embedding = Annotated[bytes, Meta(min_length=EMBEDDING_BYTES, max_length=EMBEDDING_BYTES)]


class ThumbnailsRequest(Message):
    """`photos` are ids of the photos of `account`."""

    account: Id
    photos: Annotated[list[Id], Meta(max_length=MAX_THUMBNAILS_PER_REQUEST)]


class ThumbnailsResponse(Message):
    """WebP files by photo id. A photo without a stored thumbnail has no entry."""

    thumbnails: dict[str, bytes]


class MissingImagesResponse(Message):
    """The requested ids whose photo has neither an embedding nor a pending image, or is not stored.

    It is empty while collection is paused, or while no further image can be queued.
    """

    photos: list[str]


MISSING_IMAGES = Route("/v1/images/missing", ThumbnailsRequest, MissingImagesResponse)
PRELOAD_IMAGE_MODEL = Route("/v1/images/preload", Empty, Empty)
THUMBNAILS = Route("/v1/thumbnails", ThumbnailsRequest, ThumbnailsResponse)
