"""A site without an adapter, with one page for each kind of uploader, and the steps of the guard's popup."""

import io
import shutil
from contextlib import contextmanager
from importlib.resources import files
from pathlib import Path

import pytest
from aiohttp import web
from PIL import Image
from selenium.webdriver.common.by import By

from tests.browser.replay import serve_replay_site
from tests.browser.sites.steps import open_extension_page

NODE_MODULES = Path(__file__).parents[2] / "node_modules"
GUARD_HOST = "[data-whosees-guard]"

# `earlyFiles` has the name of each file that the page's first listeners could read.
_PRELUDE = """<!doctype html><meta charset=utf-8><body style="min-height: 90vh"><script>
var $ = (selector) => document.querySelector(selector);
top.earlyFiles ??= [];
for (const type of ["input", "change", "drop", "paste"])
  addEventListener(type, (event) => {
    const {files = []} = event.dataTransfer ?? event.clipboardData ?? event.composedPath()[0];
    top.earlyFiles.push(...Array.from(files ?? [], (file) => file.name));
  }, true);
function uploadFiles(files) {
  const body = new FormData();
  for (const file of files) body.append("file", file);
  top.earlyFiles.push(...Array.from(files, (file) => file.name));
  fetch("/upload", {method: "POST", body});
}
function addUploader(root) {
  root.innerHTML = "<input type=file multiple><div tabindex=0 style='height: 80px'>Drop or paste</div>";
  const [input, zone] = root.children;
  input.onchange = () => uploadFiles(input.files);
  zone.ondragover = (event) => event.preventDefault();
  zone.ondrop = zone.onpaste = (event) => {
    event.preventDefault();
    uploadFiles((event.dataTransfer ?? event.clipboardData).files);
  };
  Object.assign(top, {input, zone});
}
</script>"""
_FRAME_SCRIPT = "<div id=root></div><script>addUploader(root)</script>"
# React has no browser bundle, so its CommonJS files are served as functions.
_REACT_MODULES = {
    "react": "react/cjs/react.production.js",
    "scheduler": "scheduler/cjs/scheduler.production.js",
    "react-dom": "react-dom/cjs/react-dom.production.js",
    "react-dom/client": "react-dom/cjs/react-dom-client.production.js",
}
_ASSETS = [
    "uppy/dist/uppy.min.js",
    "uppy/dist/uppy.min.css",
    "dropzone/dist/dropzone-min.js",
    "dropzone/dist/dropzone.css",
    "filepond/dist/filepond.min.js",
    "filepond/dist/filepond.min.css",
]

# Each page defines `input`, and `zone` if it takes drops or pastes.
PAGES = {
    "form": """<form method=post action=/upload enctype=multipart/form-data target=result>
        <input id=input type=file name=file multiple style="height: 80px"><button id=send>Send</button></form>
        <iframe name=result hidden></iframe><script>zone = input</script>""",
    "react": """<div id=root></div><script src=/react.js></script><script>
        const {createElement} = require("react");
        require("react-dom/client").createRoot(root).render(createElement("div", {
          id: "zone", tabIndex: 0, style: {height: 200},
          onDragOver: (event) => event.preventDefault(),
          onDrop: (event) => (event.preventDefault(), uploadFiles(event.dataTransfer.files)),
          onPaste: (event) => uploadFiles(event.clipboardData.files),
        }, createElement("input", {
          id: "input", type: "file", multiple: true, onChange: (event) => uploadFiles(event.target.files),
        })));</script>""",
    "uppy": """<link rel=stylesheet href=/uppy.min.css><script src=/uppy.min.js></script><div id=root></div>
        <script>new Uppy.Uppy({autoProceed: true})
          .use(Uppy.Dashboard, {inline: true, target: root, height: 400})
          .use(Uppy.XHRUpload, {endpoint: "/upload"});
        Object.defineProperties(window, {
          input: {get: () => $(".uppy-Dashboard-input")}, zone: {get: () => $(".uppy-Dashboard-browse")},
        })</script>""",
    "dropzone": """<link rel=stylesheet href=/dropzone.css><script src=/dropzone-min.js></script>
        <div id=zone class=dropzone></div><script>const dropzone = new Dropzone(zone, {url: "/upload"});
        Object.defineProperty(window, "input", {get: () => dropzone.hiddenFileInput})</script>""",
    "filepond": """<link rel=stylesheet href=/filepond.min.css><script src=/filepond.min.js></script>
        <div style="margin-top: 120px"><input id=root type=file multiple></div>
        <script>FilePond.create(root, {server: "/upload", credits: false});
        Object.defineProperties(window, {
          input: {get: () => $(".filepond--browser")},
          zone: {get: () => $(".filepond--root").offsetHeight > 50 && $(".filepond--label-action")},
        })</script>""",
    "detached": """<script>
        var input = Object.assign(document.createElement("input"), {type: "file", multiple: true});
        input.onchange = () => uploadFiles(input.files);
        input.click();</script>""",
    "open-shadow": "<div id=root></div><script>addUploader(root.attachShadow({mode: 'open'}))</script>",
    "closed-shadow": "<div id=root></div><script>addUploader(root.attachShadow({mode: 'closed'}))</script>",
    "plain": _FRAME_SCRIPT,
    "frame": "<iframe src=/plain style='border: 0'></iframe>",
    "written-frame": """<iframe id=frame style='border: 0'></iframe><script>
        frame.contentDocument.write("<body>");
        frame.contentDocument.close();
        addUploader(frame.contentDocument.body)</script>""",
    "modal": f"<dialog id=modal>{_FRAME_SCRIPT}</dialog><script>modal.showModal()</script>",
    "editor": "<div id=zone contenteditable style='height: 80px'></div>",
}


def _create_handler(get_text, content_type):
    async def handle_request(_):
        return web.Response(text=get_text(), content_type=content_type)

    return handle_request


def _build_react_bundle():
    definitions = "".join(
        f"((exports) => {{{(NODE_MODULES / path).read_text()}\n}})(modules[{name!r}] = {{}});"
        for name, path in _REACT_MODULES.items()
    )
    return f"const modules = {{}}, require = (name) => modules[name];{definitions}"


def add_upload_routes(site):
    """Serve `PAGES` on the replay `site`. `site.uploads` gets the (name, content) of each received file."""
    site.uploads = []

    async def receive_upload(request):
        async for part in await request.multipart():
            if part.filename:
                site.uploads.append((part.filename, bytes(await part.read())))
        return web.json_response({})

    site.routes["/upload"] = receive_upload
    site.routes["/react.js"] = _create_handler(_build_react_bundle, "text/javascript")
    for name, html in PAGES.items():
        site.routes[f"/{name}"] = _create_handler(lambda html=html: _PRELUDE + html, "text/html")
    for path in (NODE_MODULES / asset for asset in _ASSETS):
        content_type = "text/css" if path.suffix == ".css" else "text/javascript"
        site.routes[f"/{path.name}"] = _create_handler(path.read_text, content_type)


def wait_for_guard(tab, url, expected_status="on"):
    """Wait until the guard has `expected_status` in every frame of the tab at `url`."""
    site_window = tab.driver.current_window_handle
    tab.driver.switch_to.window(tab.helper_window)
    script = """return chrome.tabs.query({}).then((tabs) => {
        const {id} = tabs.find(({url}) => url?.startsWith(arguments[0]));
        return chrome.scripting.executeScript({target: {tabId: id, allFrames: true}, func: () => 0}).then(
            (frames) => Promise.all(frames.map(({frameId}) =>
                chrome.tabs.sendMessage(id, {type: "getGuardStatus"}, {frameId}))));
    })"""
    try:
        tab.wait_until(lambda: set(tab.run_script(script, url)) == {expected_status}, "the guard's status")
    finally:
        tab.driver.switch_to.window(site_window)


def is_guard_popup_shown(tab):
    return tab.run_script("return document.querySelector(arguments[0])?.offsetHeight > 1", GUARD_HOST)


@contextmanager
def switch_to_guard_popup(tab):
    tab.wait_until(lambda: is_guard_popup_shown(tab), "the guard's popup")
    tab.driver.switch_to.frame(
        tab.find_element(GUARD_HOST).shadow_root.find_element(By.CSS_SELECTOR, "iframe")
    )
    try:
        yield
    finally:
        tab.driver.switch_to.default_content()


def wait_for_guard_text(tab, text, selector="#card"):
    with switch_to_guard_popup(tab):
        tab.wait_until(lambda: text in tab.find_element(selector).text, f"{text!r} in the guard's popup")


def click_in_guard_popup(tab, selector):
    with switch_to_guard_popup(tab):
        tab.click_element(selector)


def open_page(tab, site, page):
    site.uploads.clear()
    tab.open_url(f"{site.url}/{page}")
    tab.wait_until(lambda: tab.run_script("return typeof input + typeof zone != 'undefinedundefined'"), page)
    wait_for_guard(tab, site.url)


def assert_page_has_no_file(tab, site):
    assert tab.run_script("return [earlyFiles, window.input?.files.length ?? 0]") == [[], 0]
    assert site.uploads == []


def wait_for_uploads(tab, site, upload_count):
    tab.wait_until(lambda: len(site.uploads) >= upload_count, f"{upload_count} uploads")
    return sorted(site.uploads)


def read_files(*paths):
    return sorted((path.name, path.read_bytes()) for path in paths)


def decode_pixels(content):
    return Image.open(io.BytesIO(content)).convert("RGB").tobytes()


@pytest.fixture
def upload_site(tab):
    """An enabled site with `PAGES`. A second window, `tab.helper_window`, has an extension page."""
    if not tab.daemon.post("/v1/status")["has_image_model"]:
        pytest.skip("The image model is not installed: run `whosees models`.")
    with serve_replay_site() as site:
        add_upload_routes(site)
        tab.switch_on(site.url)
        site_window = tab.driver.current_window_handle
        tab.driver.switch_to.new_window("tab")
        tab.helper_window = tab.driver.current_window_handle
        open_extension_page(tab)
        tab.driver.switch_to.window(site_window)
        yield site
        tab.driver.switch_to.window(tab.helper_window)
        tab.driver.close()
        tab.driver.switch_to.window(site_window)


@pytest.fixture
def photos(tmp_path):
    """The paths of a harmless photo, and of a sensitive one as JPEG and as PNG, under a camera's names."""
    directory = files("whosees.demo") / "photos"
    with Image.open(directory / "handwriting.jpg") as image:
        image.save(tmp_path / "copied.png")
    return {
        "harmless": shutil.copy(directory / "dandelions.jpg", tmp_path / "IMG_0001.jpg"),
        "sensitive": shutil.copy(directory / "handwriting.jpg", tmp_path / "IMG_0002.jpg"),
        "copied": tmp_path / "copied.png",
    }
