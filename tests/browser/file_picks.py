"""Gives files to a page through trusted events, as a file dialog, a file manager or the clipboard does.

`target` is a JavaScript expression for an element, which may be detached, in a shadow root or in a frame.
"""

import base64
import mimetypes
from pathlib import Path

from selenium.webdriver import ActionChains, Keys

# Only the page's own window can create files that the page may read.
_CREATE_TRANSFER_SCRIPT = """
const view = pickTarget.ownerDocument.defaultView;
window.pickTransfer = new view.DataTransfer();
for (const [name, type, content] of arguments[0])
    pickTransfer.items.add(new view.File([Uint8Array.fromBase64(content)], name, {type}));"""
_CENTER_SCRIPT = """
const {x, y, width, height} = pickTarget.getBoundingClientRect();
const frame = pickTarget.ownerDocument.defaultView.frameElement?.getBoundingClientRect() ?? {x: 0, y: 0};
return {x: frame.x + x + width / 2, y: frame.y + y + height / 2};"""
_FIREFOX_PRELUDE = """
const {pickTarget, pickTransfer} = window.wrappedJSObject;
const target = XPCNativeWrapper(pickTarget), dataTransfer = XPCNativeWrapper(pickTransfer);
const view = target.ownerDocument.defaultView;
"""


def _is_firefox(tab):
    return tab.extension.startswith("moz-extension:")


def _set_target(tab, target):
    tab.wait_until(lambda: tab.run_script(f"return Boolean(window.pickTarget = {target})"), target)


def _run_in_firefox(tab, paths, script):
    """Run `script` in the page's process, with the privilege to dispatch trusted events."""
    files = [
        [path.name, mimetypes.guess_file_type(path)[0] or "", base64.b64encode(path.read_bytes()).decode()]
        for path in map(Path, paths)
    ]
    tab.run_script(_CREATE_TRANSFER_SCRIPT, files)
    with tab.driver.context(tab.driver.CONTEXT_CHROME):
        tab.run_script(
            """return gBrowser.selectedBrowser.browsingContext.currentWindowGlobal
                .getActor("MarionetteCommands").executeScript(arguments[0], [], {sandboxName: "system"})""",
            _FIREFOX_PRELUDE + script,
        )


def pick_files(tab, target, *paths):
    """Choose `paths` in the file dialog of the input `target`."""
    _set_target(tab, target)
    if _is_firefox(tab):
        _run_in_firefox(
            tab,
            paths,
            """target.mozSetFileArray([...dataTransfer.files]);
            for (const type of ["input", "change"])
                target.dispatchEvent(new view.Event(type, {bubbles: true, composed: type === "input"}));""",
        )
        return
    element = tab.driver.execute_cdp_cmd("Runtime.evaluate", {"expression": "pickTarget"})["result"]
    parameters = {"objectId": element["objectId"], "files": list(map(str, paths))}
    tab.driver.execute_cdp_cmd("DOM.setFileInputFiles", parameters)


def drop_files(tab, target, *paths):
    """Drag `paths` from outside the browser, and drop them on the center of `target`."""
    _set_target(tab, target)
    if _is_firefox(tab):
        _run_in_firefox(
            tab,
            paths,
            """const {x, y, width, height} = target.getBoundingClientRect();
            const position = {clientX: x + width / 2, clientY: y + height / 2};
            const init = {bubbles: true, cancelable: true, composed: true, dataTransfer, ...position};
            for (const type of ["dragenter", "dragover", "drop"])
                target.dispatchEvent(new view.DragEvent(type, init));""",
        )
        return
    data = {"items": [], "files": list(map(str, paths)), "dragOperationsMask": 1}
    position = tab.run_script(_CENTER_SCRIPT)
    for event_type in ("dragEnter", "dragOver", "drop"):
        tab.driver.execute_cdp_cmd("Input.dispatchDragEvent", {"type": event_type, "data": data, **position})


def dispatch_image_paste(tab, target, path):
    """Focus `target`, and paste the PNG file `path`. Chromium encodes it anew, as image.png."""
    _set_target(tab, target)
    if _is_firefox(tab):
        # A paste from the clipboard of headless Firefox has no image.
        _run_in_firefox(
            tab,
            [path],
            """const init = {bubbles: true, cancelable: true, composed: true};
            init.clipboardData = new view.wrappedJSObject.DataTransfer();
            const event = new view.ClipboardEvent("paste", init);
            event.wrappedJSObject.clipboardData.clearData();
            event.wrappedJSObject.clipboardData.items.add(dataTransfer.files[0]);
            target.focus();
            target.dispatchEvent(event);""",
        )
        return
    tab.run_script(
        """const image = new Blob([Uint8Array.fromBase64(arguments[0])], {type: "image/png"});
        const copyImage = () => {
            window.copied = navigator.clipboard.write([new ClipboardItem({[image.type]: image})]);
        };
        window.focus();
        document.activeElement.blur();
        // Writing to the clipboard needs a user gesture.
        addEventListener("keydown", copyImage, {once: true, capture: true});""",
        base64.b64encode(Path(path).read_bytes()).decode(),
    )
    ActionChains(tab.driver).key_down("c").key_up("c").perform()
    tab.run_script("return copied.then(() => pickTarget.focus())")
    ActionChains(tab.driver).key_down(Keys.CONTROL).send_keys("v").key_up(Keys.CONTROL).perform()
