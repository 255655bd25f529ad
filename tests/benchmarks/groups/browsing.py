"""Measures how group suggestions change when the user has opened the profiles of one group only.

python -m tests.benchmarks.groups.browsing ../shared/data/circles/facebook

An unread friend has only a surname, which stands for what a friend list shows. The data has none, so 70% of
the members of a group share one. Uses the shipped weights.
"""

import click
import numpy as np
from msgspec.structs import replace

from tests.benchmarks.groups.quality import Setting, split_rows
from tests.benchmarks.groups.snap import read_egos
from tests.training.train_group_scorer import data_argument
from whosees.recommenders.groups.pipeline import recommend_groups
from whosees.store.account import Account
from whosees_schema.observation import Friend

MAX_QUERY_COUNT = 30


def create_name(ego, row, rng):
    label = ego.truth[row].argmax() if rng.random() < 0.7 else rng.integers(100, 200)
    return "A " + "".join(chr(ord("a") + int(digit)) for digit in f"{label:03}")


def evaluate_ego(ego, seed):
    """Yield (profiles opened, request read, is in the opened group, hit, true group's probability)."""
    rng = np.random.default_rng(seed)
    train_rows, test_rows = split_rows(ego, Setting(), seed, 0.75)
    names = [create_name(ego, row, rng) for row in range(len(ego.friends))]
    train_ids = {ego.friends[row].id for row in train_rows}
    groups = [
        replace(group, members=[id_ for id_ in group.members if id_ in train_ids]) for group in ego.groups
    ]
    columns = {group.id: column for column, group in enumerate(groups, start=1)}
    opened_column = ego.truth[rng.choice(train_rows)].argmax()

    def create_friend(row, is_read):
        friend = ego.friends[row]
        mutuals = [id_ for id_ in friend.mutuals if id_ in train_ids]
        return (
            replace(friend, name=names[row], mutuals=mutuals)
            if is_read
            else Friend(friend.id, name=names[row])
        )

    for opened in ("none", "one group", "all"):
        is_read = ego.truth[:, opened_column] & (opened != "none") | (opened == "all")
        account = Account(
            "ego", friends=[create_friend(row, is_read[row]) for row in train_rows], groups=groups
        )
        for row in test_rows[:MAX_QUERY_COUNT]:
            for is_request_read in (False, True):
                ranked = recommend_groups(account, create_friend(row, is_request_read), "auto").groups
                probability = max(group.probability for group in ranked if ego.truth[row, columns[group.id]])
                is_hit = ego.truth[row, columns[ranked[0].id]]
                yield opened, is_request_read, ego.truth[row, opened_column], is_hit, probability


@click.command(help=__doc__)
@data_argument
@click.option("--seeds", default=2, type=click.IntRange(1))
def main(data, seeds):
    results = {}
    for ego in read_egos(data):
        for seed in range(seeds if ego.network.grouped.sum() > 10 else 0):
            for *key, is_hit, probability in evaluate_ego(ego, seed):
                results.setdefault(tuple(key), []).append((is_hit, probability))
    print(
        "| Profiles opened | Request read | In the opened group | Hit@1 | Right group's probability | Count |"
    )
    print("|-" * 6 + "|")
    for key in sorted(results, key=lambda key: key[::-1]):
        hit_rate, probability = 100 * np.mean(results[key], axis=0)
        print(f"| {' | '.join(map(str, key))} | {hit_rate:.1f} | {probability:.1f} | {len(results[key])} |")


if __name__ == "__main__":
    main()
