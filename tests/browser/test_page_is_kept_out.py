"""A page can neither read nor operate the popup, and a disabled site runs none of our scripts."""

import pytest
from selenium.webdriver import ActionChains

from tests.browser.sites.steps import get_page_state
from tests.browser.steps import (
    connect_to_friend,
    flush_outbox,
    get_site_groups,
    start_upload,
    wait_for_page_scan,
    wait_for_suggestion,
    wait_for_text,
)


@pytest.mark.both_browsers
def test_page_cannot_read_popup(tab, site):
    start_upload(tab, site, "")
    tab.run_script("window.heard = []; addEventListener('message', (event) => heard.push(event.data), true)")
    tab.find_element("#id_body").send_keys("#family #kids")
    wait_for_suggestion(tab, "Family")
    found = tab.run_script("""
        document.activeElement.blur();
        const find = (text) => (getSelection().removeAllRanges(), window.find(text, false, false, true));
        return {
            own: find("Description"),
            ours: find("Who should see"),
            markup: document.documentElement.outerHTML.includes("Who should see"),
            root: document.querySelector("[data-whosees]").shadowRoot,
            frames: frames.length,
            heard,
        }""")
    assert found == {"own": True, "ours": False, "markup": False, "root": None, "frames": 0, "heard": []}


@pytest.mark.both_browsers
def test_forged_clicks_and_messages_apply_nothing(tab, site):
    connect_to_friend(tab, site.url, "remy")
    wait_for_suggestion(tab, "Climbing")
    tab.run_script("""
        const host = document.querySelector("[data-whosees]");
        const {right, bottom} = host.getBoundingClientRect();
        for (let x = host.offsetLeft; x < right; x += 20) for (let y = bottom - 60; y < bottom; y += 10) {
            host.dispatchEvent(new MouseEvent("click", {clientX: x, clientY: y, bubbles: true}));
        }
        host.dispatchEvent(new KeyboardEvent("keydown", {key: "Enter", bubbles: true}));
        const command = {name: "applyGroups", groups: [{id: "4", aliases: []}]};
        postMessage({type: "runCommand", command}, "*");""")
    with tab.enter_popup():
        tab.run_script("document.querySelector('#apply').click()")
        assert tab.find_element("#status").text == ""
    # A round trip through the content script follows the forged events, and a real save follows any request.
    get_page_state(tab, site.url)
    assert get_site_groups(site, "remy") == {"Friends"}
    assert not tab.find_element("#id_pgrp_id_4").is_selected()
    tab.click_element("#id_pgrp_id_3")
    tab.run_script("document.querySelector('#contact-save').click()")
    tab.wait_until(lambda: "Work" in get_site_groups(site, "remy"), "the real save")
    assert get_site_groups(site, "remy") == {"Friends", "Work"}


def test_trusted_click_on_covered_popup_is_rejected(tab, site):
    connect_to_friend(tab, site.url, "remy")
    wait_for_suggestion(tab, "Climbing")
    tab.run_script("""
        const cover = Object.assign(document.createElement("div"), {popover: "manual"});
        cover.style.cssText = "width: 100vw; height: 100vh; background: #fffe; pointer-events: none";
        document.body.append(cover);
        cover.showPopover();""")
    with tab.enter_popup():
        # The popup rejects clicks once the browser has reported it as covered for 600 ms.
        tab.run_script("""return new Promise((resolve) => new IntersectionObserver(
            (entries) => entries.at(-1).isVisible || setTimeout(resolve, 800),
            {trackVisibility: true, delay: 100},
        ).observe(document.querySelector("#card")))""")
        ActionChains(tab.driver).click(tab.find_element("#apply")).perform()
    wait_for_text(tab, "covering")
    assert get_site_groups(site, "remy") == {"Friends"}


@pytest.mark.both_browsers
def test_disabled_site_runs_no_scripts(tab, site):
    is_intercepting_script = (
        "return !document.dispatchEvent(new CustomEvent('whosees:interceptor-probe', {cancelable: true}))"
    )
    tab.open_url(site.url)
    assert tab.run_script(is_intercepting_script)
    wait_for_page_scan(tab)
    tab.send_extension_message("switchSite", origin=site.url, on=False)
    assert tab.run_script("return chrome.scripting.getRegisteredContentScripts()") == []
    flush_outbox(tab)
    tab.daemon.post("/v1/forget", everything=True)
    start_upload(tab, site, "#family")
    assert not tab.run_script(is_intercepting_script)
    flush_outbox(tab)
    assert tab.daemon.post("/v1/export")["observations"] == []
