"""Parses CSV as written by a site or re-saved by a spreadsheet program."""

import csv
import io
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice

from whosees.errors import BadInputError
from whosees.i18n import create_text

SEPARATORS = ",;\t|"
# The number of leading rows that are searched for the table, to skip a title or a `sep=` line. Chosen by
# judgement.
MAX_PREAMBLE_ROWS = 20


@dataclass(frozen=True)
class CsvTable:
    """`rows` start at the first recognized row; `preamble` precedes it. Cells are stripped, and empty rows
    omitted. `ends_mid_line`: the file has no final line terminator.
    """

    preamble: list[list[str]]
    rows: list[list[str]]
    ends_mid_line: bool


def find_table(name: str, text: str, is_first_row: Callable[[list[str]], bool]) -> CsvTable | None:
    """Return the table in `text` that starts at a row matching `is_first_row`, or None.

    The separator with the earliest match is used. Raises BadInputError, naming the file `name`, on invalid
    CSV.
    """
    start_indices = {}
    for separator in SEPARATORS:
        try:
            leading_rows = enumerate(islice(_iter_rows(text[:100_000], separator), MAX_PREAMBLE_ROWS))
            start_indices[separator] = next(index for index, row in leading_rows if is_first_row(row))
        except StopIteration, csv.Error:
            continue
    if not start_indices:
        return None
    separator = min(start_indices, key=start_indices.__getitem__)
    try:
        # An unclosed quote consumes the rest of the file, including the sentinel row appended here.
        *rows, sentinel_row = _iter_rows(f"{text}\nend", separator)
    except csv.Error:
        raise BadInputError("invalid", create_text("export_huge_cell", name=name)) from None
    if sentinel_row != ["end"]:
        raise BadInputError("cut_off", create_text("export_open_quote", name=name))
    start = start_indices[separator]
    return CsvTable(rows[:start], rows[start:], not text.endswith(("\n", "\r")))


def normalize_column_name(title: str) -> str:
    """Return `title` in lower-case alphanumerics, so that `E-mail 1 - Value` equals `e-mail_1_value`."""
    return "".join(filter(str.isalnum, title.lower()))


def _iter_rows(text: str, separator: str) -> Iterator[list[str]]:
    for row in csv.reader(io.StringIO(text, newline=None), delimiter=separator, skipinitialspace=True):
        if any(cells := [cell.strip() for cell in row]):
            yield cells
