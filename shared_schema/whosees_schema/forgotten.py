"""Listing the tombstones of forgotten friends, and removing one."""

from datetime import datetime

from .base import Empty, Id, Message, Route


class ForgottenFriend(Message):
    """`friend` is the digest of one id. If `excluded`, the id itself is stored too, for deny lists."""

    account: str
    friend: str
    at: datetime
    excluded: bool = False


class ForgottenFriendsResponse(Message):
    forgotten: list[ForgottenFriend]


class AllowAgainRequest(Message):
    """`friend` is the digest from the list, or any id that they had."""

    account: Id
    friend: Id


FORGOTTEN = Route("/v1/forgotten", Empty, ForgottenFriendsResponse)
ALLOW_AGAIN = Route("/v1/forgotten/allow", AllowAgainRequest, Empty)
