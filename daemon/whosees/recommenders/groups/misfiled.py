"""Finds friends whose out-of-fold prediction favors another group over their own."""

import numpy as np
from msgspec.structs import asdict

from whosees.estimators.groups.cross_validation import CrossValidation
from whosees.estimators.groups.evidence import find_evidence
from whosees.estimators.groups.friend_graph import Bools, Floats, FriendGraph, Ints
from whosees.features.friends import get_friend_matrices
from whosees.recommenders.groups.explanations import GroupExplainer, to_friend_reference
from whosees.recommenders.groups.weights import read_scorer
from whosees.store.account import Account
from whosees_schema.groups import MisfiledFriend, MisfiledResponse

# All four were chosen by judgement. A friend is listed if no group of theirs exceeds the first probability,
# and another group reaches the second.
MAX_CURRENT_PROBABILITY = 0.15
MIN_ALTERNATIVE_PROBABILITY = 0.6
# Members of a smaller group are never listed: it is too small to have outliers.
MIN_GROUP_SIZE = 3
# This many dismissed findings for one (current, alternative) pair of groups suppress the pair.
DISMISSALS_TO_SUPPRESS = 2


def get_cross_validation(account: Account) -> CrossValidation:
    """Return the cached cross-validation of the friends of `account`. Its folds may not have run yet."""
    matrices = get_friend_matrices(account)

    def create_validation() -> CrossValidation:
        is_detail = ~matrices.mask_features(matrices.find_listed_fields())
        return CrossValidation(matrices.graph, is_detail, read_scorer(), _find_outliers)

    return account.cache.get_or_compute(CrossValidation, matrices.compute_fingerprint(), create_validation)


def find_misfiled_friends(account: Account, limit: int) -> MisfiledResponse:
    """Return up to `limit` misfiled friends of `account`, by descending probability margin.

    They are among those that `get_cross_validation(account)` has predicted so far.
    """
    matrices, validation = get_friend_matrices(account), get_cross_validation(account)
    graph, pending_count = matrices.graph, validation.pending_count
    rows: Ints = np.flatnonzero(validation.probabilities.max(axis=1) >= MIN_ALTERNATIVE_PROBABILITY)
    rows = rows[_find_outliers(graph, rows, validation.probabilities[rows])]
    probabilities, is_member = validation.probabilities[rows], graph.labels[rows] > 0
    current_maxima, alternative_maxima, alternative_columns = _compare_groups(graph, rows, probabilities)
    evidence = find_evidence(graph, graph.select_friends(rows))
    indices = np.flatnonzero(evidence[np.arange(len(rows)), alternative_columns])
    friends = [account.friends[matrices.friends.names[row]] for row in rows]
    is_dismissed = np.array([bool(friends[index].fine) for index in indices], bool)
    indices = indices[~_find_suppressed(is_dismissed, is_member[indices], alternative_columns[indices])]
    findings = []
    for index in indices[np.argsort((current_maxima - alternative_maxima)[indices], kind="stable")][:limit]:
        friend = friends[index]
        explainer = GroupExplainer(account, friend)
        current = [
            explainer.build_ranked_group(int(column), probabilities[index, column], False, explain=False)
            for column in np.flatnonzero(is_member[index])
        ]
        better = explainer.build_ranked_group(
            int(alternative_columns[index]), alternative_maxima[index], True, explain=True
        )
        findings.append(
            MisfiledFriend(**asdict(to_friend_reference(friend, account)), current=current, better=better)
        )
    grouped_count = int(graph.grouped.sum())
    return MisfiledResponse(findings, not pending_count, grouped_count - pending_count, grouped_count)


def _compare_groups(graph: FriendGraph, rows: Ints, probabilities: Floats) -> tuple[Floats, Floats, Ints]:
    """Return, for each of `rows`, the top probability of own groups, that of the others, and its column."""
    is_member = graph.labels[rows] > 0
    current_maxima = (np.where(graph.sizes < MIN_GROUP_SIZE, 1, probabilities) * is_member).max(axis=1)
    alternatives = probabilities * ~is_member
    alternatives[:, 0] = 0
    return current_maxima, alternatives.max(axis=1), alternatives.argmax(axis=1)


def _find_outliers(graph: FriendGraph, rows: Ints, probabilities: Floats) -> Bools:
    """Return a mask of the friends `rows` whose `probabilities` favor another group over their own."""
    current_maxima, alternative_maxima, _ = _compare_groups(graph, rows, probabilities)
    return (current_maxima <= MAX_CURRENT_PROBABILITY) & (alternative_maxima >= MIN_ALTERNATIVE_PROBABILITY)


def _find_suppressed(is_dismissed: Bools, is_member: Bools, alternative_columns: Ints) -> Bools:
    """Return a (Q,) mask of the findings that were dismissed, or whose pair of groups is suppressed.

    `is_member` is (Q, 1 + G), and the other arguments are (Q,).
    """
    dismissal_counts = np.zeros((is_member.shape[1],) * 2)
    np.add.at(dismissal_counts, alternative_columns[is_dismissed], is_member[is_dismissed])
    pair_counts = (dismissal_counts[alternative_columns] * is_member).max(axis=1)
    return np.asarray(is_dismissed | (pair_counts >= DISMISSALS_TO_SUPPRESS))
