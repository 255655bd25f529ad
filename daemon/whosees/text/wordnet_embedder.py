"""Embeds English nouns by their WordNet ancestors. It is used while the text model is not installed."""

import hashlib
from collections.abc import Sequence

import numpy as np

from whosees.models.potion import DIMENSION_COUNT
from whosees.system.word_caches import cache_words
from whosees.text.embeddings import Vectors, normalize_rows
from whosees.text.wordnet import load_wordnet

# The number of a word's most frequent senses that its embedding sums, weighted by 1 / rank ** 2.
_MAX_SENSE_COUNT = 3


class WordNetEmbedder:
    """Two nouns have a high cosine if they share specific ancestors. An unknown word matches only itself."""

    def embed_phrases(self, phrases: Sequence[str]) -> Vectors:
        """Return a unit vector for each of the normalized `phrases`; zeros for an empty one."""
        wordnet = load_wordnet()
        sums = np.zeros((len(phrases), DIMENSION_COUNT), np.float32)
        for row, phrase in enumerate(phrases):
            for word in [phrase] if wordnet.has_noun(phrase) else phrase.split():
                senses = wordnet.get_senses(word)[:_MAX_SENSE_COUNT].tolist()
                vectors = [_embed_sense(sense) / rank**2 for rank, sense in enumerate(senses, 1)]
                sums[row] += normalize_rows(np.sum(vectors, axis=0) if vectors else _hash_to_vector(word))
        return normalize_rows(sums)


@cache_words(8_192)
def _embed_sense(sense: int) -> Vectors:
    """Weight each ancestor by the information content it adds, so that cosines approximate Lin's measure."""
    wordnet = load_wordnet()
    ancestors = wordnet.get_ancestors(sense)
    ancestors = ancestors[np.argsort(wordnet.information_content[ancestors])]
    weights = np.sqrt(np.diff(wordnet.information_content[ancestors], prepend=0))
    return normalize_rows(weights @ np.array([_hash_to_vector(str(synset)) for synset in ancestors]))


def _hash_to_vector(key: str) -> Vectors:
    """Return a deterministic pseudorandom vector, nearly orthogonal to that of any other `key`."""
    digest = hashlib.shake_128(key.encode()).digest(DIMENSION_COUNT)
    return np.frombuffer(digest, np.int8).astype(np.float32) + 0.5
