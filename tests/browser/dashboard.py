"""Helpers that drive the dashboard and check its accessibility."""

from contextlib import contextmanager

from selenium.webdriver import ActionChains, Keys

from tests.support.service import ROOT

PAGES = [
    "overview",
    "checkup",
    *(f"sort/{tab}" for tab in ("cards", "confident", "drafts", "plans")),
    *(f"audit/{tab}" for tab in ("photos", "friends", "fixed")),
    "viewAs",
    *(f"profile/{tab}" for tab in ("topics", "excluded", "relationships", "clusters", "defaults", "cards")),
    *(f"data/{tab}" for tab in ("friends", "groups", "photos", "links", "manage")),
    "help",
    "welcome",
]
AXE = ROOT / "node_modules" / "axe-core" / "axe.min.js"


def load_dashboard(tab, page):
    """Load the dashboard with the URL fragment `page`, and wait until it has rendered."""
    tab.open_url("about:blank")
    tab.open_url(f"{tab.dashboard}#{page}")
    wait_until_idle(tab)


def navigate_to(tab, page):
    """Navigate the loaded dashboard to a different `page`, and wait until it has rendered."""
    tab.run_script(
        """return new Promise((done) => {
            addEventListener("hashchange", () => done(), {once: true});
            location.hash = arguments[0];
        })""",
        page,
    )
    wait_until_idle(tab)


def wait_until_idle(tab):
    tab.wait_until(
        lambda: tab.run_script("return !document.querySelector('[aria-busy]')"), "the page to render"
    )


def get_text(tab, selector="#page"):
    """Return the text of `selector` without Unicode bidi isolates."""
    return tab.find_element(selector).text.replace("\u2068", "").replace("\u2069", "")


def wait_for_dashboard_text(tab, text, selector="#page"):
    tab.wait_until(lambda: text in get_text(tab, selector), f"{text!r} in {selector}")


def press_keys(tab, *keys):
    ActionChains(tab.driver).send_keys(*keys).perform()


@contextmanager
def emulate_display(tab, *, dark=False, width=1280, height=800):
    """Emulate a color scheme and a viewport size. Chromium only."""
    send = tab.driver.execute_cdp_cmd
    scheme = {"name": "prefers-color-scheme", "value": "dark" if dark else "light"}
    send("Emulation.setEmulatedMedia", {"features": [scheme]})
    size = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False}
    send("Emulation.setDeviceMetricsOverride", size)
    try:
        yield
    finally:
        send("Emulation.clearDeviceMetricsOverride", {})
        send("Emulation.setEmulatedMedia", {"features": []})


def find_accessibility_violations(tab):
    """Return axe-core's serious and critical violations in the current document."""
    if not tab.run_script("return 'axe' in window"):
        tab.run_script(AXE.read_text())
    return tab.run_script(
        """return axe.run(document, {preload: false, resultTypes: ["violations"]}).then(({violations}) =>
            violations
                .filter(({impact}) => ["serious", "critical"].includes(impact))
                .map(({id, nodes}) => `${id}: ${nodes[0].html.slice(0, 200)}`))"""
    )


def find_keyboard_faults(tab):
    """Press Tab through the current document. Return the controls that got no focus, or no focus ring."""
    control_count = tab.run_script(
        """const controls = [...document.querySelectorAll("a[href], button, input, select, summary")].filter(
            (control) => control.checkVisibility({visibilityProperty: true}) && !control.disabled
                // The arrow keys move within a radio group.
                && (control.type !== "radio" || control.checked));
        window.unreachedControls = new Set(controls);
        addEventListener("focusin", ({target}) => {
            const hasRing = (element) => element && getComputedStyle(element).outlineStyle !== "none";
            if (hasRing(target) || hasRing(target.closest("label"))) unreachedControls.delete(target);
        });
        document.body.tabIndex = -1;
        document.body.focus();
        // An upper bound on the tab stops: a radio group is one even if nothing is checked.
        return controls.length + document.querySelectorAll("[tabindex='0'], [type=radio]").length"""
    )
    press_keys(tab, Keys.TAB * control_count)
    return tab.run_script(
        """return [...unreachedControls].filter(({isConnected}) => isConnected)
            .map(({outerHTML}) => `no keyboard focus: ${outerHTML.slice(0, 200)}`)"""
    )
