import click

from whosees.cli.output import json_option, print_json, print_line, resolve_account

only_option = click.option("--account", metavar="ID", help="Only this account.")


@click.command("pause")
@only_option
@json_option
def command(account: str | None, as_json: bool) -> None:
    """Stop learning from the pages that you open. Suggestions and imports still work.

    Example: whosees pause
    """
    set_paused(True, account, as_json)


def set_paused(paused: bool, account: str | None, as_json: bool) -> None:
    """Pause or resume collection for `account` (None: every account), and print the resulting state."""
    from whosees.cli.connection import connect_service
    from whosees_schema.observation import OBSERVE, Observation
    from whosees_schema.overview import OVERVIEW, OverviewRequest
    from whosees_schema.settings import GLOBAL_SETTINGS_ACCOUNT, Settings

    with connect_service() as service:
        id_ = resolve_account(service, account) if account else GLOBAL_SETTINGS_ACCOUNT
        service.call(OBSERVE, Observation(id_, settings=Settings(paused=paused)))
        overview = service.call(OVERVIEW, OverviewRequest())
    accounts = [entry.account for entry in overview.accounts if entry.paused]
    if as_json:
        print_json({"paused": overview.paused, "accounts": accounts})
    elif overview.paused or accounts:
        print_line(f"Collecting is paused for {'every account' if overview.paused else ', '.join(accounts)}.")
    else:
        print_line("Collecting is on.")
