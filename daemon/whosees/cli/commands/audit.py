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


@click.command("audit")
@account_option
@limit_option
@click.option("--fine", "photo", metavar="PHOTO", help="Say that this photo's audience is right.")
@click.option("--fine-friend", "friend", metavar="FRIEND", help="Say that this friend's groups are right.")
@click.option("--undo", is_flag=True, help="Take back --fine or --fine-friend.")
@json_option
def command(
    account: str | None, limit: int, photo: str | None, friend: str | None, undo: bool, as_json: bool
) -> None:
    """List past photos that more people can see than your habits or rules suggest, worst first.

    \b
    `whosees misfiled` does the same for friends. For example:
      whosees audit --limit 5
      whosees audit --fine p17
    """
    from whosees.cli.connection import connect_service
    from whosees_schema.exposure import AUDIT, DISMISS_FINDING, AuditRequest, DismissFindingRequest

    with connect_service() as service:
        account = resolve_account(service, account)
        if photo or friend or undo:
            friend = friend and resolve_friend_id(service, account, friend)
            done = service.call(DISMISS_FINDING, DismissFindingRequest(account, photo, friend, not undo))
            print_json(done) if as_json else print_line("Taken back." if undo else "Noted as fine.")
            return
        audit = poll_until_ready(service, AUDIT, AuditRequest(account, limit, suggest=True))
    if as_json:
        print_json(audit)
        return
    print_line(
        f"{audit.found:,} of {format_count(audit.checked, 'photo')} with a known audience may be too exposed."
    )
    print_line(audit.coverage)
    for finding in audit.findings:
        print_line(f"\n{format_photo_line(finding.photo)}\n  {finding.photo.audience}. {finding.reason}")
        if finding.fix and finding.fix.operation == "view":
            print_line(f"  Suggested: {finding.fix.label}")
        if finding.photo.url:
            print_line(f"  {finding.photo.url}")
