"""Matches search words to the concepts that images show."""

from functools import cache, lru_cache
from itertools import compress

from whosees.images.vocabulary import load_concepts
from whosees.text.embeddings import Vectors
from whosees.text.language_model import LanguageModel
from whosees.text.normalization import normalize_text

# A word outside the concepts' vocabulary matches its nearest vocabulary word from this cosine on.
# Set by hand, on model-labelled words of a few languages.
_MIN_COSINE = 0.48
# From this cosine on, two vocabulary words name the same concepts, as "child" and "children" do. Set by hand.
_MIN_SYNONYM_COSINE = 0.7


@cache
def _get_concepts_by_word() -> dict[str, set[int]]:
    concepts_by_word: dict[str, set[int]] = {}
    for index, concept in enumerate(load_concepts()):
        for word in (*concept.terms, *normalize_text(concept.name).split()):
            concepts_by_word.setdefault(word, set()).add(index)
    return concepts_by_word


@lru_cache(maxsize=1)
def _embed_vocabulary(model: LanguageModel) -> Vectors:
    return model.embed_phrases(list(_get_concepts_by_word()))


def find_matching_concepts(word: str, model: LanguageModel) -> set[int]:
    """Return the indices in `load_concepts()` of the concepts that `word` names in a language of `model`."""
    concepts_by_word = _get_concepts_by_word()
    vocabulary = _embed_vocabulary(model)
    cosines = vocabulary @ model.embed_phrases([word])[0]
    matches = set(concepts_by_word.get(word, ()))
    if cosines.max() >= _MIN_COSINE:
        is_synonym = vocabulary @ vocabulary[cosines.argmax()] >= _MIN_SYNONYM_COSINE
        matches = matches.union(*compress(concepts_by_word.values(), is_synonym))
    return matches
