"""Measures the quality of audience suggestions through the service, with default settings.

    OPENBLAS_NUM_THREADS=1 python -m tests.benchmarks.audiences [PART ...]

Needs ../shared/data, the word model and the `bench` extra. With no PART it runs all, in about 20 minutes.
"""

import sys
from collections import defaultdict
from functools import partial

import numpy as np

from tests.benchmarks import audience_data as data
from tests.benchmarks.audience_data import predict_with_service, print_row, suggest_audience
from tests.benchmarks.audience_peers import PEERS, VOTE_WEIGHTS, fit_person_knn, rank_recipients
from tests.support.service import ACCOUNT
from whosees.text.lexicon import TOPICS
from whosees.text.wordnet import MEASURES, NounIndex

ALL = None


def score_on_samples(predict, train, test, size, part_count):
    """Pools 20 histories. To save time, each is scored on one of `parts` of the test rows, in turn."""
    if size in (0, ALL):
        runs = [(train[:size], test)]
    else:
        histories = (
            [train[index] for index in data.sample_indices(seed, len(train), size)] for seed in range(20)
        )
        runs = [(history, test[seed % part_count :: part_count]) for seed, history in enumerate(histories)]
    predictions = [
        prediction
        for history, test_rows in runs
        for prediction in predict(history, [tags for tags, _ in test_rows])
    ]
    return data.format_scores([private for _, test_rows in runs for _, private in test_rows], predictions)


def benchmark_picalert(service):
    train, test = data.read_picalert("train"), data.read_picalert("test")
    print_row("PicAlert, history of", ["0", "20", "200", "all"])
    print_row(
        "auto",
        [
            score_on_samples(partial(predict_with_service, service), train, test, size, part_count=4)
            for size in (0, 20, 200, ALL)
        ],
    )


def benchmark_picalert_peers(_):
    train, test = data.read_picalert("train"), data.read_picalert("test")
    print_row("PicAlert, history of", ["20", "200", "all"])
    for name, peer in PEERS.items():
        print_row(name, [score_on_samples(peer, train, test, size, part_count=4) for size in (20, 200, ALL)])


def benchmark_picalert_papers(service):
    train, test = data.read_picalert("train"), data.read_picalert("test")
    print_row("PicAlert, history of", ["20", "200", "all"])
    for method in ("probability", "topics", "clusters"):
        predict = partial(predict_with_service, service, method=method)
        print_row(
            method, [score_on_samples(predict, train, test, size, part_count=20) for size in (20, 200, ALL)]
        )


def benchmark_habits(service):
    train, test = data.read_picalert("train"), [tags for tags, _ in data.read_picalert("test")]
    for name, allow in ("public", "public"), ("for one group", "group:1"):
        public = []
        for seed in range(3):
            service.post("/v1/forget", everything=True)
            service.observe(
                photos=[
                    data.build_photo(index, train[index][0], [allow])
                    for index in data.sample_indices(seed, len(train), 50)
                ]
            )
            public += [
                suggest_audience(service, tags)["access"]["view"]["allow"] == ["public"]
                for tags in test[seed::3]
            ]
        print_row(f"Suggested public after 50 photos, all {name}", [f"{100 * np.mean(public):.1f}%"])


def benchmark_topic_user(service):
    train, test = (data.assign_topic_labels(data.read_picalert(split)) for split in ("train", "test"))
    private_topics = {name: {"sensitivity": 10} for name in data.PRIVATE_TOPICS}
    other_topics = {name: {"sensitivity": 1} for name in TOPICS}
    print_row("Topic user, history of", ["20"])
    for name, topics in (
        ("no topics set", {}),
        ("five topics at 10", private_topics),
        ("and the rest at 1", other_topics | private_topics),
    ):
        predict = partial(predict_with_service, service, topics=topics)
        print_row(name, [score_on_samples(predict, train, test, 20, part_count=10)])


def _score_vispr(predict, size, seeds=5):
    private, predictions = [], []
    for user, photos in _get_vispr_test_users().items():
        for seed in range(seeds):
            history_indices = data.sample_indices(1000 * seed + user, len(photos), size)
            test_rows = [photo for index, photo in enumerate(photos) if index not in history_indices]
            predictions += predict(
                user, [photos[index] for index in history_indices], [tags for tags, _ in test_rows]
            )
            private += [is_private for _, is_private in test_rows]
    return data.format_scores(private, predictions)


def _get_vispr_test_users():
    """Settings were tuned on the users at even indices, so only the others are scored."""
    return dict(list(data.read_vispr().items())[1::2])


def _print_vispr_rows(predictors):
    print_row("VISPR, history of", ["20", "50"])
    for name, predict in predictors.items():
        print_row(
            name, [_score_vispr(lambda _, *arguments, f=predict: f(*arguments), size) for size in (20, 50)]
        )


def benchmark_vispr(service):
    _print_vispr_rows({"auto": partial(predict_with_service, service)})


def benchmark_vispr_peers(_):
    _print_vispr_rows(PEERS)


def benchmark_vispr_cards(service):
    photos_by_user, cards = data.read_vispr(), {}
    for user, photos in photos_by_user.items():
        predict_with_service(service, photos, [])
        cards[str(user)] = service.post("/v1/profile/card", tags=[tag for tags, _ in photos for tag in tags])

    def predict(user, history, photos):
        others = {name: card for name, card in cards.items() if name != str(user)}
        return predict_with_service(service, history, photos, cards=others)

    print_row("VISPR at 20, with the other users as cards", [_score_vispr(predict, 20, seeds=2)])


def benchmark_enron(service):
    """Settings were tuned on the senders with even ids."""
    hits = defaultdict(list)
    for sender, messages in data.read_enron().items():
        service.post("/v1/forget", everything=True)
        for index, (words, recipients) in enumerate(messages):
            if index >= 10:
                ranked = {
                    name: rank_recipients(messages[:index], words, vote)
                    for name, vote in VOTE_WEIGHTS.items()
                }
                ranked["auto"] = [
                    subject["subject"].removeprefix("person:")
                    for subject in suggest_audience(service, words)["subjects"]
                ]
                for name, people in ranked.items():
                    hits[name].append(
                        [sender % 2, *(not set(recipients).isdisjoint(people[:k]) for k in (1, 3))]
                    )
            service.observe(
                photos=[data.build_photo(index, words, [f"person:{person}" for person in recipients])]
            )
    print_row("Enron, hit@1 / hit@3", ["all senders", "odd senders"])
    for name, values in hits.items():
        subsets = np.array(values), np.array([value for value in values if value[0]])
        print_row(name, ["{1:.1f} / {2:.1f}".format(*100 * part.mean(axis=0)) for part in subsets])


def benchmark_roles(service):
    print_row("HP roles, R-precision", ["whosees", "person-kNN"])
    for name in data.ROLE_DATA_SETS:
        grants = data.read_table(f"hp_roles/{name}.tsv")
        hidden_rows = set(data.sample_indices(0, len(grants), len(grants) // 5))
        training_grants = [grant for index, grant in enumerate(grants) if index not in hidden_rows]
        allowed, hidden = defaultdict(list), defaultdict(set)
        for person, item in training_grants:
            allowed[item].append(f"person:{person}")
        for person, item in (grants[index] for index in hidden_rows):
            hidden[person].add(item)
        service.post("/v1/forget", everything=True)
        service.observe(photos=[data.build_photo(item, [], allow) for item, allow in allowed.items()])

        peer, precisions = fit_person_knn(training_grants), []
        for person in hidden.keys() & {person for person, _ in training_grants}:
            count = len(hidden[person])
            response = service.post("/v1/suggest/photos", account=ACCOUNT, friend={"id": person}, limit=count)
            rankings = [photo["id"] for photo in response["photos"]], peer(person)[:count]
            precisions.append([len(hidden[person].intersection(ranking)) / count for ranking in rankings])
        print_row(name, [f"{100 * mean:.1f}" for mean in np.mean(precisions, axis=0)])


def benchmark_words(_):
    print_row("Pearson correlation", list(MEASURES))
    for name in ("rg65", "mc30"):
        pairs = data.read_table(f"wordsim/{name}.tsv")
        values = [
            [NounIndex([a]).compute_similarity(b, measure)[0] for a, b, _ in pairs] for measure in MEASURES
        ]
        print_row(
            name, [f"{np.corrcoef(value, [float(r) for *_, r in pairs])[0, 1]:.3f}" for value in values]
        )


PARTS = (
    benchmark_picalert,
    benchmark_picalert_peers,
    benchmark_picalert_papers,
    benchmark_habits,
    benchmark_topic_user,
    benchmark_vispr,
    benchmark_vispr_peers,
    benchmark_vispr_cards,
    benchmark_enron,
    benchmark_roles,
    benchmark_words,
)

if __name__ == "__main__":
    for part in PARTS:
        if part.__name__.removeprefix("benchmark_") in sys.argv[1:] or not sys.argv[1:]:
            with data.open_scratch_service() as scratch:
                part(scratch)
            print()
