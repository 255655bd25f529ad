"""Synthetic accounts for tests and screenshots."""

import itertools
import random
from datetime import UTC, datetime, timedelta

FIRST_NAMES = (
    "Ana Bo Cleo Dev Edda Finn Gus Hana Ivo Jun Kai Lena Milo Nia Omar Pia Rui Suvi Teo Uma Vik Wren"
)
LAST_NAMES = (
    "Alder Brandt Castell Dunn Eklund Fenwick Garro Haverly Iwata Joyner Kessel Lindqvist Marsh Novak"
)
# Name: (size, shared attribute, its value). The last community has no group on the site.
COMMUNITIES = {
    "Family": (22, "town", "Wickmoor"),
    "Work": (58, "employer", "Orrery"),
    "Climbing": (34, "interests", "climbing"),
    "University": (64, "school", "Norport University"),
    "Neighbours": (18, "town", "Tarnby"),
    "Choir": (16, "interests", "choir"),
}
# (view subject, captions, tags)
THEMES = [
    (
        "group:Family",
        "Cake for the twins|Kids at the lake|School play|Sunday lunch",
        "kids family birthday home",
    ),
    ("group:Work", "Launch day|Whiteboard|Offsite", "work office team"),
    ("group:Climbing", "North face|First lead|Chalk everywhere", "climbing bouldering crag"),
    ("friends", "Front row|Quiz night|Summer party", "concert party music"),
    ("public", "Harbour at dawn|Fog on the moor|Old bridge", "landscape sunrise nature sky"),
    ("public", "Sourdough|Market day|Tram 12", "food street city architecture"),
]
OVERSHARED_PHOTOS = [
    ("Bath time", "kids home", "public"),
    ("Mia’s first day at school", "kids family school", "public"),
    ("Next year’s roadmap", "work office", "public"),
    ("Grandma in hospital", "family hospital", "friends"),
]
HOSTILE_TEXTS = ["<img src=x onerror=alert(1)><b>bold</b>", "\u202eשלום مرحبا", "W" * 500]


def build_sample_account(photos=240, sorted_share=0.6):
    """Return an observation with `photos` typical photos, `OVERSHARED_PHOTOS` and one misfiled friend.

    `sorted_share` is the fraction of each community that is in its group.
    """
    rng = random.Random(1)
    names = [" ".join(pair) for pair in itertools.product(FIRST_NAMES.split(), LAST_NAMES.split())]
    rng.shuffle(names)
    communities = {name: [names.pop() for _ in range(size)] for name, (size, *_) in COMMUNITIES.items()}
    all_names = [name for members in communities.values() for name in members]
    friends = []
    for community, members in communities.items():
        _, attribute, value = COMMUNITIES[community]
        for index, name in enumerate(members):
            mutuals = rng.sample(members, 5) + rng.sample(all_names, rng.random() < 0.3)
            if index % 8 == 7:
                mutuals = rng.sample(members, 2) + rng.sample(
                    communities["Work"] + communities["Climbing"], 3
                )
            attributes = {attribute: [value]} if rng.random() < 0.6 else {}
            friends.append({"id": name, "name": name, "mutuals": mutuals, "attributes": attributes})
    groups = [
        {"id": name, "name": name, "members": members[: int(len(members) * sorted_share)], "complete": True}
        for name, members in list(communities.items())[:-1]
    ]
    groups[0]["members"].append(groups[3]["members"].pop(0))

    posts = [
        (rng.choice(titles.split("|")), " ".join(rng.sample(tags.split(), 2)), subject)
        for subject, titles, tags in rng.choices(THEMES, k=photos)
    ]
    for index, overshared in enumerate(OVERSHARED_PHOTOS):
        posts.insert(index * photos // len(OVERSHARED_PHOTOS), overshared)
    return {
        "friends": friends,
        "groups": groups,
        "photos": [_build_photo(index, *post) for index, post in enumerate(posts)],
    }


def _build_photo(index, title, tags, subject):
    return {
        "id": f"p{index}",
        "text": title,
        "tags": tags.split(),
        "posted_at": (datetime(2024, 1, 1, tzinfo=UTC) + timedelta(days=4 * index)).isoformat(),
        "access": {"view": {"allow": [subject]}},
        "url": f"https://hub.example/photos/{index}",
    }


def build_hostile_account():
    """Return the sample, with markup, right-to-left text or 500 characters in every name and tag."""
    observation, texts = build_sample_account(60), itertools.cycle(HOSTILE_TEXTS)
    for friend in observation["friends"]:
        friend |= {"name": next(texts), "bio": next(texts), "url": "javascript:alert(1)"}
        friend["attributes"][next(texts)] = [next(texts)]
    for group in observation["groups"]:
        group["name"] = next(texts) + group["id"]
    for photo in observation["photos"]:
        photo |= {"text": next(texts), "tags": [*photo["tags"], next(texts)], "url": "javascript:alert(1)"}
    return observation
