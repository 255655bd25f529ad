"""Pairing, content-script privileges, the outbox, and the toolbar's connection errors."""

import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from tests.support.service import run_whosees
from whosees.desktop.daemon_process import ensure_daemon, stop_daemon


@contextmanager
def disable_native_host(tab):
    launcher = tab.home.config / "native-host"
    renamed_launcher = launcher.rename(launcher.with_name("away"))
    stop_daemon(tab.home)
    try:
        yield
    finally:
        renamed_launcher.rename(launcher)
        tab.home.persistent_pairing_file.unlink(missing_ok=True)
        tab.send_extension_message("resetPairingAttempt")
        tab.run_script(
            "return import('/background/persistent-storage.js')"
            ".then((module) => module.persistentStorage.set('pairing'))"
        )


@contextmanager
def serve_foreign_program(port):
    """Answer every POST on `port` with status 200, and yield the list of received requests."""
    received_requests = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            received_requests.append(
                f"{self.path} {self.headers} {self.rfile.read(int(self.headers['Content-Length']))}"
            )
            self.send_response(200)
            self.end_headers()
            self.wfile.write(b'{"proof": "00", "pairing": {"url": "", "token": "its own"}}')

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", port), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.05]).start()
        try:
            yield received_requests
        finally:
            server.shutdown()


def wait_for_toolbar_text(tab, text):
    tab.wait_until(lambda: text in tab.find_element("#daemon").text, f"{text!r} in the toolbar")


def reload_toolbar_and_wait(tab, text):
    tab.send_extension_message("resetPairingAttempt")
    tab.open_url(f"{tab.extension}/toolbar/toolbar.html")
    wait_for_toolbar_text(tab, text)


def submit_pairing_code(tab, code):
    tab.find_element("#pairing-code").clear()
    tab.find_element("#pairing-code").send_keys(code)
    tab.click_element("#pair")


@pytest.mark.both_browsers
def test_code_pairing_persists_and_leaks_no_secret_to_foreign_server(tab):
    with disable_native_host(tab):
        reload_toolbar_and_wait(tab, "Run “whosees setup”")
        code = json.loads(run_whosees(tab.home, "pair", "--code", "--json").stdout)["code"]
        submit_pairing_code(tab, code[:-4] + ("AAAA" if code[-4:] != "AAAA" else "BBBB"))
        wait_for_toolbar_text(tab, "wrong, used or too old")
        submit_pairing_code(tab, f" {code.lower()} ")
        wait_for_toolbar_text(tab, "Connected")
        pairing = ensure_daemon(tab.home).pairing

        stop_daemon(tab.home)
        reload_toolbar_and_wait(tab, "Run “whosees start”")
        with serve_foreign_program(pairing.port) as received_requests:
            reload_toolbar_and_wait(tab, "Another program has taken")
            submit_pairing_code(tab, code)
            tab.wait_until(lambda: "Another program" in tab.find_element("form [role=alert]").text)
        assert {request.split()[0] for request in received_requests} == {"/v1/hello", "/v1/pair/claim"}
        assert pairing.token not in str(received_requests)
        assert code[-4:] not in str(received_requests).replace(str(pairing.port), "")

        # Simulate a browser restart.
        tab.run_script("return chrome.storage.session.clear()")
        ensure_daemon(tab.home)
        reload_toolbar_and_wait(tab, "Connected")


def test_toolbar_reports_corrupt_store(tab):
    stop_daemon(tab.home)
    valid_bytes = tab.home.store_file.read_bytes()
    tab.home.store_file.write_bytes(valid_bytes[::-1])
    try:
        reload_toolbar_and_wait(tab, "whosees restore --replace")
    finally:
        tab.home.store_file.write_bytes(valid_bytes)
    tab.click_element("#daemon button")
    wait_for_toolbar_text(tab, "Connected")


def test_toolbar_reports_revoked_permission(get_browser):
    tab = get_browser("firefox")
    tab.send_extension_message("resetPairingAttempt")
    assert tab.run_script("return chrome.permissions.remove({origins: ['http://127.0.0.1/*']})")
    with tab.driver.context("chrome"):
        tab.run_script("Services.prefs.setBoolPref('extensions.webextOptionalPermissionPrompts', false)")
    reload_toolbar_and_wait(tab, "permission was withdrawn")
    tab.click_element("#permit")
    wait_for_toolbar_text(tab, "Connected")


@contextmanager
def open_content_script(tab, url):
    """Yields a function that sends messages as a content script on `url` would."""
    tab.open_url(f"{tab.extension}/toolbar/toolbar.html")
    tab_id = tab.run_script(
        "return chrome.tabs.create({url: arguments[0], active: false}).then((t) => t.id)", url
    )
    tab.wait_until(
        lambda: (
            tab.run_script("return chrome.tabs.get(arguments[0]).then((t) => t.status + t.url)", tab_id)
            == f"complete{url}"
        )
    )

    def run_function(function, *arguments):
        script = f"""
            const [tabId, args] = arguments;
            return chrome.scripting.executeScript({{target: {{tabId}}, args, func: {function}}})
                .then(([done]) => done.result)"""
        return tab.run_script(script, tab_id, arguments)

    def send(*messages):
        return run_function(
            "async (all) => { const replies = []; for (const message of all)"
            " replies.push(await chrome.runtime.sendMessage(message)); return replies }",
            messages,
        )

    send.run = run_function
    try:
        yield send
    finally:
        tab.run_script("return chrome.tabs.remove(arguments[0])", tab_id)


def build_collect_message(**observation):
    return {"type": "collect", "user": "eve", "observation": observation}


@pytest.mark.both_browsers
def test_content_script_is_limited_to_its_sites_accounts(tab, practice_site):
    other = "other.example/ada"
    tab.daemon.observe(other, friends=[{"id": "1", "name": "Bea"}])
    before = tab.daemon.post("/v1/export")["observations"]
    tab.switch_on(practice_site.url)
    with open_content_script(tab, f"{practice_site.url}/static/site.css") as send:
        forbidden_messages = [
            {"type": "call", "path": "/v1/export", "request": {}},
            {"type": "call", "path": "/v1/forget", "request": {"everything": True}},
            {"type": "switchSite", "origin": "https://other.example", "on": True},
            {"type": "sitesOn"},
            {"type": "getSuggestion", "popupId": "1"},
            {"type": "pairByCode", "code": ""},
            {"type": "constructor"},
        ]
        assert [response["error"]["code"] for response in send(*forbidden_messages)] == ["not_allowed"] * len(
            forbidden_messages
        )
        assert send({"type": "saveTabState", "state": "x" * 1_000_000})[0]["error"]["code"] == "too_large"
        send(
            build_collect_message(settings={"paused": True}),
            build_collect_message(account=other, friends=[{"id": "1", "name": "Eve"}]),
        )
    own_observation = {"account": f"{practice_site.host}/eve", "friends": [{"id": "1", "name": "Eve"}]}
    assert tab.send_extension_message("call", path="/v1/export", request={})["observations"] == [
        own_observation,
        *before,
    ]


@pytest.mark.both_browsers
def test_content_script_cannot_read_storage_or_change_enabled_sites(tab, practice_site):
    tab.switch_on(practice_site.url)
    with open_content_script(tab, f"{practice_site.url}/static/site.css") as send:
        found = send.run("""async () => {
            const found = {};
            for (const area of ["local", "session"]) {
                try {
                    Object.assign(found, await chrome.storage[area].get(null));
                    await chrome.storage[area].set({sites: []});
                } catch {}
            }
            return found;
        }""")
    assert found == {}
    assert tab.send_extension_message("sitesOn") == [practice_site.url]


@pytest.mark.both_browsers
def test_outbox_delivers_in_order_and_once_after_daemon_outage(tab, practice_site):
    account = f"{practice_site.host}/eve"
    tab.switch_on(practice_site.url)
    with disable_native_host(tab):
        with open_content_script(tab, f"{practice_site.url}/static/site.css") as send:
            # Five 1 MB observations exceed the outbox's size limit, so the oldest two are evicted.
            for number in range(5):
                send(
                    build_collect_message(friends=[{"id": f"long {number}", "comments": ["é" * 100_000] * 5}])
                )
            send(
                *(
                    build_collect_message(friends=[{"id": "1", "name": f"Quillon {number}"}])
                    for number in range(12)
                )
            )
        reload_toolbar_and_wait(tab, "until the browser closes: 15")
        assert "Quillon 11" in json.dumps(tab.run_script("return chrome.storage.session.get(null)"))
        assert not [p for p in tab.home.root.rglob("*") if p.is_file() and b"Quillon" in p.read_bytes()]
    reload_toolbar_and_wait(tab, "Connected")
    friends = tab.daemon.get_stored("friends", account)
    assert (list(friends), friends["1"]["name"]) == (["long 2", "long 3", "long 4", "1"], "Quillon 11")

    tab.daemon.post("/v1/forget", everything=True)
    assert tab.send_extension_message("call", path="/v1/export", request={})["observations"] == []
    assert "Quillon" not in json.dumps(tab.run_script("return chrome.storage.session.get(null)"))
