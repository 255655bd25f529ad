"""Options and printing that commands share."""

import re
from typing import TYPE_CHECKING

import click

from whosees.errors import BadInputError, NotFoundError
from whosees.i18n import encode_json

if TYPE_CHECKING:
    from whosees.cli.connection import Service

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON, for scripts.")
account_option = click.option("--account", metavar="ID", help="Which account, if there are several.")

_CONTROL_CHARACTERS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def print_line(text: str = "") -> None:
    """Print `text` with control characters replaced, since names and tags are untrusted input."""
    click.echo(_CONTROL_CHARACTERS.sub("\ufffd", text))


def print_json(message: object) -> None:
    """Print `message` as one line of JSON."""

    click.echo(encode_json(message))


def format_count(count: int, noun: str) -> str:
    """Return `count` followed by the singular or plural of `noun`, such as "1,200 photos"."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def format_record_counts(friends: int, groups: int, photos: int) -> str:
    """Return the three record counts as one phrase."""
    return (
        f"{format_count(friends, 'friend')}, {format_count(groups, 'group')}, {format_count(photos, 'photo')}"
    )


def resolve_account(service: Service, account: str | None) -> str:
    """Return `account` if it is stored or, if it is None, the id of the only stored account."""
    from whosees_schema.base import Empty
    from whosees_schema.daemon import STATUS

    summaries = service.call(STATUS, Empty()).accounts
    if account is None:
        # The guard's account for a site without an adapter has only photos.
        summaries = [
            entry for entry in summaries if entry.friends or not entry.account.endswith("/me")
        ] or summaries
    ids = [summary.account for summary in summaries]
    if not ids:
        raise NotFoundError(
            "no_such_account", "Nothing is stored yet. Visit a site, or run `whosees import`."
        )
    if account in ids or (account is None and len(ids) == 1):
        return account or ids[0]
    if account is None:
        raise BadInputError("which_account", f"Say which account with --account: {', '.join(ids)}.")
    raise NotFoundError("no_such_account", f"There is no account {account}. Stored: {', '.join(ids)}.")
