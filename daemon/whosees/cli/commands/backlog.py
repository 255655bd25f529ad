from typing import TYPE_CHECKING

import click

from whosees.cli.group_formatting import format_group_probability, format_group_reasons, limit_option
from whosees.cli.output import (
    account_option,
    format_count,
    json_option,
    print_json,
    print_line,
    resolve_account,
)

if TYPE_CHECKING:
    from whosees_schema.groups import BacklogResponse


@click.command("backlog")
@account_option
@limit_option
@json_option
def command(account: str | None, limit: int, as_json: bool) -> None:
    """List the unsorted friends: whom to sort next, and whose group is clear.

    Sorting the first list teaches the most. Sort them on the site, then run this again.

    Example: whosees backlog --limit 5
    """
    from whosees.cli.connection import connect_service
    from whosees_schema.groups import BACKLOG, BacklogRequest

    with connect_service() as service:
        backlog = service.call(BACKLOG, BacklogRequest(resolve_account(service, account), limit))
    if as_json:
        print_json(backlog)
    else:
        _print_backlog(backlog)


def _print_backlog(backlog: BacklogResponse) -> None:
    if backlog.unsorted:
        print_line(
            f"{format_count(backlog.unsorted, 'unsorted friend')}, "
            f"{backlog.confident_count:,} with a clear group."
        )
    for note in backlog.notes:
        print_line(note)
    if backlog.ask:
        print_line("\nSort these next:")
    for friend in backlog.ask:
        guesses = " or ".join(format_group_probability(group) for group in friend.groups if group.reasons)
        print_line(f"  {friend.name} [{friend.id}]{f': maybe {guesses}' if guesses else ''}")
    if backlog.confident:
        print_line("\nClear:")
    for friend in backlog.confident:
        print_line(f"  {friend.name} [{friend.id}]")
        for group in friend.groups:
            if group.recommended:
                print_line(f"    {format_group_reasons(group)}")
