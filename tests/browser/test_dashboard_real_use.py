"""The dashboard under double clicks, several tabs, and changes that are made elsewhere."""

import pytest
from selenium.webdriver import ActionChains, Keys

from tests.browser.dashboard import (
    get_text,
    load_dashboard,
    navigate_to,
    press_keys,
    wait_for_dashboard_text,
    wait_until_idle,
)
from tests.browser.sites.steps import use_extension_tab
from tests.support.sample_accounts import build_sample_account
from tests.support.service import ACCOUNT

OTHER_ACCOUNT = "work.example/ada"


@pytest.fixture
def populated_tab(tab):
    tab.run_script("return chrome.storage.session.remove('uncheckedFriends')")
    tab.daemon.observe(**build_sample_account(120))
    return tab


def count_marked(tab, kind, mark, account=ACCOUNT):
    return tab.daemon.poll_until_ready("/v1/search", account, kind=kind, mark=mark)["total"]


def test_double_click_dismisses_one_finding_and_undo_restores_each(populated_tab):
    tab = populated_tab
    load_dashboard(tab, "audit")
    tab.click_element(".fine")
    wait_for_dashboard_text(tab, "You called 1 photo fine")
    # The second half of a double click, on the row that has moved up.
    script = "const box = document.querySelector('.fine').getBoundingClientRect(); return [box.x, box.y]"
    x, y = tab.run_script(script)
    for event_type in ("mousePressed", "mouseReleased"):
        event = {"type": event_type, "x": x + 5, "y": y + 5, "button": "left", "clickCount": 2}
        tab.driver.execute_cdp_cmd("Input.dispatchMouseEvent", event)
    wait_until_idle(tab)
    assert count_marked(tab, "photos", "fine") == 1

    tab.click_element(".fine")
    wait_for_dashboard_text(tab, "You called 2 photos fine")
    for expected_count in (1, 0):
        wait_until_idle(tab)
        tab.click_element("#toast .undo")
        tab.wait_until(lambda count=expected_count: count_marked(tab, "photos", "fine") == count)


def test_audit_follows_change_made_in_another_tab(populated_tab):
    tab = populated_tab
    load_dashboard(tab, "audit")
    top_photo = tab.daemon.poll_until_ready("/v1/audit")["findings"][0]["photo"]
    assert top_photo["title"] in get_text(tab)
    with use_extension_tab(tab):
        tab.daemon.observe(photos=[{"id": top_photo["id"], "access": {"view": {"allow": []}}}])
    tab.wait_until(lambda: top_photo["title"] not in get_text(tab), "the finding to go")


def test_planning_one_draft_keeps_edits_in_others(populated_tab):
    tab = populated_tab
    load_dashboard(tab, "sort/drafts")
    second_card = "#page .card:nth-of-type(2)"
    unchecked_name = get_text(tab, f"{second_card} .ticks .words")
    tab.click_element(f"{second_card} .ticks input")
    tab.find_element(f"{second_card} form input").send_keys(Keys.CONTROL, "a", Keys.NULL, "Choir")
    tab.click_element("#page form .primary")
    wait_for_dashboard_text(tab, "Planned", "#toast")
    wait_until_idle(tab)
    assert tab.find_element(f"{second_card} form input").get_property("value") == "Choir"
    script = "return [...document.querySelectorAll('.ticks label:not(:has(:checked))')].map((e) => e.title)"
    assert tab.run_script(script) == [unchecked_name]
    tab.click_element("#toast .undo")
    tab.wait_until(lambda: not tab.daemon.post("/v1/plans", account=ACCOUNT)["count"])
    load_dashboard(tab, "sort/drafts")
    assert tab.run_script(script) == [unchecked_name]


def test_each_tab_keeps_its_account_and_keys_sort_after_choosing(tab):
    for account in (ACCOUNT, OTHER_ACCOUNT):
        tab.daemon.observe(**build_sample_account(40) | {"account": account})
    load_dashboard(tab, "sort")
    assert tab.find_element("#account").get_property("value") == ACCOUNT
    with use_extension_tab(tab):
        load_dashboard(tab, "sort")
        tab.run_script("document.querySelector('#account').focus()")
        tab.run_script("window.previousCard = document.querySelector('#friend')")
        ActionChains(tab.driver).send_keys(Keys.ARROW_DOWN).perform()
        tab.wait_until(lambda: tab.run_script("return !previousCard.isConnected"))
        wait_until_idle(tab)
        initial_count = count_marked(tab, "friends", "no_group", OTHER_ACCOUNT)
        press_keys(tab, "n")
        tab.wait_until(lambda: count_marked(tab, "friends", "no_group", OTHER_ACCOUNT) == initial_count + 1)
        navigate_to(tab, "data/friends/no_group")
        tab.click_element("summary")
        tab.click_element(".sort-again")
        tab.wait_until(lambda: count_marked(tab, "friends", "no_group", OTHER_ACCOUNT) == initial_count)
    navigate_to(tab, "audit")
    assert tab.find_element("#account").get_property("value") == ACCOUNT
    tab.run_script("return chrome.storage.session.remove('account')")
