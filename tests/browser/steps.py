"""User actions on Hubzilla's pages (practice site or real server) and in the popup."""

from selenium.common import TimeoutException
from selenium.webdriver.support.select import Select

FILE_INPUT = "#invisible-photos-file-upload"


def wait_for_page_scan(tab):
    """Wait for the popup's preloaded frame, which is attached after the first scan of a signed-in page."""
    tab.find_element("[data-whosees]")


def flush_outbox(tab):
    """Wait until queued observations are stored: a daemon call is sent after them. Leaves the page."""
    tab.send_extension_message("call", path="/v1/status", request={})


def connect_to_friend(tab, url, nick):
    tab.open_url(f"{url}/channel/{nick}")
    wait_for_page_scan(tab)
    tab.click_element("a[href*='follow?']")


def start_upload(tab, site, description):
    tab.open_url(f"{site.url}/photos/ada")
    tab.click_element("[data-opens]")
    tab.find_element("#id_body").send_keys(description)


def install_upload_counter(tab):
    """Count the upload requests that the page starts, across reloads, for `assert_nothing_uploaded`."""
    tab.run_script("""
        sessionStorage.uploadCount = 0;
        const {send} = XMLHttpRequest.prototype;
        XMLHttpRequest.prototype.send = function (body) {
            if (body instanceof FormData) sessionStorage.uploadCount++;
            return send.call(this, body);
        };""")


def assert_nothing_uploaded(tab, site):
    assert tab.run_script("return sessionStorage.uploadCount") == "0"
    assert len(site.hub.photos) == len(site.initial_hub.photos)


def wait_for_held_phase(tab):
    """Wait until the check of the picked files has ended in `held`, which only the user can leave."""
    script = """return chrome.runtime.sendMessage(
        {type: "getPopupContext", popupId: location.hash.slice(1)})"""
    with tab.enter_popup():
        tab.wait_until(lambda: tab.run_script(script)["value"]["phase"] == "held", "the held phase")


def select_site_audience(tab, label):
    tab.click_element("#dbtn-acl")
    Select(tab.find_element("#acl-select")).select_by_visible_text(label)
    tab.click_element("#aclModal .btn-close")


def wait_for_text(tab, text, selector="#card"):
    with tab.enter_popup():
        try:
            tab.wait_until(lambda: text in tab.find_element(selector).text, f"{text!r} in the popup")
        except TimeoutException as error:
            error.add_note(f"The popup says: {tab.run_script('return document.body.innerText')!r}")
            raise


def wait_for_suggestion(tab, label):
    wait_for_text(tab, label, ".suggested")


def click_popup_button(tab, button):
    with tab.enter_popup():
        tab.click_element(button)


def wait_for_upload(tab, site):
    """Wait for an upload, and return its non-empty ACL fields, with group ids replaced by names."""
    tab.wait_until(lambda: len(site.hub.photos) > len(site.initial_hub.photos), "the upload")
    names = {group.uuid: name for name, group in site.hub.groups.items()}
    return {
        key: [names.get(id_, id_) for id_ in ids] for key, ids in site.hub.photos[-1].audience.items() if ids
    }


def get_site_groups(site, nick):
    return {name for name, group in site.hub.groups.items() if site.hub.people[nick].hash in group.members}
