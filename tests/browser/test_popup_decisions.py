"""What Dismiss, Apply and a second pick do to later uploads, and what the popup reports about them."""

from tests.browser.sites.steps import use_extension_tab
from tests.browser.steps import (
    assert_nothing_uploaded,
    click_popup_button,
    select_site_audience,
    wait_for_held_phase,
    wait_for_suggestion,
    wait_for_text,
    wait_for_upload,
)
from tests.browser.test_upload import FAMILY_TAGS, start_held_upload
from tests.browser.test_upload_hold import (
    create_image,
    get_popup_text,
    open_form,
    pick_files,
    select_audience,
)


def dismiss_popup(tab):
    click_popup_button(tab, "#dismiss")
    tab.wait_until(lambda: not tab.is_popup_shown(), "the popup to close")


def get_decision_counts(tab):
    (account,) = tab.daemon.post("/v1/overview")["accounts"]
    return account["tallies"].get("audiences")


def test_file_picked_after_dismiss_is_held(tab, site, image_path):
    open_form(tab, site)
    dismiss_popup(tab)
    pick_files(tab, image_path)
    wait_for_held_phase(tab)
    assert_nothing_uploaded(tab, site)
    click_popup_button(tab, "#apply")
    assert wait_for_upload(tab, site) == {"allow_gid": ["Family"]}


def test_dismissed_popup_returns_for_a_different_suggestion(tab, site):
    open_form(tab, site, "#sunrise #landscape", "Public")
    dismiss_popup(tab)
    tab.find_element("#id_body").clear()
    tab.find_element("#id_body").send_keys(FAMILY_TAGS)
    wait_for_suggestion(tab, "Family")


def test_apply_is_accepted_after_a_tab_switch(tab, site, image_path):
    start_held_upload(tab, site, image_path)
    with use_extension_tab(tab):
        # The popup rejects clicks once the browser has reported it as not visible for 600 ms.
        tab.run_script("return new Promise((resolve) => setTimeout(resolve, 1000))")
    tab.run_script("return new Promise((resolve) => setTimeout(resolve, 1000))")
    click_popup_button(tab, "#apply")
    assert wait_for_upload(tab, site) == {"allow_gid": ["Family"]}


def test_primary_button_keeps_an_audience_narrower_than_the_suggestion(tab, site, image_path):
    start_held_upload(tab, site, image_path)
    select_site_audience(tab, "Only me")
    wait_for_text(tab, "no more people than suggested")
    assert get_popup_text(tab, "#buttons > .primary:first-child") == "Upload"
    click_popup_button(tab, ".primary")
    assert wait_for_upload(tab, site) == {"allow_cid": ["hash-of-ada"]}


def test_success_mark_names_the_applied_audience(tab, site):
    open_form(tab, site)
    select_audience(tab, "Public")
    click_popup_button(tab, "#apply")
    wait_for_text(tab, "✓", "#status")
    assert "Public" in get_popup_text(tab, "#status")


def test_failed_apply_is_not_counted_as_taken(tab, site, image_path):
    start_held_upload(tab, site, image_path)
    tab.run_script(
        "document.querySelectorAll(`[value='${arguments[0]}'], #g${arguments[0]}`)"
        ".forEach((element) => element.remove())",
        site.hub.groups["Family"].uuid,
    )
    click_popup_button(tab, "#apply")
    wait_for_text(tab, "nothing was changed")
    click_popup_button(tab, "#dismiss")
    counts = tab.wait_until(lambda: get_decision_counts(tab), "the decision")
    assert {outcome: count for outcome, count in counts.items() if count} == {"dismissed": 1}


def test_second_pick_during_a_hold_uploads_each_file_once(tab, site, image_path, tmp_path):
    start_held_upload(tab, site, image_path)
    pick_files(tab, image_path, create_image(tmp_path, "IMG_0043.jpg"))
    wait_for_text(tab, "decides", "#files")
    click_popup_button(tab, "#apply")
    tab.wait_until(lambda: len(site.hub.photos) >= len(site.initial_hub.photos) + 2, "both uploads")
    assert tab.run_script("return sessionStorage.uploadCount") == "2"
