"""The dashboard's topic editor, in a tab that was loaded before the profile last changed."""

from selenium.webdriver import Keys

from tests.browser.dashboard import load_dashboard, press_keys, wait_for_dashboard_text
from tests.support.service import ACCOUNT

RULES = {"view": "Family"}


def get_topic(tab, name):
    return next(topic for topic in tab.daemon.post("/v1/profile")["topics"] if topic["name"] == name)


def test_stale_tab_does_not_overwrite_saved_rule(tab):
    tab.daemon.observe(account=ACCOUNT, photos=[{"id": "1", "tags": ["lena", "lake"]}])
    tab.daemon.post("/v1/profile/change", topics={"Fiancée": {"sensitivity": 8}})
    load_dashboard(tab, "profile")
    tab.daemon.post("/v1/profile/change", topics={"Fiancée": {"sensitivity": 8, "rules": RULES}})

    tab.find_element("[name=fiancee]").send_keys(Keys.ARROW_LEFT)
    tab.wait_until(lambda: get_topic(tab, "fiancee")["sensitivity"] == 7, "the new sensitivity")
    assert get_topic(tab, "fiancee")["rules"] == RULES

    tab.find_element("#new-topic").send_keys("Fiancée", Keys.ENTER)
    wait_for_dashboard_text(tab, "already a topic", "body")

    tab.click_element("summary")
    wait_for_dashboard_text(tab, "None of your tags", ".coverage")
    tab.find_element(".topic-words").send_keys("Lena")
    press_keys(tab, Keys.ENTER)
    wait_for_dashboard_text(tab, "covers 1 of your tags", ".coverage")
    wait_for_dashboard_text(tab, "lena", ".coverage")
    wait_for_dashboard_text(tab, "Family", "summary")
    topic = get_topic(tab, "fiancee")
    assert (topic["sensitivity"], topic["words"], topic["rules"]) == (7, ["Lena"], RULES)


def test_editor_lists_fields_and_names_an_unknown_one(tab):
    friends = [
        {"id": "1", "name": "Bea", "attributes": {"Schule": ["Art School"]}},
        {"id": "2", "name": "Tam"},
    ]
    tab.daemon.observe(account=ACCOUNT, friends=friends)
    load_dashboard(tab, "profile")
    tab.click_element("summary")
    tab.click_element(".rule-vocabulary summary")
    wait_for_dashboard_text(tab, "school · known for 1 friend", ".rule-vocabulary")
    tab.click_element(".rule-vocabulary button")
    wait_for_dashboard_text(tab, "1 friend matches", ".matches")
    assert tab.find_element(".rule").get_property("value") == 'Friends with school = "Art School"'
    tab.find_element(".rule").send_keys(" or shoe = 9")
    wait_for_dashboard_text(tab, "No friend in this account has the field", ".matches")
