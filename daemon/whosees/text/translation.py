"""Translates single concepts to English, so that WordNet's taxonomy applies to any language."""

from collections.abc import Callable, Sequence

from whosees.text.word_prior import Float32Array, SensitivityModel

# A phrase is translated to the nearest rated English word if their cosine is at least this. Tuned by hand on
# model-labelled tags of a few topics, such as kids, dogs and cars.
_MIN_TRANSLATION_COSINE = 0.6


class EnglishTranslator:
    """Translates single concepts to English by the nearest of `model`'s rated English words.

    `is_english` tells which phrases need no translation.
    """

    def __init__(self, model: SensitivityModel, is_english: Callable[[str], bool]) -> None:
        self._is_english = is_english
        self._words = model.weights.words
        self._word_vectors = model.word_vectors[: model.weights.english_count]

    def translate_phrases(self, phrases: Sequence[str], vectors: Float32Array) -> list[str]:
        """Return the translation of each of `phrases`, which `vectors` embeds, or the phrase itself."""
        translations = list(phrases)
        rows = [row for row, phrase in enumerate(phrases) if not self._is_english(phrase)]
        for row, cosines in zip(rows, vectors[rows] @ self._word_vectors.T, strict=True):
            if cosines.max() >= _MIN_TRANSLATION_COSINE:
                translations[row] = self._words[cosines.argmax()]
        return translations
