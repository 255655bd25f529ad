"""The base class of the site readers, which accumulates records and counts skipped input."""

from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any, ClassVar

import msgspec

from whosees.errors import BadInputError
from whosees.i18n import create_text
from whosees.identity.reconcile import build_named_group_id, get_unclaimed_account_id
from whosees.importers.json_stream import Keys, iter_json_entries
from whosees.importers.sources import DataFile
from whosees.importers.text import get_file_stem, truncate_name
from whosees_schema.access import Access, Rule, SiteCapabilities
from whosees_schema.base import MAX_ID_CHARS, MAX_ITEMS
from whosees_schema.observation import Friend, Group, Observation, Photo, Record

# The limit on friends plus photos in one export. It bounds memory use. Chosen by judgement.
MAX_RECORDS = 1_000_000

PUBLIC: Access = {"view": Rule(["public"])}
NO_PHOTO = create_text("skip_no_photo")
NO_AUDIENCE = create_text("skip_no_audience")


@dataclass
class SkipCounts:
    """Counts by reason. A reason is display text in the plural, and never contains file content.

    `notes` are sentences for the user.
    """

    skipped: Counter[str] = field(default_factory=Counter)
    not_understood: Counter[str] = field(default_factory=Counter)
    notes: list[str] = field(default_factory=list)


def convert_to_struct[T](value: Any, struct_type: type[T]) -> T:
    """Return `value` as `struct_type`. Undeclared fields, such as keys and passwords, are dropped."""
    return msgspec.convert(value, struct_type, strict=False)


class SiteReader:
    """Accumulates the records of one site's files, in any order. It never marks a list as complete.

    The `read_*` methods of subclasses parse one `file`, and return whether its format was recognized.
    """

    site: str
    # Prefixes of the JSON keys of the site's lists. They distinguish an empty list from an unrelated file.
    list_keys: ClassVar[tuple[bytes, ...]] = ()

    def __init__(self, skip_counts: SkipCounts) -> None:
        self.skip_counts = skip_counts
        self.owner: str | None = None
        self.friends: dict[str, Friend] = {}
        self.groups: dict[str, Group] = {}
        self.photos: dict[str, Photo] = {}
        self.photo_ids_by_file_stem: dict[str, str] = {}

    def get_capabilities(self) -> SiteCapabilities | None:
        """Return the audience rules that the site supports, or None if that is unknown."""
        return None

    def finish_records(self) -> None:
        """Resolve references between files. Called once, after all files are read."""

    def find_photo_id(self, path: str) -> str | None:
        """Return the id that the photo of the image file `path` would have. It need not be in `photos`.

        By default that is the file's stem, unless `photo_ids_by_file_stem` maps the stem to another id.
        """
        stem = get_file_stem(path)
        return self.photo_ids_by_file_stem.get(stem, stem)

    def build_observation(self) -> Observation:
        """Return the valid records as one observation. Raises BadInputError above a size limit."""
        self.finish_records()
        groups = list(self.groups.values())
        for group in groups:
            # A named group without a member list would count as a draft that the site lacks.
            group.members = list(dict.fromkeys(group.members or ())) or (
                [] if group.id.startswith("named:") else None
            )
        if max([len(groups), *(len(group.members or ()) for group in groups)]) > MAX_ITEMS:
            raise BadInputError("too_large", create_text("export_too_many_groups", limit=MAX_ITEMS))
        return Observation(
            self.owner or get_unclaimed_account_id(self.site),
            self.site,
            self._filter_valid_records(self.friends.values()),
            self._filter_valid_records(groups),
            self._filter_valid_records(self.photos.values()),
            expresses=self.get_capabilities(),
        )

    def read_json(self, file: DataFile, handle_entry: Callable[[Keys, Any], bool], depth: int = 1) -> bool:
        """Call `handle_entry` on each entry of `file` at `depth`; it returns whether it recognized it.

        Return whether any entry was recognized, or the file is an empty list.
        """
        entry_count = handled_count = malformed_count = 0
        for keys, value in iter_json_entries(file.name, file.stream, depth):
            entry_count += 1
            try:
                handled_count += handle_entry(keys, value)
            except msgspec.ValidationError, UnicodeError:
                malformed_count += 1
            if len(self.friends) + len(self.photos) > MAX_RECORDS:
                raise BadInputError("too_large", create_text("export_too_many_records", limit=MAX_RECORDS))
        if handled_count and malformed_count:
            self.skip_counts.not_understood[create_text("skip_unknown_shape")] += malformed_count
        return handled_count > 0 or (entry_count == 0 and self._is_empty_list(file.head))

    def _is_empty_list(self, head: bytes) -> bool:
        return b"[" in head and (b'"' not in head or any(b'"' + key in head for key in self.list_keys))

    def set_owner(self, host: str, user: str) -> None:
        """Set the account id from `host` and `user`. Raises BadInputError if it has another value."""
        if not host or not user:
            return
        # The same format as the account ids of the extension's adapters.
        owner = truncate_name(f"{host.removeprefix('www.')}/{user}"[:MAX_ID_CHARS])
        if self.owner not in (None, owner):
            raise BadInputError(
                "several_accounts", create_text("export_several_accounts", first=self.owner, second=owner)
            )
        self.owner = owner

    def add_friend(self, id_: str, name: str = "", **attributes: Iterable[str]) -> Friend:
        """Create or update the friend `id_`, and return it. A blank `name` or attribute value is ignored."""
        friend = self.friends.get(id_) or self.friends.setdefault(id_, Friend(id_))
        friend.name = truncate_name(name) or friend.name
        for key, values in attributes.items():
            if new_values := set(filter(None, map(truncate_name, values))):
                stored_attributes = friend.attributes = friend.attributes or {}
                stored_attributes[key] = sorted(new_values.union(stored_attributes.get(key, ())))
        return friend

    def add_group(self, id_: str, name: str = "", members: Iterable[str] = ()) -> Group:
        """Create or update the group `id_` with `name` and additional `members`, and return it."""
        group = self.groups.get(id_) or self.groups.setdefault(id_, Group(id_))
        group.name = truncate_name(name) or group.name
        group.members = group.members or []
        group.members.extend(members)
        return group

    def add_named_group(self, name: str, members: Iterable[str] = ()) -> Group:
        """Like `add_group`, for a group that has no id in the export: the id is derived from `name`."""
        return self.add_group(
            build_named_group_id(truncate_name(name) or ""), " ".join(name.split()), members
        )

    def _filter_valid_records[R: Record](self, records: Iterable[R]) -> list[R]:
        """Validate `records` as the daemon does, so that it cannot reject one in a partly stored import."""
        valid_records = []
        for record in records:
            try:
                msgspec.json.decode(msgspec.json.encode(record), type=type(record))
                valid_records.append(record)
            except msgspec.ValidationError, UnicodeError:
                self.skip_counts.not_understood[create_text("skip_invalid_records")] += 1
        return valid_records
