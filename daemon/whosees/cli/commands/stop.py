import click

from whosees.cli.output import json_option, print_json, print_line


@click.command("stop")
@json_option
def command(as_json: bool) -> None:
    """Stop the daemon.

    \b
    The extension starts it again when it needs it. To restart it yourself:
      whosees stop && whosees start
    """
    from whosees.desktop.daemon_process import stop_daemon
    from whosees.system.home import Home

    stopped = stop_daemon(Home.from_environment())
    if as_json:
        print_json({"stopped": stopped})
    else:
        print_line("The daemon has stopped." if stopped else "The daemon was not running.")
