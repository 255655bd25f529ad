"""The rows that hold image files. They are read on demand, and never kept in memory.

Their ids derive from a photo's fields, not from its id, so they follow it through merges and new aliases:
a thumbnail belongs to the photos with its `embedding`, and a pending image to those with its `image_digest`.
A row is deleted in the transaction in which its last photo stops referencing it.
"""

import hashlib
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from whosees.store.database import PENDING_IMAGE_KIND, THUMBNAIL_KIND, Row
from whosees.store.table import RecordTable
from whosees_schema.observation import Photo


class Thumbnail(NamedTuple):
    """The WebP file `data` of the photos whose embedding is `embedding`."""

    embedding: bytes
    data: bytes


class PendingImage(NamedTuple):
    """The unanalysed file `data` of the photos whose `image_digest` is `digest`. None deletes it."""

    digest: str
    data: bytes | None


type ImageWrite = Thumbnail | PendingImage


def compute_digest(data: bytes) -> str:
    """Return the 128-bit hexadecimal digest of `data`, an image file or an embedding."""
    return hashlib.sha256(data).hexdigest()[:32]


def build_image_rows(
    photos: RecordTable[Photo], replaced_photos: list[Photo], writes: Iterable[ImageWrite]
) -> Iterator[Row]:
    """Yield the `writes` that `photos` reference, and deletions of what only `replaced_photos` referenced."""
    old_embeddings = {photo.embedding for photo in replaced_photos if photo.embedding}
    old_digests = {photo.image_digest for photo in replaced_photos if photo.image_digest}
    if not (old_embeddings or old_digests or writes):
        return
    embeddings, digests = {photo.embedding for photo in photos}, {photo.image_digest for photo in photos}
    for embedding in old_embeddings - embeddings:
        yield Row(THUMBNAIL_KIND, compute_digest(embedding), None)
    for digest in old_digests - digests:
        yield Row(PENDING_IMAGE_KIND, digest, None)
    for write in writes:
        match write:
            case Thumbnail(embedding, data) if embedding in embeddings:
                yield Row(THUMBNAIL_KIND, compute_digest(embedding), data)
            case PendingImage(digest, body) if body is None or digest in digests:
                yield Row(PENDING_IMAGE_KIND, digest, body)
