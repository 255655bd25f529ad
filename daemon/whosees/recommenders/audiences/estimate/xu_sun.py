"""Xu and Sun's four methods, for photos."""

import numpy as np

from whosees.estimators.closeness import compute_closeness, count_cooccurrences
from whosees.features.photo_features import PhotoQuery
from whosees.features.photos import NOBODY
from whosees.i18n import create_text
from whosees.policy.audience import ONLY_ME, PUBLIC, create_audience
from whosees.policy.labels import get_subject_name
from whosees.recommenders.audiences.context import SuggestionContext
from whosees.recommenders.audiences.estimate.result import CONFIDENCE_THRESHOLD, Estimate
from whosees.recommenders.audiences.features.history import get_history
from whosees_schema.access import Operation


def estimate_audience(
    method: str, context: SuggestionContext, query: PhotoQuery, operation: Operation
) -> Estimate:
    """Return the subject closest to `query`'s tags by the closeness measure `method`, as in the paper.

    "Only me" and appointed people compete as groups do.
    """
    history = get_history(context, operation, query.photo.id)
    counts = count_cooccurrences(
        history.subject_item, history.item_tag, query.item.get_term_columns().tolist()
    )
    scores = compute_closeness(method, counts).clip(0)
    if not scores.any():
        reason = create_text("method_no_audience")
        return Estimate(ONLY_ME, {}, 0.5, [reason], unsure=True)

    names, shares = history.matrices.subjects.names, scores / scores.sum()
    order = np.lexsort((-counts.sizes, -shares))
    best, subjects = (
        names[order[0]],
        {names[index]: float(shares[index]) for index in order if names[index] != NOBODY},
    )
    # The paper has no deny. Subjects denied on similar photos with this audience are denied here too.
    similar_audiences = {
        audience_index
        for indices in history.get_term_uses(query).values()
        for audience_index in history.audience_indices[indices]
    }
    deny = [
        subject
        for index in similar_audiences
        if best in history.audiences[index].allow
        for subject in history.audiences[index].deny
    ]
    if best == NOBODY:
        reason = create_text("method_closest_only_me")
    else:
        reason = create_text("method_closest_subject", name=get_subject_name(best, context.account))
    return Estimate(
        ONLY_ME if best == NOBODY else create_audience([best], deny),
        subjects,
        1 - subjects[PUBLIC],
        [reason],
        unsure=bool(shares[order[0]] < CONFIDENCE_THRESHOLD),
    )
