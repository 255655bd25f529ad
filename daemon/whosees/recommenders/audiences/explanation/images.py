"""Explains what a photo's image shows, and which earlier photos it resembles."""

from collections.abc import Sequence

from whosees.estimators.audiences.photo_batch import Bools
from whosees.features.photo_features import PhotoQuery
from whosees.i18n import create_text, join_list
from whosees.images.vocabulary import Flag
from whosees.recommenders.audiences.explanation.outcomes import Outcome
from whosees.recommenders.audiences.features.evidence import Evidence
from whosees.text.lexicon import NEUTRAL_SENSITIVITY

_FLAG_CODES: dict[Flag, str] = {
    "nudity": "flag_nudity",
    "children": "flag_children",
    "document": "flag_document",
    "card": "flag_card",
    "screen": "flag_screen",
    "license_plate": "flag_license_plate",
}


def explain_content(query: PhotoQuery, is_public: bool) -> str | None:
    """Return what the image of `query` looks like, and the prior's verdict if it agrees with `is_public`."""
    if (image := query.image) is None:
        return None
    is_private = image.log_odds >= 0
    agrees = is_private != is_public
    verdict = create_text("reason_look_private" if is_private else "reason_look_public") if agrees else None
    if not image.concepts:
        return verdict
    visible = (
        max(image.concepts, key=lambda visible: visible.sensitivity) if is_private else image.concepts[0]
    )
    # The verdict is on the whole image, and must not be attributed to a harmless concept.
    if verdict and is_private and visible.sensitivity <= NEUTRAL_SENSITIVITY:
        return verdict
    if not verdict:
        return create_text("reason_concept", concept=visible.concept.name)
    code = "reason_concept_private" if is_private else "reason_concept_public"
    return create_text(code, concept=visible.concept.name)


def explain_resemblance(evidence: Evidence, matches: Bools, outcome: Outcome) -> tuple[str, list[str]] | None:
    """Return a sentence on the photos that resemble `evidence`'s, and the ids of those that it counts.

    `matches` flags the photos of the history that had `outcome`. The result is None
    unless that holds for most of the similar photos.
    """
    similar, history = evidence.similar_indices, evidence.history
    agreeing = similar[matches[similar]]
    if len(agreeing) <= len(similar) / 2:
        return None
    if len(agreeing) == len(similar):
        sentence = outcome.create_reason("resembled_all", count=len(similar))
    else:
        sentence = outcome.create_reason("resembled_some", count=len(agreeing), total=len(similar))
    return sentence, [history.matrices.photos.names[row] for row in history.rows[agreeing[::-1]]]


def build_flag_warnings(queries: Sequence[PhotoQuery]) -> list[str]:
    """Return a warning that names the flagged content in the images of `queries`, if they have any."""
    flags = {visible.concept.flag for query in queries for visible in query.concepts}
    phrases = [create_text(code) for flag, code in _FLAG_CODES.items() if flag in flags]
    if not phrases:
        return []
    listing = join_list(phrases)
    flagged_count = sum(any(visible.concept.flag for visible in query.concepts) for query in queries)
    if len(queries) == 1:
        return [create_text("warning_flags", flags=listing)]
    return [create_text("warning_flags_in_batch", count=flagged_count, flags=listing)]
