"""Handlers of the routes that store, count and export records."""

from msgspec.structs import replace

from whosees.errors import BusyError
from whosees.models.registry import IMAGE_MODEL, TEXT_MODEL
from whosees.service.observations import (
    is_collection_paused,
    run_observation_write,
    sanitize_page_observation,
    store_observation,
)
from whosees.service.steps import Steps
from whosees.store.account import Account
from whosees.store.batches import split_observation
from whosees.store.store import Store
from whosees.system.version import get_version
from whosees_schema.base import Empty
from whosees_schema.daemon import AccountSummary, StatusResponse
from whosees_schema.observation import ExportRequest, ExportResponse, Observation, Photo, RecordCounts
from whosees_schema.settings import GLOBAL_SETTINGS_ACCOUNT


def observe_records(store: Store, observation: Observation) -> Steps[RecordCounts]:
    """Store `observation` from a trusted caller, and return the changed record counts."""
    return run_observation_write(store, observation, lambda target: store_observation(target, observation))


def collect_records(store: Store, observation: Observation) -> RecordCounts:
    """Store `observation` from a page, unless collecting is paused. Return the changed record counts."""
    observation = sanitize_page_observation(observation)
    if is_collection_paused(store, observation.account):
        return RecordCounts()
    try:
        return store_observation(store, observation)
    except BusyError:
        # Too many images are pending. A page offers an image again while its photo has no embedding.
        photos = [replace(photo, image=None) for photo in observation.photos]
        return store_observation(store, replace(observation, photos=photos))


def get_status(store: Store, _: Empty) -> StatusResponse:
    """Return the version, the store's location, each account's record counts and the pending image count."""
    accounts = [
        AccountSummary(id_, store.read_metadata(id_).site, counts.friends, counts.groups, counts.photos)
        for id_, counts in store.count_records(include_gone=False).items()
        if id_ != GLOBAL_SETTINGS_ACCOUNT
    ]
    has_model = TEXT_MODEL.is_installed(store.home.models)
    return StatusResponse(
        get_version(),
        str(store.home.store_file),
        store.key_in,
        accounts,
        has_model,
        has_image_model=store.image_analyzer.is_model_installed(),
        supports_image_model=IMAGE_MODEL.is_supported(),
        pending_image_count=store.measure_pending_images()[0],
    )


def export_records(store: Store, request: ExportRequest) -> ExportResponse:
    """Return everything that is stored, except pending images, as observations that recreate it."""
    observations = [
        _to_observation(store, store.get_account(id_), request) for id_ in store.list_account_ids()
    ]
    return ExportResponse([batch for observation in observations for batch in split_observation(observation)])


def _to_observation(store: Store, account: Account, request: ExportRequest) -> Observation:
    def export_photo(photo: Photo) -> Photo:
        # With its digest, an image that was never analysed would count as analysed after an import.
        if store.has_pending_image(account.id, photo.image_digest):
            photo = replace(photo, image_digest=None)
        return (
            replace(photo, thumbnail=store.read_thumbnail(account.id, photo)) if request.thumbnails else photo
        )

    metadata = account.metadata
    records = list(account.friends), list(account.groups), list(map(export_photo, account.photos))
    return Observation(
        account.id,
        metadata.site,
        *records,
        expresses=metadata.expresses,
        settings=metadata.settings,
        synced_at=metadata.synced_at,
        sync_checkpoint=store.read_sync_entries(account.id) or None,
    )
