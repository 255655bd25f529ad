from typing import TYPE_CHECKING

import click

from whosees.cli.output import format_count, json_option, print_json, print_line

if TYPE_CHECKING:
    from whosees_schema.overview import AccountOverview

_REACH_LABELS = {
    "public": "public",
    "friends": "for all friends",
    "some": "for some",
    "me": "for you alone",
    "unknown": "with an unknown audience",
}


@click.command("overview")
@json_option
def command(as_json: bool) -> None:
    """Show what has been learned of each account, and how often you took its suggestions.

    Example: whosees overview
    """
    from whosees.cli.connection import connect_service
    from whosees_schema.overview import OVERVIEW, OverviewRequest

    with connect_service() as service:
        overview = service.call(OVERVIEW, OverviewRequest())
    if as_json:
        print_json(overview)
        return
    if overview.paused:
        print_line("Collecting is paused. `whosees resume` starts it again.")
    for account in overview.accounts:
        _print_account(account)
    if not overview.accounts:
        print_line("Nothing is stored yet.")


def _print_account(account: AccountOverview) -> None:
    print_line(account.account + " (paused)" * account.paused)
    print_line(f"  {format_count(account.friends, 'friend')}, {account.unsorted:,} unsorted")
    if account.groups:
        print_line("  Groups: " + ", ".join(f"{group.name} ({group.size:,})" for group in account.groups))
    counts = {str(reach): count for reach, count in account.photos.items()}
    parts = [f"{counts[reach]:,} {label}" for reach, label in _REACH_LABELS.items() if reach in counts]
    print_line(f"  {format_count(sum(counts.values()), 'photo')}{': ' * bool(parts)}{', '.join(parts)}")
    if account.plans:
        print_line(f"  {format_count(account.plans, 'plan')} pending")
    for kind, decisions in account.tallies.items():
        total = decisions.taken + decisions.changed + decisions.dismissed
        print_line(f"  Suggested {kind}: {decisions.taken:,} of {total:,} taken")
