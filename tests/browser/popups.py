"""Opens each of the three popups, in any language."""

import io
from contextlib import contextmanager

from aiohttp import web
from PIL import ExifTags, Image

from tests.browser.replay import serve_replay_site
from tests.browser.sites.steps import get_guard_status
from tests.browser.steps import FILE_INPUT, connect_to_friend, wait_for_held_phase
from tests.browser.upload_site import switch_to_guard_popup
from whosees.demo.site.hub import OWNER, PHOTO_DIRECTORY

_FORUM_PAGE = """<!doctype html><html lang=en><meta charset=utf-8><title>Forum</title>
<meta name=viewport content="width=device-width">
<style>
  :root { color-scheme: light dark; font: 16px/1.5 system-ui, sans-serif }
  body { margin: 0; background: light-dark(#f4f1ec, #1e1c1a) }
  header { padding: 16px 48px; background: #5b4636; color: white; font-size: 20px; font-weight: 600 }
  form { display: grid; gap: 14px; max-width: 640px; margin: 32px 4%; padding: 8px 28px 28px;
    border-radius: 10px; background: Canvas }
  input, textarea, button { min-width: 0; padding: 8px; font: inherit }
</style>
<header>An example forum</header>
<form><h2>New topic</h2><input value="Can anyone read this old letter?">
<textarea rows=6>I found it in the attic. Photos attached.</textarea>
<input id=input type=file multiple><button type=button>Post</button></form>"""


def _copy_photo(source_name, path, *, has_location=False):
    exif = Image.Exif()
    if has_location:
        exif[ExifTags.IFD.GPSInfo] = {1: "N", 2: (52.0, 31.0, 0.0), 3: "E", 4: (13.0, 24.0, 0.0)}
    Image.open(io.BytesIO((PHOTO_DIRECTORY / source_name).read_bytes())).save(path, exif=exif, quality=95)
    return str(path)


@contextmanager
def open_group_popup(tab, site, _directory):
    """Add a friend on the practice `site`. Yield a function whose context is the popup's frame."""
    connect_to_friend(tab, site.url, "remy")
    with tab.enter_popup():
        tab.find_element("#views p")
    yield tab.enter_popup


@contextmanager
def open_audience_popup(tab, site, directory, description=""):
    """Pick a photo that is held on the practice `site`. Yield as `open_group_popup` does."""
    tab.open_url(f"{site.url}/photos/{OWNER}")
    tab.click_element("[data-opens]")
    tab.find_element("#id_body").send_keys(description)
    tab.wait_until(tab.is_popup_shown, "the popup")
    tab.find_element(FILE_INPUT).send_keys(_copy_photo("handwriting.jpg", directory / "IMG_2051.jpg"))
    wait_for_held_phase(tab)
    with tab.enter_popup():
        tab.find_element("#card:not(.stale) #apply:enabled")
    yield tab.enter_popup


@contextmanager
def open_guard_popup(tab, _site, directory):
    """Pick two photos on a site without an adapter. Yield as `open_group_popup` does."""

    async def serve_page(_):
        return web.Response(text=_FORUM_PAGE, content_type="text/html")

    paths = [
        _copy_photo("handwriting.jpg", directory / "IMG_3107.jpg"),
        _copy_photo("dandelions.jpg", directory / "IMG_3108.jpg", has_location=True),
    ]
    with serve_replay_site() as forum:
        forum.routes["/new"] = serve_page
        tab.switch_on(forum.url)
        tab.open_url(f"{forum.url}/new")
        tab.wait_until(lambda: get_guard_status(tab, forum.url) == "on", "the guard")
        tab.find_element("#input").send_keys("\n".join(paths))
        with switch_to_guard_popup(tab):
            tab.find_element("#advice .suggested")
        yield lambda: switch_to_guard_popup(tab)
        tab.send_extension_message("switchSite", origin=forum.url, on=False)
