from typing import TYPE_CHECKING, Literal

import click

from whosees.cli.output import (
    account_option,
    format_count,
    json_option,
    print_json,
    print_line,
    resolve_account,
)
from whosees.cli.queries import resolve_friend_id
from whosees.errors import NotFoundError

if TYPE_CHECKING:
    from whosees.cli.connection import Service


@click.group("plans")
def command() -> None:
    """Sort friends into groups here, and carry that out on the site later.

    \b
    Plans teach whosees at once, and last until the site has them. For example:
      whosees plans set "Bea Okafor" --join Family
      whosees plans accept
      whosees plans list
      whosees plans csv > lists.csv
    """


def _print_plans(service: Service, account: str, as_json: bool, *, with_details: bool = False) -> None:
    from whosees_schema.plans import PLANS, PlansRequest

    plans = service.call(PLANS, PlansRequest(account))
    if as_json:
        print_json(plans)
        return
    print_line(f"{format_count(plans.count, 'plan')} pending.")
    for group in plans.groups if with_details else ():
        print_line(group.name + " (new)" * group.draft)
        for sign, friends in (("+", group.join), ("-", group.leave)):
            for friend in friends:
                print_line(f"  {sign} {friend.name} [{friend.id}]")


def _resolve_group_id(service: Service, account: str, name: str) -> str:
    from whosees.text.normalization import normalize_text
    from whosees_schema.overview import OVERVIEW, OverviewRequest

    groups = service.call(OVERVIEW, OverviewRequest(account)).accounts[0].groups
    matching_ids = [g.id for g in groups if g.id == name] or [
        g.id for g in groups if normalize_text(g.name) == normalize_text(name)
    ]
    if len(matching_ids) != 1:
        known = ", ".join(f"{group.name} [{group.id}]" for group in groups) or "none"
        raise NotFoundError(
            "no_such_group", f"{name} is not the name of exactly one group. There are: {known}."
        )
    return matching_ids[0]


@command.command("list")
@account_option
@json_option
def list_plans(account: str | None, as_json: bool) -> None:
    """Show the plans that the site does not have yet."""
    from whosees.cli.connection import connect_service

    with connect_service() as service:
        _print_plans(service, resolve_account(service, account), as_json, with_details=True)


@command.command("set")
@click.argument("friends", nargs=-1, required=True)
@click.option("--join", multiple=True, metavar="GROUP", help="Put them in this group.")
@click.option("--create", multiple=True, metavar="NAME", help="Put them in a new group.")
@click.option("--leave", multiple=True, metavar="GROUP", help="Take them out of this group.")
@click.option("--no-group", is_flag=True, help="Leave them in no group, on purpose.")
@account_option
@json_option
def set_plans(
    friends: tuple[str, ...],
    join: tuple[str, ...],
    create: tuple[str, ...],
    leave: tuple[str, ...],
    no_group: bool,
    account: str | None,
    as_json: bool,
) -> None:
    """Replace what is planned for FRIENDS. With no option, they have no plan."""
    from whosees.cli.connection import connect_service
    from whosees_schema.plans import CHANGE_PLANS, ChangePlansRequest, GroupAssignment

    with connect_service() as service:
        id_ = resolve_account(service, account)
        joined, left = ([_resolve_group_id(service, id_, name) for name in names] for names in (join, leave))
        assignments = [
            GroupAssignment(resolve_friend_id(service, id_, friend), joined, list(create), left, no_group)
            for friend in friends
        ]
        service.call(CHANGE_PLANS, ChangePlansRequest(id_, assignments))
        _print_plans(service, id_, as_json)


@command.command("accept")
@account_option
@json_option
def accept_plans(account: str | None, as_json: bool) -> None:
    """Plan the groups that `whosees backlog` lists as clear."""
    from whosees.cli.connection import connect_service
    from whosees_schema.base import MAX_ITEMS
    from whosees_schema.groups import BACKLOG, BacklogRequest
    from whosees_schema.plans import CHANGE_PLANS, ChangePlansRequest, GroupAssignment

    with connect_service() as service:
        id_ = resolve_account(service, account)
        confident_friends = service.call(BACKLOG, BacklogRequest(id_, MAX_ITEMS, reasons=False)).confident
        assignments = [
            GroupAssignment(friend.id, [g.id for g in friend.groups if g.recommended])
            for friend in confident_friends
        ]
        service.call(CHANGE_PLANS, ChangePlansRequest(id_, assignments))
        _print_plans(service, id_, as_json)


@command.command("end")
@click.argument("outcome", type=click.Choice(["done", "cancelled"]))
@click.option("--group", metavar="GROUP", help="Only this group's plans.")
@account_option
@json_option
def end_plans(
    outcome: Literal["done", "cancelled"], group: str | None, account: str | None, as_json: bool
) -> None:
    """End plans that you have carried out by hand, or no longer want."""
    from whosees.cli.connection import connect_service
    from whosees_schema.plans import END_PLANS, EndPlansRequest

    with connect_service() as service:
        id_ = resolve_account(service, account)
        service.call(
            END_PLANS,
            EndPlansRequest(id_, outcome, None if group is None else _resolve_group_id(service, id_, group)),
        )
        _print_plans(service, id_, as_json)


@command.command("csv")
@account_option
def print_csv(account: str | None) -> None:
    """Print the plans as CSV. For Mastodon, that is a lists.csv to import with Merge."""
    from whosees.cli.connection import connect_service
    from whosees_schema.plans import PLANS_FILE, PlansRequest

    with connect_service() as service:
        file = service.call(PLANS_FILE, PlansRequest(resolve_account(service, account)))
    print_line(file.text.replace("\r\n", "\n").removesuffix("\n"))
    if file.left_out:
        click.echo(
            f"{format_count(file.left_out, 'plan')} cannot be put in such a file. "
            "It cannot take anyone out of a list, add someone whom you do not follow, "
            "or name a list that starts with =, +, - or @.",
            err=True,
        )
