"""Lists and searches the stored records."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from whosees.features.friends import get_friend_matrices
from whosees.features.image_search import find_matching_concepts
from whosees.features.search_index import SearchIndex
from whosees.policy.friend_labels import list_addresses
from whosees.recommenders.exposure.photos import get_all_friends_subjects, get_photo_reach, get_recency_key
from whosees.service.lookup import require_record
from whosees.service.overview.entries import (
    build_friend_entry,
    build_group_entry,
    build_photo_entry,
)
from whosees.service.polling import NotReadyError
from whosees.store.account import Account
from whosees.store.table import RecordTable
from whosees.text.language_model import load_language_model
from whosees.text.normalization import normalize_text
from whosees_schema.observation import Friend, Group, Photo
from whosees_schema.overview import Entry, SearchRequest, SearchResponse

_SEPARATOR_PATTERN = re.compile(r"[\s,;、،]+")
_ENTRY_BUILDERS: dict[str, Callable[[Any, Account], Entry]] = {
    "friends": build_friend_entry,
    "groups": build_group_entry,
    "photos": build_photo_entry,
}


def find_entries(account: Account, request: SearchRequest, models_directory: Path) -> SearchResponse:
    """Return the record `request.id`, or the records that contain every word of `request.text`.

    A photo also matches a word for what its image shows, in the languages of the model in `models_directory`.
    Raises NotReadyError after indexing one batch, until the index is complete.
    """
    table: RecordTable[Any] = getattr(account, request.kind)
    build_entry = _ENTRY_BUILDERS[request.kind]
    if request.id:
        record = require_record(account, table, request.id)
        if isinstance(record, Friend):
            # Like the suggestions, count a friendship that was observed on either side.
            matrices = get_friend_matrices(account)
            rows = matrices.to_friend_batch(record).links.indices
            record = replace(record, mutuals=[matrices.friends.names[row] for row in rows])
        return SearchResponse(True, [build_entry(record, account)], 1)
    words = [word.lstrip("#") for word in _SEPARATOR_PATTERN.split(normalize_text(request.text)) if word]
    index = account.cache.get_or_compute((SearchIndex, request.kind), None, lambda: SearchIndex(table))
    if words and not index.index_batch():
        raise NotReadyError
    get_sort_key: Callable[[Any], Any] = get_recency_key if request.kind == "photos" else _get_name_key
    records = account.cache.get_or_compute(
        (find_entries, request.kind), table.revision, lambda: sorted(table, key=get_sort_key)
    )
    if request.mark:
        attribute = "is_draft" if request.mark == "draft" else request.mark
        records = [record for record in records if getattr(record, attribute, None)]
    if request.reach:
        all_friends = get_all_friends_subjects(account)
        records = [
            record
            for record in records
            if isinstance(record, Photo)
            and not record.gone
            and get_photo_reach(record, all_friends) == request.reach
        ]
    for word in dict.fromkeys(words):
        related_ids = _find_related_ids(account, request.kind, word)
        concepts = (
            find_matching_concepts(word, load_language_model(models_directory)) if index.concepts else set()
        )
        records = [
            record
            for record in records
            if word in index.texts[record.id]
            or record.id in related_ids
            or not concepts.isdisjoint(index.concepts.get(record.id, ()))
        ]
    entries = [build_entry(record, account) for record in records[: request.limit]]
    return SearchResponse(True, entries, len(records))


def _find_related_ids(account: Account, kind: str, word: str) -> set[str]:
    """Return the ids of the records of `kind` that match `word` by something other than their own text.

    That is an address if `word` contains "@", or the name of a group or friend that the record refers to.
    """
    groups = [
        group for group in account.groups if not group.gone and word in normalize_text(group.name or "")
    ]
    if kind == "friends":
        ids = {id_ for group in groups for id_ in (*(group.members or ()), *(group.joining or ()))}
        for friend in account.friends if "@" in word else ():
            if any(word.lstrip("@") in address.casefold() for address in list_addresses(friend)):
                ids.add(friend.id)
        return ids
    if kind == "groups":
        return set()
    names = account.cache.get_or_compute(
        _find_related_ids,
        account.friends.revision,
        lambda: {friend.id: normalize_text(friend.name) for friend in account.friends if friend.name},
    )
    friend_ids = {id_ for id_, name in names.items() if word in name}
    subjects = {*(f"group:{group.id}" for group in groups), *(f"person:{id_}" for id_ in friend_ids)}
    return {
        photo.id
        for photo in (account.photos if subjects else ())
        if not friend_ids.isdisjoint(photo.people or ())
        or any(not subjects.isdisjoint(rule.allow) for rule in (photo.access or {}).values())
    }


def _get_name_key(record: Friend | Group) -> str:
    return normalize_text(record.name or record.id)
