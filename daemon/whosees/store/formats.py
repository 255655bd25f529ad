"""Format versions and their migrations, shared by stores and backups."""

from collections.abc import Callable, Sequence
from typing import NamedTuple


class StoredRow(NamedTuple):
    """One database row. `body` is JSON, or an image file in the kinds of `store.images`."""

    account: str
    kind: str
    id: str
    body: bytes


type Migration = Callable[[list[StoredRow]], list[StoredRow]]


def _migrate_to_format_2(rows: list[StoredRow]) -> list[StoredRow]:
    """Format 2 adds optional fields and image rows, which format 1 rejects. Its own rows stay valid."""
    return rows


# `MIGRATIONS[i]` converts format i + 1 to format i + 2.
MIGRATIONS: tuple[Migration, ...] = (_migrate_to_format_2,)


def get_latest_format(migrations: Sequence[Migration] = MIGRATIONS) -> int:
    """Return the format version that results from applying all `migrations`."""
    return len(migrations) + 1


def migrate_rows(
    rows: list[StoredRow], source_format: int, migrations: Sequence[Migration] = MIGRATIONS
) -> list[StoredRow]:
    """Return `rows` converted from `source_format` to the latest format by `migrations`."""
    for migration in migrations[source_format - 1 :]:
        rows = migration(rows)
    return rows
