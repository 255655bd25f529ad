"""Checks of every page and popup: accessibility, and escaping of untrusted text."""

from functools import partial

from tests.browser.dashboard import (
    PAGES,
    emulate_display,
    find_accessibility_violations,
    find_keyboard_faults,
    get_text,
    load_dashboard,
    navigate_to,
)
from tests.browser.popups import open_audience_popup, open_group_popup, open_guard_popup
from tests.support.sample_accounts import HOSTILE_TEXTS, build_hostile_account, build_sample_account
from tests.support.service import ACCOUNT


def iter_pages(tab):
    """Visit and yield each page, with its first editor or record expanded."""
    load_dashboard(tab, "welcome")
    for page in PAGES:
        navigate_to(tab, page)
        tab.run_script(
            "document.querySelector('summary')?.click(); return new Promise(requestAnimationFrame)"
        )
        yield page


def create_plan(tab, observation):
    placements = [
        {
            "friend": observation["friends"][-1]["id"],
            "join": ["Work"],
            "create": [observation["friends"][0]["name"]],
        }
    ]
    tab.daemon.post("/v1/plans/change", account=ACCOUNT, placements=placements)


def find_accessibility_faults(tab):
    """Return the current document's axe-core violations in both color schemes, and its keyboard faults."""
    faults = []
    for scheme in ("dark", "light"):
        # Every color is a `light-dark()` value.
        tab.run_script("document.documentElement.style.colorScheme = arguments[0]", scheme)
        faults += [f"{scheme}: {violation}" for violation in find_accessibility_violations(tab)]
    return faults + find_keyboard_faults(tab)


def test_empty_dashboard_pages_are_accessible(tab):
    assert [(page, fault) for page in iter_pages(tab) for fault in find_accessibility_violations(tab)] == []


def test_dashboard_pages_are_accessible(tab):
    tab.daemon.observe(**build_sample_account(10))
    create_plan(tab, build_sample_account(10))
    assert [(page, fault) for page in iter_pages(tab) for fault in find_accessibility_faults(tab)] == []


def test_popups_and_toolbar_are_accessible(tab, site, tmp_path):
    faults = {}
    for name, open_popup in {
        "group": open_group_popup,
        "audience": partial(open_audience_popup, description="#family #kids"),
        "guard": open_guard_popup,
    }.items():
        with open_popup(tab, site, tmp_path) as enter_frame, enter_frame():
            tab.run_script("for (const details of document.querySelectorAll('details')) details.open = true")
            faults[name] = find_accessibility_faults(tab)
    for name, selector in {"toolbar": "#always-remove-location", "photo": "#account option"}.items():
        tab.open_url(f"{tab.extension}/toolbar/{name}.html")
        tab.find_element(selector)
        tab.find_element("#account option")
        faults[name] = find_accessibility_faults(tab)
    assert {name: screen_faults for name, screen_faults in faults.items() if screen_faults} == {}


def test_hostile_names_are_escaped_and_fit_narrow_viewport(tab):
    tab.daemon.observe(**build_hostile_account())
    create_plan(tab, build_hostile_account())
    pages_with_name = set()
    with emulate_display(tab, width=380):
        for page in iter_pages(tab):
            assert not tab.run_script("return document.querySelector('main img, main a[href^=java]')"), page
            assert tab.run_script(
                "const e = document.documentElement; return e.scrollWidth <= e.clientWidth"
            ), page
            assert "cannot be shown" not in get_text(tab), page
            if HOSTILE_TEXTS[0] in tab.run_script("return document.querySelector('main').textContent"):
                pages_with_name.add(page.partition("/")[0])
    assert pages_with_name == {"overview", "checkup", "sort", "audit", "viewAs", "profile", "data"}
