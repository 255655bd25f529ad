"""Renders the interface with the demo's data, in Chromium.

    python -m tests.screenshots pages OUTPUT_DIRECTORY [--language de]
    python -m tests.screenshots docs docs

`pages` saves every page and popup, light and dark, narrow and wide, with its text and with contact sheets,
and prints the layout faults. `docs` saves the pictures of the README and the stores.
"""

import argparse
import tempfile
from dataclasses import replace
from pathlib import Path

from tests.screenshots.capture import save_doc_pictures, save_variants
from tests.screenshots.contact_sheets import save_contact_sheets, save_promotional_tile
from tests.screenshots.screens import iter_screens, prepare_hub
from whosees.demo import browser, tour
from whosees.demo.site.app import serve_practice_site
from whosees.desktop.browsers import CHROMIUM
from whosees.desktop.daemon_process import stop_daemon
from whosees.system.home import Home

# Image analysis runs at low priority, so a busy machine exceeds the demo's timeout.
WAIT_TIMEOUT_SECONDS = 180


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("kind", choices=["pages", "docs"])
    parser.add_argument("output_directory", type=Path)
    parser.add_argument("--language", default="en")
    arguments = parser.parse_args()
    output_directory = arguments.output_directory
    output_directory.mkdir(parents=True, exist_ok=True)
    browser.WAIT_TIMEOUT_SECONDS = WAIT_TIMEOUT_SECONDS
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch_directory:
        home = replace(Home.from_root(Path(scratch_directory)), models=Home.from_environment().models)
        try:
            with (
                serve_practice_site(with_images=True) as site,
                browser.launch_browser(CHROMIUM, home, headless=True, language=arguments.language) as tab,
            ):
                prepare_hub(site.hub)
                tour.sync_account(tab, site, home)
                save_screen = save_variants if arguments.kind == "pages" else save_doc_pictures
                for screen in iter_screens(tab, site, Path(scratch_directory)):
                    save_screen(tab, screen, output_directory)
        finally:
            stop_daemon(home)
    (save_contact_sheets if arguments.kind == "pages" else save_promotional_tile)(output_directory)


if __name__ == "__main__":
    main()
