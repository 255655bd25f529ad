"""Xu and Sun's appointed-person mode: collaborative filtering of people for a new photo."""

import numpy as np

from whosees.estimators.audiences.collaborative import (
    score_people_for_photo,
)
from whosees.estimators.audiences.decision import exceeds_cost_threshold
from whosees.features.photo_features import PhotoQuery
from whosees.features.photos import NOBODY
from whosees.i18n import create_text
from whosees.policy.audience import PUBLIC, create_audience, get_subject_kind
from whosees.policy.labels import format_subjects
from whosees.recommenders.audiences.context import SuggestionContext
from whosees.recommenders.audiences.estimate.result import Estimate
from whosees.recommenders.audiences.features.history import get_history
from whosees_schema.access import Operation, Rule


def estimate_audience(context: SuggestionContext, query: PhotoQuery, operation: Operation) -> Estimate:
    """Return the subjects who saw the photos most similar to `query`, for `operation`.

    People whom the photo's own `access` already allows add to the similarity.
    """
    history = get_history(context, operation, query.photo.id)
    items, subjects = history.feature_index.items, history.matrices.subjects
    partial_rule = (query.photo.access or {}).get(operation, Rule())
    selected = np.zeros(len(subjects))
    selected[
        subjects.get_known_indices(
            subject for subject in partial_rule.allow if get_subject_kind(subject) == "person"
        )
    ] = 1
    similarity = items.compute_cosines(
        items.find_term_uses(query.item.get_term_columns())[0], query.item.sizes[0]
    )[history.rows]
    scores = score_people_for_photo(history.subject_item, similarity, selected)

    order = np.argsort(-scores, kind="stable")
    probabilities = {
        subjects.names[index]: float(scores[index])
        for index in order
        if scores[index] and subjects.names[index] != NOBODY
    }
    allow = [
        subject
        for subject, probability in probabilities.items()
        if exceeds_cost_threshold(probability, context.paper_caution)
    ]
    similar_audiences = (
        history.audiences[audience_index]
        for audience_index in set(
            history.audience_indices[similarity > 0].tolist() or history.audience_indices
        )
    )
    deny = [
        subject
        for audience in similar_audiences
        if not audience.allow.isdisjoint(allow)
        for subject in audience.deny
    ]
    reason = (
        create_text("method_similar_photos", names=format_subjects(allow, context.account))
        if allow
        else create_text("method_similar_photos_unseen")
    )
    restricted = 1 - probabilities.get(PUBLIC, 0) if len(history) else 0.5
    return Estimate(
        create_audience(allow, [*deny, *partial_rule.deny]),
        probabilities,
        restricted,
        [reason],
        unsure=not allow,
    )
