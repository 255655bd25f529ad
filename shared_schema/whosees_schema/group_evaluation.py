"""Evaluation of the group methods on the friends whom the user has sorted."""

from .base import Id, Message, PartialMessage, Route
from .groups import GroupMethod


class EvaluateGroupsRequest(PartialMessage):
    account: Id


class GroupMethodScores(Message):
    """Fractions from 0 to 1. `first` and `top_three` are the top-1 and top-3 accuracy.

    `hit_rate` and `accuracy` are Xu and Sun's equations 17 and 19. `f1` compares the true groups with
    the recommended ones, or with the first if none is recommended and every friend has a group.
    """

    method: GroupMethod
    first: float
    top_three: float
    f1: float
    hit_rate: float
    accuracy: float
    balanced_accuracy: float


class EvaluateGroupsResponse(Message):
    """`friends` counts the evaluated friends. If too few are sorted, it is 0 and `rows` is empty."""

    friends: int
    rows: list[GroupMethodScores]


EVALUATE_GROUPS = Route("/v1/evaluate/groups", EvaluateGroupsRequest, EvaluateGroupsResponse)
