"""User workflows on each page of the dashboard."""

import json

import pytest
from selenium.webdriver import Keys

from tests.browser.dashboard import (
    get_text,
    load_dashboard,
    navigate_to,
    press_keys,
    wait_for_dashboard_text,
    wait_until_idle,
)
from tests.browser.steps import (
    click_popup_button,
    connect_to_friend,
    get_site_groups,
    wait_for_suggestion,
    wait_for_text,
)
from tests.browser.test_toolbar import open_toolbar_in_background
from tests.support.sample_accounts import build_sample_account
from tests.support.service import ACCOUNT


@pytest.fixture
def populated_tab(tab):
    tab.run_script("return chrome.storage.session.remove('uncheckedFriends')")
    tab.daemon.observe(**build_sample_account(120))
    return tab


def get_planned_joins(tab, account=ACCOUNT):
    groups = tab.daemon.post("/v1/plans", account=account)["groups"]
    return {group["name"]: [friend["name"] for friend in group["join"]] for group in groups}


def capture_download(tab, button):
    """Click `button`, and return the name and bytes of the file that it downloads."""
    tab.run_script(
        """URL.createObjectURL = (blob) => { window.blob = blob; return "#"; };
        window.saved = new Promise((resolve) => {
            HTMLAnchorElement.prototype.click = async function () {
                resolve([this.download, Array.from(new Uint8Array(await blob.arrayBuffer()))]);
            };
        })"""
    )
    tab.click_element(button)
    name, data = tab.run_script("return saved")
    return name, bytes(data)


def submit_card(tab, key):
    """Press `key` on the sorting card, wait for the next card, and return the previous card's name."""
    name = get_text(tab, "#friend")
    press_keys(tab, key)
    tab.wait_until(lambda: get_text(tab, "#friend") != name, "the next card")
    return name


@pytest.mark.both_browsers
def test_onboarding_import_sort_and_plan_download(tab, tmp_path):
    rows = [
        f"{title},{title.lower()}{n}@{title.lower()}.example" for title in ("Art", "Zoo") for n in range(4)
    ]
    (tmp_path / "lists.csv").write_text("\n".join(rows) + "\n")
    (tmp_path / "following_accounts.csv").write_text("Account address\na@far.example\nb@off.example\n")
    load_dashboard(tab, "welcome")
    wait_for_dashboard_text(tab, "Connected", "#connection")
    tab.find_element("[name=alcohol]").send_keys(Keys.END)
    tab.wait_until(lambda: tab.daemon.post("/v1/profile")["topics"][0]["sensitivity"] == 10)
    tab.find_element("#import").send_keys("\n".join(map(str, tmp_path.glob("*.csv"))))
    tab.click_element(".confirm-import")
    wait_for_dashboard_text(tab, "Friends: 10. Groups: 2.")
    tab.click_element("#page a[href='#checkup']")
    wait_for_dashboard_text(tab, "What was read")
    navigate_to(tab, "overview")
    wait_for_dashboard_text(tab, "8 sorted, 2 to go")
    tab.find_element(".graph.drawn")
    tab.click_element("#page a[href='#sort']")
    first = submit_card(tab, "2")
    navigate_to(tab, "sort/plans")
    wait_for_dashboard_text(tab, "1 plan pending")
    assert capture_download(tab, ".save") == ("lists.csv", f"Zoo,{first}\r\n".encode())


def test_welcome_page_validates_and_enables_site(tab, practice_site):
    load_dashboard(tab, "welcome")
    tab.find_element("#site").send_keys("not a site", Keys.ENTER)
    wait_for_dashboard_text(tab, "not the address", "#toast")
    tab.find_element("#site").clear()
    tab.find_element("#site").send_keys(f"{practice_site.url}/photos", Keys.ENTER)
    wait_for_dashboard_text(tab, "Read my account")
    assert tab.send_extension_message("sitesOn") == [practice_site.url]


def test_sorting_by_keyboard_with_undo(populated_tab):
    load_dashboard(populated_tab, "sort")
    first = submit_card(populated_tab, "1")
    assert list(get_planned_joins(populated_tab).values()) == [[first]]
    ungrouped, skipped = submit_card(populated_tab, "n"), submit_card(populated_tab, "s")
    assert populated_tab.daemon.get_stored("friends")[ungrouped]["no_group"]
    for name in (skipped, ungrouped, first):
        submit_card(populated_tab, "u")
        assert get_text(populated_tab, "#friend") == name
    assert (
        get_planned_joins(populated_tab) == {}
        and "no_group" not in populated_tab.daemon.get_stored("friends")[ungrouped]
    )

    press_keys(populated_tab, "m12")
    populated_tab.find_element("#new-group").send_keys("Sunday runs", Keys.ENTER)
    wait_for_dashboard_text(populated_tab, "joins")
    assert get_planned_joins(populated_tab) == {
        name: [first] for name in ("Work", "University", "Sunday runs")
    }


def test_confident_suggestions_and_draft_groups_create_plans(populated_tab):
    load_dashboard(populated_tab, "sort/confident")
    unchecked_name = get_text(populated_tab, ".ticks .words")
    checked_count = populated_tab.run_script("return document.querySelectorAll('.ticks input').length") - 1
    populated_tab.click_element(".ticks input")
    populated_tab.click_element(".accept")
    wait_for_dashboard_text(populated_tab, "Planned groups", "#toast")
    planned = {name for names in get_planned_joins(populated_tab).values() for name in names}
    assert len(planned) >= checked_count > 20 and unchecked_name not in planned
    populated_tab.click_element(".undo")
    populated_tab.wait_until(lambda: not get_planned_joins(populated_tab))

    navigate_to(populated_tab, "sort/drafts")
    populated_tab.find_element("form input").send_keys(
        Keys.CONTROL, "a", Keys.NULL, "Old friends", Keys.ENTER
    )
    populated_tab.wait_until(lambda: list(get_planned_joins(populated_tab)) == ["Old friends"])
    navigate_to(populated_tab, "sort/plans")
    wait_for_dashboard_text(populated_tab, "New group")
    populated_tab.click_element(".cancelled")
    populated_tab.click_element("dialog .danger")
    wait_for_dashboard_text(populated_tab, "No plans are pending")


def test_partial_backlog_is_shown_and_keeps_selection_when_completed(populated_tab):
    load_dashboard(populated_tab, "overview")
    populated_tab.run_script(
        """const send = chrome.runtime.sendMessage;
        window.unfinished = true;
        chrome.runtime.sendMessage = async (message) => {
            const reply = await send(message);
            if (unfinished && message.path === "/v1/groups/backlog") reply.value.ready = false;
            return reply;
        };"""
    )
    navigate_to(populated_tab, "sort/confident")
    wait_for_dashboard_text(populated_tab, "There may be more")
    populated_tab.click_element(".ticks input")
    populated_tab.run_script("unfinished = false")
    populated_tab.click_element(".rest")
    populated_tab.wait_until(lambda: "There may be more" not in get_text(populated_tab))
    assert (
        populated_tab.run_script("return document.querySelectorAll('.ticks input:not(:checked)').length") == 1
    )


def create_site_plans(site, tab):
    placements = [
        {"friend": "hash-of-ulf", "join": ["3"], "leave": ["2"]},
        {"friend": "hash-of-noa", "create": ["Book club"]},
    ]
    tab.daemon.post("/v1/plans/change", account=site.account, placements=placements)


@pytest.mark.both_browsers
@pytest.mark.parametrize("entry_point", ["dashboard", "toolbar"])
def test_only_trusted_click_applies_plans_in_site_tab(tab, site, entry_point):
    create_site_plans(site, tab)
    original_window = tab.driver.current_window_handle
    open_toolbar_in_background(tab, f"{site.url}/connections")
    try:
        button = "#apply" if entry_point == "toolbar" else ".apply"
        if entry_point == "dashboard":
            tab.find_element("#apply")
            load_dashboard(tab, "sort/plans")
        tab.run_script("arguments[0].click()", tab.find_element(button))
        assert get_site_groups(site, "ulf") == {"Friends", "Family"}
        tab.click_element(button)
        wait_for_dashboard_text(tab, "The site confirmed 3 changes.", "main")
    finally:
        for handle in set(tab.driver.window_handles) - {original_window}:
            tab.driver.switch_to.window(handle)
            tab.driver.close()
        tab.driver.switch_to.window(original_window)
    assert get_site_groups(site, "ulf") == {"Friends", "Work"}
    assert get_site_groups(site, "noa") == {"Friends", "Climbing", "Book club"}
    assert get_planned_joins(tab, site.account) == {}


def test_popup_shows_visible_photo_count_and_overview_counts_outcomes(tab, site):
    connect_to_friend(tab, site.url, "remy")
    wait_for_suggestion(tab, "Climbing")
    wait_for_text(tab, "can see 4 of your photos", "#views")
    click_popup_button(tab, "#apply")
    wait_for_text(tab, "Saved on the site")
    connect_to_friend(tab, site.url, "tove")
    wait_for_suggestion(tab, "Work")
    click_popup_button(tab, "#dismiss")
    tab.wait_until(lambda: "'dismissed': 1" in str(tab.daemon.post("/v1/overview")))
    load_dashboard(tab, "overview")
    wait_for_dashboard_text(tab, "Groups: 1 of 2 (0 changed, 1 dismissed)")
    wait_for_dashboard_text(tab, "Reading Hubzilla pages")


def test_audit_finding_can_be_dismissed_restored_and_planned(populated_tab):
    load_dashboard(populated_tab, "audit")
    top_finding = get_text(populated_tab, ".rows h3")
    assert top_finding in ("Bath time", "Mia’s first day at school")
    assert (
        populated_tab.find_element(".rows a").get_attribute("href").startswith("https://hub.example/photos/")
    )
    populated_tab.find_element(".fine").send_keys(Keys.ENTER)
    wait_for_dashboard_text(populated_tab, "You called 1 photo fine")
    assert top_finding not in get_text(populated_tab)
    assert populated_tab.run_script("return document.activeElement.closest('.rows > li') !== null")
    populated_tab.click_element(".undo")
    wait_for_dashboard_text(populated_tab, top_finding)

    navigate_to(populated_tab, "audit/friends")
    wait_for_dashboard_text(populated_tab, "In Family, but more like the people in University")
    name = get_text(populated_tab, ".rows h3")
    populated_tab.click_element(".move")
    populated_tab.wait_until(lambda: name in get_planned_joins(populated_tab).get("University", []))


def test_view_as_shows_groups_and_hidden_photos_of_friend(populated_tab):
    relative = build_sample_account()["groups"][0]["members"][0]
    load_dashboard(populated_tab, "viewAs")
    wait_for_dashboard_text(populated_tab, "What a stranger can see")
    assert "They are in Family." not in get_text(populated_tab)
    populated_tab.find_element("#search").send_keys(relative)
    populated_tab.wait_until(lambda: get_text(populated_tab, ".person").startswith(relative))
    populated_tab.click_element(".person")
    wait_for_dashboard_text(populated_tab, "They are in Family.")
    populated_tab.click_element("#hidden")
    wait_for_dashboard_text(populated_tab, "It is for Work.")


def test_profile_editor_saves_rules_relationships_and_defaults(populated_tab):
    load_dashboard(populated_tab, "profile")
    populated_tab.find_element("#new-topic").send_keys("Crag", Keys.ENTER)
    wait_for_dashboard_text(populated_tab, "crag")
    press_keys(populated_tab, Keys.ENTER)
    populated_tab.find_element(".rule").send_keys("Climbing with")
    wait_for_dashboard_text(populated_tab, "The rule ends where it needs", ".matches")
    populated_tab.find_element(".rule").send_keys(" interests = climbing")
    rule = "Climbing with interests = climbing"
    matching = populated_tab.daemon.post("/v1/profile/match", account=ACCOUNT, expression=rule)["friends"]
    wait_for_dashboard_text(
        populated_tab, f"{len(matching)} friends match.\n{matching[0]['name']}", ".matches"
    )
    press_keys(populated_tab, Keys.ENTER)
    wait_for_dashboard_text(populated_tab, rule, "summary")
    navigate_to(populated_tab, "audit")
    wait_for_dashboard_text(populated_tab, "Breaks your rule")

    navigate_to(populated_tab, "profile/relationships")
    populated_tab.click_element("summary")
    populated_tab.click_element("[value=Climbing]")
    wait_for_dashboard_text(populated_tab, "Climbing and Family", "summary")
    navigate_to(populated_tab, "profile/clusters")
    wait_for_dashboard_text(populated_tab, "Sensitivity")
    navigate_to(populated_tab, "profile/defaults")
    populated_tab.click_element("[value=strict]")
    populated_tab.find_element(".tiles select").send_keys("Deny")
    expected = {"caution": 9, "default_policy": {"view": "deny"}}
    populated_tab.wait_until(lambda: expected.items() <= populated_tab.daemon.post("/v1/profile").items())


def test_profile_card_matches_preview_and_can_be_imported(populated_tab, tmp_path):
    load_dashboard(populated_tab, "profile/cards")
    populated_tab.find_element("#card-tags").send_keys("kids, sky")
    wait_for_dashboard_text(populated_tab, '"sky"', "pre")
    name, data = capture_download(populated_tab, ".save")
    assert json.loads(data) == json.loads(get_text(populated_tab, "pre"))
    (tmp_path / name).write_bytes(data)
    (tmp_path / "other.json").write_text("[1]")
    populated_tab.find_element("#cards").send_keys(str(tmp_path / name))
    wait_for_dashboard_text(populated_tab, "2 tags")
    populated_tab.find_element("#cards").send_keys(str(tmp_path / "other.json"))
    wait_for_dashboard_text(populated_tab, "not a whosees profile card", "#toast")


def test_data_page_searches_forgets_pauses_exports_and_restores(populated_tab, tmp_path):
    load_dashboard(populated_tab, "data/photos")
    populated_tab.find_element("#search").send_keys("bath")
    wait_for_dashboard_text(populated_tab, "1 photo", "#total")
    navigate_to(populated_tab, "data/friends")
    name = get_text(populated_tab, "summary .words")
    populated_tab.click_element("summary")
    populated_tab.click_element(".danger")
    populated_tab.click_element("dialog .danger")
    wait_for_dashboard_text(populated_tab, "211 friends", "#total")
    assert name not in json.dumps(populated_tab.daemon.post("/v1/export"))

    navigate_to(populated_tab, "data/manage")
    populated_tab.click_element(".allow")
    populated_tab.wait_until(lambda: "Forgotten friends" not in get_text(populated_tab))
    wait_until_idle(populated_tab)
    populated_tab.click_element("[name=pause]")
    populated_tab.wait_until(lambda: populated_tab.daemon.post("/v1/overview")["paused"])
    before = populated_tab.daemon.post("/v1/export")["observations"]
    assert [json.loads(line) for line in capture_download(populated_tab, ".export")[1].splitlines()] == before
    for field in ("#passphrase", "#again"):
        populated_tab.find_element(field).send_keys("correct horse")
    (tmp_path / "backup").write_bytes(capture_download(populated_tab, "button.backup")[1])
    populated_tab.click_element(".everything")
    populated_tab.click_element("dialog .danger")
    wait_for_dashboard_text(populated_tab, "Forgotten.", "#toast")
    assert populated_tab.daemon.post("/v1/export")["observations"] == [
        {"account": "*", "settings": {"paused": True}}
    ]
    populated_tab.find_element("#backup").send_keys(str(tmp_path / "backup"))
    populated_tab.find_element("#secret").send_keys("correct horse", Keys.ENTER)
    populated_tab.click_element("dialog .danger")
    wait_for_dashboard_text(populated_tab, "Restored. Friends: 211.", "#toast")
    assert populated_tab.daemon.post("/v1/export")["observations"] == before
