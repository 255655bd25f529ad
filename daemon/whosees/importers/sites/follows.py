"""Reads the CSV files of follows and lists of Mastodon, Misskey and Friendica."""

import re

from whosees.errors import BadInputError
from whosees.i18n import create_text
from whosees.importers.csv_table import CsvTable, normalize_column_name
from whosees.importers.site_reader import SiteReader
from whosees.importers.text import get_address_host, normalize_address

_ADDRESS = re.compile(r"@?[^\s@,;|]+@[^\s@,;|]+|https?://[^\s,;|]+")
_LOCAL_NAME = re.compile(r"@?[\w.-]+")
_WHOLE_DOMAIN = re.compile(r"\.[^.]{2,}$")
_MISSKEY_FLAG = re.compile("withreplies=(true|false)", re.IGNORECASE)
_FLAG = re.compile("(withreplies=)?(true|false)", re.IGNORECASE)
# No social server runs under these names, so such an address is for e-mail.
_MAIL_ADDRESS = re.compile(
    r"@(gmail|googlemail|outlook|hotmail|live|yahoo|icloud|aol|gmx|web|proton|protonmail|qq|yandex)\.[a-z.]{2,6}$",
    re.IGNORECASE,
)
_NO_ADDRESS = create_text("skip_no_address")


def is_header(row: list[str]) -> bool:
    """Return whether `row` is the header of a file of follows."""
    return "accountaddress" in map(normalize_column_name, row)


def is_mutes_header(row: list[str]) -> bool:
    """Return whether `row` is the header of a file of muted accounts."""
    return "hidenotifications" in map(normalize_column_name, row)


def is_bare_follow(row: list[str]) -> bool:
    """Return whether `row` is a follow. It identifies old files and those whose header was deleted."""
    first, *flags = filter(None, row)
    return bool(_ADDRESS.fullmatch(first)) and all(map(_FLAG.fullmatch, flags[:1]))


def is_list_row(row: list[str]) -> bool:
    """Return whether `row` consists of a list title and a member's address."""
    return _parse_list_row(row) is not None


def is_mailing_list(table: CsvTable) -> bool:
    """Return whether `table` holds e-mail addresses or passwords. Its rows can have the same format."""
    return any(re.search("mail|passw", cell, re.IGNORECASE) for row in table.preamble for cell in row) or any(
        _MAIL_ADDRESS.search(cell) for row in table.rows for cell in row
    )


def has_follow_flags(table: CsvTable) -> bool:
    """Return whether the first row of `table` has a flag, which a plain list of addresses lacks."""
    return any(map(_FLAG.fullmatch, table.rows[0]))


def has_misskey_flags(table: CsvTable) -> bool:
    """Return whether the first row of `table` has the flag that only Misskey writes."""
    return any(map(_MISSKEY_FLAG.fullmatch, table.rows[0]))


def has_repeated_title(table: CsvTable) -> bool:
    """Return whether a title repeats in `table`, which distinguishes lists from name-address pairs."""
    titles = [entry[0] for entry in map(_parse_list_row, table.rows) if entry]
    return len(set(titles)) < len(titles)


def _parse_list_row(row: list[str]) -> tuple[str, str] | None:
    match [cell for cell in row if cell and not _MISSKEY_FLAG.fullmatch(cell)]:
        case [title, member, *_] if _ADDRESS.fullmatch(member) and "://" not in member:
            return title, member
        case [member, title] if _ADDRESS.fullmatch(member) and "://" not in member:
            return title, member
    return None


def read_follows(reader: SiteReader, name: str, table: CsvTable) -> None:
    """Add the follows in `table` to `reader`. Raises BadInputError if the file `name` is truncated."""
    first, *rest = table.rows
    if is_header(first):
        column, rows = list(map(normalize_column_name, first)).index("accountaddress"), rest
        if table.ends_mid_line and rows and len(rows[-1]) < min(len(first), column + 2):
            raise _create_truncation_error(name)
        if rows and len(first) == column + 1:
            rows = _list_whole_rows(reader, name, table)[1:]
    else:
        column, rows = first.index(next(filter(None, first))), _list_whole_rows(reader, name, table)
    for row in rows:
        cell = row[column] if column < len(row) else ""
        if _ADDRESS.fullmatch(cell) or _LOCAL_NAME.fullmatch(cell):
            _add_follow(reader, cell)
        elif not is_header(row):
            reader.skip_counts.not_understood[_NO_ADDRESS] += 1


def read_lists(reader: SiteReader, name: str, table: CsvTable) -> None:
    """Add the lists in `table` to `reader`. Raises BadInputError if the file `name` is truncated."""
    for row in _list_whole_rows(reader, name, table):
        if entry := _parse_list_row(row):
            title, member = entry
            reader.add_named_group(title, [_add_follow(reader, member)])
        else:
            reader.skip_counts.not_understood[_NO_ADDRESS] += 1


def _add_follow(reader: SiteReader, cell: str) -> str:
    person = normalize_address(cell)
    reader.add_friend(person, relation=["following"], server=[get_address_host(person)])
    return person


def _list_whole_rows(reader: SiteReader, name: str, table: CsvTable) -> list[list[str]]:
    """Return the rows of `table`. A site ends every line, so a last row without a line end is doubtful.

    It is refused without a full domain, and left out if its domain is the start of another row's.
    """
    *rows, last_row = table.rows
    if not table.ends_mid_line or any(map(_FLAG.fullmatch, last_row)):
        return table.rows
    last_host = next(
        (get_address_host(cell.lower().lstrip("@")) for cell in last_row if _ADDRESS.fullmatch(cell)), ""
    )
    if not _WHOLE_DOMAIN.search(last_host):
        raise _create_truncation_error(name)
    hosts = {
        get_address_host(cell.lower().lstrip("@")) for row in rows for cell in row if _ADDRESS.fullmatch(cell)
    }
    if last_host in hosts:
        return table.rows
    if any(host.startswith(last_host) for host in hosts):
        reader.skip_counts.notes.append(create_text("export_last_row_dropped", name=name, host=last_host))
        return rows
    reader.skip_counts.notes.append(create_text("export_last_row_suspect", name=name, host=last_host))
    return table.rows


def _create_truncation_error(name: str) -> BadInputError:
    return BadInputError("cut_off", create_text("export_follows_cut_off", name=name))
