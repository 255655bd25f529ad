"""Fills the store by opening the user's own pages on the practice site, without a sync."""

from collections.abc import Callable
from functools import partial

from whosees.demo.browser import Tab
from whosees.demo.site.app import Site
from whosees.demo.site.hub import OWNER
from whosees.desktop.daemon_process import ensure_daemon
from whosees.system.home import Home
from whosees_schema.base import Empty
from whosees_schema.daemon import STATUS
from whosees_schema.images import MISSING_IMAGES, ThumbnailsRequest
from whosees_schema.observation import EXPORT, ExportRequest, Observation


def read_own_pages(tab: Tab, site: Site, home: Home) -> None:
    """Enable the extension on `site`, and open each page until the daemon of `home` has stored it."""
    # The extension starts the daemon, through the native host.
    tab.send_extension_message("call", path="/v1/status", request={})
    client = ensure_daemon(home)

    def visit_page(path: str, is_stored: Callable[[Observation], bool]) -> None:
        tab.open_url(site.url + path)
        tab.wait_until(
            lambda: any(map(is_stored, client.call(EXPORT, ExportRequest(thumbnails=False)).observations)),
            f"whosees to read {path}",
        )

    def has_image(photo_id: str) -> bool:
        return not client.call(MISSING_IMAGES, ThumbnailsRequest(f"{site.host}/{OWNER}", [photo_id])).photos

    def has_fewer_pending(image_count: int) -> bool:
        return client.call(STATUS, Empty()).pending_image_count < image_count

    tab.switch_on(site.url)
    visit_page(f"/photos/{OWNER}", lambda stored: bool(stored.groups))
    for nick in site.hub.connections:
        if nick != OWNER and nick not in site.hub.pending:
            visit_page(f"/channel/{nick}", partial(_has_mutuals, site.hub.people[nick].hash))
    # Images first, so that their analysis overlaps with the remaining pages.
    for photo in sorted(site.hub.photos, key=lambda photo: not photo.image):
        visit_page(f"/photos/{OWNER}/image/{photo.id}", partial(_has_audience, photo.id))
        if photo.image:
            tab.wait_until(partial(has_image, photo.id), f"whosees to receive {photo.file_name}")
    # The timeout applies to each image, since the analysis runs at low priority.
    while (status := client.call(STATUS, Empty())).has_image_model and status.pending_image_count:
        tab.wait_until(partial(has_fewer_pending, status.pending_image_count), "whosees to analyse an image")


def _has_mutuals(friend_id: str, stored: Observation) -> bool:
    return any(friend.id == friend_id and friend.mutuals is not None for friend in stored.friends)


def _has_audience(photo_id: str, stored: Observation) -> bool:
    return any(photo.id == photo_id and photo.access for photo in stored.photos)
