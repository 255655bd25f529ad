import click

from whosees.cli.output import account_option, json_option, print_json, print_line, resolve_account
from whosees.cli.queries import resolve_friend_id
from whosees.errors import BadInputError

_DESCRIPTIONS = {
    "address": "same address",
    "profile": "profile link",
    "moved": "moved account",
    "name": "same name",
    "user": "confirmed",
    "possible": "same name, not linked",
    "broken": "broken by you",
}
_DECISIONS = {"confirm": True, "break": False, "reset": None}


@click.command("links")
@click.argument("friend", required=False)
@click.option("--confirm", "action", flag_value="confirm", help="Say that the two are one person.")
@click.option("--break", "action", flag_value="break", help="Say that they are two people.")
@click.option("--reset", "action", flag_value="reset", help="Let the evidence decide again.")
@click.option("--other-account", metavar="ID", help="The account of the other record.")
@click.option("--other", metavar="FRIEND", help="The other record's name or id, if FRIEND has several links.")
@click.option(
    "--limit", type=click.IntRange(1, 100_000), default=50, show_default=True, help="Links to show."
)
@account_option
@json_option
def command(
    friend: str | None,
    action: str | None,
    other_account: str | None,
    other: str | None,
    limit: int,
    account: str | None,
    as_json: bool,
) -> None:
    """List the friends who are also in your other accounts, or confirm or break a link of FRIEND.

    \b
    FRIEND is a name or an id. For example:
      whosees links "Bea Okafor" --break --account hub.example/ada
    """
    from whosees.cli.connection import connect_service
    from whosees_schema.links import CHANGE_LINK, LIST_LINKS, ChangeLinkRequest, ListLinksRequest

    if action and not friend:
        raise BadInputError("invalid", f"Name the friend whose link to {action}.")
    if other and not other_account:
        raise BadInputError("invalid", "--other needs --other-account.")
    with connect_service() as service:
        account = resolve_account(service, account)
        friend_id = friend and resolve_friend_id(service, account, friend)
        request = ListLinksRequest(account, friend_id, limit=limit)
        if action and friend_id:
            if other and other_account:
                ends = [(other_account, resolve_friend_id(service, other_account, other))]
            else:
                links = service.call(LIST_LINKS, ListLinksRequest(account, friend_id)).links
                ends = [
                    (link.other.account, link.other.id)
                    for link in links
                    if other_account in (None, link.other.account)
                ]
            if len(ends) != 1:
                message = (
                    f"{friend} has {len(ends)} links. Name the other record with --other-account and --other."
                )
                raise BadInputError("which_link", message)
            service.call(CHANGE_LINK, ChangeLinkRequest(account, friend_id, *ends[0], _DECISIONS[action]))
        response = service.call(LIST_LINKS, request)
    if as_json:
        print_json(response)
        return
    for link in response.links:
        description = _DESCRIPTIONS[link.evidence or link.state]
        print_line(f"{link.friend.name}: {link.other.name} in {link.other.account} ({description})")
    if (total := sum(response.counts.values())) > len(response.links):
        print_line(f"{len(response.links):,} of {total:,} are shown.")
    if not total:
        print_line(
            "No links. They appear when two accounts, or an account and an address book, share people."
        )
    for group in () if friend else response.groups:
        print_line(f"The group {group.group} corresponds to {group.other_group} in {group.other_account}.")
