"""Writes and restores backups as exclusive work, so that suggestions go on meanwhile."""

import shutil
from collections import Counter
from contextlib import ExitStack, closing
from pathlib import Path

from whosees.errors import BadInputError
from whosees.i18n import create_text
from whosees.service.jobs import cancel_jobs
from whosees.service.steps import Steps, run_exclusively
from whosees.store.backup import BackupReader, write_backup
from whosees.store.database import build_unused_copy_path, get_journal_path
from whosees.store.store import Store, lock_store
from whosees.store.transfers import open_temporary_transfer
from whosees.system.home import Home
from whosees_schema.backups import RestoreRequest
from whosees_schema.observation import RecordCounts


def write_backup_file(path: Path, passphrase: str) -> Steps[None]:
    """Write the whole store to the empty file `path`, encrypted under `passphrase`."""
    return run_exclusively(lambda store: write_backup(path, store.iterate_rows(), passphrase))


def restore_backup_file(path: Path, request: RestoreRequest) -> Steps[RecordCounts]:
    """Replace the store's contents by the file `path`, as `request` allows. Return the restored counts."""
    with ExitStack() as exit_stack:

        def validate_backup(store: Store) -> tuple[BackupReader, Counter[str]]:
            rows = exit_stack.enter_context(closing(BackupReader(path, request.passphrase, store.key.secret)))
            # Counting reads the whole file, so damage is found before anything is changed.
            row_counts = Counter(row.kind for row in rows)
            if store.list_account_ids() and not request.replace:
                raise BadInputError("not_empty", create_text("backup_would_replace"))
            store.verify_integrity()
            return rows, row_counts

        def replace_contents(fork: Store) -> None:
            cancel_jobs()
            fork.replace_contents(rows)

        # No write runs between consecutive exclusive steps. A rejected backup costs no fork.
        rows, row_counts = yield from run_exclusively(validate_backup)
        yield from run_exclusively(replace_contents, uses_accounts=True)
    return RecordCounts(row_counts["friend"], row_counts["group"], row_counts["photo"])


def move_unreadable_store(home: Home, backup_path: Path, passphrase: str, store_secret: str | None) -> None:
    """Rename the unreadable store of `home`, if `passphrase` or `store_secret` reads all of `backup_path`."""
    with lock_store(home):
        # SQLite may write to a file that it opens, so it gets a copy.
        with open_temporary_transfer(home) as path:
            shutil.copyfile(backup_path, path)
            with closing(BackupReader(path, passphrase, store_secret)) as rows:
                for _ in rows:
                    pass
        kept_path = build_unused_copy_path(home.store_file, "unreadable")
        # The journal goes first, so that it can never meet a new store.
        if get_journal_path(home.store_file).exists():
            get_journal_path(home.store_file).rename(get_journal_path(kept_path))
        home.store_file.rename(kept_path)
