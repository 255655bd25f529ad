"""What the general guard lets pass, each choice in its popup, its settings, and the daemon's absence."""

import io
import json
import shutil
import subprocess
from contextlib import ExitStack

import pytest
from PIL import ExifTags, Image
from selenium.webdriver import ActionChains, Keys

from tests.browser import upload_site as upload_site_module
from tests.browser.file_picks import dispatch_image_paste, drop_files, pick_files
from tests.browser.sites.steps import open_extension_page
from tests.browser.steps import FILE_INPUT, click_popup_button, wait_for_text, wait_for_upload
from tests.browser.test_daemon_away import disable_daemon
from tests.browser.test_upload_hold import open_form
from tests.browser.upload_site import (
    GUARD_HOST,
    assert_page_has_no_file,
    click_in_guard_popup,
    decode_pixels,
    open_page,
    read_files,
    switch_to_guard_popup,
    wait_for_guard,
    wait_for_guard_text,
    wait_for_uploads,
)
from whosees.demo.browser import launch_browser
from whosees.desktop.browsers import CHROMIUM
from whosees.desktop.daemon_process import stop_daemon
from whosees.desktop.extension import CHROMIUM_ID
from whosees.system.home import Home

upload_site, photos = upload_site_module.upload_site, upload_site_module.photos

COUNT_POPUPS_SCRIPT = """window.popupCount = 0;
new MutationObserver(() => { popupCount += Boolean($(arguments[0])); })
    .observe(document, {subtree: true, childList: true})"""
RECORD_TRUST_SCRIPT = "addEventListener('change', (event) => { window.isTrusted = event.isTrusted; })"


@pytest.fixture
def located_photo(photos, tmp_path):
    """The harmless photo, with a position and a serial number."""
    exif = Image.Exif()
    exif[ExifTags.IFD.Exif] = {ExifTags.Base.BodySerialNumber: "SN-4711"}
    exif[ExifTags.IFD.GPSInfo] = {
        ExifTags.GPS.GPSLatitudeRef: "N",
        ExifTags.GPS.GPSLatitude: (52.0, 31.0, 12.0),
        ExifTags.GPS.GPSLongitudeRef: "E",
        ExifTags.GPS.GPSLongitude: (13.0, 24.0, 0.0),
    }
    with Image.open(photos["harmless"]) as image:
        image.save(tmp_path / "IMG_0003.jpg", exif=exif)
    return tmp_path / "IMG_0003.jpg"


def list_identifying_tags(content):
    if not shutil.which("exiftool"):
        pytest.skip("ExifTool is not installed")
    command = ["exiftool", "-json", "-*GPS*", "-*Serial*", "-*Thumbnail*", "-"]
    return set(json.loads(subprocess.run(command, input=content, capture_output=True).stdout)[0]) - {
        "SourceFile"
    }


@pytest.mark.both_browsers
def test_harmless_photo_passes_without_a_popup_and_a_pdf_is_not_touched(tab, upload_site, photos, tmp_path):
    open_page(tab, upload_site, "plain")
    tab.run_script(COUNT_POPUPS_SCRIPT + ";" + RECORD_TRUST_SCRIPT, GUARD_HOST)
    pick_files(tab, "input", photos["harmless"])
    assert wait_for_uploads(tab, upload_site, 1) == read_files(photos["harmless"])
    (pdf_path := tmp_path / "passport.pdf").write_bytes(b"%PDF-1.7")
    pick_files(tab, "input", pdf_path)
    assert wait_for_uploads(tab, upload_site, 2) == read_files(photos["harmless"], pdf_path)
    assert tab.run_script("return [popupCount, isTrusted]") == [0, True]


def test_form_that_is_submitted_during_the_check_is_sent_with_its_file(tab, upload_site, photos):
    open_page(tab, upload_site, "form")
    # The guard adds this listener when it begins to hold.
    tab.run_script("""const timer = setInterval(() => {
        if (dispatchEvent(new Event("beforeunload", {cancelable: true}))) return;
        clearInterval(timer);
        send.click();
    })""")
    pick_files(tab, "input", photos["harmless"])
    assert wait_for_uploads(tab, upload_site, 1) == read_files(photos["harmless"])


@pytest.mark.both_browsers
def test_paste_that_the_page_leaves_to_the_browser_reaches_the_editor(tab, upload_site, photos):
    open_page(tab, upload_site, "editor")
    dispatch_image_paste(tab, "zone", photos["copied"])
    wait_for_guard_text(tab, "handwriting")
    assert tab.run_script("return zone.querySelector('img')") is None
    click_in_guard_popup(tab, "#upload")
    tab.find_element("#zone img")


@pytest.mark.both_browsers
def test_location_is_removed_by_one_click_or_always(tab, upload_site, located_photo):
    original = located_photo.read_bytes()
    assert {"GPSLatitude", "SerialNumber"} <= list_identifying_tags(original)
    open_page(tab, upload_site, "uppy")
    pick_files(tab, "input", located_photo)
    click_in_guard_popup(tab, "#remove-location")
    wait_for_uploads(tab, upload_site, 1)
    uploads = list(upload_site.uploads)

    tab.daemon.post("/v1/profile/change", remove_location=True)
    try:
        open_page(tab, upload_site, "plain")
        drop_files(tab, "zone", located_photo)
        uploads += wait_for_uploads(tab, upload_site, 1)

        open_page(tab, upload_site, "plain")
        (damaged_path := located_photo.with_name("damaged.jpg")).write_bytes(bytes(100))
        pick_files(tab, "input", damaged_path)
        wait_for_guard_text(tab, "could not be removed")
        assert_page_has_no_file(tab, upload_site)
        click_in_guard_popup(tab, "#cancel")
    finally:
        tab.daemon.post("/v1/profile/change", remove_location=False)
        # A page load refreshes the extension's cached setting.
        open_page(tab, upload_site, "plain")
    for name, content in uploads:
        assert (name, list_identifying_tags(content)) == (located_photo.name, set())
        assert decode_pixels(content) == decode_pixels(original)
    assert located_photo.read_bytes() == original


def test_adapter_popup_removes_the_location_of_a_held_file(tab, site, located_photo):
    open_form(tab, site)
    click_popup_button(tab, "#apply")
    wait_for_text(tab, "Set on the page")
    # The file is read synchronously, since the upload ends with a navigation.
    tab.run_script("""addEventListener("change", ({target}) => {
        const request = new XMLHttpRequest();
        request.open("GET", URL.createObjectURL(target.files[0]), false);
        request.overrideMimeType("text/plain; charset=x-user-defined");
        request.send();
        sessionStorage.content = Uint8Array.from(request.responseText, (char) => char.charCodeAt(0)).toHex();
    }, true)""")
    tab.find_element(FILE_INPUT).send_keys(str(located_photo))
    wait_for_text(tab, "Not uploaded yet")
    click_popup_button(tab, "#remove-location")
    wait_for_text(tab, "Location removed")
    click_popup_button(tab, "#dismiss")
    assert wait_for_upload(tab, site) == {"allow_gid": ["Family"]}
    content = bytes.fromhex(tab.wait_until(lambda: tab.run_script("return sessionStorage.content")))
    assert not Image.open(io.BytesIO(content)).getexif().get_ifd(ExifTags.IFD.GPSInfo)


def test_told_audience_is_suggested_next_time_and_cancel_uploads_nothing(tab, upload_site, photos):
    open_page(tab, upload_site, "plain")
    pick_files(tab, "input", photos["sensitive"])
    click_in_guard_popup(tab, "#choice summary")
    with switch_to_guard_popup(tab):
        tab.find_element("#audience-name").send_keys("Inner circle")
    click_in_guard_popup(tab, "#upload")
    tab.wait_until(lambda: tab.daemon.get_stored("photos", f"{upload_site.host}/me"), "the stored choice")
    wait_for_uploads(tab, upload_site, 1)

    open_page(tab, upload_site, "plain")
    pick_files(tab, "input", photos["sensitive"])
    click_in_guard_popup(tab, "#choice summary")
    wait_for_guard_text(tab, "Inner circle")
    ActionChains(tab.driver).send_keys(Keys.ESCAPE).perform()
    tab.wait_until(lambda: not tab.run_script("return $(arguments[0])", GUARD_HOST), "the popup to close")
    assert_page_has_no_file(tab, upload_site)


def test_muted_site_is_not_checked(tab, upload_site, photos):
    open_page(tab, upload_site, "plain")
    pick_files(tab, "input", photos["sensitive"])
    click_in_guard_popup(tab, "#mute")
    wait_for_guard_text(tab, "will not be checked")
    assert_page_has_no_file(tab, upload_site)
    click_in_guard_popup(tab, "#cancel")
    wait_for_guard(tab, upload_site.url, "off")
    pick_files(tab, "input", photos["sensitive"])
    assert wait_for_uploads(tab, upload_site, 1) == read_files(photos["sensitive"])
    tab.send_extension_message("setSiteMuted", origin=upload_site.url, isMuted=False)


def test_without_the_daemon_held_files_upload_in_one_click_and_new_ones_pass(tab, upload_site, photos):
    open_page(tab, upload_site, "plain")
    tab.run_script(RECORD_TRUST_SCRIPT)
    pick_files(tab, "input", photos["sensitive"])
    wait_for_guard_text(tab, "handwriting")
    with disable_daemon(tab):
        click_in_guard_popup(tab, "#upload")
        wait_for_uploads(tab, upload_site, 1)
        pick_files(tab, "input", photos["copied"])
        assert wait_for_uploads(tab, upload_site, 2) == read_files(photos["sensitive"], photos["copied"])
        wait_for_guard(tab, upload_site.url, "unavailable")
        pick_files(tab, "input", photos["harmless"])
        wait_for_uploads(tab, upload_site, 3)
        assert tab.run_script("return isTrusted")


def test_popup_and_its_buttons_fit_a_small_window(tab, upload_site, photos, located_photo):
    open_page(tab, upload_site, "plain")
    metrics = {"width": 320, "height": 300, "deviceScaleFactor": 1, "mobile": False}
    tab.driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", metrics)
    is_inside_script = """
        const {left, top, right, bottom} = document.querySelector(arguments[0]).getBoundingClientRect();
        return left >= 0 && top >= 0 && right <= innerWidth && bottom <= innerHeight + 1"""
    try:
        pick_files(tab, "input", photos["sensitive"], located_photo)
        wait_for_guard_text(tab, "Suggested audience")
        assert tab.run_script(is_inside_script, GUARD_HOST)
        with switch_to_guard_popup(tab):
            assert tab.run_script("return document.body.offsetHeight > innerHeight")
            assert tab.run_script(is_inside_script, "#buttons")
        click_in_guard_popup(tab, "#cancel")
    finally:
        tab.driver.execute_cdp_cmd("Emulation.clearDeviceMetricsOverride", {})


class TestAllSites:
    @pytest.fixture
    def get_browser(self, tmp_path):
        """A browser of its own, since the permission for all hosts outlasts the test."""
        home = Home.from_root(tmp_path / "home")
        with ExitStack() as stack:
            stack.callback(stop_daemon, home)
            tab = stack.enter_context(launch_browser(CHROMIUM, home, headless=True))
            tab.home = home
            yield lambda _: tab

    def test_it_is_off_by_default_and_runs_only_the_guard(self, tab, upload_site, photos):
        scripts_script = """return chrome.scripting.getRegisteredContentScripts().then(
            (scripts) => scripts.map(({id}) => id).sort())"""
        tab.send_extension_message("switchSite", origin=upload_site.url, on=False)
        assert tab.run_script(scripts_script) == []
        # WebDriver cannot accept the permission prompt, so it is pre-approved.
        tab.open_url("chrome://extensions")
        tab.run_script(
            "return chrome.developerPrivate.addHostPermission(...arguments)", CHROMIUM_ID, "*://*/*"
        )
        tab.open_url(f"{tab.extension}/toolbar/toolbar.html")
        tab.click_element("#all-sites")
        guard_scripts = ["content/load-guard.js", "page/file-picks.js"]
        tab.wait_until(lambda: tab.run_script(scripts_script) == guard_scripts, "the guard's scripts")
        open_page(tab, upload_site, "frame")
        pick_files(tab, "input", photos["sensitive"])
        wait_for_guard_text(tab, "handwriting")
        click_in_guard_popup(tab, "#cancel")

        tab.open_url(f"{tab.extension}/toolbar/toolbar.html")
        tab.click_element("#all-sites:checked")
        tab.wait_until(lambda: tab.run_script(scripts_script) == [], "no scripts")
        assert tab.send_extension_message("call", path="/v1/status", request={})["accounts"] == []


@pytest.mark.parametrize("page", ["toolbar", "photo"])
def test_toolbar_advises_on_a_photo_without_a_site(tab, photos, page):
    tab.open_url(f"{tab.extension}/toolbar/{page}.html")
    tab.wait_until(lambda: tab.find_element("#check-photo, #choose-photos").text, "the page's script")
    if page == "photo":
        pick_files(tab, "document.querySelector('input')", photos["sensitive"])
    else:
        drop_files(tab, "document.querySelector('h1')", photos["sensitive"])
    tab.find_element("#photo-advice .suggested")
    assert "handwriting" in tab.find_element("#photo-advice .cause").text
    assert tab.daemon.post("/v1/status")["accounts"] == []


@pytest.mark.both_browsers
def test_browser_assigns_the_keyboard_shortcut(tab):
    open_extension_page(tab)
    commands = tab.run_script("return chrome.commands.getAll()")
    assert {command["name"]: command["shortcut"] for command in commands}["focus-popup"] == "Alt+Shift+U"
