"""Drafts new groups from the communities of unsorted friends, named after their distinctive features."""

from collections import defaultdict
from collections.abc import Callable
from functools import partial

import numpy as np

from whosees.estimators.groups.communities import find_communities
from whosees.estimators.groups.friend_graph import Floats, Ints
from whosees.features.friends import get_friend_matrices
from whosees.i18n import create_text
from whosees.identity.links.account_links import AccountLinks
from whosees.recommenders.groups.explanations import to_friend_reference
from whosees.recommenders.groups.transfer import get_group_transfer
from whosees.store.account import Account
from whosees.text.friend_features import Feature, extract_friend_features
from whosees.text.normalization import normalize_text
from whosees_schema.groups import Draft, DraftsResponse, FriendReference

# A feature describes a draft if its F1, as a predictor of membership, reaches this. Chosen by judgement.
MIN_FEATURE_F1 = 0.35
# Features listed as reasons for one draft. Chosen by judgement.
MAX_DISTINCTIVE_FEATURES = 3


def prepare_community_detection(account: Account) -> tuple[object, Callable[[], list[Ints]]]:
    """Return the cache dependencies, and a job for `build_group_drafts` that does not access `account`."""
    matrices = get_friend_matrices(account)
    graph = matrices.graph
    return matrices.compute_fingerprint(), partial(find_communities, graph, np.flatnonzero(graph.unsorted))


def build_group_drafts(
    account: Account, communities: list[Ints], links: AccountLinks, limit: int
) -> DraftsResponse:
    """Return up to `limit` drafts: from `links`, then from the result of `prepare_community_detection`."""
    graph = get_friend_matrices(account).graph
    rows = np.flatnonzero(graph.unsorted)
    if not len(rows):
        return DraftsResponse([], [create_text("group_no_unsorted")])
    feature_counts = graph.features[rows].sum(axis=0)
    used_names = {normalize_text(group.name) for group in account.groups if group.name and not group.gone}
    drafts = build_linked_drafts(account, links)[:limit]
    used_names |= {normalize_text(draft.name) for draft in drafts}
    for member_rows in communities[: limit - len(drafts)]:
        features = _find_distinctive_features(account, member_rows, feature_counts, len(rows))
        drafts.append(_build_draft(account, member_rows, features, used_names))
        used_names.add(normalize_text(drafts[-1].name))
    return DraftsResponse(drafts, [] if drafts else [create_text("draft_none")])


def build_linked_drafts(account: Account, links: AccountLinks) -> list[Draft]:
    """Return a draft for each group in another account without a counterpart, of its unsorted friends."""
    if not any(pair.links for pair in links.pairs):
        return []
    matrices, transfer = get_friend_matrices(account), get_group_transfer(account, links)
    members = defaultdict[tuple[str, str], list[FriendReference]](list)
    for id_ in (matrices.friends.names[row] for row in np.flatnonzero(matrices.graph.unsorted)):
        for group in transfer.list_unmatched_groups(links.get_links(id_)):
            members[group].append(to_friend_reference(account.friends[id_], account))
    used_names = {normalize_text(group.name) for group in account.groups if group.name and not group.gone}
    return [
        Draft(name, friends, [create_text("draft_linked", group=name, account=label)])
        for (name, label), friends in members.items()
        if len(friends) > 1 and normalize_text(name) not in used_names
    ]


def _find_distinctive_features(
    account: Account, member_rows: Ints, feature_counts: Floats, unsorted_count: int
) -> list[tuple[Feature, int]]:
    """Return the features with the highest F1 for `member_rows`, one per attribute, with their member counts.

    `feature_counts` (F,) counts every feature over all `unsorted_count` unsorted friends.
    """
    matrices = get_friend_matrices(account)
    features = matrices.graph.features[member_rows]
    member_counts = features.sum(axis=0)
    non_member_rates = (feature_counts - member_counts) / max(unsorted_count - len(member_rows), 1)
    is_overrepresented = (member_counts > 1) & (member_counts / len(member_rows) > 2 * non_member_rates)
    f1_scores = is_overrepresented * 2 * member_counts / (feature_counts + len(member_rows))
    by_attribute: dict[str, tuple[Feature, int]] = {}
    for column in np.argsort(-f1_scores, kind="stable")[: np.count_nonzero(f1_scores >= MIN_FEATURE_F1)]:
        member = account.friends[matrices.friends.names[member_rows[features[:, [column]].argmax()]]]
        feature = extract_friend_features(member)[matrices.features.names[column]]
        by_attribute.setdefault(feature.attribute, (feature, int(member_counts[column])))
        if len(by_attribute) == MAX_DISTINCTIVE_FEATURES:
            break
    return list(by_attribute.values())


def _build_draft(
    account: Account, member_rows: Ints, features: list[tuple[Feature, int]], used_names: set[str]
) -> Draft:
    """Return the draft of `member_rows`, named after the first of `features` that is not in `used_names`."""
    matrices = get_friend_matrices(account)
    internal_degrees = matrices.graph.links[member_rows][:, member_rows].sum(axis=1)
    rows_by_degree = member_rows[np.argsort(-internal_degrees, kind="stable")]
    friends = [
        to_friend_reference(account.friends[matrices.friends.names[row]], account) for row in rows_by_degree
    ]
    reasons = [
        create_text("draft_feature", feature=feature.phrase, count=count, total=len(member_rows))
        for feature, count in features
    ]
    if internal_degrees.any():
        reasons.append(create_text("draft_connected", count=round(max(internal_degrees.mean(), 1))))
    titles = (feature.title for feature, _ in features)
    name = next(
        (title for title in titles if normalize_text(title) not in used_names),
        create_text("draft_name_friends_of", name=friends[0].name),
    )
    return Draft(name, friends, reasons)
