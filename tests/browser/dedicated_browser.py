"""A Chromium that one test launches for itself, with its own flags, profile and daemon."""

from contextlib import contextmanager

from tests.browser.fault_proxy import FaultInjector, serve_fault_proxy
from tests.browser.sites.steps import use_extension_tab
from tests.browser.sync_steps import (
    assert_store_equals_truth,
    get_sync_run,
    wait_for_account_tab,
    wait_for_sync,
)
from tests.support.service import Service
from whosees.demo.browser import launch_browser
from whosees.desktop.browsers import CHROMIUM
from whosees.desktop.daemon_process import ensure_daemon


@contextmanager
def launch_chromium(home, flags=()):
    """Yield a `Tab` with `daemon`, of a Chromium with `flags` whose profile is in `home`."""
    with launch_browser(CHROMIUM, home, headless=True, chromium_flags=flags) as tab:
        tab.daemon = Service(lambda route, request: ensure_daemon(home).call(route, request))
        yield tab


def assert_sync_resumes_after_restart(home, hosts, create_site):
    """Quit the browser during a sync, and assert that it continues without a click at the next launch.

    `create_site(tab)` returns a signed-in mock or `RealServer` whose requests go to `hosts`.
    """
    with serve_fault_proxy(hosts) as proxy:
        with launch_chromium(home, proxy.flags) as tab:
            site = create_site(tab)
            truth = site.get_truth()
            tab.switch_on(site.url)
            site.open_home()
            cookies = tab.driver.execute_cdp_cmd("Storage.getCookies", {})
            # The retries slow the sync down, so that it does not end before the browser does.
            proxy.faults = first_faults = FaultInjector(rate=1)
            with use_extension_tab(tab):
                wait_for_account_tab(tab, site.account)
                tab.send_extension_message("startSync", account=site.account)
                interrupted_run = wait_for_sync(tab, site.account, min_done_count=2)
        assert interrupted_run["state"] in ("running", "waiting"), interrupted_run
        assert not tab.daemon.post("/v1/sync/status", account=site.account).get("synced_at")

        proxy.faults = later_faults = FaultInjector(rate=0)
        with launch_chromium(home, proxy.flags) as tab:
            # Session cookies end with the browser. Restoring them stands for a site's "remember me".
            tab.driver.execute_cdp_cmd("Storage.setCookies", cookies)
            site.tab = tab
            site.open_home()
            with use_extension_tab(tab):
                tab.wait_until(lambda: get_sync_run(tab, site.account), "the sync to resume")
                run = wait_for_sync(tab, site.account)
            print(interrupted_run, run, sep="\n")
            assert run["state"] == "finished", run
            assert later_faults.sync_paths
            assert first_faults.sync_paths[0] not in later_faults.sync_paths
            assert_store_equals_truth(tab, site.account, truth)
