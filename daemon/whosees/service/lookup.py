"""Looks up the account or record that a request names, and raises NotFoundError if it is not stored."""

from whosees.errors import NotFoundError
from whosees.i18n import create_text
from whosees.store.account import Account
from whosees.store.store import Store
from whosees.store.table import RecordTable
from whosees_schema.observation import Record


def require_account(store: Store, account_id: str) -> Account:
    """Return the stored account `account_id`."""
    if account_id not in store.list_account_ids():
        raise NotFoundError("no_such_account", create_text("request_no_such_account", account=account_id))
    return store.get_account(account_id)


def require_record[R: Record](account: Account, table: RecordTable[R], id_or_alias: str) -> R:
    """Return the record `id_or_alias` from `table`, one of the tables of `account`."""
    if (record := table.get(id_or_alias)) is None:
        message = create_text(f"request_no_such_{table.kind}", account=account.id, id=id_or_alias)
        raise NotFoundError(f"no_such_{table.kind}", message)
    return record
