"""The multilingual static embedding model, and its conversion to files that are read without loading them.

The output is a trie of word pieces, their unigram log-probabilities, and one int8 record per piece.
All three are indexed by the piece's id in the trie.
"""

import json
import os
import unicodedata
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from whosees.models.spec import ModelSpec, SourceFile

DIMENSION_COUNT = 256
PIECES_FILE, SCORES_FILE, VECTORS_FILE = "pieces.marisa", "scores.npy", "vectors.bin"
# A piece's embedding is `scale * values`. Its length is the piece's weight: frequent pieces are short.
VECTOR_RECORD = np.dtype([("scale", "<f4"), ("values", "i1", DIMENSION_COUNT)])
# The prefix of a piece that starts a word.
WORD_START = "▁"
MAX_PIECE_LENGTH = 32

_BATCH_ROW_COUNT = 16_384
_LENGTH_PREFIX_BYTES = 8
# The first word of the Unicode names of each script's letters.
_SCRIPTS = np.array(
    ["LATIN", "CYRILLIC", "GREEK", "ARABIC", "HEBREW", "DEVANAGARI", "BENGALI", "TAMIL", "TELUGU", "THAI",
     "HANGUL", "HIRAGANA", "KATAKANA", "CJK"],
    object,
)  # fmt: skip

_TOKENIZER = SourceFile(
    name="tokenizer",
    path="tokenizer.json",
    size=18_616_131,
    sha256="19f1909063da3cfe3bd83a782381f040dccea475f4816de11116444a73e1b6a1",
)
# The file's only tensor: float32, one row per entry of the tokenizer's vocabulary.
_EMBEDDINGS = SourceFile(
    name="embeddings",
    path="model.safetensors",
    size=512_361_560,
    sha256="14b5eb39cb4ce5666da8ad1f3dc6be4346e9b2d601c073302fa0a31bf7943397",
)


def convert_text_model(source_directory: Path, output_directory: Path) -> None:
    """Read the tokenizer and the embeddings in `source_directory`; write the files to `output_directory`."""
    from marisa_trie import Trie

    vocabulary = json.loads((source_directory / _TOKENIZER.name).read_bytes())["model"]["vocab"]
    # Input is lower case. A capitalized piece is used only if it has no lower-case entry.
    row_by_piece = {piece.lower(): row for row, (piece, _) in reversed(list(enumerate(vocabulary)))}
    row_by_piece |= {piece: row for row, (piece, _) in enumerate(vocabulary) if piece in row_by_piece}
    trie = Trie(piece for piece in row_by_piece if len(piece) <= MAX_PIECE_LENGTH)
    trie.save(str(output_directory / PIECES_FILE))
    source_rows = np.array([row_by_piece[trie.restore_key(piece_id)] for piece_id in range(len(trie))])
    np.save(output_directory / SCORES_FILE, np.array([score for _, score in vocabulary], "<f2")[source_rows])

    embeddings_path = source_directory / _EMBEDDINGS.name
    script_basis = _compute_script_basis(embeddings_path, [piece for piece, _ in vocabulary])
    records = np.empty(len(vocabulary), VECTOR_RECORD)
    for start, rows in _read_batches(embeddings_path):
        rows -= rows @ script_basis @ script_basis.T
        batch = records[start : start + len(rows)]
        batch["scale"] = np.abs(rows).max(axis=1).clip(1e-9) / 127
        batch["values"] = np.rint(rows / batch["scale"][:, None])
    with (output_directory / VECTORS_FILE).open("wb") as stream:
        for start in range(0, len(source_rows), _BATCH_ROW_COUNT):
            stream.write(records[source_rows[start : start + _BATCH_ROW_COUNT]].tobytes())


def _read_batches(path: Path) -> Iterator[tuple[int, NDArray[np.float32]]]:
    """Yield the index of the first row, and the rows, of each batch of the safetensors file at `path`."""
    with path.open("rb") as stream:
        stream.seek(int.from_bytes(stream.read(_LENGTH_PREFIX_BYTES), "little"), os.SEEK_CUR)
        start = 0
        while len(values := np.fromfile(stream, "<f4", _BATCH_ROW_COUNT * DIMENSION_COUNT)):
            yield start, values.reshape(-1, DIMENSION_COUNT)
            start += _BATCH_ROW_COUNT


def _compute_script_basis(path: Path, pieces: list[str]) -> NDArray[np.float32]:
    """Return orthonormal columns that span the mean embedding of each script in `_SCRIPTS`.

    These directions encode a word's script, not its meaning. Without them translations are more similar.
    """
    scripts = np.array([unicodedata.name(piece[-1], "?").partition(" ")[0] for piece in pieces], object)
    sums = np.zeros((DIMENSION_COUNT, len(_SCRIPTS)))
    for start, rows in _read_batches(path):
        rows /= np.linalg.norm(rows, axis=1, keepdims=True).clip(1e-9)
        sums += rows.T @ (scripts[start : start + len(rows), None] == _SCRIPTS)
    return np.linalg.qr(sums).Q.astype(np.float32)


TEXT_MODEL = ModelSpec(
    name="potion",
    title="word model",
    purpose="reads tags and captions in about 100 languages",
    license="MIT",
    repository="minishlab/potion-multilingual-128M",
    revision="73908c3438cf03b6a01bcb9611d62b23d0726f08",
    files=(_TOKENIZER, _EMBEDDINGS),
    convert=convert_text_model,
    output_files=(PIECES_FILE, SCORES_FILE, VECTORS_FILE),
)
