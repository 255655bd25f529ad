"""Reads Misskey's exported notes. Its follows and lists are CSV files like Mastodon's."""

import re
from typing import Any

from msgspec import Struct

from whosees.importers.json_stream import Keys
from whosees.importers.site_reader import NO_AUDIENCE, NO_PHOTO, PUBLIC, SiteReader, convert_to_struct
from whosees.importers.sources import DataFile
from whosees.importers.text import extract_hashtags, parse_timestamp, truncate_name, truncate_text
from whosees_schema.access import Access, Rule, SiteCapabilities
from whosees_schema.observation import Photo

_MENTION = re.compile(r"(?<![\w/])@([\w.-]*\w)(@[\w.-]*\w)?")


class _File(Struct):
    type: str = ""
    name: str = ""
    comment: str = ""


class _Note(Struct, rename="camel"):
    id: str
    visibility: str
    created_at: str = ""
    cw: str = ""
    text: str = ""
    files: list[_File] = []
    visible_user_ids: list[str] = []


class Misskey(SiteReader):
    site = "misskey"

    def get_capabilities(self) -> SiteCapabilities:
        return SiteCapabilities(
            ["view"], deny=[], later_members_see=False, friends_name="Followers", expands_groups=True
        )

    def read_notes(self, file: DataFile) -> bool:
        """Parse the notes in `file`, and return whether they were recognized."""
        return self.read_json(file, self._handle_note, depth=0)

    def _handle_note(self, _: Keys, value: Any) -> bool:
        note = convert_to_struct(value, _Note)
        if not (images := [file for file in note.files if file.type.startswith("image/")]):
            self.skip_counts.skipped[NO_PHOTO] += 1
            return True
        text, access = f"{note.cw}\n{note.text}", _parse_access(note)
        self.skip_counts.not_understood[NO_AUDIENCE] += access is None
        self.photos[note.id] = Photo(
            note.id,
            tags=extract_hashtags(text),
            text=truncate_text(text),
            alt=truncate_text("\n".join(image.comment for image in images)),
            file_name=truncate_name(images[0].name),
            posted_at=parse_timestamp(note.created_at),
            access=access,
        )
        return True


def _parse_access(note: _Note) -> Access | None:
    """Mentioned people can read a note for followers. A local one has no host here, so that is unknown."""
    if note.visibility in ("public", "home"):
        return PUBLIC
    if note.visibility == "specified":
        # The extension gives each friend this alias.
        return {"view": Rule([f"person:id:{id_}" for id_ in note.visible_user_ids])}
    mentions = _MENTION.findall(note.text)
    if note.visibility != "followers" or not all(host for _, host in mentions):
        return None
    return {"view": Rule(["friends", *(f"person:{user}{host}".lower() for user, host in mentions)])}
