from collections.abc import Callable
from typing import TYPE_CHECKING

import click

from whosees.cli.output import json_option, print_json, print_line
from whosees.errors import WhoseesError, translate_os_error

if TYPE_CHECKING:
    from whosees.system.home import Home


@click.command("setup")
@click.option(
    "--autostart/--no-autostart", default=True, help="Start the daemon at login (the default), or not."
)
@click.option("--no-model", is_flag=True, help="Do not download the models.")
@json_option
def command(autostart: bool, no_model: bool, as_json: bool) -> None:
    """Set up the extension, the key, your browsers, autostart and the models.

    \b
    It is safe to run again, as after you install a browser:
      whosees setup
      whosees setup --no-autostart --no-model
    """
    from whosees.desktop.setup_page import open_setup_page
    from whosees.system.home import Home

    home = Home.from_environment()
    steps: dict[str, Callable[[Home], str]] = {
        "extension": _write_extension,
        "store": _open_store,
        "browsers": _register_browsers,
        "autostart": _enable_autostart if autostart else _disable_autostart,
        **({} if no_model else {"model": _install_models}),
    }
    done, failures = {}, []
    # One step's failure is no reason to leave the others undone.
    for name, step in steps.items():
        try:
            done[name] = step(home)
        except WhoseesError as error:
            done[name] = f"Not done. {error.message}"
            failures.append(error)
        if not as_json:
            print_line(f"{name.title() + ':':11}{done[name]}".replace("\n", "\n" + " " * 11))
    if as_json:
        print_json(done)
    if failures:
        raise failures[0]
    if not as_json:
        print_line(f"\nNow load the extension from {done['extension']}")
        print_line("  Chromium, Chrome, Edge, Brave: chrome://extensions, Developer mode, Load unpacked")
        print_line("  Firefox: about:debugging, This Firefox, Load Temporary Add-on, manifest.json")
        print_line("Then open your site, click the whosees button in the toolbar, and switch the site on.")
        open_setup_page(home)


def _write_extension(home: Home) -> str:
    from whosees.desktop.extension import get_extension_copy_directory, write_extension_copy

    try:
        write_extension_copy(home)
    except OSError as error:
        raise translate_os_error(error) from error
    return str(get_extension_copy_directory(home))


def _restart_stale_daemon(home: Home) -> None:
    """Restart a daemon of another installation, or one whose key file could move into a keyring."""
    from whosees.desktop.client import Client
    from whosees.desktop.daemon_process import ensure_daemon, find_current_daemon, stop_daemon
    from whosees.system.installation import get_installation_id
    from whosees_schema.base import Empty
    from whosees_schema.daemon import STATUS

    def is_daemon_stale(client: Client) -> bool:
        # A daemon that is restarting after an upgrade reports no id.
        if client.installation_id not in (None, get_installation_id()):
            return True
        try:
            return client.call(STATUS, Empty()).key_in == "file" and not home.root
        except WhoseesError, ValueError:
            return True

    if (client := find_current_daemon(home)) and is_daemon_stale(client):
        stop_daemon(home)
        ensure_daemon(home)


def _open_store(home: Home) -> str:
    from whosees.cli.connection import connect_service
    from whosees_schema.base import Empty
    from whosees_schema.daemon import STATUS

    _restart_stale_daemon(home)
    with connect_service() as service:
        status = service.call(STATUS, Empty())
    key = "the keyring" if status.key_in == "keyring" else home.key_file
    return f"{status.store}, encrypted. Its key is in {key}."


def _register_browsers(home: Home) -> str:
    from whosees.desktop.browsers import find_browsers, register_host

    lines = []
    for browser in find_browsers(home):
        lines.append(f"{browser.name}, in {register_host(home, browser)}")
        if browser.is_sandboxed(home):
            lines.append("  It is a Snap or Flatpak. If it cannot connect, run `whosees pair --code`.")
    return "\n".join(lines) or "None was found. Install one, then run this again."


def _enable_autostart(home: Home) -> str:
    from whosees.desktop import autostart
    from whosees.desktop.daemon_process import ensure_daemon
    from whosees.system.installation import get_installation_id

    if home.root:
        return "Left alone, since WHOSEES_HOME is set."
    autostart_entry = autostart.install_autostart(home)
    # Until now, the systemd unit may have started another installation.
    if ensure_daemon(home).installation_id != get_installation_id():
        _restart_stale_daemon(home)
    return f"By {autostart_entry}. The daemon is running."


def _disable_autostart(home: Home) -> str:
    from whosees.desktop import autostart

    if not home.root:
        autostart.remove_autostart(home)
    return "Off. The extension starts the daemon when it needs it."


def _install_models(home: Home) -> str:
    """Return one line per model. A failed download is reported, but is not an error of the setup."""
    from whosees.cli.model_installation import install_models

    return "\n".join(result.describe() for result in install_models(home.models))
