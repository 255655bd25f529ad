"""Takes an import's changes out of a value, and keeps every other change."""

from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from whosees_schema.access import Rule
from whosees_schema.observation import Photo, Record


def revert_record[R: Record](current: R, after: R, before: R | None) -> R:
    """Return `current` without the change from `before` to `after`. None stands for no record."""
    before = before or type(current)(current.id)
    identifiers = revert_value(*([record.id, *record.aliases] for record in (current, after, before)))
    id_ = current.id if current.id in identifiers or not identifiers else identifiers[0]
    result: R = revert_value(current, after, before)
    if (
        isinstance(current, Photo)
        and isinstance(before, Photo)
        and isinstance(result, Photo)
        and result.image_digest != current.image_digest
    ):
        # The analysis of an imported image ends after the import.
        result = replace(result, embedding=before.embedding, embedding_model=before.embedding_model)
    return replace(result, id=id_, aliases=[identifier for identifier in identifiers if identifier != id_])


def revert_value(current: Any, after: Any, before: Any) -> Any:
    """Return `current` without the change from `before` to `after`: by field, key and list item."""
    if current == after:
        return before
    if after == before:
        return current
    match current, after:
        case list(), list():
            added, kept = _to_lookup(after), _to_lookup(before or [])
            remaining = [item for item in current if item not in added or item in kept]
            restored = [item for item in before or () if item not in added and item not in remaining]
            return [*remaining, *restored] or (None if before is None else [])
        case dict(), dict():
            values = (
                (key, revert_value(current.get(key), after.get(key), (before or {}).get(key)))
                for key in current | (before or {})
            )
            return {key: value for key, value in values if value is not None} or None
        # A rule that was changed later is kept whole: without part of its `deny` it would be wider.
        case Struct(), Struct() if before is not None and not isinstance(current, Rule):
            fields = (
                (name, revert_value(*(getattr(value, name) for value in (current, after, before))))
                for name in current.__struct_fields__
            )
            return replace(current, **dict(fields))
    return current


def _to_lookup(items: list[Any]) -> set[str] | list[Any]:
    return set(items) if all(isinstance(item, str) for item in items) else items
