import json

import pytest

from tests.integration.service.test_observe import EXAMPLE
from tests.support.service import ACCOUNT


@pytest.fixture
def export_file(tmp_path):
    path = tmp_path / "whosees.jsonl"
    path.write_text(json.dumps({"account": ACCOUNT, **EXAMPLE}) + "\n")
    return path


@pytest.mark.parametrize("is_daemon_running", [False, True])
def test_import_status_export_and_forget_with_or_without_the_daemon(
    request, cli, home, export_file, is_daemon_running
):
    if is_daemon_running:
        request.getfixturevalue("daemon")
    assert cli("import", export_file).exit_code == 0
    assert json.loads(cli("export").stdout) == json.loads(export_file.read_text())
    status = cli("status").stdout
    assert f"{ACCOUNT}: 1 friend, 1 group, 1 photo" in status
    assert ("not running" in status) != is_daemon_running
    assert f"in the file {home.key_file}" in status
    assert cli("forget", "--everything").exit_code == 0
    assert cli("export").stdout == ""


def test_an_invalid_line_is_reported_by_number_and_nothing_is_imported(cli, export_file):
    export_file.write_text(export_file.read_text() + '{"account": "b", "frien')
    result = cli("import", export_file)
    assert result.exit_code == 2
    assert "line 2" in result.stderr.lower()
    assert cli("export").stdout == ""


def test_pair_prints_the_running_daemon(daemon, cli):
    pairing = json.loads(cli("pair", "--json").stdout)
    assert pairing == {"url": daemon.pairing.url, "token": daemon.pairing.token}
    daemon.process.terminate()
    assert daemon.process.wait() == 0
    assert cli("pair").exit_code == 3
