from typing import TYPE_CHECKING

import click

from whosees.cli.output import json_option, print_json, print_line
from whosees.errors import WhoseesError

if TYPE_CHECKING:
    from whosees.system.home import Home
    from whosees_schema.daemon import Finding


@click.command("doctor")
@json_option
def command(as_json: bool) -> None:
    """Find out why whosees does not work, and what to do.

    \b
    It exits with 3 if it finds an error, and with 0 for warnings alone:
      whosees doctor --json
    """
    from whosees.desktop import diagnosis
    from whosees.desktop.daemon_process import find_current_daemon
    from whosees.system.home import Home
    from whosees.system.version import get_version
    from whosees_schema.daemon import DIAGNOSE, DiagnoseRequest, DiagnoseResponse

    home = Home.from_environment()
    if client := find_current_daemon(home):
        findings = client.call(DIAGNOSE, DiagnoseRequest(thorough=True, version=get_version())).findings
    else:
        findings = [
            *diagnosis.check_daemon(home, None),
            *_check_closed_store(home),
            *diagnosis.check_system(home),
        ]
    if as_json:
        print_json(DiagnoseResponse(findings))
    else:
        for finding in findings:
            level = finding.level if finding.level == "ok" else finding.level.upper()
            print_line(f"{level:8} {finding.check:10} {finding.message}")
    if any(finding.level == "error" for finding in findings):
        raise SystemExit(3)


def _check_closed_store(home: Home) -> list[Finding]:
    from whosees.desktop import diagnosis
    from whosees.store.store import Store

    try:
        with Store(home, wait_seconds=1) as store:
            return [diagnosis.check_store(store, thorough=True)]
    except WhoseesError as error:
        return [diagnosis.create_error_finding("store", error)]
