"""Predicts groups for all unsorted friends, and selects those that the user should label next."""

import time

import numpy as np
from msgspec.structs import asdict

from whosees.estimators.groups.friend_graph import FriendGraph, Ints, split_into_chunks
from whosees.estimators.groups.prediction import PREDICTION_BATCH_SIZE, GroupPrediction
from whosees.features.enriched_account import get_enriched_account
from whosees.features.friends import get_friend_matrices
from whosees.i18n import create_text
from whosees.identity.links.account_links import AccountLinks
from whosees.recommenders.groups.account_model import AccountGroupModel
from whosees.recommenders.groups.explanations import (
    MAX_EXPLAINED_GROUPS,
    GroupExplainer,
    build_account_notes,
    to_friend_reference,
)
from whosees.recommenders.groups.transfer import get_group_transfer
from whosees_schema.groups import BacklogResponse, UnsortedFriend

# A recommendation with at least this probability is listed as confident. Chosen by judgement;
# docs/groups.md reports the precision at this value.
MIN_CONFIDENT_PROBABILITY = 0.8
# The (friend, group) pairs of one batch, for which a suggestion may have to wait. At 300 groups, 48 friends
# took over 100 ms in tests/benchmarks/speed/busy.py.
MAX_PAIRS_PER_BATCH = 3_000


class _BacklogPredictor:
    """Predicts the unsorted friends in batches, by descending degree: a hub's label is most informative."""

    def __init__(self, graph: FriendGraph) -> None:
        self._graph = graph
        rows = np.flatnonzero(graph.unsorted)
        batch_size = min(PREDICTION_BATCH_SIZE, max(1, MAX_PAIRS_PER_BATCH // len(graph.sizes)))
        self._batches = split_into_chunks(rows[np.argsort(-graph.degrees[rows], kind="stable")], batch_size)
        self._predictions: list[GroupPrediction] = []

    def predict_batches(self, model: AccountGroupModel, step_seconds: float) -> tuple[Ints, GroupPrediction]:
        """Continue for `step_seconds`, at least one batch. Return all rows so far and their prediction."""
        deadline = time.monotonic() + step_seconds
        for rows in self._batches[len(self._predictions) :]:
            model.partial_fit()
            self._predictions.append(model.predict_groups(self._graph.select_friends(rows)))
            if time.monotonic() > deadline:
                break
        predicted_rows = np.concatenate(self._batches[: len(self._predictions)])
        return predicted_rows, GroupPrediction.from_parts(self._predictions)


def build_backlog(links: AccountLinks, limit: int, *, explain: bool, step_seconds: float) -> BacklogResponse:
    """Return up to `limit` of the most uncertain, and of the most confident, unsorted friends of the account.

    `links` are the account's. `explain` adds reasons. After `step_seconds` the response is partial, with
    `ready` false, and the next call continues.
    """
    account = get_enriched_account(links)
    matrices = get_friend_matrices(account)
    graph = matrices.graph
    if not (unsorted_count := int(graph.unsorted.sum())):
        return BacklogResponse(0, 0, [], [], [create_text("group_no_unsorted")])
    predictor = account.cache.get_or_compute(
        _BacklogPredictor, matrices.compute_fingerprint(), lambda: _BacklogPredictor(graph)
    )
    rows, prediction = predictor.predict_batches(
        account.cache.get_or_create(AccountGroupModel, account), step_seconds
    )
    friend_links = [links.get_links(matrices.friends.names[row]) for row in rows]
    transfer = get_group_transfer(account, links) if any(friend_links) else None
    if transfer:
        prediction = transfer.update_prediction(prediction, friend_links)

    def build_entry(index: int) -> UnsortedFriend:
        friend = account.friends[matrices.friends.names[rows[index]]]
        explainer = GroupExplainer(account, friend, transfer=transfer, person_links=friend_links[index])
        probabilities, recommended = prediction.probabilities[index], prediction.recommended[index]
        group_count = max(MAX_EXPLAINED_GROUPS, recommended.sum())
        columns = 1 + np.argsort(-probabilities[1:], kind="stable")[:group_count]
        has_reasons = explain and prediction.has_input[index]
        groups = [
            explainer.build_ranked_group(
                column, probabilities[column], recommended[column], explain=has_reasons
            )
            for column in columns[(graph.sizes[columns] > 0) | recommended[columns]].tolist()
        ]
        return UnsortedFriend(
            **asdict(to_friend_reference(friend, account)),
            groups=groups,
            no_group_probability=float(probabilities[0]),
        )

    top_probabilities = (prediction.probabilities * prediction.recommended).max(axis=1)
    is_confident = top_probabilities >= MIN_CONFIDENT_PROBABILITY
    confident_indices = np.argsort(-top_probabilities, kind="stable")[: np.count_nonzero(is_confident)]
    uncertain_indices = np.argsort(prediction.compute_confidence(graph), kind="stable")
    uncertain_indices = uncertain_indices[~is_confident[uncertain_indices]]
    return BacklogResponse(
        unsorted_count,
        len(confident_indices),
        [build_entry(index) for index in uncertain_indices[:limit]],
        [build_entry(index) for index in confident_indices[:limit]],
        [] if len(confident_indices) else build_account_notes(graph),
        ready=len(rows) == unsorted_count,
    )
