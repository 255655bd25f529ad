"""Validates embeddings that a client supplies, without numpy."""

import math
import struct

from whosees_schema.images import EMBEDDING_BYTES

# The model's output has unit length. The tolerance is far above float16 rounding. Chosen by judgement.
_NORM_TOLERANCE = 0.1
_FLOAT16_VALUES = struct.Struct(f"<{EMBEDDING_BYTES // 2}e")


def is_valid_embedding(embedding: bytes) -> bool:
    """Return whether the `EMBEDDING_BYTES` of `embedding` are finite float16 values of unit length."""
    return abs(math.hypot(*_FLOAT16_VALUES.unpack(embedding)) - 1) <= _NORM_TOLERANCE
