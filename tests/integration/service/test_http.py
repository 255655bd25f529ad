import json
from http.client import HTTPConnection

import msgspec
import pytest

from tests.support.service import ACCOUNT, run_whosees
from whosees.desktop.client import Client
from whosees.system.home import write_private_file
from whosees_schema.base import MAX_REQUEST_BYTES
from whosees_schema.daemon import Pairing


def send_request(daemon, path="/v1/status", body=b"{}", method="POST", **headers):
    connection = HTTPConnection(daemon.pairing.url.removeprefix("http://"))
    connection.request(method, path, body, {"Authorization": f"Bearer {daemon.pairing.token}", **headers})
    response = connection.getresponse()
    return response.status, json.loads(response.read())


@pytest.mark.parametrize(
    ("overrides", "status", "code"),
    [
        ({"Authorization": ""}, 401, "unauthorized"),
        ({"Authorization": "Bearer gü"}, 401, "unauthorized"),
        ({"Host": "rebound.example"}, 403, "wrong_host"),
        ({"path": "/v1/nothing"}, 404, "no_such_route"),
        ({"method": "PUT"}, 405, "wrong_method"),
        ({"Content-Length": str(MAX_REQUEST_BYTES + 1)}, 413, "too_large"),
        ({"body": b"{"}, 400, "invalid"),
        ({"body": b"[" * 100_000}, 400, "invalid"),
        ({"path": "/v1/observe", "body": b'{"account": "\xff"}'}, 400, "invalid"),
    ],
)
def test_an_invalid_request_gets_its_status_and_error_code(shared_daemon, overrides, status, code):
    actual_status, response = send_request(shared_daemon, **overrides)
    assert (actual_status, response["error"]["code"]) == (status, code)


@pytest.mark.parametrize(
    ("photo", "cause"),
    [
        ({"id": 1}, "$.photos[0].id"),
        ({"id": "p", "acess": {}}, "acess"),
        ({"id": "p", "access": {"view": {"allow": ["everyone"]}}}, "allow[0]"),
        ({"id": "p", "posted_at": "yesterday"}, "posted_at"),
    ],
)
def test_an_invalid_observation_reports_the_field_and_stores_nothing(shared_daemon, photo, cause):
    body = json.dumps({"account": ACCOUNT, "friends": [{"id": "a"}], "photos": [photo]})
    status, response = send_request(shared_daemon, "/v1/observe", body)
    assert status == 400
    assert cause in response["error"]["message"]
    assert shared_daemon.get_stored("friends") == {}


def test_find_running_rejects_a_daemon_with_another_token(shared_daemon, home):
    write_private_file(
        home.pairing_file, msgspec.json.encode(Pairing(shared_daemon.pairing.url, "an earlier token"))
    )
    assert Client.find_running(home) is None


def test_a_second_daemon_refuses_to_start(daemon, home):
    second = run_whosees(home, "serve", timeout=30)
    assert second.returncode == 3
    assert "already running" in second.stderr
    assert Client.find_running(home).pairing == daemon.pairing


def test_an_acknowledged_write_survives_a_kill_and_is_private(daemon, home, cli):
    daemon.observe(friends=[{"id": "a", "name": "Beatrix Quill"}])
    daemon.process.kill()
    daemon.process.wait()
    for path in home.root.rglob("*"):
        assert path.stat().st_mode & 0o077 == 0, path
        assert path.is_dir() or b"Beatrix" not in path.read_bytes()
    assert "Beatrix Quill" in cli("export").stdout
