"""Finds the posted photos that violate a topic rule or admit an excluded person."""

from collections.abc import Iterator
from dataclasses import dataclass
from hashlib import blake2b

import numpy as np

from whosees.errors import BadInputError
from whosees.estimators.audiences.photo_batch import Bools
from whosees.i18n import create_text, join_sentences
from whosees.policy.audience import Audience, get_subject_id, get_subject_kind
from whosees.policy.expressions import parse_expression
from whosees.policy.labels import format_audience, format_subjects
from whosees.policy.membership import MembershipIndex
from whosees.recommenders.audiences.formatting import get_topic_label
from whosees.recommenders.audiences.rules import describe_unknown_names
from whosees.recommenders.exclusions import get_exclusions
from whosees.recommenders.exposure.labeled_photos import LabeledPhotos
from whosees.recommenders.exposure.photos import classify_reach, get_all_friends_subjects
from whosees.text.lexicon import TOPIC_CERTAIN_THRESHOLD


@dataclass(frozen=True)
class RuleViolation:
    """`mask` flags the photos of a `LabeledPhotos` that violate the rule with this `digest`."""

    digest: str
    mask: Bools
    reason: str


@dataclass(frozen=True)
class ExclusionViolation:
    """`mask` flags the photos of a `LabeledPhotos` that admit the excluded `subject`."""

    digest: str
    mask: Bools
    subject: str


class Violations:
    """The violations among `photos`. Every `index` is an index into `photos.rows`."""

    def __init__(self, photos: LabeledPhotos) -> None:
        self._photos = photos
        self._rules = list(_find_rule_violations(photos))
        self._exclusions = list(_find_exclusion_violations(photos))
        self._all: list[RuleViolation | ExclusionViolation] = [*self._rules, *self._exclusions]

    def get_digests(self, index: int) -> list[str]:
        """Return the digests of the violations of the photo at `index`, for `Photo.accepted_findings`."""
        return [violation.digest for violation in self._all if violation.mask[index]]

    def remove_accepted(self, index: int) -> None:
        """Remove the violations in `accepted_findings` from the photo at `index`."""
        accepted_digests = set(self._photos.get_photo(index).accepted_findings or ())
        for violation in self._all:
            if violation.digest in accepted_digests:
                violation.mask[index] = False

    def get_masks(self) -> tuple[Bools, Bools]:
        """Return the masks of the photos that violate a rule, and of those that admit an excluded person."""
        empty = np.zeros(len(self._photos.rows), bool)
        return (
            np.logical_or.reduce([empty, *(violation.mask for violation in self._rules)]),
            np.logical_or.reduce([empty, *(violation.mask for violation in self._exclusions)]),
        )

    def get_reasons(self, index: int) -> list[str]:
        """Return the sentences that explain the violations of the photo at `index`."""
        reasons = [violation.reason for violation in self._rules if violation.mask[index]]
        if subjects := [violation.subject for violation in self._exclusions if violation.mask[index]]:
            excluded_names = format_subjects(subjects, self._photos.context.account)
            reasons.append(create_text("audit_excluded_viewer", names=excluded_names))
        return reasons


def _compute_digest(*parts: str) -> str:
    return blake2b(repr(parts).encode(), digest_size=8).hexdigest()


def _find_rule_violations(photos: LabeledPhotos) -> Iterator[RuleViolation]:
    """Yield, for each `view` rule, the photos certainly in its topic that admit someone it does not."""
    context = photos.context
    membership, all_friends_subjects = context.membership, get_all_friends_subjects(context.account)
    for name, topic in context.lexicon.user_topics.items():
        if (expression := topic.rules.get("view")) is None:
            continue
        try:
            unmapped_names = context.relationships.resolve_expression(expression).unknown_names
        except BadInputError:
            continue
        mapped = context.relationships.resolve_mapped(expression)
        allowed = membership.get_admitted(mapped)
        # A rule whose names are all unmapped says only that the photo is not for all friends.
        is_unmapped = set(parse_expression(expression).names) <= set(unmapped_names)
        in_topic = (
            photos.feature_index.topics[photos.rows, context.lexicon.topic_names.index(name)]
            >= TOPIC_CERTAIN_THRESHOLD
        )
        audiences, audience_indices = photos.effective_audiences
        violating_indices = []
        for index in np.unique(audience_indices[in_topic]).tolist():
            audience = audiences[index]
            if is_unmapped:
                is_violation = classify_reach(audience, all_friends_subjects) in ("friends", "public")
            else:
                is_violation = bool(membership.get_admitted(audience) & ~allowed)
                # An unmapped name after `except` still excludes someone.
                is_violation |= bool(unmapped_names) and audience.is_public and not audience.deny
            if is_violation:
                violating_indices.append(index)
        label = get_topic_label(name)
        if is_unmapped:
            reason = create_text("audit_rule_unmapped", topic=label)
        else:
            reason = create_text("audit_rule", topic=label, audience=format_audience(mapped, context.account))
        if unmapped_names:
            reason = join_sentences(reason, describe_unknown_names(label, unmapped_names))
        mask = in_topic & np.isin(audience_indices, violating_indices)
        yield RuleViolation(_compute_digest("rule", name, expression), mask, reason)


def _find_exclusion_violations(photos: LabeledPhotos) -> Iterator[ExclusionViolation]:
    """Yield, for each excluded person, the photos that admit them.

    Public photos do not count for an exclusion with `allows_public`.
    """
    membership, exclusions = photos.context.membership, get_exclusions(photos.context.account)
    excluded = membership.to_bitset(
        get_subject_id(subject) for subject in exclusions if get_subject_kind(subject) == "person"
    )
    if not excluded or not len(photos.rows):
        return
    audiences, inverse = photos.effective_audiences
    # All bitsets come before any mask, since an unknown id lengthens the masks.
    all_friends_subjects = get_all_friends_subjects(photos.context.account)
    bitsets = [
        membership.get_admitted(audience)
        | _get_admitted_forgotten(audience, all_friends_subjects, membership)
        for audience in audiences
    ]
    columns = np.flatnonzero(membership.to_mask(excluded))
    admitted = np.array([membership.to_mask(bitset)[columns] for bitset in bitsets])
    is_public = np.array([audience.is_public for audience in audiences])
    for id_, admits in zip(membership.to_ids(excluded), admitted.T, strict=True):
        subject = f"person:{id_}"
        violates = admits & ~(is_public & exclusions[subject].allows_public)
        yield ExclusionViolation(_compute_digest("exclusion", subject), violates[inverse], subject)


def _get_admitted_forgotten(
    audience: Audience, all_friends_subjects: set[str], membership: MembershipIndex
) -> int:
    """Return the bitset of the forgotten friends whom `audience` admits because it admits all friends."""
    if audience.allow.isdisjoint(all_friends_subjects):
        return 0
    return membership.to_bitset(map(get_subject_id, sorted(membership.forgotten - audience.deny)))


def compute_violation_digests(photos: LabeledPhotos, photo_id: str) -> list[str]:
    """Return the digests of the current violations of the photo with `photo_id` among `photos`."""
    indices = photos.find_indices([photo_id])
    return Violations(photos).get_digests(int(indices[0])) if len(indices) else []
