"""The links that the user confirmed or broke. They are kept in the global settings."""

import hashlib
from collections.abc import Callable, Mapping

from whosees.store.account import Account
from whosees_schema.settings import LinkDecision, PersonReference

type LinkDecisions = Mapping[str, LinkDecision]


def resolve_decisions(decisions: LinkDecisions, own: Account, other: Account) -> dict[str, dict[str, bool]]:
    """Return `is_same` of the `decisions` between the two accounts, by stored id in `own` and in `other`."""
    resolved: dict[str, dict[str, bool]] = {}
    for decision in decisions.values():
        ids_by_account = {person.account: person.friend for person in decision.people}
        if ids_by_account.keys() == {own.id, other.id}:
            friend, other_friend = (
                account.friends.get(ids_by_account[account.id]) for account in (own, other)
            )
            if friend and other_friend:
                resolved.setdefault(friend.id, {})[other_friend.id] = decision.is_same
    return resolved


def build_decision_key(decision: LinkDecision) -> str:
    """Return a key that is equal for all decisions about the same two people."""
    people = sorted((person.account, person.friend) for person in decision.people)
    return hashlib.blake2b(repr(people).encode(), digest_size=12).hexdigest()


def select_decisions(
    decisions: LinkDecisions, is_kept: Callable[[PersonReference], bool]
) -> dict[str, LinkDecision]:
    """Return those of `decisions` in which both people satisfy `is_kept`."""
    return {key: decision for key, decision in decisions.items() if all(map(is_kept, decision.people))}
