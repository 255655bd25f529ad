"""Suggests a friend's groups from the groups that they have in the user's other accounts."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from whosees.estimators.groups.correspondence import fit_correspondence
from whosees.estimators.groups.friend_graph import Floats
from whosees.estimators.groups.prediction import MIN_RECOMMENDED_PROBABILITY, GroupPrediction
from whosees.features.friends import get_friend_matrices
from whosees.i18n import create_text
from whosees.identity.links.account_links import AccountLinks, Link
from whosees.policy.labels import get_account_label
from whosees.store.account import Account
from whosees.text.relationship_names import build_name_key, find_relationship
from whosees_schema.observation import Group

# The probability of a group for a member of one with the same name, before any friend is sorted. Set by hand.
_SAME_NAME_PROBABILITY = 0.8
# Two groups correspond from this weight, which one shared member reaches. Set by hand.
_MIN_CORRESPONDING_WEIGHT = 0.45
# No evidence makes a suggestion certain.
_MAX_PROBABILITY = 0.99


class _OtherGroup(NamedTuple):
    account: Account
    group: Group


class GroupTransfer:
    """Relates the groups of the accounts in `links` to the label columns of `account`'s friend graph."""

    def __init__(self, account: Account, links: AccountLinks) -> None:
        matrices = get_friend_matrices(account)
        self._groups = [account.groups[id_] for id_ in matrices.groups.names]
        self._other_groups = [
            _OtherGroup(pair.other, group)
            for pair in links.pairs
            for group in pair.other.groups
            if not (group.automatic or group.gone)
        ]
        self._columns_by_person: dict[tuple[str, str], list[int]] = {}
        for column, (other, group) in enumerate(self._other_groups):
            for id_ in group.intended:
                self._columns_by_person.setdefault((other.id, id_), []).append(column)
        rows = np.flatnonzero(matrices.graph.sorted)
        other_groups = self._encode_links([links.get_links(matrices.friends.names[row]) for row in rows])
        is_known = other_groups.any(axis=1)
        self._correspondence = fit_correspondence(
            other_groups[is_known], matrices.graph.labels[rows[is_known]], self._build_name_weights()
        )

    def update_prediction(self, prediction: GroupPrediction, links: Sequence[list[Link]]) -> GroupPrediction:
        """Return `prediction` revised by `links`, which has the links of each of its friends."""
        transferred, probabilities = self._correspondence.predict_proba(
            self._encode_links(links), prediction.probabilities
        )
        probabilities[:, 1:] = probabilities[:, 1:].clip(
            max=np.maximum(prediction.probabilities[:, 1:], _MAX_PROBABILITY)
        )
        probabilities[:, 0] = np.minimum(probabilities[:, 0], 1 - transferred[:, 1:].max(axis=1, initial=0))
        is_top = probabilities == probabilities.max(axis=1, keepdims=True)
        is_likely = (probabilities > 0.5) | (is_top & (probabilities >= MIN_RECOMMENDED_PROBABILITY))
        has_evidence = transferred >= MIN_RECOMMENDED_PROBABILITY
        is_unchanged = probabilities == prediction.probabilities
        recommended = (is_likely & has_evidence) | (prediction.recommended & (is_likely | is_unchanged))
        recommended[:, 0] = False
        return GroupPrediction(probabilities, recommended, prediction.has_input | has_evidence.any(axis=1))

    def explain_group(self, column: int, links: Sequence[Link]) -> list[str]:
        """Return at most one reason for the label `column`: the group of `links` that favors it most."""
        weights = self._correspondence.weights[:, column]
        candidates = [
            (index, link) for link in links for index in self._get_columns(link) if weights[index] > 0
        ]
        if sum(weights[index] for index, _ in candidates) < MIN_RECOMMENDED_PROBABILITY:
            return []
        index, link = max(candidates, key=lambda candidate: weights[candidate[0]])
        group = self._other_groups[index].group
        code = "group_linked_by_name" if link.evidence == "name" else "group_linked"
        name, account_label = link.friend.name or link.friend.id, get_account_label(link.account)
        return [create_text(code, name=name, group=group.name or group.id, account=account_label)]

    def iterate_correspondences(self) -> Iterator[tuple[Group, Account, Group]]:
        """Yield each group of the account with another account, and that account's corresponding group."""
        for column, index in np.argwhere(self._correspondence.weights[:, 1:].T >= _MIN_CORRESPONDING_WEIGHT):
            yield self._groups[column], *self._other_groups[index]

    def list_unmatched_groups(self, links: Sequence[Link]) -> list[tuple[str, str]]:
        """Return the name and account label of each group of `links` to which none here corresponds."""
        columns = (column for link in links for column in self._get_columns(link))
        weights = self._correspondence.weights[:, 1:]
        unmatched = (
            self._other_groups[column]
            for column in columns
            if weights[column].max(initial=0) < _MIN_CORRESPONDING_WEIGHT
        )
        return [
            (group.name, get_account_label(other))
            for other, group in unmatched
            if group.name and not group.kept_out
        ]

    def _get_columns(self, link: Link) -> list[int]:
        return self._columns_by_person.get((link.account.id, link.friend.id), [])

    def _encode_links(self, links: Sequence[list[Link]]) -> Floats:
        """Return (len(links), H) whether each person is in each group of the other accounts."""
        encoded = np.zeros((len(links), len(self._other_groups)))
        for row, friend_links in enumerate(links):
            encoded[row, [column for link in friend_links for column in self._get_columns(link)]] = 1
        return encoded

    def _build_name_weights(self) -> Floats:
        own_keys = [
            "",
            *("" if group.automatic or group.gone else _build_group_key(group) for group in self._groups),
        ]
        other_keys = np.array([_build_group_key(group) for _, group in self._other_groups], str)[:, None]
        return np.asarray(_SAME_NAME_PROBABILITY * ((other_keys == own_keys) & (other_keys != "")))


def get_group_transfer(account: Account, links: AccountLinks) -> GroupTransfer:
    """Return the cached transfer for `account`, which is `links.account` or its enriched copy."""
    sources = [(pair, pair.other.groups.revision) for pair in links.pairs]
    return account.cache.get_or_compute(
        GroupTransfer,
        (sources, account.friends.revision, account.groups.revision),
        lambda: GroupTransfer(account, links),
    )


def _build_group_key(group: Group) -> str:
    """Return a key that is equal for names with one meaning, such as "Work" and "Kollegen"."""
    return find_relationship(group.name or "") or build_name_key(group.name or "")
