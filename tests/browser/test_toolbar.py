"""The toolbar page: enabling a site, manual suggestions, and reports of changed markup."""

import json
from contextlib import contextmanager

import pytest
from selenium.webdriver import Keys

from tests.browser.dashboard import (
    emulate_display,
    find_accessibility_violations,
    get_text,
    press_keys,
    wait_for_dashboard_text,
)
from tests.browser.sites.mastodon import Mastodon
from tests.browser.sites.site import BEA, SECRET
from tests.browser.sites.steps import flush_observations, get_page_state, use_extension_tab
from tests.browser.steps import wait_for_suggestion
from tests.support.sample_accounts import HOSTILE_TEXTS, build_hostile_account, build_sample_account
from tests.support.service import ACCOUNT, wait_until


def open_toolbar_in_background(tab, url):
    """Open `url` in the active tab, and the toolbar page in a background tab: WebDriver cannot click it."""
    tab.open_url(f"{tab.extension}/toolbar/toolbar.html")
    tab.run_script("return chrome.tabs.create({url: arguments[0]}).then(() => null)", url)
    tab.wait_until(
        lambda: (
            tab.run_script(
                "return chrome.tabs.query({active: true}).then(([t]) => t.status === 'complete' && t.url)"
            )
            == url
        )
    )
    tab.driver.refresh()


@pytest.mark.both_browsers
def test_enabling_site_takes_effect_in_open_tab(tab, site):
    tab.send_extension_message("switchSite", origin=site.url, on=False)
    original_window = tab.driver.current_window_handle
    before = set(tab.driver.window_handles)
    open_toolbar_in_background(tab, f"{site.url}/photos/ada")
    (site_window,) = set(tab.driver.window_handles) - before
    try:
        tab.wait_until(lambda: "Friends known: 12" in tab.find_element("#daemon").text)
        tab.wait_until(lambda: tab.find_element("#switch").text == f"Switch on for {site.host}")
        tab.click_element("#switch")
        tab.wait_until(lambda: "Learning from the Hubzilla pages" in tab.find_element("#site").text)
        tab.driver.switch_to.window(site_window)
        tab.click_element("[data-opens]")
        tab.find_element("#id_body").send_keys("#family #kids")
        wait_for_suggestion(tab, "Family")
    finally:
        tab.driver.switch_to.window(site_window)
        tab.driver.close()
        tab.driver.switch_to.window(original_window)


@contextmanager
def open_toolbar_for_page(tab):
    """Open the toolbar page for the current page, without reloading that page."""
    script = """const tabs = await chrome.tabs.query({active: false});
        await chrome.tabs.update(tabs.find(({url}) => url === arguments[0]).id, {active: true})"""
    url = tab.driver.current_url
    with use_extension_tab(tab):
        tab.run_script(script, url)
        tab.open_url(f"{tab.extension}/toolbar/toolbar.html")
        yield


def type_query(tab, selector, text):
    tab.wait_until(lambda: tab.find_element("#advice").is_displayed(), "the advice")
    tab.find_element(selector).clear()
    tab.find_element(selector).send_keys(text)


def find_violations_in_both_themes(tab):
    """Return accessibility violations. Activates the tab first, since background tabs are not rendered."""
    tab.driver.execute_cdp_cmd("Page.bringToFront", {})
    violations = []
    for dark in (False, True):
        with emulate_display(tab, dark=dark, width=360, height=600):
            violations += find_accessibility_violations(tab)
    return violations


@pytest.mark.both_browsers
def test_toolbar_suggests_audience_and_groups_without_site(tab, browser_name):
    observation = build_sample_account(60)
    tab.daemon.observe(**observation)
    before = tab.daemon.post("/v1/export")
    tab.open_url(f"{tab.extension}/toolbar/toolbar.html")
    type_query(tab, "#tags", "#climbing #crag")
    tab.wait_until(lambda: get_text(tab, ".suggested") == "Climbing")
    assert browser_name != "chromium" or find_violations_in_both_themes(tab) == []

    grouped_ids = {member for group in observation["groups"] for member in group["members"]}
    colleague = next(
        friend["name"]
        for friend in observation["friends"]
        if friend["id"] not in grouped_ids and "employer" in friend["attributes"]
    )
    type_query(tab, "#friend", colleague)
    tab.wait_until(lambda: get_text(tab, ".found").startswith(colleague))
    assert browser_name != "chromium" or find_violations_in_both_themes(tab) == []
    press_keys(tab, Keys.TAB, Keys.ENTER)
    wait_for_dashboard_text(tab, "Work", ".suggested")
    assert tab.driver.switch_to.active_element == tab.find_element("#friend")

    type_query(tab, "#friend", colleague)
    tab.wait_until(lambda: tab.run_script("return document.querySelectorAll('.found').length") == 1)
    press_keys(tab, Keys.ENTER)
    wait_for_dashboard_text(tab, "Work", ".suggested")

    type_query(tab, "#friend", "Nobody Atall")
    wait_for_dashboard_text(tab, "no such friend", "#advised")
    assert tab.daemon.post("/v1/export") == before


def test_empty_store_does_not_suggest_public_for_sensitive_tags(tab):
    tab.open_url(f"{tab.extension}/toolbar/toolbar.html")
    type_query(tab, "#tags", "kids")
    assert get_text(tab, ".suggested") in ("Friends", "Only me")
    assert not tab.find_element("#whose").is_displayed()
    assert tab.daemon.post("/v1/status")["accounts"] == []


def test_hostile_names_are_escaped_and_do_not_overflow(tab):
    tab.daemon.observe(**build_hostile_account())
    tab.open_url(f"{tab.extension}/toolbar/toolbar.html")
    for text, name in [("onerror", HOSTILE_TEXTS[0]), ("WWW", HOSTILE_TEXTS[2][:80])]:
        type_query(tab, "#friend", text)
        wait_for_dashboard_text(tab, name, "#advised")
        assert tab.run_script("return document.body.scrollWidth <= document.body.clientWidth")
        assert not tab.run_script("return document.querySelector('#advised img')")


@pytest.mark.parametrize("mock", [Mastodon], indirect=True)
def test_unknown_markup_is_reported_and_toolbar_suggestions_continue(mock, tab, tmp_path):
    # An account that sorts before the site's account.
    other = f"0{ACCOUNT}"
    tab.daemon.observe(other, friends=[{"id": "1", "name": "Béatrice Elsewhere"}])
    flush_observations(mock, BEA)
    with open_toolbar_for_page(tab):
        wait_for_dashboard_text(tab, "Learning from the Mastodon pages", "#site")
        assert not tab.run_script("return document.querySelector('#report')")

    mock.show_unknown_markup(BEA)
    tab.wait_until(lambda: get_page_state(tab, mock.url)["changed"])
    with open_toolbar_for_page(tab):
        wait_for_dashboard_text(tab, "Mastodon has changed", "#site")
        type_query(tab, "#friend", "bea")
        wait_for_dashboard_text(tab, BEA.name, "#advised")
        assert "Elsewhere" not in get_text(tab, "#advised")
        assert find_violations_in_both_themes(tab) == []
        tab.find_element(f"option[value='{other}']").click()
        wait_for_dashboard_text(tab, "Elsewhere", "#advised")

        download_behavior = {"behavior": "allow", "downloadPath": str(tmp_path)}
        tab.driver.execute_cdp_cmd("Page.setDownloadBehavior", download_behavior)
        tab.click_element("#report")
        saved = tmp_path / "whosees-report.json"
        report = wait_until(lambda: saved.exists() and saved.read_text())
    assert not any(value in report for value in (BEA.nick, "Neill", SECRET, mock.user.large_id, mock.host))
    (change,) = json.loads(report)["changed"]
    assert change["missing"] == "a list of accounts"
    assert change["shape"]["reply"] == {"accounts": {"*": {"name": "string", "token": "string"}}}
