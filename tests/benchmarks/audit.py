"""How well the audit finds private photos that were posted in public by mistake.

    python -m tests.benchmarks.audit [train|test]

Each history is a random draw of PicAlert's photos. A private one goes to all friends or, with probability
5%, to the public. The scores are over the public photos. Tune on `train`; the docs give `test`.
"""

import random
import sys

import numpy as np

from tests.benchmarks import audience_data as data

MISTAKE_PROBABILITY = 0.05
# The number of random histories for each history length.
TRIAL_COUNT_BY_SIZE = {200: 300, 1_000: 20, 5_000: 8}


def run_trial(rows, size, seed):
    """Return a row (is a mistake, is listed by default) for each public photo, in the audit's order."""
    rng = random.Random(seed)
    sample = rng.sample(rows, size)
    mistakes = {
        str(index)
        for index, (_, private) in enumerate(sample)
        if private and rng.random() < MISTAKE_PROBABILITY
    }
    posted = [(tags, private and str(index) not in mistakes) for index, (tags, private) in enumerate(sample)]
    with data.open_scratch_service() as service:
        service.observe(photos=data.build_labelled_photos(posted))
        ranked, listed = (
            [
                finding["photo"]
                for finding in service.poll_until_ready("/v1/audit", limit=size, **options)["findings"]
            ]
            for options in ({"least": 0}, {})
        )
    listed = {photo["id"] for photo in listed}
    public = [photo["id"] for photo in ranked if photo["reach"] == "public"]
    return np.array([(id_ in mistakes, id_ in listed) for id_ in public])


def main(split):
    rows = data.read_picalert(split)
    print("photos  AUC (sd)     listed  of them mistakes  of mistakes listed")
    for size, trial_count in TRIAL_COUNT_BY_SIZE.items():
        trials = [run_trial(rows, size, seed) for seed in range(trial_count)]
        aucs = [
            data.compute_auc(result[:, 0], -np.arange(len(result))) for result in trials if result[:, 0].any()
        ]
        mistaken, listed = np.vstack(trials).T
        print(
            f"{size:6,}  {np.mean(aucs):.3f} ({np.std(aucs):.2f})  {listed.mean():6.1%}"
            f"  {mistaken[listed].mean():16.0%}  {listed[mistaken].mean():18.0%}"
        )


if __name__ == "__main__":
    main(sys.argv[1] if sys.argv[1:] else "test")
