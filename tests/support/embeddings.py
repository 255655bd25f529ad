"""Synthetic image embeddings, which need neither the image model nor a photo."""

import base64
import zlib
from functools import cache

import numpy as np

from whosees.images.vocabulary import load_concepts, load_text_embeddings
from whosees.images.weights import load_weights

# The length of a photo's offset from the mean embedding, and of its noise relative to one concept.
OFFSET_LENGTH, NOISE_LENGTH = 0.6, 1.0
# A smaller penalty decorrelates the concepts more.
RIDGE_PENALTY = 3


def normalize_vector(vector):
    return vector / np.linalg.norm(vector)


def encode_embedding(vector):
    """Return `vector` as the JSON value of `Photo.embedding`."""
    return base64.b64encode(np.asarray(vector, "<f2").tobytes()).decode()


@cache
def get_concept_directions():
    """Return a unit vector by concept name. They are decorrelated, so that a dog does not also show a cat."""
    centered = load_text_embeddings() - load_text_embeddings().mean(axis=0)
    centered /= np.linalg.norm(centered, axis=1, keepdims=True)
    directions = np.linalg.solve(centered @ centered.T + RIDGE_PENALTY * np.eye(len(centered)), centered)
    return {
        concept.name: normalize_vector(row) for concept, row in zip(load_concepts(), directions, strict=True)
    }


def create_embedding(*concept_names, seed=0):
    """Return the JSON embedding of an image that shows `concept_names`. `seed` varies it a little."""
    direction = sum(get_concept_directions()[name] for name in concept_names)
    generator = np.random.default_rng([seed, zlib.crc32(repr(concept_names).encode())])
    offset = direction + NOISE_LENGTH * normalize_vector(generator.normal(size=len(direction)))
    return encode_embedding(
        normalize_vector(load_weights().embedding_mean + OFFSET_LENGTH * normalize_vector(offset))
    )
