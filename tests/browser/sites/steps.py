"""Test steps that work on every site mock."""

from contextlib import contextmanager


def open_extension_page(tab):
    """Open an extension URL that has the toolbar's privileges, and in Chromium loads no scripts."""
    suffix = "css" if tab.extension.startswith("chrome-extension:") else "html"
    tab.open_url(f"{tab.extension}/toolbar/toolbar.{suffix}")


def flush_observations(mock, *people):
    """Show `people` and wait until they are stored. Delivery is ordered, so earlier observations are too."""
    mock.show_friends(people)
    mock.tab.wait_until(lambda: mock.get_friend_id(people[-1]) in mock.get_stored("friends"), "the friends")


def seed_groups(mock):
    groups = {mock.family_id: "Family", mock.work_id: "Work"}
    mock.tab.daemon.observe(
        mock.account,
        groups=[{"id": id_, "name": name, "members": [f"someone in {name}"]} for id_, name in groups.items()],
    )


def apply_group(tab, id_):
    with tab.enter_popup():
        tab.wait_until(
            lambda: tab.run_script(
                """const boxes = [...document.querySelectorAll("input")];
                for (const box of boxes) if (box.checked !== (box.value === arguments[0])) box.click();
                return boxes.some((box) => box.checked)""",
                id_,
            )
        )
        tab.click_element("#apply")


def apply_audience(tab, audience):
    """Apply the rule `audience` by substituting it for the value of the popup's checked option."""
    with tab.enter_popup():
        tab.run_script(
            """document.querySelector("#status").textContent = "";
            const swap = () => {
                const input = document.querySelector("input:checked");
                const [operation] = Object.keys(JSON.parse(input.value));
                input.value = JSON.stringify({[operation]: arguments[0]});
            };
            addEventListener("click", swap, {capture: true, once: true})""",
            audience,
        )
        tab.click_element("#apply")


@contextmanager
def use_extension_tab(tab):
    """Switch to a temporary tab with an extension page, leaving the site's tab unchanged."""
    site_window = tab.driver.current_window_handle
    tab.driver.switch_to.new_window("tab")
    try:
        open_extension_page(tab)
        yield
    finally:
        tab.driver.close()
        tab.driver.switch_to.window(site_window)


def _send_to_content_script(tab, url, message):
    script = """return chrome.tabs.query({}).then((tabs) =>
        chrome.tabs.sendMessage(tabs.find(({url}) => url?.startsWith(arguments[0])).id, arguments[1]))"""
    with use_extension_tab(tab):
        return tab.wait_until(lambda: tab.run_script(script, url, message), "the content script's response")


def get_page_state(tab, url):
    """Return the state that the content script at `url` reports to the toolbar."""
    return _send_to_content_script(tab, url, {"type": "getPageState"})


def get_guard_status(tab, url):
    """Return the status of the upload guard in the page at `url`."""
    return _send_to_content_script(tab, url, {"type": "getGuardStatus"})


def update_group_members(tab, url, group, join=(), leave=()):
    """Have the content script at `url` run one plan step on `group`, and return its response."""

    def to_references(records):
        return [{"id": record["id"], "aliases": record.get("aliases", [])} for record in records]

    step = {"group": {"aliases": [], **group}, "join": to_references(join), "leave": to_references(leave)}
    return _send_to_content_script(
        tab, url, {"type": "updateGroupMembers", "user": get_page_state(tab, url)["user"], "step": step}
    )


def update_photo_audience(tab, url, photo_id, access=None):
    """Have the content script at `url` set a photo's `access`, or read it, and return its response."""
    update = {"photo": {"id": photo_id, "aliases": []}, **({"access": access} if access else {})}
    message = {"type": "updatePhotoAudience", "user": get_page_state(tab, url)["user"], "update": update}
    return _send_to_content_script(tab, url, message)
