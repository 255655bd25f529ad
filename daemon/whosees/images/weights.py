"""The trained parameters that turn an image embedding into features, concepts and a prior.

`python -m tests.training.train_image_weights` fits them on DIPA2 (Xu et al., IMWUT 2023, CC BY 4.0).
"""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

type Array = NDArray[np.float32]

WEIGHTS_FILE = Path(__file__).with_name("weights.npz")


@dataclass(frozen=True)
class ImageWeights:
    """Functions take these as a parameter, so that an evaluation can pass out-of-fold weights."""

    # (768,): the mean embedding, which is subtracted from every embedding.
    embedding_mean: Array
    # (categories,): the mean of each category score.
    category_means: Array
    # (2,): the weights of a concept's score, and of the photo's highest score, in the concept's log-odds.
    detection_coefficients: Array
    # (concepts,): concepts without training labels share one intercept.
    detection_intercepts: Array
    # (768 + concepts + 2,): the log-odds of "private" are the dot product with `build_prior_inputs`.
    prior_coefficients: Array
    # (): the probability from which a photo counts as private, for a user with no history.
    private_threshold: Array


@cache
def load_weights() -> ImageWeights:
    """Return the weights that ship in the package."""
    with np.load(WEIGHTS_FILE) as saved:
        return ImageWeights(**saved)
