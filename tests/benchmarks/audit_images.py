"""How many of ten planted mistakes the audit lists among its first twenty findings, from images alone.

    python -m tests.benchmarks.audit_images IMAGE_DIRECTORY [--first-seed N]

Each account is a random draw of 300 DIPA2 photos without words. Its user restricts the photos of one habit
and publishes the others, except for ten that are public by mistake. The image weights were fitted without
the account's photos. Tune on seeds from 100; the docs give those from 0.
"""

import argparse

import numpy as np

from tests.benchmarks.image_quality import create_photo, open_service
from tests.support.account_builder import FRIENDS, GROUPS, create_rule
from tests.training.dipa2 import add_dataset_arguments, load_dataset, load_embeddings
from tests.training.train_image_weights import fit_weights

PHOTO_COUNT, MISTAKE_COUNT, FINDING_COUNT, TRIAL_COUNT = 300, 10, 20, 10


def list_habits(dataset):
    """Return, by name, a label for each photo: 1 if that user restricts it, 0 if not, -1 if unlabelled."""
    subjects = dataset.subjects
    habits = {
        f"restricts {subject}": np.where(subjects == "", -1, subjects == subject)
        for subject in sorted(set(subjects) - {""})
        if (subjects == subject).sum() >= 6 * MISTAKE_COUNT
    }
    return habits | {"restricts what the annotators called private": dataset.private}


def run_trial(dataset, embeddings, labels, seed):
    """Return the number of mistakes among the first findings, and the number of findings."""
    rng = np.random.default_rng(seed)
    rows = rng.permutation(np.flatnonzero(labels >= 0))[:PHOTO_COUNT]
    mistakes = set(rng.choice(rows[labels[rows] == 1], MISTAKE_COUNT, replace=False))
    photos = [
        create_photo(
            embeddings,
            row,
            access={"view": create_rule("group:fam" if labels[row] and row not in mistakes else "public")},
        )
        for row in rows
    ]
    with open_service(fit_weights(embeddings, dataset, ~np.isin(np.arange(len(labels)), rows))) as service:
        service.observe(friends=FRIENDS, groups=GROUPS, photos=photos)
        response = service.poll_until_ready("/v1/audit", limit=FINDING_COUNT)
    return sum(int(finding["photo"]["id"]) in mistakes for finding in response["findings"]), response["found"]


def main():
    parser = argparse.ArgumentParser()
    add_dataset_arguments(parser)
    parser.add_argument("--first-seed", type=int, default=0)
    arguments = parser.parse_args()
    dataset = load_dataset(arguments.labels)
    embeddings = load_embeddings(arguments.image_directory, dataset.file_names)
    seeds = range(arguments.first_seed, arguments.first_seed + TRIAL_COUNT)
    for name, labels in list_habits(dataset).items():
        hit_counts, finding_counts = np.array([run_trial(dataset, embeddings, labels, s) for s in seeds]).T
        print(
            f"{name}: {hit_counts.mean():.1f} of {MISTAKE_COUNT} mistakes, at least 8 in"
            f" {(hit_counts >= 8).sum()} of {TRIAL_COUNT} accounts, {finding_counts.mean():.1f} findings",
            flush=True,
        )


if __name__ == "__main__":
    main()
