"""One account's friends by their keys."""

from collections import Counter
from collections.abc import Hashable, Iterable

from whosees.identity.links.keys import PersonKeys, extract_person_keys
from whosees.store.account import Account
from whosees.store.table import INITIAL_REVISION


class PersonIndex:
    """Updated incrementally. `revision` increases only when a key changes."""

    def __init__(self, account: Account) -> None:
        self._friends, self._friends_revision = account.friends, INITIAL_REVISION
        self.revision = self.named_count = 0
        self.keys_by_id: dict[str, PersonKeys] = {}
        self.ids_by_address: dict[str, set[str]] = {}
        self.ids_by_claim: dict[str, set[str]] = {}
        self.ids_by_name: dict[tuple[str, ...], set[str]] = {}
        self.token_counts = Counter[str]()

    def apply_changes(self) -> None:
        """Read the friends that changed since the last call."""
        for friend in self._friends.list_changed_records(self._friends_revision):
            old, new = self.keys_by_id.get(friend.id), extract_person_keys(friend)
            if old != new:
                self._replace_keys(friend.id, old or PersonKeys(), new)
        self._friends_revision = self._friends.revision

    def _replace_keys(self, id_: str, old: PersonKeys, new: PersonKeys) -> None:
        _move_id(self.ids_by_address, id_, old.addresses, new.addresses)
        _move_id(self.ids_by_claim, id_, old.claims, new.claims)
        _move_id(self.ids_by_name, id_, filter(None, [old.name]), filter(None, [new.name]))
        self.token_counts.subtract(set(old.name))
        self.token_counts.update(set(new.name))
        self.named_count += bool(new.name) - bool(old.name)
        self.keys_by_id[id_] = new
        self.revision += 1


def get_person_index(account: Account) -> PersonIndex:
    """Return the cached index of `account`, updated to its current friends."""
    index = account.cache.get_or_create(PersonIndex, account)
    index.apply_changes()
    return index


def _move_id[Key: Hashable](
    ids_by_key: dict[Key, set[str]], id_: str, old_keys: Iterable[Key], new_keys: Iterable[Key]
) -> None:
    for key in old_keys:
        ids_by_key[key].remove(id_)
        if not ids_by_key[key]:
            del ids_by_key[key]
    for key in new_keys:
        ids_by_key.setdefault(key, set()).add(id_)
