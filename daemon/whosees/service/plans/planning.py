"""Creates, lists and ends plans. They are stored on the groups, as `joining` and `leaving`."""

from collections import defaultdict
from collections.abc import Container
from datetime import datetime

from msgspec.structs import replace

from whosees.errors import BadInputError
from whosees.i18n import create_text
from whosees.identity.reconcile import build_named_group_id
from whosees.recommenders.groups.explanations import to_friend_reference
from whosees.service.lookup import require_record
from whosees.store.account import Account
from whosees.store.merge import merge_group
from whosees.text.normalization import normalize_text
from whosees_schema.observation import Group
from whosees_schema.plans import (
    GroupAssignment,
    PlannedGroup,
    PlansResponse,
)


def list_assignable_groups(account: Account) -> list[Group]:
    """Return the groups of `account` to which the user can add a friend."""
    return [group for group in account.groups if not group.gone and not group.automatic]


def _filter_current_friends(account: Account, ids: list[str] | None) -> list[str]:
    return [id_ for id_ in ids or () if (friend := account.friends.get(id_)) and not friend.gone]


def count_pending_plans(account: Account) -> int:
    """Return how many planned joins and leaves of `account` concern a current friend."""
    return sum(
        len(_filter_current_friends(account, ids))
        for group in list_assignable_groups(account)
        for ids in (group.joining, group.leaving)
    )


def list_pending_plans(account: Account) -> PlansResponse:
    """Return the planned joins and leaves of `account`, by group."""
    planned_groups = []
    for group in list_assignable_groups(account):
        join, leave = (
            [
                to_friend_reference(account.friends[id_], account)
                for id_ in _filter_current_friends(account, ids)
            ]
            for ids in (group.joining, group.leaving)
        )
        if join or leave:
            name = group.name or group.id
            planned_groups.append(PlannedGroup(group.id, group.aliases, name, group.is_draft, join, leave))
    return PlansResponse(count_pending_plans(account), planned_groups)


def validate_assignments(
    account: Account, assignments: list[GroupAssignment]
) -> tuple[list[GroupAssignment], list[Group]]:
    """Return `assignments` with canonical ids, and the draft groups that they create. Changes nothing."""
    groups_by_name = {normalize_text(group.name or ""): group for group in list_assignable_groups(account)}
    drafts: dict[str, Group] = {}

    def resolve_new_group(name: str) -> str:
        if not (key := normalize_text(name)):
            raise BadInputError("invalid", create_text("plan_unnamed_group"))
        if key not in groups_by_name and key not in drafts:
            if any(normalize_text(group.name or "") == key and not group.gone for group in account.groups):
                raise BadInputError("closed_group", create_text("plan_automatic_name", name=name))
            id_ = build_named_group_id(name)
            if account.groups.get(id_):
                raise BadInputError("name_taken", create_text("plan_former_name", name=name))
            drafts[key] = Group(id_, name=" ".join(name.split()))
        return (groups_by_name.get(key) or drafts[key]).id

    def resolve_stored_group(id_: str) -> str:
        group = require_record(account, account.groups, id_)
        if group.gone or group.automatic:
            raise BadInputError("closed_group", create_text("plan_automatic_group", name=group.name or id_))
        return group.id

    validated = []
    for assignment in assignments:
        friend_id = require_record(account, account.friends, assignment.friend).id
        join = [*map(resolve_stored_group, assignment.join), *map(resolve_new_group, assignment.create)]
        leave = set(map(resolve_stored_group, assignment.leave))
        if (join and assignment.no_group) or leave.intersection(join):
            raise BadInputError("invalid", create_text("plan_contradiction"))
        validated.append(
            GroupAssignment(friend_id, list(dict.fromkeys(join)), [], list(leave), assignment.no_group)
        )
    return validated, list(drafts.values())


def apply_assignments(account: Account, assignments: list[GroupAssignment], drafts: list[Group]) -> None:
    """Replace the plans of the friends in `assignments`, and add those of `drafts` that get a member.

    Both are results of `validate_assignments`. A friend's last assignment counts.
    """
    assignments_by_id = {assignment.friend: assignment for assignment in assignments}
    joining, leaving = defaultdict(list), defaultdict(list)
    for id_, assignment in assignments_by_id.items():
        account.friends.put(replace(account.friends[id_], no_group=assignment.no_group or None))
        for group_id in assignment.join:
            joining[group_id].append(id_)
        for group_id in assignment.leave:
            leaving[group_id].append(id_)
    for group in [*account.groups, *(draft for draft in drafts if draft.id in joining)]:
        join = [id_ for id_ in group.joining or () if id_ not in assignments_by_id] + joining[group.id]
        leave = [id_ for id_ in group.leaving or () if id_ not in assignments_by_id] + leaving[group.id]
        fulfilled_at = _exclude_fulfilled_plans(group, assignments_by_id)
        _update_group(account, group, Group(group.id, joining=join, leaving=leave, fulfilled_at=fulfilled_at))


def remove_plans(account: Account, groups: list[Group], friend_id: str | None, *, is_done: bool) -> None:
    """Remove the plans of `friend_id`, or of everyone, from `groups`. If `is_done`, apply them."""

    def partition_ids(ids: list[str] | None) -> tuple[list[str], list[str]]:
        """Return the `ids` whose plan ends, and the others."""
        ending = [id_ for id_ in ids or () if friend_id in (None, id_)]
        return ending, [id_ for id_ in ids or () if friend_id not in (None, id_)]

    for group in groups:
        (joined, joining), (left, leaving) = partition_ids(group.joining), partition_ids(group.leaving)
        fulfilled_at = _exclude_fulfilled_plans(group, [friend_id]) if friend_id else {}
        update = Group(group.id, joining=joining, leaving=leaving, fulfilled_at=fulfilled_at)
        if is_done:
            update = replace(update, members=joined or None, removed=left)
        _update_group(account, group, update)


def _exclude_fulfilled_plans(group: Group, friend_ids: Container[str]) -> dict[str, datetime]:
    """Return `group.fulfilled_at` without `friend_ids`, so that no later page reopens their plans."""
    return {id_: time for id_, time in (group.fulfilled_at or {}).items() if id_ not in friend_ids}


def _update_group(account: Account, group: Group, update: Group) -> None:
    """Merge `update` into `group`. A draft that is left without members is removed."""
    merged = merge_group(group, replace(update, aliases=group.aliases))
    if group.is_draft and not merged.intended:
        account.groups.remove(group.id)
        account.cache.invalidate()
    else:
        account.groups.put(merged)
