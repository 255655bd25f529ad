"""The pretrained multilayer perceptron that maps meta-features to a probability. All accounts share it."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from whosees.estimators.groups.friend_graph import Floats

type Layer = tuple[Floats, Floats]  # weights, biases


@dataclass(frozen=True)
class Scorer:
    """The K inputs are clipped to `minima` and `maxima`, their training range, to prevent extrapolation."""

    feature_names: list[str]
    minima: Floats
    maxima: Floats
    layers: list[Layer]

    def predict_proba(self, meta_features: Floats) -> Floats:
        """Return probabilities of shape (...) for `meta_features` of shape (..., K)."""
        inputs = meta_features.reshape(-1, meta_features.shape[-1]).clip(self.minima, self.maxima)
        log_odds = compute_activations(self.layers, inputs)[-1].astype(np.float64)
        return np.asarray(expit(log_odds).reshape(meta_features.shape[:-1]))


def compute_activations(layers: list[Layer], inputs: Floats) -> list[Floats]:
    """Return `inputs` (N, K), the output of every hidden layer after its ReLU, and the (N, 1) log-odds."""
    activations = [inputs]
    for weights, biases in layers[:-1]:
        activations.append(np.maximum(activations[-1] @ weights + biases, 0))
    weights, biases = layers[-1]
    return [*activations, activations[-1] @ weights + biases]
