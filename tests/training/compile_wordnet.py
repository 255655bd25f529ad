"""Compiles the WordNet index that ships in the package.

    python -m tests.training.compile_wordnet /usr/share/wordnet

nltk's reader takes seconds and hundreds of megabytes to load, so only this command uses it.
"""

import io
import sys
import warnings
from collections import defaultdict
from pathlib import Path
from typing import Any

import nltk
import numpy as np
from nltk.corpus.reader.wordnet import WordNetCorpusReader

from whosees.text.terms import create_term
from whosees.text.wordnet import INDEX_FILE, MAX_LEMMA_BYTES

LEXICOGRAPHER_FILE_COUNT = 45


class BareWordNetReader(WordNetCorpusReader):  # type: ignore[misc]
    """Reads a bare WordNet directory, such as Debian's, without the extras of nltk's own copy."""

    def open(self, file: str) -> Any:
        if file == "lexnames":
            return io.StringIO(
                "".join(f"{index} file{index} 0\n" for index in range(LEXICOGRAPHER_FILE_COUNT))
            )
        return super().open(file)

    def map_wn(self, version: str = "wordnet") -> None:
        return None


def compile_index(wordnet_directory: Path) -> None:
    """Write the noun lemmas, senses and hypernyms in `wordnet_directory` to `INDEX_FILE`."""
    nltk.data.path.append(str(wordnet_directory))
    with warnings.catch_warnings(action="ignore"):  # nltk warns that multilingual data is missing
        reader = BareWordNetReader(str(wordnet_directory), None)
    synsets = list(reader.all_synsets("n"))
    synset_indices = {synset: index for index, synset in enumerate(synsets)}
    ancestors = [
        sorted({synset_indices[ancestor] for path in synset.hypernym_paths() for ancestor in path})
        for synset in synsets
    ]

    irregular_forms = [line.split()[0] for line in (wordnet_directory / "noun.exc").read_text().splitlines()]
    senses: defaultdict[bytes, dict[int, None]] = defaultdict(dict)
    # "icecream" and "ice_cream" share a key. The spelling without a separator gives the first senses.
    for name in sorted({*reader.all_lemma_names("n"), *irregular_forms}, key=lambda name: (len(name), name)):
        key = create_term(name).key.encode()
        if len(key) <= MAX_LEMMA_BYTES and (lemma_synsets := reader.synsets(name, "n")):
            senses[key] |= dict.fromkeys(synset_indices[synset] for synset in lemma_synsets)

    lemmas = sorted(senses)
    np.savez_compressed(
        INDEX_FILE,
        lemmas=np.array(lemmas),
        sense_counts=np.array([len(senses[lemma]) for lemma in lemmas], np.uint8),
        senses=np.array([sense for lemma in lemmas for sense in senses[lemma]], np.int32),
        ancestor_counts=np.array([len(indices) for indices in ancestors], np.uint8),
        ancestors=np.concatenate(ancestors).astype(np.int32),
    )


if __name__ == "__main__":
    compile_index(Path(sys.argv[1]).resolve())
