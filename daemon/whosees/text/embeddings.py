"""The interface of text embedders: the cosine of two embeddings measures similarity in meaning."""

from collections.abc import Hashable, Sequence
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

type Vectors = NDArray[np.float32]


class TextEmbedder(Hashable, Protocol):
    def embed_phrases(self, phrases: Sequence[str]) -> Vectors:
        """Return a unit vector for each of the normalized `phrases`; zeros for an empty one."""


def normalize_rows(rows: Vectors) -> Vectors:
    """Return `rows` scaled to unit length along the last axis. A zero row stays zero."""
    return np.asarray(rows / np.maximum(np.linalg.norm(rows, axis=-1, keepdims=True), 1e-9), np.float32)
