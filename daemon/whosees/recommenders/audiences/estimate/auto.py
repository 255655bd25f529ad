"""The default method: P(restricted), then a ranking of the restricted and of the public audiences."""

from collections import defaultdict
from functools import partial
from typing import NamedTuple

import numpy as np

from whosees.estimators.audiences.photo_batch import Floats, Ints
from whosees.features.photo_features import PhotoQuery
from whosees.features.photos import NOBODY
from whosees.i18n import create_text
from whosees.policy.audience import EVERYONE, Audience, create_audience
from whosees.recommenders.audiences.context import SuggestionContext
from whosees.recommenders.audiences.estimate.fallback import FallbackAudience, estimate_fallback_audience
from whosees.recommenders.audiences.estimate.models import (
    fit_primary_models,
    fit_secondary_ranker,
    predict_restricted,
    predict_secondary_audiences,
)
from whosees.recommenders.audiences.estimate.result import CONFIDENCE_THRESHOLD, Estimate, select_lowest_cost
from whosees.recommenders.audiences.features.history import History, get_history
from whosees_schema.access import Operation

# The top-ranked audiences that may be suggested, and those that enter the expected cost. They bound its time.
_MAX_CANDIDATE_COUNT, _MAX_SCORED_COUNT = 5, 24
# The maximum length of the subject ranking.
_MAX_SUBJECT_COUNT = 200
# Probabilities that agree to this many decimal digits are tied. It is far above the rounding error.
_TIE_DIGITS = 9
# The most by which a public set raises the odds of Public. It equals the default caution, so a photo that is
# more likely restricted than not is not suggested public for its set alone.
_MAX_PUBLIC_LIFT = 4


class _Prediction(NamedTuple):
    """`restricted` is P(not public). A ranking has indices of audiences, and their probabilities."""

    restricted: float
    fallback: FallbackAudience
    restricted_ranking: tuple[Ints, Floats]
    public_ranking: tuple[Ints, Floats]
    set_audience: Audience | None = None  # the audience of the set that the photo continues


def estimate_audience(
    context: SuggestionContext, query: PhotoQuery, operation: Operation, min_restricted: float = 0
) -> Estimate:
    """Return `query`'s audience for `operation`. `min_restricted` is a lower bound on P(not public)."""
    history = get_history(context, operation, query.photo.id)
    models = fit_primary_models(context, history)
    prediction = _Prediction(
        predict_restricted(models.classifier, context, query),
        estimate_fallback_audience(context, query, history, history.get_term_uses(query)),
        models.restricted_ranker.predict_proba(query.item),
        models.public_ranker.predict_proba(query.item),
    )
    if (lift := history.get_set_lift(query)) > 1:
        prediction = _apply_set_lift(prediction, history, lift)
    return _select_audience(context, history, prediction, min_restricted)


def _apply_set_lift(prediction: _Prediction, history: History, lift: float) -> _Prediction:
    """Return `prediction` with the odds of the latest audience in `history` multiplied by `lift`."""
    latest_index, restricted, fallback = (
        history.audience_indices[-1],
        prediction.restricted,
        prediction.fallback,
    )
    is_restricted = history.restricted[-1]
    indices, weights = prediction.restricted_ranking if is_restricted else prediction.public_ranking
    weights = weights * np.where(indices == latest_index, lift, 1)
    gain, ranking = float(weights.sum()), (indices, weights / weights.sum())
    if is_restricted:
        # The fallback keeps its share, since it stands for content that the history has no audience for.
        gain = fallback.weight + (1 - fallback.weight) * gain
        prediction = prediction._replace(restricted_ranking=ranking)
    else:
        prediction, gain = prediction._replace(public_ranking=ranking), 1 / min(gain, _MAX_PUBLIC_LIFT)
    return prediction._replace(
        restricted=float(restricted * gain / (restricted * gain + 1 - restricted)),
        set_audience=history.audiences[latest_index],
    )


def _select_audience(
    context: SuggestionContext, history: History, prediction: _Prediction, min_restricted: float
) -> Estimate:
    """Return the audience of least expected cost. `min_restricted` is a lower bound on P(not public)."""
    restricted, fallback = max(prediction.restricted, min_restricted), prediction.fallback
    audience_indices, weights = prediction.restricted_ranking
    public_indices, public_weights = prediction.public_ranking
    audience_indices = np.append(audience_indices, public_indices)
    weights = np.append(weights * restricted * (1 - fallback.weight), public_weights * (1 - restricted))
    top_indices = np.argsort(-weights, kind="stable")[:_MAX_SCORED_COUNT]
    probabilities = defaultdict(
        float, {history.audiences[audience_indices[index]]: float(weights[index]) for index in top_indices}
    )
    subjects = _compute_subject_probabilities(history, audience_indices, weights)
    for audience, probability in (
        (fallback.audience, restricted * fallback.weight),
        (EVERYONE, (1 - restricted) * (not len(public_indices))),
    ):
        probabilities[audience] += probability
        subjects |= {subject: subjects.get(subject, 0) + probability for subject in sorted(audience.allow)}

    ranked = _rank_audiences(probabilities)
    if context.can_be_public(restricted):
        # The suggestion is public, so only its `deny` remains to be chosen.
        public = {
            candidate: probabilities[candidate] / (1 - restricted)
            for candidate in ranked
            if candidate.is_public
        }
        best = select_lowest_cost(_select_candidates(list(public)), public, context)
    else:
        best = select_lowest_cost(
            _select_candidates([candidate for candidate in ranked if not candidate.is_public]),
            probabilities,
            context,
        )

    fallback_reason = fallback.reason if best == fallback.audience else None
    unsure = probabilities[best] < CONFIDENCE_THRESHOLD or (
        best == fallback.audience and fallback.weight == 1
    )
    reasons = [create_text("reason_photo_set")] if best == prediction.set_audience else []
    return Estimate(
        best,
        subjects,
        restricted,
        reasons,
        bool(unsure),
        ranked[:_MAX_CANDIDATE_COUNT],
        fallback_reason,
        partial(_select_audience, context, history, prediction),
    )


def estimate_secondary_audience(
    context: SuggestionContext, query: PhotoQuery, operation: Operation
) -> Audience:
    """Return `query`'s audience for the secondary `operation`. EVERYONE means all viewers."""
    history = get_history(context, operation, query.photo.id)
    probabilities = predict_secondary_audiences(fit_secondary_ranker(context, history), history, query)
    ranked = _rank_audiences(probabilities)[:_MAX_SCORED_COUNT]
    return select_lowest_cost(
        ranked[:_MAX_CANDIDATE_COUNT], {candidate: probabilities[candidate] for candidate in ranked}, context
    )


def _rank_audiences(probabilities: dict[Audience, float]) -> list[Audience]:
    """Sort by probability. Ties sort by content, since insertion order differs after a restart."""

    def get_sort_key(candidate: Audience) -> tuple[float, list[str], list[str]]:
        return (
            -round(float(probabilities[candidate]), _TIE_DIGITS),
            sorted(candidate.allow),
            sorted(candidate.deny),
        )

    return sorted(
        (candidate for candidate in probabilities if probabilities[candidate] > 0), key=get_sort_key
    )


def _compute_subject_probabilities(
    history: History, audience_indices: Ints, weights: Floats
) -> dict[str, float]:
    audience_weights = np.zeros(len(history.audiences))
    audience_weights[audience_indices] = weights
    probabilities, names = history.subject_audience @ audience_weights, history.matrices.subjects.names
    indices = np.flatnonzero(probabilities)
    negated = (-probabilities[indices]).round(_TIE_DIGITS).tolist()
    best = sorted(zip(negated, (names[index] for index in indices.tolist()), strict=True))[
        :_MAX_SUBJECT_COUNT
    ]
    return {name: -probability for probability, name in best if name != NOBODY}


def _select_candidates(ranked: list[Audience]) -> list[Audience]:
    """Return the top of `ranked`, and the intersection of its first with each of the next two."""
    intersections = (
        create_audience(ranked[0].allow & candidate.allow, ranked[0].deny | candidate.deny)
        for candidate in ranked[1:3]
    )
    return [*ranked[:_MAX_CANDIDATE_COUNT], *intersections]
