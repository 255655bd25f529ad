"""Apply avoids each form state in which Hubzilla makes a photo public without warning."""

import json

import pytest

from tests.browser.steps import (
    FILE_INPUT,
    click_popup_button,
    select_site_audience,
    start_upload,
    wait_for_suggestion,
    wait_for_text,
    wait_for_upload,
)

FAMILY_TAGS = "#family #birthday #kids"


def apply_access(tab, site, allow, deny=()):
    """Apply `allow` and `deny` (subjects or group names) in place of the popup's checked option."""

    def to_subjects(names):
        return [f"group:{site.hub.groups[name].uuid}" if name in site.hub.groups else name for name in names]

    start_upload(tab, site, FAMILY_TAGS)
    wait_for_suggestion(tab, "Family")
    access = json.dumps({"view": {"allow": to_subjects(allow), "deny": to_subjects(deny)}})
    with tab.enter_popup():
        tab.run_script("document.querySelector('input:checked').value = arguments[0]", access)
        tab.click_element("#apply")


def test_empty_custom_selection_counts_as_public_and_is_held(tab, site, image_path):
    start_upload(tab, site, FAMILY_TAGS)
    wait_for_suggestion(tab, "Family")
    select_site_audience(tab, "Custom selection")
    tab.find_element(FILE_INPUT).send_keys(image_path)
    wait_for_text(tab, "Not uploaded yet")


@pytest.mark.parametrize(
    ("allow", "deny"),
    [
        pytest.param(["person:nobody-on-the-site"], [], id="would leave custom empty"),
        pytest.param(["Family"], ["person:nobody-on-the-site"], id="would drop a deny"),
        pytest.param(["public"], ["person:hash-of-joon"], id="would leave a deny alone"),
    ],
)
def test_unsupported_audience_leaves_control_unchanged(tab, site, image_path, allow, deny):
    apply_access(tab, site, allow, deny)
    wait_for_text(tab, "nothing was changed")
    tab.find_element(FILE_INPUT).send_keys(image_path)
    wait_for_text(tab, "Not uploaded yet")
    click_popup_button(tab, "#dismiss")
    assert wait_for_upload(tab, site) == {"allow_gid": ["Friends"]}


def test_deny_with_empty_allow_is_applied_as_only_me(tab, site, image_path):
    apply_access(tab, site, [], ["person:hash-of-joon"])
    wait_for_text(tab, "Set on the page")
    tab.find_element(FILE_INPUT).send_keys(image_path)
    assert wait_for_upload(tab, site) == {"allow_cid": ["hash-of-ada"]}


def test_upload_contains_applied_audience_without_site_default(tab, site, image_path):
    """Fields that we added would be dropped, or sent along with the default."""
    apply_access(tab, site, ["Work", "person:hash-of-noa"], ["person:hash-of-joon"])
    wait_for_text(tab, "Set on the page")
    tab.find_element(FILE_INPUT).send_keys(image_path)
    assert wait_for_upload(tab, site) == {
        "allow_gid": ["Work"],
        "allow_cid": ["hash-of-noa"],
        "deny_cid": ["hash-of-joon"],
    }


def test_unresponsive_control_falls_back_to_only_me_and_reports_mismatch(tab, site, image_path):
    start_upload(tab, site, FAMILY_TAGS)
    wait_for_suggestion(tab, "Family")
    tab.run_script("""
        document.querySelector("#acl-list-content").onclick = (event) => event.stopPropagation();
        [...document.querySelectorAll("#acl-select option")].find((o) => o.text === "Family").remove();""")
    click_popup_button(tab, "#apply")
    wait_for_text(tab, "something other than your choice")
    tab.find_element(FILE_INPUT).send_keys(image_path)
    assert wait_for_upload(tab, site) == {"allow_cid": ["hash-of-ada"]}


def test_apply_sets_edit_form_without_submitting_it(tab, site):
    photo = site.hub.photos[1]
    photo.audience = site.hub.get_group_audience("Friends")
    tab.open_url(f"{site.url}/photos/ada/image/{photo.id}")
    tab.click_element("[data-opens]")
    with tab.enter_popup():
        family = json.dumps({"view": {"allow": [f"group:{site.hub.groups['Family'].uuid}"], "deny": []}})
        tab.run_script("document.querySelector('input:checked').value = arguments[0]", family)
        tab.click_element("#apply")
    wait_for_text(tab, "Set on the page")
    assert photo.audience == site.hub.get_group_audience("Friends")
    tab.run_script("document.querySelector('#photo_edit_form').submit()")
    tab.wait_until(lambda: photo.audience == site.hub.get_group_audience("Family"))


def test_deny_without_allow_is_stored_as_public(tab, site):
    photo = site.hub.photos[1]
    photo.audience = site.hub.get_group_audience(None) | {"deny_cid": ["hash-of-joon"]}
    tab.open_url(f"{site.url}/photos/ada/image/{photo.id}")
    expected = {"view": {"allow": ["public"], "deny": ["person:hash-of-joon"]}}
    tab.wait_until(lambda: tab.daemon.get_stored("photos", site.account)[photo.id]["access"] == expected)
