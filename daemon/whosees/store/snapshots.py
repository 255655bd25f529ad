"""The accounts as they were before a running import. Suggestions read them, so that they need no refit."""

import time
from concurrent.futures import Future

from whosees.store.account import Account


class AccountSnapshots:
    """Snapshots by account id, in memory only. `updated_at` is the `time.monotonic()` of the last batch."""

    def __init__(self) -> None:
        self.accounts: dict[str, Account] = {}
        self.updated_at = 0.0
        self.next_snapshot: Future[None] = Future()  # done, and replaced, whenever a snapshot is added

    def __bool__(self) -> bool:
        return bool(self.accounts)

    def retain_account(self, account: Account) -> Account:
        """Keep `account` with its fitted models, unless its id has a snapshot. Return the one to write to."""
        self.updated_at = time.monotonic()
        if account.id in self.accounts:
            return account
        self.accounts[account.id] = account
        future, self.next_snapshot = self.next_snapshot, Future()
        future.set_result(None)
        return account.copy()

    def drop_account(self, account_id: str) -> None:
        """Drop the snapshot of `account_id`, if there is one."""
        if account := self.accounts.pop(account_id, None):
            # The cache refers back to its account, so both would stay until a full garbage collection.
            account.cache.invalidate()

    def clear(self) -> None:
        """Drop every snapshot."""
        for account_id in list(self.accounts):
            self.drop_account(account_id)
