"""Builds the profile card that the user gives to a friend."""

from collections.abc import Iterable

import numpy as np

from whosees.errors import BadInputError
from whosees.features.card_matrix import to_sensitivity
from whosees.i18n import create_text
from whosees.recommenders.audiences.context import SuggestionContext
from whosees.recommenders.audiences.features.history import get_history
from whosees.text.lexicon import NEUTRAL_SENSITIVITY, TOPICS, Lexicon
from whosees.text.terms import create_term
from whosees_schema.settings import Card


def build_card(tags: Iterable[str], lexicon: Lexicon, contexts: Iterable[SuggestionContext]) -> Card:
    """Return a card that rates `tags` by the photos in `contexts`, and unused tags by `lexicon`.

    User-defined topics are omitted, since their names can be anything. Raises BadInputError if a tag is a
    friend's name.
    """
    terms = list({term.key: term for term in map(create_term, tags) if term.key}.values())
    counts = np.zeros((2, len(terms)))  # photos with each term: all, and restricted
    for context in contexts:
        history = get_history(context)
        friend_keys = {create_term(friend.name).key for friend in context.account.friends if friend.name}
        if name := next((term.display_text for term in terms if term.key in friend_keys), None):
            raise BadInputError("name_on_card", create_text("profile_card_has_name", name=name))
        account_counts = np.array([history.item_tag.sum(axis=0), history.restricted @ history.item_tag])
        for index, term in enumerate(terms):
            if (column := history.matrices.tags.index.get(term.key)) is not None:
                counts[:, index] += account_counts[:, column]
    priors = lexicon.extract_features([term.words for term in terms]).sensitivity_offset + NEUTRAL_SENSITIVITY
    ratings = {
        term.display_text: round(float(to_sensitivity(restricted_count / total) if total else prior), 1)
        for term, prior, (total, restricted_count) in zip(terms, priors, counts.T, strict=True)
    }
    return Card(1, dict(zip(TOPICS, lexicon.sensitivities.tolist(), strict=False)), ratings)
