"""Sites keep working while the daemon is stopped or suspended."""

import signal
from contextlib import contextmanager

import pytest

from tests.browser.sites.steps import get_guard_status, get_page_state
from tests.browser.steps import (
    FILE_INPUT,
    connect_to_friend,
    get_site_groups,
    start_upload,
    wait_for_suggestion,
    wait_for_upload,
)
from tests.support.service import run_daemon, wait_until
from whosees.desktop.daemon_process import stop_daemon


@contextmanager
def disable_daemon(tab):
    """Stop the daemon, and rename the native host's launcher so that the browser cannot restart it."""
    launcher = tab.home.config / "native-host"
    renamed_launcher = launcher.rename(launcher.with_name("away"))
    stop_daemon(tab.home)
    try:
        yield lambda: None
    finally:
        renamed_launcher.rename(launcher)


@contextmanager
def run_suspendable_daemon(tab):
    """Restart the daemon as a child process, and yield a function that suspends it with SIGSTOP."""
    stop_daemon(tab.home)
    with run_daemon(tab.home) as daemon:
        yield lambda: daemon.process.send_signal(signal.SIGSTOP)


@pytest.mark.parametrize("prepare_fault", [disable_daemon, run_suspendable_daemon])
def test_site_is_unaffected_when_daemon_is_unavailable(tab, site, image_path, prepare_fault):
    with prepare_fault(tab) as inject_fault:
        inject_fault()
        connect_to_friend(tab, site.url, "remy")
        tab.click_element("#id_pgrp_id_3")
        tab.click_element("#contact-save")
        tab.wait_until(lambda: get_site_groups(site, "remy") == {"Friends", "Work"})
        assert not tab.is_popup_shown()

        start_upload(tab, site, "#family #kids")
        # The content script answers after the scan that the typing triggered.
        get_page_state(tab, site.url)
        # Until then the guard holds a pick, since the daemon may be starting.
        wait_until(lambda: get_guard_status(tab, site.url) == "unavailable", seconds=120)
        tab.run_script("addEventListener('change', () => { sessionStorage.undisturbed ??= event.isTrusted })")
        tab.find_element(FILE_INPUT).send_keys(image_path)
        assert wait_for_upload(tab, site) == {"allow_gid": ["Friends"]}
        assert tab.wait_until(lambda: tab.run_script("return sessionStorage.undisturbed")) == "true"


@pytest.mark.both_browsers
def test_extension_restarts_stopped_daemon(tab, site):
    assert stop_daemon(tab.home)
    start_upload(tab, site, "#family #kids")
    wait_for_suggestion(tab, "Family")
