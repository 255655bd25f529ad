"""Watches the daemon's sockets, the browser's requests and our files through the whole demo."""

import json
import subprocess
import sys
from urllib.parse import urlsplit

from selenium import webdriver

from tests.support.service import build_environment, wait_until
from whosees.demo import tour
from whosees.demo.browser import launch_browser
from whosees.demo.site.app import serve_practice_site
from whosees.desktop.browsers import CHROMIUM
from whosees.desktop.client import Client

AUDITED_DAEMON_SCRIPT = """
import sys
from whosees.cli.main import main

workers = {"whosees.images.worker", "whosees.images.metadata_worker"}

def audit(event, arguments):
    # Without an address it needs a connection: one that was accepted, or a `socket.connect` that shows here.
    if event == "socket.sendmsg" and arguments[1] is None:
        return
    if event in ("subprocess.Popen", "os.posix_spawn") and not workers.isdisjoint(arguments[1]):
        return
    if event.startswith(("socket.", "subprocess.", "os.exec", "os.posix_spawn", "os.system")):
        print(event, flush=True)

sys.addaudithook(audit)
main(["serve"])
"""


def read_requests(net_log):
    """Return (initiator, origin) for each request in `net_log`, except the browser's own."""
    events = [event.get("params", {}) for event in json.loads(net_log.read_text())["events"]]
    return {
        (event["initiator"], "{}://{}".format(*urlsplit(event["url"])))
        for event in events
        if "url" in event and event.get("initiator", "not an origin") != "not an origin"
    }


def test_demo_makes_no_external_connection_and_writes_no_plaintext(home, tmp_path, monkeypatch):
    net_log, chrome = tmp_path / "net-log.json", webdriver.Chrome

    def launch_logged_chrome(options, service):
        options.add_argument(f"--log-net-log={net_log}")
        options.add_argument("--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost")
        return chrome(options, service)

    monkeypatch.setattr(webdriver, "Chrome", launch_logged_chrome)
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    daemon = subprocess.Popen(
        [sys.executable, "-c", AUDITED_DAEMON_SCRIPT], env=build_environment(home), **pipes
    )
    try:
        pairing = wait_until(lambda: Client.find_running(home)).pairing
        with serve_practice_site() as site, launch_browser(CHROMIUM, home, headless=True) as tab:
            site.hub.add_mistake()
            tour.sync_account(tab, site, home)
            tour.run_tour(tab, site, tmp_path / "screenshots", lambda _: None)
    finally:
        daemon.kill()
        events, log = daemon.communicate()

    assert set(events.decode().split()) - {"socket.gethostname"} == {"socket.__new__", "socket.bind"}
    own_requests = {
        (initiator, origin)
        for initiator, origin in read_requests(net_log)
        if initiator in (tab.extension, site.url)
    }
    assert own_requests == {(tab.extension, pairing.url), (site.url, site.url)}

    profile = CHROMIUM.get_hosts_directory(home).parent
    extension_id = urlsplit(tab.extension).netloc
    files = [
        path
        for path in home.root.rglob("*")
        if path.is_file() and (profile not in path.parents or extension_id in str(path))
        if home.models not in path.parents
    ]
    assert home.store_file in files
    written = log + b"".join(path.read_bytes() for path in files)
    for secret in (*(person.name for person in site.hub.people.values()), "birthday", "IMG_2051"):
        assert secret.encode() not in written and secret.encode("utf-16-le") not in written
    assert pairing.token.encode() not in log
