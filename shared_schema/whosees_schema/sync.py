"""The routes with which the extension stores the pages and the checkpoint of a sync."""

from datetime import datetime

from .base import Id, Many, Message, PartialMessage, Route
from .observation import Observation


class SyncRequest(Message):
    account: Id


class SyncStatusResponse(Message):
    """`synced_at`: when the last sync that read the whole account ended, if any did."""

    synced_at: datetime | None


class SyncCheckpointResponse(Message):
    """`entries`: JSON texts by key, oldest first. Only the extension interprets them."""

    entries: dict[Id, str]


class RecordSyncRequest(PartialMessage):
    """Stores `observations`, as from a page, and then the checkpoint's `entries`. None deletes an entry.

    Forgetting anything deletes the checkpoint. A request then fails unless `starts_run` is set.
    `completes_account`: the sync has read the whole account.
    """

    account: Id
    observations: Many[Observation] = []
    entries: dict[Id, str | None] = {}
    starts_run: bool = False
    completes_account: bool = False


class RecordSyncResponse(Message):
    """`forgotten_ids`: the forgotten friends among the observations' friends and members."""

    forgotten_ids: list[Id]


class CompareListingRequest(PartialMessage):
    """The ids or aliases of all the records that a site listed. An omitted kind is not compared.

    `members` are by group.
    """

    account: Id
    friends: Many[Id] | None = None
    groups: Many[Id] | None = None
    photos: Many[Id] | None = None
    members: dict[Id, Many[Id]] = {}


class ListingDifference(Message):
    """The stored ids that are not marked `gone`, split by whether the site listed them."""

    listed: list[Id]
    unlisted: list[Id]


class CompareListingResponse(Message):
    """`records` are by kind: "friends", "groups" or "photos". `members` are by stored group id."""

    records: dict[str, ListingDifference]
    members: dict[Id, ListingDifference]


SYNC_STATUS = Route("/v1/sync/status", SyncRequest, SyncStatusResponse)
SYNC_CHECKPOINT = Route("/v1/sync/checkpoint", SyncRequest, SyncCheckpointResponse)
RECORD_SYNC = Route("/v1/sync/record", RecordSyncRequest, RecordSyncResponse)
COMPARE_LISTING = Route("/v1/sync/compare", CompareListingRequest, CompareListingResponse)
