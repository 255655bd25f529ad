"""Measures group suggestions through the service, and of the baselines, on a directory of SNAP-format data.

python -m tests.benchmarks.groups.quality ../shared/data/circles

Each ego is scored by weights that were not trained on it. tests.training.train_group_scorer writes those.
"""

import dataclasses
import tempfile
from collections import defaultdict
from pathlib import Path

import click
import numpy as np
from msgspec.structs import replace

from tests.benchmarks.groups.snap import read_egos
from tests.training.train_group_scorer import FOLD_COUNT, data_argument, get_held_out_paths, held_out_option
from whosees.estimators.closeness import METHODS
from whosees.recommenders.groups.account_model import AccountGroupModel
from whosees.recommenders.groups.metrics import Outcomes
from whosees.recommenders.groups.weights import SHIPPED_WEIGHTS_PATH, read_scorer
from whosees.service.routes import dispatch_request
from whosees.store.store import Store
from whosees.system.home import Home
from whosees_schema.groups import BACKLOG, SUGGEST_GROUPS, BacklogRequest, SuggestGroupsRequest
from whosees_schema.observation import OBSERVE, Friend, Group, Observation

ACCOUNT = "benchmark"
MAX_FRIENDS_TO_SORT = 70


@dataclasses.dataclass(frozen=True)
class Setting:
    ungrouped: bool = False  # friends in no group are in the split too
    marked: bool = True  # those in the training part carry `no_group`
    stored: bool = True  # test friends are stored beforehand
    mutuals: float = 1  # the share of friends whose mutual friends are known
    sorted: int | None = None  # the number of training friends; overrides --share
    methods: tuple[str, ...] = ("auto",)
    peers: bool = False


SETTINGS = {
    "grouped": Setting(methods=("auto", *METHODS), peers=True),
    "all": Setting(ungrouped=True, peers=True),
    "all-unmarked": Setting(ungrouped=True, marked=False),
    "grouped-in-request": Setting(stored=False),
    "all-in-request": Setting(ungrouped=True, stored=False),
    "few-mutuals": Setting(mutuals=0.3),
    "no-mutuals": Setting(mutuals=0, peers=True),
    "20-sorted": Setting(sorted=20, peers=True),
}
METRICS = {
    "Hit@1": lambda outcomes: outcomes.compute_hit_rate_at(1),
    "Hit@3": lambda outcomes: outcomes.compute_hit_rate_at(3),
    "F1": lambda outcomes: outcomes.f1,
    "1-BER": lambda outcomes: outcomes.balanced_accuracy,
    "Hit Rate": lambda outcomes: outcomes.hit_rate,
    "Accuracy": lambda outcomes: outcomes.accuracy,
}


def split_rows(ego, setting, seed, share):
    pool = np.flatnonzero(ego.network.grouped | setting.ungrouped)
    pool = pool[np.random.default_rng(seed).permutation(len(pool))]
    return np.split(pool, [min(setting.sorted or int(share * len(pool) + 0.5), len(pool) - 1)])


def store_memberships(store, ego, rows, marked=True):
    ids = {ego.friends[row].id for row in rows}
    groups = [Group(group.id, members=[id_ for id_ in group.members if id_ in ids]) for group in ego.groups]
    friends = [Friend(ego.friends[row].id, no_group=True) for row in rows if marked and ego.truth[row, 0]]
    dispatch_request(store, OBSERVE, Observation(ACCOUNT, friends=friends, groups=groups))


def reset_account(store, friends, scorer):
    store.delete_account(ACCOUNT)
    dispatch_request(store, OBSERVE, Observation(ACCOUNT, friends=friends))
    account = store.get_account(ACCOUNT)
    account.cache.get_or_create(AccountGroupModel, account).scorer = scorer


def evaluate_service(store, ego, scorer, setting, train_rows, test_rows):
    absent = set() if setting.stored else {ego.friends[row].id for row in test_rows}
    mutuals_known = np.random.default_rng(train_rows[0]).random(len(ego.friends)) < setting.mutuals
    friends = [
        replace(friend, mutuals=[id_ for id_ in friend.mutuals if id_ not in absent] if is_known else None)
        for friend, is_known in zip(ego.friends, mutuals_known, strict=True)
    ]
    reset_account(store, [friend for friend in friends if friend.id not in absent], scorer)
    store_memberships(store, ego, train_rows, setting.marked)
    for method in setting.methods:
        responses = [
            dispatch_request(store, SUGGEST_GROUPS, SuggestGroupsRequest(ACCOUNT, friends[row], method))
            for row in test_rows
        ]
        yield (
            method,
            Outcomes.from_responses(
                responses, [group.id for group in ego.groups], ego.truth[test_rows], setting.ungrouped
            ),
        )


def evaluate_peers(ego, setting, train_rows, test_rows, skipped):
    from tests.benchmarks.groups.peers import PEERS

    graph = ego.network if setting.mutuals else dataclasses.replace(ego.network, links=0 * ego.network.links)
    for name, peer in PEERS.items():
        if name in skipped:
            continue
        scores = peer(graph, train_rows, ego.truth[train_rows].astype(float), test_rows)
        predicted = (scores >= 0.5) | (scores.argmax(axis=1)[:, None] == np.arange(scores.shape[1]))
        yield (
            name,
            Outcomes(np.argsort(-scores, axis=1, kind="stable"), scores, predicted, ego.truth[test_rows]),
        )


def count_friends_to_sort(store, ego, scorer, seed):
    """Sorts grouped friends in the backlog's order, after three at random, until 90% of the rest is right."""
    rows = {friend.id: row for row, friend in enumerate(ego.friends)}
    columns = {group.id: column for column, group in enumerate(ego.groups, start=1)}
    reset_account(store, ego.friends, scorer)
    store_memberships(store, ego, split_rows(ego, Setting(sorted=3), seed, 0)[0])
    for count in range(3, MAX_FRIENDS_TO_SORT):
        backlog = dispatch_request(store, BACKLOG, BacklogRequest(ACCOUNT, len(rows), reasons=False))
        remaining = [
            entry for entry in backlog.ask + backlog.confident[::-1] if not ego.truth[rows[entry.id], 0]
        ]
        if sum(ego.truth[rows[entry.id], columns[entry.groups[0].id]] for entry in remaining) >= 0.9 * len(
            remaining
        ):
            return count
        store_memberships(store, ego, [rows[remaining[0].id]])
    return np.inf


def compute_confident_metrics(runs):
    """Return the precision of probabilities >= 0.8 over `runs`, and the fraction of friends with one."""
    masks = [run.probabilities[:, 1:] >= 0.8 for run in runs]
    is_correct = np.concatenate([run.labels[:, 1:][mask] for run, mask in zip(runs, masks, strict=True)])
    return is_correct.sum() / max(len(is_correct), 1), np.concatenate(
        [mask.any(axis=1) for mask in masks]
    ).mean()


def print_table(title, results):
    """`results[method][data set]` has as many runs for each ego, so its mean is over seeds, then egos."""
    print(f"\n{title}\n\n| Method | {' | '.join(METRICS)} | Right at 0.8 | Reach 0.8 |\n{'|-' * 9}|")
    for method, sets in results.items():
        cells = [
            [np.mean([metric(run) for run in runs]) for runs in sets.values()] for metric in METRICS.values()
        ]
        cells += zip(*map(compute_confident_metrics, sets.values()), strict=True)
        text = (" / ".join(f"{100 * value:.1f}" for value in cell) for cell in cells)
        print(f"| {method} | {' | '.join(text)} |", flush=True)


@click.command(help=__doc__)
@data_argument
@click.option("--only", multiple=True, type=click.Choice([*SETTINGS, "to-sort"]), help="Settings to run.")
@click.option("--data-set", "data_sets", multiple=True, help="Directories to score.")
@click.option("--share", default=0.75, type=click.FloatRange(0.1, 0.9), help="The training fraction.")
@click.option("--seeds", default=5, type=click.IntRange(1))
@click.option("--peers/--no-peers", default=True, help="The peers need the `bench` extra.")
@click.option("--skip-peer", multiple=True, help="A peer to leave out, such as LightGBM, which is slow.")
@click.option("--ours/--no-ours", default=True, help="Leave our methods out, to score only the peers.")
@held_out_option
@click.option("--shipped", is_flag=True, help="Use the shipped weights, for data they were not trained on.")
def main(data, only, data_sets, share, seeds, peers, skip_peer, ours, held_out, shipped):
    egos = read_egos(data)
    paths = [SHIPPED_WEIGHTS_PATH] * FOLD_COUNT if shipped else get_held_out_paths(held_out)
    if not all(path.exists() for path in paths):
        raise click.UsageError("Run tests.training.train_group_scorer on this data first, or pass --shipped.")
    scorers = list(map(read_scorer, paths))
    egos = [
        ego for ego in egos if ego.network.grouped.sum() > 3 and ego.data_set in (data_sets or [ego.data_set])
    ]
    runs = [(ego, scorers[ego.position % FOLD_COUNT], seed) for ego in egos for seed in range(seeds)]
    print("Cells:", " / ".join(dict.fromkeys(ego.data_set for ego in egos)))
    with tempfile.TemporaryDirectory() as directory, Store(Home.from_root(Path(directory))) as store:
        for title, setting in SETTINGS.items():
            if title not in (only or SETTINGS):
                continue
            results = defaultdict(lambda: defaultdict(list))
            for ego, scorer, seed in runs:
                train_rows, test_rows = split_rows(ego, setting, seed, share)
                outcomes = (
                    list(evaluate_service(store, ego, scorer, setting, train_rows, test_rows)) if ours else []
                )
                if peers and setting.peers:
                    outcomes += evaluate_peers(ego, setting, train_rows, test_rows, skip_peer)
                for method, method_outcomes in outcomes:
                    results[method][ego.data_set].append(method_outcomes)
            print_table(title, results)
        if ours and (not only or "to-sort" in only):
            counts = defaultdict(list)
            for ego, scorer, seed in runs:
                counts[ego.data_set].append(count_friends_to_sort(store, ego, scorer, seed))
            medians = (
                np.median(np.median(np.reshape(data_set_counts, (-1, seeds)), axis=1))
                for data_set_counts in counts.values()
            )
            print("\nFriends to sort, median ego:", " / ".join(f"{median:.0f}" for median in medians))


if __name__ == "__main__":
    main()
