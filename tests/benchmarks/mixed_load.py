"""Soak test: eight clients use one daemon. Fails on a request error or memory growth. Linux only.

python -m tests.benchmarks.mixed_load [--minutes 60] [--pause 1]
"""

import argparse
import os
import random
import statistics
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from tests.support.service import run_daemon
from whosees.errors import WhoseesError
from whosees.system.home import Home

CLIENT_COUNT = 8
SAMPLE_COUNT = 120
# The ids are reused, so the store stays one size and any growth is a leak.
FRIEND_COUNT, GROUP_COUNT, PHOTO_COUNT = 120, 6, 200
TAGS = ["beach", "family", "party", "office", "hiking", "baby", "dinner", "concert", "garden", "snow", "dog"]
MAX_GROWTH = 0.03


class SimulatedClient:
    def __init__(self, daemon, number):
        self.daemon, self.account = daemon, f"hub.example/{number}"
        self.random = random.Random(number)

    def post(self, path, **body):
        return self.daemon.post(path, account=self.account, **body)

    def build_friend(self, number=None):
        number = self.random.randrange(FRIEND_COUNT) if number is None else number
        circle = [str(index) for index in range(number % GROUP_COUNT, FRIEND_COUNT, GROUP_COUNT)]
        return {
            "id": str(number),
            "name": f"Friend {self.random.getrandbits(32)}",
            "attributes": {"school": [f"School {number % GROUP_COUNT}"]},
            "mutuals": circle[:8],
        }

    def build_photo(self, number=None, **fields):
        number = self.random.randrange(PHOTO_COUNT) if number is None else number
        tags = [TAGS[number % len(TAGS)], self.random.choice(TAGS)]
        return {"id": f"p{number}", "tags": tags, **fields}

    def build_posted_photo(self, number=None):
        photo = self.build_photo(number)
        group = TAGS.index(photo["tags"][0]) % GROUP_COUNT
        return {**photo, "access": {"view": {"allow": [f"group:g{group}"]}}}

    def build_group(self, number):
        members = [
            str(index) for index in range(number, FRIEND_COUNT, GROUP_COUNT) if self.random.random() < 0.9
        ]
        return {"id": f"g{number}", "name": f"Group {number}", "members": members, "complete": True}

    def start(self):
        self.post(
            "/v1/observe",
            friends=[self.build_friend(index) for index in range(FRIEND_COUNT)],
            groups=[self.build_group(index) for index in range(GROUP_COUNT)],
            photos=[self.build_posted_photo(index) for index in range(PHOTO_COUNT)],
        )

    def observe_friend(self):
        self.post("/v1/observe", friends=[self.build_friend()])

    def observe_group(self):
        self.post("/v1/collect", groups=[self.build_group(self.random.randrange(GROUP_COUNT))])

    def observe_photo(self):
        self.post("/v1/observe", photos=[self.build_posted_photo()])

    def suggest_groups(self):
        response = self.post("/v1/suggest/groups", friend={**self.build_friend(), "id": "new"})
        assert len(response["groups"]) == GROUP_COUNT

    def suggest_audience(self):
        assert self.post("/v1/suggest/audience", photo=self.build_photo(PHOTO_COUNT))["subjects"]

    def check_status(self):
        assert len(self.daemon.post("/v1/status")["accounts"]) == CLIENT_COUNT

    def check_export(self):
        assert len(self.daemon.get_stored("friends", self.account)) == FRIEND_COUNT

    def forget_photo(self):
        photo = self.build_posted_photo()
        self.post("/v1/forget", photo=photo["id"])
        self.post("/v1/observe", photos=[photo])

    def run_until(self, deadline, pause):
        weights = {
            self.observe_friend: 40,
            self.observe_group: 10,
            self.observe_photo: 40,
            self.suggest_groups: 40,
            self.suggest_audience: 50,
            self.check_status: 18,
            self.check_export: 1,
        }
        action_counts, errors = Counter(), Counter()
        # /v1/forget clears every cache, which would hide a leak, so it runs only in the first quarter.
        forget_deadline = deadline - (deadline - time.monotonic()) * 0.75
        while time.monotonic() < deadline:
            weights[self.forget_photo] = time.monotonic() < forget_deadline
            (action,) = self.random.choices(list(weights), list(weights.values()))
            try:
                action()
            except (WhoseesError, AssertionError) as error:
                errors[f"{action.__name__}: {error!r}"] += 1
            action_counts[action.__name__] += 1
            time.sleep(self.random.uniform(0.5, 1.5) * pause)
        return action_counts, errors


def read_process_usage(pid):
    """Return the resident MB and the CPU seconds of process `pid`."""
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    seconds = (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")
    return int(fields[21]) * os.sysconf("SC_PAGE_SIZE") / 1e6, seconds


def run(home, seconds, pause, log=print):
    """Returns the actions done, the errors, and the median resident MB in each quarter of the time."""
    with run_daemon(home) as daemon, ThreadPoolExecutor(CLIENT_COUNT) as pool:
        simulated_clients = [SimulatedClient(daemon, number) for number in range(CLIENT_COUNT)]
        for client in simulated_clients:
            client.start()
        pid, memory = daemon.process.pid, []
        start, (_, initial_cpu_seconds) = time.monotonic(), read_process_usage(pid)
        futures = [pool.submit(client.run_until, start + seconds, pause) for client in simulated_clients]
        for sample in range(SAMPLE_COUNT):
            time.sleep(seconds / SAMPLE_COUNT)
            megabytes, cpu_seconds = read_process_usage(pid)
            memory.append(megabytes)
            if sample % 5 == 4:
                elapsed = time.monotonic() - start
                log(
                    f"{elapsed:5.0f} s  {megabytes:6.1f} MB  "
                    f"{(cpu_seconds - initial_cpu_seconds) / elapsed:.1%} of a core"
                )
        action_counts, errors = (
            sum(counters, Counter())
            for counters in zip(*(future.result() for future in futures), strict=True)
        )
    quarter = SAMPLE_COUNT // 4
    return (
        action_counts,
        errors,
        [statistics.median(memory[index : index + quarter]) for index in range(0, SAMPLE_COUNT, quarter)],
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=60)
    parser.add_argument("--pause", type=float, default=1, help="each client's mean seconds between actions")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as directory:
        action_counts, errors, memory = run(
            Home.from_root(Path(directory)), options.minutes * 60, options.pause
        )
    print(
        f"{action_counts.total():,} actions, "
        f"{action_counts.total() / options.minutes / 60:.1f} a second: {dict(action_counts)}"
    )
    print(f"Errors: {dict(errors) or 'none'}")
    print("Resident MB by quarter:", ", ".join(f"{megabytes:.1f}" for megabytes in memory))
    # The first quarter fills the caches.
    sys.exit(bool(errors) or memory[-1] > memory[1] * (1 + MAX_GROWTH))


if __name__ == "__main__":
    main()
