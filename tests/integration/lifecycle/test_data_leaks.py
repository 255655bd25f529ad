"""No name, tag or token reaches a file or log, even on errors."""

import contextlib
import json
import subprocess
import sys
from http.client import HTTPConnection

from tests.support.service import ACCOUNT, Service, build_environment, wait_until
from whosees.desktop.client import Client

SECRET = "Zyxquill"
# A daemon whose /v1/plans handler puts a name in an exception, a warning and a library's log.
FAULTY_DAEMON = """
import logging, warnings
from whosees.cli.main import main
from whosees.service.handlers import plans

def raise_error(store, request):
    name = store.get_account(request.account).friends["1"].name
    warnings.warn(name)
    logging.getLogger("library").error("cannot read %s", name)
    raise KeyError(name)

plans.list_plans = raise_error
main(["serve"])
"""


def test_files_and_the_log_hold_no_name_tag_or_token(home, cli, tmp_path):
    command = [sys.executable, "-c", FAULTY_DAEMON]
    (tmp_path / "temporary").mkdir()
    environment = build_environment(home) | {"TMPDIR": str(tmp_path / "temporary")}
    process = subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    try:
        client = wait_until(lambda: Client.find_running(home))
        daemon, photo = Service(client.call), {"id": "p", "tags": [SECRET], "text": SECRET}
        daemon.observe(
            friends=[{"id": "1", "name": SECRET}], groups=[{"id": "g", "name": SECRET}], photos=[photo]
        )
        daemon.post("/v1/suggest/audience", account=ACCOUNT, photo=photo)
        assert cli("backup", tmp_path / "backup", input=SECRET).exit_code == 0
        assert cli("restore", tmp_path / "backup", "--replace", input=SECRET).exit_code == 0

        statuses = []
        for path, body in [
            ("/v1/plans", {"account": ACCOUNT}),
            ("/v1/observe", {SECRET: 1}),
            (f"/{SECRET}", {}),
        ]:
            with contextlib.closing(HTTPConnection("127.0.0.1", client.pairing.port)) as connection:
                connection.request(
                    "POST", path, json.dumps(body), {"Authorization": f"Bearer {client.pairing.token}"}
                )
                statuses.append(connection.getresponse().status)
        assert statuses == [500, 400, 404]
    finally:
        process.kill()
        log, _ = process.communicate()

    assert b"KeyError" in log
    assert client.pairing.token.encode() not in log
    written = log + b"".join(path.read_bytes() for path in tmp_path.rglob("*") if path.is_file())
    assert SECRET.lower().encode() not in written.lower()
    assert ACCOUNT.encode() not in written
