"""Memory and CPU use after ten idle minutes, and the time to the next suggestion, at the usual size.

Usage: python -m tests.benchmarks.idle.
It takes twelve minutes. Each case has its own daemon, with the default idle timeout.
"""

import argparse
import os
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

import psutil
from selenium.webdriver import ActionChains

from tests.benchmarks.speed.accounts import generate_account
from tests.benchmarks.speed.browser import POPUP_TIMER_SCRIPT
from tests.support.service import ACCOUNT, run_daemon
from whosees.demo.browser import launch_browser
from whosees.demo.site.app import serve_practice_site
from whosees.desktop.browsers import CHROMIUM
from whosees.desktop.client import Client
from whosees.system.home import Home
from whosees_schema.audiences import SUGGEST_AUDIENCE, SuggestAudienceRequest
from whosees_schema.groups import SUGGEST_GROUPS, SuggestGroupsRequest
from whosees_schema.observation import OBSERVE, Photo

IDLE_SECONDS = 600
SAMPLE_SECONDS = 30
# From the first pointer movement on the page to the click.
LEAD_SECONDS = 1
IMAGE_PATH = Path(__file__).parents[2] / "daemon/whosees/demo/photos/portrait.jpg"


def list_processes(daemon):
    process = psutil.Process(daemon.process.pid)
    return [process, *process.children(recursive=True)]


def get_cpu_seconds(daemon):
    return sum(sum(process.cpu_times()[:2]) for process in list_processes(daemon))


def get_memory_megabytes(daemon):
    return sum(process.memory_info().rss for process in list_processes(daemon)) / 1e6


def count_wake_ups(daemon):
    """Return the context switches of all threads. Linux lists each thread as a process."""
    threads = [thread for process in list_processes(daemon) for thread in process.threads()]
    return sum(sum(psutil.Process(thread.id).num_ctx_switches()) for thread in threads)


def start_daemon(stack, synthetic, account):
    """Return a daemon that has stored `synthetic` as `account`, and has fitted both models."""
    home = Home.from_root(Path(stack.enter_context(tempfile.TemporaryDirectory(ignore_cleanup_errors=True))))
    daemon = stack.enter_context(run_daemon(home))
    daemon.home = home
    for observation in synthetic.build_observations(account):
        daemon.call(OBSERVE, observation)
    daemon.call(SUGGEST_AUDIENCE, SuggestAudienceRequest(account, synthetic.photos[-2]))
    daemon.call(SUGGEST_GROUPS, SuggestGroupsRequest(account, synthetic.friends[-2]))
    return daemon


def prepare_request(stack, synthetic, route, request):
    """Return a daemon, and a function that times the handshake and `request`, with no earlier activity."""
    daemon = start_daemon(stack, synthetic, ACCOUNT)
    daemon.call(route, request)

    def measure_seconds():
        start_time = time.perf_counter()
        assert Client.find_running(daemon.home).pairing == daemon.pairing
        daemon.call(route, request)
        return time.perf_counter() - start_time

    return daemon, measure_seconds


def prepare_popup(stack, synthetic):
    """As `prepare_request`, for the drawn popup in a page left open. The browser has no native host."""
    site = stack.enter_context(serve_practice_site())
    daemon = start_daemon(stack, synthetic, f"{site.host}/ada")
    tab = stack.enter_context(launch_browser(CHROMIUM, daemon.home, headless=True))
    CHROMIUM.get_host_file(daemon.home).unlink()
    tab.send_extension_message("pairByCode", code=daemon.post("/v1/pair/code")["code"])
    tab.switch_on(site.url)
    tab.open_url(f"{site.url}/photos/ada")
    tab.find_element("[data-whosees]")
    tab.run_script(POPUP_TIMER_SCRIPT)

    def measure_seconds():
        ActionChains(tab.driver, duration=0).move_by_offset(200, 200).pause(LEAD_SECONDS).perform()
        tab.click_element("[data-opens]")
        milliseconds = tab.run_script("return renderTime")
        with tab.enter_popup():
            tab.find_element(".suggested")
        return milliseconds / 1000

    return daemon, measure_seconds


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=7)
    parser.add_argument("--part", choices=["requests", "popup"], help="by default, both")
    options = parser.parse_args()
    synthetic = generate_account("usual", options.seed)
    requests = {
        "Audience from words": (SUGGEST_AUDIENCE, SuggestAudienceRequest(ACCOUNT, synthetic.photos[-1])),
        "Audience from an image": (
            SUGGEST_AUDIENCE,
            SuggestAudienceRequest(ACCOUNT, Photo("new", image=IMAGE_PATH.read_bytes())),
        ),
        "Groups": (SUGGEST_GROUPS, SuggestGroupsRequest(ACCOUNT, synthetic.friends[-1])),
    }
    with ExitStack() as stack:
        cases = {}
        if options.part != "popup":
            cases |= {name: prepare_request(stack, synthetic, *request) for name, request in requests.items()}
        if options.part != "requests":
            cases["Audience popup, paired by code"] = prepare_popup(stack, synthetic)
        daemons = [daemon for daemon, _ in cases.values()]
        print(
            "Memory in use:",
            ", ".join(f"{get_memory_megabytes(daemon):.0f} MB" for daemon in daemons),
            flush=True,
        )
        time.sleep(IDLE_SECONDS)
        memory_sizes = list(map(get_memory_megabytes, daemons))
        wake_up_counts = list(map(count_wake_ups, daemons))
        time.sleep(SAMPLE_SECONDS)
        print(f"| Case | Idle memory | Wake-ups in {SAMPLE_SECONDS} s | Next suggestion | CPU time | Load |")
        print("| --- | --: | --: | --: | --: | --: |")
        for name, megabytes, earlier_count in zip(cases, memory_sizes, wake_up_counts, strict=True):
            daemon, measure_seconds = cases[name]
            wake_up_count, cpu_seconds = count_wake_ups(daemon) - earlier_count, get_cpu_seconds(daemon)
            seconds = measure_seconds()
            print(
                f"| {name} | {megabytes:.0f} MB | {wake_up_count} | {seconds:.2f} s "
                f"| {get_cpu_seconds(daemon) - cpu_seconds:.2f} s | {os.getloadavg()[0]:.1f} |",
                flush=True,
            )


if __name__ == "__main__":
    main()
