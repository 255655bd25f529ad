"""The journal's rows. One row has the entries of every import that concerned one record, oldest first."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import msgspec
from msgspec import Struct

from whosees.identity.references import IdMapper
from whosees.store.account import Account
from whosees.store.database import JOURNAL_KIND, Row
from whosees.store.merge import merge_friend, merge_group, merge_photo
from whosees.store.table import RecordTable
from whosees_schema.observation import Friend, Group, Photo, Record

if TYPE_CHECKING:
    from whosees.store.store import Store


class JournalEntry[R](Struct, omit_defaults=True):
    """The record `after` the import `import_id`, and `before` it with what was observed since.

    None stands for no record. `imported` is the export's own version, if a record was stored already.
    """

    import_id: str
    before: R | None = None
    after: R | None = None
    imported: R | None = None

    def map_records(self, function: Callable[[R], R]) -> None:
        """Replace each of the three records by the result of `function`."""
        self.before, self.after, self.imported = (
            record and function(record) for record in (self.before, self.after, self.imported)
        )


@dataclass(frozen=True)
class RecordKind[R: Record]:
    """`name` is the attribute of an account and of an observation that holds the records."""

    name: str
    record_type: type[R]
    merge: Callable[[R, R], R]
    map_ids: Callable[[IdMapper, R], R]

    def get_table(self, account: Account) -> RecordTable[R]:
        """Return the table of this kind in `account`."""
        table: RecordTable[R] = getattr(account, self.name)
        return table

    def merge_into(self, record: R | None, observed: R) -> R:
        """Return `record` updated by `observed`, with the identifiers of both."""
        old = record or self.record_type(observed.id)
        identifiers = dict.fromkeys([*old.aliases, observed.id, *observed.aliases])
        return msgspec.structs.replace(
            self.merge(old, observed), id=old.id, aliases=[alias for alias in identifiers if alias != old.id]
        )


RECORD_KINDS: tuple[RecordKind[Any], ...] = (
    RecordKind("friends", Friend, merge_friend, IdMapper.map_friend),
    RecordKind("groups", Group, merge_group, IdMapper.map_group),
    RecordKind("photos", Photo, merge_photo, IdMapper.map_photo),
)

type Entries = list[JournalEntry[Any]]


class Journal:
    """Reads the journal of `account_id` from `store` on demand. Changed entries become `list_rows`."""

    def __init__(self, store: Store, account_id: str) -> None:
        self._store, self._account_id = store, account_id
        self._entries: dict[tuple[RecordKind[Any], str], Entries] = {}
        self._stored_bodies: dict[str, bytes | None] = {}

    def get_entries(self, kind: RecordKind[Any], record_id: str) -> Entries:
        """Return the mutable entries under `record_id`, the record's id at the time of those imports."""
        if (kind, record_id) not in self._entries:
            key = f"{kind.name} {record_id}"
            self._decode_row(kind, record_id, self._store.read_journal_row(self._account_id, key))
        return self._entries[kind, record_id]

    def find_entries(self, kind: RecordKind[Any], record: Record) -> Entries:
        """Return the entries under any identifier of `record`."""
        return [entry for id_ in (record.id, *record.aliases) for entry in self.get_entries(kind, id_)]

    def iterate_entries(self, kind: RecordKind[Any]) -> Iterator[tuple[str, Entries]]:
        """Yield the record id and the mutable entries of each row of `kind`."""
        for key, body in self._store.read_journal_rows(self._account_id).items():
            name, _, record_id = key.partition(" ")
            if name == kind.name:
                if (kind, record_id) not in self._entries:
                    self._decode_row(kind, record_id, body)
                yield record_id, self._entries[kind, record_id]

    def list_rows(self) -> list[Row]:
        """Return the rows that differ from the stored ones."""
        rows = (
            Row(JOURNAL_KIND, f"{kind.name} {record_id}", msgspec.json.encode(entries) if entries else None)
            for (kind, record_id), entries in self._entries.items()
        )
        return [row for row in rows if row.body != self._stored_bodies[row.id]]

    def _decode_row(self, kind: RecordKind[Any], record_id: str, body: bytes | None) -> None:
        entries_type: Any = list[JournalEntry[kind.record_type]]  # type: ignore[name-defined]
        self._stored_bodies[f"{kind.name} {record_id}"] = body
        self._entries[kind, record_id] = msgspec.json.decode(body, type=entries_type) if body else []
