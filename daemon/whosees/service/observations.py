"""Stores observations, and restricts those that originate in a page."""

from collections.abc import Callable

from msgspec.structs import replace

from whosees.errors import BadInputError
from whosees.i18n import create_text
from whosees.identity import changes, tombstones
from whosees.identity.journal.entries import Journal
from whosees.identity.journal.recording import record_import, record_observation
from whosees.identity.reconcile import reconcile_import
from whosees.identity.site_accounts import SITE_DOMAINS, find_hosted_site
from whosees.images.formats import has_image_signature
from whosees.service.forgetting import merge_tombstones
from whosees.service.images.intake import extract_images
from whosees.service.images.thumbnails import erase_thumbnails, should_store_thumbnails
from whosees.service.steps import Steps, run_exclusively
from whosees.store.account import Account
from whosees.store.store import Store
from whosees_schema.imports import ImportBatchRequest
from whosees_schema.observation import Observation, RecordCounts
from whosees_schema.settings import GLOBAL_SETTINGS_ACCOUNT, Settings

_LOOPBACK_HOSTS = ("127.0.0.1", "localhost")


def store_observation(
    store: Store, observation: Observation, *, may_lag: bool = False, batch: ImportBatchRequest | None = None
) -> RecordCounts:
    """Merge `observation` into its account, without forgotten friends. Return the changed record counts.

    Its images are stored as pending. Raises what `extract_images` raises, before anything is stored.
    Unless `may_lag` is set, it is also applied to the account's snapshot, which suggestions read.
    If it is the storable part of an import's `batch`, its changes are journalled under that import.
    """
    observation, images = extract_images(store, observation)
    if observation.settings and observation.settings.thumbnails is not None:
        if observation.account != GLOBAL_SETTINGS_ACCOUNT:
            message = create_text("request_thumbnails_account", account=GLOBAL_SETTINGS_ACCOUNT)
            raise BadInputError("invalid", message)
        # Before the setting is saved, so that an interrupted attempt is repeated.
        if not observation.settings.thumbnails and should_store_thumbnails(store):
            erase_thumbnails(store)
    observed, observation = observation, reconcile_import(store, observation)
    if observation.settings and observation.settings.forgotten:
        merge_tombstones(store, observation.account, observation.settings.forgotten)

    def apply_observation(account: Account) -> None:
        changes.apply_observation(account, tombstones.filter_deleted_friends(account, observation))

    journal = Journal(store, observation.account)

    def apply_and_record(account: Account) -> None:
        old_metadata = account.metadata
        apply_observation(account)
        if batch and batch.import_id:
            record_import(journal, account, batch.observation, batch.import_id, old_metadata)
        else:
            record_observation(journal, account, observed)

    counts = store.update_account(
        observation.account, apply_and_record, images, keeps_snapshot=True, list_extra_rows=journal.list_rows
    )
    if not may_lag and (snapshot := store.snapshots.accounts.get(observation.account)):
        apply_observation(snapshot)
    return counts


def run_observation_write[T](store: Store, observation: Observation, write: Callable[[Store], T]) -> Steps[T]:
    """Return `write(store)`, which stores `observation`. It runs as exclusive work if it may erase data.

    New tombstones and turning thumbnails off both invalidate the models and may rewrite the database file.
    """
    settings = observation.settings or Settings()
    if (settings.thumbnails is False and should_store_thumbnails(store)) or (
        settings.forgotten and settings.forgotten != store.get_account(observation.account).settings.forgotten
    ):
        return (yield from run_exclusively(write, uses_accounts=True))
    return write(store)


def is_collection_paused(store: Store, account_id: str) -> bool:
    """Return whether the user paused collecting, for `account_id` or for all accounts."""
    return any(store.get_account(id_).settings.paused for id_ in (GLOBAL_SETTINGS_ACCOUNT, account_id))


def sanitize_page_observation(observation: Observation) -> Observation:
    """Return `observation`, without `site` if its host cannot be that site, and without non-image files.

    Raises BadInputError if it sets a field that only the user may set.
    """
    if observation.settings is not None or observation.account == GLOBAL_SETTINGS_ACCOUNT:
        raise BadInputError("invalid", create_text("request_page_settings"))
    if observation.synced_at is not None:
        raise BadInputError("invalid", create_text("request_page_synced_at"))
    user_fields = [
        *(friend.fine for friend in observation.friends),
        *(
            value
            for photo in observation.photos
            for value in (photo.fine, photo.accepted_findings, photo.fixes)
        ),
        *(ids for group in observation.groups for ids in (group.joining, group.leaving, group.fulfilled_at)),
    ]
    if any(value is not None for value in user_fields):
        raise BadInputError("invalid", create_text("request_page_plans"))
    if any(friend.excluded is not None for friend in observation.friends):
        raise BadInputError("invalid", create_text("request_page_exclusions"))
    if any(photo.image_digest or photo.embedding_model for photo in observation.photos):
        raise BadInputError("invalid", create_text("request_page_image_fields"))
    photos = [
        photo if photo.image is None or has_image_signature(photo.image) else replace(photo, image=None)
        for photo in observation.photos
    ]
    observation = replace(observation, photos=photos)
    return observation if _matches_site_domain(observation) else replace(observation, site=None)


def _matches_site_domain(observation: Observation) -> bool:
    """An export that names no owner goes to its site's account, so a page must not spoof another site."""
    host = observation.account.partition("/")[0].partition(":")[0]
    return (
        observation.site not in SITE_DOMAINS
        or host in _LOOPBACK_HOSTS
        or find_hosted_site(host) == observation.site
    )
