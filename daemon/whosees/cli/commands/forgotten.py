import click

from whosees.cli.output import account_option, json_option, print_json, print_line, resolve_account


@click.command("forgotten")
@click.option("--allow", metavar="ID", help="Collect this friend again: their id, or a digest from the list.")
@account_option
@json_option
def command(allow: str | None, account: str | None, as_json: bool) -> None:
    """List forgotten friends, or let one be collected again.

    \b
    Their names are gone, so the list shows when each was forgotten. For example:
      whosees forgotten --allow 17 --account hub.example/ada
    """
    from whosees.cli.connection import connect_service
    from whosees_schema.base import Empty
    from whosees_schema.forgotten import ALLOW_AGAIN, FORGOTTEN, AllowAgainRequest, ForgottenFriendsResponse

    with connect_service() as service:
        if allow is not None:
            service.call(ALLOW_AGAIN, AllowAgainRequest(resolve_account(service, account), allow))
        listed = [
            entry for entry in service.call(FORGOTTEN, Empty()).forgotten if account in (None, entry.account)
        ]
    if as_json:
        print_json(ForgottenFriendsResponse(listed))
    elif allow is not None:
        print_line("They will be collected again from the next page or export that shows them.")
    else:
        for entry in listed:
            note = "  (still excluded)" if entry.excluded else ""
            print_line(f"{entry.at:%Y-%m-%d %H:%M} UTC  {entry.friend}  {entry.account}{note}")
        if not listed:
            print_line("No friend is forgotten.")
