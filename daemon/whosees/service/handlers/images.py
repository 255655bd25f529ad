"""Handlers of the routes about image files."""

from whosees.service.images.inspection import inspect_image, read_file_metadata
from whosees.service.images.intake import get_pending_capacity
from whosees.service.observations import is_collection_paused
from whosees.service.steps import Steps, Wait
from whosees.store.store import Store
from whosees_schema.audiences import ImageMetadata, InspectImageRequest
from whosees_schema.base import Empty
from whosees_schema.guard import RemoveMetadataRequest, RemoveMetadataResponse
from whosees_schema.images import MissingImagesResponse, ThumbnailsRequest, ThumbnailsResponse
from whosees_schema.observation import Photo

# The approximate size of the images that one page sends. Chosen by judgement.
_PAGE_IMAGES_BYTES = 2**20


def inspect_image_file(store: Store, request: InspectImageRequest) -> Steps[ImageMetadata]:
    """Return the metadata of the file `request.image` and, with `request.analyze`, the model's result."""
    if request.analyze:
        return inspect_image(store.image_analyzer, request.image)
    return read_file_metadata(store.image_analyzer, request.image)


def remove_image_metadata(store: Store, request: RemoveMetadataRequest) -> Steps[RemoveMetadataResponse]:
    """Return a copy of the file `request.image` without metadata."""
    future = store.image_analyzer.submit_removal_request(request.image)
    yield Wait(future)
    return RemoveMetadataResponse(future.result().image)


def preload_image_model(store: Store, _: Empty) -> Empty:
    """Start the image process without waiting for it, since an image is about to be sent."""
    store.image_analyzer.preload_model()
    return Empty()


def list_missing_images(store: Store, request: ThumbnailsRequest) -> MissingImagesResponse:
    """Return those of `request.photos` for which a page should send an image."""
    if is_collection_paused(store, request.account) or get_pending_capacity(store) < _PAGE_IMAGES_BYTES:
        return MissingImagesResponse([])
    photos = store.get_account(request.account).photos

    def is_missing(photo: Photo | None) -> bool:
        return not (
            photo and (photo.embedding or store.has_pending_image(request.account, photo.image_digest))
        )

    return MissingImagesResponse([id_ for id_ in request.photos if is_missing(photos.get(id_))])


def get_thumbnails(store: Store, request: ThumbnailsRequest) -> ThumbnailsResponse:
    """Return the stored thumbnails of `request.photos`, by the requested id or alias."""
    photos = store.get_account(request.account).photos
    return ThumbnailsResponse(
        {
            id_: thumbnail
            for id_ in request.photos
            if (photo := photos.get(id_)) and (thumbnail := store.read_thumbnail(request.account, photo))
        }
    )
