"""Links between accounts, through the service: group suggestions, the precision of name links, and speed.

    python -m tests.benchmarks.links ../shared/data/circles/kaggle

Names come from Faker (the `bench` extra), which draws them at census frequencies where it has those.
The names of seeds 0 to 2 were used for tuning. Any tuning on egos should use the even-numbered ones.
"""

import random
import tempfile
import time
from collections import defaultdict
from contextlib import contextmanager
from pathlib import Path
from statistics import mean, median

import click
from faker import Faker

from tests.benchmarks.groups.snap import read_egos
from tests.support.service import Service
from whosees.store.store import Store
from whosees.system.home import Home

SITE, BOOK = "site.example/ada", "contacts"
SORTED_SHARE = 0.3
LOCALES = ("en_US", "zh_CN", "ko_KR", "ja_JP", "es_ES", "de_DE")
# The people on the site, those in the address book, and those in both.
SIZES = (
    (200, 300, 100),
    (1_000, 1_000, 100),
    (1_000, 1_000, 800),
    (1_000, 1_000, 10),
    (10_000, 10_000, 5_000),
)


@contextmanager
def open_service():
    with tempfile.TemporaryDirectory() as directory, Store(Home.from_root(Path(directory))) as store:
        yield Service.from_store(store)


def draw_names(count, seed, locale="en_US"):
    faker = Faker(locale)
    faker.seed_instance(seed)
    return [f"{faker.first_name()} {faker.last_name()}" for _ in range(count)]


def measure_hits(ego, seed, book_share):
    """Return whether the top group is right for each unsorted friend, and the ids in the address book."""
    generator, ids = random.Random(seed), [friend.id for friend in ego.friends]
    names = dict(zip(ids, draw_names(len(ids), seed), strict=True))
    grouped = sorted({id_ for group in ego.groups for id_ in group.members})
    sorted_ids = set(generator.sample(grouped, round(SORTED_SHARE * len(grouped))))
    book_ids = set(generator.sample(ids, round(book_share * len(ids))))

    def build_groups(prefix, included_ids, id_prefix):
        return [
            {
                "id": group.id,
                "name": f"{prefix} {group.id}",
                "members": [id_prefix + id_ for id_ in group.members if id_ in included_ids],
            }
            for group in ego.groups
        ]

    with open_service() as service:
        contacts = [{"id": f"c{id_}", "name": names[id_]} for id_ in ids if id_ in book_ids]
        service.observe(BOOK, friends=contacts, groups=build_groups("Label", book_ids, "c"))
        friends = [{"id": id_, "name": names[id_]} for id_ in ids]
        service.observe(SITE, friends=friends, groups=build_groups("List", sorted_ids, ""))
        members = {group.id: set(group.members) for group in ego.groups}
        return {
            id_: id_
            in members[
                service.post("/v1/suggest/groups", account=SITE, friend={"id": id_})["groups"][0]["id"]
            ]
            for id_ in grouped
            if id_ not in sorted_ids
        }, book_ids


def report_suggestions(directory):
    results = defaultdict(list)
    for ego in (ego for ego in read_egos(directory) if ego.network.grouped.sum() > 10):
        (alone, _), (half, book_ids), (whole, _) = (
            measure_hits(ego, ego.position, share) for share in (0, 0.5, 1)
        )
        absent_ids = [id_ for id_ in alone if id_ not in book_ids]
        for title, hits in {
            "no address book": alone.values(),
            "everyone in the address book": whole.values(),
            "the absent half, no address book": [alone[id_] for id_ in absent_ids],
            "the absent half, half in the address book": [half[id_] for id_ in absent_ids],
        }.items():
            results[title, "odd" if ego.position % 2 else "even"] += [mean(hits)] if hits else []
    for (title, parity), values in sorted(results.items()):
        print(f"Hit@1, {title}, {len(values)} {parity} egos: {mean(values):.1%}", flush=True)


def report_precision(locale, seed, site_count, book_count, shared_count):
    names = draw_names(site_count + book_count - shared_count, seed, locale)
    people = [{"id": str(index), "name": name} for index, name in enumerate(names)]
    with open_service() as service:
        service.observe(SITE, friends=people[:site_count])
        service.observe(BOOK, friends=people[-book_count:])
        start_time = time.perf_counter()
        links = service.post("/v1/links", account=SITE, state="automatic", limit=site_count)["links"]
        seconds = time.perf_counter() - start_time
    right_count = sum(link["friend"]["id"] == link["other"]["id"] for link in links)
    print(
        f"{locale} {site_count} x {book_count}, {shared_count} shared: "
        f"{right_count} of {len(links)} links are right, in {seconds:.2f} s",
        flush=True,
    )


def report_speed(friend_count):
    people = [{"id": str(index), "name": name} for index, name in enumerate(draw_names(friend_count, 1))]
    groups = [
        {"id": str(number), "members": [person["id"] for person in people[number::30]]}
        for number in range(30)
    ]
    with open_service() as service:
        service.observe(
            SITE, friends=people, groups=[{**group, "members": group["members"][::2]} for group in groups]
        )
        for title in ("alone", "linked"):
            durations = []
            for person in people[30:60] * 3:
                start_time = time.perf_counter()
                service.post("/v1/suggest/groups", account=SITE, friend=person)
                durations.append(time.perf_counter() - start_time)
            print(f"{friend_count} {title}: {1000 * median(durations):.1f} ms, first {durations[0]:.2f} s")
            service.observe(BOOK, friends=people, groups=groups)


@click.command(help=__doc__)
@click.argument("directory", type=click.Path(exists=True, path_type=Path))
@click.option("--only", type=click.Choice(["suggestions", "precision", "speed"]))
@click.option("--locale", "locales", multiple=True, default=LOCALES)
@click.option("--seed", default=3)
def main(directory, only, locales, seed):
    if only in (None, "suggestions"):
        report_suggestions(directory)
    for locale in locales if only in (None, "precision") else ():
        for sizes in SIZES:
            report_precision(locale, seed, *sizes)
    for friend_count in (1_000, 10_000) if only in (None, "speed") else ():
        report_speed(friend_count)


if __name__ == "__main__":
    main()
