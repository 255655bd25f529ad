"""One account's records of one kind, in memory."""

from collections.abc import Iterable, Iterator

import msgspec
from msgspec.structs import replace

from whosees.store.aliases import is_same_entity
from whosees.store.database import Row
from whosees_schema.observation import Record

# The revision that a consumer passes before its first read.
INITIAL_REVISION = -1


class RecordTable[R: Record]:
    """Records by id, in insertion order. `revision` increases with every change.

    Records are replaced, never mutated, so callers may retain them.
    """

    def __init__(self, kind: str, records: Iterable[R]) -> None:
        self.kind = kind
        self._records = {record.id: record for record in records}
        self._ids_by_alias = {alias: record.id for record in self for alias in record.aliases}
        self.revision = 0
        self._revisions_by_id: dict[str, int] = {}
        # An ordered set, by first change, so that new rows are inserted in the order of `_records`.
        self._unsaved_ids: dict[str, None] = {}
        self._saved_records: dict[str, R] = {}  # the stored versions of the unsaved records

    def __len__(self) -> int:
        return len(self._records)

    def __iter__(self) -> Iterator[R]:
        return iter(self._records.values())

    def __getitem__(self, id_: str) -> R:
        return self._records[id_]

    def resolve_id(self, identifier: str) -> str:
        """Return the id of the record with the alias `identifier`, or else `identifier` itself."""
        return self._ids_by_alias.get(identifier, identifier)

    def get(self, identifier: str) -> R | None:
        """Return the record with the id or alias `identifier`, or None."""
        return self._records.get(self._ids_by_alias.get(identifier, identifier))

    def find_matches(self, observed: R) -> list[R]:
        """Return the stored records of the same entity as `observed`."""
        return self.partition_candidates(observed)[0]

    def partition_candidates(self, observed: R) -> tuple[list[R], list[R]]:
        """Split the stored records that share an identifier with `observed` into (same entity, others)."""
        candidates = (self.get(identifier) for identifier in (observed.id, *observed.aliases))
        matches: list[R] = []
        conflicts: list[R] = []
        for record in {record.id: record for record in candidates if record is not None}.values():
            if is_same_entity(record, observed):
                matches.append(record)
                # The remaining candidates must be consistent with this record's identifiers too.
                observed = replace(observed, aliases=[*observed.aliases, record.id, *record.aliases])
            else:
                conflicts.append(record)
        return matches, conflicts

    def put(self, record: R) -> None:
        """Insert `record`, or replace the one with its id. An equal record does not change `revision`."""
        if self._records.get(record.id) != record:
            self._retain_saved_record(record.id)
            for alias in self._records.get(record.id, record).aliases:
                self._ids_by_alias.pop(alias, None)
            self._records[record.id] = record
            self._ids_by_alias.update(dict.fromkeys(record.aliases, record.id))
            self._mark_changed(record.id)

    def remove(self, id_: str) -> None:
        """Remove the record `id_` and its aliases. Raises KeyError if it is absent."""
        self._retain_saved_record(id_)
        for alias in self._records.pop(id_).aliases:
            del self._ids_by_alias[alias]
        self._mark_changed(id_)
        # An id can be personal data, such as an address, so it must not outlive its record.
        del self._revisions_by_id[id_]

    def list_changed_ids(self, revision: int) -> list[str]:
        """Return the ids of the records that were put after `revision`, oldest change first."""
        ids = []
        for id_, record_revision in reversed(self._revisions_by_id.items()):
            if record_revision <= revision:
                break
            ids.append(id_)
        return ids[::-1]

    def list_changed_records(self, revision: int) -> list[R]:
        """Return the records that were put after `revision`; all of them for `INITIAL_REVISION`."""
        if revision == INITIAL_REVISION:
            return list(self)
        return [self._records[id_] for id_ in self.list_changed_ids(revision)]

    def list_replaced_records(self) -> list[R]:
        """Return the saved versions of the records that were replaced or removed since `pop_unsaved_rows`."""
        return list(self._saved_records.values())

    def list_unsaved_ids(self) -> list[str]:
        """Return the ids of the records that were put or removed since `pop_unsaved_rows`."""
        return list(self._unsaved_ids)

    def pop_unsaved_rows(self) -> list[Row]:
        """Return a row for every record that was put or removed since the previous call."""
        unsaved_ids, self._unsaved_ids, self._saved_records = self._unsaved_ids, {}, {}
        return [Row(self.kind, id_, _encode_record(self._records.get(id_))) for id_ in unsaved_ids]

    def _retain_saved_record(self, id_: str) -> None:
        if id_ in self._records and id_ not in self._unsaved_ids:
            self._saved_records[id_] = self._records[id_]

    def _mark_changed(self, id_: str) -> None:
        self.revision += 1
        self._revisions_by_id.pop(id_, None)
        self._revisions_by_id[id_] = self.revision
        self._unsaved_ids[id_] = None


def _encode_record(record: Record | None) -> bytes | None:
    return None if record is None else msgspec.json.encode(record)
