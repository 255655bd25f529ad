"""Builds the search result entry of a record: all its stored fields, with names instead of ids."""

from collections.abc import Iterable
from typing import get_args

from whosees.i18n import create_text
from whosees.policy.access import get_effective_access
from whosees.policy.audience import to_audience
from whosees.policy.friend_labels import get_friend_label
from whosees.policy.labels import format_audience, get_subject_name
from whosees.recommenders.exposure.photos import get_photo_title, list_visible_concepts
from whosees.store.account import Account
from whosees_schema.observation import Friend, Group, Photo, Record
from whosees_schema.overview import Entry, Fact, Mark


def build_friend_entry(friend: Friend, account: Account) -> Entry:
    """Return the entry of `friend`, with their current and planned groups in `account`."""
    groups = [group for group in account.groups if not group.gone]
    facts: dict[Fact, Iterable[str | None]] = {
        "groups": [group.name or group.id for group in groups if friend.id in (group.members or ())],
        "planned": [group.name or group.id for group in groups if friend.id in (group.joining or ())],
        "mutuals": _get_friend_names(friend.mutuals, account),
        "bio": [friend.bio],
        "comments": friend.comments or (),
    }
    return _build_entry(friend, get_friend_label(friend, account), facts, friend.attributes)


def build_group_entry(group: Group, account: Account) -> Entry:
    """Return the entry of `group`, with the names of its current and planned members in `account`."""
    facts: dict[Fact, Iterable[str | None]] = {
        "members": _get_friend_names(group.members, account),
        "planned": _get_friend_names(group.joining, account),
    }
    entry = _build_entry(group, group.name or group.id, facts)
    if group.is_draft:
        entry.marks.append("draft")
    return entry


def build_photo_entry(photo: Photo, account: Account) -> Entry:
    """Return the entry of `photo`, with its audiences in the names that `account` has."""
    rules = {
        operation: format_audience(to_audience(rule), account)
        for operation, rule in get_effective_access(photo, account).items()
    }
    facts: dict[Fact, Iterable[str | None]] = {
        "audience": [
            rules.pop("view", None),
            *(create_text(f"operation_{operation}", audience=text) for operation, text in rules.items()),
        ],
        "tags": [*(photo.tags or ()), *(photo.keywords or ())],
        "posted_at": [photo.posted_at.date().isoformat()] if photo.posted_at else [],
        "shows": list_visible_concepts(photo),
        "text": [photo.text],
        "alt": [photo.alt],
        "album": [photo.album],
        "file_name": [photo.file_name],
        "people": _get_friend_names(photo.people, account),
    }
    entry = _build_entry(photo, get_photo_title(photo), facts)
    entry.posted_at = photo.posted_at
    return entry


def _get_friend_names(ids: list[str] | None, account: Account) -> list[str]:
    return [
        get_friend_label(friend, account)
        if (friend := account.friends.get(id_))
        else get_subject_name(f"person:{id_}", account)
        for id_ in ids or ()
    ]


def _build_entry(
    record: Record,
    title: str,
    facts: dict[Fact, Iterable[str | None]],
    attributes: dict[str, list[str]] | None = None,
) -> Entry:
    facts["aliases"] = [record.id, *record.aliases]
    known_facts = {fact: present for fact, values in facts.items() if (present := list(filter(None, values)))}
    marks = [mark for mark in get_args(Mark) if getattr(record, mark, None)]
    return Entry(record.id, title, getattr(record, "url", None), known_facts, attributes or {}, marks)
