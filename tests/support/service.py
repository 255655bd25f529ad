"""Test clients for the service, in-process or over HTTP, and subprocess helpers."""

import json
import os
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path
from unittest import SkipTest

import msgspec

from tests.support.display_fields import require_display_texts
from whosees.desktop.client import Client
from whosees.i18n import encode_json
from whosees.service.routes import dispatch_request
from whosees_schema.generate import list_routes

ROOT = Path(__file__).parents[2]
ROUTES = {route.path: route for route in list_routes()}
ACCOUNT = "hub.example/ada"


def get_shared_data(name):
    """Return the path of `name` in ../shared/data, or skip the test if it is absent."""
    path = ROOT.parent / "shared" / "data" / name
    if not path.exists():
        raise SkipTest(f"../shared/data/{name} is not here")
    return path


class Service:
    """Calls routes with plain JSON values, validated against the schema as the HTTP layer does."""

    def __init__(self, send_request):
        self.call = send_request

    @classmethod
    def from_store(cls, store):
        service = cls(lambda route, request: require_display_texts(dispatch_request(store, route, request)))
        service.store = store
        return service

    def post(self, path, **body):
        route = ROUTES[path]
        request = msgspec.json.decode(json.dumps(body), type=route.request)
        return json.loads(encode_json(self.call(route, request)))

    def poll_until_ready(self, path, account=ACCOUNT, **body):
        """Post to the incremental route `path` until it is ready, and return the final response."""
        while not (response := self.post(path, account=account, **body))["ready"]:
            pass
        return response

    def observe(self, account=ACCOUNT, **fields):
        return self.post("/v1/observe", account=account, **fields)

    def get_stored(self, kind, account=ACCOUNT):
        """Return the stored records of `kind` ("friends", "groups" or "photos"), keyed by id."""
        observations = self.post("/v1/export")["observations"]
        return {
            record["id"]: record
            for observation in observations
            if observation["account"] == account
            for record in observation.get(kind, [])
        }


def build_environment(home):
    """Return the environment variables for a subprocess that uses `home`."""
    return {**os.environ, "WHOSEES_HOME": str(home.root)}


def run_whosees(home, *arguments, **options):
    """Run a command in a subprocess, passing `options` to `subprocess.run`, and return the result."""
    command = [sys.executable, "-m", "whosees", *map(str, arguments)]
    return subprocess.run(command, env=build_environment(home), capture_output=True, text=True, **options)


def wait_until(condition, seconds=30):
    """Poll `condition` and return its first truthy value. Fail after a timeout of `seconds`."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"still {value!r} after {seconds} s"
        time.sleep(0.05)
    return value


@contextmanager
def run_daemon(home):
    """Start a daemon for `home`, and yield an HTTP `Service` with `process` and `pairing` attributes."""
    process = subprocess.Popen([sys.executable, "-m", "whosees", "serve"], env=build_environment(home))
    try:
        client = wait_until(lambda: Client.find_running(home))
        service = Service(client.call)
        service.process, service.pairing = process, client.pairing
        yield service
    finally:
        process.kill()
        process.wait()
