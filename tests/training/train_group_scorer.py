"""Trains five scorers on a directory of SNAP-format data, each without a fifth of the egos.

python -m tests.training.train_group_scorer ../shared/data/circles --ship
"""

from collections import Counter
from pathlib import Path

import click
import numpy as np

from tests.benchmarks.groups.snap import read_egos
from tests.training.group_augmentation import generate_synthetic_account, generate_training_samples
from tests.training.group_scorer_optimizer import train_scorer, write_scorer
from whosees.recommenders.groups.weights import SHIPPED_WEIGHTS_PATH

FOLD_COUNT = 5
# The counts below were chosen by judgement. A state is one random augmentation of an ego network.
STATES_PER_EGO = 80
# Egos of a small data set get more states, so that every site is represented.
MIN_STATES_PER_DATA_SET = 1200
SYNTHETIC_ACCOUNT_COUNT = 900


def generate_all_samples(egos):
    """Return the meta-feature names, and (fold, sample) pairs for `egos`. Synthetic ones have fold None."""
    rng = np.random.default_rng(0)
    ego_counts = Counter(ego.data_set for ego in egos)
    accounts = [(None, generate_synthetic_account(rng)) for _ in range(SYNTHETIC_ACCOUNT_COUNT)]
    for ego in egos:
        state_count = max(STATES_PER_EGO, MIN_STATES_PER_DATA_SET // ego_counts[ego.data_set])
        accounts += [(ego.position % FOLD_COUNT, ego.network)] * state_count
    samples = [
        (names, fold, sample)
        for fold, graph in accounts
        for names, sample in generate_training_samples(graph, rng)
    ]
    return samples[0][0], [(fold, sample) for _, fold, sample in samples]


def get_held_out_paths(directory):
    """Return the path in `directory` of every fold's scorer."""
    return [directory / f"fold-{fold}.json" for fold in range(FOLD_COUNT)]


data_argument = click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
held_out_option = click.option(
    "--held-out", default="build/scorers", type=click.Path(file_okay=False, path_type=Path), show_default=True
)


@click.command(help=__doc__)
@data_argument
@held_out_option
@click.option("--ship", is_flag=True, help="Also replace the weights that ship, training on every ego.")
def main(data, held_out, ship):
    names, samples = generate_all_samples(read_egos(data))
    print(f"{len(samples):,} samples", flush=True)
    held_out.mkdir(parents=True, exist_ok=True)
    paths = [*get_held_out_paths(held_out), *([SHIPPED_WEIGHTS_PATH] if ship else [])]
    for held_out_fold, path in enumerate(paths):
        write_scorer(train_scorer(names, [sample for fold, sample in samples if fold != held_out_fold]), path)
        print(f"Wrote {path}", flush=True)


if __name__ == "__main__":
    main()
