"""Dispatches each file of an export to the reader of its site."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import cast

from whosees.errors import BadInputError
from whosees.i18n import create_text, join_list
from whosees.importers.archives import Unpacker, is_ignored_path, translate_archive_errors
from whosees.importers.csv_table import find_table
from whosees.importers.detection import (
    HTML_START,
    JSON_START,
    MEDIA_EXTENSIONS,
    NON_FRIEND_LIST_NAME,
    detect_json_format,
    get_base_name,
    is_data_file,
    is_own_export,
)
from whosees.importers.media import PhotoKey
from whosees.importers.own_export import read_own_export
from whosees.importers.site_reader import SiteReader, SkipCounts
from whosees.importers.sites import contacts_csv, follows
from whosees.importers.sites.contacts import Contacts
from whosees.importers.sites.friendica import Friendica
from whosees.importers.sites.linkedin import LinkedIn
from whosees.importers.sites.mastodon import Mastodon
from whosees.importers.sites.misskey import Misskey
from whosees.importers.sites.vcard import read_vcards
from whosees.importers.sources import DataFile, Source
from whosees.importers.text import convert_to_utf8, decode_text, is_video, read_text_bytes
from whosees_schema.observation import Observation

_MEDIA_FILES = create_text("skip_media")
_WEB_PAGES = create_text("skip_web_pages")
_NON_FRIEND_LISTS = create_text("skip_non_friend_lists")
_SUPPORTED_SITES = (
    "Mastodon", "Misskey", "Pixelfed", "Pleroma", "diaspora*", "Friendica", "Hubzilla", "Facebook",
    "Instagram", "X", "Flickr", "LinkedIn", "Google Photos", "Google Contacts", "Outlook", "Thunderbird",
    "vCard", "whosees",
)  # fmt: skip
_VCARD_START = re.compile(rb"^(\xef\xbb\xbf)?\s*BEGIN:VCARD", re.IGNORECASE | re.MULTILINE)
_MISSKEY_NAME = re.compile(r"(following|user-lists)-\d{4}-")


@dataclass(frozen=True)
class ParsedExport:
    """The `observations` in an export, not yet stored, and the counts of skipped input.

    `media` maps the name of an image file to its photo, for `iter_media_files`.
    """

    observations: list[Observation]
    skip_counts: SkipCounts
    media: dict[str, PhotoKey] = field(default_factory=dict)


def parse_export(
    sources: Iterable[Source], on_progress: Callable[[int], object] = lambda _: None
) -> ParsedExport:
    """Parse `sources` and return their records. Raises BadInputError if no file is recognized.

    `on_progress` receives the number of source bytes consumed since its previous call.
    """
    parser = _ExportParser()
    unpacker = Unpacker(
        lambda name: is_data_file(name) and not is_ignored_path(name), parser.count_skipped_file, on_progress
    )
    for source in sources:
        for file in unpacker.iter_files(source):
            with translate_archive_errors(file.name):
                parser.read_file(file)
    return parser.build_result()


class _ExportParser:
    def __init__(self) -> None:
        self._skip_counts = SkipCounts()
        self._readers: dict[type[SiteReader], SiteReader] = {}
        self._own_observations: list[Observation] = []
        self._has_recognized_file = self._has_bare_addresses = False
        self._unrecognized_names: list[str] = []
        self._media_names: list[str] = []

    def count_skipped_file(self, name: str) -> None:
        """Count the unread file `name` under the reason for skipping it."""
        path, name = name, get_base_name(name)
        if name.endswith(MEDIA_EXTENSIONS):
            reason = _MEDIA_FILES
            if not is_video(name):
                self._media_names.append(path)
        elif name.endswith((".html", ".htm")):
            reason = _WEB_PAGES
        elif name.endswith(".zip"):
            reason = create_text("skip_nested_zip")
        else:
            reason = (
                _NON_FRIEND_LISTS if NON_FRIEND_LIST_NAME.search(name) else create_text("skip_other_files")
            )
        self._skip_counts.skipped[reason] += 1

    def read_file(self, file: DataFile) -> None:
        """Parse `file` with the reader of its format, or record it as skipped or unrecognized."""
        file = convert_to_utf8(file)
        if HTML_START.match(file.head):
            raise BadInputError("html", create_text("export_file_is_html", name=file.name))
        is_recognized: bool | None
        if is_own_export(file):
            self._own_observations += read_own_export(file)
            is_recognized = True
        elif json_format := detect_json_format(file):
            is_recognized = json_format.read(self._get_reader(json_format.reader), file)
        elif not file.head and file.is_explicit:
            raise BadInputError("empty", create_text("export_empty", name=file.name))
        else:
            is_recognized = not JSON_START.match(file.head) and self._read_text(file)
        if is_recognized:
            self._has_recognized_file = True
        elif is_recognized is None or NON_FRIEND_LIST_NAME.search(get_base_name(file.name)):
            self._skip_counts.skipped[_NON_FRIEND_LISTS] += 1
        else:
            self._unrecognized_names.append(file.name)

    def build_result(self) -> ParsedExport:
        """Return the observations of all readers. Raises BadInputError if no file was recognized."""
        if not self._has_recognized_file:
            raise self._create_unsupported_error()
        for name in self._unrecognized_names[:10]:
            self._skip_counts.not_understood[create_text("skip_file", name=name)] += 1
        self._skip_counts.not_understood[create_text("skip_more_files")] += len(self._unrecognized_names[10:])
        observations = [reader.build_observation() for reader in self._readers.values()]
        media: dict[str, PhotoKey] = {}
        for reader, observation in zip(self._readers.values(), observations, strict=True):
            # A record has one image, so only the first file of a post is used.
            unmatched_ids = {photo.id for photo in observation.photos}
            for name in self._media_names:
                if (photo_id := reader.find_photo_id(name)) in unmatched_ids:
                    unmatched_ids.remove(photo_id)
                    media[name] = PhotoKey(observation.account, photo_id)
        self._skip_counts.skipped[_MEDIA_FILES] -= len(media)
        return ParsedExport(
            self._own_observations
            + [
                observation
                for observation in observations
                if observation.friends or observation.groups or observation.photos
            ],
            self._skip_counts,
            media,
        )

    def _get_reader[R: SiteReader](self, reader_type: type[R]) -> R:
        if reader_type not in self._readers:
            self._readers[reader_type] = reader_type(self._skip_counts)
        return cast(R, self._readers[reader_type])

    def _read_text(self, file: DataFile) -> bool | None:
        """Parse a vCard or CSV `file`, and return whether it was recognized.

        Return None for a list of blocks or mutes, which has the same format as a list of follows.
        """
        name, base_name, data = file.name, get_base_name(file.name), read_text_bytes(file.name, file.stream)
        if _VCARD_START.search(data[:2000]):
            read_vcards(self._get_reader(Contacts), name, data)
            return True
        text, is_lossless = decode_text(data)
        if table := find_table(name, text, contacts_csv.is_header):
            reader = self._get_reader(LinkedIn if contacts_csv.is_linkedin_table(table) else Contacts)
            contacts_csv.read_contacts_csv(reader, name, table)
        elif NON_FRIEND_LIST_NAME.search(base_name) or find_table(name, text, follows.is_mutes_header):
            return None
        elif table := find_table(name, text, follows.is_header):
            # Friendica's header has two columns and a space. Old Mastodon's has two, and can gain the space.
            has_header = bool(re.search(r"Account address, Show boosts\s*$", text[:200], re.MULTILINE))
            from_friendica = base_name.endswith("-contacts.csv") or (
                has_header and "following" not in base_name
            )
            follows.read_follows(self._get_reader(Friendica if from_friendica else Mastodon), name, table)
        elif not self._read_headerless_csv(file, text):
            return False
        if not is_lossless:
            raise BadInputError("encoding", create_text("export_encoding", name=name))
        return True

    def _read_headerless_csv(self, file: DataFile, text: str) -> bool:
        """Parse follows or lists without a header, if the name of `file` or its explicit selection fits."""
        base_name = get_base_name(file.name)
        if table := find_table(file.name, text, follows.is_bare_follow):
            is_likely, read = (
                "follow" in base_name
                or base_name.startswith("import")
                or (file.is_explicit and follows.has_follow_flags(table)),
                follows.read_follows,
            )
        elif table := find_table(file.name, text, follows.is_list_row):
            is_likely, read = (
                "lists" in base_name or (file.is_explicit and follows.has_repeated_title(table)),
                follows.read_lists,
            )
        if not table or follows.is_mailing_list(table):
            return False
        if not is_likely:
            self._has_bare_addresses = True
            return False
        from_misskey = _MISSKEY_NAME.match(base_name) or follows.has_misskey_flags(table)
        read(self._get_reader(Misskey if from_misskey else Mastodon), file.name, table)
        return True

    def _create_unsupported_error(self) -> BadInputError:
        skipped = +self._skip_counts.skipped
        if skipped[_WEB_PAGES]:
            return BadInputError("html", create_text("export_html"))
        if skipped[_NON_FRIEND_LISTS]:
            return BadInputError("not_friends", create_text("export_not_friends"))
        if self._has_bare_addresses:
            cause = create_text("export_bare_addresses", name=self._unrecognized_names[0])
        elif self._unrecognized_names:
            cause = create_text("export_unknown_format", name=self._unrecognized_names[0])
        elif skipped.keys() == {_MEDIA_FILES}:
            cause = create_text("export_only_media")
        else:
            cause = create_text("export_no_data")
        return BadInputError(
            "unknown_format",
            create_text("export_unsupported", cause=cause, sites=join_list(_SUPPORTED_SITES)),
        )
