import click

from whosees.cli.group_formatting import limit_option
from whosees.cli.output import (
    account_option,
    format_count,
    json_option,
    print_json,
    print_line,
    resolve_account,
)

MAX_LISTED_MEMBERS = 8


@click.command("drafts")
@account_option
@limit_option
@json_option
def command(account: str | None, limit: int, as_json: bool) -> None:
    """Draft new groups from the unsorted friends.

    Nothing is stored or created. With --json, every member is listed.

    Example: whosees drafts --limit 5
    """
    from whosees.cli.connection import connect_service
    from whosees_schema.groups import DRAFTS, PollableListRequest

    with connect_service() as service:
        response = service.call(DRAFTS, PollableListRequest(resolve_account(service, account), limit))
    if as_json:
        print_json(response)
        return
    for draft in response.drafts:
        unlisted_count = len(draft.members) - MAX_LISTED_MEMBERS
        names = ", ".join(member.name for member in draft.members[:MAX_LISTED_MEMBERS])
        print_line(f"{draft.name} ({format_count(len(draft.members), 'friend')})")
        print_line(f"  {names}{f' and {unlisted_count:,} more' if unlisted_count > 0 else ''}")
        for reason in draft.reasons:
            print_line(f"  - {reason}")
    for note in response.notes:
        print_line(note)
