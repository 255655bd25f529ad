"""How much of a busy page's main thread our scripts take, in Chromium: python -m tests.benchmarks.main_thread

Each site's mock runs an endless feed. The browser's profiler samples the main thread, and a sample is
ours if one of the extension's scripts is on its stack. The row `GeneralGuard` is a site without an adapter,
where a photo is also picked every few seconds.
"""

import argparse
import os
import tempfile
import time
from collections import Counter
from contextlib import ExitStack
from importlib.resources import files
from pathlib import Path

from tests.browser.file_picks import pick_files
from tests.browser.replay import serve_replay_site
from tests.browser.sites.hosted import grant_host_permission, serve_hosted_sites
from tests.browser.sites.site import MockSite, Person
from tests.browser.test_conformance import SITES
from whosees.demo.browser import launch_browser
from whosees.desktop.browsers import CHROMIUM
from whosees.desktop.daemon_process import stop_daemon
from whosees.system.home import Home

# Four times a second it loads ten posts and draws them, and keeps the latest 200. It never stops scrolling.
FEED_SCRIPT = """
const feed = document.body.appendChild(document.createElement("main"));
const draw = ({name, words}) => `<article class=post><header><b>${name}</b><time>now</time></header>
  <p>${words.map((word) => `<span class=word>${word}</span>`).join(" ")}</p>
  <footer>${"<button><i class=icon></i><span>1</span></button>".repeat(4)}</footer></article>`;
setInterval(async () => {
  const reply = await fetch(...arguments);
  const posts = await reply.json();
  feed.insertAdjacentHTML("beforeend", posts.map(draw).join(""));
  while (feed.children.length > 200) feed.firstChild.remove();
}, 250);
requestAnimationFrame(function frame() {
  scrollBy(0, 40);
  feed.lastChild?.classList.toggle("fresh");
  requestAnimationFrame(frame);
});
"""
POSTS = [
    {"name": f"Person {index}", "acct": f"p{index}", "words": ["word"] * 30, "rest": ["x" * 40] * 100}
    for index in range(10)
]
# On these sites the feed comes from a URL that the adapter intercepts.
FEED_REQUESTS = {
    "Facebook": ("/api/graphql/", {"method": "POST", "body": "fb_api_req_friendly_name=Feed"}),
    "Mastodon": ("/api/v1/timelines/home", {}),
}
# These sites load friends by request, so the adapter parses one page of them every `SECONDS_PER_PAGE`.
SITES_WITH_JSON_FRIEND_LISTS = {"Mastodon", "Diaspora", "Bluesky", "X", "Facebook", "Flickr"}
SECONDS_PER_PAGE = 5
FRIENDS_PER_PAGE = 40
# The interceptor wraps these native functions; time inside them is attributed to the page.
WRAPPED_FUNCTIONS = {"fetch", "open", "send"}
# The size of the photo that is picked on the site without an adapter: that of a phone's.
PHOTO_BYTES = 4 * 2**20


class GeneralGuard(MockSite):
    """A site without an adapter, whose file input counts the files that it gets."""

    photo_path = None

    def open_home(self):
        self.show_page("/", "<input type=file onchange='window.fileCount = (window.fileCount ?? 0) + 1'>")

    def pick_photo(self):
        expected_count = self.tab.run_script("return (window.fileCount ?? 0) + 1")
        pick_files(self.tab, "$('input')", self.photo_path)
        self.tab.wait_until(lambda: self.tab.run_script("return window.fileCount") == expected_count)
        self.tab.run_script("$('input').value = ''")


def count_samples_by_owner(profile):
    nodes = {node["id"]: node for node in profile["nodes"]}
    owners = {}
    stack = [(profile["nodes"][0]["id"], "page")]
    while stack:
        id_, owner = stack.pop()
        frame = nodes[id_]["callFrame"]
        if "-extension://" in frame["url"]:
            owner = "ours"
        elif frame["functionName"] == "(idle)":
            owner = "idle"
        elif frame["functionName"] in WRAPPED_FUNCTIONS and not frame["url"]:
            owner = "page"
        owners[id_] = owner
        stack += [(child, owner) for child in nodes[id_].get("children", ())]
    return Counter(owners[id_] for id_ in profile["samples"])


def measure_site(mock, seconds):
    name, send_cdp_command = type(mock).__name__, mock.tab.driver.execute_cdp_cmd
    path, options = FEED_REQUESTS.get(name, ("/feed", {}))
    mock.open_home()
    mock.routes[path] = POSTS
    mock.tab.run_script(FEED_SCRIPT, path, options)
    time.sleep(2)
    send_cdp_command("Profiler.enable", {})
    send_cdp_command("Profiler.setSamplingInterval", {"interval": 500})
    send_cdp_command("Profiler.start", {})
    for page in range(seconds // SECONDS_PER_PAGE):
        if name in SITES_WITH_JSON_FRIEND_LISTS:
            numbers = range(page * FRIENDS_PER_PAGE + 10, (page + 1) * FRIENDS_PER_PAGE + 10)
            mock.show_friends([Person(number, f"p{number}", f"Person {number}") for number in numbers])
        elif isinstance(mock, GeneralGuard):
            mock.pick_photo()
        time.sleep(SECONDS_PER_PAGE)
    return count_samples_by_owner(send_cdp_command("Profiler.stop", {})["profile"])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=int, default=20, help="for each site")
    parser.add_argument("--site", action="append", help="measure only this row; may be repeated")
    arguments = parser.parse_args()
    with ExitStack() as stack:
        home = Home.from_root(Path(stack.enter_context(tempfile.TemporaryDirectory())))
        stack.callback(stop_daemon, home)
        hosted_server, local_server = (
            stack.enter_context(serve_hosted_sites()),
            stack.enter_context(serve_replay_site()),
        )
        tab = stack.enter_context(
            launch_browser(CHROMIUM, home, headless=True, chromium_flags=hosted_server.flags)
        )
        print(f"{'site':16}{'thread busy':>12}{'ours of busy':>14}{'our samples':>13}")
        photo = (files("whosees.demo") / "photos" / "dandelions.jpg").read_bytes()
        GeneralGuard.photo_path = home.root / "IMG_0001.jpg"
        GeneralGuard.photo_path.write_bytes(photo.ljust(PHOTO_BYTES, b"\0"))
        rows = [(SITES[2], False), *((site_class, True) for site_class in (*SITES, GeneralGuard))]
        for site_class, is_enabled in rows:
            name = site_class.__name__ if is_enabled else "switched off"
            if arguments.site and name not in arguments.site:
                continue
            mock = site_class(tab, hosted_server if site_class.hosts else local_server)
            if mock.hosts:
                grant_host_permission(tab, mock.url)
            if is_enabled:
                tab.switch_on(mock.url)
            counts = measure_site(mock, arguments.seconds)
            busy_count = counts["ours"] + counts["page"]
            print(
                f"{name:16}{busy_count / counts.total():12.0%}"
                f"{counts['ours'] / busy_count:14.2%}{counts['ours']:13}",
                flush=True,
            )
    print(f"load average {os.getloadavg()[0]:.1f}")


if __name__ == "__main__":
    main()
