"""What is known about one photo: its terms and image, and the user's history with them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from whosees.estimators.audiences.photo_batch import Bools, Ints
from whosees.features.photo_features import PhotoQuery
from whosees.recommenders.audiences.context import SuggestionContext
from whosees.recommenders.audiences.features.history import History, get_history
from whosees.text.lexicon import TOPIC_CERTAIN_THRESHOLD
from whosees_schema.access import Operation

# This many readable tags make a photo readable, however many other terms it has. On PicAlert's train rows,
# requiring a majority of readable tags instead costs a point of balanced accuracy.
_MIN_READABLE_TAG_COUNT = 2


@dataclass(frozen=True)
class Evidence:
    """The evidence about `query`'s audience for `operation`. Arrays have one element per term."""

    context: SuggestionContext
    query: PhotoQuery
    operation: Operation

    @cached_property
    def history(self) -> History:
        """The photos whose audience for `operation` is known, without the queried photo."""
        return get_history(self.context, self.operation, self.query.photo.id)

    @cached_property
    def term_uses(self) -> dict[int, Ints]:
        """By term index, the indices in `history` of that term's latest photos, oldest first."""
        return self.history.get_term_uses(self.query)

    @cached_property
    def similar_indices(self) -> Ints:
        """The indices in `history` of the photos that the image resembles, oldest first."""
        return self.history.find_similar_indices(self.query)

    @cached_property
    def in_vocabulary(self) -> Bools:
        """Whether each term has a meaning: its words are in the vocabulary, or it is in a user's topic."""
        lexicon, terms = self.context.lexicon, self.query.terms
        known = [lexicon.model.is_readable(term.words) for term in terms]
        columns = [
            lexicon.topic_names.index(name) for name, topic in lexicon.user_topics.items() if topic.words
        ]
        in_user_topic = (self.query.term_features.topics[:, columns] >= TOPIC_CERTAIN_THRESHOLD).any(axis=1)
        return np.asarray(np.array(known, bool) | in_user_topic)

    @cached_property
    def readable_terms(self) -> Bools:
        """Whether each term can show that a photo is harmless, by its meaning, a card or a public history."""
        context, terms = self.context, self.query.terms
        is_on_card = np.array([term.key in context.card_matrix.tags.index for term in terms], bool)
        readable = self.in_vocabulary | is_on_card
        for index, uses in self.term_uses.items():
            readable[index] |= context.can_be_public(self.history.restricted[uses].mean())
        return np.asarray(readable)

    @cached_property
    def unreadable_terms(self) -> Bools:
        """Whether each term has words that nothing explains. A term without words is neutral."""
        has_words = np.array([bool(term.words) for term in self.query.terms], bool)
        return np.asarray(has_words & ~self.readable_terms)

    @cached_property
    def is_readable(self) -> bool:
        """Whether enough of the photo is understood that finding nothing sensitive in it is informative."""
        if self.query.image:
            return True
        is_tag = np.array([term.source == "tag" for term in self.query.terms], bool)
        has_majority = self.readable_terms.sum() > self.unreadable_terms.sum()
        return bool(has_majority or (self.readable_terms & is_tag).sum() >= _MIN_READABLE_TAG_COUNT)
