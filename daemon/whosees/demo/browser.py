"""Launches a real browser with the extension loaded, and drives it through Selenium."""

import json
import os
import shutil
import subprocess
import sys
import time
import uuid
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from selenium import webdriver
from selenium.common import NoSuchDriverException, WebDriverException
from selenium.webdriver.common.by import By
from selenium.webdriver.remote.webdriver import WebDriver
from selenium.webdriver.remote.webelement import WebElement
from selenium.webdriver.support.wait import WebDriverWait

from whosees.demo.install import create_no_driver_error, ensure_browser
from whosees.desktop import extension
from whosees.desktop.browsers import CHROMIUM, FIREFOX, Browser, register_host
from whosees.system.home import Home

WINDOW_SIZE = (1280, 800)
WAIT_TIMEOUT_SECONDS = 30

_OFFLINE_FLAGS = (
    "--disable-background-networking --disable-component-update --disable-sync --disable-quic --no-first-run"
)


class Tab:
    """The browser's single tab. `extension` is the origin of the extension's pages."""

    def __init__(self, driver: WebDriver, extension_url: str) -> None:
        self.driver = driver
        self.extension = extension_url
        self.dashboard = f"{extension_url}/dashboard/dashboard.html"

    def wait_until[T](self, condition: Callable[[], T], description: str = "") -> T:
        """Poll `condition` and return its first truthy result. `description` names it on timeout."""
        wait = WebDriverWait(self.driver, WAIT_TIMEOUT_SECONDS, 0.03, [WebDriverException])
        return wait.until(lambda _: condition(), f"Timed out waiting for {description or 'the page'}")

    def open_url(self, url: str) -> None:
        """Navigate to `url`, and wait for the page to load."""
        self.driver.get(url)

    def find_element(self, selector: str) -> WebElement:
        """Wait for the first element that matches the CSS `selector`, and return it."""
        return self.wait_until(lambda: self.driver.find_element(By.CSS_SELECTOR, selector), selector)

    def click_element(self, selector: str) -> None:
        """Click the element that matches the CSS `selector`, retrying until it accepts the click."""

        def try_click() -> bool:
            self.driver.find_element(By.CSS_SELECTOR, selector).click()
            return True

        self.wait_until(try_click, selector)

    def run_script(self, script: str, *arguments: object) -> Any:
        """Run the JavaScript `script` with `arguments` in the current frame, and return its result."""
        return self.driver.execute_script(script, *arguments)

    def send_extension_message(self, type_: str, **fields: object) -> Any:
        """Sends the background script what the toolbar would. Leaves the current page."""
        if not self.driver.current_url.startswith(f"{self.extension}/toolbar/"):
            self.open_url(f"{self.extension}/toolbar/toolbar.html")
        response = self.run_script(
            "return chrome.runtime.sendMessage(arguments[0])", {"type": type_, **fields}
        )
        if "error" in response:
            raise RuntimeError(response["error"]["message"])
        return response.get("value")

    def switch_on(self, origin: str) -> None:
        """Enable the extension on the site at `origin`."""
        self.send_extension_message("switchSite", origin=origin, on=True)

    def is_popup_shown(self) -> bool:
        """Return whether the current page displays the popup's frame."""
        return bool(self.run_script("return document.querySelector('[data-whosees]')?.offsetHeight > 1"))

    @contextmanager
    def enter_popup(self) -> Iterator[None]:
        """Wait for the popup, and direct the driver to its frame for the duration of the block."""
        self.wait_until(self.is_popup_shown, "the popup")
        self.driver.switch_to.frame(
            self.find_element("[data-whosees]").shadow_root.find_element(By.CSS_SELECTOR, "iframe")
        )
        try:
            yield
        finally:
            self.driver.switch_to.default_content()

    def close_first_run(self) -> None:
        """Close the tab that the extension opens on installation."""
        self.open_url(f"{self.extension}/toolbar/toolbar.html")
        script = """const {tabs} = chrome;
            return Promise.all([tabs.getCurrent(), tabs.query({})]).then(([own, all]) => {
                const others = all.map((tab) => tab.id).filter((id) => id !== own.id);
                return others.length > 0 && tabs.remove(others).then(() => true);
            })"""
        self.wait_until(lambda: self.run_script(script), "the first-run page")
        self.wait_until(lambda: len(self.driver.window_handles) == 1, "it to close")

    def wait_until_closed(self) -> None:
        """Block until the user has closed the browser."""
        try:
            while self.driver.window_handles:
                time.sleep(0.5)
        except WebDriverException:
            pass


@contextmanager
def launch_browser(
    browser: Browser,
    home: Home,
    *,
    headless: bool,
    chromium_flags: Sequence[str] = (),
    language: str | None = None,
) -> Iterator[Tab]:
    """Yield a tab of `browser`, whose profile and native host are under `home.root`.

    `language` is that of the browser's interface, and so of the extension, such as "de". None keeps the
    system's.
    """
    assert home.root, "the user's own browser profile is never touched"
    register_host(home, browser)
    # Where the driver is not installed, Selenium fetches it. It need not report that to anyone.
    os.environ["SE_AVOID_STATS"] = "true"
    try:
        tab = (
            _launch_firefox(home.root, headless, language)
            if browser is FIREFOX
            else _launch_chromium(home, headless, chromium_flags, language)
        )
    except NoSuchDriverException:
        raise create_no_driver_error(browser) from None
    try:
        tab.driver.set_window_size(*WINDOW_SIZE)
        tab.close_first_run()
        yield tab
    finally:
        tab.driver.quit()


def _launch_chromium(home: Home, headless: bool, flags: Sequence[str], language: str | None) -> Tab:
    options = webdriver.ChromeOptions()
    options.binary_location = ensure_browser(CHROMIUM)
    profile = CHROMIUM.get_hosts_directory(home).parent
    options.arguments.extend(
        [
            *_OFFLINE_FLAGS.split(),
            *flags,
            f"--user-data-dir={profile}",
            f"--load-extension={extension.EXTENSION_DIRECTORY}",
        ]
    )
    options.add_experimental_option("prefs", {"extensions.pinned_extensions": [extension.CHROMIUM_ID]})
    if headless:
        # Without a display, GPU compositing is emulated, which costs more than software compositing.
        options.add_argument("--headless")
        options.add_argument("--disable-gpu")
    if sys.platform != "win32" and os.geteuid() == 0:
        options.add_argument("--no-sandbox")
    environment = dict(os.environ)
    if language:
        # Windows reads the flag, and Linux the variable.
        options.add_argument(f"--lang={language}")
        environment["LANGUAGE"] = language
    service = webdriver.ChromeService(shutil.which("chromedriver"), env=environment)
    return Tab(webdriver.Chrome(options, service), f"chrome-extension://{extension.CHROMIUM_ID}")


def _launch_firefox(root: Path, headless: bool, language: str | None) -> Tab:
    options = webdriver.FirefoxOptions()
    options.binary_location = ensure_browser(FIREFOX)
    extension_uuid = str(uuid.uuid4())
    options.set_preference(
        "extensions.webextensions.uuids", json.dumps({extension.FIREFOX_ID: extension_uuid})
    )
    if language:
        options.set_preference("intl.locale.requested", language)
    if headless:
        options.add_argument("--headless")
    service = webdriver.FirefoxService(
        shutil.which("geckodriver"),
        # Without it, Firefox lets no driver into an extension's pages.
        service_args=["--allow-system-access"],
        log_output=subprocess.DEVNULL,
        # Firefox looks for native hosts only in the user's home folder.
        env={**os.environ, "HOME": str(root)},
    )
    driver = webdriver.Firefox(options, service)
    driver.install_addon(str(extension.EXTENSION_DIRECTORY), temporary=True)
    return Tab(driver, f"moz-extension://{extension_uuid}")
