"""The imported profile cards, as arrays."""

from collections.abc import Mapping, Sequence

import numpy as np

from whosees.estimators.audiences.photo_batch import Floats
from whosees.estimators.audiences.social import (
    compute_card_probabilities,
    compute_prior_offsets,
    compute_profile_similarity,
)
from whosees.features.incidence import Axis
from whosees.text.lexicon import TOPICS, Lexicon
from whosees.text.terms import create_term
from whosees_schema.settings import Card


def to_probability[Rating: (float, Floats)](sensitivity: Rating) -> Rating:
    """Map `sensitivity`, from 1 to 10, linearly to P(restricted)."""
    return (sensitivity - 1) / 9


def to_sensitivity(probability: float) -> float:
    """Map the `probability` of being restricted linearly to a sensitivity from 1 to 10."""
    return 1 + 9 * probability


class CardMatrix:
    """`probabilities` is (cards, tags), NaN where a card lacks the tag."""

    def __init__(self, cards: Mapping[str, Card], lexicon: Lexicon) -> None:
        self.names = list(cards)
        self.tags = Axis()
        ratings = [{create_term(tag): value for tag, value in card.tags.items()} for card in cards.values()]
        self.words = list({term.key: term.words for tags in ratings for term in tags}.values())
        columns = [[self.tags.add(term.key) for term in tags] for tags in ratings]
        self.probabilities = np.full((len(cards), len(self.tags)), np.nan, np.float32)
        for row, tags in enumerate(ratings):
            self.probabilities[row, columns[row]] = to_probability(np.array(list(tags.values())))

        profiles = [
            [card.topics.get(name, default) for name, default in TOPICS.items()] for card in cards.values()
        ]
        card_profiles = np.array(profiles).reshape(len(cards), len(TOPICS))
        self.similarity = compute_profile_similarity(lexicon.sensitivities[: len(TOPICS)], card_profiles)

    def compute_prior_offsets(self, keys: Sequence[str], prior: float) -> tuple[float, Floats]:
        """Return the cards' offset to the log-odds `prior` for the tags `keys`, and each card's deviation."""
        if not (columns := self.tags.get_known_indices(keys)):
            return 0, np.zeros(len(self.names))
        return compute_prior_offsets(
            compute_card_probabilities(self.probabilities[:, columns].astype(float)), self.similarity, prior
        )
