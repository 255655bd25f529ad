"""Reads Instagram's JSON export. People are identified by user name, in four formats that can be mixed."""

import re
from functools import partial
from typing import Any

from msgspec import Struct, ValidationError

from whosees.importers.json_stream import Keys
from whosees.importers.site_reader import NO_AUDIENCE, NO_PHOTO, SiteReader, SkipCounts, convert_to_struct
from whosees.importers.sites.meta import Media
from whosees.importers.sources import DataFile
from whosees.importers.text import (
    extract_hashtags,
    fix_mojibake,
    format_date,
    get_file_stem,
    parse_timestamp,
    truncate_text,
)
from whosees.text.friend_features import FRIENDS_SINCE
from whosees_schema.access import SiteCapabilities
from whosees_schema.observation import Photo

_LIST = re.compile(r"(following|followers|close_friends)[^/]*$")
_RELATIONS = {"following": ["following"], "followers": ["follower"], "close_friends": []}
_USERNAME = re.compile(r"[a-z0-9._]+")
_PROFILE_URL = re.compile(r"instagram\.com/(?:_u/)?([\w.]+)")
# Labels follow the interface language. These patterns are model-written.
_USERNAME_LABEL = re.compile(
    "username|benutzer|utilisateur|profil$|usu[aá]rio|utente|gebruiker|użytkownik|kullanıcı|пользовател|ユーザー|사용자|用戶|用户|账号"
)
_PRIVACY_LABEL = re.compile(
    "priv|prywat|gizli|pribadi|закрыт|非公開|비공개|私密|不公開|خاص|ส่วนตัว|riêng tư|निजी"
)
# Values of a profile that look like a user name.
_FIXED_VALUE = re.compile(r"true|false|(fe)?male|unspecified|custom|[\d.]+")


class _Field(Struct):
    label: str = ""
    value: str = ""
    href: str = ""
    timestamp: int = 0
    media: list[Media] = []


class _Person(Struct):
    title: str = ""
    string_list_data: list[_Field] = []
    label_values: list[_Field] = []


class _Owner(Struct):
    string_map_data: dict[str, _Field]


class _Post(Struct):
    """Since 2026, the caption and the media can be among `label_values`."""

    media: list[Media]
    title: str = ""
    creation_timestamp: int = 0
    timestamp: int = 0
    label_values: list[_Field] = []


class Instagram(SiteReader):
    site = "instagram"
    list_keys = (b"relationships_",)

    def __init__(self, skip_counts: SkipCounts) -> None:
        super().__init__(skip_counts)
        self._is_open: bool | None = None

    def get_capabilities(self) -> SiteCapabilities:
        return SiteCapabilities(
            ["view"],
            ["public", "friends", "group"],
            [],
            mixes=False,
            only_me=False,
            friends_open=self._is_open,
            friends_name="Followers",
        )

    def read_people(self, file: DataFile) -> bool:
        """Parse followers, follows or close friends in `file`, and return whether they were recognized."""
        list_match = _LIST.search(file.name.lower())
        # With no key, the file is a bare array or, for a list of one, that one record.
        depth = 1 if b'"relationships_' in file.head else 0
        return self.read_json(file, partial(self._handle_person, list_match[1] if list_match else ""), depth)

    def read_connections(self, file: DataFile) -> bool:
        """Parse the old `connections.json` in `file`, and return whether it was recognized."""
        return self.read_json(file, self._handle_connection, depth=2)

    def read_owner(self, file: DataFile) -> bool:
        """Parse the user name and privacy setting in `file`, and return whether they were recognized."""
        return self.read_json(file, self._handle_owner)

    def read_posts(self, file: DataFile) -> bool:
        """Parse the posts in `file`, and return whether they were recognized."""
        return self.read_json(file, self._handle_post, depth=0)

    def finish_records(self) -> None:
        self.skip_counts.skipped[NO_AUDIENCE] += len(self.photos)

    def _handle_person(self, default_kind: str, keys: Keys, value: Any) -> bool:
        # A bare array has no type, and blocked accounts have the format of followers: use the file name.
        kind = keys[0].removeprefix("relationships_") if keys else default_kind
        if kind not in _RELATIONS:
            return False
        person = convert_to_struct(value, _Person)
        if not (username := _find_username(person)):
            raise ValidationError("No user name")
        timestamp = next((field.timestamp for field in person.string_list_data), 0)
        self._add_person(kind, username, fix_mojibake(_find_name(person, username)), timestamp)
        return True

    def _handle_connection(self, keys: Keys, _: Any) -> bool:
        if len(keys) != 2 or keys[0] not in _RELATIONS:
            return False
        self._add_person(keys[0], keys[1])
        return True

    def _add_person(self, kind: str, username: str, name: str = "", timestamp: int = 0) -> None:
        dates = {FRIENDS_SINCE: format_date(timestamp if kind == "following" else None)}
        friend = self.add_friend(username.lower(), name, relation=_RELATIONS[kind], **dates)
        friend.name = friend.name or friend.id
        # An export can be limited to a date range, so absence from the list of followers is not evidence.
        if kind == "followers":
            friend.follower = True
        if kind == "close_friends":
            self.add_group(kind, "Close friends", [friend.id])

    def _handle_owner(self, keys: Keys, value: Any) -> bool:
        if keys != ("profile_user",):
            return False
        profile = convert_to_struct(value, _Owner).string_map_data
        fields = {fix_mojibake(label).lower(): field.value for label, field in profile.items()}
        candidates = {
            label: value
            for label, value in fields.items()
            if _USERNAME.fullmatch(value) and not _FIXED_VALUE.fullmatch(value)
        }
        usernames = [
            value.lower() for label, value in fields.items() if _USERNAME_LABEL.search(label)
        ] or list(candidates.values())
        self.set_owner("instagram.com", usernames[0] if len(usernames) == 1 else "")
        is_private = next(
            (value.lower() for label, value in fields.items() if _PRIVACY_LABEL.search(label)), ""
        )
        self._is_open = {"true": False, "false": True}.get(is_private)
        return True

    def _handle_post(self, _: Keys, value: Any) -> bool:
        post = convert_to_struct(value, _Post)
        all_media = [*post.media, *(media for field in post.label_values for media in field.media)]
        if image := next((media for media in all_media if not media.is_video), None):
            text, id_ = (
                fix_mojibake(post.title or image.title or _find_caption(post)),
                get_file_stem(image.uri),
            )
            posted_at = parse_timestamp(post.creation_timestamp or post.timestamp or image.creation_timestamp)
            self.photos[id_] = Photo(
                id_, tags=extract_hashtags(text), text=truncate_text(text), posted_at=posted_at
            )
        else:
            self.skip_counts.skipped[NO_PHOTO] += 1
        return True


def _find_caption(post: _Post) -> str:
    """Return the labelled value that is most like a caption: one with a hashtag, or else the longest."""
    fields = (
        field
        for field in post.label_values
        if "://" not in field.value[:8] and not _FIXED_VALUE.fullmatch(field.value.lower())
    )
    best = max(
        fields,
        key=lambda field: (field.label == "Caption", "#" in field.value, len(field.value)),
        default=None,
    )
    return best.value if best else ""


def _find_name(person: _Person, username: str) -> str:
    """Return the display name: in any language, the first labelled value that is no link and no user name."""
    fields = (
        field
        for field in person.label_values
        if field.label == "Name"
        or not (field.value == username or "://" in field.value or "URL" in field.label)
    )
    return next((field.value for field in fields if field.value), "")


def _find_username(person: _Person) -> str | None:
    for field in person.string_list_data[:1]:
        link = _PROFILE_URL.search(field.href)
        return field.value or person.title or (link[1] if link else None)
    for field in person.label_values:
        if field.label == "Username" and field.value:
            return field.value
    # Labels are localized. Search backwards: the display name comes first and can resemble a user name.
    return next(
        (field.value for field in person.label_values[::-1] if _USERNAME.fullmatch(field.value)), None
    )
