"""Explains a decision in sentences that the user can check against their own photos."""

from collections.abc import Iterator
from itertools import chain, islice
from typing import NamedTuple

import numpy as np

from whosees.estimators.audiences.photo_batch import Bools
from whosees.i18n import create_text
from whosees.policy.audience import Audience
from whosees.recommenders.audiences.decision import Decision
from whosees.recommenders.audiences.explanation.images import explain_content, explain_resemblance
from whosees.recommenders.audiences.explanation.outcomes import NOT_PUBLIC, Outcome, get_outcome
from whosees.recommenders.audiences.features.evidence import Evidence
from whosees.recommenders.audiences.features.history import RECENT_USE_COUNT
from whosees.recommenders.audiences.formatting import (
    build_term_qualifier,
    explain_unreadable,
    get_topic_label,
    quote_term,
)
from whosees.text.lexicon import NEUTRAL_SENSITIVITY, TOPIC_LIKELY_THRESHOLD

_MAX_REASON_COUNT = 3
# The smallest sensitivity offset, log-odds offset and photo cosine that are given as a reason. They affect
# only the wording, never the audience.
_MIN_SENSITIVITY_OFFSET, _MIN_LOG_ODDS_OFFSET, _MIN_COSINE = 1.5, 0.3, 0.5


class Explanation(NamedTuple):
    """`similar_photo_ids` are the photos that `reasons` say the image resembles, newest first."""

    reasons: list[str]
    similar_photo_ids: list[str]


class _EvidenceExplainer:
    """Names only this photo's terms and this account's audiences, so no other account's data shows."""

    def __init__(self, evidence: Evidence) -> None:
        self.evidence, self.context, self.query = evidence, evidence.context, evidence.query
        self.history, self.term_uses = evidence.history, evidence.term_uses

    def explain_audience(self, audience: Audience, fallback_reason: str | None) -> Explanation:
        """Return the reasons for `audience`: image, history, `fallback_reason`, and the priors."""
        history = self.history
        matches = history.audience_indices == history.matrices.get_audience_index(audience)
        outcome = get_outcome(audience, self.context.account)
        resemblance = explain_resemblance(self.evidence, matches, outcome)
        if not resemblance and not audience.is_public:
            resemblance = explain_resemblance(self.evidence, history.restricted, NOT_PUBLIC)
        resemblance_reason, photo_ids = resemblance or (None, [])
        history_reason = next(self._explain_by_history(matches, outcome), None)
        candidates = chain(
            [resemblance_reason, history_reason, fallback_reason], self._explain_by_priors(audience.is_public)
        )
        reasons = list(islice(filter(None, candidates), _MAX_REASON_COUNT))
        if not reasons and not audience.is_public:
            reasons = list(islice(self._explain_by_history(history.restricted, NOT_PUBLIC), 1))
        image = self.query.image
        if not reasons and (image is None or (image.log_odds < 0) != audience.is_public):
            reasons = self._explain_without_evidence(audience)
        content_reason = explain_content(self.query, audience.is_public)
        return Explanation([content_reason, *reasons] if content_reason else reasons, photo_ids)

    def _explain_without_evidence(self, audience: Audience) -> list[str]:
        if audience.is_public and (image := self.query.image) and image.log_odds >= 0:
            return [create_text("reason_habit_outweighs_image")]
        if audience.is_public and not self.evidence.is_readable:
            return [create_text("reason_public_habit")]
        if audience.is_public and self.evidence.unreadable_terms.any():
            return [create_text("reason_known_words_harmless")]
        if audience.is_public:
            return [create_text("reason_harmless")]
        if not self.evidence.is_readable:
            return [explain_unreadable(self.evidence)]
        return [create_text("reason_no_evidence")]

    def _explain_by_priors(self, is_public: bool) -> Iterator[str]:
        yield from self._explain_by_topic(is_public)
        sign, query = -1 if is_public else 1, self.query
        offsets = sign * query.topics * self.context.cross_account_offsets
        if offsets.max() >= _MIN_LOG_ODDS_OFFSET:
            topic = get_topic_label(self.context.lexicon.topic_names[int(offsets.argmax())])
            yield create_text(
                "reason_open_elsewhere" if is_public else "reason_careful_elsewhere", topic=topic
            )
        if (
            sign * self.context.card_matrix.compute_prior_offsets([term.key for term in query.terms], -1)[0]
            >= _MIN_LOG_ODDS_OFFSET
        ):
            yield create_text("reason_cards_harmless" if is_public else "reason_cards_sensitive")

    def _explain_by_history(self, matches: Bools, outcome: Outcome) -> Iterator[str]:
        """Yield sentences by term, similar photos and habit. `matches` flags photos with the audience."""
        strength = {
            index: matches[indices].sum() / (len(indices) + 1) for index, indices in self.term_uses.items()
        }
        if strength and max(strength.values()) >= 0.5:
            index = max(strength, key=lambda index: strength[index])
            yield _format_match_count(
                matches[self.term_uses[index]], build_term_qualifier(self.evidence, index), outcome
            )
        latest = matches[-RECENT_USE_COUNT:]
        if len(matches) and latest.mean() < 0.8:
            items = self.history.feature_index.items
            cosines = items.compute_word_cosines(self.query.item.vectors[0])[self.history.rows]
            nearest = np.argpartition(-cosines, min(5, len(matches) - 1))[:5]
            agreeing = matches[nearest[cosines[nearest] >= _MIN_COSINE]]
            if agreeing.sum() > len(agreeing) / 2:
                yield outcome.create_reason("nearest", count=agreeing.sum(), total=len(agreeing))
        if len(matches) and (latest.mean() >= 0.5 or latest[-2:].all()):
            yield _format_match_count(latest, None, outcome)
        # One recent exception is enough to narrow a suggestion, since over-sharing costs more.
        for index, indices in self.term_uses.items():
            if matches[indices[-1]]:
                yield _format_match_count(
                    matches[indices[-1:]], build_term_qualifier(self.evidence, index), outcome
                )

    def _explain_by_topic(self, is_public: bool) -> Iterator[str]:
        term_features, lexicon = self.query.term_features, self.context.lexicon
        # The word pieces of an unknown word say nothing reliable about its harmlessness.
        offsets = (
            -term_features.sensitivity_offset * self.evidence.in_vocabulary
            if is_public
            else term_features.sensitivity_offset
        )
        if not len(offsets) or offsets.max() < _MIN_SENSITIVITY_OFFSET:
            return
        index = int(offsets.argmax())
        quoted_term, topic_scores = quote_term(self.query.terms[index]), term_features.topics[index]
        agrees = lexicon.is_rated & ((lexicon.sensitivities < NEUTRAL_SENSITIVITY) == is_public)
        if (topic_scores * agrees).max() >= TOPIC_LIKELY_THRESHOLD:
            topic = int((topic_scores * agrees).argmax())
            label, rating = get_topic_label(lexicon.topic_names[topic]), lexicon.sensitivities[topic]
            yield create_text("reason_rated_topic", term=quoted_term, topic=label, rating=rating)
        else:
            yield create_text("reason_term_public" if is_public else "reason_term_private", term=quoted_term)


def _format_match_count(matches: Bools, qualifier: str | None, outcome: Outcome) -> str:
    """Return a sentence that counts `matches`, the latest photos with `qualifier`, oldest first."""
    streak = len(matches) if matches.all() else int(matches[::-1].argmin())
    parameters = {"qualifier": qualifier} if qualifier else {}
    if streak >= min(int(matches.sum()), 5):
        return outcome.create_reason("term_all" if qualifier else "latest_all", count=streak, **parameters)
    return outcome.create_reason(
        "term_some" if qualifier else "latest_some", count=matches.sum(), total=len(matches), **parameters
    )


def explain_decision(decision: Decision, is_auto: bool) -> Explanation:
    """Return the reasons for `decision`'s rule, or else for its estimate, then those of each limit.

    A paper's method states its own reason. If `is_auto`, the reasons are derived from the evidence.
    """
    estimate, reasons = decision.estimate, (decision.rule or decision.estimate).reasons
    photo_ids: list[str] = []
    if is_auto and not decision.rule:
        explainer = _EvidenceExplainer(decision.evidence)
        evidence_reasons, photo_ids = explainer.explain_audience(estimate.audience, estimate.fallback_reason)
        reasons = list(dict.fromkeys([*reasons, *evidence_reasons]))
    return Explanation([*reasons, *decision.limit_reasons], photo_ids)
