"""Sites that adapters match by host name. The test browser resolves those names to a loopback mock."""

import ssl
from contextlib import contextmanager

import trustme

from tests.browser.replay import serve_replay_site
from tests.browser.sites.steps import open_extension_page
from whosees.desktop.extension import CHROMIUM_ID

HOSTS = ["bsky.app", "pds.example", "x.com", "www.facebook.com", "www.flickr.com", "api.flickr.com"]


@contextmanager
def serve_hosted_sites():
    """Yield a replay site with the Chromium `flags` that map `HOSTS` to it. These hosts require TLS."""
    tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    trustme.CA().issue_cert(*HOSTS).configure_cert(tls)
    with serve_replay_site(tls) as server:
        rules = ", ".join(f"MAP {host} {server.host}" for host in HOSTS)
        # A proxy would resolve the names itself, and reach the real sites.
        server.flags = [f"--host-resolver-rules={rules}", "--no-proxy-server", "--ignore-certificate-errors"]
        yield server


def grant_host_permission(tab, origin):
    """Grant access to `origin`. WebDriver cannot accept the permission prompt, so it is pre-approved."""
    assert origin.removeprefix("https://") in HOSTS
    pattern = f"{origin}/*"
    if origin not in vars(tab).setdefault("permitted", set()):
        tab.open_url("chrome://extensions")
        tab.run_script("return chrome.developerPrivate.addHostPermission(...arguments)", CHROMIUM_ID, pattern)
        tab.permitted.add(origin)
    open_extension_page(tab)
    expression = f"chrome.permissions.request({{origins: [{pattern!r}]}})"
    tab.driver.execute_cdp_cmd(
        "Runtime.evaluate", {"expression": expression, "userGesture": True, "awaitPromise": True}
    )
