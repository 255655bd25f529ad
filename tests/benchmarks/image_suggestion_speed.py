"""The time and the daemon's memory for suggestions, in an account whose photos all have an embedding.

python -m tests.benchmarks.image_suggestion_speed [--photos 5000]
"""

import argparse
import itertools
import random
import statistics
import tempfile
import time
from pathlib import Path

import psutil

from tests.support.account_builder import create_rule
from tests.support.embeddings import create_embedding
from tests.support.service import ACCOUNT, run_daemon
from whosees.images.vocabulary import load_concepts
from whosees.system.home import Home

GROUP_COUNT, FRIEND_COUNT, OBSERVATION_SIZE = 30, 1_000, 500


def create_photo(index):
    """Return a photo whose audience depends on what it shows. Half of the concepts are public."""
    concepts = load_concepts()
    concept_index = random.Random(index).randrange(len(concepts))
    subject = f"group:{concept_index // 2 % GROUP_COUNT}" if concept_index % 2 else "public"
    return {
        "id": str(index),
        "file_name": f"IMG_{index:05}.jpg",
        "embedding": create_embedding(concepts[concept_index].name, seed=index),
        "access": {"view": create_rule(subject)},
    }


def time_suggestion(service, index):
    """Return the milliseconds of a suggestion for the photo at `index`."""
    photo, start = create_photo(index) | {"access": None}, time.perf_counter()
    service.post("/v1/suggest/audience", account=ACCOUNT, photo=photo)
    return 1000 * (time.perf_counter() - start)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--photos", type=int, default=5_000)
    photo_count = parser.parse_args().photos
    friend_ids = [str(index) for index in range(FRIEND_COUNT)]
    groups = [{"id": str(index), "members": friend_ids[index::GROUP_COUNT]} for index in range(GROUP_COUNT)]
    with tempfile.TemporaryDirectory() as directory, run_daemon(Home.from_root(Path(directory))) as service:
        service.observe(friends=[{"id": id_} for id_ in friend_ids], groups=groups)
        for indices in itertools.batched(range(photo_count), OBSERVATION_SIZE, strict=False):
            service.observe(photos=[*map(create_photo, indices)])
        new_indices = itertools.count(photo_count)
        print(f"first suggestion: {time_suggestion(service, next(new_indices)):.0f} ms")
        times = [time_suggestion(service, next(new_indices)) for _ in range(100)]
        print(f"suggestion: median {statistics.median(times):.1f} ms")
        times = []
        for _ in range(70):
            service.observe(photos=[create_photo(next(new_indices))])
            times.append(time_suggestion(service, next(new_indices)))
        print(f"after a new photo: median {statistics.median(times):.0f} ms, maximum {max(times):.0f} ms")
        print(f"daemon: {psutil.Process(service.process.pid).memory_info().rss / 1e6:.0f} MB resident")


if __name__ == "__main__":
    main()
