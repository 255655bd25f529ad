"""Decides each step of a fix from the rule that was just read from the site, and keeps `Photo.fixes`."""

from datetime import UTC, datetime

from msgspec.structs import replace

from whosees.identity.references import IdMapper
from whosees.policy.audience import Audience, to_audience
from whosees.policy.membership import ANONYMOUS
from whosees.policy.narrowing import is_wider
from whosees.recommenders.audiences.context import SuggestionContext
from whosees.recommenders.exposure.fixes import remove_viewer
from whosees.service.context import load_context
from whosees.service.lookup import require_account, require_record
from whosees.service.observations import store_observation
from whosees.store.store import Store
from whosees_schema.access import AudienceFix, Operation, Rule
from whosees_schema.fixes import ExcludeTask, FixOutcome, FixStepRequest, NarrowTask, PreparedFix, UndoTask
from whosees_schema.observation import Observation, Photo


def prepare_step(store: Store, request: FixStepRequest) -> PreparedFix:
    """Store `request.photos`, and return the access that `request.task` must send, or its outcome.

    A new fix is stored before it is sent, so that it can be undone after any interruption.
    """
    context, photo, operation, rule = _store_site_state(store, request)
    if rule is None:
        return PreparedFix(outcome="gone" if photo.gone else "unknown")
    task, current, fixes = request.task, to_audience(rule), _resolve_fixes(photo.fixes or [], rule)
    result: Rule | FixOutcome
    if isinstance(task, UndoTask):
        was_reverted = bool(photo.fixes) and to_audience((photo.fixes or [])[-1].before) == current
        if was_reverted or not fixes:
            result = "already" if was_reverted else "changed"
        else:
            # The id of a forgotten friend is erased, so the site could not deny them again.
            result = "unsupported" if ANONYMOUS in fixes[-1].before.deny else fixes[-1].before
    else:
        result = _select_rule(context, task, operation, current)
        if isinstance(result, Rule):
            fixes = [*fixes, AudienceFix(operation, rule, result, datetime.now(UTC))]
    _store_fixes(store, request.account, photo, fixes)
    return PreparedFix({operation: result}) if isinstance(result, Rule) else PreparedFix(outcome=result)


def record_step(store: Store, request: FixStepRequest) -> FixOutcome:
    """Store `request.photos`, which were read after the prepared request, and return the task's outcome."""
    context, photo, _, rule = _store_site_state(store, request)
    if rule is None or not photo.fixes:
        return "gone" if photo.gone else "unknown"
    *fixes, last = photo.fixes
    current, is_undo = to_audience(rule), isinstance(request.task, UndoTask)
    if request.is_pending and current == to_audience(last.after if is_undo else last.before):
        return "unknown"
    outcome: FixOutcome
    if current == to_audience(last.before):
        outcome = "done" if is_undo else "refused"
    else:
        fixes.append(replace(last, after=rule, is_confirmed=True))
        if is_undo:
            outcome = "refused" if current == to_audience(last.after) else "different"
        else:
            outcome = (
                "different" if is_wider(current, to_audience(last.after), context.membership) else "done"
            )
    _store_fixes(store, request.account, photo, fixes)
    return outcome


def get_undoable_fix(photo: Photo) -> AudienceFix | None:
    """Return the last fix of `photo`, unless the photo is known to be deleted or changed since."""
    if photo.gone or not photo.fixes:
        return None
    fix = photo.fixes[-1]
    rule = (photo.access or {}).get(fix.operation)
    return fix if not fix.is_confirmed or not rule or to_audience(rule) == to_audience(fix.after) else None


def _store_site_state(
    store: Store, request: FixStepRequest
) -> tuple[SuggestionContext, Photo, Operation, Rule | None]:
    """Return the context, the task's photo, the site's primary operation, and its rule if that was read."""
    account = require_account(store, request.account)
    photo_id = require_record(account, account.photos, request.task.photo).id
    # `request.photos` originate in a page, so every other field is discarded.
    photos = [
        Photo(matches[0].id, access=photo.access, gone=photo.gone)
        for photo in request.photos
        if (matches := account.photos.find_matches(photo))
    ]
    store_observation(store, Observation(account.id, photos=photos))
    context = load_context(store, account.id)
    stored, operation = context.account.photos[photo_id], (context.operations or ["view"])[0]
    is_read = any(photo.id == photo_id and operation in (photo.access or {}) for photo in photos)
    rule = (stored.access or {}).get(operation) if is_read and not stored.gone else None
    return context, stored, operation, rule


def _resolve_fixes(fixes: list[AudienceFix], rule: Rule) -> list[AudienceFix]:
    """Return the `fixes` that led to the site's current `rule`. A change by the user discards them all."""
    if fixes and to_audience(fixes[-1].before) == to_audience(rule):
        fixes = fixes[:-1]
    if not fixes or to_audience(fixes[-1].after) != to_audience(rule):
        return []
    return [*fixes[:-1], replace(fixes[-1], is_confirmed=True)]


def _select_rule(
    context: SuggestionContext, task: NarrowTask | ExcludeTask, operation: Operation, current: Audience
) -> Rule | FixOutcome:
    """Return the rule for `task`, which admits nobody whom `current` does not, or why there is none."""
    account, membership = context.account, context.membership
    if isinstance(task, NarrowTask):
        target: Audience | None = to_audience(IdMapper.to_stored_ids(account).map_rule(task.rule))
    elif operation == "view":
        target = remove_viewer(context, require_record(account, account.friends, task.friend), current)
    else:
        target = None
    if target is None:
        return "unsupported"
    if target == current or (isinstance(task, NarrowTask) and _is_strict_subset(current, target, context)):
        return "already"
    return "changed" if is_wider(target, current, membership) else target.to_rule()


def _is_strict_subset(inner: Audience, outer: Audience, context: SuggestionContext) -> bool:
    return context.membership.is_subset(inner, outer) and is_wider(outer, inner, context.membership)


def _store_fixes(store: Store, account_id: str, photo: Photo, fixes: list[AudienceFix]) -> None:
    store.update_account(account_id, lambda account: account.photos.put(replace(photo, fixes=fixes or None)))
