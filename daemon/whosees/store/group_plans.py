"""Updates a group's planned joins and removals after its member list has changed."""

from datetime import UTC, datetime, timedelta
from typing import NamedTuple

from whosees_schema.observation import Group

# Minimum time between the `complete` list that fulfils a plan and the one that confirms it. Not tuned:
# it only has to exceed the time in which a reload or the outbox repeats one wrong page.
CONFIRMATION_DELAY = timedelta(hours=1)


class GroupPlans(NamedTuple):
    """The fields of `Group` with the same names."""

    joining: list[str] | None
    leaving: list[str] | None
    fulfilled_at: dict[str, datetime] | None


def merge_plans(old: Group, new: Group, members: set[str]) -> GroupPlans:
    """Return the plans of the stored group `old` after the update `new`, which results in `members`.

    A `complete` list can be wrong, so a plan that it fulfils moves to `fulfilled_at`. The plan is pending
    again if that membership reverts, and is deleted by `removed` or by a later list that confirms it.
    """
    now = datetime.now(UTC).replace(microsecond=0)
    is_complete = new.complete and new.members is not None
    joining = list((old.joining if new.joining is None else new.joining) or ())
    leaving = list((old.leaving if new.leaving is None else new.leaving) or ())
    old_members, removed, planned = set(old.members or ()), set(new.removed), {*joining, *leaving}

    fulfilled_at = dict(new.fulfilled_at or {})
    if new.fulfilled_at is None:
        for id_, timestamp in (old.fulfilled_at or {}).items():
            if id_ in planned or id_ in removed:
                continue
            if (id_ in members) != (id_ in old_members):
                (leaving if id_ in members else joining).append(id_)
            elif not is_complete or now - timestamp < CONFIRMATION_DELAY:
                fulfilled_at[id_] = timestamp
    if is_complete:
        added, dropped = members - old_members, old_members - members - removed
        fulfilled_at |= {id_: now for id_ in joining if id_ in added}
        fulfilled_at |= {id_: now for id_ in leaving if id_ in dropped}
    return GroupPlans(
        [id_ for id_ in joining if id_ not in members] or None,
        [id_ for id_ in leaving if id_ in members] or None,
        fulfilled_at or None,
    )
