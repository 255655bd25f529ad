"""Reads the JSON files of Flickr's account data, which is a separate archive from the images."""

import re
from typing import Any

from msgspec import Struct

from whosees.i18n import create_text
from whosees.importers.json_stream import Keys
from whosees.importers.site_reader import NO_AUDIENCE, SiteReader, SkipCounts, convert_to_struct
from whosees.importers.sources import DataFile
from whosees.importers.text import get_file_stem, parse_timestamp, strip_html, truncate_name, truncate_text
from whosees_schema.access import Access, Rule, SiteCapabilities
from whosees_schema.observation import Photo

_PROFILE = re.compile(r"flickr\.com/(?:people|photos)/([^/]+)")
_COMMENTERS = {"any flickr member": "public", "people you follow": "friends"}


class _Profile(Struct):
    nsid: str


class _Tag(Struct):
    tag: str


class _Album(Struct):
    title: str = ""
    photos: list[str | int] = []


class _Photo(Struct):
    id: str | int
    name: str = ""
    description: str = ""
    date_imported: str = ""
    photopage: str = ""
    privacy: str = ""
    comment_permissions: str = ""
    tags: list[_Tag] = []
    albums: list[_Album] = []
    people: list[Any] = []
    geo: Any = None


class Flickr(SiteReader):
    site = "flickr"
    list_keys = (b"contacts", b"albums")

    def __init__(self, skip_counts: SkipCounts) -> None:
        super().__init__(skip_counts)
        self._albums: list[_Album] = []

    def get_capabilities(self) -> SiteCapabilities:
        return SiteCapabilities(
            ["view", "comment"], ["public", "group"], [], friends_name="People you follow"
        )

    def read_profile(self, file: DataFile) -> bool:
        """Parse the account id in `file`, and return whether it was recognized."""
        return self.read_json(file, self._handle_profile, depth=0)

    def read_contacts(self, file: DataFile) -> bool:
        """Parse the contacts in `file`, and return whether they were recognized."""
        return self.read_json(file, self._handle_contact, depth=2)

    def read_photo(self, file: DataFile) -> bool:
        """Parse the photo metadata in `file`, and return whether it was recognized."""
        return self.read_json(file, self._handle_photo, depth=0)

    def read_albums(self, file: DataFile) -> bool:
        """Parse the albums in `file`, and return whether they were recognized."""
        return self.read_json(file, self._handle_album)

    def finish_records(self) -> None:
        """Set the album of each photo whose own file names none."""
        for album in self._albums:
            for photo in filter(None, (self.photos.get(str(id_)) for id_ in album.photos)):
                photo.album = photo.album or truncate_name(album.title)

    def find_photo_id(self, path: str) -> str | None:
        """Return the photo id in the file name of `path`: `TITLE_ID_o`, or `ID_SECRET_o` without a title."""
        return next((part for part in get_file_stem(path).split("_")[::-1] if part in self.photos), None)

    def _handle_profile(self, _: Keys, value: Any) -> bool:
        self.set_owner("flickr.com", convert_to_struct(value, _Profile).nsid)
        return True

    def _handle_album(self, keys: Keys, value: Any) -> bool:
        if keys == ("albums",):
            self._albums.append(convert_to_struct(value, _Album))
        return keys == ("albums",)

    def _handle_contact(self, keys: Keys, value: Any) -> bool:
        if len(keys) != 2 or keys[0] != "contacts":
            return False
        if profile := _PROFILE.search(convert_to_struct(value, str)):
            user = profile[1].replace("%40", "@")
            self.add_friend(user if "@" in user else f"alias:{user.lower()}", keys[1]).url = truncate_name(
                value
            )
        else:
            self.skip_counts.not_understood[create_text("skip_no_profile_address")] += 1
        return True

    def _handle_photo(self, _: Keys, value: Any) -> bool:
        entry = convert_to_struct(value, _Photo)
        photo = self.photos[str(entry.id)] = Photo(
            str(entry.id),
            tags=list(filter(None, (truncate_name(tag.tag) for tag in entry.tags))) or None,
            text=truncate_text(f"{entry.name}\n{strip_html(entry.description)}"),
            album=truncate_name(entry.albums[0].title) if entry.albums else None,
            has_gps=bool(entry.geo) or None,
            posted_at=parse_timestamp(entry.date_imported),
            access=_parse_access(entry),
            url=truncate_name(entry.photopage),
        )
        if photo.access is None:
            self.skip_counts.not_understood[NO_AUDIENCE] += 1
        self.skip_counts.not_understood[create_text("skip_tagged_people")] += len(entry.people)
        return True


def _parse_access(photo: _Photo) -> Access | None:
    """Return None for `friend & family`: Flickr writes it for friends, for family and for both."""
    if photo.privacy == "private":
        return {"view": Rule()}
    if photo.privacy != "public":
        return None
    access: Access = {"view": Rule(["public"])}
    if commenters := _COMMENTERS.get(photo.comment_permissions):
        access["comment"] = Rule([commenters])
    return access
