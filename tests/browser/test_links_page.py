"""The dashboard's links between accounts, and the exclusion that it offers through one."""

from tests.browser.dashboard import (
    find_accessibility_violations,
    load_dashboard,
    navigate_to,
    wait_for_dashboard_text,
)
from tests.support.service import ACCOUNT


def observe_accounts(tab):
    for account, id_ in (("other.example/ada", "o"), (ACCOUNT, "s")):
        groups = [{"id": "f", "name": "Family", "members": [id_]}]
        tab.daemon.observe(account, friends=[{"id": id_, "name": "Bea Okafor"}], groups=groups)


def test_link_can_be_broken_and_confirmed(tab):
    observe_accounts(tab)
    load_dashboard(tab, "data/links")
    wait_for_dashboard_text(tab, "Family corresponds to Family")
    assert find_accessibility_violations(tab) == []
    tab.click_element(".break-link")
    wait_for_dashboard_text(tab, "you said that they are different people")
    assert tab.daemon.post("/v1/links", account=ACCOUNT)["counts"]["broken"] == 1
    load_dashboard(tab, "data/links")
    tab.click_element(".confirm-link")
    wait_for_dashboard_text(tab, "you confirmed it")


def test_exclusion_is_offered_for_the_linked_record(tab):
    observe_accounts(tab)
    tab.daemon.post("/v1/exclusions/change", account=ACCOUNT, friend="s", excluded=True)
    load_dashboard(tab, "data/links")
    navigate_to(tab, "profile/excluded")
    tab.click_element(".accept-offer")
    tab.wait_until(
        lambda: tab.daemon.get_stored("friends", "other.example/ada")["o"].get("excluded"), "the exclusion"
    )
