"""Loads DIPA2's labels, and its images' embeddings as the image worker computes them.

Xu et al., "DIPA2: An Image Dataset with Cross-cultural Privacy Perception Annotations", IMWUT 2023.
The data is licensed under CC BY 4.0.
"""

import csv
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from tqdm import tqdm

from tests.support.service import ROOT
from whosees.images.analyzer import ImageAnalyzer, Priority
from whosees.models.registry import IMAGE_MODEL
from whosees.system.home import Home

LABELS_FILE = ROOT.parent / "shared/data/dipa2/photos.tsv"


@dataclass(frozen=True)
class Dataset:
    """One entry per photo. `private` is 1, 0, or -1 if unlabelled; `subjects` is "" if unlabelled."""

    file_names: list[str]
    private: np.ndarray
    subjects: np.ndarray
    objects: list[set[str]]


def add_dataset_arguments(parser):
    """Add the `image_directory` and `--labels` arguments to the argparse `parser`."""
    parser.add_argument("image_directory", type=Path, help="DIPA2's images; embeddings are cached here")
    parser.add_argument("--labels", type=Path, default=LABELS_FILE, help="photos.tsv")


def load_dataset(labels_file):
    """Return the `Dataset` in the tab-separated `labels_file`."""
    with labels_file.open(encoding="utf-8") as stream:
        rows = list(csv.DictReader(stream, delimiter="\t", quoting=csv.QUOTE_NONE))
    return Dataset(
        file_names=[row["file"] for row in rows],
        private=np.array([int(row["private"] or -1) for row in rows]),
        subjects=np.array([row["subject"] for row in rows]),
        objects=[set(row["objects"].split(",")) for row in rows],
    )


def load_embeddings(image_directory, file_names):
    """Return the (photos, 768) embeddings of `file_names`, cached in `image_directory` by model version."""
    cache_file = image_directory / f"embeddings-{IMAGE_MODEL.version}.npz"
    embeddings = dict(np.load(cache_file)) if cache_file.exists() else {}
    if missing_names := [name for name in file_names if name not in embeddings]:
        analyzer = ImageAnalyzer(Home.from_environment().models)
        try:
            for name in tqdm(missing_names, disable=None):
                future = analyzer.submit_image((image_directory / name).read_bytes(), Priority.BACKGROUND)
                embeddings[name] = np.frombuffer(future.result().embedding, "<f2")
        finally:
            analyzer.close()
            np.savez(cache_file, **embeddings)
    return np.array([embeddings[name] for name in file_names], np.float32)
