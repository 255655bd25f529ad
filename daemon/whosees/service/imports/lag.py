"""Ends the lag of suggestions behind a running import, without a refit on the service thread."""

import time
from concurrent.futures import Future
from typing import Never

from whosees.service.steps import Steps, Wait, run_exclusively
from whosees.store.store import Store

# An import that sends no batch for this long counts as abandoned. Chosen by judgement.
BATCH_TIMEOUT_SECONDS = 10


def end_import_lag(store: Store) -> Steps[None]:
    """Fit the models in use on a fork of `store`, which then replaces the accounts and their snapshots.

    Call it before a write that drops a snapshot, after which a suggestion would have to fit from scratch.
    """
    if store.snapshots:
        yield from run_exclusively(lambda _: None, uses_accounts=True)


def expire_import_lag(store: Store) -> Steps[Never]:
    """Call `end_import_lag` whenever `store` has received no batch for BATCH_TIMEOUT_SECONDS."""
    while True:
        remaining_seconds = store.snapshots.updated_at + BATCH_TIMEOUT_SECONDS - time.monotonic()
        if not store.snapshots:
            yield Wait(store.snapshots.next_snapshot)
        elif remaining_seconds > 0:
            yield Wait(Future(), remaining_seconds)
        else:
            yield from end_import_lag(store)
