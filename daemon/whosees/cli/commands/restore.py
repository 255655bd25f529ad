import re
from pathlib import Path
from typing import TextIO

import click

from whosees.cli.output import format_record_counts, json_option, print_json, print_line
from whosees.cli.passphrase import passphrase_option, read_passphrase
from whosees.errors import UnavailableError

_KEPT_STORE_NAME = re.compile(r"whosees\.db\.(before-restore|unreadable|format)[-\d]*")


@click.command("restore")
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@passphrase_option
@click.option("--replace", is_flag=True, help="Replace what is stored now, even if it cannot be read.")
@json_option
def command(file: Path, passphrase_file: TextIO | None, replace: bool, as_json: bool) -> None:
    """Bring back what `whosees backup` saved.

    \b
    A store that it replaces is kept beside the new one, until you next forget something.
    FILE may be such a kept store, which needs no passphrase. For example:
      whosees restore ~/whosees.backup
    """
    from whosees.cli.connection import connect_service
    from whosees.cli.transfers import reject_live_store, restore_backup
    from whosees.desktop.daemon_process import stop_daemon
    from whosees.service.backups import move_unreadable_store
    from whosees.system.home import Home
    from whosees.system.key import load_store_key

    reject_live_store(file)
    is_kept_store = _KEPT_STORE_NAME.fullmatch(file.name) and passphrase_file is None
    passphrase = "" if is_kept_store else read_passphrase(passphrase_file)
    try:
        with connect_service() as service:
            restored = restore_backup(service, file, passphrase, replace)
    except UnavailableError as error:
        if not replace or error.code not in ("store_damaged", "key_missing"):
            raise
        home = Home.from_environment()
        stop_daemon(home)
        move_unreadable_store(
            home, file, passphrase, None if error.code == "key_missing" else load_store_key(home).secret
        )
        with connect_service() as service:
            restored = restore_backup(service, file, passphrase, replace)
    if as_json:
        print_json(restored)
    else:
        print_line(f"Restored {format_record_counts(restored.friends, restored.groups, restored.photos)}.")
