"""`evaluate` and the audit on the accounts of simulated owners, whose photos are mostly untagged.

    python -m tests.benchmarks.image_owners IMAGE_DIRECTORY [--first-seed N]

Each account is a random draw of 300 DIPA2 photos, posted in sets of one to three with the same audience. Ten
restricted photos are public by mistake. The image weights were fitted without the account's photos. Tune on
seeds from 100; the docs give those from 0.
"""

import argparse
from datetime import UTC, datetime, timedelta

import numpy as np

from tests.benchmarks.image_quality import create_photo, open_service
from tests.support.account_builder import FRIENDS, GROUPS, create_rule
from tests.support.service import ACCOUNT
from tests.training.dipa2 import add_dataset_arguments, load_dataset, load_embeddings
from tests.training.train_image_weights import fit_weights

PHOTO_COUNT, MISTAKE_COUNT, FINDING_COUNT, TRIAL_COUNT, TAGGED_SHARE = 300, 10, 20, 8, 0.12
PERSON_CLASSES = {"person", "boy", "girl", "human face", "man", "woman"}
AUDIENCE_BY_SUBJECT = {
    "people": "group:fam",
    "screens": "group:work",
    "vehicles": "group:club",
    "pets": "public",
    "buildings": "public",
}


def choose_by_subject(dataset, row):
    """Return the view subject of an owner with one habit for each subject. "" is only me; None skips."""
    return "" if "identity" in dataset.objects[row] else AUDIENCE_BY_SUBJECT.get(dataset.subjects[row])


def choose_by_crowd(dataset, row):
    """The same for an owner who publishes exactly what DIPA2's crowd workers would."""
    if dataset.private[row] < 1:
        return "public" if dataset.private[row] == 0 else None
    if "identity" in dataset.objects[row]:
        return ""
    if dataset.subjects[row] == "screens":
        return "group:work"
    return "group:fam" if dataset.objects[row] & PERSON_CLASSES else "friends"


OWNERS = {"by subject": choose_by_subject, "as the crowd": choose_by_crowd}


def create_account(dataset, embeddings, choose_subject, seed):
    """Return the photos of an account, oldest first, and the ids of the mistakes."""
    rng = np.random.default_rng(seed)
    subjects = {row: choose_subject(dataset, row) for row in rng.permutation(len(embeddings)).tolist()}
    rows = [row for row, subject in subjects.items() if subject is not None][:PHOTO_COUNT]
    photo_sets = []
    for subject in sorted({subjects[row] for row in rows}):
        pool = [row for row in rows if subjects[row] == subject]
        while pool:
            size = rng.integers(1, 4)
            photo_sets.append(pool[:size])
            pool = pool[size:]
    rng.shuffle(photo_sets)
    candidates = [row for row in rows if subjects[row] not in ("public", "friends")]
    mistakes = set(rng.choice(candidates, MISTAKE_COUNT, replace=False).tolist())
    photos, posted_at = [], datetime(2025, 1, 5, tzinfo=UTC)
    for photo_set in photo_sets:
        posted_at += timedelta(hours=int(rng.integers(20, 190)))
        for index, row in enumerate(photo_set):
            subject = "public" if row in mistakes else subjects[row]
            photo = create_photo(
                embeddings,
                row,
                access={"view": create_rule(*filter(None, [subject]))},
                posted_at=(posted_at + timedelta(minutes=index)).isoformat(),
                tags=sorted(filter(None, dataset.objects[row]))[: int(rng.random() < TAGGED_SHARE)],
            )
            photos.append(photo)
    return photos, {str(row) for row in mistakes}


def run_trial(dataset, embeddings, choose_subject, seed):
    """Return the errors and over-shares of `auto` and of the last audience, and the mistakes found."""
    photos, mistakes = create_account(dataset, embeddings, choose_subject, seed)
    is_training = ~np.isin(np.arange(len(embeddings)), [int(photo["id"]) for photo in photos])
    with open_service(fit_weights(embeddings, dataset, is_training)) as service:
        service.observe(friends=FRIENDS, groups=GROUPS, photos=photos)
        findings = service.poll_until_ready("/v1/audit", limit=FINDING_COUNT)["findings"]
        scores = service.post("/v1/evaluate/audiences", account=ACCOUNT)["scores"]
    auto, last = (next(s for s in scores if s["method"] == name) for name in ("auto", "last audience"))
    found_count = sum(finding["photo"]["id"] in mistakes for finding in findings)
    return 100 - auto["exact"], 100 - last["exact"], auto["over_shared"], last["over_shared"], found_count


def main():
    parser = argparse.ArgumentParser()
    add_dataset_arguments(parser)
    parser.add_argument("--first-seed", type=int, default=0)
    arguments = parser.parse_args()
    dataset = load_dataset(arguments.labels)
    embeddings = load_embeddings(arguments.image_directory, dataset.file_names)
    seeds = range(arguments.first_seed, arguments.first_seed + TRIAL_COUNT)
    for name, choose_subject in OWNERS.items():
        results = np.array([run_trial(dataset, embeddings, choose_subject, seed) for seed in seeds])
        errors, last_errors, over_shares, last_over_shares, found_count = results.mean(axis=0)
        print(
            f"{name}: errors {errors:.1f}% (last audience {last_errors:.1f}%), at most half in"
            f" {(results[:, 0] <= results[:, 1] / 2).sum()} of {TRIAL_COUNT} accounts;"
            f" too wide {over_shares:.1f}% ({last_over_shares:.1f}%);"
            f" {found_count:.1f} of {MISTAKE_COUNT} mistakes found",
            flush=True,
        )


if __name__ == "__main__":
    main()
