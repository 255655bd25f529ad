"""Evaluates the group methods on held-out friends of the user's own account."""

from collections.abc import Generator
from typing import get_args

import numpy as np
from msgspec.structs import replace

from whosees.features.friends import get_friend_matrices
from whosees.identity import changes
from whosees.recommenders.groups.metrics import Outcomes
from whosees.recommenders.groups.pipeline import recommend_groups
from whosees.store.account import Account
from whosees_schema.group_evaluation import EvaluateGroupsResponse, GroupMethodScores
from whosees_schema.groups import GroupMethod, SuggestGroupsResponse
from whosees_schema.observation import Friend, Group, Observation

# All three were chosen by judgement. An account with fewer sorted friends than this is not evaluated.
MIN_EVALUATED_FRIENDS = 6
# These bound the running time: the size of the test set, and the number of model updates.
MAX_HELD_OUT_FRIENDS = 200
STEP_COUNT = 10


def evaluate_group_methods(account: Account) -> Generator[float, None, EvaluateGroupsResponse]:
    """Return every method's scores on up to half of the sorted friends of `account`, which is not modified.

    Each step predicts a batch of held-out friends, then adds their labels to the training data. The order is
    a seeded shuffle: sites do not say when a friend was sorted, and often list friends group by group.
    Yields the progress, from 0 to 1, after every held-out friend.
    """
    matrices = get_friend_matrices(account)
    graph, group_ids = matrices.graph, matrices.groups.names
    rows = np.random.default_rng(0).permutation(np.flatnonzero(graph.sorted))
    if len(rows) < MIN_EVALUATED_FRIENDS or not graph.grouped.any():
        return EvaluateGroupsResponse(0, [])
    rows = rows[: min(len(rows) // 2, MAX_HELD_OUT_FRIENDS)]
    training_account = _copy_without_labels(account, {matrices.friends.names[row] for row in rows})

    responses: dict[GroupMethod, list[SuggestGroupsResponse]] = {
        method: [] for method in get_args(GroupMethod)
    }
    for step_rows in np.array_split(rows, STEP_COUNT):
        ids = [matrices.friends.names[row] for row in step_rows]
        for id_ in ids:
            for method, method_responses in responses.items():
                method_responses.append(recommend_groups(training_account, Friend(id_), method))
            yield len(responses["auto"]) / len(rows)
        step_labels = graph.labels[step_rows]
        observation = Observation(
            account.id,
            friends=[Friend(ids[index], no_group=True) for index in np.flatnonzero(step_labels[:, 0])],
            groups=[
                Group(group_id, members=[ids[index] for index in np.flatnonzero(members)])
                for group_id, members in zip(group_ids, step_labels.T[1:], strict=True)
            ],
        )
        changes.apply_observation(training_account, observation)

    labels, allow_no_group = graph.labels[rows] > 0, bool(graph.sizes[0])
    scores = [
        _compute_scores(method, Outcomes.from_responses(method_responses, group_ids, labels, allow_no_group))
        for method, method_responses in responses.items()
    ]
    return EvaluateGroupsResponse(len(rows), scores)


def _copy_without_labels(account: Account, held_out_ids: set[str]) -> Account:
    """Return a copy of the friends and groups of `account` in which `held_out_ids` are unsorted."""
    return Account(
        account.id,
        friends=(
            replace(friend, no_group=None) if friend.id in held_out_ids else friend
            for friend in account.friends
        ),
        groups=(
            replace(
                group,
                members=[id_ for id_ in group.intended if id_ not in held_out_ids],
                joining=None,
                leaving=None,
            )
            for group in account.groups
        ),
    )


def _compute_scores(method: GroupMethod, outcomes: Outcomes) -> GroupMethodScores:
    return GroupMethodScores(
        method,
        outcomes.compute_hit_rate_at(1),
        outcomes.compute_hit_rate_at(3),
        outcomes.f1,
        outcomes.hit_rate,
        outcomes.accuracy,
        outcomes.balanced_accuracy,
    )
