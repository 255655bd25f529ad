"""Handlers of the routes about fixing the audiences of posted photos."""

from whosees.policy.audience import PUBLIC, to_audience
from whosees.policy.labels import format_audience
from whosees.recommenders.exposure.fixes import list_exposed_photos
from whosees.recommenders.exposure.photos import get_recency_key, to_photo_summary
from whosees.service.context import load_context
from whosees.service.fixes import get_undoable_fix, prepare_step, record_step
from whosees.service.imports.lag import end_import_lag
from whosees.service.lookup import require_account, require_record
from whosees.service.steps import Steps
from whosees.store.store import Store
from whosees_schema.fixes import (
    ExposedPhotosRequest,
    ExposedPhotosResponse,
    FixedPhoto,
    FixStepRequest,
    ListFixesRequest,
    ListFixesResponse,
    PhotoSummariesRequest,
    PhotoSummariesResponse,
    PreparedFix,
    RecordedFix,
)


def prepare_fix(store: Store, request: FixStepRequest) -> Steps[PreparedFix]:
    """Return the access that `request.task` must send to the site, or why it needs no request."""
    yield from end_import_lag(store)
    return prepare_step(store, request)


def record_fix(store: Store, request: FixStepRequest) -> Steps[RecordedFix]:
    """Store what the site has after `request.task`, and return the outcome."""
    yield from end_import_lag(store)
    return RecordedFix(record_step(store, request))


def list_fixes(store: Store, request: ListFixesRequest) -> ListFixesResponse:
    """Return the newest `request.limit` fixes that can be undone."""
    account = require_account(store, request.account)
    pairs = [(photo, fix) for photo in account.photos if (fix := get_undoable_fix(photo))]
    pairs.sort(key=lambda pair: pair[1].at, reverse=True)
    fixes = [
        FixedPhoto(
            to_photo_summary(photo, account),
            format_audience(to_audience(fix.before), account),
            fix.at,
            fix.is_confirmed,
        )
        for photo, fix in pairs[: request.limit]
    ]
    return ListFixesResponse(fixes, len(pairs))


def find_exposed_photos(store: Store, request: ExposedPhotosRequest) -> ExposedPhotosResponse:
    """Return every photo that `request.friend` can or may open."""
    context = load_context(store, request.account)
    friend = require_record(context.account, context.account.friends, request.friend)
    photos = sorted(list_exposed_photos(context, friend), key=get_recency_key)
    rules = [(photo.access or {}).get("view") for photo in photos]
    public_count = sum(PUBLIC in rule.allow for rule in rules if rule)
    return ExposedPhotosResponse([photo.id for photo in photos], public_count, rules.count(None))


def summarize_photos(store: Store, request: PhotoSummariesRequest) -> PhotoSummariesResponse:
    """Return the summaries of the stored photos among `request.photos`."""
    account = require_account(store, request.account)
    photos = filter(None, map(account.photos.get, request.photos))
    return PhotoSummariesResponse([to_photo_summary(photo, account) for photo in photos])
