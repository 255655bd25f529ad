from typing import TYPE_CHECKING

import click

from whosees.cli.output import format_record_counts, json_option, print_json, print_line

if TYPE_CHECKING:
    from whosees.cli.connection import Service


@click.command("forget")
@click.option("--account", metavar="ID", help="Alone, it erases this whole account.")
@click.option("--friend", metavar="ID", help="Erase only this friend of the account.")
@click.option("--group", metavar="ID", help="Erase only this group of the account.")
@click.option("--photo", metavar="ID", help="Erase only this photo of the account.")
@click.option("--everything", is_flag=True, help="Erase every account and setting.")
@json_option
def command(
    account: str | None,
    friend: str | None,
    photo: str | None,
    group: str | None,
    everything: bool,
    as_json: bool,
) -> None:
    """Erase a friend, a group, a photo, an account or everything.

    \b
    The site itself is not touched, and a pause does not end.
    A friend is also erased from the accounts to which `whosees links` links them.
    An excluded friend stays excluded: only their id is kept. For example:
      whosees forget --account hub.example/ada --friend 17
    """
    from whosees.cli.connection import connect_service
    from whosees_schema.observation import FORGET, ForgetRequest

    with connect_service() as service:
        deleted = service.call(FORGET, ForgetRequest(everything, account, friend, photo, group))
        if as_json:
            print_json(deleted)
            return
        print_line(f"Forgot {format_record_counts(deleted.friends, deleted.groups, deleted.photos)}.")
        if friend is not None:
            _report_kept_exclusion(service, account)
        elif photo is None and group is None:
            _report_kept_pause(service, account)


def _report_kept_exclusion(service: Service, account: str | None) -> None:
    from whosees_schema.base import Empty
    from whosees_schema.forgotten import FORGOTTEN

    *_, latest = (entry for entry in service.call(FORGOTTEN, Empty()).forgotten if entry.account == account)
    if latest.excluded:
        print_line(
            "They stay excluded, so only their id is kept. `whosees exclusions --remove ID` erases it."
        )


def _report_kept_pause(service: Service, account: str | None) -> None:
    from whosees_schema.overview import OVERVIEW, OverviewRequest

    overview = service.call(OVERVIEW, OverviewRequest(account))
    if any(entry.paused for entry in overview.accounts):
        print_line(f"Collecting stays paused for {account}, so its id is kept.")
    elif overview.paused:
        print_line("Collecting is paused for every account until you run `whosees resume`.")
