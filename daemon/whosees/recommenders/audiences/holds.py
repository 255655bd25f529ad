"""Decides whether a photo is sensitive enough to hold before a page can read it."""

from collections.abc import Iterator

import numpy as np
from msgspec.structs import replace

from whosees.features.photo_features import PhotoQuery, get_photo_feature_index
from whosees.i18n import create_text
from whosees.images.vocabulary import Concept
from whosees.recommenders.audiences.context import SuggestionContext
from whosees.recommenders.audiences.explanation.images import build_flag_warnings
from whosees.recommenders.audiences.explanation.warnings import build_location_warning
from whosees.recommenders.audiences.features.evidence import Evidence
from whosees.recommenders.audiences.formatting import quote_term
from whosees.recommenders.audiences.rules import evaluate_topic_rules
from whosees.recommenders.audiences.sensitive_content import HIGH_SENSITIVITY
from whosees.text.lexicon import NEUTRAL_SENSITIVITY
from whosees_schema.audiences import SuggestAudienceResponse
from whosees_schema.guard import HoldCause, PhotoCheckResult
from whosees_schema.observation import Photo


def check_photo(context: SuggestionContext, photo: Photo) -> PhotoCheckResult:
    """Return the causes for holding `photo`, by the ratings and rules in `context`."""
    query = get_photo_feature_index(context.account, context.lexicon).build_query(photo)
    reasons = dict(_iterate_causes(Evidence(context, query, "view")))
    return PhotoCheckResult(list(reasons), list(reasons.values()))


def remove_repeated_sentences(
    context: SuggestionContext,
    photos: list[Photo],
    verdicts: list[PhotoCheckResult],
    suggestion: SuggestAudienceResponse,
) -> SuggestAudienceResponse:
    """Return `suggestion` for `photos` without the warnings and reasons that their `verdicts` state."""
    repeated = {reason for verdict in verdicts for reason in verdict.reasons}
    if not repeated:
        return suggestion
    repeated.add(build_location_warning(len(photos)))
    queries = list(map(get_photo_feature_index(context.account, context.lexicon).build_query, photos))
    if not any(map(_has_unreported_flag, queries)):
        repeated.update(build_flag_warnings(queries))
    return replace(
        suggestion,
        warnings=[warning for warning in suggestion.warnings if warning not in repeated],
        reasons=[reason for reason in suggestion.reasons if reason not in repeated],
    )


def _find_held_concept(query: PhotoQuery) -> Concept | None:
    return next(
        (
            visible.concept
            for visible in query.concepts
            if visible.is_confidential or visible.sensitivity >= HIGH_SENSITIVITY
        ),
        None,
    )


def _has_unreported_flag(query: PhotoQuery) -> bool:
    """Whether the image of `query` has flagged content other than that which its verdict names."""
    concept = _find_held_concept(query)
    reported_flag = concept.flag if concept else None
    return any(visible.concept.flag not in (None, reported_flag) for visible in query.concepts)


def _iterate_causes(evidence: Evidence) -> Iterator[tuple[HoldCause, str]]:
    query = evidence.query
    if concept := _find_held_concept(query):
        yield "content", create_text("hold_concept", concept=concept.name)
    features = query.term_features
    is_sensitive = features.sensitivity_offset + NEUTRAL_SENSITIVITY >= HIGH_SENSITIVITY
    for index in np.flatnonzero(is_sensitive | features.is_never_public)[:1].tolist():
        yield "words", create_text("reason_term_private", term=quote_term(query.terms[index]))
    if (rule := evaluate_topic_rules(evidence)) and not rule.audience.is_public:
        yield "rule", rule.reasons[0]
    if query.photo.has_gps:
        yield "location", create_text("hold_location")
