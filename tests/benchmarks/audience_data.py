"""The public data sets for audiences, read from ../shared/data, and how they are scored."""

import random
import re
import tempfile
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from scipy.stats import rankdata

from tests.support.service import ACCOUNT, ROOT, Service
from whosees.store.store import Store
from whosees.system.home import Home

DATA_DIRECTORY = ROOT.parent / "shared" / "data"
PRIVATE_TOPICS = ("animal", "plant", "flower", "food", "vehicle")
ROLE_DATA_SETS = ("americas_small", "apj", "customer", "domino", "emea", "fire1", "fire2", "hc")


def read_table(name):
    return [line.split("\t") for line in (DATA_DIRECTORY / name).read_text("utf-8").split("\n")[1:] if line]


def split_cell(cell):
    return cell.split(",") if cell else []


def sample_indices(seed, total, count):
    return random.Random(seed).sample(range(total), count)


def read_picalert(split, file="tags.tsv"):
    """(tags, private) for each photo."""
    return [
        (split_cell(tags), private == "1")
        for row_split, private, tags in read_table(f"picalert/{file}")
        if row_split == split
    ]


def assign_topic_labels(photos):
    """Label a photo private if it has a tag in `PRIVATE_TOPICS`, and remove those tags."""
    return [
        ([tag for tag in tags if tag not in PRIVATE_TOPICS], not set(tags).isdisjoint(PRIVATE_TOPICS))
        for tags, _ in photos
    ]


def read_vispr():
    """For each user, (tags, private) for each attribute."""
    words = {
        id_: re.findall("[a-z]+", f"{text} {group}".lower())
        for id_, group, text in read_table("vispr/attributes.tsv")
    }
    header = (DATA_DIRECTORY / "vispr/ratings.tsv").read_text().split("\n")[0].split("\t")
    return {
        int(user): [(words[id_], float(rating) >= 4) for id_, rating in zip(header[1:], ratings, strict=True)]
        for user, *ratings in read_table("vispr/ratings.tsv")
    }


def read_enron():
    """For each sender, (words, recipients) for each message, in time order."""
    senders = {}
    for sender, recipients, words in read_table("enron/messages.tsv"):
        senders.setdefault(int(sender), []).append((split_cell(words), split_cell(recipients)))
    return senders


def build_photo(number, tags, allow):
    return {"id": str(number), "tags": tags, "access": {"view": {"allow": allow}}}


def build_labelled_photos(photos):
    return [
        build_photo(index, tags, ["friends" if private else "public"])
        for index, (tags, private) in enumerate(photos)
    ]


def format_scores(private, predicted_private):
    """Balanced accuracy / over-share, the share of private photos predicted as public."""
    private, predicted = np.array(private), np.array(predicted_private)
    private_recall, public_recall = 100 * predicted[private].mean(), 100 - 100 * predicted[~private].mean()
    return f"{(private_recall + public_recall) / 2:.1f} / {100 - private_recall:.0f}"


def compute_auc(positive, scores):
    positive = np.array(positive)
    count = positive.sum()
    return (rankdata(scores)[positive].sum() - count * (count + 1) / 2) / count / (len(positive) - count)


@contextmanager
def open_scratch_service():
    with tempfile.TemporaryDirectory() as directory, Store(Home.from_root(Path(directory))) as store:
        yield Service.from_store(store)


def print_row(name, cells):
    print(f"| {name} | {' | '.join(cells)} |", flush=True)


def suggest_audience(service, tags, method="auto"):
    return service.post(
        "/v1/suggest/audience", account=ACCOUNT, photo={"id": "new", "tags": tags}, method=method
    )


def predict_with_service(service, history, photos, method="auto", **profile):
    """Return whether each of `photos` is suggested non-public, given only `history` and `profile`."""
    service.post("/v1/forget", everything=True)
    service.post("/v1/profile/change", **profile)
    service.observe(photos=build_labelled_photos(history))
    return [
        suggest_audience(service, tags, method)["access"]["view"]["allow"] != ["public"] for tags in photos
    ]
