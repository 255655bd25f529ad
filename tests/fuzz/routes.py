"""Starts a daemon, sends generated requests to every route, and reports any 500, crash or hang.

python -m tests.fuzz.routes [REQUESTS] [SEED]

Most requests follow the JSON Schema, with ids from a small pool so that they match stored records.
"""

import base64
import json
import random
import sys
import tempfile
import time
from collections import Counter
from http.client import HTTPConnection
from pathlib import Path

from tests.support.service import run_daemon
from whosees.system.home import Home
from whosees_schema.generate import build_protocol_schema

HANG_TIMEOUT_SECONDS = 60
# /v1/stop would end the run; backup and restore spend their time in key derivation.
ROUTE_WEIGHTS = {"/v1/stop": 0, "/v1/backup": 0.1, "/v1/restore": 0.1, "/v1/observe": 8, "/v1/forget": 0.5}
ACCOUNTS = ["hub.example/ada"] * 8 + ["other.example/ada", "mastodon/unclaimed", "*"]
IDS = list("abcdefgh")
WORDS = ["Family", "Friends", "beach", "school", "kids party", "mastodon", 'Friends with school = "A"']
EDGE_STRINGS = [
    "",
    " ",
    "\0",
    "*",
    ":",
    "a:b",
    "person:a",
    "ß İ",
    "👩‍👩‍👧",
    "\u202e",
    "'\"\\%s{}",
    "nan",
    "-1",
    "x" * 2000,
]
TIMESTAMPS = [
    "0001-01-01T00:00:00+14:00",
    "9999-12-31T23:59:59-12:00",
    "1970-01-01T00:00:00",
    "2026-07-04T10:00:00Z",
]
INVALID_VALUES = [None, True, -1, 1e308, 2**70, "", "\ud800", [], {}, [[[[]]]], {"id": {}}, "x" * 2001]


class RequestGenerator:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.schema = build_protocol_schema()
        self.routes = self.schema["properties"]["routes"]["properties"]

    def generate_request(self):
        (path,) = self.random.choices(list(self.routes), [ROUTE_WEIGHTS.get(path, 1) for path in self.routes])
        self.invalid_probability = self.random.choice([0, 0, 0, 0, 0.05])
        body = json.dumps(self.generate_value(self.routes[path]["properties"]["request"])).encode()
        if self.random.random() < 0.03:
            cut = self.random.randrange(len(body))
            body = body[:cut] + self.random.randbytes(2) + body[cut + self.random.choice([1, 10**6]) :]
        return path, body

    def generate_value(self, schema, name=""):
        choice = self.random.choice
        if self.random.random() < self.invalid_probability:
            return choice(INVALID_VALUES)
        match schema:
            case {"$ref": reference}:
                return self.generate_value(self.schema["$defs"][reference.rpartition("/")[2]], name)
            case {"anyOf": options}:
                return self.generate_value(choice(options), name)
            case {"enum": options}:
                return choice(options)
            case {"properties": fields}:
                required, optional_probability = schema.get("required", ()), choice([0.2, 0.5, 0.9])
                included_keys = [
                    key for key in fields if key in required or self.random.random() < optional_probability
                ]
                return {key: self.generate_value(fields[key], key) for key in included_keys}
            case {"type": "object"}:
                keys = [
                    self.generate_value({"type": "string", **schema.get("propertyNames", {})})
                    for _ in self.draw_range()
                ]
                return {str(key): self.generate_value(schema["additionalProperties"], name) for key in keys}
            case {"type": "array"}:
                items = schema.get("prefixItems") or [schema["items"] for _ in self.draw_range(name)]
                return [self.generate_value(item_schema, name) for item_schema in items]
            case {"type": "string"}:
                return self.generate_string(schema, name)
            case {"type": "integer" | "number"}:
                low, high = schema.get("minimum", -(2**63)), schema.get("maximum", 2**63 - 1)
                return choice([low, high, min(high, max(low, self.random.randrange(12)))])
            case {"type": "boolean"}:
                return self.random.random() < (0.05 if name in ("everything", "paused", "gone") else 0.4)
        return None

    def draw_range(self, name=""):
        # Aliases merge records permanently, so frequent ones would collapse the store into one record.
        return range(self.random.choice([0] * 12 + [1] if name == "aliases" else [0, 1, 1, 2, 4]))

    def generate_string(self, schema, name):
        choice = self.random.choice
        if schema.get("contentEncoding") == "base64":
            start = choice([b"", b"\xff\xd8\xff\xe1", b"\x89PNG\r\n\x1a\n", b"PK\3\4"])
            return base64.b64encode(start + self.random.randbytes(choice([0, 40, 4096]))).decode()
        if schema.get("format") == "date-time" or name in ("posted_at", "at"):
            return choice(TIMESTAMPS)
        if "pattern" in schema:
            return choice(
                ["public", "friends", f"group:{choice(IDS)}", f"person:{choice(IDS + EDGE_STRINGS[1:])}"]
            )
        if self.random.random() < 0.1:
            return choice(EDGE_STRINGS[schema.get("minLength", 0) :])
        if name == "account":
            return choice(ACCOUNTS)
        return choice(IDS) + choice(["", "", "", "1", "2"]) if schema.get("minLength") else choice(WORDS)


def run(daemon, count, seed):
    """Send `count` requests. Return counts by (path, status), the failures, and the slowest (s, path)."""
    generator, statuses, failed, slowest = RequestGenerator(seed), Counter(), [], (0, "")
    connection = HTTPConnection("127.0.0.1", daemon.pairing.port, timeout=HANG_TIMEOUT_SECONDS)
    for _ in range(count):
        path, body = generator.generate_request()
        start_time = time.monotonic()
        connection.request("POST", path, body, {"Authorization": f"Bearer {daemon.pairing.token}"})
        try:
            response = connection.getresponse()
        except TimeoutError as error:
            error.add_note(f"No response to {path} {body[:400]}")
            raise
        payload = json.loads(response.read())
        slowest = max(slowest, (time.monotonic() - start_time, path))
        statuses[path, response.status] += 1
        if response.status >= 500 or (response.status != 200 and not payload["error"]["message"]):
            failed.append((path, body))
    return statuses, failed, slowest


def main():
    count, seed = map(int, [*sys.argv[1:], *["10000", "0"][len(sys.argv) - 1 :]])
    with tempfile.TemporaryDirectory() as directory, run_daemon(Home.from_root(Path(directory))) as daemon:
        statuses, failed, (seconds, path) = run(daemon, count, seed)
    for route in sorted({path for path, _ in statuses}):
        print(
            f"{route:28}",
            {
                status: status_count
                for (path, status), status_count in sorted(statuses.items())
                if path == route
            },
        )
    for route, body in failed[:20]:
        print("FAILED", route, body[:400])
    print(f"{count:,} requests, {len(failed)} failed. The slowest took {seconds:.1f} s, on {path}.")
    sys.exit(bool(failed))


if __name__ == "__main__":
    main()
