import click

from whosees.cli.group_formatting import format_group_probability, format_group_reasons, limit_option
from whosees.cli.output import account_option, json_option, print_json, print_line, resolve_account


@click.command("misfiled")
@account_option
@limit_option
@json_option
def command(account: str | None, limit: int, as_json: bool) -> None:
    """List friends who seem to be in the wrong group.

    Example: whosees misfiled --account hub.example/ada
    """
    from whosees.cli.connection import connect_service
    from whosees_schema.groups import MISFILED, MisfiledRequest

    with connect_service() as service:
        response = service.call(MISFILED, MisfiledRequest(resolve_account(service, account), limit))
    if as_json:
        print_json(response)
        return
    for friend in response.friends:
        print_line(
            f"{friend.name} [{friend.id}] is in {', '.join(map(format_group_probability, friend.current))}"
        )
        print_line(f"  but looks like {format_group_reasons(friend.better)}")
    if not response.friends:
        print_line("Nobody looks misfiled.")
