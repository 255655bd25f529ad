"""Scores how far a phrase belongs to each topic, whichever languages the two are in."""

from collections.abc import Mapping, Sequence

import numpy as np

from whosees.text.coverage import HyponymIndex
from whosees.text.language_model import LanguageModel
from whosees.text.seed_words import load_seed_words
from whosees.text.sensitive_cues import CUE_CATEGORIES, find_cues
from whosees.text.word_prior import Float32Array

# The constants were tuned by hand on model-labelled tags of a few topics, such as kids, dogs and cars.
# Between these cosines with a topic's nearest word, a phrase's score rises from 0 to 1.
_OUTSIDE_COSINE, _INSIDE_COSINE = 0.3, 0.65
# The score decays at this rate with the cosine by which a rival word is nearer, beyond the margin.
_RIVAL_DECAY_RATE, _RIVAL_MARGIN = 10, 0.08
# A topic covers a cue category if one of its words has this cosine with one of the category's names.
_MIN_CATEGORY_COSINE = 0.75
_CATEGORY_NAMES = {
    "nudity": ("nudity", "nudes", "nsfw"),
    "illness": ("illness", "health", "medical"),
    "money": ("money", "finances"),
    "identity": ("identity", "documents"),
    "children": ("children", "kids"),
}


class TopicScorer:
    """Combines embedding similarity, cue categories and a taxonomy of English words.

    `words_by_topic` gives each topic's normalized words, at least one, in the order of the score columns.
    `user_words_by_topic` gives those that the user chose, which may name a whole cue category.
    `taxonomic_words_by_topic` gives those whose WordNet hyponyms are in the topic.
    A topic loses a phrase that is nearer to a seed word of any other subject.
    """

    def __init__(
        self,
        model: LanguageModel,
        words_by_topic: Mapping[str, Sequence[str]],
        user_words_by_topic: Mapping[str, Sequence[str]],
        taxonomic_words_by_topic: Mapping[str, Sequence[str]],
    ) -> None:
        self._model = model
        self._hyponyms = HyponymIndex(
            model,
            (
                (column, translation)
                for column, topic in enumerate(words_by_topic)
                if (words := taxonomic_words_by_topic.get(topic))
                for translation in model.translate_phrases(words, model.embed_phrases(words))
            ),
        )
        word_lists = list(words_by_topic.values())
        self._word_vectors = self._model.embed_phrases([word for words in word_lists for word in words])
        self._topic_starts = np.cumsum([0, *map(len, word_lists)])[:-1]
        self._rival_vectors = self._model.embed_phrases([seed.word for seed in load_seed_words()])
        user_vectors = {
            topic: self._model.embed_phrases(words) for topic, words in user_words_by_topic.items()
        }
        self._columns_by_category = {
            category: [
                column
                for column, topic in enumerate(words_by_topic)
                if topic == CUE_CATEGORIES[category].topic
                or (topic in user_vectors and self._is_category_name(user_vectors[topic], category))
            ]
            for category in CUE_CATEGORIES
        }

    def score_phrases(self, phrases: Sequence[str], vectors: Float32Array) -> Float32Array:
        """Return (phrases, topics) scores from 0 to 1 for normalized `phrases`, which `vectors` embeds."""
        scores = self._score_concepts(phrases, vectors)
        for row, phrase in enumerate(phrases):
            if words := self._model.find_inner_words(phrase):
                word_scores = self._score_concepts(words, self._model.embed_phrases(words))
                scores[row] = np.maximum(scores[row], word_scores.max(axis=0))
            for cue in find_cues(phrase):
                scores[row, self._columns_by_category[cue.category]] = 1
        return scores

    def _score_concepts(self, phrases: Sequence[str], vectors: Float32Array) -> Float32Array:
        cosines = np.maximum.reduceat(vectors @ self._word_vectors.T, self._topic_starts, axis=1)
        rival_cosines = (vectors @ self._rival_vectors.T).max(axis=1, keepdims=True)
        scores = ((cosines - _OUTSIDE_COSINE) / (_INSIDE_COSINE - _OUTSIDE_COSINE)).clip(0, 1)
        scores *= np.exp(-_RIVAL_DECAY_RATE * (rival_cosines - cosines - _RIVAL_MARGIN).clip(0))
        for row, translation in enumerate(self._model.translate_phrases(phrases, vectors)):
            scores[row, self._hyponyms.find_topics(translation, vectors[row])] = 1
        return np.asarray(scores)

    def _is_category_name(self, word_vectors: Float32Array, category: str) -> bool:
        name_vectors = self._model.embed_phrases(_CATEGORY_NAMES[category])
        return bool((word_vectors @ name_vectors.T).max(initial=0) >= _MIN_CATEGORY_COSINE)
