"""The audience popup on Hubzilla's upload form."""

import pytest
from selenium.webdriver import ActionChains, Keys

from tests.browser.steps import (
    FILE_INPUT,
    assert_nothing_uploaded,
    click_popup_button,
    install_upload_counter,
    select_site_audience,
    start_upload,
    wait_for_held_phase,
    wait_for_suggestion,
    wait_for_text,
    wait_for_upload,
)

FAMILY_TAGS = "#family #birthday #kids"


def start_held_upload(tab, site, image_path):
    start_upload(tab, site, FAMILY_TAGS)
    install_upload_counter(tab)
    wait_for_suggestion(tab, "Family")
    tab.find_element(FILE_INPUT).send_keys(image_path)
    wait_for_text(tab, "Not uploaded yet")


def wait_for_stored_photo(tab, site):
    """Wait for the daemon to store the site's newest photo under the site's id, and return the record."""
    return tab.wait_until(lambda: tab.daemon.get_stored("photos", site.account).get(site.hub.photos[-1].id))


@pytest.mark.both_browsers
def test_suggestion_updates_with_tags_and_apply_sets_audience(tab, site, image_path):
    start_upload(tab, site, "#work #launch #planning")
    wait_for_suggestion(tab, "Work")
    tab.find_element("#id_body").clear()
    tab.find_element("#id_body").send_keys(f"{FAMILY_TAGS} @{{otto@{site.host}}}")
    wait_for_suggestion(tab, "Family")
    click_popup_button(tab, "#apply")
    wait_for_text(tab, "Set on the page")
    assert tab.find_element("#dbtn-acl").text == "Audience: Family"
    tab.find_element(FILE_INPUT).send_keys(image_path)
    assert wait_for_upload(tab, site) == {"allow_gid": ["Family"]}
    photo = wait_for_stored_photo(tab, site)
    assert (photo["tags"], photo["people"]) == (["family", "birthday", "kids"], ["hash-of-otto"])
    assert photo["access"] == {"view": {"allow": [f"group:{site.hub.groups['Family'].uuid}"], "deny": []}}


@pytest.mark.both_browsers
def test_wider_upload_is_held_until_apply(tab, site, image_path):
    start_held_upload(tab, site, image_path)
    wait_for_held_phase(tab)
    assert_nothing_uploaded(tab, site)
    click_popup_button(tab, "#apply")
    assert wait_for_upload(tab, site) == {"allow_gid": ["Family"]}


def test_upload_anyway_keeps_site_audience_and_stores_it(tab, site, image_path):
    start_held_upload(tab, site, image_path)
    click_popup_button(tab, "#dismiss")
    assert wait_for_upload(tab, site) == {"allow_gid": ["Friends"]}
    assert wait_for_stored_photo(tab, site)["access"]["view"]["allow"] == [
        f"group:{site.hub.groups['Friends'].uuid}"
    ]


def test_escape_cancels_a_held_upload(tab, site, image_path):
    start_held_upload(tab, site, image_path)
    ActionChains(tab.driver).send_keys(Keys.ESCAPE).perform()
    with tab.enter_popup():
        tab.wait_until(lambda: not tab.find_element("#cancel").is_displayed())
    click_popup_button(tab, "#dismiss")
    tab.wait_until(lambda: not tab.is_popup_shown(), "the popup to close")
    assert_nothing_uploaded(tab, site)


def test_narrower_upload_is_not_held(tab, site, image_path):
    start_upload(tab, site, FAMILY_TAGS)
    wait_for_suggestion(tab, "Family")
    select_site_audience(tab, "Only me")
    tab.find_element(FILE_INPUT).send_keys(image_path)
    assert wait_for_upload(tab, site) == {"allow_cid": ["hash-of-ada"]}
    assert wait_for_stored_photo(tab, site)["access"]["view"]["allow"] == []


@pytest.mark.both_browsers
def test_dropped_file_is_held(tab, site):
    start_upload(tab, site, FAMILY_TAGS)
    wait_for_suggestion(tab, "Family")
    tab.run_script("""
        const dataTransfer = new DataTransfer();
        dataTransfer.items.add(new File(["x"], "a.jpg"));
        const drop = new DragEvent("drop", {dataTransfer, bubbles: true, cancelable: true});
        document.querySelector("#id_body").dispatchEvent(drop);""")
    wait_for_text(tab, "Not uploaded yet")
    click_popup_button(tab, "#apply")
    assert wait_for_upload(tab, site) == {"allow_gid": ["Family"]}
