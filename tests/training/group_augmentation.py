"""Generates training samples for the scorer, from augmented and synthetic graphs."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from numpy.random import Generator
from scipy.sparse import csr_array

from tests.training.group_scorer_optimizer import TrainingSample
from whosees.estimators.groups.friend_graph import (
    NOT_STORED,
    Bools,
    Floats,
    FriendBatch,
    FriendGraph,
    Ints,
    mask_rows,
)
from whosees.estimators.groups.meta_features import MetaFeatureExtractor
from whosees.estimators.groups.model import GroupModel

# Size limits of an augmented graph and of one sample. These and the rates below were chosen by judgement.
MAX_FRIENDS = 700
MAX_QUERY_FRIENDS = 40


def generate_training_samples(
    full_graph: FriendGraph, rng: Generator
) -> Iterator[tuple[list[str], TrainingSample]]:
    """Yield up to two (meta-feature names, sample) pairs from one random partial labeling of `full_graph`."""
    graph = _drop_inputs(_sample_friends(_mutate_groups(full_graph, rng), rng), rng)
    count = len(graph.present)
    # The fraction of the reviewed, ungrouped friends that the user marked `no_group`.
    no_group_rate = rng.choice([0, 1, rng.random()], p=[0.52, 0.4, 0.08])
    if no_group_rate < 1 and rng.random() < 0.14:
        # A user who groups only a fraction of every community.
        graph = replace(graph, members=mask_rows(graph.members, rng.random(count) < rng.uniform(0.1, 0.6)))
    is_cold_start = rng.random() < 0.3
    reviewed_count = (
        np.exp(rng.uniform(np.log(2), np.log(80))) if is_cold_start else count * rng.uniform(0.55, 0.97)
    )
    order = rng.permutation(count)
    if is_cold_start and rng.random() < 0.5:
        order = order[np.argsort(~graph.grouped[order], kind="stable")]
    is_reviewed = np.isin(np.arange(count), order[: int(reviewed_count)])
    training_graph = replace(
        graph,
        members=mask_rows(graph.members, is_reviewed),
        no_group=is_reviewed & ~graph.grouped & (rng.random(count) < no_group_rate),
    )
    if is_reviewed.all() or not training_graph.grouped.any():
        return

    # Query the unreviewed friends or, as the backlog does, all friends without a label.
    candidate_rows = rng.permutation(
        np.flatnonzero(training_graph.unsorted if rng.random() < 0.25 else ~is_reviewed)
    )
    query_rows = [
        candidate_rows[:MAX_QUERY_FRIENDS],
        candidate_rows[MAX_QUERY_FRIENDS:][graph.grouped[candidate_rows[MAX_QUERY_FRIENDS:]]][
            :MAX_QUERY_FRIENDS
        ],
    ]
    is_stored = np.ones(count, dtype=bool)
    if rng.random() < 0.3:
        is_stored[np.concatenate(query_rows) if is_cold_start else ~is_reviewed] = False
    stored_rows = np.flatnonzero(is_stored)
    model = GroupModel()
    model.partial_fit(_select_subgraph(training_graph, stored_rows), np.arange(len(stored_rows)))
    extractor = MetaFeatureExtractor(model)
    labels = replace(graph, no_group=graph.present).labels[:, extractor.columns]
    for rows, representative in zip(query_rows, (True, False), strict=True):
        if len(rows):
            graph_rows = np.where(is_stored[rows], np.searchsorted(stored_rows, rows), NOT_STORED)
            batch = FriendBatch(
                graph_rows,
                training_graph.features[rows],
                training_graph.links[rows][:, stored_rows],
                training_graph.mutuals_known[rows],
            )
            names, values = extractor.transform(batch)
            yield names, TrainingSample(values.astype(np.float16), labels[rows], representative)


def _mutate_groups(graph: FriendGraph, rng: Generator) -> FriendGraph:
    """Return `graph` with its groups kept, subsampled, merged, or replaced by indicator groups."""
    count, draw = graph.members.shape[1], rng.random()
    if draw < 0.06:
        return _generate_indicator_groups(graph, rng)
    if draw < 0.65 or count < 3:
        return graph
    if draw < 0.88:
        return replace(graph, members=graph.members[:, rng.permutation(count)[: rng.integers(2, count)]])
    merged = graph.members @ np.eye(count)[rng.integers(max(2, count * 2 // 3), size=count)]
    return replace(graph, members=to_binary_matrix(merged))


def _generate_indicator_groups(graph: FriendGraph, rng: Generator) -> FriendGraph:
    """Return `graph` with groups that are each defined by one feature or link, plus label noise."""
    indicators = graph.select_friends(np.arange(len(graph.present))).indicators
    frequencies = indicators.mean(axis=0)
    columns = rng.permutation(np.flatnonzero((frequencies > 0.04) & (frequencies < 0.5)))[
        : rng.integers(2, 6)
    ]
    if not len(columns):
        return graph
    is_member = indicators[:, columns].toarray() > 0
    if rng.random() < 0.5:
        is_member = np.column_stack([is_member, ~is_member.any(axis=1)])
    is_noise = rng.random(len(is_member)) < rng.uniform(0, 0.15)
    return replace(
        graph, members=to_binary_matrix(np.where(is_noise[:, None], rng.permutation(is_member), is_member))
    )


def _sample_friends(graph: FriendGraph, rng: Generator) -> FriendGraph:
    """Return a random subgraph of `graph` with at most `MAX_FRIENDS` friends."""
    rows = np.flatnonzero(graph.grouped if rng.random() < 0.2 else graph.present)
    max_count = MAX_FRIENDS if rng.random() < 0.75 else int(np.exp(rng.uniform(np.log(10), np.log(200))))
    return _select_subgraph(graph, np.sort(rng.permutation(rows)[:max_count]))


def _drop_inputs(graph: FriendGraph, rng: Generator) -> FriendGraph:
    """Return `graph` without the profiles and mutual-friend lists of random friends."""
    count = len(graph.present)
    mutuals_known = rng.random(count) < rng.choice([1, 0, rng.uniform(0.03, 0.6)], p=[0.68, 0.18, 0.14])
    has_profile = rng.random(count) < rng.choice([1, 0, rng.uniform(0.1, 0.8)], p=[0.8, 0.12, 0.08])
    observed_links = mask_rows(graph.links, mutuals_known)
    features = mask_rows(graph.features, has_profile)
    return replace(
        graph, features=features, links=observed_links.maximum(observed_links.T), mutuals_known=mutuals_known
    )


def _select_subgraph(graph: FriendGraph, rows: Ints) -> FriendGraph:
    return FriendGraph(
        graph.features[rows],
        graph.links[rows][:, rows],
        graph.mutuals_known[rows],
        graph.present[rows],
        graph.members[rows],
        graph.no_group[rows],
    )


def to_binary_matrix(values: object) -> csr_array:
    """Return a float32 CSR matrix with ones where `values` is positive."""
    return (csr_array(values) > 0).astype(np.float32)


def generate_synthetic_account(rng: Generator) -> FriendGraph:
    """Return a random labeled graph whose groups can follow a profile feature, such as an employer.

    The public data has no such account.
    """
    count = int(np.exp(rng.uniform(np.log(8), np.log(250))))
    group_count = rng.integers(2, min(10, count // 3) + 1)
    # Every friend has one primary community. Communities past `group_count` have no group.
    community_count = group_count + rng.choice([0, 0, 1, 3])
    communities = rng.choice(community_count, count, p=rng.dirichlet(np.full(community_count, 6)))
    in_community = np.eye(community_count, dtype=bool)[communities] | (
        rng.random((count, community_count)) < rng.choice([0, 0, 0.3]) / community_count
    )

    columns: list[Floats | Bools] = [
        np.eye(values)[rng.integers(values, size=count)] for values in rng.integers(2, 30, rng.integers(5))
    ]
    for _ in range(rng.integers(4)):
        is_informative = rng.random(community_count) < rng.choice([1, 0.5])
        has_feature = (
            in_community & is_informative & (rng.random((count, 1)) < rng.choice([1, rng.uniform(0.4, 1)]))
        )
        columns.append(has_feature | (rng.random(has_feature.shape) < rng.choice([0, 0.1]) / community_count))

    internal_density = rng.choice([0, rng.uniform(0.1, 1)], p=[0.15, 0.85]) * min(
        1, 40 * community_count / count
    )
    link_probabilities = np.where(
        in_community @ in_community.T, internal_density, internal_density * rng.choice([0, 0.02, 0.15])
    )
    links = np.triu(rng.random((count, count)) < link_probabilities, 1)
    all_true = np.ones(count, dtype=bool)
    features = np.hstack([np.zeros((count, 1)), *columns])
    return FriendGraph(
        to_binary_matrix(features),
        to_binary_matrix(links | links.T),
        all_true,
        all_true,
        to_binary_matrix(in_community[:, :group_count]),
        ~all_true,
    )
