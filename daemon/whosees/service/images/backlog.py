"""Analyses the pending images. The store is the queue, so the work resumes after a restart."""

import logging
from concurrent.futures import Future, InvalidStateError
from contextlib import suppress
from dataclasses import dataclass
from typing import Never

from msgspec.structs import replace

from whosees.errors import BadInputError, UnavailableError, WhoseesError
from whosees.images.analyzer import ImageAnalyzer, Priority
from whosees.models.registry import IMAGE_MODEL
from whosees.service.images.inspection import read_file_metadata
from whosees.service.images.thumbnails import should_store_thumbnails
from whosees.service.steps import Steps, Wait
from whosees.store.account import Account
from whosees.store.images import ImageWrite, PendingImage, Thumbnail
from whosees.store.store import Store
from whosees_schema.audiences import ImageMetadata
from whosees_schema.observation import Photo

# Images per transaction. Each transaction invalidates the account's audit and other cached results, and
# 16 images take about five seconds, in which those can finish. Chosen by judgement.
IMAGES_PER_BATCH = 16
# How often the daemon checks for the model while images wait for it. Chosen by judgement.
MODEL_CHECK_INTERVAL_SECONDS = 5
# The pause after a failure that is not one image's, since each attempt starts a process. Not tuned.
FAILURE_INTERVAL_SECONDS = 30
# How often an image may crash the worker before it is dropped.
MAX_ATTEMPT_COUNT = 2

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class _Failure:
    """An image that is dropped. Unless `is_permanent`, it is analysed again when it is next observed."""

    is_permanent: bool


class ImageBacklog:
    """The daemon's background task. While no image is pending, it sleeps until `wake` is called."""

    def __init__(self) -> None:
        self._wake_future: Future[None] = Future()

    def wake(self) -> None:
        """Make the task check for pending images. Any thread may call it."""
        with suppress(InvalidStateError):  # The task has not run since the previous call.
            self._wake_future.set_result(None)

    def analyze_images(self, store: Store) -> Steps[Never]:
        """Analyse the pending images of `store` whenever there are any and the model is installed."""
        while True:
            self._wake_future = wake_future = Future[None]()
            try:
                if not (yield from analyze_image_batch(store)):
                    is_model_missing = bool(store.list_pending_images(1))
                    yield Wait(wake_future, MODEL_CHECK_INTERVAL_SECONDS if is_model_missing else None)
            except Exception as error:  # The task must outlive any failure, such as a full disk.
                code = error.code if isinstance(error, WhoseesError) else None
                log.warning("Image analysis is paused (%s)", code or "failed", exc_info=not code)
                yield Wait(Future(), FAILURE_INTERVAL_SECONDS)


def analyze_image_batch(store: Store) -> Steps[int]:
    """Analyse the oldest pending images of one account of `store`, and return their count.

    Returns 0 if none is pending or the model is not installed. Raises UnavailableError, leaving the images
    pending, if the model fails to load. Where the model is unsupported, only their metadata is read.
    """
    keys = store.list_pending_images(IMAGES_PER_BATCH)
    if not keys or (IMAGE_MODEL.is_supported() and not store.image_analyzer.is_model_installed()):
        return 0
    account_id = keys[0][0]
    digests = [digest for id_, digest in keys if id_ == account_id]
    results: dict[str, ImageMetadata | _Failure] = {}
    for digest in digests:
        # Each wait lets other requests run, and one of them may forget the photo.
        if data := store.read_pending_image(account_id, digest):
            results[digest] = yield from _analyze_image(store.image_analyzer, data)
    _store_results(store, account_id, results)
    return len(digests)


def _analyze_image(analyzer: ImageAnalyzer, data: bytes) -> Steps[ImageMetadata | _Failure]:
    for _ in range(MAX_ATTEMPT_COUNT):
        try:
            metadata = yield from read_file_metadata(analyzer, data, Priority.BACKGROUND)
            if not IMAGE_MODEL.is_supported():
                return metadata
            future = analyzer.submit_image(data, Priority.BACKGROUND)
            yield Wait(future)
            analysis = future.result()
        except BadInputError as error:
            log.warning("An image was refused (%s)", error.code)
            return _Failure(is_permanent=True)
        except UnavailableError as error:
            if error.code != "image_worker_failed":
                raise
            log.warning("A worker process failed on an image")
        else:
            return replace(metadata, embedding=analysis.embedding, thumbnail=analysis.thumbnail)
    return _Failure(is_permanent=False)


def _store_results(store: Store, account_id: str, results: dict[str, ImageMetadata | _Failure]) -> None:
    """Apply `results`, by digest, to the photos that still wait for them, and delete those images."""
    results = {
        digest: result for digest, result in results.items() if store.has_pending_image(account_id, digest)
    }
    if not results:
        return
    writes: list[ImageWrite] = [PendingImage(digest, None) for digest in results]
    if should_store_thumbnails(store):
        writes += [
            Thumbnail(result.embedding, result.thumbnail)
            for result in results.values()
            if isinstance(result, ImageMetadata) and result.embedding and result.thumbnail
        ]

    def update_photos(account: Account) -> None:
        for photo in list(account.photos):
            if result := results.get(photo.image_digest or ""):
                account.photos.put(_apply_result(photo, result))

    store.update_account(account_id, update_photos, writes, keeps_snapshot=True)
    # The write-ahead log still holds the deleted images.
    store.truncate_journal()


def _apply_result(photo: Photo, result: ImageMetadata | _Failure) -> Photo:
    """Metadata only fills unknown fields, so repeating the observation of `photo` changes nothing."""
    if isinstance(result, _Failure):
        return photo if result.is_permanent else replace(photo, image_digest=None)
    return replace(
        photo,
        embedding=result.embedding or photo.embedding,
        embedding_model=IMAGE_MODEL.version if result.embedding else photo.embedding_model,
        keywords=(result.keywords or None) if photo.keywords is None else photo.keywords,
        alt=result.caption if photo.alt is None else photo.alt,
        has_gps=(result.has_gps or None) if photo.has_gps is None else photo.has_gps,
    )
