"""APPGen's three methods. The paper allows one tag a photo; here the most sensitive tag decides."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np

from whosees.estimators.audiences.decision import exceeds_cost_threshold
from whosees.estimators.audiences.social import find_nearest_cards
from whosees.features.card_matrix import to_probability, to_sensitivity
from whosees.features.photo_features import PhotoQuery
from whosees.i18n import create_text
from whosees.policy.audience import EVERYONE, ONLY_ME, PUBLIC, Audience
from whosees.recommenders.audiences.context import DEFAULT_NEAREST_CARDS, SuggestionContext
from whosees.recommenders.audiences.estimate.result import Estimate
from whosees.recommenders.audiences.estimate.tag_clusters import fit_tag_clusters
from whosees.recommenders.audiences.features.history import get_history
from whosees.recommenders.audiences.formatting import get_topic_label, quote_term
from whosees.text.lexicon import TOPIC_LIKELY_THRESHOLD
from whosees.text.terms import create_term
from whosees_schema.access import Operation

# The minimum similarity at which a tag matches a topic's name, and a tag of a card.
_MIN_TOPIC_SIMILARITY, _MIN_TAG_SIMILARITY = 0.35, 0.6
# The number of terms that are classified. It bounds the time of a suggestion.
_MAX_TERM_COUNT = 100


class _TermEstimate(NamedTuple):
    restricted: float
    reason: str
    audience: Callable[[], Audience] | None = None  # if the sensitivity alone does not decide it


def estimate_by_topics(context: SuggestionContext, query: PhotoQuery, operation: Operation) -> Estimate:
    """Return `query`'s audience by static classification (section IV-A). Topic rules apply afterwards."""
    return _build_estimate(
        context, (_estimate_term_by_topic(context, query, index) for index in _select_term_indices(query))
    )


def estimate_by_clusters(context: SuggestionContext, query: PhotoQuery, operation: Operation) -> Estimate:
    """Return `query`'s audience by dynamic clustering (section IV-B), or by topics if no tags exist."""
    history = get_history(context, operation, query.photo.id)
    clustering = fit_tag_clusters(context, history)
    if not clustering.tags:
        return estimate_by_topics(context, query, operation)

    def estimate_term(index: int) -> _TermEstimate:
        term = query.terms[index]
        cluster = clustering.find_cluster(history.matrices.tags.index.get(term.key), term.words)
        probability, centre = (
            float(clustering.restricted[cluster]),
            clustering.spellings[clustering.get_centre(cluster)],
        )
        quoted_centre = quote_term(create_term(centre))
        reason = create_text(
            "method_cluster", term=quote_term(term), centre=quoted_centre, rating=_to_rating(probability)
        )
        return _TermEstimate(
            probability,
            reason,
            lambda: clustering.get_audience(cluster, history, not _can_be_public(context, probability)),
        )

    return _build_estimate(context, map(estimate_term, _select_term_indices(query)))


def estimate_by_cards(context: SuggestionContext, query: PhotoQuery, operation: Operation) -> Estimate:
    """Return `query`'s audience by social-group analysis (section III-B).

    A tag gets its rating from the most similar of the top k cards that has it, or else from their most
    similar tag, or else from static classification.
    """
    card_matrix = context.card_matrix
    probabilities = card_matrix.probabilities[
        find_nearest_cards(card_matrix.similarity, context.settings.nearest_cards or DEFAULT_NEAREST_CARDS)
    ]
    rated_columns = np.flatnonzero(~np.isnan(probabilities).all(axis=0)).tolist()
    words = [card_matrix.words[column] for column in rated_columns]
    dependencies = words, context.lexicon, context.settings.measure
    comparer = context.account.cache.get_or_compute(
        estimate_by_cards, dependencies, lambda: context.create_comparer(words)
    )

    def estimate_term(index: int) -> _TermEstimate | None:
        term, code = query.terms[index], "method_card_has_tag"
        column = card_matrix.tags.index.get(term.key)
        if column not in rated_columns:
            similarity = comparer.compute_similarity(term.words)
            if similarity.max(initial=0) < _MIN_TAG_SIMILARITY:
                return _estimate_term_by_topic(context, query, index)
            column, code = rated_columns[similarity.argmax()], "method_card_has_similar_tag"
        probability = float(probabilities[:, column][~np.isnan(probabilities[:, column])][0])
        return _TermEstimate(
            probability,
            create_text(code, term=quote_term(term), rating=_to_rating(probability)),
        )

    return _build_estimate(context, map(estimate_term, _select_term_indices(query)))


def _select_term_indices(query: PhotoQuery) -> list[int]:
    """Return the indices of the terms that have words, most sensitive first."""
    order = np.argsort(-query.term_features.sensitivity_offset, kind="stable").tolist()
    return [index for index in order if query.terms[index].words][:_MAX_TERM_COUNT]


def _estimate_term_by_topic(
    context: SuggestionContext, query: PhotoQuery, index: int
) -> _TermEstimate | None:
    """Classify the term at `index` by the topics' words, or else, as in the paper, by their names."""
    lexicon, term = context.lexicon, query.terms[index]
    scores = query.term_features.topics[index]
    if scores.max() < TOPIC_LIKELY_THRESHOLD:
        names = [create_term(name).words for name in lexicon.topic_names]
        dependencies = lexicon, context.settings.measure
        scores = context.account.cache.get_or_compute(
            _estimate_term_by_topic, dependencies, lambda: context.create_comparer(names)
        ).compute_similarity(term.words)
        if scores.max() < _MIN_TOPIC_SIMILARITY:
            return None
    topic = np.lexsort((lexicon.sensitivities, lexicon.is_rated, scores.round(2)))[-1]
    probability = float(to_probability(lexicon.sensitivities[topic]))
    return _TermEstimate(
        probability,
        create_text(
            "method_nearest_topic",
            term=quote_term(term),
            topic=get_topic_label(lexicon.topic_names[topic]),
            rating=_to_rating(probability),
        ),
    )


def _can_be_public(context: SuggestionContext, restricted_probability: float) -> bool:
    return exceeds_cost_threshold(1 - restricted_probability, context.paper_caution)


def _to_rating(probability: float) -> float:
    return round(to_sensitivity(probability), 1)


def _build_estimate(context: SuggestionContext, estimates: Iterable[_TermEstimate | None]) -> Estimate:
    """Return the photo's estimate from the most sensitive of its terms' `estimates`."""
    deciding_term = max(filter(None, estimates), key=lambda estimate: estimate.restricted, default=None)
    if deciding_term is None:
        reason = create_text("method_no_known_tag")
        return Estimate(ONLY_ME, {}, 0.5, [reason], unsure=True)
    if deciding_term.audience:
        best = deciding_term.audience()
    elif _can_be_public(context, deciding_term.restricted):
        best = EVERYONE
    else:
        best = context.relationships.get_default_audience(to_sensitivity(deciding_term.restricted))
    subjects = dict.fromkeys(sorted(best.allow), deciding_term.restricted) | {
        PUBLIC: 1 - deciding_term.restricted
    }
    return Estimate(best, subjects, deciding_term.restricted, [deciding_term.reason], unsure=False)
