"""Stores the group membership that a site reported after one step of applying plans."""

from whosees.service.lookup import require_account
from whosees.service.observations import store_observation
from whosees.store.store import Store
from whosees_schema.observation import Friend, Group, Observation, RecordCounts
from whosees_schema.plans import PlanStepResult


def store_step_result(store: Store, result: PlanStepResult) -> RecordCounts:
    """Store the ids, names and memberships in `result`, even while paused. Return the changed record counts.

    `result` originates in a page, so every other field is discarded.
    """
    account = require_account(store, result.account)
    friends = [Friend(friend.id, friend.aliases, friend.name) for friend in result.friends]
    groups = [
        Group(group.id, group.aliases, group.name, group.members, group.removed, group.complete)
        for group in result.groups
    ]
    counts = store_observation(store, Observation(account.id, friends=friends, groups=groups))
    # The result was read back from the site, so a later change there must not reopen the plans.
    stored_groups = [store.get_account(account.id).groups.get(group.id) for group in groups]
    if final_groups := [
        Group(group.id, fulfilled_at={}) for group in stored_groups if group and group.fulfilled_at
    ]:
        store_observation(store, Observation(account.id, groups=final_groups))
    return counts
