"""Kills whosees at random times in writes, imports, backups and migrations, and checks the store each time.

python -m tests.benchmarks.kills [KILLS]

The killed process is forked after all modules are imported, so every kill interrupts the operation itself.
"""

import itertools
import json
import multiprocessing
import random
import sys
import tempfile
import threading
import time
from collections import Counter
from contextlib import closing
from pathlib import Path

from click.testing import CliRunner

from tests.support.service import ACCOUNT, Service, wait_until
from whosees.cli.main import main as command_line
from whosees.desktop.client import Client
from whosees.errors import UnavailableError
from whosees.http.server import serve
from whosees.service.routes import ROUTE_TABLE, load_handler
from whosees.store.backup import BackupReader
from whosees.store.database import list_copies
from whosees.store.formats import MIGRATIONS
from whosees.store.store import Store
from whosees.system.home import Home

FORK = multiprocessing.get_context("fork")
FRIEND_COUNT = 1500
PASSPHRASE = "correct horse"


def build_friends(prefix, count=FRIEND_COUNT):
    return [{"id": f"{prefix}{index}", "name": f"Friend {index}", "bio": "x" * 200} for index in range(count)]


def read_stored_friends(home, **options):
    with Store(home, **options) as store:
        store.verify_integrity()
        return Service.from_store(store).get_stored("friends")


def run_command(home, *arguments):
    result = CliRunner().invoke(
        command_line, list(map(str, arguments)), f"{PASSPHRASE}\n", {"WHOSEES_HOME": str(home.root)}
    )
    assert result.exit_code == 0, result.output


def kill_during(work, rng):
    """Time `work(0)`, then SIGKILL `work(1)`, `work(2)`... Return the first attempt that was interrupted."""
    start_time = time.monotonic()
    work(0)
    seconds = time.monotonic() - start_time
    for attempt in itertools.count(1):
        process = FORK.Process(target=work, args=[attempt])
        process.start()
        time.sleep(rng.uniform(0, seconds))
        process.kill()
        process.join()
        assert process.exitcode in (0, -9)
        if process.exitcode:
            return attempt


def kill_during_writes(home, rng):
    process = FORK.Process(target=serve, args=[home])
    process.start()
    acknowledged = set()
    kill_timer = threading.Timer(rng.uniform(0, 0.2), process.kill)
    try:
        daemon = Service(wait_until(lambda: Client.find_running(home)).call)
        daemon.observe(photos=[{"id": "p"}])
        kill_timer.start()
        for number in itertools.count():
            batch = build_friends(f"{number}-", rng.choice([1, 5, 300]))
            daemon.observe(friends=batch, photos=[{"id": "p"}])
            acknowledged.update(friend["id"] for friend in batch)
            if rng.random() < 0.1:
                daemon.post("/v1/forget", account=ACCOUNT, photo="p")
    except UnavailableError as error:
        assert error.code == "daemon_down", error
        kill_timer.join()
    finally:
        process.kill()
        process.join()
    assert set(read_stored_friends(home)) - set(get_initial_friend_ids()) in (
        acknowledged,
        acknowledged | {friend["id"] for friend in batch},
    )


def kill_during_import(home, rng):
    def import_file(attempt):
        file = home.root / "export.jsonl"
        file.write_text(json.dumps({"account": ACCOUNT, "friends": build_friends(f"{attempt}-")}))
        run_command(home, "import", file)

    killed_attempt = kill_during(import_file, rng)
    assert set(read_stored_friends(home)) >= {
        f"{attempt}-{index}" for attempt in range(killed_attempt) for index in range(FRIEND_COUNT)
    }
    import_file(killed_attempt)
    assert len(read_stored_friends(home)) == FRIEND_COUNT * (killed_attempt + 2)


def kill_during_backup(home, rng):
    """Kill during a backup or the restore that follows it."""
    file = home.root / "backup"

    def backup_and_restore(_):
        run_command(home, "backup", file, "--force")
        run_command(home, "restore", file, "--replace")

    kill_during(backup_and_restore, rng)
    with closing(BackupReader(file, PASSPHRASE, None)) as rows:
        assert sum(1 for _ in rows) == FRIEND_COUNT + 1


def kill_during_migration(home, rng):
    def migrate_rows(rows):
        return [row._replace(body=row.body.replace(b'"bio":"', b'"bio":"+')) for row in rows]

    killed_attempt = kill_during(
        lambda attempt: Store(home, migrations=[*MIGRATIONS, *[migrate_rows] * (attempt + 1)]).close(), rng
    )
    options = {"migrations": [*MIGRATIONS, *[migrate_rows] * (killed_attempt + 1)]}
    # Each step has been applied to each row exactly once.
    assert {friend["bio"] for friend in read_stored_friends(home, **options).values()} == {
        "+" * (killed_attempt + 1) + "x" * 200
    }
    assert len(list_copies(home.store_file)) == killed_attempt + 1
    return options


def get_initial_friend_ids():
    return [friend["id"] for friend in build_friends("before")]


SCENARIOS = [kill_during_writes, kill_during_import, kill_during_backup, kill_during_migration]


def run_scenario(scenario, directory, seed):
    for route in ROUTE_TABLE:
        load_handler(route)
    home = Home.from_root(directory)
    with Store(home) as store:
        Service.from_store(store).observe(friends=build_friends("before"))
    options = scenario(home, random.Random(seed)) or {}
    assert set(read_stored_friends(home, **options)) >= set(get_initial_friend_ids())


def main():
    kill_counts = Counter()
    for seed, scenario in zip(range(int(sys.argv[1]) if sys.argv[1:] else 200), itertools.cycle(SCENARIOS)):
        with tempfile.TemporaryDirectory() as directory:
            run_scenario(scenario, Path(directory), seed)
        kill_counts[scenario.__name__] += 1
    print(f"{kill_counts.total()} kills lost nothing, and each store opened: {dict(kill_counts)}")


if __name__ == "__main__":
    main()
