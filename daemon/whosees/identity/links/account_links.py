"""The links from one account to the user's others: automatic matches, corrected by the user's decisions."""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from whosees.identity.links.decisions import LinkDecisions, resolve_decisions
from whosees.identity.links.index import get_person_index
from whosees.identity.links.keys import extract_person_keys
from whosees.identity.links.matching import AccountMatcher
from whosees.store.account import Account
from whosees.store.store import Store
from whosees_schema.links import LinkEvidence
from whosees_schema.observation import Friend
from whosees_schema.settings import GLOBAL_SETTINGS_ACCOUNT


class Link(NamedTuple):
    """The record `friend` of the same person in another `account`."""

    account: Account
    friend: Friend
    evidence: LinkEvidence


class PairLinks:
    """The links from the friends of `own` to those of `other`. Valid until a key or decision changes."""

    def __init__(self, own: Account, other: Account, decisions: LinkDecisions) -> None:
        self.other = other
        self._matcher = AccountMatcher(get_person_index(own), get_person_index(other))
        self.decisions = resolve_decisions(decisions, own, other)
        self._confirmed_other_ids = {
            other_id for by_id in self.decisions.values() for other_id, is_same in by_id.items() if is_same
        }

    @cached_property
    def links(self) -> dict[str, dict[str, LinkEvidence]]:
        """The evidence by id in `own` and in `other`, for each stored friend who has a link."""
        matches = self._matcher.matches
        results = (
            (id_, self._apply_decisions(id_, matches.get(id_, {}))) for id_ in matches | self.decisions
        )
        return {id_: links for id_, links in results if links}

    @cached_property
    def own_ids(self) -> dict[str, str]:
        """The id in `own` of each linked friend of `other`."""
        return {other_id: id_ for id_, links in self.links.items() for other_id in links}

    def find_links(self, friend: Friend) -> dict[str, LinkEvidence]:
        """Return the evidence by id in `other` for `friend`, who need not be stored."""
        return self._apply_decisions(
            friend.id, self._matcher.match_person(friend.id, extract_person_keys(friend))
        )

    def _apply_decisions(self, id_: str, matches: dict[str, LinkEvidence]) -> dict[str, LinkEvidence]:
        decisions = self.decisions.get(id_, {})
        confirmed: dict[str, LinkEvidence] = {
            other_id: "user" for other_id, is_same in decisions.items() if is_same
        }
        # A confirmed link rules out a mere namesake of either person.
        return confirmed | {
            other_id: evidence
            for other_id, evidence in matches.items()
            if other_id not in decisions
            and not (evidence == "name" and (confirmed or other_id in self._confirmed_other_ids))
        }


class AccountLinks:
    """The links of the account `account_id` in `store` to the others, as of now."""

    def __init__(self, store: Store, account_id: str) -> None:
        self.account = store.get_account(account_id)
        others = (store.get_account(id_) for id_ in store.list_account_ids() if id_ != account_id)
        decisions = store.get_account(GLOBAL_SETTINGS_ACCOUNT).settings.links or {}
        self.pairs = [self._get_pair_links(other, decisions) for other in others if len(other.friends)]

    def find_links(self, friend: Friend) -> list[Link]:
        """Return the links of `friend`, who need not be stored."""
        return [
            Link(pair.other, pair.other.friends[other_id], evidence)
            for pair in self.pairs
            for other_id, evidence in pair.find_links(friend).items()
        ]

    def get_links(self, friend_id: str) -> list[Link]:
        """Return the links of the stored friend `friend_id`. All are computed on first use."""
        return [
            Link(pair.other, pair.other.friends[other_id], evidence)
            for pair in self.pairs
            for other_id, evidence in pair.links.get(friend_id, {}).items()
        ]

    def _get_pair_links(self, other: Account, decisions: LinkDecisions) -> PairLinks:
        indexes = get_person_index(self.account), get_person_index(other)
        return self.account.cache.get_or_compute(
            (PairLinks, other.id),
            (indexes, [index.revision for index in indexes], decisions),
            lambda: PairLinks(self.account, other, decisions),
        )


def iterate_linked_records(store: Store, account_id: str, friend: Friend) -> Iterator[Link]:
    """Yield every other record that links connect to `friend` of `account_id`, directly or through others."""
    visited, pending = {(account_id, friend.id)}, [(account_id, friend)]
    while pending:
        current_account_id, current = pending.pop()
        for link in AccountLinks(store, current_account_id).find_links(current):
            if (key := (link.account.id, link.friend.id)) not in visited:
                visited.add(key)
                pending.append((link.account.id, link.friend))
                yield link
