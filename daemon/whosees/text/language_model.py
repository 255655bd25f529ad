"""Selects the implementation that interprets phrases: the text model if installed, and otherwise WordNet."""

from collections.abc import Hashable, Sequence
from functools import cache, lru_cache
from pathlib import Path
from typing import Protocol

import numpy as np

from whosees.models.potion import TEXT_MODEL, VECTORS_FILE
from whosees.text.embeddings import TextEmbedder, Vectors
from whosees.text.multilingual_embedder import MultilingualEmbedder
from whosees.text.readability import is_readable
from whosees.text.seed_words import load_seed_words
from whosees.text.sensitive_cues import find_cues
from whosees.text.translation import EnglishTranslator
from whosees.text.word_prior import (
    NEUTRAL_SENSITIVITY,
    Float32Array,
    SensitivityModel,
    apply_cues,
    load_weights,
)
from whosees.text.word_splitting import is_stop_word
from whosees.text.wordnet import load_wordnet
from whosees.text.wordnet_embedder import WordNetEmbedder

# A seed word's weight is exp(_SHARPNESS * (cosine - _NEUTRAL_COSINE)), against a weight of 1 for the neutral
# sensitivity. Set by hand.
_SHARPNESS, _NEUTRAL_COSINE = 10, 0.8
_EXACT_MATCH_COSINE = 0.999
# WordNet has many abbreviations that are function words of other languages. Shorter nouns are not evidence.
_MIN_NOUN_LENGTH = 3


class LanguageModel(TextEmbedder, Hashable, Protocol):
    """Every phrase is normalized, and `vectors` is the result of `embed_phrases(phrases)`."""

    def predict_offsets(self, phrases: Sequence[str], vectors: Vectors) -> Float32Array:
        """Return the sensitivity of each of `phrases`, minus `NEUTRAL_SENSITIVITY`."""

    def translate_phrases(self, phrases: Sequence[str], vectors: Vectors) -> list[str]:
        """Return the English word for each of `phrases`, or the phrase itself if there is none."""

    def find_inner_words(self, phrase: str) -> list[str]:
        """Return the words of `phrase` that whitespace does not delimit."""

    def is_readable(self, phrase: str) -> bool:
        """Return whether the meaning of `phrase` is known."""


class MultilingualModel:
    """The `LanguageModel` of the converted text model in `model_directory`."""

    def __init__(self, model_directory: Path) -> None:
        embedder = MultilingualEmbedder(model_directory)
        self._sensitivity_model = SensitivityModel(embedder, load_weights())
        self.embed_phrases = embedder.embed_phrases
        self.find_inner_words = embedder.tokenizer.find_inner_words
        self.predict_offsets = self._sensitivity_model.predict_offsets
        translator = EnglishTranslator(self._sensitivity_model, load_wordnet().has_noun)
        self.translate_phrases = translator.translate_phrases

    def is_readable(self, phrase: str) -> bool:
        return is_readable(phrase, self._sensitivity_model) or _is_english_noun_phrase(phrase)


class WordNetModel(WordNetEmbedder):
    """The `LanguageModel` of English nouns. In other languages it knows only the sensitive cues."""

    def __init__(self) -> None:
        seeds = load_seed_words()
        self._seed_vectors = self.embed_phrases([seed.word for seed in seeds])
        self._seed_offsets = np.array([seed.sensitivity - NEUTRAL_SENSITIVITY for seed in seeds], np.float32)

    def predict_offsets(self, phrases: Sequence[str], vectors: Vectors) -> Float32Array:
        cosines = vectors @ self._seed_vectors.T
        weights = np.exp(_SHARPNESS * (cosines - _NEUTRAL_COSINE))
        # A phrase that is itself a seed word takes only that word's sensitivity.
        is_seed = cosines.max(axis=1) > _EXACT_MATCH_COSINE
        weights[is_seed] *= cosines[is_seed] > _EXACT_MATCH_COSINE
        offsets = weights @ self._seed_offsets / (weights.sum(axis=1) + 1) * vectors.any(axis=1)
        return apply_cues(phrases, offsets)

    def translate_phrases(self, phrases: Sequence[str], vectors: Vectors) -> list[str]:
        return list(phrases)

    def find_inner_words(self, phrase: str) -> list[str]:
        return []

    def is_readable(self, phrase: str) -> bool:
        return _is_english_noun_phrase(phrase) or bool(find_cues(phrase))


def _is_english_noun_phrase(phrase: str) -> bool:
    return bool(phrase) and all(
        len(word) >= _MIN_NOUN_LENGTH and not is_stop_word(word) and load_wordnet().has_noun(word)
        for word in phrase.split()
    )


def load_language_model(models_directory: Path) -> LanguageModel:
    """Return the same object until the text model in `models_directory` is installed, replaced or removed."""
    model_directory = TEXT_MODEL.get_directory(models_directory)
    try:
        return _load_multilingual_model(model_directory, (model_directory / VECTORS_FILE).stat().st_mtime_ns)
    except FileNotFoundError:
        return _load_wordnet_model()


@lru_cache(maxsize=1)
def _load_multilingual_model(model_directory: Path, _modification_time: int) -> LanguageModel:
    return MultilingualModel(model_directory)


@cache
def _load_wordnet_model() -> LanguageModel:
    return WordNetModel()
