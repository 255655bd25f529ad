import click

from whosees.cli.output import json_option, print_json, print_line


@click.command("start")
@json_option
def command(as_json: bool) -> None:
    """Start the daemon in the background, unless it runs.

    \b
    To restart it:
      whosees stop && whosees start
    """
    from whosees.desktop.daemon_process import ensure_daemon
    from whosees.system.home import Home

    url = ensure_daemon(Home.from_environment()).pairing.url
    if as_json:
        print_json({"daemon": url})
    else:
        print_line(f"The daemon is running at {url}.")
