"""Fits the scorer to training samples from many accounts."""

import json
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import numpy as np
from scipy.special import expit

from whosees.estimators.groups.friend_graph import Floats, Ints
from whosees.estimators.groups.scorer import Layer, Scorer, compute_activations

# Set by hand during development on the social circles data; no search is recorded.
HIDDEN_SIZES = (96, 48)
STEP_COUNT = 16_000
BATCH_SIZE = 64  # friends
LEARNING_RATE = 3e-3
WEIGHT_DECAY = 0.15
RANKING_LOSS_WEIGHT = 1.0


@dataclass(frozen=True)
class TrainingSample:
    """Q friends of one account in one state. Column 0 is "no group"."""

    meta_features: Floats  # (Q, G, K)
    labels: Floats  # (Q, G)
    # False where the friends were selected for having a group: they count in the ranking loss only.
    representative: bool


def train_scorer(
    feature_names: list[str], samples: list[TrainingSample], step_count: int = STEP_COUNT, seed: int = 0
) -> Scorer:
    """Return a scorer fitted to `samples` by `step_count` steps of AdamW, on log loss plus ranking loss."""
    rng = np.random.default_rng(seed)
    meta_features = np.concatenate(
        [sample.meta_features.reshape(-1, len(feature_names)) for sample in samples], dtype=np.float32
    )
    labels = np.concatenate([sample.labels.ravel() for sample in samples])
    representative = np.concatenate(
        [np.full(sample.labels.size, sample.representative) for sample in samples]
    )
    friend_counts = [len(sample.labels) for sample in samples]
    column_counts = np.repeat([sample.labels.shape[1] for sample in samples], friend_counts)
    starts = np.cumsum(column_counts) - column_counts
    # Samples get about equal weight, whatever their number of friends.
    sampling_weights = 1 / np.repeat(friend_counts, friend_counts).clip(10)

    minima, maxima = meta_features.min(axis=0), meta_features.max(axis=0)
    mean = meta_features.mean(axis=0, dtype=np.float64).astype(np.float32)
    meta_features -= mean
    std = np.sqrt(np.einsum("ij,ij->j", meta_features, meta_features) / len(meta_features)) + 1e-3
    meta_features /= std

    layer_sizes = [len(feature_names), *HIDDEN_SIZES, 1]
    layers: list[Layer] = [
        (rng.normal(0, inputs**-0.5, (inputs, outputs)).astype(np.float32), np.zeros(outputs, np.float32))
        for inputs, outputs in pairwise(layer_sizes)
    ]
    parameters = [array for layer in layers for array in layer]
    moments = [(np.zeros_like(array), np.zeros_like(array)) for array in parameters]
    batches = rng.choice(
        len(column_counts), (step_count, BATCH_SIZE), p=sampling_weights / sampling_weights.sum()
    )
    for step, batch in enumerate(batches):
        batch_column_counts = column_counts[batch]
        pairs = np.repeat(
            starts[batch] - np.cumsum(batch_column_counts) + batch_column_counts, batch_column_counts
        ) + np.arange(batch_column_counts.sum())
        activations = compute_activations(layers, meta_features[pairs])
        log_odds = activations[-1][:, 0].clip(-25, 25)
        output_gradient = (expit(log_odds) - labels[pairs]) * representative[pairs]
        output_gradient += RANKING_LOSS_WEIGHT * _compute_ranking_gradient(
            log_odds, labels[pairs], batch_column_counts
        )
        gradients = _compute_gradients(layers, activations, output_gradient[:, None] / BATCH_SIZE)
        learning_rate = LEARNING_RATE * min((step + 1) / 100, 1 - step / step_count)
        for array, gradient, (first_moment, second_moment) in zip(
            parameters, gradients, moments, strict=True
        ):
            first_moment += 0.1 * (gradient + 1e-20 - first_moment)
            # The floor keeps a dead unit's moments out of the denormal range, where arithmetic is slow.
            second_moment += 0.01 * (gradient**2 + 1e-12 - second_moment)
            array -= learning_rate * (
                first_moment / np.sqrt(second_moment) + WEIGHT_DECAY * array * (array.ndim > 1)
            )

    weights, biases = layers[0]
    layers[0] = weights / std[:, None], biases - (mean / std) @ weights
    return Scorer(feature_names, minima, maxima, layers)


def _compute_ranking_gradient(log_odds: Floats, labels: Floats, column_counts: Ints) -> Floats:
    """Return the gradient of -log(softmax mass of the true groups) per friend with respect to `log_odds`."""
    starts = np.cumsum(column_counts) - column_counts
    odds = np.exp(log_odds)
    odds[starts] = 0
    total, true_total = (
        np.repeat(np.add.reduceat(terms, starts), column_counts) for terms in (odds, odds * labels)
    )
    return np.asarray((true_total > 0) * (odds / total - odds * labels / (true_total + 1e-20)))


def _compute_gradients(
    layers: list[Layer], activations: list[Floats], output_gradient: Floats
) -> list[Floats]:
    """Backpropagate `output_gradient`. Return the gradients of every layer's weights and biases."""
    gradients: list[Floats] = []
    for (weights, _), inputs in zip(layers[::-1], activations[-2::-1], strict=True):
        gradients = [inputs.T @ output_gradient, output_gradient.sum(axis=0), *gradients]
        if inputs is not activations[0]:
            output_gradient = (output_gradient @ weights.T) * (inputs > 0)
    return gradients


def write_scorer(scorer: Scorer, path: Path) -> None:
    """Write `scorer` to `path` as the JSON that `read_scorer` loads, rounded to four decimals."""
    text = json.dumps(vars(scorer), default=lambda array: array.astype(float).round(4).tolist())
    path.write_text(text.replace(", ", ",") + "\n")
