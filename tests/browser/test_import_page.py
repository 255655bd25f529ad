"""Importing in the dashboard: the preview, the queue, leaving the page, and undo."""

from tests.browser.dashboard import (
    find_accessibility_violations,
    load_dashboard,
    navigate_to,
    wait_for_dashboard_text,
)


def count_friends(tab):
    return sum(account["friends"] for account in tab.daemon.post("/v1/status")["accounts"])


def test_imports_are_previewed_queued_and_undone(tab, tmp_path):
    (lists := tmp_path / "lists.csv").write_text("Work,bea@a.example\nWork,cy@a.example\n")
    (book := tmp_path / "book.vcf").write_text("BEGIN:VCARD\nFN:Tam Li\nEND:VCARD\n")
    load_dashboard(tab, "data/manage")
    for path in (book, lists):
        tab.find_element("#import").send_keys(str(path))
    wait_for_dashboard_text(tab, "This goes to contacts. Friends: 1.")
    wait_for_dashboard_text(tab, "Waiting for the import before it")
    assert find_accessibility_violations(tab) == []
    tab.click_element(".cancel-import")
    wait_for_dashboard_text(tab, "Work (2)")
    navigate_to(tab, "profile/defaults")
    navigate_to(tab, "data/manage")
    assert count_friends(tab) == 0
    tab.click_element(".confirm-import")
    navigate_to(tab, "profile/defaults")
    tab.wait_until(lambda: count_friends(tab) == 2, "the import")
    navigate_to(tab, "data/manage")
    wait_for_dashboard_text(tab, "Read mastodon/unclaimed")
    tab.click_element(".undo-import")
    tab.click_element("dialog[open] .danger")
    wait_for_dashboard_text(tab, "The import is undone", "#toast")
    assert count_friends(tab) == 0
