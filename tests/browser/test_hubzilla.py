"""Hubzilla's composer, files app and audience changes, on the practice site."""

import copy

from tests.browser.dashboard import load_dashboard, wait_for_dashboard_text
from tests.browser.sites.steps import apply_audience, use_extension_tab
from tests.browser.steps import (
    click_popup_button,
    wait_for_page_scan,
    wait_for_suggestion,
    wait_for_text,
    wait_for_upload,
)
from whosees.demo.site.hub import Photo

REMOTE_URL = "https://far.example/users/otto"


def wait_for_learned_photo(tab, site):
    def get_photo():
        photo = tab.daemon.get_stored("photos", site.account).get(site.hub.photos[-1].id, {})
        return photo.get("access") and photo.get("embedding") and photo

    return tab.wait_until(get_photo, "the photo and its image")


def test_post_gets_the_suggestion_and_is_learned_with_its_words(tab, site, image_path):
    tab.open_url(f"{site.url}/channel/ada")
    wait_for_page_scan(tab)
    tab.find_element("#profile-jot-text").send_keys("Mia in the [b]bath[/b] #kids #family")
    tab.find_element("#invisible-wall-file-upload").send_keys(image_path)
    wait_for_suggestion(tab, "Family")
    click_popup_button(tab, "#apply")
    wait_for_text(tab, "✓", "#status")
    tab.click_element("#dbtn-share")
    photo = wait_for_learned_photo(tab, site)
    assert wait_for_upload(tab, site) == {"allow_gid": ["Family"]}
    assert photo["access"]["view"]["allow"] == [f"group:{site.hub.groups['Family'].uuid}"]
    assert photo["tags"] == ["kids", "family"]


def test_files_app_upload_denies_a_contact_on_another_network(tab, site, image_path):
    site.hub.people["remy"].remote_url = REMOTE_URL
    site.hub.add_connection("remy")
    rule = {"allow": [f"group:{site.hub.groups['Friends'].uuid}"], "deny": [f"person:{REMOTE_URL}"]}
    tab.open_url(f"{site.url}/cloud/ada/Home")
    tab.click_element("[data-opens]")
    wait_for_text(tab, "Apply")
    apply_audience(tab, rule)
    wait_for_text(tab, "✓", "#status")
    tab.find_element("#invisible-cloud-file-upload").send_keys(image_path)
    tab.wait_until(lambda: len(site.hub.photos) > len(site.initial_hub.photos), "the upload")
    assert wait_for_learned_photo(tab, site)["access"] == {"view": rule}
    assert wait_for_upload(tab, site) == {"allow_gid": ["Friends"], "deny_cid": [REMOTE_URL]}
    friends = tab.daemon.get_stored("friends", site.account)
    assert [id_ for id_ in friends if "far.example" in id_] == [REMOTE_URL]


def test_fix_keeps_the_caption_and_undo_restores_a_deny_only_audience(tab, site):
    audience = site.hub.get_group_audience(None) | {"deny_cid": ["hash-of-marek"]}
    site.hub.photos.append(photo := Photo("Kids in the bath", "Home", "#family #kids", audience))
    original = copy.deepcopy(photo)
    tab.open_url(f"{site.url}/photos/ada/image/{photo.id}")
    tab.wait_until(lambda: tab.daemon.get_stored("photos", site.account).get(photo.id, {}).get("access"))
    with use_extension_tab(tab):
        load_dashboard(tab, "audit/photos")
        tab.click_element("#findings .fix")
        wait_for_dashboard_text(tab, "Fixed on the site: 1 of 1", "#fix-run")
        assert (photo.title, photo.audience["allow_gid"]) == (
            original.title,
            [site.hub.groups["Family"].uuid],
        )
        tab.click_element(".undo-fixes")
        tab.wait_until(lambda: photo == original, "the former audience")
