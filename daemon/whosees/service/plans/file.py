"""The pending plans as a CSV file."""

import csv
import io
import re
from collections.abc import Iterable

from whosees.service.plans.planning import list_pending_plans
from whosees.store.account import Account
from whosees_schema.groups import FriendReference
from whosees_schema.plans import PlansFile

_ADDRESS_PATTERN = re.compile(r"\w[\w.-]*@[\w.:-]+")
# A spreadsheet may also start a cell after a semicolon, a tab or a line break, whatever the quotes say.
_FORMULA_START_PATTERN = re.compile(r"""(?:^|(?<=[;\t\r\n]))(?=[ "]*[=+\-@＝＋－＠])""")


def build_plans_file(account: Account) -> PlansFile:
    """Return the pending plans of `account`: in Mastodon's list import format there, else as a checklist."""
    pending = list_pending_plans(account)
    if account.metadata.site == "mastodon":
        rows = [
            [group.name, address]
            for group in pending.groups
            # Mastodon would take an escaped name for a new list.
            if not _FORMULA_START_PATTERN.search(group.name)
            for friend in group.join
            if (address := _get_followed_address(account, friend))
        ]
        return PlansFile("lists.csv", _format_csv(rows), True, pending.count - len(rows))
    rows = [
        [group.name, change, account.friends[friend.id].name or friend.id, friend.id]
        for group in pending.groups
        for change, friends in (("join", group.join), ("leave", group.leave))
        for friend in friends
    ]
    return PlansFile("plans.csv", _format_csv([["group", "change", "friend", "id"], *rows]), False, 0)


def _get_followed_address(account: Account, friend: FriendReference) -> str | None:
    """Mastodon follows whoever is in an imported list, so a mere follower is left out."""
    relation = (account.friends[friend.id].attributes or {}).get("relation", ["following"])
    addresses = filter(_ADDRESS_PATTERN.fullmatch, (friend.id, *friend.aliases))
    return next(addresses, None) if "following" in relation else None


def _format_csv(rows: Iterable[list[str]]) -> str:
    text = io.StringIO()
    csv.writer(text).writerows([_FORMULA_START_PATTERN.sub("'", cell) for cell in row] for row in rows)
    return text.getvalue()
