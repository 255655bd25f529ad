import click

from whosees.cli.output import json_option, print_json, print_line
from whosees.errors import UnavailableError


@click.command("pair")
@click.option("--code", "by_code", is_flag=True, help="Print a code to enter in the extension's toolbar.")
@click.option("--revoke", is_flag=True, help="Unpair every browser that paired by code, and stop the daemon.")
@json_option
def command(by_code: bool, revoke: bool, as_json: bool) -> None:
    """Print the daemon's address and token, or a pairing code.

    \b
    For a script, and for a Snap or Flatpak browser that cannot start whosees:
      whosees pair --json
      whosees pair --code
    """
    if by_code and revoke:
        raise click.UsageError("Give either --code or --revoke.")
    (_print_code if by_code else _revoke_pairing if revoke else _print_pairing)(as_json)


def _print_pairing(as_json: bool) -> None:
    from whosees.desktop.daemon_process import find_current_daemon
    from whosees.system.home import Home

    client = find_current_daemon(Home.from_environment())
    if client is None:
        raise UnavailableError("daemon_down", "The daemon is not running. Start it with `whosees start`.")
    if as_json:
        print_json(client.pairing)
    else:
        print_line(f"Address: {client.pairing.url}\nToken:   {client.pairing.token}")


def _print_code(as_json: bool) -> None:
    from whosees.desktop.daemon_process import ensure_daemon
    from whosees.system.home import Home
    from whosees_schema.base import Empty
    from whosees_schema.daemon import NEW_CODE

    response = ensure_daemon(Home.from_environment()).call(NEW_CODE, Empty())
    if as_json:
        print_json(response)
    else:
        print_line(f"Click the whosees button in the browser's toolbar, and enter:\n\n    {response.code}\n")
        print_line(f"It works once, within {response.seconds // 60} minutes.")


def _revoke_pairing(as_json: bool) -> None:
    from whosees.desktop.daemon_process import stop_daemon
    from whosees.system.home import Home

    home = Home.from_environment()
    revoked = home.persistent_pairing_file.exists()
    home.persistent_pairing_file.unlink(missing_ok=True)
    # The token lasts as long as the daemon does.
    stop_daemon(home)
    if as_json:
        print_json({"revoked": revoked})
    else:
        print_line("The old token no longer works. The daemon will start with a new one.")
