from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.linalg import block_diag
from scipy.sparse import csr_array

from tests.training.group_augmentation import generate_synthetic_account, generate_training_samples
from tests.training.group_scorer_optimizer import train_scorer, write_scorer
from whosees.estimators.groups import model
from whosees.estimators.groups.communities import partition_graph
from whosees.estimators.groups.kernels import FriendVectorizer
from whosees.estimators.groups.ridge import IncrementalInverse, OnlineKernelRidge
from whosees.estimators.groups.stumps import BoostedStumps
from whosees.features.friends import get_friend_matrices
from whosees.identity import changes
from whosees.recommenders.groups.metrics import Outcomes
from whosees.recommenders.groups.pipeline import recommend_groups
from whosees.recommenders.groups.weights import read_scorer
from whosees.store.account import Account
from whosees_schema.observation import Friend, Group, Observation


@given(st.lists(st.sets(st.integers(0, 7)), min_size=1, max_size=8))
def test_incremental_inverse_equals_direct_inverse(states):
    points = np.random.default_rng(0).normal(size=(8, 5))
    kernel, inverse, used_slots = points @ points.T, IncrementalInverse(0.5), set()
    for state in filter(None, states):
        if removed := sorted(used_slots - state):
            inverse.remove_slots(np.array(removed))
        if added := sorted(state - used_slots):
            inverse.add_slots(np.array(added), kernel[added])
        used_slots, cells = state, np.ix_(sorted(state), sorted(state))
        expected = np.zeros((8, 8))
        expected[cells] = np.linalg.inv(kernel[cells] + 0.5 * np.eye(len(state)))
        assert inverse.matrix == pytest.approx(expected, abs=1e-4)


def test_anchor_prediction_is_leave_one_out():
    graph = generate_synthetic_account(np.random.default_rng(3))
    vectorizer, rows = FriendVectorizer().fit(graph), np.arange(len(graph.present))
    # Targets with a mean of zero with or without friend 0, since the mean is not left out.
    targets = np.zeros((len(rows), 1))
    targets[1:5, 0] = 1, 1, -1, -1
    predictions = []
    for anchors in (rows, rows[1:]):
        ridge = OnlineKernelRidge(("mixed",), 0.5)
        ridge.partial_fit(graph, vectorizer, targets, anchors, rows)
        kernel = ridge.compute_kernels(vectorizer.transform(graph.select_friends(rows[:1])))["mixed"]
        predictions.append(ridge.predict("mixed", kernel, rows[:1]).item())
    assert abs(predictions[0]) > 1e-3
    assert predictions[0] == pytest.approx(predictions[1], abs=1e-5)


def test_stumps_learn_presence_and_absence_of_one_indicator():
    indicators = np.random.default_rng(0).random((120, 200)) < 0.4
    labels = np.column_stack([indicators[:, 17], ~indicators[:, 99]]).astype(np.float32)
    stumps = BoostedStumps()
    stumps.partial_fit(csr_array(indicators[:80], dtype=np.float32), labels[:80], np.arange(2))
    assert (stumps.predict_proba(csr_array(indicators[80:], dtype=np.float32)).round() == labels[80:]).all()


def generate_friends(count, groups, rng):
    """Return `count` friends, with up to 50 mostly in-group mutuals and 11 attributes, and their groups."""
    group_indices = rng.integers(groups, size=count)
    friends = []
    for index, group_index in enumerate(group_indices):
        group_members = np.flatnonzero(group_indices[:index] == group_index)
        others = rng.integers(index, size=10) if index else []
        mutuals = [*rng.permutation(group_members)[:40], *others]
        attributes = {f"detail {detail}": [f"value {rng.zipf(1.3)}"] for detail in range(10)}
        attributes |= {"school": [f"school {group_index if rng.random() < 0.5 else rng.integers(count)}"]}
        friends.append(Friend(str(index), attributes=attributes, mutuals=list(map(str, mutuals))))
    return friends, group_indices


def build_groups(group_indices, indices):
    return [Group(f"g{group_indices[index]}", members=[str(index)]) for index in indices]


def predict_probabilities(account, friends):
    rankings = (recommend_groups(account, friend, "auto").groups for friend in friends)
    return np.array([[g.probability for g in sorted(groups, key=lambda g: g.id)] for groups in rankings])


def test_incremental_fit_updates_few_anchors_and_approximates_full_fit(monkeypatch):
    friends, group_indices = generate_friends(380, 8, np.random.default_rng(0))
    account = Account("a")
    changes.apply_observation(
        account, Observation("a", friends=friends[:300], groups=build_groups(group_indices, range(250)))
    )
    recommend_groups(account, friends[-1], "auto")
    added, add = [], IncrementalInverse.add_slots
    monkeypatch.setattr(
        IncrementalInverse, "add_slots", lambda *args: (added.append(len(args[1])), add(*args))
    )
    for index in range(300, 350):
        moved = Group(f"g{group_indices[index - 300]}", removed=[str(index - 300)])
        groups = [*build_groups(group_indices, [index]), moved]
        changes.apply_observation(account, Observation("a", friends=[friends[index]], groups=groups))
        recommend_groups(account, friends[-1], "auto")
    assert 0 < max(added) < 40
    fresh = Account("a", friends=account.friends, groups=account.groups)
    assert predict_probabilities(account, friends[350:]) == pytest.approx(
        predict_probabilities(fresh, friends[350:]), abs=0.1
    )


def test_anchor_sampling_bounds_matrix_size_and_keeps_accuracy(monkeypatch):
    monkeypatch.setattr(model, "MAX_SORTED_ANCHORS", 60)
    monkeypatch.setattr(model, "MAX_POPULATION_ANCHORS", 40)
    friends, group_indices = generate_friends(330, 6, np.random.default_rng(0))
    account = Account("a")
    changes.apply_observation(
        account, Observation("a", friends=friends[:300], groups=build_groups(group_indices, range(300)))
    )
    assert (predict_probabilities(account, friends[300:]).argmax(axis=1) == group_indices[300:]).all()
    fitted_model = model.GroupModel()
    fitted_model.partial_fit(get_friend_matrices(account).graph, np.arange(300))
    assert fitted_model.sorted_ridge.inverses["mixed"].matrix.shape == (60, 60)


ids = st.sampled_from("abcdefg")
flags = st.sampled_from([None, None, True, False])
any_friend = st.builds(
    Friend,
    ids,
    attributes=st.none() | st.dictionaries(st.sampled_from("xy"), st.lists(ids, max_size=2)),
    mutuals=st.none() | st.lists(ids),
    no_group=flags,
    gone=flags,
)
any_group = st.builds(
    Group, st.sampled_from("GHI"), members=st.lists(ids), complete=st.booleans(), automatic=flags, gone=flags
)


@settings(max_examples=60)
@given(st.lists(st.tuples(st.lists(any_friend), st.lists(any_group), any_friend), min_size=1, max_size=4))
def test_any_history_yields_a_valid_ranking(history):
    account = Account("a")
    for friends, groups, query in history:
        changes.apply_observation(account, Observation("a", friends=friends, groups=groups))
        ranked = recommend_groups(account, query, "auto").groups
        assert {g.id for g in ranked} == {g.id for g in account.groups if not (g.automatic or g.gone)}
        probabilities = [group.probability for group in ranked]
        assert probabilities == sorted(probabilities, reverse=True)
        assert all(0 <= probability <= 1 for probability in probabilities)
        assert all(group.reasons for group in ranked if group.recommended)


def test_group_visitor_and_visitor_feature_matrices():
    friends = [Friend("1", attributes={"a": ["x", "y"]}), Friend("2", attributes={"a": ["Y"]})]
    matrices = get_friend_matrices(Account("a", friends=friends, groups=[Group("g", members=["2"])]))
    assert matrices.group_visitor.toarray().tolist() == [[0, 1]]
    assert matrices.visitor_feature.toarray().tolist() == [[1, 1], [0, 1]]


@pytest.mark.slow
def test_trained_scorer_generalizes_to_held_out_accounts(tmp_path):
    rng = np.random.default_rng(0)
    samples = [
        sample
        for _ in range(70)
        for sample in generate_training_samples(generate_synthetic_account(rng), rng)
    ]
    write_scorer(
        train_scorer(samples[0][0], [sample for _, sample in samples[20:]], step_count=400),
        tmp_path / "scorer.json",
    )
    scorer = read_scorer(tmp_path / "scorer.json")
    assert scorer.feature_names == read_scorer().feature_names
    error = np.mean(
        [
            ((scorer.predict_proba(sample.meta_features) - sample.labels) ** 2).mean()
            for _, sample in samples[:20]
        ]
    )
    assert error < 0.7 * np.mean([sample.labels.var() for _, sample in samples[:20]])


def test_community_detection_separates_cliques_joined_by_one_link():
    graph = block_diag(*[1 - np.eye(5)] * 3)
    graph[[0, 5, 6, 10], [5, 0, 10, 6]] = 1
    communities = partition_graph(csr_array(graph)).reshape(3, 5)
    assert (communities == communities[:, :1]).all()
    assert len(set(communities[:, 0])) == 3


@given(st.sets(st.tuples(st.integers(0, 7), st.integers(0, 7))))
def test_isolated_nodes_are_singleton_communities(edges):
    adjacency = np.zeros((8, 8))
    for source, target in edges:
        adjacency[source, target] = adjacency[target, source] = source != target
    communities = partition_graph(csr_array(adjacency))
    assert (np.bincount(communities)[communities[~adjacency.any(axis=1)]] == 1).all()


def test_metrics_match_hand_computed_values():
    # Friends are in A, in A and B, in B, and in B. The first group named is A, A, A and B.
    labels = np.array([[0, 1, 0], [0, 1, 1], [0, 0, 1], [0, 0, 1]], dtype=bool)
    ranking = np.array([[1, 2, 0]] * 3 + [[2, 1, 0]])
    outcomes = Outcomes(ranking, np.zeros((4, 3)), ranking[:, :1] == np.arange(3), labels)
    assert (outcomes.compute_hit_rate_at(1), outcomes.compute_hit_rate_at(2), outcomes.hit_rate) == (
        0.75,
        1,
        0.5,
    )
    assert outcomes.accuracy == pytest.approx(1 - ((1 / 3 + 0) / 2 + (0 + 2 / 3) / 2) / 2)
    assert outcomes.balanced_accuracy == pytest.approx(((1 + 1 / 2) / 2 + (1 / 3 + 1) / 2) / 2)
    assert outcomes.f1 == pytest.approx((1 + 2 / 3 + 0 + 1) / 4)
    assert replace(outcomes, predicted=labels).f1 == 1
