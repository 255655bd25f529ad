"""Finds the topics that a phrase is a kind of, by WordNet, with embeddings to select among word senses."""

from collections import defaultdict
from collections.abc import Iterable

from whosees.system.word_caches import cache_words
from whosees.text.embeddings import TextEmbedder, Vectors
from whosees.text.wordnet import load_wordnet

# The constants were tuned by hand on model-labelled tags of nine topics, such as kids, dogs and boats.
# The less certain a WordNet path is, the higher the cosine between phrase and topic word must be.
_COMMON_SENSE_COUNT = 2  # so many senses of a topic word need no support from the cosine
_RARE_SENSE_MIN_COSINE = 0.1  # "kid" as offspring, for "son"
_PHRASE_SENSE_MIN_COSINES = (-1, 0.3, 0.3)  # by the rank of the phrase's sense: "boy" as a son is third
_ANCESTOR_MIN_COSINE = 0.4  # "offspring", above "kid", for "grandchild"
# An ancestor stands for a sense if it has this share of the sense's information content.
_ANCESTOR_MIN_CONTENT_RATIO = 0.95


class HyponymIndex:
    """Maps synsets to the topics that cover their hyponyms."""

    def __init__(self, embedder: TextEmbedder, topic_words: Iterable[tuple[int, str]]) -> None:
        """`topic_words` pairs a topic's index with one of its normalized words, for `embedder`."""
        self._entries: dict[int, list[tuple[int, Vectors, float]]] = defaultdict(list)
        content = load_wordnet().information_content
        for topic_index, word in topic_words:
            vector = embedder.embed_phrases([word])[0]
            for rank, sense in enumerate(load_wordnet().get_senses(word).tolist()):
                sense_cosine = -1 if rank < _COMMON_SENSE_COUNT else _RARE_SENSE_MIN_COSINE
                for synset in load_wordnet().get_ancestors(sense).tolist():
                    if content[synset] >= _ANCESTOR_MIN_CONTENT_RATIO * content[sense]:
                        min_cosine = sense_cosine if synset == sense else _ANCESTOR_MIN_COSINE
                        self._entries[synset].append((topic_index, vector, min_cosine))

    def find_topics(self, phrase: str, vector: Vectors) -> list[int]:
        """Return the indices of the topics that cover the normalized `phrase`, embedded as `vector`."""
        return [
            topic_index
            for synsets, phrase_cosine in zip(
                _list_ancestors(phrase), _PHRASE_SENSE_MIN_COSINES, strict=False
            )
            for synset in synsets
            for topic_index, word_vector, min_cosine in self._entries.get(synset, ())
            if vector @ word_vector >= max(min_cosine, phrase_cosine)
        ]


@cache_words(2_048)
def _list_ancestors(phrase: str) -> list[list[int]]:
    """Return the synset and hypernyms of each of the most frequent senses of `phrase`."""
    senses = load_wordnet().get_senses(phrase)[: len(_PHRASE_SENSE_MIN_COSINES)]
    return [load_wordnet().get_ancestors(sense).tolist() for sense in senses]
