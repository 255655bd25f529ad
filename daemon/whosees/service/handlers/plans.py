"""Handlers of the routes about plans."""

from whosees.service.imports.lag import end_import_lag
from whosees.service.lookup import require_account, require_record
from whosees.service.plans.file import build_plans_file
from whosees.service.plans.planning import (
    apply_assignments,
    count_pending_plans,
    list_assignable_groups,
    list_pending_plans,
    remove_plans,
    validate_assignments,
)
from whosees.service.plans.recording import store_step_result
from whosees.service.steps import Steps
from whosees.store.store import Store
from whosees_schema.observation import RecordCounts
from whosees_schema.plans import (
    ChangePlansRequest,
    EndPlansRequest,
    PendingPlanCount,
    PlansFile,
    PlansRequest,
    PlansResponse,
    PlanStepResult,
)


def list_plans(store: Store, request: PlansRequest) -> PlansResponse:
    """Return the pending plans of `request.account`, by group."""
    return list_pending_plans(store.get_account(request.account))


def export_plans(store: Store, request: PlansRequest) -> PlansFile:
    """Return the pending plans of `request.account` as a CSV file."""
    return build_plans_file(store.get_account(request.account))


def change_plans(store: Store, request: ChangePlansRequest) -> Steps[PendingPlanCount]:
    """Replace the plans of the friends in `request.placements`, and return the new count."""
    yield from end_import_lag(store)
    account = require_account(store, request.account)
    # Validated first, since a failing update drops the account from memory.
    assignments, drafts = validate_assignments(account, request.placements)
    store.update_account(account.id, lambda account: apply_assignments(account, assignments, drafts))
    return PendingPlanCount(count_pending_plans(account))


def end_plans(store: Store, request: EndPlansRequest) -> Steps[PendingPlanCount]:
    """End the plans of `request.group` and `request.friend`, or of all if unset. Return the new count."""
    yield from end_import_lag(store)
    account = require_account(store, request.account)
    if request.group:
        groups = [require_record(account, account.groups, request.group)]
    else:
        groups = list_assignable_groups(account)
    friend_id = request.friend and require_record(account, account.friends, request.friend).id
    is_done = request.outcome == "done"
    store.update_account(
        account.id, lambda account: remove_plans(account, groups, friend_id, is_done=is_done)
    )
    return PendingPlanCount(count_pending_plans(account))


def record_plan_step(store: Store, result: PlanStepResult) -> RecordCounts:
    """Store the memberships that the site reported in `result`, and return the changed record counts."""
    return store_step_result(store, result)
