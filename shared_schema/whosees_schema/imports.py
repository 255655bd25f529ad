"""Importing a site's export."""

from datetime import datetime
from typing import Annotated, Literal

from msgspec import Meta

from .base import Empty, Id, Many, Message, Name, PartialMessage, Route
from .observation import Friend, Observation, RecordCounts


class ImportBatchRequest(PartialMessage):
    """Part of an export. It only fills unknown fields, unless it is `newer` than the stored records.

    `claims`: also move the site's unclaimed export, which has no account id, into this account.
    `may_lag`: suggestions need not reflect it until `/v1/import/end`, or until batches stop arriving.
    `import_id`: the same for all batches of one import, which `/v1/import/undo` can then take back.
    """

    observation: Observation
    newer: bool = False
    claims: bool = False
    may_lag: bool = False
    import_id: Id | None = None


class ImportBatchResponse(Message):
    """`kept` counts the conflicting records, for which the stored values were retained."""

    changed: RecordCounts
    kept: int


class ImportedGroup(Message):
    name: str
    members: int


class ImportedAccount(Message):
    account: str
    site: str | None
    read: RecordCounts
    changed: RecordCounts
    kept: int
    groups: list[ImportedGroup]


class ImportReport(Message):
    """`skipped` and `not_understood` are counts by reason. The reasons and `notes` are display text.

    `image_count`: the image files that were passed on for analysis.
    `import_id`: identifies the import to `/v1/import/undo`. It is null in a preview, which stores nothing.
    `reason_labels`: in an `ImportProgress`, each reason as a value, since an object's key cannot have a code.
    """

    accounts: list[ImportedAccount]
    skipped: dict[str, int]
    not_understood: dict[str, int]
    notes: list[str]
    image_count: int = 0
    import_id: str | None = None
    reason_labels: dict[str, str] = {}


class CompareFriendsRequest(Message):
    """`friends` are those of an export that does not name its owner."""

    account: Id
    friends: Many[Friend]


class CompareFriendsResponse(Message):
    """`is_other_account`: both have several friends, and none in common."""

    is_other_account: bool


class PastImport(Message):
    """`added` counts the records that it created."""

    id: str
    at: datetime
    accounts: list[str]
    sites: list[str]
    added: RecordCounts


class PastImports(Message):
    imports: list[PastImport]


class UndoImportRequest(Message):
    id: Id


class OfferedFile(Message):
    """For a file in a directory, `name` is its `/`-separated path, starting with that directory."""

    name: Annotated[str, Meta(min_length=1, max_length=4096)]
    size: Annotated[int, Meta(ge=0, le=2**50)]


class StartImportRequest(PartialMessage):
    """The files that are selected in a browser. The daemon requests the byte ranges that it needs.

    `preview`: stop after reading, until a step has `is_confirmed`.
    """

    files: Many[OfferedFile]
    account: Id | None = None
    newer: bool = False
    preview: bool = False


class ByteRange(Message):
    """Bytes [`start`, `end`) of the file at index `file` in `StartImportRequest.files`."""

    file: int
    start: int
    end: int


class ImportStepRequest(PartialMessage):
    """`data` is the byte range in the previous response's `need`. `is_confirmed` answers its `preview`."""

    job: Name
    data: bytes | None = None
    is_confirmed: bool | None = None


class ImportProgress(Message):
    """Call `step` until there is a `report`. `done` runs from 0 to 1 in each stage."""

    job: str
    stage: Literal["reading", "preview", "storing", "images"]
    done: float
    need: ByteRange | None
    report: ImportReport | None
    preview: ImportReport | None = None


IMPORT_BATCH = Route("/v1/import/batch", ImportBatchRequest, ImportBatchResponse)
IMPORT_END = Route("/v1/import/end", Empty, Empty)
IMPORT_START = Route("/v1/import/start", StartImportRequest, ImportProgress)
IMPORT_STEP = Route("/v1/import/step", ImportStepRequest, ImportProgress)
COMPARE_FRIENDS = Route("/v1/import/compare", CompareFriendsRequest, CompareFriendsResponse)
LIST_IMPORTS = Route("/v1/import/history", Empty, PastImports)
UNDO_IMPORT = Route("/v1/import/undo", UndoImportRequest, PastImport)
