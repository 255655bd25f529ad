"""Editing exclusions in the dashboard."""

from tests.browser.dashboard import get_text, load_dashboard, wait_for_dashboard_text
from tests.support.service import ACCOUNT


def test_exclusions_can_be_added_removed_and_outlive_forget(tab):
    def get_causes():
        excluded = tab.daemon.post("/v1/exclusions", account=ACCOUNT)["excluded"]
        return {person["id"]: person["cause"] for person in excluded}

    access = {"view": {"allow": ["friends"], "deny": ["person:9"]}}
    tab.daemon.observe(
        friends=[{"id": "4", "name": "Bea"}, {"id": "9", "name": "Xavier"}],
        photos=[{"id": f"p{index}", "access": access} for index in range(4)],
    )
    load_dashboard(tab, "profile/excluded")
    wait_for_dashboard_text(tab, "Xavier\nYou denied them on 4 recent photos.", "#excluded")
    tab.click_element(".end-exclusion")
    wait_for_dashboard_text(tab, "Nobody is excluded.", "#excluded")
    tab.click_element("#toast .undo")
    wait_for_dashboard_text(tab, "Xavier", "#excluded")

    tab.find_element("#search").send_keys("Bea")
    tab.wait_until(lambda: get_text(tab).count("Xavier") == 1, "the search results")
    tab.click_element(".exclude")
    wait_for_dashboard_text(tab, "Bea\nYou excluded them.", "#excluded")
    assert get_causes() == {"4": "user", "9": "denied"}

    tab.daemon.post("/v1/forget", account=ACCOUNT, friend="4")
    load_dashboard(tab, "data/manage")
    wait_for_dashboard_text(tab, "Still excluded")
    load_dashboard(tab, "profile/excluded")
    wait_for_dashboard_text(tab, "A forgotten friend", "#excluded")
