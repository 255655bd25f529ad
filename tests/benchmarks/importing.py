"""Time and peak memory of importing a large synthetic archive, built in a temporary directory.

python -m tests.benchmarks.importing [mastodon.zip | mastodon.tgz | facebook.zip | x.zip | flickr.zip ...]
"""

import io
import itertools
import json
import mmap
import os
import random
import statistics
import subprocess
import sys
import tarfile
import tempfile
import time
import zipfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from tests.integration.importers.test_storing import upload_files
from tests.support import exports
from tests.support.service import ACCOUNT, build_environment, run_daemon
from whosees.importers.text import fix_mojibake
from whosees.system.home import Home

FRIEND_COUNT, POST_COUNT, GROUP_COUNT = 10_000, 50_000, 30
MEDIA_FILE_COUNT, MEDIA_BYTES = 50_000, 40_000

rng = random.Random(1)
WORDS = ["".join(rng.choices("aeioubcdfgklmnprst", k=rng.randint(3, 9))) for _ in range(5000)]


def generate_words(count):
    return " ".join(rng.choices(WORDS, k=count))


def generate_unused_fields():
    """Most of a real entry is fields that we do not read."""
    return {
        f"field{index}": {"id": str(rng.getrandbits(60)), "text": generate_words(8), "more": None}
        for index in range(10)
    }


def generate_mastodon_files():
    people = [f"p{index}@s{index % 90}.example" for index in range(FRIEND_COUNT)]
    posts = (
        exports.build_mastodon_status(
            index,
            [f"{exports.ACTOR}/followers"],
            mentions=[(rng.choice(people), "")],
            content=generate_words(40),
            **generate_unused_fields(),
        )
        for index in range(POST_COUNT)
    )
    yield "outbox.json", exports.build_mastodon_outbox(*posts)
    yield "actor.json", exports.MASTODON["actor.json"]
    yield (
        "following_accounts.csv",
        exports.encode_csv([["Account address", "Show boosts"], *([p, "true"] for p in people)]),
    )
    yield (
        "lists.csv",
        exports.encode_csv([f"List {index % GROUP_COUNT}", person] for index, person in enumerate(people)),
    )


def generate_facebook_files():
    names = [exports.create_mojibake(f"{generate_words(2)} é") for _ in range(FRIEND_COUNT)]
    posts = [
        {
            "timestamp": 1_600_000_000 + index,
            "data": [{"post": generate_words(40)}],
            "attachments": [{"data": [{"media": {"uri": f"media/{index}.jpg", **generate_unused_fields()}}]}],
            "tags": [{"name": name} for name in rng.sample(names, 2)],
        }
        for index in range(POST_COUNT)
    ]
    lists = [
        exports.build_facebook_list(
            str(index), f"List {index}", *map(fix_mojibake, names[index::GROUP_COUNT])
        )
        for index in range(GROUP_COUNT)
    ]
    yield (
        "your_friends.json",
        exports.encode_json({"friends_v2": [{"name": name, "timestamp": 1} for name in names]}),
    )
    yield "your_post_audiences.json", exports.encode_json(lists)
    yield "your_posts_1.json", json.dumps(posts, indent=2).encode()


def generate_x_files():
    tweets = [
        {
            "tweet": exports.TWEET
            | {"id_str": str(index), "full_text": generate_words(40)}
            | generate_unused_fields()
        }
        for index in range(POST_COUNT)
    ]
    yield "account.js", exports.X["data/account.js"]
    yield (
        "following.js",
        exports.build_x_file(
            "following", [{"following": {"accountId": str(index)}} for index in range(FRIEND_COUNT)]
        ),
    )
    yield "tweets.js", b"window.YTD.tweets.part0 = " + json.dumps(tweets, indent=2).encode()


def generate_flickr_files():
    contacts = {
        f"Name {index}": f"https://www.flickr.com/people/{index}@N01/" for index in range(FRIEND_COUNT)
    }
    yield "contacts_part001.json", exports.encode_json({"contacts": contacts})
    for index in range(POST_COUNT):
        yield (
            f"photo_{index}.json",
            exports.encode_json(
                {"id": str(index), "privacy": "public", "description": generate_words(40)}
                | generate_unused_fields()
            ),
        )


def build_archive(path):
    files = {
        "mastodon": generate_mastodon_files,
        "facebook": generate_facebook_files,
        "x": generate_x_files,
        "flickr": generate_flickr_files,
    }[path.stem]()
    media = ((f"media/{index}.jpg", rng.randbytes(MEDIA_BYTES)) for index in range(MEDIA_FILE_COUNT))
    if path.suffix == ".zip":
        with zipfile.ZipFile(path, "w") as archive:
            for method, group in ((zipfile.ZIP_STORED, media), (zipfile.ZIP_DEFLATED, files)):
                for name, data in group:
                    archive.writestr(name, data, method, compresslevel=1)
        return
    with tarfile.open(path, "w:gz", compresslevel=1) as archive:
        for name, data in itertools.chain(media, files):
            entry = tarfile.TarInfo(name)
            entry.size = len(data)
            archive.addfile(entry, io.BytesIO(data))


def time_command_import(path, home):
    start_time = time.monotonic()
    command = [sys.executable, "-m", "whosees", "import", path, "--json"]
    with subprocess.Popen(command, env=build_environment(home), stdout=subprocess.PIPE) as process:
        report = json.load(process.stdout)
        usage = os.wait4(process.pid, 0)[2]
    seconds, cpu_seconds = time.monotonic() - start_time, usage.ru_utime + usage.ru_stime
    changed = report["accounts"][0]["changed"]
    return f"{seconds:.1f} s ({cpu_seconds:.1f} s of processor), {usage.ru_maxrss / 1024:.0f} MiB, {changed}"


def time_dashboard_import(path, home):
    """Import through the dashboard's upload routes, timing a suggestion between every two steps."""
    latencies = []
    with run_daemon(home) as daemon, path.open("rb") as file:
        daemon.observe(groups=[{"id": "g", "members": ["1"]}])

        def time_suggestion():
            start_time = time.monotonic()
            daemon.post("/v1/suggest/groups", account=ACCOUNT, friend={"id": "2"})
            latencies.append(time.monotonic() - start_time)

        time_suggestion()
        latencies.clear()
        start_time = time.monotonic()
        _, sent_bytes = upload_files(
            daemon, {path.name: mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)}, time_suggestion
        )
    median, worst = 1000 * statistics.median(latencies), 1000 * max(latencies)
    seconds = time.monotonic() - start_time
    return (
        f"{seconds:.1f} s, {sent_bytes / 1e6:.0f} MB sent; suggest {median:.0f} ms, at worst {worst:.0f} ms"
    )


def run_in_subprocess(job, *arguments):
    """Return `job(*arguments)` from a subprocess. Children inherit peak RSS, so the parent stays small."""
    with ProcessPoolExecutor(1) as pool:
        return pool.submit(job, *arguments).result()


def main(names):
    for name in names or ["mastodon.zip"]:
        with tempfile.TemporaryDirectory() as directory:
            path = Path(directory, name)
            run_in_subprocess(build_archive, path)
            print(f"{name}: {path.stat().st_size / 1e9:.2f} GB, load average {os.getloadavg()[0]:.1f}")
            for label in ("command", "again"):
                print(
                    f"  {label}: {time_command_import(path, Home.from_root(Path(directory, 'a')))}",
                    flush=True,
                )
            result = run_in_subprocess(time_dashboard_import, path, Home.from_root(Path(directory, "b")))
            print(f"  browser: {result}", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
