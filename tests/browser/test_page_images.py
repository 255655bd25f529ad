"""The images of the user's own photos that a page has loaded reach the daemon, with no further request."""

import io
import json
import re
from collections import Counter
from functools import partial
from urllib.parse import urlsplit

import pytest
from aiohttp import web
from PIL import Image

from tests.browser.replay import serve_replay_site
from tests.browser.sites.diaspora import Diaspora
from tests.browser.sites.friendica import Friendica
from tests.browser.sites.hubzilla import Hubzilla
from tests.browser.sites.mastodon import Mastodon
from tests.browser.sites.site import BEA
from tests.support.service import get_shared_data


def serve_images(routes, *names):
    """Serve an uncacheable JPEG at /media/NAME for each of `names`. Return the request counts by name."""
    request_counts, file = Counter(), io.BytesIO()
    Image.new("RGB", (640, 480), "teal").save(file, "JPEG")

    async def handle_request(request):
        request_counts[request.path.removeprefix("/media/")] += 1
        headers = {"Cache-Control": "no-store"}
        return web.Response(body=file.getvalue(), content_type="image/jpeg", headers=headers)

    routes.update({f"/media/{name}": handle_request for name in names})
    return request_counts


def render_tile(owner, photo_id, origin=""):
    link = f"<a id=photo-top-photo-link-{photo_id} href=photos/{owner}/image/{photo_id}>"
    return f"{link}<img src={origin}/media/{photo_id}></a>"


def wait_for_image(mock, photo_id):
    """Wait until the daemon has an image for `photo_id`, and return the stored photos."""
    mock.tab.wait_until(lambda: "image_digest" in mock.get_stored("photos").get(photo_id, {}), "the image")
    return mock.get_stored("photos")


@pytest.mark.both_browsers
@pytest.mark.parametrize("mock", [Hubzilla], indirect=True)
def test_grid_sends_only_own_readable_images_and_makes_no_request(mock):
    request_counts = serve_images(mock.routes, "own", "foreign")
    with serve_replay_site() as other_origin:
        serve_images(other_origin.routes, "tainted")
        # A grid is sent from its last tile to its first, so the others are processed before "own".
        tiles = [
            render_tile("ada", "own"),
            render_tile("ada", "broken"),
            render_tile("bea", "foreign"),
            render_tile("ada", "tainted", other_origin.url),
        ]
        mock.show_page("/photos/ada/album/1", mock.render_page("".join(tiles)))
        photos = wait_for_image(mock, "own")
    assert photos.keys() == {"own"}
    assert "access" not in photos["own"]
    assert photos["own"]["url"] == f"{mock.url}/photos/ada/image/own"
    assert request_counts == {"own": 1, "foreign": 1}


@pytest.mark.parametrize("mock", [Friendica], indirect=True)
def test_photo_image_is_sent_once_across_pages(mock):
    serve_images(mock.routes, "old", "new")
    mock.show_page("/profile/ada/photos", mock.render_page(render_tile("ada", "old")))
    digest = wait_for_image(mock, "old")["old"]["image_digest"]

    file = io.BytesIO()
    Image.new("RGB", (200, 200), "red").save(file, "JPEG")

    async def serve_other_size(_):
        return web.Response(body=file.getvalue(), content_type="image/jpeg")

    mock.routes["/media/old"] = serve_other_size
    tiles = render_tile("ada", "new") + render_tile("ada", "old")
    mock.show_page("/photos/ada/album/61", mock.render_page(tiles))
    assert wait_for_image(mock, "new")["old"]["image_digest"] == digest


@pytest.mark.parametrize(
    ("site_name", "page_name"),
    [("hubzilla", "photo-2.html"), ("friendica", "photo-2.html"), ("piwigo", "photo-2-edit.html")],
)
def test_recorded_photo_page_sends_its_image(tab, site_name, page_name):
    directory = get_shared_data(f"sites/{site_name}")
    url = urlsplit(json.loads((directory / "pages.json").read_text())[page_name])
    with serve_replay_site() as site:
        serve_images(site.routes, "photo")
        html = (directory / page_name).read_text().replace(url.netloc, site.host)
        site.routes[url.path] = re.sub(r'(<img [^>]*?src=")[^"]*', r"\1/media/photo", html)
        tab.switch_on(site.url)
        tab.open_url(url._replace(netloc=site.host).geturl())
        get_photos = partial(tab.daemon.get_stored, "photos", f"{site.host}/mira")
        tab.wait_until(lambda: any("image_digest" in photo for photo in get_photos().values()), "the image")
        [photo] = get_photos().values()
    assert photo["tags"]


def append_images(mock, *names):
    html = "".join(f"<img src=/media/{name}>" for name in names)
    mock.tab.run_script("document.body.insertAdjacentHTML('beforeend', arguments[0])", html)


@pytest.mark.parametrize("mock", [Mastodon], indirect=True)
def test_mastodon_sends_preview_of_own_post(mock):
    serve_images(mock.routes, "1", "2")
    statuses = [
        mock.build_status(id_, "public", author)
        | {"media_attachments": [{"type": "image", "preview_url": f"{mock.url}/media/{id_}"}]}
        for id_, author in (("1", BEA), ("2", mock.user))
    ]
    mock.send_request("GET", f"/api/v1/accounts/{mock.user.large_id}/statuses", statuses)
    append_images(mock, "1", "2")
    assert wait_for_image(mock, "2").keys() == {"2"}


@pytest.mark.parametrize("mock", [Diaspora], indirect=True)
def test_diaspora_sends_photo_of_own_post(mock):
    serve_images(mock.routes, "a")
    post = mock.build_post("a", True) | {"photos": [{"sizes": {"large": "/media/a"}}]}
    mock.send_request("GET", f"/people/guid{mock.user.number}/stream", [post])
    append_images(mock, "a")
    assert wait_for_image(mock, "a")["a"]["tags"] == ["beach"]


def test_hubzilla_month_album_is_not_stored_as_album(tab, site):
    for photo, album in zip(site.hub.photos[:2], ("2027-01", "Rome 2027-01"), strict=True):
        photo.album = album
        tab.daemon.post("/v1/forget", account=site.account, photo=photo.id)
        tab.open_url(f"{site.url}/photos/ada/image/{photo.id}")
        tab.wait_until(lambda photo=photo: photo.id in tab.daemon.get_stored("photos", site.account))
    stored = tab.daemon.get_stored("photos", site.account)
    assert [stored[photo.id].get("album") for photo in site.hub.photos[:2]] == [None, "Rome 2027-01"]
