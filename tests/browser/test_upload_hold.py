"""Batches, live warnings, and a hold that is interrupted at each step."""

import pytest
from PIL import Image
from selenium.webdriver.common.by import By

from tests.browser.sites.steps import use_extension_tab
from tests.browser.steps import (
    FILE_INPUT,
    assert_nothing_uploaded,
    click_popup_button,
    install_upload_counter,
    select_site_audience,
    start_upload,
    wait_for_suggestion,
    wait_for_text,
    wait_for_upload,
)
from tests.browser.test_daemon_away import disable_daemon, run_suspendable_daemon
from tests.browser.test_upload import FAMILY_TAGS, start_held_upload

NOTICE = "[data-whosees-notice]"
XP_KEYWORDS_TAG = 0x9C9E


def create_image(directory, file_name, keywords=""):
    exif = Image.Exif()
    exif[XP_KEYWORDS_TAG] = keywords.encode("utf-16-le")
    Image.new("RGB", (8, 8)).save(directory / file_name, exif=exif)
    return str(directory / file_name)


def open_form(tab, site, description=FAMILY_TAGS, expected_label="Family"):
    start_upload(tab, site, description)
    install_upload_counter(tab)
    wait_for_suggestion(tab, expected_label)


def pick_files(tab, *paths):
    tab.find_element(FILE_INPUT).send_keys("\n".join(paths))


def select_audience(tab, label):
    with tab.enter_popup():
        tab.run_script(
            """document.querySelector("details").open = true;
            const rows = [...document.querySelectorAll(".choice")];
            rows.find((row) => row.innerText.startsWith(arguments[0])).click()""",
            label,
        )


def get_popup_text(tab, selector="#card"):
    with tab.enter_popup():
        return tab.find_element(selector).text


def click_in_notice(tab, selector):
    tab.find_element(NOTICE).shadow_root.find_element(By.CSS_SELECTOR, selector).click()


def cancel_upload(tab):
    click_popup_button(tab, "#cancel")
    tab.wait_until(
        lambda: tab.run_script("return !document.querySelector(arguments[0]).files.length", FILE_INPUT)
    )


@pytest.mark.parametrize(
    ("file_name", "keywords"), [("kids-birthday.jpg", ""), ("IMG_0010.jpg", "kids;birthday;family")]
)
def test_most_sensitive_file_determines_batch_audience(tab, site, tmp_path, file_name, keywords):
    site.hub.default_audience = site.hub.get_group_audience(None)
    open_form(tab, site, "", "")
    paths = [create_image(tmp_path, f"sunrise-{index}.jpg", "landscape") for index in range(9)]
    pick_files(tab, *paths, create_image(tmp_path, file_name, keywords))
    wait_for_text(tab, f"{file_name}\ndecides", "#files")
    wait_for_text(tab, "Not uploaded yet")
    wait_for_suggestion(tab, "Family")
    with tab.enter_popup():
        assert tab.run_script("return document.querySelectorAll('#files li').length") == 10
    assert_nothing_uploaded(tab, site)
    click_popup_button(tab, "#apply")
    tab.wait_until(lambda: len(site.hub.photos) == len(site.initial_hub.photos) + 10, "all ten uploads")
    assert all(photo.audience == site.hub.get_group_audience("Family") for photo in site.hub.photos[-10:])


@pytest.mark.parametrize(("title", "file_name"), [("", "kids-birthday.jpg"), (FAMILY_TAGS, "IMG_0001.jpg")])
def test_applied_public_does_not_release_different_photo(tab, site, tmp_path, title, file_name):
    open_form(tab, site, "", "")
    select_audience(tab, "Public")
    click_popup_button(tab, "#apply")
    wait_for_text(tab, "Set on the page")
    tab.find_element("#id_description").send_keys(title)
    pick_files(tab, create_image(tmp_path, file_name))
    wait_for_text(tab, "more people than suggested")
    wait_for_text(tab, "Not uploaded yet")
    assert "✓" not in get_popup_text(tab)
    assert_nothing_uploaded(tab, site)
    cancel_upload(tab)


def test_applied_public_releases_same_photo(tab, site, image_path):
    open_form(tab, site)
    select_audience(tab, "Public")
    wait_for_text(tab, "whom the page now keeps out")
    click_popup_button(tab, "#apply")
    wait_for_text(tab, "Set on the page")
    pick_files(tab, image_path)
    assert wait_for_upload(tab, site) == {}


def switch_site_off(tab, site):
    with use_extension_tab(tab):
        tab.run_script(
            "return chrome.runtime.sendMessage(arguments[0])", {"type": "switchSite", "origin": site.url}
        )


def disable_popup(tab, _):
    with tab.enter_popup():
        tab.run_script("location.href = 'popup.css'")


def hide_form(tab, _):
    tab.click_element("[data-opens]")


@pytest.mark.parametrize(
    ("interrupt", "button"),
    [
        (switch_site_off, "#uploadAnyway"),
        (switch_site_off, "#cancelUpload"),
        (disable_popup, "#uploadAnyway"),
        (hide_form, "#cancelUpload"),
    ],
)
def test_hold_survives_popup_loss_and_notice_resolves_it(tab, site, image_path, interrupt, button):
    open_form(tab, site)
    pick_files(tab, image_path)
    wait_for_text(tab, "Not uploaded yet")
    interrupt(tab, site)
    assert "IMG_0042.jpg" in tab.find_element(NOTICE).shadow_root.find_element(By.CSS_SELECTOR, "ul").text
    assert_nothing_uploaded(tab, site)
    click_in_notice(tab, button)
    if button == "#uploadAnyway":
        assert wait_for_upload(tab, site) == {"allow_gid": ["Friends"]}
    else:
        assert not tab.driver.find_elements(By.CSS_SELECTOR, NOTICE)
        assert_nothing_uploaded(tab, site)


@pytest.mark.parametrize(
    ("button", "expected_group"), [("#apply", "Family"), ("#dismiss", "Friends"), ("#cancel", None)]
)
def test_each_button_works_when_the_daemon_dies_during_a_hold(tab, site, image_path, button, expected_group):
    open_form(tab, site)
    pick_files(tab, image_path)
    wait_for_text(tab, "Not uploaded yet")
    with disable_daemon(tab):
        click_popup_button(tab, button)
        if expected_group:
            assert wait_for_upload(tab, site) == {"allow_gid": [expected_group]}
        else:
            tab.wait_until(lambda: not tab.is_popup_shown(), "the popup to close")
            assert_nothing_uploaded(tab, site)


def test_files_stay_held_when_the_daemon_dies_before_the_check(tab, site, image_path):
    open_form(tab, site)
    with disable_daemon(tab):
        pick_files(tab, image_path)
        wait_for_text(tab, "could not check")
        assert_nothing_uploaded(tab, site)
        click_popup_button(tab, "#dismiss")
        assert wait_for_upload(tab, site) == {"allow_gid": ["Friends"]}


def test_files_stay_held_and_can_be_cancelled_while_the_daemon_hangs(tab, site, image_path):
    with run_suspendable_daemon(tab) as suspend_daemon:
        open_form(tab, site)
        suspend_daemon()
        pick_files(tab, image_path)
        wait_for_text(tab, "IMG_0042.jpg", "#files")
        wait_for_text(tab, "Looking at the picture")
        assert_nothing_uploaded(tab, site)
        cancel_upload(tab)
        assert_nothing_uploaded(tab, site)


def test_reload_during_hold_uploads_nothing_and_resets_popup(tab, site, image_path):
    open_form(tab, site)
    pick_files(tab, image_path)
    wait_for_text(tab, "Not uploaded yet")
    tab.driver.refresh()
    tab.click_element("[data-opens]")
    wait_for_text(tab, "Dismiss", "#dismiss")
    assert "uploaded" not in get_popup_text(tab)
    assert_nothing_uploaded(tab, site)


def test_apply_failure_keeps_files_held(tab, site, image_path):
    open_form(tab, site)
    tab.run_script(
        "document.querySelectorAll(`[value='${arguments[0]}'], #g${arguments[0]}`)"
        ".forEach((element) => element.remove())",
        site.hub.groups["Family"].uuid,
    )
    pick_files(tab, image_path)
    wait_for_text(tab, "Not uploaded yet")
    click_popup_button(tab, "#apply")
    wait_for_text(tab, "nothing was changed")
    assert "Not uploaded yet" in get_popup_text(tab)
    assert_nothing_uploaded(tab, site)
    click_popup_button(tab, "#dismiss")
    assert wait_for_upload(tab, site) == {"allow_gid": ["Friends"]}


@pytest.mark.parametrize("button", ["#cancel", None])
def test_cancel_or_reload_during_apply_uploads_nothing(tab, site, image_path, button):
    open_form(tab, site)
    # Apply waits for the site's list of groups and people.
    tab.run_script(
        "window.rows = [...document.querySelectorAll('.acl-list-item')]; rows.forEach((e) => e.remove())"
    )
    pick_files(tab, image_path)
    wait_for_text(tab, "Not uploaded yet")
    click_popup_button(tab, "#apply")
    wait_for_text(tab, "Applying")
    if button:
        cancel_upload(tab)
        tab.run_script("document.querySelector('#acl-list-content').append(...rows)")
        wait_for_text(tab, "Set on the page")
        assert tab.find_element("#dbtn-acl").text == "Audience: Family"
    else:
        tab.driver.refresh()
    assert_nothing_uploaded(tab, site)


def test_warning_tracks_control_and_apply_is_labelled_as_widening(tab, site, image_path):
    start_held_upload(tab, site, image_path)
    select_site_audience(tab, "Only me")
    wait_for_text(tab, "no more people than suggested")
    assert get_popup_text(tab, "#dismiss") == "Upload"
    select_audience(tab, "Family")
    wait_for_text(tab, "Widen and upload", "#apply")
    assert len(site.hub.photos) == len(site.initial_hub.photos)
    click_popup_button(tab, "#dismiss")
    assert wait_for_upload(tab, site) == {"allow_cid": ["hash-of-ada"]}


def test_success_mark_is_cleared_when_control_changes(tab, site):
    open_form(tab, site)
    wait_for_text(tab, "more people than suggested")
    click_popup_button(tab, "#apply")
    wait_for_text(tab, "✓")
    assert "more people" not in get_popup_text(tab)
    select_site_audience(tab, "Public")
    wait_for_text(tab, "more people than suggested")
    assert "✓" not in get_popup_text(tab)


def test_apply_aborts_when_control_changed_since_suggestion(tab, site):
    with run_suspendable_daemon(tab) as suspend_daemon:
        open_form(tab, site)
        suspend_daemon()
        select_site_audience(tab, "Only me")
        click_popup_button(tab, "#apply")
        wait_for_text(tab, "nothing was applied")
        assert tab.find_element("#dbtn-acl").text == "Audience: Only me"


def test_deleted_group_is_removed_from_audience_choices(tab, site):
    group_id = site.hub.groups.pop("Family").uuid
    start_upload(tab, site, FAMILY_TAGS)
    tab.wait_until(
        lambda: tab.daemon.get_stored("groups", site.account)[group_id].get("gone"), "the deletion"
    )
    with tab.enter_popup():
        tab.wait_until(lambda: not tab.driver.find_elements(By.CSS_SELECTOR, f"input[value*='{group_id}']"))
    groups = tab.daemon.get_stored("groups", site.account).values()
    assert {group["name"] for group in groups if not group.get("gone")} == {"Friends", "Work", "Climbing"}
