"""The audience that a restricted photo's terms and image suggest, regardless of the history."""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from whosees.estimators.audiences.photo_batch import Bools, Ints
from whosees.features.photo_features import PhotoQuery
from whosees.i18n import create_text
from whosees.policy.audience import ALL_FRIENDS, ONLY_ME, Audience, create_audience
from whosees.policy.relationships import ONLY_ME_SENSITIVITY
from whosees.recommenders.audiences.context import SuggestionContext
from whosees.recommenders.audiences.features.history import RECENT_USE_COUNT, History
from whosees.recommenders.audiences.formatting import find_topic_concept, get_topic_label, quote_term
from whosees.text.lexicon import NEUTRAL_SENSITIVITY, TOPIC_CERTAIN_THRESHOLD, TOPIC_LIKELY_THRESHOLD
from whosees.text.terms import create_term
from whosees_schema.settings import Relationship

# A tag selects a group if the cosine between it and the group's name is at least this.
_MIN_GROUP_NAME_COSINE = 0.75
# The sensitivity whose default audience is "Good Friends" and all closer relationships.
_CLOSE_SENSITIVITY = 7
_RELATIONSHIP_BY_TOPIC: dict[str, Relationship] = {
    "family": "Family",
    "business": "Colleagues",
    "schoolwork": "School Network",
}


class FallbackAudience(NamedTuple):
    audience: Audience
    weight: float  # mixture weight against the audiences of the history
    reason: str | None = None


def estimate_fallback_audience(
    context: SuggestionContext, query: PhotoQuery, history: History, term_uses: dict[int, Ints]
) -> FallbackAudience:
    """Return the fallback audience of `query` and its weight, denying whoever the user usually denies.

    `term_uses` is the result of `history.get_term_uses(query)`.
    """
    fallback = _estimate_from_terms(context, query, history, term_uses)
    latest = [
        history.audiences[audience_index]
        for audience_index in history.audience_indices[-RECENT_USE_COUNT:].tolist()
    ]
    shared = [audience for audience in latest if audience.allow and (audience.deny or not audience.is_public)]
    denied = Counter(subject for audience in shared for subject in audience.deny)
    usually_denied = (subject for subject, count in denied.items() if count >= len(shared) / 2)
    return fallback._replace(audience=create_audience(fallback.audience.allow, usually_denied))


def _estimate_from_terms(
    context: SuggestionContext, query: PhotoQuery, history: History, term_uses: dict[int, Ints]
) -> FallbackAudience:
    """Return the fallback audience for `query.terms` and its mixture weight.

    For a sensitive term, group name or relationship topic, the weight decays with the count of matching
    restricted photos, and the effect of `history`'s size is capped.
    """
    restricted_count, offsets = int(history.restricted.sum()), query.term_features.sensitivity_offset
    is_rated = (
        query.term_features.topics[:, context.lexicon.is_rated].max(axis=1, initial=0)
        >= TOPIC_LIKELY_THRESHOLD
    )
    restricted_use_counts = {
        index: int(history.restricted[indices].sum()) for index, indices in term_uses.items()
    }
    similar_count, history_penalty = (
        max(restricted_use_counts.values(), default=0),
        min(restricted_count / 60, 0.5),
    )

    if (
        len(offsets)
        and offsets.max() + NEUTRAL_SENSITIVITY >= ONLY_ME_SENSITIVITY
        and not is_rated[offsets.argmax()]
    ):
        return FallbackAudience(
            ONLY_ME, 1 / (1 + 2 * restricted_use_counts.get(int(offsets.argmax()), 0) + history_penalty)
        )
    is_never_public = query.term_features.is_never_public & ~is_rated
    confidential = max(
        (visible.sensitivity for visible in query.concepts if visible.is_confidential), default=0
    )
    if confidential > offsets[is_never_public].max(initial=0) + NEUTRAL_SENSITIVITY:
        resembling_count = int(history.restricted[history.find_similar_indices(query)].sum())
        return FallbackAudience(
            context.relationships.get_default_audience(confidential),
            1 / (1 + 2 * resembling_count + history_penalty),
        )
    if is_never_public.any():
        index = int(np.where(is_never_public, offsets, -np.inf).argmax())
        return FallbackAudience(
            context.relationships.get_default_audience(float(offsets[index]) + NEUTRAL_SENSITIVITY),
            1 / (1 + 2 * restricted_use_counts.get(index, 0) + history_penalty),
        )
    # A term that names a group is no evidence that the group should see the photo, so it can only narrow.
    # A caption word selects no group at all: "don't tell my boss" mentions the people to keep out.
    is_tag = np.array([query_term.source == "tag" for query_term in query.terms], bool)
    if (match := _match_group_name(context, query, is_tag)) and _is_narrowing(context, history, [match[1]]):
        reason = create_text("reason_group_name", term=quote_term(query.terms[match[0]]))
        return FallbackAudience(
            create_audience([match[1]]), 1 / (1 + 2 * similar_count**2 + history_penalty), reason
        )
    for name, relationship in _RELATIONSHIP_BY_TOPIC.items():
        topic, groups = context.lexicon.topic_names.index(name), context.relationships.subjects[relationship]
        if query.topics[topic] < TOPIC_CERTAIN_THRESHOLD or not groups:
            continue
        scores = query.term_features.topics[:, topic]
        is_tagged, is_narrowing = (
            (scores[is_tag] >= TOPIC_CERTAIN_THRESHOLD).any(),
            _is_narrowing(context, history, groups),
        )
        # The family topic is sensitive, so it never falls back to the usual audience.
        if name == "family" or (is_tagged and is_narrowing):
            similar_count = max(similar_count, history.restricted[history.get_topic_mask(topic)].sum())
            if concept_name := find_topic_concept(query, topic):
                reason = create_text(
                    "reason_concept_topic", concept=concept_name, topic=get_topic_label(name)
                )
            else:
                reason = create_text(
                    "reason_term_topic",
                    term=quote_term(query.terms[scores.argmax()]),
                    topic=get_topic_label(name),
                )
            fallback = create_audience(groups) if is_tagged or is_narrowing else ONLY_ME
            return FallbackAudience(
                fallback, 1 / (1 + 2 * similar_count**2 + min(restricted_count / 5, 3)), reason
            )

    weight = 1 / (1 + 2 * restricted_count**2)
    ratings = [float(offset) + NEUTRAL_SENSITIVITY for offset in offsets[is_rated]] + [
        visible.sensitivity
        for visible in query.concepts
        if (visible.topics[context.lexicon.is_rated] >= TOPIC_CERTAIN_THRESHOLD).any()
    ]
    if ratings:
        return FallbackAudience(context.relationships.get_default_audience(max(ratings)), weight)
    if (context.settings.default_policy or {}).get("view") == "deny":
        return FallbackAudience(ONLY_ME, weight)
    close_audience = context.relationships.get_default_audience(_CLOSE_SENSITIVITY)
    if (
        close_audience.allow
        and "group" in context.site.allow
        and _is_too_sensitive_for_friends(context, query)
    ):
        return FallbackAudience(close_audience, weight)
    return FallbackAudience(ALL_FRIENDS, weight)


def _is_too_sensitive_for_friends(context: SuggestionContext, query: PhotoQuery) -> bool:
    """Return whether `query` is sensitive, and either about family or for a site where anyone can follow."""
    offsets = query.term_features.sensitivity_offset
    sensitivities = [
        *(offsets + NEUTRAL_SENSITIVITY).tolist(),
        *(visible.sensitivity for visible in query.concepts),
    ]
    is_about_family = query.topics[context.lexicon.topic_names.index("family")] >= TOPIC_LIKELY_THRESHOLD
    return max(sensitivities, default=0) >= _CLOSE_SENSITIVITY and bool(
        is_about_family or context.site.friends_open
    )


def _is_narrowing(context: SuggestionContext, history: History, groups: Iterable[str]) -> bool:
    """Return whether at least half of the latest restricted photos in `history` allow all of `groups`."""
    candidate = create_audience(groups)
    latest_indices = history.audience_indices[history.restricted][-RECENT_USE_COUNT:].tolist()
    allow_lists = (history.audiences[audience_index].allow for audience_index in latest_indices)
    admitting_count = sum(
        context.membership.is_subset(candidate, create_audience(allow)) for allow in allow_lists
    )
    return admitting_count >= len(latest_indices) / 2


def _match_group_name(context: SuggestionContext, query: PhotoQuery, is_tag: Bools) -> tuple[int, str] | None:
    """Return the index of a tag that is similar to a group's name, and that group's subject."""
    membership, embedder = context.membership, context.lexicon.model
    if not membership.groups or not query.terms:
        return None
    names = (
        "" if group.kept_out else create_term(group.name or "").words for group in membership.groups.values()
    )
    vectors = context.account.cache.get_or_compute(
        _match_group_name, (membership, embedder), lambda: embedder.embed_phrases(list(names))
    )
    cosines = query.term_features.vectors @ vectors.T * is_tag[:, None]
    index, group = divmod(int(np.argmax(cosines)), len(vectors))
    return (
        (index, list(membership.groups)[group]) if cosines[index, group] >= _MIN_GROUP_NAME_COSINE else None
    )
