from typing import Literal

import click

from whosees.cli.group_formatting import limit_option
from whosees.cli.output import account_option, json_option, print_json, print_line, resolve_account
from whosees.cli.queries import poll_until_ready

type Kind = Literal["friends", "groups", "photos"]
_KINDS: tuple[Kind, ...] = ("friends", "groups", "photos")
MAX_LISTED_VALUES = 8


@click.command("search")
@click.argument("words", nargs=-1)
@click.option("--kind", type=click.Choice(_KINDS), help="Search only these.")
@account_option
@limit_option
@json_option
def command(
    words: tuple[str, ...], kind: Kind | None, account: str | None, limit: int, as_json: bool
) -> None:
    """Find the friends, groups and photos that hold all the WORDS. Without any, list them.

    Example: whosees search --kind photos beach
    """
    from whosees.cli.connection import connect_service
    from whosees_schema.overview import SEARCH, SearchRequest

    with connect_service() as service:
        account = resolve_account(service, account)
        results = {
            record_kind: poll_until_ready(
                service, SEARCH, SearchRequest(account, record_kind, " ".join(words), limit=limit)
            )
            for record_kind in ([kind] if kind else _KINDS)
        }
    if as_json:
        print_json(results)
        return
    for record_kind, result in results.items():
        print_line(f"{record_kind.title()}: {result.total:,}")
        for entry in result.entries:
            print_line(f"  {entry.title} [{entry.id}] {', '.join(entry.marks)}".rstrip())
            for name, values in [*entry.facts.items(), *entry.attributes.items()]:
                unlisted_count = len(values) - MAX_LISTED_VALUES
                suffix = f" and {unlisted_count:,} more" if unlisted_count > 0 else ""
                print_line(f"    {name}: {', '.join(values[:MAX_LISTED_VALUES])}{suffix}")
