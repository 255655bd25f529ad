from pathlib import Path

import click

from whosees.cli.output import print_line
from whosees.desktop.extension import EXTENSION_DIRECTORY
from whosees.errors import UnavailableError


@click.command("demo")
@click.option(
    "--browser", type=click.Choice(["chromium", "firefox"]), help="By default, one that is installed."
)
@click.option("--headless", is_flag=True, help="Walk through it unseen, as when there is no display.")
@click.option(
    "--screenshots",
    type=click.Path(file_okay=False, path_type=Path),
    default="whosees-demo",
    show_default=True,
)
@click.option(
    "--language",
    type=click.Choice(sorted(path.name for path in (EXTENSION_DIRECTORY / "_locales").glob("[a-z]*"))),
    help="The language of the extension. By default, the system's. Firefox needs its language pack.",
)
def command(browser: str | None, headless: bool, screenshots: Path, language: str | None) -> None:
    """Try whosees on a practice site with invented people.

    It opens a browser of its own, and touches neither your data nor your browser's profile.

    Example: whosees demo --browser firefox
    """
    import os
    import sys
    import tempfile
    from dataclasses import replace
    from importlib.util import find_spec

    if not (find_spec("jinja2") and find_spec("selenium")):
        raise UnavailableError(
            "demo_missing",
            "The demo needs Jinja2 and Selenium. Run `make demo` in a clone, or repeat your install command"
            " with `--with jinja2 --with selenium` (uv), or run `pipx inject whosees jinja2 selenium`.",
        )

    from whosees.cli.model_installation import install_models
    from whosees.demo import install, tour
    from whosees.demo.browser import launch_browser
    from whosees.demo.site.app import serve_practice_site
    from whosees.desktop.browsers import CHROMIUM, FIREFOX
    from whosees.desktop.daemon_process import stop_daemon
    from whosees.system.home import Home

    for result in install_models(Home.from_environment().models):
        if result.error:
            print_line(f"{result.error.message} The demo goes on without the {result.model.title}.")
    headless |= sys.platform == "linux" and not (
        os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")
    )
    only_firefox = not install.find_browser(CHROMIUM) and install.find_browser(FIREFOX)
    selected_browser = FIREFOX if browser == "firefox" or (not browser and only_firefox) else CHROMIUM
    with tempfile.TemporaryDirectory(prefix="whosees-demo-", ignore_cleanup_errors=True) as home_directory:
        home = replace(Home.from_root(Path(home_directory)), models=Home.from_environment().models)
        try:
            with (
                serve_practice_site(with_images=True) as site,
                launch_browser(selected_browser, home, headless=headless, language=language) as tab,
            ):
                print_line(f"Reading the account on the practice site in {selected_browser.name}...")
                site.hub.add_mistake()
                tour.sync_account(tab, site, home)
                if headless:
                    tour.run_tour(tab, site, screenshots, print_line)
                    return
                tab.open_url(f"{tab.dashboard}#checkup")
                tab.run_script(
                    "return chrome.tabs.create({url: location.href, active: false}).then(() => null)"
                )
                tab.open_url(site.url)
                print_line("Your turn: the page says what to try, and the dashboard is in the next tab.")
                print_line("Close the browser to end the demo.")
                tab.wait_until_closed()
        finally:
            stop_daemon(home)
