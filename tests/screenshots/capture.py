"""Saves the screenshots of one screen, and finds its layout faults."""

import base64
import io
from contextlib import nullcontext

from PIL import Image

from tests.browser.dashboard import emulate_display

WIDTHS = {"wide": 1280, "narrow": 380}
# With the wide width, the size that both stores ask for.
VIEWPORT_HEIGHT = 800
MAX_PAGE_HEIGHT = 2400
# Large enough to include the first finding.
CHECKUP_VIEWPORT_SIZE = (1632, 1020)
DOC_FILE_NAMES = {
    "popup-audience": "upload.png",
    "popup-group": "add-friend.png",
    "popup-guard": "guard.png",
    "checkup": "checkup.png",
    "overview": "dashboard.png",
    "data-photos": "photos.png",
}

_SETTLE_SCRIPT = """
    scrollTo(0, 0);
    return new Promise((resolve) => setTimeout(resolve, 200))
        .then(() => document.querySelector("[data-whosees]")?.scrollIntoView({block: "nearest"}))
        .then(() => Promise.all([...document.images].map((image) => image.decode().catch(() => {}))))
        .then(() => document.documentElement.scrollHeight)"""
_FAULT_SCRIPT = r"""
    const root = document.documentElement;
    const faults = root.scrollWidth > root.clientWidth ? ["the page scrolls sideways"] : [];
    for (const element of document.body.querySelectorAll(":not(.unseen, pre, input, select, svg, svg *)")) {
        if (!element.checkVisibility() || !element.clientWidth) continue;
        if (element.scrollWidth > element.clientWidth + 1 && !element.children.length)
            faults.push(`overflows: ${element.textContent}`);
    }
    const walker = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT), range = new Range();
    for (let node; (node = walker.nextNode()); ) {
        const parent = node.parentElement;
        if (parent.closest(".unseen, code, pre") || !parent.checkVisibility()) continue;
        for (const {0: word, index} of node.data.matchAll(/\p{Script=Latin}{2,}/gu)) {
            range.setStart(node, index);
            range.setEnd(node, index + word.length);
            if (range.getClientRects().length > 1) faults.push(`broken word: ${word}`);
        }
    }
    return [...new Set(faults)]"""


def _capture_image(tab, size=None):
    """Return the top left of the page with `size` (width, height), or else the viewport."""
    clip = size and {"x": 0, "y": 0, "width": size[0], "height": size[1], "scale": 1}
    options = {"clip": clip, "captureBeyondViewport": True} if clip else {}
    data = tab.driver.execute_cdp_cmd("Page.captureScreenshot", options)["data"]
    return Image.open(io.BytesIO(base64.b64decode(data))).convert("RGB")


def save_variants(tab, screen, output_directory):
    """Save `screen` in each width and color scheme, and its text. Print its layout faults."""
    for width_name, width in WIDTHS.items():
        for scheme in ("light", "dark"):
            with emulate_display(tab, dark=scheme == "dark", width=width, height=VIEWPORT_HEIGHT):
                page_height = tab.run_script(_SETTLE_SCRIPT)
                with (screen.enter_frame or nullcontext)():
                    tab.run_script("document.documentElement.style.colorScheme = arguments[0]", scheme)
                    faults = tab.run_script(_FAULT_SCRIPT) if scheme == "light" else []
                    text = tab.run_script("return document.body.innerText")
                page_size = width, min(page_height, MAX_PAGE_HEIGHT)
                image = _capture_image(tab, None if screen.enter_frame else page_size)
            image.save(output_directory / f"{width_name}-{scheme}-{screen.name}.png")
            for fault in faults:
                print(f"{screen.name}, {width_name}: {fault}", flush=True)
    (output_directory / f"{screen.name}.txt").write_text(text, "utf-8")


def save_doc_pictures(tab, screen, output_directory):
    """Save `screen` at the stores' size, if it is in `DOC_FILE_NAMES`."""
    if screen.name in DOC_FILE_NAMES:
        size = WIDTHS["wide"], VIEWPORT_HEIGHT
        width, height = CHECKUP_VIEWPORT_SIZE if screen.name == "checkup" else size
        with emulate_display(tab, width=width, height=height):
            tab.driver.execute_cdp_cmd("Emulation.setScrollbarsHidden", {"hidden": True})
            tab.run_script(_SETTLE_SCRIPT)
            image = _capture_image(tab).resize(size, Image.Resampling.LANCZOS)
        image.save(output_directory / DOC_FILE_NAMES[screen.name], optimize=True)
