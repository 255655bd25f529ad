"""Xu and Sun's appointed-person mode in reverse: collaborative filtering of photos for a friend."""

import numpy as np
from scipy.sparse import csr_array

from whosees.estimators.audiences.collaborative import (
    compute_visitor_similarity,
    score_photos_for_person,
)
from whosees.estimators.audiences.decision import exceeds_cost_threshold
from whosees.estimators.audiences.photo_batch import Floats
from whosees.i18n import create_text
from whosees.identity.changes import resolve_friend
from whosees.policy.audience import create_audience, get_subject_id
from whosees.policy.labels import format_subjects
from whosees.recommenders.audiences.context import SuggestionContext
from whosees.recommenders.audiences.features.history import get_history
from whosees.text.friend_features import extract_friend_features
from whosees_schema.audiences import RankedPhoto, SuggestPhotosRequest, SuggestPhotosResponse
from whosees_schema.observation import Friend


def recommend_photos(context: SuggestionContext, request: SuggestPhotosRequest) -> SuggestPhotosResponse:
    """Return the photos that visitors similar to `request.friend` may access and they may not, best first."""
    account, membership, history = (
        context.account,
        context.membership,
        get_history(context, request.operation),
    )
    friend = resolve_friend(account, request.friend)
    visitors, matrix = account.cache.get_or_compute(
        recommend_photos, history, lambda: history.matrices.build_visitor_item_matrix(request.operation)
    )
    similarity = _compute_friend_similarity(context, friend, visitors, matrix)
    probabilities = score_photos_for_person(
        matrix, similarity if similarity.any() else np.ones(len(visitors))
    )

    # `matrix` has no column for a deleted photo, which `history` keeps as evidence.
    history_indices = np.flatnonzero(~history.deleted)
    photos: list[RankedPhoto] = []
    for index in np.argsort(-probabilities, kind="stable").tolist():
        if len(photos) == request.limit or not probabilities[index]:
            break
        audience = history.audiences[history.audience_indices[history_indices[index]]]
        if not membership.is_admitted(audience, friend.id) and not membership.is_admitted(
            create_audience(audience.deny), friend.id
        ):
            is_recommended = bool(similarity.any()) and exceeds_cost_threshold(
                probabilities[index], context.caution
            )
            id_ = history.matrices.photos.names[history.rows[history_indices[index]]]
            photos.append(RankedPhoto(id_, float(probabilities[index]), bool(is_recommended)))

    nearest = [visitors[index] for index in np.argsort(-similarity)[:3] if similarity[index]]
    if nearest:
        return SuggestPhotosResponse(
            photos, [create_text("reason_similar_friends", names=format_subjects(nearest, account))]
        )
    return SuggestPhotosResponse(photos, [create_text("reason_no_similar_friend")])


def _compute_friend_similarity(
    context: SuggestionContext, friend: Friend, visitors: list[str], matrix: csr_array
) -> Floats:
    """Return the cosine to each of `visitors`: over shared photos, or else over profile and mutuals."""
    if (subject := f"person:{friend.id}") in visitors:
        row = visitors.index(subject)
        similarity = compute_visitor_similarity(matrix, matrix[[row]].toarray()[0])
        similarity[row] = 0
        if similarity.any():
            return similarity
    friend_keys = _extract_feature_keys(friend)
    visitor_key_sets = (
        _extract_feature_keys(
            context.account.friends.get(get_subject_id(visitor)) or Friend(get_subject_id(visitor))
        )
        for visitor in visitors
    )
    similarity = np.array(
        [
            len(friend_keys & visitor_keys) / np.sqrt(len(friend_keys) * len(visitor_keys))
            for visitor_keys in visitor_key_sets
        ]
    )
    return np.where([visitor != subject for visitor in visitors], similarity, 0.0)


def _extract_feature_keys(friend: Friend) -> set[str]:
    return {
        *extract_friend_features(friend),
        *(f"knows {id_}" for id_ in [friend.id, *(friend.mutuals or ())]),
    }
