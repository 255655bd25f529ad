"""The group popup in Hubzilla's connection dialog."""

import pytest
from selenium.webdriver import ActionChains, Keys

from tests.browser.steps import (
    click_popup_button,
    connect_to_friend,
    get_site_groups,
    wait_for_page_scan,
    wait_for_suggestion,
    wait_for_text,
)


def get_stored_group_names(tab, site, nick):
    groups = tab.daemon.get_stored("groups", site.account).values()
    return {group["name"] for group in groups if f"hash-of-{nick}" in group["members"]}


@pytest.mark.both_browsers
def test_apply_adds_friend_to_suggested_group(tab, site):
    connect_to_friend(tab, site.url, "remy")
    wait_for_suggestion(tab, "Climbing")
    assert get_site_groups(site, "remy") == {"Friends"}
    click_popup_button(tab, "#apply")
    wait_for_text(tab, "Saved on the site")
    assert get_site_groups(site, "remy") == {"Friends", "Climbing"}
    tab.wait_until(lambda: get_stored_group_names(tab, site, "remy") == {"Friends", "Climbing"})
    tab.wait_until(lambda: tab.daemon.get_stored("friends", site.account)["hash-of-remy"].get("mutuals"))
    mutuals = tab.daemon.get_stored("friends", site.account)["hash-of-remy"]["mutuals"]
    assert set(mutuals) == {f"hash-of-{nick}" for nick in ("lise", "noa", "sam", "sam2", "yara")}


@pytest.mark.both_browsers
def test_popup_is_keyboard_operable_inside_modal_dialog(tab, site):
    connect_to_friend(tab, site.url, "tove")
    wait_for_suggestion(tab, "Work")
    tab.run_script("document.querySelector('#contact-save').focus()")
    for _ in range(6):
        ActionChains(tab.driver).send_keys(Keys.TAB).perform()
        with tab.enter_popup():
            if tab.run_script("return document.activeElement.id") == "apply":
                break
    ActionChains(tab.driver).send_keys(Keys.ENTER).perform()
    tab.wait_until(lambda: get_site_groups(site, "tove") == {"Friends", "Work"})
    wait_for_text(tab, "Saved on the site")
    ActionChains(tab.driver).send_keys(Keys.ESCAPE).perform()
    tab.wait_until(lambda: not tab.is_popup_shown())
    assert tab.run_script("return document.activeElement.id") == "contact-save"


def test_manual_group_choice_is_stored_after_dismiss(tab, site):
    connect_to_friend(tab, site.url, "remy")
    click_popup_button(tab, "#dismiss")
    tab.click_element("#id_pgrp_id_3")
    tab.click_element("#contact-save")
    tab.wait_until(lambda: get_stored_group_names(tab, site, "remy") == {"Friends", "Work"})
    assert not tab.is_popup_shown()


def test_pending_request_is_stored_only_after_apply_approves_it(tab, site):
    tab.open_url(f"{site.url}/channel/edvin")
    wait_for_page_scan(tab)
    tab.open_url(f"{site.url}/connections#{site.hub.connections['edvin']}")
    wait_for_suggestion(tab, "Family")
    wait_for_text(tab, "approve", "#apply")
    assert "edvin" not in str(tab.daemon.post("/v1/export"))
    click_popup_button(tab, "#apply")
    tab.wait_until(lambda: get_stored_group_names(tab, site, "edvin") == {"Friends", "Family"})


def test_apply_reports_mismatch_when_site_saves_other_groups(tab, site, monkeypatch):
    monkeypatch.setattr(site.hub, "save_contact", lambda *_: None)
    connect_to_friend(tab, site.url, "remy")
    click_popup_button(tab, "#apply")
    wait_for_text(tab, "something other than your choice")
    assert "Climbing" not in get_stored_group_names(tab, site, "remy")


def test_deleted_group_is_removed_from_group_choices(tab, site):
    del site.hub.groups["Climbing"]
    connect_to_friend(tab, site.url, "remy")
    with tab.enter_popup():
        tab.wait_until(lambda: "Climbing" not in tab.find_element("#answer").get_attribute("textContent"))
        assert "Family" in tab.find_element("#answer").get_attribute("textContent")


@pytest.mark.parametrize("width", [1280, 600])
def test_popup_does_not_overlap_dialog(tab, site, width):
    tab.driver.set_window_size(width, 800)
    try:
        connect_to_friend(tab, site.url, "remy")
        wait_for_suggestion(tab, "Climbing")
        popup_rect, dialog_rect = (
            tab.find_element("[data-whosees]").rect,
            tab.find_element(".modal-content").rect,
        )
        assert (
            popup_rect["x"] >= dialog_rect["x"] + dialog_rect["width"]
            or popup_rect["y"] >= dialog_rect["y"] + dialog_rect["height"]
        )
        assert popup_rect["x"] + popup_rect["width"] <= width
    finally:
        tab.driver.set_window_size(1280, 800)
