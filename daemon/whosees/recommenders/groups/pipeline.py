"""The group suggestion: features, prediction, the user's own decisions, ranking and explanations."""

import numpy as np
from msgspec.structs import replace

from whosees.estimators.groups.friend_graph import NOT_STORED, FriendGraph
from whosees.estimators.groups.prediction import GroupPrediction, predict_by_closeness
from whosees.features.enriched_account import build_enriched_friend, get_enriched_account
from whosees.features.friends import get_friend_matrices
from whosees.i18n import create_text
from whosees.identity.changes import resolve_friend
from whosees.identity.links.account_links import AccountLinks, Link
from whosees.recommenders.groups.account_model import AccountGroupModel
from whosees.recommenders.groups.explanations import MAX_EXPLAINED_GROUPS, GroupExplainer, build_account_notes
from whosees.recommenders.groups.transfer import get_group_transfer
from whosees.store.account import Account
from whosees_schema.groups import GroupMethod, RankedGroup, SuggestGroupsResponse
from whosees_schema.observation import Friend


def recommend_groups(
    account: Account, friend: Friend, method: GroupMethod, links: AccountLinks | None = None
) -> SuggestGroupsResponse:
    """Return the groups of `account` ranked by `method` for `friend`, who need not be stored.

    With the account's `links`, `auto` also uses what the user's other accounts know about the friend.
    """
    friend, friend_links = resolve_friend(account, friend), list[Link]()
    if links and method == "auto":
        friend_links = links.find_links(friend)
        # Anyone else is predicted as without links, so that others' additions cannot count against them.
        if (enriched := build_enriched_friend(friend, friend_links, links)) is not friend:
            account, friend = get_enriched_account(links), enriched
    transfer = get_group_transfer(account, links) if links and friend_links else None
    matrices = get_friend_matrices(account)
    graph = matrices.graph
    explainer = GroupExplainer(
        account, friend, use_links=method == "auto", transfer=transfer, person_links=friend_links
    )
    batch = explainer.batch
    if method == "auto":
        model = account.cache.get_or_create(AccountGroupModel, account)
        model.partial_fit()
        prediction = model.predict_groups(batch)
        if transfer:
            prediction = transfer.update_prediction(prediction, [friend_links])
        scores = prediction.probabilities[0]
    else:
        prediction, scores = predict_by_closeness(method, graph, batch)
    probabilities, recommended = prediction.probabilities[0], prediction.recommended[0]
    notes = _build_notes(graph, prediction, bool(friend_links))

    if transfer and not recommended.any():
        notes += [
            create_text("group_no_counterpart", group=name, account=label)
            for name, label in transfer.list_unmatched_groups(friend_links)[:MAX_EXPLAINED_GROUPS]
        ]

    # Stored memberships and `no_group` override the prediction.
    (row,) = batch.rows
    is_member = np.zeros(len(scores), dtype=bool)
    if row != NOT_STORED and graph.grouped[row]:
        is_member, notes = graph.labels[row] > 0, []
        probabilities[0] = 0
        recommended &= probabilities >= 0.5
    elif friend.no_group:
        probabilities[0], recommended[:] = 1, False
        notes = [create_text("group_none_chosen")]

    ranked_groups: list[RankedGroup] = []
    for column in np.lexsort((-graph.sizes, -scores, ~is_member)).tolist():
        if (
            column == 0
            or (group := account.groups[matrices.groups.names[column - 1]]).automatic
            or group.gone
            or group.is_draft
        ):
            continue
        if is_member[column]:
            entry = explainer.build_ranked_group(column, 1, True, explain=False)
            reason = (
                create_text("group_planned")
                if friend.id in (group.joining or ())
                else create_text("group_member", group=entry.name)
            )
            ranked_groups.append(replace(entry, reasons=[reason]))
        else:
            explain = prediction.has_input[0] and (
                recommended[column] or len(ranked_groups) < MAX_EXPLAINED_GROUPS
            )
            ranked_groups.append(
                explainer.build_ranked_group(
                    column, probabilities[column], recommended[column], explain=explain
                )
            )
    return SuggestGroupsResponse(ranked_groups, notes, float(probabilities[0]))


def _build_notes(graph: FriendGraph, prediction: GroupPrediction, is_linked: bool) -> list[str]:
    """Return a note for the user if the `prediction` for one friend is empty or uncertain."""
    probabilities = prediction.probabilities[0]
    if (notes := build_account_notes(graph)) and not (is_linked and prediction.recommended.any()):
        return notes
    if not prediction.has_input[0]:
        return [create_text("group_no_input")]
    if not prediction.recommended.any():
        if probabilities[0] >= 0.5:
            return [create_text("group_mostly_none")]
        return [create_text("group_no_fit")]
    return [create_text("group_guess")] if probabilities[1:].max() < 0.5 else []
