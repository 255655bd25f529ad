"""Mutates our small exports and imports them. Anything but a result or a BadInputError is a failure.

python -m tests.fuzz.importers [SECONDS_PER_TARGET [TARGET...]]
"""

import json
import random
import signal
import sys
import time
import traceback
from itertools import count

import msgspec

from tests.support import exports
from whosees.errors import BadInputError
from whosees.identity import changes
from whosees.identity.reconcile import drop_conflicting_fields, link_groups_by_name
from whosees.store.account import Account
from whosees_schema.observation import Observation

# CPU time, so that machine load is not mistaken for a hang. The parsers never block.
HANG_TIMEOUT_SECONDS = 10

_CSV = exports.GOOGLE | {name: data for name, data in exports.MASTODON.items() if name.endswith(".csv")}
_JSON = [
    {name: data}
    for site in ("mastodon", "diaspora", "friendica", "facebook", "instagram", "x", "flickr", "own")
    for name, data in exports.ALL[site].items()
    if not name.endswith((".csv", ".vcf", ".html"))
]
_ARCHIVES = [
    {"a.zip": exports.build_zip(exports.FLICKR)},
    {
        "a.zip": exports.build_zip(
            {
                "b.zip": exports.build_zip(exports.X),
                "c.tgz": exports.compress_gzip(exports.build_tar(exports.VCARD)),
            }
        )
    },
    {"a.tar": exports.build_tar(exports.WHOSEES | {"é" * 80 + "/b.zip": exports.build_zip(exports.X)})},
    {"a.tar.gz": exports.compress_gzip(exports.build_tar(exports.MASTODON))},
]
# One target per parser. All site readers use the JSON parser.
TARGETS = {
    "json": [*_JSON, exports.MASTODON, exports.FACEBOOK, exports.INSTAGRAM, exports.X],
    "csv": [{name: data} for name, data in _CSV.items()],
    "vcard": [exports.VCARD],
    "archives": _ARCHIVES,
}

_SYNTAX_BYTES = [
    *(bytes([byte]) for byte in b'"\\,;:=@#<>[]{}\n\r\t \0\xff'),
    b"\\ud83c",
    b"://",
    b"[img",
    b"@{",
    b"9",
]
_EDGE_VALUES = [
    None,
    True,
    -1,
    2**70,
    1e308,
    "",
    " ",
    "@",
    "://",
    "\ud800",
    "x" * 3000,
    "0001-01-01T00:00+23:59",
    [],
    {},
]


def mutate_bytes(data, rng):
    for _ in range(rng.choice([1, 1, 2, 5])):
        offset, source_offset = rng.randint(0, len(data)), rng.randint(0, len(data))
        # A long repetition exposes regular expressions that take quadratic time.
        repeat_count = 20_000 if rng.random() < 0.01 else 1
        fragment = rng.choice(
            [
                b"",
                rng.randbytes(1),
                rng.choice(_SYNTAX_BYTES),
                data[source_offset : source_offset + rng.randint(1, 30)],
            ]
        )
        data = (
            data[:offset]
            + fragment * repeat_count
            + data[offset + rng.choice([0, 0, 1, len(fragment), 8, 9999]) :]
        )
    return data


def mutate_value(value, rng):
    if isinstance(value, dict | list) and value and rng.random() < 0.93:
        key = rng.choice(list(value) if isinstance(value, dict) else range(len(value)))
        value[key] = mutate_value(value[key], rng)
        return value
    if isinstance(value, str) and rng.random() < 0.5:
        return mutate_bytes(value.encode(errors="replace"), rng).decode(errors="replace")
    return rng.choice(_EDGE_VALUES)


def mutate_json(data, rng):
    """Return valid JSON with one value replaced, so that the mutation reaches the site's reader."""
    lines = data.splitlines()
    line_index = rng.randrange(len(lines))
    prefix, separator, rest = lines[line_index].rpartition(b"part0 = ")
    lines[line_index] = prefix + separator + exports.encode_json(mutate_value(json.loads(rest), rng))
    return b"\n".join(lines)


def try_case(target, seed):
    """Import the mutant of `target` for `seed`. Return whether it was imported rather than rejected."""
    rng = random.Random(seed)
    files = dict(rng.choice(TARGETS[target]))
    name = rng.choice(list(files))
    is_structural = name.endswith((".json", ".jsonl", ".js", ".backup")) and rng.random() < 0.6
    secret_count = files[name].count(exports.SECRET.encode())
    files[name] = (mutate_json if is_structural else mutate_bytes)(files[name], rng)
    # A mutation may copy the secret into the owner's name, which the error message may quote.
    is_secret_copied = files[name].count(exports.SECRET.encode()) > secret_count
    try:
        parsed_export = exports.parse_files(files, is_explicit=len(files) == 1)
    except BadInputError as error:
        assert exports.SECRET not in error.message or (is_secret_copied and error.code == "several_accounts")
        return False
    for observation in parsed_export.observations:
        observation, account = (
            msgspec.json.decode(msgspec.json.encode(observation), type=Observation),
            Account("a"),
        )
        changes.apply_observation(account, observation)
        changes.apply_observation(
            account, drop_conflicting_fields(account, link_groups_by_name(account, observation))[0]
        )
    return True


def _raise_hang_error(*_):
    raise RuntimeError("hang")


def main(seconds=600, *targets):
    signal.signal(signal.SIGPROF, _raise_hang_error)
    failure_count = 0
    for target in targets or TARGETS:
        start_time, cpu_start, imported_count, max_seconds = time.monotonic(), time.process_time(), 0, 0
        for seed in count():
            if time.monotonic() - start_time > float(seconds):
                break
            case_start = time.process_time()
            signal.setitimer(signal.ITIMER_PROF, HANG_TIMEOUT_SECONDS)
            try:
                imported_count += try_case(target, seed)
            except Exception:
                failure_count += 1
                print(f"FAILED: try_case({target!r}, {seed})\n{traceback.format_exc(limit=-2)}", flush=True)
            max_seconds = max(max_seconds, time.process_time() - case_start)
        print(
            f"{target}: {seed:,} cases in {seconds} s ({time.process_time() - cpu_start:.0f} s of CPU), "
            f"{imported_count:,} imported, slowest {max_seconds:.1f} s",
            flush=True,
        )
    return bool(failure_count)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
