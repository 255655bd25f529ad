"""Brings the browser to each screen of the interface in turn."""

import io
from collections.abc import Callable
from typing import NamedTuple

from PIL import Image, ImageOps

from tests.browser.dashboard import PAGES, load_dashboard, navigate_to, wait_until_idle
from tests.browser.popups import open_audience_popup, open_group_popup, open_guard_popup
from tests.browser.test_toolbar import open_toolbar_in_background
from whosees.demo.site.hub import OWNER, PHOTO_DIRECTORY, Photo
from whosees.demo.tour import open_site_tab

# What to click so that a page shows its editor or its details.
_EXPANDER_SELECTORS = {
    "viewAs": "li + li > .person",
    "profile/topics": "summary",
    "profile/relationships": "summary",
    "data/friends": "summary",
    "welcome": "#restore-offer summary",
}
# What arrives after a page has rendered.
_LATE_SELECTORS = {"overview": ".graph.drawn", "sort/cards": ".graph.drawn", "data/photos": ".thumbnail img"}


class Screen(NamedTuple):
    """`enter_frame` is the context manager of a popup's frame, and None for a page."""

    name: str
    enter_frame: Callable | None = None


def prepare_hub(hub):
    """Give the practice site's `hub` something for each page: a mistake, unsorted friends and thumbnails."""
    for index, photo in enumerate(photo for photo in hub.photos if not photo.image):
        colors = f"hsl({index * 40}, 50%, 75%)", f"hsl({index * 40 + 30}, 45%, 35%)"
        ImageOps.colorize(Image.linear_gradient("L"), *colors).save(file := io.BytesIO(), "JPEG")
        photo.image = file.getvalue()
    image, audience = (PHOTO_DIRECTORY / "photographer.jpg").read_bytes(), hub.get_group_audience(None)
    hub.photos.append(Photo("Otto films the kids", "Home", "#family #kids", audience, "otto.jpg", image))
    for group_name, nick in (("Family", "ulf"), ("Work", "marek")):
        hub.groups[group_name].members.remove(hub.people[nick].hash)


def iter_screens(tab, site, scratch_directory):
    """Yield each `Screen` while `tab` shows it. The account of the practice `site` must be synced."""
    account = f"{site.host}/{OWNER}"
    load_dashboard(tab, "welcome")
    for page in PAGES:
        if page == "sort/plans":
            _create_plan(tab, account)
        navigate_to(tab, page)
        if page in _EXPANDER_SELECTORS:
            tab.click_element(_EXPANDER_SELECTORS[page])
            wait_until_idle(tab)
        if page in _LATE_SELECTORS:
            tab.find_element(_LATE_SELECTORS[page])
        yield Screen(page.replace("/", "-"))

    popups = {"group": open_group_popup, "audience": open_audience_popup, "guard": open_guard_popup}
    for name, open_popup in popups.items():
        with open_popup(tab, site, scratch_directory) as enter_frame:
            yield Screen(f"popup-{name}", enter_frame)

    with open_site_tab(tab, site):
        load_dashboard(tab, "audit/photos")
        tab.click_element("#findings .fix")
        tab.find_element("#fix-run .undo-fixes")
        navigate_to(tab, "audit/fixed")
        yield Screen("audit-fixed-after-fix")

    tab.open_url(f"{tab.extension}/toolbar/photo.html")
    tab.find_element("#photo-input").send_keys(str(scratch_directory / "IMG_3108.jpg"))
    tab.find_element("#photo-advice .suggested")
    yield Screen("toolbar-photo")
    open_toolbar_in_background(tab, f"{site.url}/channel/{OWNER}")
    tab.find_element("#advice:not([hidden]) #tags").send_keys("kids, birthday")
    tab.find_element("#advised .suggested")
    tab.driver.execute_cdp_cmd("Page.bringToFront", {})
    yield Screen("toolbar")


def _create_plan(tab, account):
    script = """return import("/shared/daemon.js").then(async ({callDaemon}) => {
        const account = arguments[0];
        const {entries} = await callDaemon("/v1/search", {account, kind: "friends", limit: 2});
        const placements = entries.map(({id}) => ({friend: id, create: ["Choir"]}));
        return callDaemon("/v1/plans/change", {account, placements});
    })"""
    tab.run_script(script, account)
