"""Group suggestions: for one friend, the unsorted backlog, new groups, and misfiled friends."""

from typing import Annotated, Literal

from msgspec import Meta

from .base import MAX_ITEMS, Id, Message, PartialMessage, Route
from .observation import Friend

GroupMethod = Literal["auto", "probability", "odds", "mutual-information", "entropy"]


class SuggestGroupsRequest(PartialMessage):
    account: Id
    friend: Friend
    method: GroupMethod = "auto"


class RankedGroup(Message):
    id: str
    aliases: list[str]
    name: str
    probability: float
    recommended: bool
    reasons: list[str]


class SuggestGroupsResponse(Message):
    """Every group, most probable first. `notes` apply to the whole response.

    `no_group_probability` is the probability that the friend belongs in no group.
    """

    groups: list[RankedGroup]
    notes: list[str]
    no_group_probability: float


class ListRequest(PartialMessage):
    """Each list in the response has at most `limit` entries."""

    account: Id
    limit: Annotated[int, Meta(ge=1, le=MAX_ITEMS)] = 50


class PollableListRequest(ListRequest):
    """If `wait` is false, the request does not block, and the response is empty until `ready`."""

    wait: bool = True


class MisfiledRequest(PollableListRequest):
    """With `partial`, a response that is not `ready` has the findings among the friends checked so far."""

    partial: bool = False


class BacklogRequest(ListRequest):
    """`reasons` includes explanations, which dominate the run time of a long list.

    If `wait` is false, the request does not block. Until `ready`, each response covers a growing subset of
    the unsorted friends.
    """

    reasons: bool = True
    wait: bool = True


class FriendReference(Message):
    id: str
    aliases: list[str]
    name: str


class UnsortedFriend(FriendReference):
    """`groups` are the three most probable groups, and any others that are recommended."""

    groups: list[RankedGroup]
    no_group_probability: float


class BacklogResponse(Message):
    """The friends who are in no group and not marked `no_group`; `unsorted` is their count.

    `ask`: those who need the user's decision, least confident first. `confident`: the others, most confident
    first; `confident_count` is their total.
    """

    unsorted: int
    confident_count: int
    ask: list[UnsortedFriend]
    confident: list[UnsortedFriend]
    notes: list[str]
    ready: bool = True


class Draft(Message):
    name: str
    members: list[FriendReference]
    reasons: list[str]


class DraftsResponse(Message):
    """Proposed groups from clustering the unsorted friends, largest first. Nothing is stored."""

    drafts: list[Draft]
    notes: list[str]
    ready: bool = True


class MisfiledFriend(FriendReference):
    """`current` are the friend's groups and `better` is another, all with out-of-fold probabilities."""

    current: list[RankedGroup]
    better: RankedGroup


class MisfiledResponse(Message):
    """`friends` are sorted by descending confidence. `checked` of the `total` in groups were examined."""

    friends: list[MisfiledFriend]
    ready: bool = True
    checked: int = 0
    total: int = 0


SUGGEST_GROUPS = Route("/v1/suggest/groups", SuggestGroupsRequest, SuggestGroupsResponse)
BACKLOG = Route("/v1/groups/backlog", BacklogRequest, BacklogResponse)
DRAFTS = Route("/v1/groups/drafts", PollableListRequest, DraftsResponse)
MISFILED = Route("/v1/groups/misfiled", MisfiledRequest, MisfiledResponse)
