import click

from whosees.cli.commands.pause import only_option, set_paused
from whosees.cli.output import json_option


@click.command("resume")
@only_option
@json_option
def command(account: str | None, as_json: bool) -> None:
    """Learn from the pages that you open again, after `whosees pause`.

    Example: whosees resume
    """
    set_paused(False, account, as_json)
