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
from whosees.cli.queries import format_photo_line, poll_until_ready, resolve_friend_id


@click.command("view-as")
@click.argument("friend", required=False)
@click.option("--hidden", is_flag=True, help="List the photos that they cannot open.")
@account_option
@limit_option
@json_option
def command(friend: str | None, hidden: bool, account: str | None, limit: int, as_json: bool) -> None:
    """Show which photos FRIEND can open, and why. Without one, view as a stranger.

    Example: whosees view-as "Bea Okafor"
    """
    from whosees.cli.connection import connect_service
    from whosees_schema.exposure import VIEW_AS, ViewAsRequest

    with connect_service() as service:
        account = resolve_account(service, account)
        id_ = None if friend is None else resolve_friend_id(service, account, friend)
        view = poll_until_ready(service, VIEW_AS, ViewAsRequest(account, id_, hidden, limit))
    if as_json:
        print_json(view)
        return
    viewer_name = friend or "A stranger"
    print_line(
        f"{viewer_name} can open {format_count(view.visible, 'photo')}, {view.sensitive:,} of them sensitive."
    )
    print_line(f"Hidden from them: {view.hidden:,}. Audience unknown: {view.unknown:,}.")
    for note in [*view.notes, view.coverage]:
        print_line(note)
    for entry in view.photos:
        explanation = f"{'Sensitive. ' * entry.sensitive}{entry.why}{' Not certain.' * entry.unsure}"
        print_line(f"\n{format_photo_line(entry.photo)}\n  {explanation}")
