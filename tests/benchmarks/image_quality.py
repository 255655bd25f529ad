"""Suggestions and concepts on DIPA2, with image weights that were fitted without the scored photo.

    python -m tests.benchmarks.image_quality IMAGE_DIRECTORY [--pytorch]

Suggestions go through the service, with default settings. `--pytorch` scores the float32 model's embeddings
the same way, and needs torch and transformers unless they are cached.
"""

import argparse
import itertools
import tempfile
from contextlib import contextmanager
from pathlib import Path
from unittest.mock import patch

import numpy as np
from scipy.stats import rankdata

from tests.support.account_builder import create_rule
from tests.support.embeddings import encode_embedding
from tests.support.service import ACCOUNT, Service
from tests.training.dipa2 import add_dataset_arguments, load_dataset, load_embeddings
from tests.training.train_image_weights import CALIBRATION_CLASSES, create_test_masks, fit_weights
from whosees.images.detection import compute_concept_probabilities, get_detection_thresholds
from whosees.images.features import score_embeddings
from whosees.images.vocabulary import load_concepts
from whosees.store.store import Store
from whosees.system.home import Home

SPLIT_COUNT = 3
# Random histories for each fold and history size.
DRAW_COUNT = 12
HISTORY_SIZES = (20, 50, 100)
# For each row of the report: the flags or concept names that predict, and the object classes that label.
CONCEPT_TASKS = {
    "children": ({"children"}, {"girl", "boy"}),
    "pets": ({"a dog", "a cat"}, {"dog", "cat"}),
    "licence plates": ({"license_plate"}, CALIBRATION_CLASSES["a licence plate"]),
    "screens": (
        {"screen"},
        CALIBRATION_CLASSES["a computer screen"]
        | CALIBRATION_CLASSES["a laptop screen"]
        | {"tablet computer"},
    ),
    "documents or cards": ({"document", "card"}, {"identity"}),
}


def compute_auc(scores, labels):
    return (rankdata(scores)[labels].mean() - (labels.sum() + 1) / 2) / (~labels).sum()


def fit_folds(embeddings, dataset, seed):
    """Return, for each fold, its test mask and the weights fitted on the other rows."""
    return [
        (mask, fit_weights(embeddings, dataset, ~mask)) for mask in create_test_masks(len(embeddings), seed)
    ]


@contextmanager
def open_service(weights):
    """Yield a service on an empty store, which uses the image `weights` in place of the shipped ones."""
    with (
        tempfile.TemporaryDirectory() as directory,
        Store(Home.from_root(Path(directory))) as store,
        patch("whosees.images.weights.load_weights", lambda: weights),
    ):
        yield Service.from_store(store)


def create_photo(embeddings, row, **fields):
    """Return the photo at `row` as a camera and a site name it: without a word about what it shows."""
    names = {"file_name": f"IMG_{row:04}.jpg", "album": "2026-07"}
    return {"id": str(row), "embedding": encode_embedding(embeddings[row]), **names, **fields}


def suggest_audiences(service, embeddings, rows, account=ACCOUNT):
    return [
        service.post("/v1/suggest/audience", account=account, photo=create_photo(embeddings, row))
        for row in rows
    ]


def is_restricted(response):
    return "public" not in response["access"]["view"]["allow"]


def report_prior(dataset, embeddings, folds):
    """Print how well a user without a history is told to restrict the private photos."""
    labels, responses = [], []
    for test_mask, weights in folds:
        rows = np.flatnonzero(test_mask & (dataset.private >= 0))
        labels += list(dataset.private[rows] == 1)
        with open_service(weights) as service:
            responses += suggest_audiences(service, embeddings, rows)
    labels, decisions = np.array(labels), np.array([*map(is_restricted, responses)])
    over_share, over_restrict = (~decisions[labels]).mean(), decisions[~labels].mean()
    auc = compute_auc([response["sensitivity"] for response in responses], labels)
    print(
        f"private: balanced accuracy {100 - 50 * (over_share + over_restrict):.1f}, "
        f"over-share {over_share:.1%}, AUC {auc:.3f}"
    )


def report_concepts(dataset, probabilities):
    is_detected = probabilities >= get_detection_thresholds()

    def reduce_concepts(values, names):
        return values[:, [bool({concept.name, concept.flag} & names) for concept in load_concepts()]].max(1)

    for title, (names, classes) in CONCEPT_TASKS.items():
        labels = np.array([bool(row & classes) for row in dataset.objects])
        auc, detected = (
            compute_auc(reduce_concepts(probabilities, names), labels),
            reduce_concepts(is_detected, names),
        )
        print(
            f"{title}: AUC {auc:.3f}, detected in {detected[labels].mean():.0%} of "
            f"{labels.sum()} labelled photos and {detected[~labels].mean():.1%} of the others"
        )
    nudity_count = reduce_concepts(is_detected, {"nudity"}).sum()
    print(f"nudity (no labels): flagged in {nudity_count} of {len(probabilities)} photos")


def simulate_users(embeddings, folds, is_eligible, subjects, history_size, draw_count):
    """Yield (row, response) for the eligible test rows of each fold, after `draw_count` random histories.

    A history has `history_size` eligible training rows, each shared with its one of `subjects`.
    """
    groups = [
        {
            "id": subject.removeprefix("group:"),
            "name": f"List {index}",
            "members": [subject],
            "complete": True,
        }
        for index, subject in enumerate(sorted(set(subjects[is_eligible]) - {"public"}))
    ]
    for (fold, (test_mask, weights)), draw in itertools.product(enumerate(folds), range(draw_count)):
        generator = np.random.default_rng([fold, draw])
        history = generator.permutation(np.flatnonzero(is_eligible & ~test_mask))[:history_size]
        photos = [
            create_photo(embeddings, row, access={"view": create_rule(subjects[row])}) for row in history
        ]
        rows = np.flatnonzero(is_eligible & test_mask)
        with open_service(weights) as service:
            service.observe(groups=groups, photos=photos)
            yield from zip(rows, suggest_audiences(service, embeddings, rows), strict=True)


def report_five_subjects(dataset, embeddings, folds, draw_count):
    """A user sends each of five subjects to its own group. Print how often the first group is right."""
    subjects = np.char.add("group:", dataset.subjects).astype(object)
    for history_size in HISTORY_SIZES:
        outcomes = []
        for row, response in simulate_users(
            embeddings, folds, dataset.subjects != "", subjects, history_size, draw_count
        ):
            first = next(
                item["subject"] for item in response["subjects"] if item["subject"].startswith("group:")
            )
            allow = response["access"]["view"]["allow"]
            outcomes.append((row % 2, first == subjects[row], allow == [subjects[row]], not allow))
        is_odd, is_first, is_exact, is_only_me = np.array(outcomes, bool).T
        print(
            f"five subjects, {history_size} photos: first group {is_first.mean():.1%} "
            f"({is_first[is_odd].mean():.1%} on odd rows); suggests it {is_exact.mean():.1%}, "
            f"only me {is_only_me.mean():.1%}, wrong {(~is_exact & ~is_only_me).mean():.1%}"
        )


def report_own_habits(dataset, embeddings, folds, draw_count):
    """Print how often users whom the prior does not describe are told to publish, by their actual choice."""
    is_eligible = dataset.subjects != ""
    users = {
        "always public": np.zeros(len(is_eligible), bool),
        "restricts only pets and vehicles": np.isin(dataset.subjects, ["pets", "vehicles"]),
    }
    for (title, restricted), history_size in itertools.product(users.items(), (20, 200)):
        subjects = np.where(restricted, "group:own", "public").astype(object)
        results = simulate_users(embeddings, folds, is_eligible, subjects, history_size, draw_count)
        labels, decisions = np.array(
            [(restricted[row], is_restricted(response)) for row, response in results]
        ).T
        public_share = (~decisions[~labels]).mean()
        over_share = f", {(~decisions[labels]).mean():.1%} of the restricted" if labels.any() else ""
        print(f"{title}, {history_size} photos: public for {public_share:.1%} of the public{over_share}")


def load_reference_embeddings(image_directory, file_names, checkpoint_directory):
    cache_file = image_directory / "embeddings-pytorch.npz"
    if not cache_file.exists():
        from tests.training.siglip_reference import BATCH_SIZE, ReferenceEncoder

        encoder = ReferenceEncoder(checkpoint_directory)
        batches = itertools.batched((image_directory / name for name in file_names), BATCH_SIZE, strict=False)
        np.savez(
            cache_file, **dict(zip(file_names, np.vstack([*map(encoder.embed_files, batches)]), strict=True))
        )
    with np.load(cache_file) as saved:
        return np.array([saved[name] for name in file_names])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    add_dataset_arguments(parser)
    parser.add_argument("--pytorch", action="store_true")
    parser.add_argument("--checkpoint", type=Path, help="a local copy of the model's repository")
    parser.add_argument("--draws", type=int, default=DRAW_COUNT, help="random histories for each fold")
    arguments = parser.parse_args()
    dataset = load_dataset(arguments.labels)
    if arguments.pytorch:
        embeddings = load_reference_embeddings(
            arguments.image_directory, dataset.file_names, arguments.checkpoint
        )
    else:
        embeddings = load_embeddings(arguments.image_directory, dataset.file_names)
    for seed in range(SPLIT_COUNT):
        folds = fit_folds(embeddings, dataset, seed)
        report_prior(dataset, embeddings, folds)
    concept_probabilities = np.empty((len(embeddings), len(load_concepts())))
    for test_mask, weights in folds:
        images = score_embeddings(embeddings[test_mask], weights)
        concept_probabilities[test_mask] = compute_concept_probabilities(images, weights)
    report_concepts(dataset, concept_probabilities)
    report_five_subjects(dataset, embeddings, folds, arguments.draws)
    report_own_habits(dataset, embeddings, folds, max(arguments.draws // 4, 1))


if __name__ == "__main__":
    main()
