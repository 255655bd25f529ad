"""Suggests who should see a photo: features, estimate, rules, invariants, narrowing, explanation."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial

from whosees.features.card_matrix import to_sensitivity
from whosees.features.photo_features import PhotoQuery, get_photo_feature_index
from whosees.features.photos import get_photo_matrices
from whosees.identity.changes import resolve_photo
from whosees.identity.references import IdMapper
from whosees.policy.audience import EVERYONE, ONLY_ME, Audience, create_audience, to_audience
from whosees.policy.narrowing import is_wider
from whosees.recommenders.audiences import invariants
from whosees.recommenders.audiences.context import SuggestionContext
from whosees.recommenders.audiences.decision import Decision
from whosees.recommenders.audiences.estimate import appgen, auto, collaborative, xu_sun
from whosees.recommenders.audiences.estimate.result import Estimate
from whosees.recommenders.audiences.explanation.images import build_flag_warnings
from whosees.recommenders.audiences.explanation.reasons import explain_decision
from whosees.recommenders.audiences.explanation.subjects import rank_subjects
from whosees.recommenders.audiences.explanation.warnings import (
    build_warnings,
    find_tagged_non_viewers,
    is_unsure,
)
from whosees.recommenders.audiences.features.evidence import Evidence
from whosees.recommenders.audiences.narrowing import AudienceOptionBuilder
from whosees.recommenders.audiences.rules import evaluate_topic_rules
from whosees_schema.access import Operation
from whosees_schema.audiences import (
    AudienceMethod,
    RankedSubject,
    SuggestAudienceRequest,
    SuggestAudienceResponse,
)
from whosees_schema.observation import Photo

METHODS: dict[AudienceMethod, Callable[[SuggestionContext, PhotoQuery, Operation], Estimate]] = {
    "auto": auto.estimate_audience,
    "probability": partial(xu_sun.estimate_audience, "probability"),
    "odds": partial(xu_sun.estimate_audience, "odds"),
    "mutual-information": partial(xu_sun.estimate_audience, "mutual-information"),
    "entropy": partial(xu_sun.estimate_audience, "entropy"),
    "collaborative": collaborative.estimate_audience,
    "topics": appgen.estimate_by_topics,
    "clusters": appgen.estimate_by_clusters,
    "social": appgen.estimate_by_cards,
}
# The number of top-ranked subjects that are considered as alternatives. Set by hand.
_MAX_ALTERNATIVE_SUBJECTS = 6


def recommend_audience(
    context: SuggestionContext, request: SuggestAudienceRequest
) -> SuggestAudienceResponse:
    """Return one suggestion for all the photos of `question`, from the account and profile in `context`."""
    account, method = context.account, request.method
    current = (
        to_audience(IdMapper.to_stored_ids(account).map_rule(request.current)) if request.current else None
    )
    # The primary operation is `view` if the site supports it, otherwise the first one that it supports.
    primary, *secondary = context.operations or ["view"]

    # Stage 1: features.
    photos = [resolve_photo(account, photo) for photo in (request.photo, *request.other_photos)]
    feature_index = get_photo_feature_index(account, context.lexicon)
    queries = [feature_index.build_query(photo) for photo in photos]

    # Stages 2 to 4: estimate, rules and invariants.
    decisions = [
        _build_primary_decision(Evidence(context, query, primary), method, current) for query in queries
    ]
    deciding_index, decision = invariants.merge_batch(decisions)
    secondary_audiences = {
        operation: _select_secondary_audience(context, queries, operation, method) for operation in secondary
    }

    # Stage 5: narrowing.
    option_builder = AudienceOptionBuilder(context, secondary_audiences, current)
    offered = option_builder.narrow_to_site(decision.audience)
    subjects = rank_subjects(decision)
    choices = option_builder.build_choices(offered, _get_alternatives(decision, photos, offered, subjects))

    # Stage 6: explanation.
    explanation = explain_decision(decision, is_auto=method == "auto")
    warnings = build_warnings(decision, photos, offered, choices[0].wider_than_current)
    return SuggestAudienceResponse(
        access=choices[0].access,
        subjects=subjects,
        sensitivity=round(
            to_sensitivity(max(photo_decision.restricted_probability for photo_decision in decisions)), 2
        ),
        reasons=explanation.reasons,
        warnings=[*build_flag_warnings(queries), *warnings],
        choices=choices,
        wider_than_suggested=current is not None
        and is_wider(current, offered or decision.audience, context.membership),
        unsure=is_unsure(decision),
        deciding_index=deciding_index,
        similar_photos=explanation.similar_photo_ids,
    )


def _build_primary_decision(evidence: Evidence, method: AudienceMethod, current: Audience | None) -> Decision:
    estimate = METHODS[method](evidence.context, evidence.query, evidence.operation)
    rule = evaluate_topic_rules(evidence)
    decision = Decision(evidence, estimate, rule, (rule or estimate).audience)
    return invariants.enforce_invariants(decision, current, is_auto=method == "auto")


def _select_secondary_audience(
    context: SuggestionContext, queries: Sequence[PhotoQuery], operation: Operation, method: AudienceMethod
) -> Audience | None:
    """Return who may do `operation` if they can view. None keeps the site's setting, where nothing says."""
    decisions = []
    for query in queries:
        evidence = Evidence(context, query, operation)
        estimated, rule = _estimate_secondary(evidence, method), evaluate_topic_rules(evidence)
        if estimated or rule:
            estimate = Estimate(
                estimated or EVERYONE, subjects={}, restricted_probability=0, reasons=[], unsure=False
            )
            decision = Decision(evidence, estimate, rule, (rule or estimate).audience)
            decisions.append(invariants.enforce_secondary_invariants(decision))
    return invariants.intersect_decisions(decisions) if decisions else None


def _estimate_secondary(evidence: Evidence, method: AudienceMethod) -> Audience | None:
    """Return the audience from the history, or else from the default policy. EVERYONE means all viewers."""
    context, query, operation = evidence.context, evidence.query, evidence.operation
    if operation in get_photo_matrices(context.account).operations and evidence.history:
        if method == "auto":
            return auto.estimate_secondary_audience(context, query, operation)
        return METHODS[method](context, query, operation).audience
    default = (context.settings.default_policy or {}).get(operation)
    return None if default is None else EVERYONE if default == "permit" else ONLY_ME


def _get_alternatives(
    decision: Decision, photos: Sequence[Photo], offered: Audience | None, subjects: list[RankedSubject]
) -> Iterator[Audience]:
    context = decision.evidence.context
    if offered and (non_viewers := find_tagged_non_viewers(context, photos, offered)):
        yield create_audience([*offered.allow, *non_viewers], offered.deny)
    if decision.rule:
        yield decision.rule.audience
    yield decision.estimate.audience
    yield from decision.estimate.alternatives
    for ranked in subjects[:_MAX_ALTERNATIVE_SUBJECTS]:
        yield create_audience([ranked.subject], decision.audience.deny)
