"""Finds the photos that are more exposed than the user's rules or history predict."""

from collections.abc import Callable
from functools import partial

import numpy as np
from scipy.special import expit, logit

from whosees.estimators.audiences.exposure import estimate_overexposure
from whosees.estimators.audiences.photo_batch import Bools, Floats, Ints
from whosees.i18n import join_sentences
from whosees.recommenders.exposure.approvals import (
    count_reviewed_photos,
    discount_by_approvals,
    find_approved_indices,
    find_formerly_public_indices,
)
from whosees.recommenders.exposure.audit_explanations import explain_anomaly
from whosees.recommenders.exposure.labeled_photos import LabeledPhotos
from whosees.recommenders.exposure.photos import (
    REACHES,
    classify_reach,
    get_all_friends_subjects,
    to_photo_summary,
)
from whosees.recommenders.exposure.violations import Violations
from whosees_schema.exposure import AuditFinding, AuditResponse

# Multiplies a finding's severity, by its index in REACHES. Chosen by judgement.
_SEVERITY_WEIGHTS = np.array([0, 0.7, 0.85, 1])
# Added to a finding's probability to order the list. Chosen by judgement: rule violations come first.
_RULE_SEVERITY, _EXCLUSION_SEVERITY = 2.0, 0.5
# The least probability of a public photo of nudity, a document or a card, whatever the user's habit.
_CONFIDENTIAL_PROBABILITY = 0.9
# The probability from which a photo is always listed. Chosen by judgement.
_DEFAULT_MIN_PROBABILITY = 0.7
# The shortlist has one photo in this many, up to a maximum. Chosen by judgement: what a user looks through.
_PHOTOS_PER_SHORTLIST_ENTRY, _MAX_SHORTLIST_SIZE = 15, 20
# The least probability on it, at which a new photo is not suggested public by default, and the least log-odds
# above the median photo of the same level. Checked on the seeds from 100 of benchmarks/audit_images.py.
_MIN_SHORTLIST_PROBABILITY, _MIN_SHORTLIST_MARGIN = 0.2, 1.0


def prepare_exposure_estimate(photos: LabeledPhotos) -> tuple[object, Callable[[], Floats]]:
    """Return the cache dependencies, and a job for `audit_photos` that does not access the account."""
    feature_index, levels = photos.feature_index, _compute_exposure_levels(photos)
    # Approving a photo changes no version, so the job is not rerun while the user reviews the list.
    dependencies = feature_index, feature_index.versions[photos.rows].tobytes(), levels.tobytes()
    return dependencies, partial(
        estimate_overexposure, feature_index.items, photos.rows, levels, len(REACHES) - 1
    )


def _compute_exposure_levels(photos: LabeledPhotos) -> Ints:
    """Return every photo's index in `REACHES`."""
    account, audiences = photos.context.account, photos.audiences
    all_friends_subjects = get_all_friends_subjects(account)

    def compute_levels() -> Ints:
        reaches = (classify_reach(audience, all_friends_subjects) for audience in audiences)
        return np.array([REACHES.index(reach) for reach in reaches], np.intp)

    dependencies = photos.feature_index, len(audiences), all_friends_subjects
    return account.cache.get_or_compute(_compute_exposure_levels, dependencies, compute_levels)[
        photos.audience_indices
    ]


def _select_shortlist(photos: LabeledPhotos, levels: Ints, probabilities: Floats, is_open: Bools) -> Bools:
    """Return the mask of the most suspicious photos among `is_open`, even if each is probably as intended.

    Each photo that the user has reviewed shortens the list by one, so that a review comes to an end.
    """
    size = min(len(levels) // _PHOTOS_PER_SHORTLIST_ENTRY, _MAX_SHORTLIST_SIZE)
    size = max(size - count_reviewed_photos(photos.context.account), 0)
    thresholds = np.ones(len(REACHES))
    for level in np.unique(levels[levels > 0]):
        thresholds[level] = expit(logit(np.median(probabilities[levels == level])) + _MIN_SHORTLIST_MARGIN)
    min_probabilities = thresholds.clip(_MIN_SHORTLIST_PROBABILITY, _DEFAULT_MIN_PROBABILITY)[levels]
    indices = np.flatnonzero(is_open & (levels > 0) & (probabilities >= min_probabilities))
    order = np.argsort(-(probabilities * _SEVERITY_WEIGHTS[levels])[indices], kind="stable")
    return np.isin(np.arange(len(levels)), indices[order[:size]])


def audit_photos(
    photos: LabeledPhotos, probabilities: Floats, min_probability: float | None, limit: int
) -> AuditResponse:
    """Return up to `limit` findings among `photos`, most severe first.

    `probabilities` is P(narrower audience) per photo, from the job of `prepare_exposure_estimate(photos)`.
    A finding violates a rule or an exclusion, or reaches `min_probability`. If that is None, a default
    applies, and the shortlist is added.
    """
    account, levels = photos.context.account, _compute_exposure_levels(photos)
    approved_indices = find_approved_indices(photos)
    violations = Violations(photos)
    for index in approved_indices.tolist():
        violations.remove_accepted(index)
    breaks_rule, admits_excluded = violations.get_masks()
    approved_indices = approved_indices[~(breaks_rule | admits_excluded)[approved_indices]]

    is_unrestricted = levels == REACHES.index("public")
    indices = find_formerly_public_indices(photos)
    is_unrestricted[indices] |= levels[indices] == REACHES.index("friends")
    is_exposed = photos.feature_index.get_image_sensitivities(photos.rows)[1] & is_unrestricted
    probabilities = np.maximum(probabilities, _CONFIDENTIAL_PROBABILITY * is_exposed)
    is_anomaly = np.zeros(len(levels), bool)
    if min_probability is None:
        min_probability = _DEFAULT_MIN_PROBABILITY
        is_open = ~np.isin(np.arange(len(levels)), approved_indices)
        is_anomaly = _select_shortlist(photos, levels, probabilities, is_open)
    is_anomaly |= (probabilities >= min_probability) & (levels > 0)
    probabilities, has_approved_duplicate = discount_by_approvals(
        photos, levels, probabilities, approved_indices, min_probability
    )
    # An approval reorders similar photos. It removes only non-sensitive ones with no other term.
    is_anomaly &= ~(has_approved_duplicate & ~photos.sensitive & (probabilities < min_probability))
    is_anomaly[approved_indices] = False
    probabilities[breaks_rule] = 1
    indices = np.flatnonzero(is_anomaly | breaks_rule | admits_excluded)
    scores = probabilities + _RULE_SEVERITY * breaks_rule + _EXCLUSION_SEVERITY * admits_excluded
    severities = scores * _SEVERITY_WEIGHTS[levels]
    findings = []
    for index in indices[np.argsort(-severities[indices], kind="stable")][:limit].tolist():
        reasons = violations.get_reasons(index)
        if is_unusual := bool(is_anomaly[index] and not breaks_rule[index]):
            reasons.append(explain_anomaly(photos, levels, index))
        summary = to_photo_summary(photos.get_photo(index), account)
        probability, reason = float(probabilities[index]), join_sentences(*reasons)
        findings.append(AuditFinding(summary, probability, bool(breaks_rule[index]), reason, is_unusual))
    return AuditResponse(
        True, findings, len(indices), len(photos.rows), len(approved_indices), photos.describe_coverage()
    )
