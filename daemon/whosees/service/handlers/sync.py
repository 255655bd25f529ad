"""Handlers of the routes with which the extension reads a whole account."""

from collections import defaultdict
from collections.abc import Iterable
from datetime import UTC, datetime

from msgspec.structs import replace

from whosees.errors import BadInputError
from whosees.i18n import create_text
from whosees.identity.tombstones import select_forgotten_ids
from whosees.service.observations import is_collection_paused, sanitize_page_observation, store_observation
from whosees.service.steps import Steps
from whosees.store.store import Store
from whosees_schema.observation import Observation
from whosees_schema.sync import (
    CompareListingRequest,
    CompareListingResponse,
    ListingDifference,
    RecordSyncRequest,
    RecordSyncResponse,
    SyncCheckpointResponse,
    SyncRequest,
    SyncStatusResponse,
)

# The checkpoint entry that exists while a sync is unfinished.
_RUN_KEY = "run"


def get_sync_status(store: Store, request: SyncRequest) -> SyncStatusResponse:
    """Return when `request.account` was last read in full."""
    return SyncStatusResponse(store.read_metadata(request.account).synced_at)


def get_sync_checkpoint(store: Store, request: SyncRequest) -> SyncCheckpointResponse:
    """Return the checkpoint entries of `request.account`."""
    return SyncCheckpointResponse(store.read_sync_entries(request.account))


def record_sync(store: Store, request: RecordSyncRequest) -> Steps[RecordSyncResponse]:
    """Store the observations and then the checkpoint entries of `request`. Return its forgotten friends.

    Raises BadInputError if collecting is paused or the checkpoint was deleted, and BusyError if too many
    images are pending.
    """
    observations = [
        sanitize_page_observation(replace(observation, account=request.account))
        for observation in request.observations
    ]
    if request.completes_account:
        observations.append(Observation(request.account, synced_at=datetime.now(UTC).replace(microsecond=0)))
    for observation in observations:
        _require_active_run(store, request)
        store_observation(store, observation)
        yield None
    _require_active_run(store, request)
    store.write_sync_entries(request.account, request.entries)
    identifiers = [
        *(id_ for page in observations for friend in page.friends for id_ in (friend.id, *friend.aliases)),
        *(id_ for page in observations for group in page.groups for id_ in group.members or ()),
    ]
    return RecordSyncResponse(select_forgotten_ids(store.get_account(request.account), identifiers))


def _require_active_run(store: Store, request: RecordSyncRequest) -> None:
    if is_collection_paused(store, request.account):
        raise BadInputError("paused", create_text("request_paused", account=request.account))
    if not (request.starts_run or store.has_sync_entry(request.account, _RUN_KEY)):
        raise BadInputError("no_such_sync", create_text("request_no_sync", account=request.account))


def compare_listing(store: Store, request: CompareListingRequest) -> CompareListingResponse:
    """Return which stored records and group members of `request.account` the site did and did not list."""
    account = store.get_account(request.account)
    draft_ids = {group.id for group in account.groups if group.is_draft}
    records = {}
    for kind in ("friends", "groups", "photos"):
        if (identifiers := getattr(request, kind)) is not None:
            table = getattr(account, kind)
            stored_ids = (record.id for record in table if not (record.gone or record.id in draft_ids))
            records[kind] = _split_ids(stored_ids, set(map(table.resolve_id, identifiers)))
    listed_members: defaultdict[str, set[str]] = defaultdict(set)
    for identifier, members in request.members.items():
        if group := account.groups.get(identifier):
            listed_members[group.id].update(map(account.friends.resolve_id, members))
    return CompareListingResponse(
        records,
        {id_: _split_ids(account.groups[id_].members or (), ids) for id_, ids in listed_members.items()},
    )


def _split_ids(stored_ids: Iterable[str], listed_ids: set[str]) -> ListingDifference:
    difference = ListingDifference([], [])
    for id_ in stored_ids:
        (difference.listed if id_ in listed_ids else difference.unlisted).append(id_)
    return difference
