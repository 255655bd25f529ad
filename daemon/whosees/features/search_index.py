"""The normalized text of each record, for substring search, and the concepts in each photo's image."""

from collections.abc import Iterable

from whosees.features.image_features import NO_CONCEPT, extract_image_features
from whosees.store.table import INITIAL_REVISION, RecordTable
from whosees.text.normalization import normalize_text
from whosees_schema.observation import Friend, Group, Photo, Record

# Records indexed by one call, which bounds how long it keeps the service thread. Chosen by judgement.
INDEX_BATCH_SIZE = 500


class SearchIndex[R: Record]:
    """`texts` maps the id of each record of `table` to its text, once `index_batch` has returned True.

    `concepts` maps the id of each photo with an embedding to indices into `load_concepts()`.
    """

    def __init__(self, table: RecordTable[R]) -> None:
        self._table, self._revision = table, INITIAL_REVISION
        self._pending_records: list[R] = []
        self.texts: dict[str, str] = {}
        self.concepts: dict[str, tuple[int, ...]] = {}

    def index_batch(self) -> bool:
        """Index up to INDEX_BATCH_SIZE changed records, and return whether none is left."""
        self._pending_records += self._table.list_changed_records(self._revision)
        self._revision = self._table.revision
        embeddings: dict[str, bytes] = {}
        for _ in range(min(INDEX_BATCH_SIZE, len(self._pending_records))):
            record = self._table[self._pending_records.pop().id]
            self.texts[record.id] = normalize_text(" ".join(filter(None, _list_texts(record))))
            self.concepts.pop(record.id, None)
            if isinstance(record, Photo) and record.embedding:
                embeddings[record.id] = record.embedding
        concepts = extract_image_features(list(embeddings.values())).concepts
        for id_, row in zip(embeddings, concepts.tolist(), strict=True):
            self.concepts[id_] = tuple(index for index in row if index != NO_CONCEPT)
        return not self._pending_records


def _list_texts(record: Record) -> Iterable[str | None]:
    match record:
        case Friend():
            values = (value for values in (record.attributes or {}).values() for value in values)
            return record.name or record.id, record.bio, *(record.comments or ()), *values
        case Photo():
            tags = *(record.tags or ()), *(record.keywords or ())
            return record.text, record.alt, record.album, record.file_name, *tags
        case Group():
            return [record.name or record.id]
    return ()
