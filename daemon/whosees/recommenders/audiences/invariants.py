"""The final stage of a suggestion. It runs after the estimate and the rules, and only ever removes viewers.

1. Excluded people stay excluded.
2. A rule speaks for its own topic: it admits nobody whom the rest of the evidence keeps out.
3. No evidence is not harmless, and a user who never posts in public is not told to.
4. An audience wider than the current one needs the user's own history or rule.
5. A batch is as sensitive as its most sensitive photo.

Narrowing to the site's controls follows, in `narrowing.py`.
"""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import reduce
from itertools import chain
from typing import NamedTuple

import msgspec
import numpy as np
from scipy.special import expit

from whosees.estimators.audiences.photo_batch import Ints
from whosees.features.card_matrix import to_probability
from whosees.i18n import create_text, join_sentences
from whosees.policy.audience import EVERYONE, ONLY_ME, Audience
from whosees.policy.labels import format_audience
from whosees.policy.narrowing import intersect_audiences, is_wider
from whosees.policy.relationships import ONLY_ME_SENSITIVITY
from whosees.recommenders.audiences.decision import Decision
from whosees.recommenders.audiences.estimate import auto
from whosees.recommenders.audiences.estimate.fallback import estimate_fallback_audience
from whosees.recommenders.audiences.estimate.result import Estimate
from whosees.recommenders.audiences.features.evidence import Evidence
from whosees.recommenders.audiences.features.history import RECENT_USE_COUNT, History
from whosees.recommenders.audiences.formatting import (
    build_term_qualifier,
    explain_exclusions,
    explain_unreadable,
    quote_term,
)
from whosees.recommenders.audiences.rules import RuleResult
from whosees.recommenders.audiences.sensitive_content import HIGH_SENSITIVITY, list_sensitive_content
from whosees.recommenders.exclusions import remove_excluded
from whosees.text.lexicon import NEUTRAL_SENSITIVITY, TOPIC_CERTAIN_THRESHOLD
from whosees.text.terms import create_term

# The constants are set by hand, not tuned on data.
# The number of photos from which their audiences show a habit.
_MIN_HABIT_PHOTO_COUNT = 5
# A user whose latest photos, this many, are all restricted has stopped posting in public.
_RECENT_PHOTO_COUNT = 100
# The share of public photos, overall and of late, from which a user posts nearly everything in public.
_MIN_PUBLIC_HABIT_SHARE = 0.9
# A term's history is steady if it has this many photos, and this share of them agree.
_MIN_STEADY_PHOTO_COUNT, _MIN_STEADY_SHARE = 3, 0.8
# A shorter run of restricted photos is steady if its probability at the user's base rate is below this.
_MAX_COINCIDENCE_PROBABILITY = 0.02
# A topic rated this high has a floor, in which the rating weighs as much as this many photos.
_MIN_HIGH_RATING, _RATING_PSEUDOCOUNT = 7, 8
# From this sensitivity on, a term outside a rule's topic limits the rule.
_MIN_LIMITING_SENSITIVITY = 5
# Floors under the probability that a photo is restricted.
_NEVER_PUBLIC_FLOOR, _MAX_FLOOR = 0.9, 0.99
# The floor of an unreadable photo is this far above the probability at which a photo may be public.
_UNREADABLE_MARGIN = 0.005
# The photos that make a precedent. One can share a term or a look by accident.
_MIN_PRECEDENT_COUNT = 2
# From this sensitivity on, a term needs a precedent of its own. A concept does from HIGH_SENSITIVITY.
_MIN_SENSITIVE_TERM = 7


class _Floor(NamedTuple):
    """A lower bound on the probability that a photo is restricted."""

    probability: float
    reason: str = ""


def enforce_invariants(decision: Decision, current: Audience | None, is_auto: bool) -> Decision:
    """Return `decision` for the site's primary operation, limited by invariants 1 to 4.

    `current` is the audience that the site's control shows, if known. Unless `is_auto`, the user asked for a
    paper's method, whose estimate is limited only by exclusions.
    """
    if is_auto:
        decision = _apply_floors(decision)
    decision = _limit_rule_to_topic(decision, lambda evidence: _estimate_with_floors(evidence).audience)
    if is_auto:
        decision = _limit_only_me_content(_limit_public_rule(decision))
    decision = _remove_excluded_people(decision)
    return _limit_to_current(decision, current) if is_auto and current is not None else decision


def enforce_secondary_invariants(decision: Decision) -> Decision:
    """Return `decision` for a secondary operation, limited by invariants 1 and 2.

    It inherits the others, since `AudienceOptionBuilder` intersects it with the viewers.
    """

    def estimate_audience(evidence: Evidence) -> Audience:
        if not evidence.term_uses and not len(evidence.similar_indices):
            return EVERYONE
        return auto.estimate_secondary_audience(evidence.context, evidence.query, evidence.operation)

    return _remove_excluded_people(_limit_rule_to_topic(decision, estimate_audience))


# Invariant 1


def _remove_excluded_people(decision: Decision) -> Decision:
    account, intended = decision.evidence.context.account, decision.audience
    remaining = remove_excluded(intended, account)
    removed_subjects = (intended.allow - remaining.allow) | (remaining.deny - intended.deny)
    return decision.limit_to(remaining, explain_exclusions(removed_subjects, account))


# Invariant 2


def _limit_rule_to_topic(decision: Decision, estimate_audience: Callable[[Evidence], Audience]) -> Decision:
    """`estimate_audience` returns the audience that some evidence would get without any rule."""
    if decision.rule is None:
        return decision
    membership = decision.evidence.context.membership
    if not decision.rule.covered_topics:
        limited = intersect_audiences(decision.audience, decision.estimate.audience, membership)
        return decision.limit_to(limited, create_text("limit_near_topic"))
    remaining = _remove_topics(decision.evidence, decision.rule.covered_topics)
    image_limits = _get_image_limits(decision.evidence, decision.rule, estimate_audience)
    for limit, reason in chain(_get_limits(remaining, estimate_audience), image_limits):
        decision = decision.limit_to(intersect_audiences(decision.audience, limit, membership), reason)
    return decision


def _remove_topics(evidence: Evidence, topic_indices: list[int]) -> Evidence:
    """Return `evidence` without its image, the terms in those topics, and the words of their phrases."""
    lexicon, query = evidence.context.lexicon, evidence.query
    topic_names = [lexicon.topic_names[index] for index in topic_indices]
    phrases = {
        create_term(phrase).words
        for name in topic_names
        for phrase in (name, *lexicon.user_topics[name].words)
    }
    phrase_words = {word for term in query.terms if term.words in phrases for word in term.words.split()}
    scores = query.term_features.topics[:, topic_indices].max(axis=1)
    remaining = [
        term
        for term, score in zip(query.terms, scores, strict=True)
        if score < TOPIC_CERTAIN_THRESHOLD and not (term.source == "text" and term.words in phrase_words)
    ]
    photo = msgspec.structs.replace(query.photo, embedding=None)
    return replace(evidence, query=evidence.history.feature_index.build_query(photo, remaining))


def _get_limits(
    evidence: Evidence, estimate_audience: Callable[[Evidence], Audience]
) -> Iterator[tuple[Audience, str]]:
    """Yield each upper bound from `evidence` on the audience, with its reason. A habit alone gives none."""
    context, query, history = evidence.context, evidence.query, evidence.history
    narrowed_terms = []
    for index, uses in evidence.term_uses.items():
        counts = _count_audiences(history, uses)
        if (usual_audience := _find_steady_audience(counts)) is not None:
            description = build_term_qualifier(evidence, index)
            label = format_audience(usual_audience, context.account)
            yield (
                usual_audience,
                create_text("limit_term_habit", qualifier=description, audience=label),
            )
        if set(counts) != {EVERYONE}:
            narrowed_terms.append(index)

    offsets = query.term_features.sensitivity_offset
    if offsets.max(initial=0) + NEUTRAL_SENSITIVITY >= _MIN_LIMITING_SENSITIVITY:
        reason = create_text("limit_sensitive_term", term=quote_term(query.terms[offsets.argmax()]))
    elif narrowed_terms:
        reason = create_text(
            "limit_restricted_term", qualifier=build_term_qualifier(evidence, narrowed_terms[0])
        )
    elif fallback_reason := estimate_fallback_audience(context, query, history, evidence.term_uses).reason:
        reason = join_sentences(fallback_reason, create_text("limit_rule_narrows"))
    else:
        return
    yield estimate_audience(evidence), reason


def _get_image_limits(
    evidence: Evidence, rule: RuleResult, estimate_audience: Callable[[Evidence], Audience]
) -> Iterator[tuple[Audience, str]]:
    """Yield each upper bound on `rule`'s audience from what the image shows besides the rule's topics."""
    query, history, topics = evidence.query, evidence.history, rule.covered_topics
    if query.image is None:
        return
    similar = evidence.similar_indices
    in_topic = history.feature_index.topics[history.rows[similar]][:, topics] >= TOPIC_CERTAIN_THRESHOLD
    counts = _count_audiences(history, similar[~in_topic.any(axis=1)])
    if (usual_audience := _find_steady_audience(counts)) is not None:
        label = format_audience(usual_audience, evidence.context.account)
        yield usual_audience, create_text("limit_image_habit", audience=label)

    # A photo of a child also shows a person. So a concept limits the rule only if it is the more sensitive.
    covered = [
        visible for visible in query.concepts if visible.topics[topics].max() >= TOPIC_CERTAIN_THRESHOLD
    ]
    is_covered_term = query.term_features.topics[:, topics].max(axis=1) >= TOPIC_CERTAIN_THRESHOLD
    covered_sensitivity = max(
        _MIN_LIMITING_SENSITIVITY,
        query.term_features.sensitivity_offset[is_covered_term].max(initial=0) + NEUTRAL_SENSITIVITY,
        *(visible.sensitivity for visible in covered),
    )
    limiting = [
        visible.concept
        for visible in query.concepts
        if visible.topics[topics].max() < TOPIC_CERTAIN_THRESHOLD
        and (
            visible.sensitivity > covered_sensitivity
            or visible.is_confidential
            or visible.concept.flag == "children"
        )
    ]
    if limiting:
        reason = create_text("limit_concept", concept=limiting[0].name)
    elif rule.audience.is_public and not covered and query.image.log_odds >= 0:
        reason = create_text("limit_private_look")
    else:
        return
    yield (
        estimate_audience(replace(evidence, query=history.feature_index.build_query(query.photo, []))),
        reason,
    )


def _find_steady_audience(counts: Counter[Audience]) -> Audience | None:
    min_count = max(_MIN_STEADY_PHOTO_COUNT, _MIN_STEADY_SHARE * counts.total())
    return next((audience for audience, count in counts.items() if count >= min_count), None)


def _count_audiences(history: History, photo_indices: Ints) -> Counter[Audience]:
    return Counter(
        history.audiences[audience_index]
        for audience_index in history.audience_indices[photo_indices].tolist()
    )


# Invariant 3, and evidence that a habit of posting in public must not outweigh


def _apply_floors(decision: Decision) -> Decision:
    """Repeat the estimate with the highest floor, if that is above its probability of being restricted."""
    evidence = decision.evidence
    floor = max([_Floor(0), *_get_missing_evidence_floors(evidence), *_get_sensitivity_floors(evidence)])
    if floor.probability <= decision.estimate.restricted_probability:
        return decision
    estimate = decision.estimate.apply_floor(min(floor.probability, _MAX_FLOOR))
    if floor.reason and decision.estimate.audience.is_public and not estimate.audience.is_public:
        estimate = replace(estimate, reasons=[floor.reason])
    return replace(decision, estimate=estimate, audience=(decision.rule or estimate).audience)


def _estimate_with_floors(evidence: Evidence) -> Estimate:
    """Return `auto`'s estimate for part of a photo's evidence, which need not be readable by itself."""
    floor = max([_Floor(0), *_get_sensitivity_floors(evidence)])
    min_restricted = min(floor.probability, _MAX_FLOOR)
    return auto.estimate_audience(evidence.context, evidence.query, evidence.operation, min_restricted)


def _limit_public_rule(decision: Decision) -> Decision:
    """A rule replaces the estimate, and so bypasses its floors. Those of invariant 3 bind a rule too."""
    if decision.rule is None or not decision.audience.is_public:
        return decision
    membership = decision.evidence.context.membership
    for floor in _get_missing_evidence_floors(decision.evidence):
        limited = intersect_audiences(decision.audience, decision.estimate.audience, membership)
        decision = decision.limit_to(limited, floor.reason)
    return decision


def _limit_only_me_content(decision: Decision) -> Decision:
    """Limit content of the highest sensitivity to what a rule, or earlier photos of that content, allow."""
    evidence, covered_topics = decision.evidence, decision.rule.covered_topics if decision.rule else []
    membership = evidence.context.membership
    for content in list_sensitive_content(evidence, ONLY_ME_SENSITIVITY, ONLY_ME_SENSITIVITY):
        if (content.topics[covered_topics] >= TOPIC_CERTAIN_THRESHOLD).any():
            continue
        past_audiences = (
            audience for audience, _ in _count_audiences(evidence.history, content.uses).most_common()
        )
        narrowed = (intersect_audiences(decision.audience, past, membership) for past in past_audiences)
        precedented = (
            audience
            for audience in chain([decision.audience], narrowed)
            if _count_admitting_photos(evidence, content.uses, audience) >= _MIN_PRECEDENT_COUNT
        )
        code = "limit_private_concept" if content.is_concept else "limit_private_term"
        reason = create_text(code, content=content.name)
        decision = decision.limit_to(next(precedented, ONLY_ME), reason)
    return decision


def _get_missing_evidence_floors(evidence: Evidence) -> Iterator[_Floor]:
    restricted = evidence.history.restricted
    has_habit = len(restricted) >= _MIN_HABIT_PHOTO_COUNT
    if has_habit and (recent := restricted[-_RECENT_PHOTO_COUNT:]).all():
        yield _Floor(_NEVER_PUBLIC_FLOOR, create_text("limit_never_public", count=len(recent)))
    posts_publicly = has_habit and all(
        (~photos).mean() >= _MIN_PUBLIC_HABIT_SHARE for photos in (restricted, restricted[-RECENT_USE_COUNT:])
    )
    if not posts_publicly and not evidence.is_readable:
        public_threshold = 1 / (1 + evidence.context.caution)
        yield _Floor(public_threshold + _UNREADABLE_MARGIN, explain_unreadable(evidence))


def _get_sensitivity_floors(evidence: Evidence) -> Iterator[_Floor]:
    query, history, lexicon = evidence.query, evidence.history, evidence.context.lexicon

    # A term, or a kind of image, that the user steadily restricts.
    base_rate = np.count_nonzero(history.restricted) / max(len(history), 1)
    for uses in (history.restricted[indices] for indices in _list_related_photos(evidence)):
        is_significant = (
            len(uses) >= _MIN_STEADY_PHOTO_COUNT or base_rate ** len(uses) < _MAX_COINCIDENCE_PROBABILITY
        )
        if is_significant and uses[-_MIN_STEADY_PHOTO_COUNT:].all() and uses.mean() >= _MIN_STEADY_SHARE:
            yield _Floor(float(uses.sum() / (len(uses) + 2)))

    # A word for nudity, illness, money or identity papers, whatever the history.
    for index in np.flatnonzero(query.term_features.is_never_public)[:1].tolist():
        yield _Floor(
            _NEVER_PUBLIC_FLOOR, create_text("reason_term_private", term=quote_term(query.terms[index]))
        )

    # Any other term of the highest sensitivity, until the user has shown it in public.
    for index in np.flatnonzero(
        query.term_features.sensitivity_offset + NEUTRAL_SENSITIVITY >= ONLY_ME_SENSITIVITY
    ).tolist():
        uses = history.restricted[evidence.term_uses.get(index, [])]
        yield _Floor(float((expit(query.item.prior[0]).clip(0.5) + uses.sum()) / (len(uses) + 1)))

    # Nudity, a document or a card. Below the highest sensitivity, similar public photos outweigh the floor.
    for visible in (visible for visible in query.concepts if visible.is_confidential):
        uses = history.restricted[
            evidence.similar_indices if visible.sensitivity < ONLY_ME_SENSITIVITY else []
        ]
        yield _Floor(float((_NEVER_PUBLIC_FLOOR + uses.sum()) / (len(uses) + 1)))

    # A topic that the user rated high, until many of its photos say otherwise.
    is_rated_high = lexicon.is_rated & (lexicon.sensitivities >= _MIN_HIGH_RATING)
    for topic in np.flatnonzero(is_rated_high & (query.topics >= TOPIC_CERTAIN_THRESHOLD)).tolist():
        uses = history.restricted[history.get_topic_mask(topic)]
        prior_count = to_probability(float(lexicon.sensitivities[topic])) * _RATING_PSEUDOCOUNT
        yield _Floor(float((prior_count + uses.sum()) / (len(uses) + _RATING_PSEUDOCOUNT)))


def _list_related_photos(evidence: Evidence) -> list[Ints]:
    """Return indices in the history: the latest photos of each known term, and those with a similar image."""
    similar = evidence.similar_indices
    return [*evidence.term_uses.values(), *([similar] if len(similar) >= _MIN_PRECEDENT_COUNT else [])]


# Invariant 4


def _limit_to_current(decision: Decision, current: Audience) -> Decision:
    membership = decision.evidence.context.membership
    is_from_rule = decision.rule is not None and bool(decision.rule.covered_topics)
    if is_from_rule or not is_wider(decision.audience, current, membership) or _has_precedent(decision):
        return decision
    reason = create_text("limit_current")
    return decision.limit_to(intersect_audiences(decision.audience, current, membership), reason)


def _has_precedent(decision: Decision) -> bool:
    """Whether related or recent photos reached the audience, and so did those with each sensitive content."""
    evidence = decision.evidence

    def is_precedent(uses: Ints) -> bool:
        match_count = _count_admitting_photos(evidence, uses, decision.audience)
        return match_count >= _MIN_PRECEDENT_COUNT and match_count > len(uses) / 2

    if sensitive_content := list_sensitive_content(evidence, _MIN_SENSITIVE_TERM, HIGH_SENSITIVITY):
        return all(is_precedent(content.uses) for content in sensitive_content)
    related_photos = _list_related_photos(evidence)
    if len(evidence.history) >= _MIN_HABIT_PHOTO_COUNT:
        related_photos.append(np.arange(len(evidence.history))[-RECENT_USE_COUNT:])
    return any(map(is_precedent, related_photos))


def _count_admitting_photos(evidence: Evidence, uses: Ints, audience: Audience) -> int:
    """Return how many of the photos at `uses` of the history reached all of `audience`."""
    counts, membership = _count_audiences(evidence.history, uses), evidence.context.membership
    return sum(count for past, count in counts.items() if not is_wider(audience, past, membership))


# Invariant 5


def intersect_decisions(decisions: Sequence[Decision]) -> Audience:
    """Return those whom all of `decisions` admit. `decisions` is not empty."""
    membership = decisions[0].evidence.context.membership
    audiences = dict.fromkeys(decision.audience for decision in decisions)
    return reduce(lambda first, second: intersect_audiences(first, second, membership), audiences)


def merge_batch(decisions: Sequence[Decision]) -> tuple[int, Decision]:
    """Return the index of the most sensitive of `decisions`, and that decision limited by all the others."""
    membership, intersection = decisions[0].evidence.context.membership, intersect_decisions(decisions)

    def get_rank(index: int) -> tuple[bool, float]:
        decision = decisions[index]
        return membership.is_subset(decision.audience, intersection), decision.restricted_probability

    deciding_index = max(range(len(decisions)), key=get_rank)
    reason = create_text("limit_batch")
    return deciding_index, decisions[deciding_index].limit_to(intersection, reason)
