"""The general guard on a site without an adapter: real upload libraries, every way of adding a file."""

import pytest

from tests.browser import upload_site as upload_site_module
from tests.browser.file_picks import dispatch_image_paste, drop_files, pick_files
from tests.browser.upload_site import (
    assert_page_has_no_file,
    click_in_guard_popup,
    decode_pixels,
    open_page,
    read_files,
    wait_for_guard_text,
    wait_for_uploads,
)

upload_site, photos = upload_site_module.upload_site, upload_site_module.photos

METHODS_BY_PAGE = {
    "form": ["pick", "drop"],
    "react": ["pick", "drop", "paste"],
    "uppy": ["pick", "drop", "paste"],
    "dropzone": ["pick", "drop"],
    "filepond": ["pick", "drop", "paste"],
    "detached": ["pick"],
    "open-shadow": ["pick"],
    "closed-shadow": ["pick", "drop", "paste"],
    "frame": ["pick", "drop", "paste"],
    "written-frame": ["pick"],
    "modal": ["pick"],
}


@pytest.mark.both_browsers
@pytest.mark.parametrize(
    ("page", "method"), [(page, method) for page, methods in METHODS_BY_PAGE.items() for method in methods]
)
def test_server_gets_nothing_before_the_decision_and_the_chosen_files_after(
    tab, upload_site, photos, page, method, browser_name
):
    if (browser_name, page) == ("firefox", "written-frame"):
        pytest.skip("In Firefox the guard does not start in a frame that the page fills with document.write.")
    open_page(tab, upload_site, page)
    if page == "detached":
        tab.run_script("input.click()")
    if method == "paste":
        dispatch_image_paste(tab, "zone", photos["copied"])
    elif method == "drop":
        drop_files(tab, "zone", photos["harmless"], photos["sensitive"])
    else:
        pick_files(tab, "input", photos["harmless"], photos["sensitive"])
    wait_for_guard_text(tab, "Suggested audience")
    assert_page_has_no_file(tab, upload_site)
    if method != "paste":
        # The sensitive file is listed first.
        click_in_guard_popup(tab, "#held-files input")
    click_in_guard_popup(tab, "#upload")
    if page == "form":
        tab.wait_until(lambda: tab.run_script("return input.files.length"), "the released file")
        tab.click_element("#send")
    uploads = wait_for_uploads(tab, upload_site, 1)
    if method == "paste":
        assert [decode_pixels(content) for _, content in uploads] == [
            decode_pixels(photos["copied"].read_bytes())
        ]
    else:
        assert uploads == read_files(photos["harmless"])
        assert set(tab.run_script("return earlyFiles")) == {photos["harmless"].name}
