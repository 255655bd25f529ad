"""Checks each invariant on seeded random accounts.

The oracle uses plain sets of people and the true members of each group, of which the service may know only
some. It shares no code with the service.
"""

import random
from contextlib import contextmanager

import pytest

from tests.support.account_builder import AccountBuilder, create_rule
from tests.support.embeddings import create_embedding
from tests.support.service import Service
from whosees.store.store import Store

FRIEND_IDS = ["bea", "cy", "di", "ed", "flo", "gus"]
ALL_FRIENDS = {*FRIEND_IDS, "unseen friend"}
EVERYONE = {*ALL_FRIENDS, "stranger"}
GROUP_NAMES = {"fam": "Family", "work": "Work", "club": "Chess club"}
HARMLESS_TAGS = ["sunset", "lake", "bridge", "flower"]
TAGS = [*HARMLESS_TAGS, "dog", "beer", "kids", "party", "office", "passport", "zqxv", "Kontoauszug"]
RULE_TEXTS = ["Public", "Friends", "Friends except Colleagues", "Family", '"Chess club", Work', "Only me"]
SITE_DEFAULTS = {"allow": ["public", "friends", "group", "person"], "deny": ["group", "person"]}
CONCEPTS = ["mountains", "a bridge", "a dog", "beer", "a child", "a man", "a passport", "a blank image"]

# From this seed on, most photos have an image.
FIRST_IMAGE_SEED = 20
# The first six seeds reach every `seed % n` branch in the tests.
SEEDS = [
    *range(6),
    *range(20, 24),
    *(pytest.param(seed, marks=pytest.mark.slow) for seed in (*range(6, 20), *range(24, 36))),
]
parametrize_seeds = pytest.mark.parametrize("seed", SEEDS)


class RandomAccount(AccountBuilder):
    """An account with random groups. `members` holds their true members."""

    def __init__(self, service, seed):
        super().__init__(service)
        self.seed = seed
        self.random, self.site, self.members, groups = random.Random(seed), None, {}, []
        for group_id, name in GROUP_NAMES.items():
            known_ids, is_complete = self.sample(FRIEND_IDS, 1, 3), self.random.random() < 0.6
            hidden_ids = [] if is_complete else self.sample(sorted(ALL_FRIENDS), 0, 2)
            self.members[f"group:{group_id}"] = {*known_ids, *hidden_ids}
            groups.append({"id": group_id, "name": name, "members": known_ids, "complete": is_complete})
        self.observe(friends=[{"id": id_, "name": id_.title()} for id_ in FRIEND_IDS], groups=groups)

    def sample(self, population, min_count, max_count):
        return self.random.sample(population, self.random.randint(min_count, max_count))

    def draw_image(self, generator):
        """Return the `embedding` field of a photo, or no field."""
        if self.seed < FIRST_IMAGE_SEED or generator.random() < 0.25:
            return {}
        concept_names = generator.sample(CONCEPTS, generator.choice([1, 1, 2]))
        return {"embedding": create_embedding(*concept_names, seed=generator.randrange(2))}

    def create_query(self, tags, id_="new"):
        """Return a photo with `tags`, whose image is the same whenever the tags are."""
        return {"id": id_, "tags": tags, **self.draw_image(random.Random(repr((self.seed, tags))))}

    def suggest_for_tags(self, tags, **options):
        return self.post("/v1/suggest/audience", photo=self.create_query(tags), **options)

    def draw_rule(self, public_share=0.3):
        subjects = [*self.members, *(f"person:{id_}" for id_ in FRIEND_IDS[:3])]
        allow = ["friends"] if self.random.random() < 0.3 else self.sample(subjects, 0, 2)
        deny = self.sample(subjects, 1, 1) if self.random.random() < 0.2 else []
        return create_rule(*(["public"] if self.random.random() < public_share else allow), deny=deny)

    def add_history(self, public_share=None, min_count=0, tags=TAGS):
        """Add runs of photos, and return their view rules."""
        if public_share is None:
            public_share = self.random.choice([0, 0.3, 0.7, 1])
        views = []
        while len(views) < min_count or self.random.random() < 0.85:
            view, count = self.draw_rule(public_share), self.random.randint(1, 5)
            other_access = {"comment": self.draw_rule()} if self.random.random() < 0.2 else None
            self.add_photos(
                self.sample(tags, 0, 2),
                *view["allow"],
                deny=view["deny"],
                count=count,
                other_access=other_access,
                **self.draw_image(self.random),
            )
            views += [view] * count
        return views

    def add_rules(self, min_count=0):
        for name in self.sample(["pet", "alcohol", "nature"], min_count, 3):
            operations = ["view", *self.sample(["comment"], 0, 1)]
            rules = {operation: self.random.choice(RULE_TEXTS) for operation in operations}
            self.set_topics(**{name: {"rules": rules, "sensitivity": self.random.choice([None, 2, 9])}})

    def add_exclusions(self, min_count=0):
        excluded_ids = self.sample(FRIEND_IDS, min_count, 1 + min_count)
        self.observe(friends=[{"id": id_, "excluded": True} for id_ in excluded_ids])
        return set(excluded_ids)

    def set_site(self):
        self.site = {
            "operations": ["view", *self.sample(["comment"], 0, 1)],
            "allow": self.sample(SITE_DEFAULTS["allow"], 2, 4),
            "deny": self.sample(SITE_DEFAULTS["deny"], 0, 2),
            "mixes": self.random.random() < 0.8,
            "only_me": self.random.random() < 0.8,
        }
        self.observe(expresses=self.site)

    def set_random_site(self):
        if self.random.random() < 0.5:
            self.set_site()

    def draw_queries(self, count=5):
        return [self.sample(TAGS, 0, 3) for _ in range(count)]

    def expand(self, subjects):
        known = {"public": EVERYONE, "friends": ALL_FRIENDS, **self.members}
        return {id_ for subject in subjects for id_ in known.get(subject, [subject.removeprefix("person:")])}

    def get_intended(self, view):
        return self.expand(view["allow"]) - self.expand(view["deny"]) if view else set()

    def get_viewers(self, view):
        """On a real site, a denied person can sign out and open a public photo."""
        return EVERYONE if self.site and view and "public" in view["allow"] else self.get_intended(view)

    def suggest_viewers(self, *tags, **options):
        return self.get_viewers(self.suggest_audience(*tags, **options)["access"].get("view"))


@pytest.fixture
def account(service, seed):
    return RandomAccount(service, seed)


@parametrize_seeds
def test_no_choice_admits_an_excluded_person_to_any_operation(account, seed):
    account.add_history()
    account.add_rules()
    if seed % 2:
        excluded_ids = account.add_exclusions(min_count=1)
    else:
        excluded_ids = {account.random.choice(FRIEND_IDS)}
        account.add_photos(["party"], "friends", deny=[f"person:{id_}" for id_ in excluded_ids], count=12)
    if seed % 3 == 0:
        account.post("/v1/forget", friend=min(excluded_ids))
    account.set_random_site()
    for tags in account.draw_queries():
        for choice in account.suggest_for_tags(tags, current=account.draw_rule())["choices"]:
            for operation_rule in choice["access"].values():
                assert not account.get_viewers(operation_rule) & excluded_ids, (tags, choice)


@parametrize_seeds
def test_a_rule_admits_nobody_whom_another_term_excludes(account):
    account.add_history(tags=[*HARMLESS_TAGS, "dog", "beer"])
    usual, usual_comment = account.draw_rule(public_share=0), account.draw_rule(public_share=0)
    account.add_photos(
        ["Lena"], *usual["allow"], deny=usual["deny"], count=8, other_access={"comment": usual_comment}
    )
    account.add_history(tags=[*HARMLESS_TAGS, "dog", "beer"])
    account.add_exclusions()
    account.set_random_site()
    nude_viewers = account.suggest_viewers("nude")
    nudity_viewers = account.suggest_viewers(embedding=create_embedding("nudity"))
    account.add_rules(min_count=3)
    for tag in ("dog", "beer", "sunset"):
        assert account.suggest_viewers(tag, "Lena") <= account.get_intended(usual)
        assert account.suggest_viewers(tag, "nude") <= nude_viewers
        assert account.suggest_viewers(tag, embedding=create_embedding("nudity")) <= nudity_viewers
    assert account.suggest_viewers("Lena", embedding=create_embedding("a dog")) <= account.get_intended(usual)


@parametrize_seeds
def test_an_unreadable_photo_is_not_public_for_a_user_who_often_restricts(account):
    views = account.add_history(public_share=0.9, tags=HARMLESS_TAGS)
    account.add_photos(["kids"], "group:fam", count=len(views) // 4)
    account.add_rules()
    account.set_random_site()
    for photo in ({}, {"file_name": "DSC_0042.JPG"}, {"text": "Mein Kontoauszug"}, {"alt": "パスポート"}):
        assert "stranger" not in account.suggest_viewers(**photo)
        assert "stranger" not in account.suggest_viewers(**photo, embedding=create_embedding("a blank image"))


@parametrize_seeds
def test_public_is_never_suggested_without_a_public_photo_in_the_history(account):
    account.add_history(public_share=0, min_count=5)
    # An unknown audience is not a public one.
    account.observe(photos=[{"id": f"unknown {index}", "tags": HARMLESS_TAGS} for index in range(10)])
    account.add_rules()
    account.set_random_site()
    for tags in [HARMLESS_TAGS, ["dog"], *account.draw_queries()]:
        assert "stranger" not in account.suggest_viewers(*tags, **account.draw_image(account.random))


@parametrize_seeds
def test_only_history_or_a_rule_widens_the_current_audience_with_a_warning(account, seed):
    views = account.add_history() if seed % 4 else []
    if has_rules := seed % 3 == 0:
        account.add_rules(min_count=1)
    account.add_exclusions()
    account.set_random_site()
    past_viewers = {id_ for view in views for id_ in account.get_intended(view)}
    for tags in account.draw_queries():
        current = account.draw_rule(public_share=0.1)
        response, current_viewers = (
            account.suggest_for_tags(tags, current=current),
            account.get_viewers(current),
        )
        for choice in response["choices"]:
            if account.get_viewers(choice["access"].get("view")) - current_viewers:
                assert choice["wider_than_current"], (current, choice)
        if new_viewers := account.get_viewers(response["access"].get("view")) - current_viewers:
            assert any("wider" in warning for warning in response["warnings"])
            assert has_rules or new_viewers <= past_viewers, (tags, current)


@parametrize_seeds
def test_a_batch_audience_is_a_subset_of_each_photo_audience(account):
    account.add_history()
    account.add_rules()
    account.add_exclusions()
    photos = [
        account.create_query(tags, f"new {index}") for index, tags in enumerate(account.draw_queries(3))
    ]
    singles = [account.post("/v1/suggest/audience", photo=photo) for photo in photos]
    account.set_random_site()
    batch = account.post("/v1/suggest/audience", photo=photos[0], other_photos=photos[1:])
    for single in singles:
        for operation in single["access"].keys() & batch["access"].keys():
            allowed = account.get_intended(single["access"][operation])
            assert account.get_viewers(batch["access"][operation]) <= allowed
    assert batch["sensitivity"] == max(single["sensitivity"] for single in singles)


@parametrize_seeds
def test_narrowing_admits_nobody_new_and_fits_the_site(account):
    account.add_history()
    account.add_rules()
    account.add_exclusions()
    queries = account.draw_queries()
    intended = [account.suggest_for_tags(tags)["access"] for tags in queries]
    account.set_site()
    site = account.site
    for tags, intended_access in zip(queries, intended, strict=True):
        for operation, narrowed in account.suggest_for_tags(tags)["access"].items():
            assert account.get_viewers(narrowed) <= account.get_intended(intended_access[operation])
            assert operation in site["operations"]
            for side in ("allow", "deny"):
                assert {subject.partition(":")[0] for subject in narrowed[side]} <= set(site[side])
            assert site["mixes"] or len(narrowed["allow"]) + len(narrowed["deny"]) <= 1
            assert site["only_me"] or narrowed["allow"]


def apply_random_change(account):
    """Add photos; withdraw, change, re-date, retag, delete or forget one; or change a friend or the rules."""
    generator, photo_ids = account.random, sorted(account.service.get_stored("photos"))
    photo_id, friend_id = generator.choice(photo_ids), generator.choice(FRIEND_IDS)
    photo_changes = {
        "withdraw": {"access": {}},
        "change": {"access": {"view": account.draw_rule()}},
        "redate": {"posted_at": f"{generator.choice([2001, 2019, 2024, 2099])}-06-01T10:00:00Z"},
        "retag": {"tags": account.sample(TAGS, 0, 2), **account.draw_image(generator)},
        "delete": {"gone": True},
    }
    match generator.choice([*photo_changes, *photo_changes, "add", "forget", "exclude", "rules", "members"]):
        case "add":
            account.add_history()
        case "forget" if generator.random() < 0.5 and friend_id in account.service.get_stored("friends"):
            account.post("/v1/forget", friend=friend_id)
        case "forget":
            account.post("/v1/forget", photo=photo_id)
        case "exclude":
            account.observe(friends=[{"id": friend_id, "excluded": generator.random() < 0.5}])
        case "rules":
            account.add_rules()
        case "members":
            account.observe(groups=[{"id": generator.choice(list(GROUP_NAMES)), "members": [friend_id]}])
        case kind:
            account.observe(photos=[{"id": photo_id, **photo_changes[kind]}])


@contextmanager
def open_service(home):
    with Store(home) as store:
        yield Service.from_store(store)


@parametrize_seeds
def test_incremental_state_matches_a_reopened_store(home, seed):
    with open_service(home) as service:
        account = RandomAccount(service, seed)
        # From 128 photos on, the older ones are fitted in a batch.
        account.add_history(min_count=140 if seed % 5 == 0 else 15)
        account.set_random_site()
        queries = account.draw_queries()
        for _ in range(12):
            account.suggest_for_tags(account.random.choice(queries))
            apply_random_change(account)
        # Embeddings arrive after their photos, and in any order.
        for photo_id in random.Random(seed).sample(sorted(service.get_stored("photos")), 5):
            account.observe(photos=[{"id": photo_id, **account.draw_image(account.random)}])
            account.suggest_for_tags(queries[0])
        running = [account.suggest_for_tags(tags) for tags in queries]
    with open_service(home) as service:
        account.service = service
        reopened = [account.suggest_for_tags(tags) for tags in queries]
    for actual, expected in zip(running, reopened, strict=True):
        assert actual.pop("sensitivity") == pytest.approx(expected.pop("sensitivity"), abs=0.02)
        assert get_probabilities(actual) == pytest.approx(get_probabilities(expected), abs=1e-3)
        assert {**actual, "subjects": None} == {**expected, "subjects": None}


def get_probabilities(response):
    return {ranked["subject"]: ranked["probability"] for ranked in response["subjects"]}
