"""Handlers of the routes about forgetting."""

from whosees.identity.tombstones import remove_tombstone
from whosees.service.forgetting import delete_and_purge
from whosees.service.imports.active import cancel_imports
from whosees.service.imports.lag import end_import_lag
from whosees.service.steps import Steps, run_exclusively
from whosees.store.store import Store
from whosees_schema.base import Empty
from whosees_schema.forgotten import AllowAgainRequest, ForgottenFriend, ForgottenFriendsResponse
from whosees_schema.observation import ForgetRequest, RecordCounts
from whosees_schema.settings import Settings


def forget_records(_: Store, request: ForgetRequest) -> Steps[RecordCounts]:
    """Erase what `request` names, cancel all jobs and uploaded imports, and return the erased counts."""
    counts = yield from run_exclusively(lambda fork: delete_and_purge(fork, request), uses_accounts=True)
    cancel_imports()
    return counts


def list_forgotten_friends(store: Store, _: Empty) -> ForgottenFriendsResponse:
    """Return the tombstones of every account."""
    return ForgottenFriendsResponse(
        [
            ForgottenFriend(id_, tombstone.digests[0], tombstone.at, tombstone.excluded_id is not None)
            for id_ in store.list_account_ids()
            for tombstone in (store.read_metadata(id_).settings or Settings()).forgotten or ()
        ]
    )


def allow_friend_again(store: Store, request: AllowAgainRequest) -> Steps[Empty]:
    """Remove the tombstone of `request.friend`, so that they can be collected again."""
    yield from end_import_lag(store)
    store.update_account(request.account, lambda account: remove_tombstone(account, request.friend))
    return Empty()
