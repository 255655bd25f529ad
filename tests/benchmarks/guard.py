"""How often the guard holds DIPA2 photos, by main subject, for a user with no history.

    python -m tests.benchmarks.guard IMAGE_DIRECTORY

Each photo goes through the service with a camera's file name, and with image weights fitted without it.
No threshold was tuned on these labels. Any tuning should use the even rows, and report the odd ones.
"""

import argparse
import tomllib
from pathlib import Path

import numpy as np

from tests.benchmarks.image_quality import fit_folds, open_service
from tests.support.embeddings import encode_embedding
from tests.training.dipa2 import add_dataset_arguments, load_dataset, load_embeddings

LABELS_FILE = Path(__file__).with_name("main_subjects.toml")


def check_photos(embeddings, dataset):
    """Return whether the guard holds each of `embeddings`."""
    is_held = np.zeros(len(embeddings), bool)
    for mask, weights in fit_folds(embeddings, dataset, seed=0):
        rows = np.flatnonzero(mask)
        photos = [
            {"id": str(row), "file_name": f"IMG_{row:04}.jpg", "embedding": encode_embedding(embeddings[row])}
            for row in rows
        ]
        with open_service(weights) as service:
            response = service.post("/v1/guard/check", host="site.example", photos=photos)
        is_held[rows] = [bool(verdict["causes"]) for verdict in response["verdicts"]]
    return is_held


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    add_dataset_arguments(parser)
    arguments = parser.parse_args()
    dataset = load_dataset(arguments.labels)
    is_held = check_photos(load_embeddings(arguments.image_directory, dataset.file_names), dataset)
    rows_by_subject = {"all photos": range(len(is_held))}
    for kind, subjects in tomllib.loads(LABELS_FILE.read_text("utf-8")).items():
        rows_by_subject |= subjects | {f"all {kind}": [row for rows in subjects.values() for row in rows]}
    for subject, rows in rows_by_subject.items():
        halves = [is_held[[row for row in rows if row % 2 == parity]] for parity in (0, 1)]
        even, odd = (f"{half.sum()} of {len(half)}" for half in halves)
        print(f"{subject:14} even rows {even:12} odd rows {odd:12} together {is_held[list(rows)].mean():.1%}")


if __name__ == "__main__":
    main()
