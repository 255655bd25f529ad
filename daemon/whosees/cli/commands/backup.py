from pathlib import Path
from typing import TextIO

import click

from whosees.cli.output import json_option, print_json, print_line
from whosees.cli.passphrase import passphrase_option, read_passphrase
from whosees.errors import BadInputError


@click.command("backup")
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
@passphrase_option
@click.option("--force", is_flag=True, help="Overwrite FILE if it exists.")
@json_option
def command(file: Path, passphrase_file: TextIO | None, force: bool, as_json: bool) -> None:
    """Save everything to one file, encrypted under a passphrase.

    \b
    Without the passphrase, nobody can read it. For example:
      whosees backup ~/whosees.backup
      pass show whosees | whosees backup --force --passphrase-file - ~/whosees.backup
    """
    from whosees.cli.connection import connect_service
    from whosees.cli.transfers import download_backup, reject_live_store

    reject_live_store(file)
    if file.exists() and not (force and file.is_file()):
        raise BadInputError(
            "exists", f"{file} exists. Choose another name or, for a plain file, use --force."
        )
    if not file.parent.is_dir():
        raise BadInputError("no_such_folder", f"There is no folder {file.parent}.")
    passphrase = read_passphrase(passphrase_file, twice=True)
    with connect_service() as service:
        download_backup(service, file, passphrase)
    byte_count = file.stat().st_size
    if as_json:
        print_json({"file": str(file), "bytes": byte_count})
    else:
        print_line(
            f"Saved {file} ({byte_count / 1000:,.0f} kB). `whosees restore` reads it, on any computer."
        )
