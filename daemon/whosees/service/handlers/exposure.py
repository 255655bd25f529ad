"""Handlers of the routes about who can see posted photos."""

from contextlib import suppress

import numpy as np
from msgspec.structs import replace

from whosees.errors import BadInputError
from whosees.i18n import create_text
from whosees.recommenders.exposure.audit import audit_photos, prepare_exposure_estimate
from whosees.recommenders.exposure.fixes import suggest_fix
from whosees.recommenders.exposure.group_views import count_group_views, has_group_views
from whosees.recommenders.exposure.view_as import list_viewed_photos
from whosees.recommenders.exposure.violations import compute_violation_digests
from whosees.service.context import load_context, require_labeled_photos
from whosees.service.imports.lag import end_import_lag
from whosees.service.lookup import require_account, require_record
from whosees.service.polling import NotReadyError, get_job_result, poll_response
from whosees.service.steps import Steps
from whosees.store.store import Store
from whosees_schema.base import Empty
from whosees_schema.exposure import (
    AuditRequest,
    AuditResponse,
    DismissFindingRequest,
    GroupViewsRequest,
    GroupViewsResponse,
    ViewAsRequest,
    ViewAsResponse,
)


def audit_account(store: Store, request: AuditRequest) -> Steps[AuditResponse]:
    """Return the account's overexposed photos, most severe first."""

    def build_response() -> AuditResponse:
        photos = require_labeled_photos(load_context(store, request.account))
        probabilities = get_job_result(
            photos.context.account, audit_photos, *prepare_exposure_estimate(photos)
        )
        return audit_photos(photos, probabilities, request.least, request.limit)

    response = yield from poll_response(build_response, AuditResponse(False, [], 0, 0, 0))
    if request.partial and not response.ready:
        with suppress(NotReadyError):
            photos = require_labeled_photos(load_context(store, request.account))
            response = replace(
                audit_photos(photos, np.zeros(len(photos.rows)), None, request.limit), ready=False
            )
    for finding in response.findings if request.suggest else ():
        yield None
        context = load_context(store, request.account)
        if photo := context.account.photos.get(finding.photo.id):
            finding.fix = suggest_fix(context, photo, is_unusual=finding.is_unusual)
    return response


def dismiss_finding(store: Store, request: DismissFindingRequest) -> Steps[Empty]:
    """Store `request.fine` on one photo or one friend. A photo also stores the violations that it accepts."""

    def store_dismissal() -> Empty:
        account = require_account(store, request.account)
        match request:
            case DismissFindingRequest(photo=str(photo_id), friend=None):
                photo, digests = require_record(account, account.photos, photo_id), []
                if request.fine:
                    photos = require_labeled_photos(load_context(store, account.id))
                    digests = compute_violation_digests(photos, photo.id)
                photo = replace(photo, fine=request.fine or None, accepted_findings=digests or None)
                store.update_account(account.id, lambda _: account.photos.put(photo))
            case DismissFindingRequest(photo=None, friend=str(friend_id)):
                friend = replace(
                    require_record(account, account.friends, friend_id), fine=request.fine or None
                )
                store.update_account(account.id, lambda _: account.friends.put(friend))
            case _:
                raise BadInputError("invalid", create_text("request_photo_or_friend"))
        return Empty()

    yield from end_import_lag(store)
    return (yield from poll_response(store_dismissal, Empty(), wait=True))


def get_group_views(store: Store, request: GroupViewsRequest) -> Steps[GroupViewsResponse]:
    """Return, for every group, how many photos `request.friend` could open after joining it."""

    def build_response() -> GroupViewsResponse:
        context = load_context(store, request.account)
        if not has_group_views(context):
            return GroupViewsResponse(True, {})
        friend = context.account.friends.get(request.friend) if request.friend else None
        return count_group_views(require_labeled_photos(context), friend)

    return poll_response(build_response, GroupViewsResponse(False, {}))


def get_view_as_report(store: Store, request: ViewAsRequest) -> Steps[ViewAsResponse]:
    """Return the photos that `request.friend`, or else a stranger, can or cannot open."""

    def build_response() -> ViewAsResponse:
        context = load_context(store, request.account)
        account = context.account
        friend = require_record(account, account.friends, request.friend) if request.friend else None
        return list_viewed_photos(
            require_labeled_photos(context), friend, request.limit, hidden=request.hidden
        )

    return poll_response(build_response, ViewAsResponse(False, [], 0, 0, 0, 0, [], []))
