"""The uploaded import that is in progress. Forgetting can cancel it here without loading the importers."""

from typing import Protocol

from whosees.errors import NotFoundError
from whosees.i18n import create_text
from whosees.service.steps import Steps
from whosees.store.store import Store
from whosees_schema.imports import ImportProgress


class ActiveImport(Protocol):
    """The interface of `upload.UploadedImport`."""

    def run_step(
        self, store: Store, data: bytes | None, is_confirmed: bool | None = None
    ) -> Steps[ImportProgress]: ...

    def close(self) -> None: ...


active_imports: dict[str, ActiveImport] = {}


def require_import(import_id: str) -> ActiveImport:
    """Return the active import `import_id`, or raise NotFoundError."""
    if (upload := active_imports.get(import_id)) is None:
        raise NotFoundError("no_such_import", create_text("import_ended"))
    return upload


def cancel_imports() -> None:
    """End every uploaded import, and release what it has parsed."""
    for upload in active_imports.copy().values():
        upload.close()
