"""Synthetic accounts of any size. No estimator was tuned on them."""

import base64
import io
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

import numpy as np
from msgspec.structs import replace
from PIL import Image

from tests.support.embeddings import create_embedding
from whosees.images.vocabulary import load_concepts
from whosees_schema.access import Rule
from whosees_schema.observation import Friend, Group, Observation, Photo

# The friend, group and photo counts, and whether the account is plain: without images and a linked account.
SIZES = {
    "tiny": (12, 3, 10, False),
    "usual, plain": (1_000, 30, 5_000, True),
    "usual": (1_000, 30, 5_000, False),
    "ten times": (10_000, 300, 50_000, False),
}
HELD_OUT_COUNT = 80
LINKED_ACCOUNT = "social.example/ada"
# The linked account has one in this many of the friends, and of the photos.
LINKED_FRIEND_STEP, LINKED_PHOTO_STEP = 3, 10
# Noise of this size gives a WebP file of about 4 KB, like a real thumbnail.
THUMBNAIL_SIZE = (80, 64)

WORDS = """beach sunset mountain forest river bridge castle garden flower harbour market museum concert
stadium birthday wedding baby school party picnic dinner kitchen office meeting hospital church dog cat horse
bicycle train snow rain camping climbing swimming football chess guitar""".split()  # noqa: SIM905
CONCEPT_NAMES = [concept.name for concept in load_concepts() if not concept.flag]


@dataclass
class SyntheticAccount:
    """The last `HELD_OUT_COUNT` friends and photos are not stored. `group_indices` has one per friend."""

    friends: list[Friend]
    group_indices: list[int]
    groups: list[Group]
    photos: list[Photo]
    is_plain: bool

    def build_observations(self, account):
        """Return the stored records as an observation of `account`, followed by the linked account."""
        own = Observation(
            account,
            friends=self.friends[:-HELD_OUT_COUNT],
            groups=self.groups,
            photos=self.photos[:-HELD_OUT_COUNT],
        )
        return [own] if self.is_plain else [own, self._build_linked_observation()]

    def _build_linked_observation(self):
        """Return `LINKED_ACCOUNT`: some of the same people, held-out ones too, under other ids."""
        friends = self.friends[::LINKED_FRIEND_STEP]
        linked_ids = {friend.id: f"linked-{friend.id}" for friend in friends}

        def map_ids(ids):
            return [linked_ids[id_] for id_ in ids if id_ in linked_ids]

        return Observation(
            LINKED_ACCOUNT,
            friends=[
                replace(friend, id=linked_ids[friend.id], mutuals=map_ids(friend.mutuals))
                for friend in friends
            ],
            groups=[replace(group, members=map_ids(group.members)) for group in self.groups],
            photos=[
                replace(photo, people=None, embedding=None, thumbnail=None)
                for photo in self.photos[:-HELD_OUT_COUNT:LINKED_PHOTO_STEP]
            ],
        )


def generate_account(size, seed):
    """Return the `SyntheticAccount` of `size`, a key of `SIZES`, for the random `seed`."""
    friend_count, group_count, photo_count, is_plain = SIZES[size]
    rng = np.random.default_rng(seed)
    weights = 1 / np.arange(2, group_count + 2)
    group_indices = rng.choice(group_count, friend_count + HELD_OUT_COUNT, p=weights / weights.sum())
    friends = [_generate_friend(number, group_indices, rng) for number in range(len(group_indices))]
    is_sorted = rng.random(friend_count) < 0.7
    groups = [
        Group(
            f"g{group_index}",
            name=f"{WORDS[group_index % len(WORDS)].title()} {group_index}",
            members=[
                friends[index].id
                for index in np.flatnonzero((group_indices[:friend_count] == group_index) & is_sorted)
            ],
            complete=True,
        )
        for group_index in range(group_count)
    ]
    stored_friends, thumbnail = friends[:friend_count], _generate_thumbnail(rng)
    photos = [
        _generate_photo(number, group_count, stored_friends, thumbnail, rng)
        for number in range(photo_count + HELD_OUT_COUNT)
    ]
    if is_plain:
        photos = [replace(photo, embedding=None, thumbnail=None) for photo in photos]
    return SyntheticAccount(friends, group_indices.tolist(), groups, photos, is_plain)


def _generate_friend(number, group_indices, rng):
    """About 40 mutual friends, four in five from their own group, and a short profile."""
    group_index = group_indices[number]
    group_peers = rng.permutation(np.flatnonzero(group_indices[:number] == group_index))[:32]
    others = rng.integers(number, size=8) if number else []
    return Friend(
        f"hash-of-p{number}",
        name=f"Person {rng.zipf(1.2)}",
        url=f"https://hub.example/channel/p{number}",
        mutuals=[f"hash-of-p{other}" for other in {*group_peers, *others}],
        attributes={
            "school": [f"School {group_index if rng.random() < 0.4 else rng.zipf(1.3)}"],
            "location": [f"Town {rng.zipf(1.5)}"],
            "age": [str(rng.integers(16, 80))],
            "interests": rng.choice(WORDS, 3).tolist(),
        },
        bio=" ".join(rng.choice(WORDS, 8)) if rng.random() < 0.3 else None,
    )


def _generate_thumbnail(rng):
    file = io.BytesIO()
    Image.fromarray(rng.integers(256, size=(*THUMBNAIL_SIZE, 3), dtype=np.uint8)).save(file, "WEBP")
    return file.getvalue()


def _generate_photo(number, group_count, friends, thumbnail, rng):
    """Tags mix dictionary words and synthetic ones. The first determines the image and 85% of audiences."""
    word_index = int(rng.integers(len(WORDS)))
    tags = [WORDS[word_index], *rng.choice(WORDS, 2).tolist(), *(f"trip{rng.zipf(1.2)}" for _ in range(3))]
    draw, friend_id = rng.random(), friends[rng.integers(len(friends))].id
    if draw < 0.05:
        allow = [f"person:{friend_id}"]
    elif draw < 0.15:
        allow = [f"group:g{rng.integers(group_count)}"]
    else:
        allow = ["public"] if word_index < 14 else [f"group:g{word_index % group_count}"]
    embedding = create_embedding(CONCEPT_NAMES[word_index], seed=int(rng.integers(2**32)))
    return Photo(
        f"photo-{number}",
        tags=tags,
        text=" ".join(rng.choice(WORDS, 4)) if rng.random() < 0.5 else None,
        people=[friend_id] if rng.random() < 0.2 else None,
        posted_at=datetime(2015, 1, 1, tzinfo=UTC) + timedelta(hours=2 * number),
        access={"view": Rule(allow)},
        embedding=base64.b64decode(embedding),
        thumbnail=thumbnail,
    )
