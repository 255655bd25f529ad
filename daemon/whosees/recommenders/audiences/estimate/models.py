"""Fits the estimators of `auto` to a history.

The estimators stay in the account's cache across histories, so each fit processes only what changed.
"""

from dataclasses import dataclass
from functools import partial

import numpy as np

from whosees.estimators.audiences.conditional_logit import AudienceRanker
from whosees.estimators.audiences.photo_batch import Bools, Ints
from whosees.estimators.audiences.restriction import PriorOffsets, RestrictionClassifier
from whosees.features.photo_features import PhotoQuery
from whosees.policy.audience import EVERYONE, Audience
from whosees.recommenders.audiences.context import SuggestionContext
from whosees.recommenders.audiences.features.history import History

# The secondary ranker's label for "the same audience as for viewing". Other labels are audience index + 1.
_SAME_AS_VIEW = 0


@dataclass(frozen=True)
class PrimaryModels:
    """The fitted estimators of a primary operation. Public audiences differ only in their `deny`."""

    classifier: RestrictionClassifier
    restricted_ranker: AudienceRanker
    public_ranker: AudienceRanker


def fit_primary_models(context: SuggestionContext, history: History) -> PrimaryModels:
    """Return the estimators fitted to `history`. Repeating the call with the same `history` fits nothing."""
    cache, feature_index = context.account.cache, history.feature_index

    def fit_models() -> PrimaryModels:
        classifier = cache.get_or_compute(
            (RestrictionClassifier, history.operation), feature_index, RestrictionClassifier
        )
        compute_offsets = partial(_compute_history_offsets, context, history)
        classifier.partial_fit(
            feature_index.items, history.rows, history.restricted, history.versions, compute_offsets
        )
        return PrimaryModels(
            classifier,
            _fit_ranker(context, history, "restricted", history.restricted, history.audience_indices),
            _fit_ranker(context, history, "public", ~history.restricted, history.audience_indices),
        )

    return cache.get_or_compute((fit_primary_models, history.operation), history, fit_models)


def fit_secondary_ranker(context: SuggestionContext, history: History) -> AudienceRanker:
    """Return the ranker fitted to `history` of a secondary operation, for `predict_secondary_audiences`."""

    def fit_ranker() -> AudienceRanker:
        view_indices = history.matrices.get_audience_indices("view")[history.rows]
        indices = history.audience_indices
        labels = np.where(indices == view_indices, _SAME_AS_VIEW, indices + 1)
        return _fit_ranker(context, history, "secondary", np.ones(len(history), bool), labels)

    return context.account.cache.get_or_compute(
        (fit_secondary_ranker, history.operation), history, fit_ranker
    )


def predict_restricted(
    classifier: RestrictionClassifier, context: SuggestionContext, query: PhotoQuery
) -> float:
    """Return the probability that `query` is not public, given the cards and other accounts in `context`."""
    offset, deviations = context.card_matrix.compute_prior_offsets(
        [term.key for term in query.terms], query.item.prior[0]
    )
    offset += float(query.topics @ context.cross_account_offsets)
    return classifier.predict_proba(query.item, (np.array([offset]), deviations[None]))


def predict_secondary_audiences(
    ranker: AudienceRanker, history: History, query: PhotoQuery
) -> dict[Audience, float]:
    """Return the probability of each audience in `history` for `query`. EVERYONE means all viewers."""
    probabilities: dict[Audience, float] = {}
    for label, probability in zip(*ranker.predict_proba(query.item), strict=True):
        audience = EVERYONE if label == _SAME_AS_VIEW else history.audiences[label - 1]
        probabilities[audience] = probabilities.get(audience, 0) + probability
    return probabilities


def _fit_ranker(
    context: SuggestionContext, history: History, name: str, mask: Bools, labels: Ints
) -> AudienceRanker:
    ranker = context.account.cache.get_or_compute(
        (AudienceRanker, history.operation, name), history.feature_index, AudienceRanker
    )
    ranker.partial_fit(history.feature_index.items, history.rows[mask], labels[mask], history.versions[mask])
    return ranker


def _compute_history_offsets(context: SuggestionContext, history: History, rows: Ints) -> PriorOffsets:
    card_matrix, items, keys = context.card_matrix, history.feature_index.items, history.matrices.tags.names
    offsets = (history.feature_index.topics[rows] * context.cross_account_offsets).sum(axis=1)
    deviations = np.zeros((len(rows), len(card_matrix.names)))
    for index, row in enumerate(rows if card_matrix.names else ()):
        offset, deviations[index] = card_matrix.compute_prior_offsets(
            [keys[column] for column in items.get_term_columns(row)], items.prior[row]
        )
        offsets[index] += offset
    return offsets, deviations
