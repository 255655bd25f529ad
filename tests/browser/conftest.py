"""Real browsers with the real extension, native host and daemon.

A test runs in Chromium; one marked `both_browsers` runs in Firefox too. The browsers start once, and each
test starts with an empty daemon.
"""

import copy
from contextlib import ExitStack, nullcontext
from pathlib import Path

import pytest
from PIL import Image

from tests.browser.own_pages import read_own_pages
from tests.browser.replay import serve_replay_site
from tests.browser.sites.hosted import grant_host_permission, serve_hosted_sites
from tests.browser.sites.site import SECRET
from tests.browser.sites.steps import open_extension_page
from tests.support.service import Service
from whosees.demo.browser import launch_browser
from whosees.demo.site.app import serve_practice_site
from whosees.desktop.browsers import CHROMIUM, FIREFOX
from whosees.desktop.daemon_process import ensure_daemon, stop_daemon
from whosees.system.home import Home

pytest.register_assert_rewrite("tests.browser.real")

BROWSERS = {"chromium": CHROMIUM, "firefox": FIREFOX}


def pytest_collection_modifyitems(items):
    """Run a failed browser test once more, since a busy machine can exceed its timeouts."""
    for item in items:
        if item.path.is_relative_to(Path(__file__).parent):
            item.add_marker(pytest.mark.flaky(reruns=1))


def pytest_generate_tests(metafunc):
    if metafunc.definition.get_closest_marker("both_browsers"):
        metafunc.parametrize("browser_name", BROWSERS)


@pytest.fixture
def browser_name():
    return "chromium"


@pytest.fixture(scope="session")
def hosted_server():
    with serve_hosted_sites() as server:
        yield server


@pytest.fixture(scope="session")
def get_browser(tmp_path_factory, hosted_server):
    tabs = {}
    with ExitStack() as stack:

        def get_or_launch(name):
            if name not in tabs:
                home = Home.from_root(tmp_path_factory.mktemp(name))
                stack.callback(stop_daemon, home)
                tabs[name] = stack.enter_context(
                    launch_browser(BROWSERS[name], home, headless=True, chromium_flags=hosted_server.flags)
                )
                tabs[name].home = home
            return tabs[name]

        yield get_or_launch


@pytest.fixture
def tab(get_browser, browser_name):
    """The browser's `Tab`, with `home` and `daemon`, a `Service` for the emptied daemon."""
    tab = get_browser(browser_name)
    open_extension_page(tab)
    # An observation that an earlier test left queued would otherwise arrive after the erasure.
    tab.wait_until(
        lambda: _is_connected(tab) and tab.send_extension_message("countPendingObservations") == 0,
        "the extension to reach its daemon and empty its outbox",
    )
    tab.daemon = Service(lambda route, request: ensure_daemon(tab.home).call(route, request))
    # Erasing everything keeps a pause and disabled thumbnails, which an earlier test may have set.
    tab.daemon.observe("*", settings={"paused": False, "thumbnails": True})
    tab.daemon.post("/v1/forget", everything=True)
    yield tab
    open_extension_page(tab)
    for origin in tab.send_extension_message("sitesOn"):
        tab.send_extension_message("switchSite", origin=origin, on=False)


def _is_connected(tab):
    try:
        return tab.send_extension_message("call", path="/v1/status", request={})
    except RuntimeError:
        return None


@pytest.fixture(scope="session")
def practice_site():
    with serve_practice_site() as site:
        site.initial_hub, site.observations_by_browser = copy.deepcopy(site.hub), {}
        yield site


@pytest.fixture
def site(practice_site, tab, browser_name):
    """The practice site, reset and enabled, with the observations of its pages already stored."""
    vars(practice_site.hub).update(vars(copy.deepcopy(practice_site.initial_hub)))
    practice_site.account = f"{practice_site.host}/ada"
    if browser_name not in practice_site.observations_by_browser:
        read_own_pages(tab, practice_site, tab.home)
        practice_site.observations_by_browser[browser_name] = tab.daemon.post("/v1/export")["observations"]
    else:
        tab.switch_on(practice_site.url)
        for observation in practice_site.observations_by_browser[browser_name]:
            tab.daemon.observe(**observation)
    return practice_site


@pytest.fixture
def mock(request, tab, hosted_server):
    """An enabled, open instance of the `MockSite` class `request.param`. Asserts that no token leaked."""
    with nullcontext(hosted_server) if request.param.hosts else serve_replay_site() as server:
        server.routes.clear()
        server.intercept = None
        mock = request.param(tab, server)
        if mock.hosts:
            grant_host_permission(tab, mock.url)
        tab.switch_on(mock.url)
        mock.open_home()
        yield mock
    open_extension_page(tab)
    assert SECRET not in str(
        [tab.run_script("return chrome.storage.session.get()"), tab.daemon.post("/v1/export")]
    )


@pytest.fixture
def image_path(tmp_path):
    path = tmp_path / "IMG_0042.jpg"
    Image.new("RGB", (320, 240), "teal").save(path)
    return str(path)
