"""Converts group predictions to response messages, with reasons for the user."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from whosees.estimators.groups.evidence import compute_z_scores
from whosees.estimators.groups.friend_graph import Bools, Floats, FriendBatch, FriendGraph
from whosees.estimators.groups.prediction import MIN_SORTED_FRIENDS
from whosees.features.friends import get_friend_matrices
from whosees.i18n import create_text
from whosees.identity.links.account_links import Link
from whosees.policy.friend_labels import get_friend_label
from whosees.recommenders.groups.transfer import GroupTransfer
from whosees.store.account import Account
from whosees.text.friend_features import Feature, extract_friend_features
from whosees_schema.groups import FriendReference, RankedGroup
from whosees_schema.observation import Friend

# All three were chosen by judgement. This many top-ranked groups get reasons, even if not recommended.
MAX_EXPLAINED_GROUPS = 3
# Profile features cited for one group.
MAX_FEATURE_REASONS = 2
# A less probable group gets no reasons unless it is recommended, since they would mislead.
MIN_EXPLAINED_PROBABILITY = 0.1


def to_friend_reference(friend: Friend, account: Account) -> FriendReference:
    """Return the id, aliases and display name of `friend` in `account`."""
    return FriendReference(friend.id, friend.aliases, get_friend_label(friend, account))


def build_account_notes(graph: FriendGraph) -> list[str]:
    """Return a note for the user if `graph` has too few labels to learn from, and otherwise none."""
    if graph.grouped.any() and graph.sorted.sum() >= MIN_SORTED_FRIENDS:
        return []
    return [create_text("group_too_few_sorted")]


class GroupExplainer:
    """Explains the groups of one `friend`. A reason is a count that the model uses and that favors the group.

    Mutual friends are cited only with `use_links`. With `transfer`, so are the groups of `person_links`,
    the friend's records in other accounts.
    """

    def __init__(
        self,
        account: Account,
        friend: Friend,
        *,
        use_links: bool = True,
        transfer: GroupTransfer | None = None,
        person_links: Sequence[Link] = (),
    ) -> None:
        self._transfer, self._person_links = transfer, person_links
        self._account, self._friend, self._use_links = account, friend, use_links
        self._matrices = get_friend_matrices(account)
        self._graph = self._matrices.graph

    @cached_property
    def batch(self) -> FriendBatch:
        """The friend as a batch of one."""
        return self._matrices.to_friend_batch(self._friend)

    @cached_property
    def _friends_by_feature(self) -> csr_array:
        return self._graph.friends_by_feature[self.batch.features.indices]

    @cached_property
    def _features(self) -> dict[str, Feature]:
        return extract_friend_features(self._friend)

    def build_ranked_group(
        self, column: int, probability: float, recommended: bool, *, explain: bool
    ) -> RankedGroup:
        """Return the entry of the group in `column` of `FriendGraph.labels`, with reasons if `explain`."""
        group = self._account.groups[self._matrices.groups.names[column - 1]]
        name = group.name or group.id
        explain = explain and (recommended or probability >= MIN_EXPLAINED_PROBABILITY)
        reasons = self._build_reasons(column, name, recommended) if explain else []
        return RankedGroup(group.id, group.aliases, name, float(probability), bool(recommended), reasons)

    def _build_reasons(self, column: int, name: str, recommended: bool) -> list[str]:
        # The friend's own labels are excluded from every count.
        is_other = np.arange(len(self._graph.sorted)) != self.batch.rows[0]
        population = self._graph.sorted & is_other
        members = self._graph.labels[:, column] * population
        base_rate = members.sum() / max(population.sum(), 1)
        reasons = self._transfer.explain_group(column, self._person_links) if self._transfer else []
        reasons += self._explain_links(members, population, base_rate, name) if self._use_links else []
        reasons += self._explain_features(members, population, base_rate, name)
        if recommended and not reasons:
            # `find_evidence` also accepts a contrast with the unsorted friends, and any mutual friend.
            all_friends = self._graph.present & is_other
            overall_rate = members.sum() / max(all_friends.sum(), 1)
            reasons = self._explain_features(members, all_friends, overall_rate, name)
            if not reasons and self._use_links:
                reasons = self._explain_links(members, population, 0, name)
        return reasons

    def _explain_links(self, members: Floats, population: Bools, base_rate: float, name: str) -> list[str]:
        """Return at most one reason: a neighborhood in which `members` (n,) reach their `base_rate`."""
        mutuals = self.batch.links.indices
        if not len(mutuals):
            isolated = self._graph.isolated
            count = int(members[isolated].sum())
            if self.batch.mutuals_known[0] and count > max(1, base_rate * population[isolated].sum()):
                return [create_text("group_no_mutuals", count=count, group=name)]
            return []
        count = int(members[mutuals].sum())
        if count and count >= base_rate * population[mutuals].sum():
            if len(mutuals) == 1:
                return [create_text("group_only_mutual", group=name)]
            return [create_text("group_mutuals", count=count, total=len(mutuals), group=name)]
        two_hop_rows = np.unique(self._graph.links[mutuals].indices)
        count = int(members[two_hop_rows].sum())
        if count and count >= base_rate * population[two_hop_rows].sum():
            return [create_text("group_mutuals_know", count=count, group=name)]
        return []

    def _explain_features(self, members: Floats, population: Bools, base_rate: float, name: str) -> list[str]:
        """Return reasons for the features most overrepresented in `members` (n,), one per attribute."""
        columns = self.batch.features.indices
        member_counts = self._friends_by_feature @ members
        # The z-score orders features about as `ConditionalProbabilities` weights them.
        z_scores = compute_z_scores(member_counts, self._friends_by_feature @ population, base_rate)
        reasons: dict[str, str] = {}
        for index in np.argsort(-z_scores, kind="stable"):
            if z_scores[index] < 1 or len(reasons) == MAX_FEATURE_REASONS:
                break
            feature = self._features[self._matrices.features.names[columns[index]]]
            reason = create_text(
                "group_feature", feature=feature.phrase, count=int(member_counts[index]), group=name
            )
            reasons.setdefault(feature.attribute, reason)
        return list(reasons.values())
