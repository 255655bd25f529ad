"""Scores the topics and the sensitivity of terms, from a language model and the user's own topics."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from whosees.text.embeddings import Vectors
from whosees.text.language_model import LanguageModel
from whosees.text.seed_words import load_seed_words
from whosees.text.sensitive_cues import CUE_CATEGORIES, find_cues
from whosees.text.terms import create_term
from whosees.text.topic_scoring import TopicScorer
from whosees.text.word_prior import NEUTRAL_SENSITIVITY as NEUTRAL_SENSITIVITY
from whosees_schema.settings import Topic

# APPGen's 20 topics, each with the sensitivity that it has until the user sets one.
TOPICS = {
    "alcohol": 7, "adult": 10, "religion": 5, "schoolwork": 6, "sport": 3, "politics": 3, "news": 2,
    "business": 5, "culture": 2, "technology": 3, "gathering": 7, "food": 2, "animal": 1, "pet": 3,
    "people": 8, "travel": 3, "relationship": 8, "entertainment": 3, "nature": 1, "family": 9,
}  # fmt: skip
# The topic scores from which a term is likely, and certainly, in a topic.
TOPIC_LIKELY_THRESHOLD, TOPIC_CERTAIN_THRESHOLD = 0.5, 0.85

# Phrases scored at a time, which bounds the cosine matrices and stays within the cache of `find_cues`.
_BATCH_SIZE = 512
# The phrases whose features are cached, at about 2 KB each. Chosen by judgement.
_MAX_CACHED_PHRASE_COUNT = 1_000
# A cue whose topic the user rated below this sensitivity may be public. Set by hand.
_MIN_NEVER_PUBLIC_SENSITIVITY = 7
# Topics that include their name's WordNet hyponyms. The rest do not: to WordNet, a man is an "adult".
_TAXONOMIC_TOPICS = {"alcohol", "animal", "food", "sport"}


class TermFeatures(NamedTuple):
    """The embeddings and scores of some terms, one row per term."""

    vectors: Vectors
    sensitivity_offset: NDArray[np.float32]  # (terms,) sensitivity minus NEUTRAL_SENSITIVITY
    topics: NDArray[np.float32]  # (terms, topics) scores from 0 to 1
    is_never_public: NDArray[np.bool_]  # (terms,) a word for nudity, illness, money or identity papers


class Lexicon:
    """`names` are the topics: APPGen's, then the user's. `rated` marks those whose sensitivity they set."""

    def __init__(self, model: LanguageModel, own: Mapping[str, Topic]) -> None:
        self.model, self.user_topics = model, own
        self._rows_by_phrase: dict[str, tuple[Any, ...]] = {}  # least recently used first
        self.topic_names = list(TOPICS | dict(own))
        topics = [own.get(name, Topic()) for name in self.topic_names]
        self.is_rated = np.array([topic.sensitivity is not None for topic in topics])
        self.sensitivities = np.array(
            [
                topic.sensitivity or TOPICS.get(name, NEUTRAL_SENSITIVITY)
                for name, topic in zip(self.topic_names, topics, strict=True)
            ]
        )

        words = {
            name: [create_term(word).words for word in (name, *topic.words)]
            for name, topic in zip(self.topic_names, topics, strict=True)
        }
        self._topic_scorer = TopicScorer(
            model,
            {
                name: words[name] + [seed.word for seed in load_seed_words() if seed.topic == name]
                for name in self.topic_names
            },
            {name: words[name] for name in own},
            {
                name: words[name] if name in _TAXONOMIC_TOPICS or name not in TOPICS else words[name][1:]
                for name in self.topic_names
            },
        )

    def get_features(self, phrases: Sequence[str]) -> TermFeatures:
        """Return `extract_features(phrases)` through an LRU cache, for the few phrases of one photo."""
        if not phrases:
            return self.extract_features(phrases)
        cache = self._rows_by_phrase
        rows = {phrase: cache.pop(phrase) for phrase in phrases if phrase in cache}
        if missing := [phrase for phrase in phrases if phrase not in rows]:
            rows.update(zip(missing, zip(*self.extract_features(missing), strict=True), strict=True))
        cache.update(rows)
        while len(cache) > _MAX_CACHED_PHRASE_COUNT:
            del cache[next(iter(cache))]
        return TermFeatures(*map(np.array, zip(*(rows[phrase] for phrase in phrases), strict=True)))

    def extract_features(self, phrases: Sequence[str]) -> TermFeatures:
        """Return the features of the normalized `phrases`, one row per phrase."""
        if len(phrases) > _BATCH_SIZE:
            parts = [
                self.extract_features(phrases[start : start + _BATCH_SIZE])
                for start in range(0, len(phrases), _BATCH_SIZE)
            ]
            return TermFeatures(*map(np.concatenate, zip(*parts, strict=True)))
        vectors = self.model.embed_phrases(phrases)
        topics = self._topic_scorer.score_phrases(phrases, vectors)
        offsets = self.apply_ratings(self.model.predict_offsets(phrases, vectors), topics[:, self.is_rated])
        has_cue = np.array(
            [
                any(CUE_CATEGORIES[cue.category].is_never_public for cue in find_cues(phrase))
                for phrase in phrases
            ],
            bool,
        )
        is_never_public = has_cue & (offsets + NEUTRAL_SENSITIVITY >= _MIN_NEVER_PUBLIC_SENSITIVITY)
        return TermFeatures(vectors, offsets, topics, is_never_public)

    def score_topics(self, phrases: Sequence[str]) -> NDArray[np.float32]:
        """Return only the `topics` of `extract_features(phrases)`."""
        return self._topic_scorer.score_phrases(phrases, self.model.embed_phrases(phrases))

    def apply_ratings(
        self, offsets: NDArray[np.float32], topic_scores: NDArray[np.float32]
    ) -> NDArray[np.float32]:
        """Interpolate `offsets` toward the user's ratings by `topic_scores`, the highest rating last."""
        ratings = self.sensitivities[self.is_rated] - NEUTRAL_SENSITIVITY
        for topic in np.argsort(ratings):
            offsets += topic_scores[:, topic] * (ratings[topic] - offsets)
        return offsets
