"""PicAlert's train rows as arrays, for fitting and evaluating the word prior without the service.

Zerr et al., "Privacy-aware image classification and search", SIGIR 2012; subset by Tonge and Caragea, 2016.
"""

import csv
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy.sparse import csr_array

from whosees.text.terms import create_term
from whosees.text.word_prior import SensitivityModel, build_pooling_features

DATA_DIRECTORY = Path(__file__).resolve().parents[3] / "shared/data"
FOLD_COUNT = 5
FOLDS_PATH = Path(__file__).with_name("word_prior_folds.json")


@dataclass(frozen=True)
class PhotoArrays:
    """One row per photo: binary `terms`, unit `vectors`, and the pooling `features`."""

    terms: csr_array
    vectors: np.ndarray
    features: np.ndarray


def read_rows(path: Path) -> list[dict[str, str]]:
    """Return the rows of the tab-separated file at `path`."""
    with path.open(encoding="utf-8") as stream:
        return list(csv.DictReader(stream, delimiter="\t", quoting=csv.QUOTE_NONE))


def load_train_rows(data_directory: Path) -> tuple[list[list[str]], np.ndarray]:
    """Return each train row's tags, and whether it is private."""
    rows = [row for row in read_rows(data_directory / "picalert/tags.tsv") if row["split"] == "train"]
    tag_lists = [[tag for tag in row["tags"].split(",") if tag] for row in rows]
    return tag_lists, np.array([row["private"] == "1" for row in rows])


def assign_folds(row_count: int) -> np.ndarray:
    """Return the fold of each train row. Entry `k` of `FOLDS_PATH` was fitted without fold `k`."""
    return np.arange(row_count) % FOLD_COUNT


def build_photo_arrays(tag_lists: list[list[str]], model: SensitivityModel) -> PhotoArrays:
    """Return the arrays of the photos that have `tag_lists`."""
    phrase_by_tag = {tag: create_term(tag).words for tag in {tag for tags in tag_lists for tag in tags}}
    phrases = sorted(set(phrase_by_tag.values()))
    column_by_phrase = {phrase: column for column, phrase in enumerate(phrases)}
    rows = [sorted({column_by_phrase[phrase_by_tag[tag]] for tag in tags}) for tags in tag_lists]
    columns = np.array([column for row in rows for column in row])
    terms = csr_array((np.ones(len(columns), np.float32), columns, np.cumsum([0, *map(len, rows)])))
    phrase_vectors = model.embedder.embed_phrases(phrases)
    offsets = model.predict_offsets(phrases, phrase_vectors)
    vectors = terms @ phrase_vectors
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-9)
    return PhotoArrays(terms, vectors, build_pooling_features(terms, offsets, phrase_vectors.any(axis=1)))
