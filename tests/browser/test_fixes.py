"""Fixes from the dashboard to the practice site and back."""

import copy

import pytest

from tests.browser.dashboard import get_text, load_dashboard, wait_for_dashboard_text


@pytest.fixture
def hub(tab, site):
    """The practice hub, whose two public landscapes break a rule. Closes the tabs that a fix opened."""
    window = tab.driver.current_window_handle
    windows = set(tab.driver.window_handles)
    topic = {"sensitivity": 8, "rules": {"view": "Family"}}
    tab.daemon.post("/v1/profile/change", topics={"landscape": topic})
    yield site.hub
    for opened_window in set(tab.driver.window_handles) - windows:
        tab.driver.switch_to.window(opened_window)
        tab.driver.close()
    tab.driver.switch_to.window(window)


def get_photos(hub):
    return {photo.title: copy.deepcopy(photo) for photo in hub.photos}


def test_fix_reads_first_and_undo_keeps_later_change(tab, hub):
    load_dashboard(tab, "checkup")
    wait_for_dashboard_text(tab, "Suggested: Family")
    original = get_photos(hub)
    tab.click_element("button.selected")
    wait_for_dashboard_text(tab, "Fixed on the site: 2 of 2", "#fix-run")
    expected = copy.deepcopy(original)
    for title in ("Harbour at dawn", "Fog on the moor"):
        expected[title].audience = hub.get_group_audience("Family")
    assert get_photos(hub) == expected
    tab.wait_until(lambda: "Harbour" not in get_text(tab, "#findings"), "the finding to go")

    hub.photos[0].audience = original["Harbour at dawn"].audience = hub.get_group_audience("Work")
    load_dashboard(tab, "audit/fixed")
    tab.click_element(".select-all")
    tab.click_element("button.selected")
    wait_for_dashboard_text(tab, "Undone on the site: 1 of 2", "#fix-run")
    wait_for_dashboard_text(tab, "changed on the site meanwhile", "#fix-run")
    assert get_photos(hub) == original


def test_keep_out_closes_every_photo_to_friend(tab, site, hub):
    friend = hub.people["ulf"]
    original = get_photos(hub)
    load_dashboard(tab, "viewAs")
    tab.find_element("#search").send_keys(friend.name)
    tab.wait_until(lambda: friend.name in get_text(tab, ".person"))
    tab.click_element(".person")
    tab.click_element(".keep-out")
    wait_for_dashboard_text(tab, "will stop being public", "dialog")
    tab.click_element("dialog .danger")
    wait_for_dashboard_text(tab, "Fixed on the site: 5 of 5", "#fix-run")
    groups = {group.uuid for group in hub.groups.values() if friend.hash in group.members}
    for photo in hub.photos:
        audience = photo.audience
        assert audience["allow_gid"] or audience["allow_cid"]
        assert friend.hash in audience["deny_cid"] or groups.isdisjoint(audience["allow_gid"])
    tab.click_element(".undo-fixes")
    wait_for_dashboard_text(tab, "Undone on the site: 5 of 5", "#fix-run")
    assert get_photos(hub) == original


def test_fix_says_why_site_cannot_be_opened(tab, site, hub):
    tab.send_extension_message("switchSite", origin=site.url, on=False)
    load_dashboard(tab, "audit")
    tab.click_element(".fix")
    wait_for_dashboard_text(tab, "switched off for this site", "#fix-run")
    assert "0 of 1" in get_text(tab, "#fix-run")
