"""Images per CPU second on one thread: the image worker against transformers and PyTorch, interleaved.

    python -m tests.benchmarks.image_speed IMAGE_DIRECTORY

Needs torch and transformers. Both sides decode the files. The worker also makes a thumbnail, and the
daemon's share of each request counts toward it.
"""

import argparse
import itertools
import time
from contextlib import closing
from pathlib import Path

import numpy as np
import psutil

from tests.training.siglip_reference import BATCH_SIZE, ReferenceEncoder
from whosees.images.analyzer import ImageAnalyzer, Priority
from whosees.images.features import decode_embeddings
from whosees.system.home import Home


def embed_with_worker(analyzer, paths):
    futures = [analyzer.submit_image(path.read_bytes(), Priority.BACKGROUND) for path in paths]
    return decode_embeddings([future.result().embedding for future in futures])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("image_directory", type=Path)
    parser.add_argument("--count", type=int, default=48, help="number of JPEG files")
    parser.add_argument("--checkpoint", type=Path, help="a local copy of the model's repository")
    arguments = parser.parse_args()
    paths = sorted(arguments.image_directory.glob("*.jpg"))[: arguments.count]
    reference = ReferenceEncoder(arguments.checkpoint)
    reference.embed_files(paths[:1])

    with closing(ImageAnalyzer(Home.from_environment().models, idle_timeout_seconds=3600)) as analyzer:
        embed_with_worker(analyzer, paths[:1])
        worker = psutil.Process(analyzer.worker_process_id)

        def get_cpu_seconds():
            return time.process_time() + sum(worker.cpu_times()[:2])

        print(f"Worker start and first image: {sum(worker.cpu_times()[:2]):.2f} CPU seconds")
        reference_seconds, worker_seconds, similarities = 0.0, 0.0, []
        for batch in itertools.batched(paths, BATCH_SIZE, strict=False):
            start = get_cpu_seconds()
            expected = reference.embed_files(batch)
            middle = get_cpu_seconds()
            similarities += list(np.vecdot(embed_with_worker(analyzer, batch), expected))
            reference_seconds += middle - start
            worker_seconds += get_cpu_seconds() - middle
        print(f"Worker resident memory: {worker.memory_info().rss / 1e6:.0f} MB")
    print(f"PyTorch: {len(paths) / reference_seconds:.2f} images per CPU second")
    print(
        f"whosees: {len(paths) / worker_seconds:.2f}, {reference_seconds / worker_seconds:.2f} times as many"
    )
    print(f"Cosine similarity to PyTorch: mean {np.mean(similarities):.3f}, minimum {min(similarities):.3f}")


if __name__ == "__main__":
    main()
