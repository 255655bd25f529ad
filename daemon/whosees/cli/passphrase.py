"""Reads a backup's passphrase. It is never an argument, since other users can list process arguments."""

import sys
from typing import TextIO

import click

from whosees.errors import BadInputError

passphrase_option = click.option(
    "--passphrase-file",
    type=click.File(encoding="utf-8-sig"),
    help="Take the passphrase from this file's first line (- for standard input).",
)


def read_passphrase(file: TextIO | None, *, twice: bool = False) -> str:
    """Return the first line of `file` or standard input. A terminal is prompted, `twice` if asked."""
    from whosees_schema.base import MAX_NAME_CHARS

    if file is None and sys.stdin.isatty():
        passphrase: str = click.prompt("Passphrase", hide_input=True, confirmation_prompt=twice, err=True)
    else:
        passphrase = (file or sys.stdin).readline().rstrip("\r\n")
    if not 0 < len(passphrase) <= MAX_NAME_CHARS:
        raise BadInputError("invalid", f"Give a passphrase, of at most {MAX_NAME_CHARS:,} characters.")
    return passphrase
