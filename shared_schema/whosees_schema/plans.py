"""Plans: changes to groups that the user has decided on, and that the site does not have yet."""

from typing import Literal

from .base import Id, Many, Message, Name, PartialMessage, Route
from .groups import FriendReference
from .observation import Friend, Group, RecordCounts


class GroupAssignment(PartialMessage):
    """Replaces all plans for `friend`, so an assignment with no other field cancels them.

    `join` and `leave` are group ids. `create` are names of groups to join, created if none has that name.
    """

    friend: Id
    join: Many[Id] = []
    create: Many[Name] = []
    leave: Many[Id] = []
    no_group: bool = False


class ChangePlansRequest(Message):
    account: Id
    placements: Many[GroupAssignment]


class EndPlansRequest(PartialMessage):
    """Ends every plan, or only those of a `group` or `friend`. `done`: the user made the change by hand."""

    account: Id
    outcome: Literal["done", "cancelled"]
    group: Id | None = None
    friend: Id | None = None


class PlanStepResult(PartialMessage):
    """The site's state after one step of applying plans. Only ids, names and memberships are stored."""

    account: Id
    friends: Many[Friend] = []
    groups: Many[Group] = []


class PendingPlanCount(Message):
    """Each friend who is to join or leave a group counts once for that group."""

    count: int


class PlansRequest(Message):
    account: Id


class PlannedGroup(Message):
    """`draft`: the site does not have the group yet."""

    id: str
    aliases: list[str]
    name: str
    draft: bool
    join: list[FriendReference]
    leave: list[FriendReference]


class PlansResponse(Message):
    count: int
    groups: list[PlannedGroup]


class PlansFile(Message):
    """Plans as CSV. `importable`: the site can import it. `left_out` counts the omitted plans."""

    name: str
    text: str
    importable: bool
    left_out: int


PLANS = Route("/v1/plans", PlansRequest, PlansResponse)
CHANGE_PLANS = Route("/v1/plans/change", ChangePlansRequest, PendingPlanCount)
END_PLANS = Route("/v1/plans/end", EndPlansRequest, PendingPlanCount)
PLANS_FILE = Route("/v1/plans/file", PlansRequest, PlansFile)
# It follows the user's click on Apply, so it stores while collecting is paused too.
RECORD_PLAN_STEP = Route("/v1/plans/record", PlanStepResult, RecordCounts)
