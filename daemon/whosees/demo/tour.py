"""The scripted user of the demo, on the practice site."""

import shutil
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

from whosees.demo.browser import Tab
from whosees.demo.site.app import Site
from whosees.demo.site.hub import OWNER, PHOTO_DIRECTORY, SAMPLE_UPLOADS, Photo
from whosees.desktop.daemon_process import ensure_daemon
from whosees.system.home import Home
from whosees_schema.base import Empty
from whosees_schema.daemon import STATUS

# A stranger's profile is not stored, so there is no event to wait for: stay on it for this long.
PROFILE_DWELL_SECONDS = 1
# Without the image model no thumbnail appears, so the screenshot of the photos waits for this long instead.
THUMBNAIL_LOAD_SECONDS = 1
POST_TEXT = "Our big day #family #birthday"


def sync_account(tab: Tab, site: Site, home: Home) -> None:
    """Enable the extension on `site`, sync it, and wait for the daemon of `home` to analyse the images."""
    # The extension starts the daemon, through the native host.
    tab.send_extension_message("call", path="/v1/status", request={})
    client, account = ensure_daemon(home), f"{site.host}/{OWNER}"
    tab.switch_on(site.url)

    def get_run() -> Any:
        return tab.send_extension_message("getSyncRun", account=account)

    def has_advanced(done_count: int) -> bool:
        return bool((run := get_run())["doneCount"] > done_count or run["state"] in ("finished", "stopped"))

    def has_fewer_pending(image_count: int) -> bool:
        return client.call(STATUS, Empty()).pending_image_count < image_count

    with open_site_tab(tab, site):
        tab.send_extension_message("startSync", account=account)
        # The timeouts apply to each request and each image, since the analysis runs at low priority.
        while (run := get_run())["state"] in ("running", "waiting"):
            tab.wait_until(partial(has_advanced, run["doneCount"]), "the sync")
    if run["state"] != "finished":
        raise RuntimeError(f"The sync of the practice site stopped: {run.get('reason')}")
    while (status := client.call(STATUS, Empty())).has_image_model and status.pending_image_count:
        tab.wait_until(partial(has_fewer_pending, status.pending_image_count), "whosees to analyse an image")


@contextmanager
def open_site_tab(tab: Tab, site: Site) -> Iterator[None]:
    """Keep `site` open in a background tab, which sends the requests of a sync or a fix."""
    tab.send_extension_message("sitesOn")
    script = "return chrome.tabs.create({url: arguments[0], active: false}).then(({id}) => id)"
    tab_id = tab.run_script(script, site.url)
    tab.wait_until(lambda: tab.send_extension_message("listAccountTabs"), "the site's tab")
    yield
    tab.run_script("return chrome.tabs.remove(arguments[0]).then(() => null)", tab_id)


def run_tour(tab: Tab, site: Site, output_directory: Path, print_line: Callable[[str], None]) -> None:
    """Add a friend, share photos and fix one on `site`. Save screenshots, and report by `print_line`."""

    def capture_popup(name: str, heading: str) -> None:
        tab.driver.save_screenshot(output_directory / f"{name}.png")
        with tab.enter_popup():
            print_line(
                f"\n{heading}\n"
                + "\n".join(f"  | {line}" for line in tab.find_element("#card").text.splitlines())
            )

    def describe_audience(photo: Photo) -> str:
        names = [name for name, group in hub.groups.items() if group.uuid in photo.audience["allow_gid"]]
        return ", ".join(names) or ("no group" if photo.audience["allow_cid"] else "everyone")

    hub = site.hub
    output_directory.mkdir(parents=True, exist_ok=True)
    remy = hub.people["remy"]
    tab.open_url(f"{site.url}/channel/{remy.nick}")
    time.sleep(PROFILE_DWELL_SECONDS)
    tab.click_element("a[href*='follow?']")
    tab.wait_until(tab.is_popup_shown, "the popup")
    capture_popup("add-friend", f"Adding {remy.name}:")
    with tab.enter_popup():
        tab.click_element("#apply")
        tab.wait_until(lambda: "✓" in tab.find_element("#status").text, "the site to save")
    joined = [name for name, group in hub.groups.items() if remy.hash in group.members]
    print_line(f"After Apply, the site has {remy.name} in: {', '.join(joined)}")

    tab.open_url(f"{site.url}/photos/{OWNER}")
    tab.click_element("[data-opens]")
    file_name, source_name = next(iter(SAMPLE_UPLOADS.items()))
    photo, before = output_directory / file_name, len(hub.photos)
    shutil.copyfile(PHOTO_DIRECTORY / source_name, photo)
    tab.wait_until(tab.is_popup_shown, "the popup")
    tab.find_element("#invisible-photos-file-upload").send_keys(str(photo.absolute()))
    with tab.enter_popup():
        held_text = tab.run_script("return chrome.i18n.getMessage('uploadHeld')")
        tab.wait_until(lambda: held_text in tab.find_element("#card").text, "the upload to be held")
    capture_popup(
        "upload",
        f"Uploading {file_name}, handwritten notes, with no title or tags and the page set to Friends:",
    )
    with tab.enter_popup():
        tab.click_element("#apply")
    tab.wait_until(lambda: len(hub.photos) > before, "the upload")
    print_line(f"After Apply, the site shows the photo to: {describe_audience(hub.photos[-1])}")

    shutil.copyfile(PHOTO_DIRECTORY / "portrait.jpg", photo)
    tab.open_url(f"{site.url}/channel/{OWNER}")
    tab.find_element("#profile-jot-text").send_keys(POST_TEXT)
    tab.find_element("#invisible-wall-file-upload").send_keys(str(photo.absolute()))
    with tab.enter_popup():
        tab.wait_until(lambda: "Family" in tab.find_element(".suggested").text, "the suggestion")
    capture_popup("post", f'Writing the post "{POST_TEXT}" with a photo, and the page set to Friends:')
    with tab.enter_popup():
        tab.click_element("#apply")
        tab.wait_until(lambda: "✓" in tab.find_element("#status").text, "the audience to be set")
    tab.click_element("#dbtn-share")
    tab.find_element(".wall-item-body")
    photo.unlink()
    print_line(f"After Apply and Share, the site shows the photo to: {describe_audience(hub.photos[-1])}")

    previous_audiences = {photo.id: describe_audience(photo) for photo in hub.photos}
    with open_site_tab(tab, site):
        tab.open_url(f"{tab.dashboard}#checkup")
        tab.find_element("#findings .fix")
        tab.driver.save_screenshot(output_directory / "checkup.png")
        tab.click_element("#findings .fix")
        tab.find_element("#fix-run .undo-fixes")
    for fixed in hub.photos:
        if (audience := describe_audience(fixed)) != previous_audiences[fixed.id]:
            title = fixed.title or fixed.file_name
            print_line(f'\nThe checkup found "{title}", shown to: {previous_audiences[fixed.id]}')
            print_line(f"After Fix, the site shows it to: {audience}")

    tab.open_url(f"{tab.dashboard}#overview")
    tab.find_element(".graph.drawn")
    tab.driver.save_screenshot(output_directory / "dashboard.png")
    tab.open_url(f"{tab.dashboard}#data/photos")
    tab.find_element(".gallery .thumbnail")
    time.sleep(THUMBNAIL_LOAD_SECONDS)
    tab.driver.save_screenshot(output_directory / "photos.png")
    print_line(
        "\nThe dashboard, which the toolbar button opens, shows all that was learned and who can see what."
    )
    print_line(f"\nScreenshots are in {output_directory.absolute()}")
