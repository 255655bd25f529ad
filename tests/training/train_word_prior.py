"""Trains the word prior, and prints its cross-validated quality with no history.

    python -m tests.training.train_word_prior

The weights of words are fitted on the model-labelled `word_ratings.toml` alone. PicAlert's train rows set
only the five pooling coefficients; `word_prior_folds.json` holds those again with each fold left out.
The translation tables are used only for evaluation.
"""

import argparse
import json
import tomllib
from pathlib import Path

import msgspec
import numpy as np
from scipy.special import expit

from tests.training import picalert_words as picalert
from whosees.models.potion import TEXT_MODEL
from whosees.system.home import Home
from whosees.text import word_prior
from whosees.text.multilingual_embedder import MultilingualEmbedder
from whosees.text.normalization import canonicalize_text

RATINGS_PATH = Path(__file__).with_name("word_ratings.toml")
# The ridge penalty of the word regression. On PicAlert, values from 0.05 to 0.6 are within 0.2 points.
RIDGE_PENALTY = 0.1
NEWTON_STEP_COUNT = 8
# A photo is suggested public if the odds against its being restricted exceed this.
DEFAULT_PUBLIC_ODDS = 4.0


def fit_word_weights(embedder: MultilingualEmbedder) -> word_prior.WordPriorWeights:
    """Return the kernel ridge regression on the rated words, without pooling coefficients."""
    tables = tomllib.loads(RATINGS_PATH.read_text("utf-8"))
    english, other = (
        {
            canonicalize_text(word): int(rating)
            for rating, words in tables[name].items()
            for word in words.split()
        }
        for name in ("english", "other")
    )
    ratings = english | other
    vectors = embedder.embed_phrases(list(ratings))
    kernel = word_prior.compute_kernel(vectors, vectors) + RIDGE_PENALTY * np.eye(len(ratings))
    coefficients = np.linalg.solve(kernel, np.array(list(ratings.values())) - word_prior.NEUTRAL_SENSITIVITY)
    return word_prior.WordPriorWeights(
        list(ratings), len(english), list(ratings.values()), coefficients.round(3).tolist(), []
    )


def fit_pooling(features: np.ndarray, is_private: np.ndarray) -> list[float]:
    """Return the coefficients of a logistic regression of `is_private` on `features`, by Newton's method."""
    coefficients = np.zeros(features.shape[1])
    for _ in range(NEWTON_STEP_COUNT):
        probabilities = expit(features @ coefficients)
        hessian = features.T * (probabilities * (1 - probabilities)) @ features
        coefficients += np.linalg.solve(hessian, features.T @ (is_private - probabilities))
    return coefficients.round(3).tolist()


def predict_held_out(features: np.ndarray, fold_coefficients: list[list[float]]) -> np.ndarray:
    """Return each train row's log-odds by the coefficients that were fitted without it."""
    by_fold = [
        word_prior.compute_prior_log_odds(features, coefficients) for coefficients in fold_coefficients
    ]
    return np.choose(picalert.assign_folds(len(features)), by_fold)


def format_quality(is_private: np.ndarray, is_restricted: np.ndarray) -> str:
    """Return "balanced accuracy / over-share", in percent."""
    recall, specificity = is_restricted[is_private].mean(), 1 - is_restricted[~is_private].mean()
    return f"{50 * (recall + specificity):.1f} / {100 * (1 - recall):.1f}"


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--data-directory", type=Path, default=picalert.DATA_DIRECTORY)
    parser.add_argument("--public-odds", type=float, default=DEFAULT_PUBLIC_ODDS, help="used only to report")
    arguments = parser.parse_args()

    embedder = MultilingualEmbedder(TEXT_MODEL.require_directory(Home.from_environment().models))
    model = word_prior.SensitivityModel(embedder, fit_word_weights(embedder))
    tag_lists, is_private = picalert.load_train_rows(arguments.data_directory)
    features = picalert.build_photo_arrays(tag_lists, model).features
    folds = picalert.assign_folds(len(features))
    fold_coefficients = [
        fit_pooling(features[folds != fold], is_private[folds != fold]) for fold in range(picalert.FOLD_COUNT)
    ]
    weights = msgspec.structs.replace(model.weights, pooling_coefficients=fit_pooling(features, is_private))
    word_prior.WEIGHTS_PATH.write_bytes(msgspec.json.encode(weights) + b"\n")
    picalert.FOLDS_PATH.write_text(json.dumps(fold_coefficients) + "\n")

    threshold = -np.log(arguments.public_odds)
    print("English", format_quality(is_private, predict_held_out(features, fold_coefficients) >= threshold))
    for path in sorted((arguments.data_directory / "translations").glob("*.tsv")):
        translations = {row["tag"]: row["translation"] for row in picalert.read_rows(path)}
        translated = [[translations[tag] for tag in tags if tag in translations] for tags in tag_lists]
        has_tags = np.array([bool(tags) for tags in translated])
        log_odds = predict_held_out(
            picalert.build_photo_arrays(translated, model).features, fold_coefficients
        )
        print(path.stem, format_quality(is_private[has_tags], log_odds[has_tags] >= threshold))


if __name__ == "__main__":
    main()
