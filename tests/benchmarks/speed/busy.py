"""The duration of each kind of long work, and the slowest suggestion during it."""

import time
from concurrent.futures import ThreadPoolExecutor

import msgspec
from msgspec.structs import replace

from tests.benchmarks.speed.clock import format_ms, measure_ms
from whosees_schema.observation import Observation

PASSPHRASE = "correct horse battery"
REQUEST_INTERVAL_SECONDS = 0.25
IMPORTED_PHOTO_COUNT = 1_000
ABRIDGED_COMMANDS = ("export", "backup", "forget")


def benchmark_long_work(session):
    """Yield (row, cell) for one run of each command. They follow the writes, so no result is cached."""
    photos, account = session.synthetic.photos, ("--account", session.account)
    import_path, backup_path = session.home.root / "import.jsonl", session.home.root / "backup"
    new_photos = [replace(photo, id=f"new {photo.id}") for photo in photos[:IMPORTED_PHOTO_COUNT]]
    import_path.write_bytes(msgspec.json.encode(Observation(session.account, photos=new_photos)))
    commands = {
        "`backlog` after a change": ("backlog", *account),
        "`misfiled` after a change": ("misfiled", *account),
        "`audit` after a change": ("audit", *account),
        "`export`": ("export",),
        "`backup`": ("backup", backup_path),
        "`forget` a photo": ("forget", *account, "--photo", photos[0].id),
        f"`import` up to {IMPORTED_PHOTO_COUNT:,} photos": ("import", import_path),
        "`evaluate`": ("evaluate", *account),
        "`restore`": ("restore", backup_path, "--replace"),
    }
    for row, arguments in commands.items():
        if session.is_abridged and arguments[0] not in ABRIDGED_COMMANDS:
            continue
        yield row, format_ms(*_measure_command(session, arguments))
    yield "Peak memory so far", session.read_peak_memory()


def _measure_command(session, arguments):
    """Return the milliseconds of the command `arguments`, and of the slowest suggestion meanwhile."""
    latencies = []
    with ThreadPoolExecutor() as executor:
        duration = executor.submit(measure_ms, lambda: session.run_command(*arguments, input=PASSPHRASE))
        while not duration.done():
            time.sleep(REQUEST_INTERVAL_SECONDS)
            latencies.append(measure_ms(session.suggest_from_words, -1))
    return duration.result(), max(latencies)
