"""What the dashboard says before the user applies a plan or assigns an import."""

from tests.browser.dashboard import get_text, load_dashboard, wait_for_dashboard_text
from tests.support.service import ACCOUNT


def test_plans_page_warns_that_new_group_may_restore_deleted_group(tab):
    groups = [{"id": "2", "name": "Family", "members": []}]
    tab.daemon.observe(site="hubzilla", friends=[{"id": "1", "name": "Bea"}], groups=groups)
    for placement, is_warned in (({"join": ["2"]}, False), ({"create": ["Book club"]}, True)):
        tab.daemon.post("/v1/plans/change", account=ACCOUNT, placements=[{"friend": "1", **placement}])
        load_dashboard(tab, "sort/plans")
        wait_for_dashboard_text(tab, "Bea")
        assert ("delete a group called “Book club”" in get_text(tab)) == is_warned


def test_import_offers_only_accounts_of_exported_site(tab, tmp_path):
    accounts = ["toot.example/ada", "toot.example/adam"]
    for account in accounts:
        tab.daemon.observe(account, site="mastodon", friends=[{"id": "1"}])
    # This id is a substring of the other two.
    tab.daemon.observe("oot.example/ada", site="hubzilla", friends=[{"id": "1"}])
    export = tmp_path / "following_accounts.csv"
    export.write_text("Account address,Show boosts\nbea@toot.example,true\n")
    load_dashboard(tab, "data/manage")
    tab.find_element("#import").send_keys(str(export))
    tab.find_element(".choices button")
    script = "return [...document.querySelectorAll('.choices button')].map((button) => button.textContent)"
    assert sorted(tab.run_script(script)) == accounts
