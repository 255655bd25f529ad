"""A request that takes longer than a service worker may wait for one response."""

import subprocess
import sys

from tests.browser.dashboard import load_dashboard, wait_for_dashboard_text
from tests.support.sample_accounts import build_sample_account
from tests.support.service import build_environment, wait_until
from whosees.desktop.client import Client
from whosees.desktop.daemon_process import stop_daemon

# The browser's limit is 30 s.
DELAY_SECONDS = 33
SLOW_DAEMON_SCRIPT = f"""
import time
from whosees.cli.main import main
from whosees.http import app

def start_slow_request(store, route, request, start_request=app.start_request):
    if route.path == "/v1/forget":
        print("started", flush=True)
        time.sleep({DELAY_SECONDS})
        print("ended", flush=True)
    return start_request(store, route, request)

app.start_request = start_slow_request
main(["serve"])
"""


def test_slow_request_runs_once_and_reports_success(tab):
    tab.daemon.observe(**build_sample_account(10))
    stop_daemon(tab.home)
    command = [sys.executable, "-c", SLOW_DAEMON_SCRIPT]
    with subprocess.Popen(
        command, env=build_environment(tab.home), stdout=subprocess.PIPE, text=True
    ) as daemon:
        try:
            wait_until(lambda: Client.find_running(tab.home))
            load_dashboard(tab, "data/manage")
            tab.click_element(".everything")
            tab.click_element("dialog .danger")
            assert "ended\n" in daemon.stdout
            wait_for_dashboard_text(tab, "Forgotten.", "#toast")
            assert tab.daemon.post("/v1/status")["accounts"] == []
        finally:
            stop_daemon(tab.home)
        assert "started" not in daemon.stdout.read()
