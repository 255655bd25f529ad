"""Fits the image weights on DIPA2 and writes them into the package.

    python -m tests.training.train_image_weights IMAGE_DIRECTORY

Never score these weights on DIPA2: `tests.benchmarks.image_quality` cross-validates the same procedure.
"""

import argparse
import itertools
from dataclasses import asdict, replace

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from tests.training.dipa2 import add_dataset_arguments, load_dataset, load_embeddings
from whosees.images.detection import build_detection_inputs
from whosees.images.features import compute_category_scores, score_embeddings
from whosees.images.prior import build_prior_inputs, estimate_private_probabilities
from whosees.images.vocabulary import load_concepts
from whosees.images.weights import WEIGHTS_FILE, ImageWeights

FOLD_COUNT = 5
# Variance of the Gaussian prior on the privacy regression's coefficients. Tuned on DIPA2.
COEFFICIENT_VARIANCE = 0.75
# The share of private photos that may fall below the threshold: the goal of 25%, less one standard error.
TARGET_OVER_SHARE = 0.225
# The object classes of Open Images and LVIS that calibrate each concept. The mapping is model-labelled.
CALIBRATION_CLASSES = {
    "a bedroom": {"bed"},
    "a bicycle": {"bicycle"},
    "a bookshelf": {"bookcase"},
    "a building": {"building", "office building", "skyscraper"},
    "a bus": {"bus", "bus (vehicle)"},
    "a car": {"car", "car (automobile)"},
    "a cat": {"cat"},
    "a computer screen": {"computer monitor", "monitor (computer equipment) computer monitor"},
    "a desk": {"desk"},
    "a dog": {"dog"},
    "a guitar": {"guitar"},
    "a horse": {"horse"},
    "a house": {"house"},
    "a laptop screen": {"laptop", "laptop computer"},
    "a licence plate": {"license plate", "vehicle registration plate"},
    "a man": {"man"},
    "a motorcycle": {"motorcycle"},
    "a person": {"person", "man", "woman", "girl", "boy", "human face"},
    "a piano": {"piano"},
    "a skyscraper": {"skyscraper"},
    "a woman": {"woman", "girl"},
    "cigarettes": {"cigarette"},
    "cosmetics": {"cosmetics"},
}


def fit_logistic_regression(inputs, labels, variance):
    """Return the MAP coefficients for `inputs` and 0/1 `labels`, under a Gaussian prior of `variance`."""
    inputs = inputs.astype(np.float64)

    def compute_loss(coefficients):
        logits = inputs @ coefficients
        loss = np.sum(np.logaddexp(0, logits) - labels * logits) + coefficients @ coefficients / variance / 2
        return loss, inputs.T @ (expit(logits) - labels) + coefficients / variance

    return minimize(compute_loss, np.zeros(inputs.shape[1]), jac=True, method="L-BFGS-B").x.astype(np.float32)


def create_test_masks(row_count, seed=0):
    """Return `FOLD_COUNT` boolean masks that partition `row_count` rows at random."""
    folds = np.random.default_rng(seed).permutation(row_count) % FOLD_COUNT
    return [folds == fold for fold in range(FOLD_COUNT)]


def fit_weights(embeddings, dataset, training_mask):
    """Return `ImageWeights` fitted on the rows of `embeddings` and `dataset` that `training_mask` selects."""
    embeddings, private = embeddings[training_mask], dataset.private[training_mask]
    objects = list(itertools.compress(dataset.objects, training_mask))
    weights = ImageWeights(embeddings.mean(axis=0), None, None, None, None, None)
    scores = score_embeddings(embeddings, weights).concept_scores
    coefficients, intercepts = fit_detection(scores, objects)
    weights = replace(
        weights,
        category_means=compute_category_scores(scores).mean(axis=0),
        detection_coefficients=coefficients,
        detection_intercepts=intercepts,
    )
    return fit_prior(embeddings[private >= 0], private[private >= 0], weights)


def fit_detection(concept_scores, objects):
    """Return the detection coefficients, pooled over the concepts labelled in `objects`, and intercepts."""
    concept_names = [concept.name for concept in load_concepts()]
    indices = [concept_names.index(name) for name in CALIBRATION_CLASSES]
    labels = np.array([[bool(row & classes) for classes in CALIBRATION_CLASSES.values()] for row in objects])
    inputs = build_detection_inputs(concept_scores)[:, indices].reshape(labels.size, -1)
    indicators = np.tile(np.eye(len(indices)), (len(labels), 1))
    fitted = fit_logistic_regression(np.hstack([inputs, indicators]), labels.ravel(), variance=100)
    coefficients, labelled_intercepts = np.split(fitted, [inputs.shape[1]])
    # Labels are not exhaustive, so an intercept below the median is attributed to missing labels.
    intercepts = np.full(len(concept_names), np.median(labelled_intercepts))
    intercepts[indices] = np.maximum(labelled_intercepts, intercepts[indices])
    return coefficients, intercepts


def fit_prior(embeddings, labels, weights):
    """Return `weights` with the prior fitted to `labels`, and its threshold set by inner cross-validation."""
    inputs = build_prior_inputs(score_embeddings(embeddings, weights))

    def fit_rows(mask):
        coefficients = fit_logistic_regression(inputs[mask], labels[mask], COEFFICIENT_VARIANCE)
        return replace(weights, prior_coefficients=coefficients)

    probabilities = np.empty(len(labels), np.float32)
    for test_mask in create_test_masks(len(labels)):
        images = score_embeddings(embeddings[test_mask], weights)
        probabilities[test_mask] = estimate_private_probabilities(images, fit_rows(~test_mask))
    threshold = np.quantile(probabilities[labels == 1], TARGET_OVER_SHARE)
    return replace(fit_rows(slice(None)), private_threshold=np.array(threshold, np.float32))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    add_dataset_arguments(parser)
    arguments = parser.parse_args()
    dataset = load_dataset(arguments.labels)
    embeddings = load_embeddings(arguments.image_directory, dataset.file_names)
    weights = fit_weights(embeddings, dataset, np.ones(len(embeddings), bool))
    np.savez_compressed(WEIGHTS_FILE, **asdict(weights))
    print(f"Wrote {WEIGHTS_FILE}. A photo is private from probability {weights.private_threshold:.2f}.")


if __name__ == "__main__":
    main()
