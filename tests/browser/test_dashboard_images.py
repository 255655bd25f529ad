"""Thumbnails and the state of image analysis in the dashboard."""

import base64
import io

import numpy as np
import pytest
from PIL import Image

from tests.browser.dashboard import (
    find_accessibility_violations,
    get_text,
    load_dashboard,
    navigate_to,
    wait_for_dashboard_text,
)
from tests.support.service import ACCOUNT

COUNT_IMAGES = "return [...document.querySelectorAll('.thumbnail img')].filter((i) => i.naturalWidth).length"


@pytest.fixture
def photo_tab(tab):
    """`tab`, with two public photos that have a thumbnail, and one that has none."""
    file = io.BytesIO()
    Image.new("RGB", (192, 144), "teal").save(file, "WEBP")
    analysis = {
        "embedding": base64.b64encode(np.full(768, 768**-0.5, "<f2").tobytes()).decode(),
        "thumbnail": base64.b64encode(file.getvalue()).decode(),
    }
    access = {"view": {"allow": ["public"]}}
    tab.daemon.observe(
        photos=[{"id": id_, "access": access, **(analysis if id_ != "c" else {})} for id_ in "abc"]
    )
    return tab


def test_pages_show_thumbnails_and_placeholders_until_turned_off(photo_tab):
    tab = photo_tab
    for page in ("data/photos", "viewAs"):
        load_dashboard(tab, page)
        tab.wait_until(lambda: tab.run_script(COUNT_IMAGES) == 2, "the thumbnails")
        assert tab.run_script("return document.querySelectorAll('.thumbnail svg').length") == 1
        assert find_accessibility_violations(tab) == []

    navigate_to(tab, "data/manage")
    tab.click_element("#thumbnails")
    tab.click_element("dialog button")
    tab.wait_until(tab.find_element("#thumbnails").is_selected, "the switch to be reset")
    assert len(tab.daemon.post("/v1/thumbnails", account=ACCOUNT, photos=["a", "b"])["thumbnails"]) == 2
    tab.click_element("#thumbnails")
    tab.click_element("dialog .danger")
    wait_for_dashboard_text(tab, "Thumbnails are off", "#toast")
    assert tab.daemon.post("/v1/thumbnails", account=ACCOUNT, photos=["a", "b"])["thumbnails"] == {}
    load_dashboard(tab, "data/manage")
    assert not tab.find_element("#thumbnails").is_selected()


def test_pages_show_missing_model_and_analysis_progress(photo_tab):
    tab = photo_tab
    load_dashboard(tab, "data/friends")
    tab.run_script(
        """const send = chrome.runtime.sendMessage.bind(chrome.runtime);
        window.statusFields = {has_image_model: false};
        chrome.runtime.sendMessage = async (message) => {
            const response = await send(message);
            return message.path === "/v1/status" ? {value: {...response.value, ...statusFields}} : response;
        };"""
    )
    navigate_to(tab, "data/photos")
    assert "The image model is missing" in get_text(tab)
    tab.run_script("statusFields = {has_image_model: true, pending_image_count: 7}")
    navigate_to(tab, "viewAs")
    assert "7 to go" in get_text(tab, "#image-status")
    tab.run_script("statusFields.pending_image_count = 0")
    wait_for_dashboard_text(tab, "No photos are waiting", "#image-status")
