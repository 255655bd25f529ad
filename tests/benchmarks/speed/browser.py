"""Timings in Chromium: the dashboard's pages, and the popups on the practice site."""

import statistics
import time

from tests.benchmarks.speed.accounts import HELD_OUT_COUNT
from tests.benchmarks.speed.clock import format_ms
from tests.browser.dashboard import PAGES, load_dashboard
from whosees.demo.browser import launch_browser
from whosees.demo.site.hub import Group, Person
from whosees.desktop.browsers import CHROMIUM

POPUP_TRIAL_COUNT = 3
# The time between loading a page of the site and the click, in which the extension reads the page.
READING_SECONDS = 1

# From following a link until the page has rendered, and until no part of it is busy any more.
PAGE_TIMER_SCRIPT = """
const [page] = arguments, main = document.querySelector("main"), startTime = performance.now();
let renderTime;
return new Promise((resolve) => {
    const observer = new MutationObserver(() => {
        if (!main.ariaBusy) renderTime ??= performance.now() - startTime;
        if (document.querySelector("[aria-busy=true]")) return;
        observer.disconnect();
        resolve([renderTime, performance.now() - startTime]);
    });
    addEventListener("hashchange", () => observer.observe(
        main, {attributeFilter: ["aria-busy"], childList: true, subtree: true}), {once: true});
    location.hash = page;
});
"""
# From the click on the site's own button to the first frame in which the popup has its size.
POPUP_TIMER_SCRIPT = """
window.renderTime = new Promise((resolve) => addEventListener("click", ({timeStamp}) => {
    const poll = () => document.querySelector("[data-whosees]")?.offsetHeight > 1
        ? resolve(performance.now() - timeStamp) : requestAnimationFrame(poll);
    poll();
}, {capture: true, once: true}));
"""


def benchmark_pages(session):
    """Yield (row, cell) with the first and the second visit of each page, in the order of the menu."""
    with launch_browser(CHROMIUM, session.home, headless=True) as tab:
        tab.driver.set_script_timeout(300)
        load_dashboard(tab, PAGES[-1])
        rounds = [[tab.run_script(PAGE_TIMER_SCRIPT, page) for page in PAGES] for _ in range(2)]
    for page, (first_ms, complete_ms), (second_ms, _) in zip(PAGES, *rounds, strict=True):
        suffix = f", complete in {format_ms(complete_ms)}" if complete_ms > first_ms + 50 else ""
        yield f"`{page}`", format_ms(first_ms, second_ms) + suffix
    yield "Peak memory so far", session.read_peak_memory()


def benchmark_popups(session):
    """Yield (row, cell) with the median time from a click on the site to each popup."""
    site = session.site
    _fill_hub(site.hub, session.synthetic)
    request = f".contact-edit[data-id='{site.hub.connections['edvin']}']"
    with launch_browser(CHROMIUM, session.home, headless=True) as tab:
        tab.switch_on(site.url)
        yield "Click to drawn audience popup", _time_popup(tab, f"{site.url}/photos/ada", "[data-opens]")
        yield "Click to drawn group popup", _time_popup(tab, f"{site.url}/connections", request)


def _fill_hub(hub, synthetic):
    for number, friend in enumerate(synthetic.friends[:-HELD_OUT_COUNT]):
        person = Person(f"p{number}", friend.name, "", "", set())
        hub.people[person.nick] = person
        hub.connections[person.nick] = 100 + number
        hub.groups["Friends"].members.append(person.hash)
    for number, group in enumerate(synthetic.groups, 100):
        hub.groups[group.name] = Group(number, group.name, group.members, group.id)


def _time_popup(tab, url, button):
    times = []
    for _ in range(POPUP_TRIAL_COUNT):
        tab.open_url(url)
        time.sleep(READING_SECONDS)
        tab.run_script(POPUP_TIMER_SCRIPT)
        tab.click_element(button)
        times.append(tab.run_script("return renderTime"))
    return format_ms(statistics.median(times))
