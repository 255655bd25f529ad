"""Stores one batch of an import."""

from msgspec.structs import replace

from whosees.identity.reconcile import (
    claim_export,
    drop_conflicting_fields,
    get_unclaimed_account_id,
    reconcile_import,
)
from whosees.service.observations import store_observation
from whosees.service.warm_up import list_warm_up_requests
from whosees.store.merge import merge_settings
from whosees.store.store import Store
from whosees_schema.imports import ImportBatchRequest, ImportBatchResponse


def store_import_batch(store: Store, batch: ImportBatchRequest) -> ImportBatchResponse:
    """Store `batch.observation`, and return the counts of changed records and of kept stored values.

    Stored fields take precedence unless `batch.newer` is set.
    """
    observation, kept_count = batch.observation, 0
    site = observation.site
    if batch.claims and site and get_unclaimed_account_id(site) in store.list_account_ids():
        claim_export(store, site, observation.account)
    observation = reconcile_import(store, observation)
    # Without a fitted model, a snapshot would save nothing.
    if batch.may_lag and (store.snapshots or list_warm_up_requests(store)):
        store.create_account_snapshot(observation.account)
    account = store.get_account(observation.account)
    if account.metadata.site not in (None, observation.site):
        # An address book that is added to a site's account must not change that account's site.
        observation = replace(observation, site=None, expresses=None)
    if not batch.newer:
        observation, kept_count = drop_conflicting_fields(account, observation)
    elif observation.settings:
        settings = merge_settings(account.settings, observation.settings, prefer_imported=True)
        observation = replace(observation, settings=settings)
    return ImportBatchResponse(
        store_observation(store, observation, may_lag=batch.may_lag, batch=batch), kept_count
    )
