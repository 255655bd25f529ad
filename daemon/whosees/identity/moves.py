"""Carries the user's decisions about a friend over to the account that the friend has moved to.

The two records are not merged: both accounts can follow the user, and an account can name any other as its
successor. So a move only adds an exclusion, and plans that the user still has to apply.
"""

from collections.abc import Iterable

from msgspec.structs import replace

from whosees.store.account import Account
from whosees_schema.observation import Friend


def apply_moves(account: Account, observed_friends: Iterable[Friend]) -> None:
    """Update `account` for each of `observed_friends` whose `moved_from` is not stored yet.

    Call it after their identities are stored and before their fields are, so that each move applies once.
    """
    for observed in observed_friends:
        if not observed.moved_from:
            continue
        source, target = account.friends.get(observed.moved_from), account.friends.get(observed.id)
        if source and target and source != target and account.friends.get(target.moved_from or "") != source:
            _copy_decisions(account, source, target)


def _copy_decisions(account: Account, source: Friend, target: Friend) -> None:
    if source.excluded and target.excluded is None:
        account.friends.put(replace(target, excluded=True))
    if target.no_group:
        return
    for group in list(account.groups):
        is_decided = target.id in (*(group.members or ()), *(group.joining or ()))
        if source.id in group.intended and not (is_decided or group.automatic or group.gone):
            account.groups.put(replace(group, joining=[*(group.joining or ()), target.id]))
