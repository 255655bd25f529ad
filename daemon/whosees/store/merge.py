"""Merges an observed record into the stored one."""

from datetime import UTC
from typing import Any

import msgspec
from msgspec import Struct
from msgspec.structs import asdict, replace

from whosees.errors import BadInputError, describe_validation_error
from whosees.i18n import create_text
from whosees.store.dates import mark_future_dated
from whosees.store.group_plans import merge_plans
from whosees_schema.observation import Friend, Group, Photo
from whosees_schema.settings import Settings, Topic


def merge_fields[S: Struct](old: S, new: S, **overrides: Any) -> S:
    """Return `new` with its None fields taken from `old`, and then `overrides` applied."""
    inherited = {name: getattr(old, name) for name in old.__struct_fields__ if getattr(new, name) is None}
    return replace(new, **(inherited | overrides))


def _merge_lists(old: list[str] | None, new: list[str] | None) -> list[str] | None:
    return old if new is None else list(dict.fromkeys([*(old or ()), *new]))


def _merge_names(old: str | None, new: str | None) -> str | None:
    # A blank name more likely indicates changed site markup than a deleted name.
    return new if new and not new.isspace() else old


def merge_friend(old: Friend, new: Friend) -> Friend:
    """Return the stored friend `old` updated by `new`.

    `mutuals` and `comments` accumulate, since pages show only a subset. `attributes` are replaced per key.
    """
    return merge_fields(
        old,
        new,
        name=_merge_names(old.name, new.name),
        attributes=old.attributes if new.attributes is None else (old.attributes or {}) | new.attributes,
        mutuals=_merge_lists(old.mutuals, new.mutuals),
        comments=_merge_lists(old.comments, new.comments),
    )


def merge_group(old: Group, new: Group) -> Group:
    """Return the stored group `old` updated by `new`. Members accumulate unless `new.complete` is set."""
    is_complete = new.complete and new.members is not None
    members = _merge_lists([] if is_complete else old.members, new.members)
    if members and (removed := set(new.removed)):
        members = [member for member in members if member not in removed]
    if members and old.members and set(members) == set(old.members):
        members = old.members
    return merge_fields(
        old,
        new,
        **merge_plans(old, new, set(members or ()))._asdict(),
        name=_merge_names(old.name, new.name),
        members=members,
        removed=[],
        complete=old.complete or is_complete,
    )


def merge_photo(old: Photo, new: Photo) -> Photo:
    """Return the stored photo `old` updated by `new`.

    An empty `new.access` resets the audience to unknown. A changed `view` rule revokes the user's approval,
    and discards the stored `recipients`.
    """
    posted_at = new.posted_at or old.posted_at or new.estimated_posted_at
    access = None if new.access == {} else ((old.access or {}) | (new.access or {}) or None)
    has_same_viewers = (access or {}).get("view") == (old.access or {}).get("view")
    approval = old if new.fine is None and has_same_viewers else new
    merged = merge_fields(
        old,
        new,
        access=access,
        recipients=old.recipients if new.recipients is None and has_same_viewers else new.recipients,
        fine=approval.fine,
        accepted_findings=approval.accepted_findings,
        estimated_posted_at=None,
        future_dated=new.future_dated if new.posted_at else old.future_dated,
        posted_at=posted_at.replace(tzinfo=UTC) if posted_at and posted_at.tzinfo is None else posted_at,
    )
    return mark_future_dated(merged)


def merge_settings(stored: Settings, imported: Settings, *, prefer_imported: bool) -> Settings:
    """Return every entry of `stored` and `imported`; `prefer_imported` decides where both have a value.

    `forgotten` is that of `imported`, which `observe` merges. Raises BadInputError above a size limit.
    """
    merged = replace(_merge_values(stored, imported, prefer_imported), forgotten=imported.forgotten)
    try:
        return msgspec.convert(msgspec.to_builtins(merged), Settings)
    except msgspec.ValidationError as error:
        reason = describe_validation_error(error)
        message = create_text("store_settings_too_large", cause=reason)
        raise BadInputError("too_many", message) from None


def _merge_values(stored: Any, imported: Any, prefer_imported: bool) -> Any:
    """Merge settings, topics and dicts recursively. Any other value, such as a card, is atomic."""
    if stored is None or imported is None:
        return imported if stored is None else stored
    if isinstance(stored, dict):
        return {
            key: _merge_values(stored.get(key), imported.get(key), prefer_imported)
            for key in stored | imported
        }
    if isinstance(stored, Settings | Topic):
        fields = _merge_values(asdict(stored), asdict(imported), prefer_imported)
        if isinstance(stored, Topic):
            fields["words"] = _merge_lists(stored.words, imported.words)
        return replace(stored, **fields)
    return imported if prefer_imported else stored
