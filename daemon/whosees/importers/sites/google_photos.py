"""Reads Google Photos' Takeout: one JSON file beside each photo. It does not say who can see a photo."""

import re
from functools import partial
from pathlib import PurePosixPath
from typing import Any

from msgspec import Struct

from whosees.i18n import create_text
from whosees.importers.json_stream import Keys
from whosees.importers.site_reader import NO_AUDIENCE, NO_PHOTO, SiteReader, SkipCounts, convert_to_struct
from whosees.importers.sources import DataFile
from whosees.importers.text import (
    extract_hashtags,
    get_file_stem,
    is_video,
    parse_timestamp,
    truncate_name,
    truncate_text,
)
from whosees.store.merge import merge_fields
from whosees_schema.observation import Photo

# Takeout cuts a longer file name, and numbers equal ones: "a.jpg(1).json" belongs to "a(1).jpg".
_MAX_STEM_CHARS = 46
_COPY_NUMBER = re.compile(r"\(\d+\)$")

type _FileKey = tuple[str, str, str]


class _Time(Struct):
    timestamp: int


class _Position(Struct):
    latitude: float = 0
    longitude: float = 0


class _Sidecar(Struct, rename="camel"):
    """The file of an album has a `title` alone."""

    title: str
    description: str = ""
    url: str = ""
    photo_taken_time: _Time | None = None
    geo_data: _Position | None = None
    trashed: bool = False


class GooglePhotos(SiteReader):
    site = "google-photos"

    def __init__(self, skip_counts: SkipCounts) -> None:
        super().__init__(skip_counts)
        self._ids_by_file: dict[_FileKey, str] = {}
        self._album_titles: dict[str, str] = {}

    def read_sidecar(self, file: DataFile) -> bool:
        """Parse the photo or album in `file`, and return whether it was recognized."""
        return self.read_json(file, partial(self._handle_sidecar, PurePosixPath(file.name)), depth=0)

    def find_photo_id(self, path: str) -> str | None:
        """Return the id of the photo whose JSON file is beside the image file `path`."""
        directory, stem = PurePosixPath(path).parent.name, get_file_stem(path)
        keys = (
            (directory, stem[:_MAX_STEM_CHARS], ""),
            _build_file_key(directory, _COPY_NUMBER.sub("", stem), stem),
        )
        return next(filter(None, map(self._ids_by_file.get, keys)), None)

    def finish_records(self) -> None:
        """Give each photo its album. The directory of a year has no album file."""
        for (directory, _, _), id_ in sorted(self._ids_by_file.items()):
            self.photos[id_].album = self.photos[id_].album or self._album_titles.get(directory)
        self.skip_counts.skipped[NO_AUDIENCE] += len(self.photos)

    def _handle_sidecar(self, path: PurePosixPath, _: Keys, value: Any) -> bool:
        entry = convert_to_struct(value, _Sidecar)
        if entry.photo_taken_time is None:
            if title := truncate_name(entry.title):
                self._album_titles[path.parent.name] = title
        elif is_video(entry.title) or entry.trashed:
            self.skip_counts.skipped[create_text("skip_trash") if entry.trashed else NO_PHOTO] += 1
        else:
            # A photo is repeated in the directory of each of its albums.
            id_ = f"{entry.title}@{entry.photo_taken_time.timestamp}"
            photo = Photo(
                id_,
                tags=extract_hashtags(entry.description),
                text=truncate_text(entry.description),
                file_name=truncate_name(entry.title),
                has_gps=bool(entry.geo_data and entry.geo_data != _Position()) or None,
                posted_at=parse_timestamp(entry.photo_taken_time.timestamp),
                url=truncate_name(entry.url),
            )
            self.photos[id_] = merge_fields(photo, self.photos.get(id_, photo))
            self._ids_by_file[_build_file_key(path.parent.name, get_file_stem(entry.title), path.stem)] = id_
        return True


def _build_file_key(directory: str, stem: str, numbered_stem: str) -> _FileKey:
    copy_number = _COPY_NUMBER.search(numbered_stem)
    return directory, stem[:_MAX_STEM_CHARS], copy_number[0] if copy_number else ""
