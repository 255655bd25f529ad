"""Separates the image files of an observation from its records, and bounds the pending ones."""

import re

from msgspec.structs import replace

from whosees.errors import BadInputError, BusyError
from whosees.i18n import create_text
from whosees.images.embeddings import is_valid_embedding
from whosees.images.formats import SUPPORTED_FORMAT_NAMES, has_image_signature
from whosees.models.registry import IMAGE_MODEL
from whosees.service.images.thumbnails import should_store_thumbnails
from whosees.store.account import Account
from whosees.store.images import ImageWrite, PendingImage, Thumbnail, compute_digest
from whosees.store.store import Store
from whosees_schema.observation import Observation, Photo

# The limit on the total size of the pending images. It bounds the store file, and thus the duration
# of the VACUUM after forgetting. Chosen by judgement: about 10,000 thumbnails from pages.
MAX_PENDING_BYTES = 256 * 2**20
BACKLOG_FULL_CODE = "too_many_images"

_WEBP_SIGNATURE = re.compile(rb"RIFF....WEBP", re.DOTALL)


def validate_embedding(photo: Photo) -> Photo:
    """Return `photo` with `embedding_model` set, or without its embedding if another model computed that.

    Raises BadInputError if the embedding is not finite or not of unit length.
    """
    if photo.embedding is None:
        return photo if photo.embedding_model is None else replace(photo, embedding_model=None)
    if photo.embedding_model not in (None, IMAGE_MODEL.version):
        return replace(photo, embedding=None, embedding_model=None, image_digest=None)
    if not is_valid_embedding(photo.embedding):
        message = create_text("image_invalid_embedding", id=photo.id)
        raise BadInputError("invalid", message)
    return replace(photo, embedding_model=IMAGE_MODEL.version)


def validate_photo(photo: Photo) -> Photo:
    """Return `validate_embedding(photo)`. Raises BadInputError if a file of `photo` has the wrong format."""
    if photo.image is not None and not has_image_signature(photo.image):
        message = create_text("image_invalid_field", id=photo.id, formats=SUPPORTED_FORMAT_NAMES)
        raise BadInputError("unsupported_image", message)
    if photo.thumbnail is not None and not _WEBP_SIGNATURE.match(photo.thumbnail):
        raise BadInputError("invalid", create_text("image_invalid_thumbnail", id=photo.id))
    return validate_embedding(photo)


def get_pending_capacity(store: Store) -> int:
    """Return how many more bytes of pending images `store` accepts."""
    return MAX_PENDING_BYTES - store.measure_pending_images()[1]


def extract_images(store: Store, observation: Observation) -> tuple[Observation, list[ImageWrite]]:
    """Return `observation` without its files, and the thumbnails and new pending images to write to `store`.

    Raises BadInputError as `validate_photo` does, and BusyError above `MAX_PENDING_BYTES`.
    """
    account = store.get_account(observation.account)
    has_thumbnails = should_store_thumbnails(store)
    photos: list[Photo] = []
    thumbnails: list[Thumbnail] = []
    images: dict[str, bytes] = {}
    for photo in map(validate_photo, observation.photos):
        # A thumbnail without a usable embedding is analysed like any other image.
        image = photo.image or (None if photo.embedding else photo.thumbnail)
        if image:
            photo = replace(photo, image_digest=(digest := compute_digest(image)))
            if _needs_analysis(store, account, photo, has_thumbnails):
                images[digest] = image
        if photo.embedding and photo.thumbnail and has_thumbnails:
            thumbnails.append(Thumbnail(photo.embedding, photo.thumbnail))
        photos.append(replace(photo, image=None, thumbnail=None) if image or photo.thumbnail else photo)
    if images and sum(map(len, images.values())) > get_pending_capacity(store):
        message = create_text("image_queue_full", limit=MAX_PENDING_BYTES // 2**20)
        raise BusyError(BACKLOG_FULL_CODE, message)
    return replace(observation, photos=photos), [*thumbnails, *map(PendingImage._make, images.items())]


def _needs_analysis(store: Store, account: Account, photo: Photo, has_thumbnails: bool) -> bool:
    if store.has_pending_image(account.id, photo.image_digest):
        return False
    stored = next(iter(account.photos.find_matches(photo)), None)
    if stored is None or stored.image_digest != photo.image_digest:
        return True
    # The image was analysed while thumbnails were turned off.
    return bool(has_thumbnails and stored.embedding and not store.read_thumbnail(account.id, stored))
