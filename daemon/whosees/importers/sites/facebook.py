"""Reads Facebook's JSON export, which has no ids for people and no audiences for posts."""

import re
from collections import Counter, defaultdict
from typing import Any

from msgspec import Struct, field

from whosees.i18n import create_text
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
    truncate_name,
    truncate_text,
)
from whosees.store.merge import merge_fields
from whosees.text.friend_features import FRIENDS_SINCE
from whosees.text.normalization import normalize_text
from whosees_schema.access import SiteCapabilities
from whosees_schema.observation import Photo

# The list of people who are kept out, in the languages of Facebook's interface. Model-written.
_RESTRICTED_NAME = re.compile(
    "restricted|eingeschrankt|restreint|acceso restringido|restringid[oa]s?|restritos?"
    "|con restrizioni|beperkt|ograniczony dostep|k[iı]s[iı]tl[iı]|dibatasi"
    "|(с )?ограниченны[ие]( доступ)?|制限|制限リスト|受限|受限制|제한됨?"
)
_POSTS_KEY = re.compile(rb'\s*\{\s*"(status_updates|other_photos)')


class _Person(Struct):
    name: str
    timestamp: int = 0


class _Field(Struct):
    value: str = ""
    fields: list[_Field] = field(default_factory=list, name="dict")


class _List(Struct):
    fbid: str | int
    label_values: list[_Field]


class _OldList(Struct):
    name: str
    members: list[str | _Person] = []


class _Part(Struct):
    post: str = ""
    media: Media | None = None


class _Attachment(Struct):
    data: list[_Part] = []


class _Post(Struct):
    timestamp: int
    data: list[_Part] = []
    attachments: list[_Attachment] = []
    tags: list[str | _Person] = []


class _Album(Struct):
    name: str
    photos: list[Media]


def _get_person_name(person: str | _Person) -> str:
    return truncate_name(fix_mojibake(person if isinstance(person, str) else person.name)) or ""


class Facebook(SiteReader):
    site = "facebook"
    list_keys = (b"friends", b"status_updates", b"other_photos")

    def __init__(self, skip_counts: SkipCounts) -> None:
        super().__init__(skip_counts)
        self._id_counts: Counter[str] = Counter()
        self._member_names: dict[str, list[str]] = {}
        self._tagged_names: dict[str, list[str]] = {}

    def get_capabilities(self) -> SiteCapabilities:
        return SiteCapabilities(["view"])

    def read_friends(self, file: DataFile) -> bool:
        """Parse the friend list in `file`, and return whether it was recognized."""
        self._id_counts.clear()
        return self.read_json(file, self._handle_friend)

    def read_lists(self, file: DataFile) -> bool:
        """Parse the custom friend lists in `file`, and return whether they were recognized."""
        return self.read_json(file, self._handle_list, depth=0)

    def read_posts(self, file: DataFile) -> bool:
        """Parse the posts in `file`, and return whether they were recognized."""
        # The posts are under a key or in a bare array, and a single one can be the whole file.
        return self.read_json(file, self._handle_post, depth=1 if _POSTS_KEY.search(file.head[:100]) else 0)

    def read_album(self, file: DataFile) -> bool:
        """Parse the album in `file`, and return whether it was recognized."""
        return self.read_json(file, self._handle_album, depth=0)

    def finish_records(self) -> None:
        """Resolve the names of list members and tagged people to friend ids, where they are unambiguous."""
        ids_by_name = defaultdict(list)
        for friend in self.friends.values():
            ids_by_name[friend.name].append(friend.id)

        def resolve_names(names: list[str], ambiguous_reason: str, unknown_reason: str) -> list[str]:
            matches = [ids_by_name.get(name, []) for name in names]
            self.skip_counts.not_understood[ambiguous_reason] += sum(len(ids) > 1 for ids in matches)
            self.skip_counts.skipped[unknown_reason] += matches.count([])
            return [ids[0] for ids in matches if len(ids) == 1]

        for id_, names in self._member_names.items():
            self.add_group(
                id_,
                members=resolve_names(
                    names, create_text("skip_ambiguous_members"), create_text("skip_unknown_members")
                ),
            )
        for id_, names in self._tagged_names.items():
            self.photos[id_].people = (
                resolve_names(names, create_text("skip_ambiguous_tagged"), create_text("skip_unknown_tagged"))
                or None
            )
        self.skip_counts.skipped[NO_AUDIENCE] += len(self.photos)

    def _handle_friend(self, keys: Keys, value: Any) -> bool:
        if keys not in (("friends",), ("friends_v2",)):
            return False
        person = convert_to_struct(value, _Person)
        # The friendship timestamp distinguishes friends with equal names, and is stable across exports.
        id_ = f"named:{_get_person_name(person)}@{person.timestamp}"
        self._id_counts[id_] += 1
        self.add_friend(
            id_ if self._id_counts[id_] == 1 else f"{id_}#{self._id_counts[id_]}",
            _get_person_name(person),
            **{FRIENDS_SINCE: format_date(person.timestamp)},
        )
        return True

    def _handle_list(self, _: Keys, value: Any) -> bool:
        if isinstance(value, dict) and "friend_lists_v2" in value:
            for old_list in convert_to_struct(value["friend_lists_v2"], list[_OldList]):
                self._add_list(
                    self.add_named_group(_get_person_name(old_list.name)).id, old_list.name, old_list.members
                )
            return True
        # Labels are localized, so parse by structure: the name, then the nested members.
        record = convert_to_struct(value, _List)
        members = (member for label in record.label_values for member in label.fields)
        names: list[str | _Person] = [_get_first_value(member.fields) for member in members]
        self._add_list(str(record.fbid), _get_first_value(record.label_values), names)
        return True

    def _add_list(self, id_: str, name: str, members: list[str | _Person]) -> None:
        self.add_group(id_, fix_mojibake(name)).kept_out = (
            bool(_RESTRICTED_NAME.fullmatch(normalize_text(fix_mojibake(name)))) or None
        )
        self._member_names.setdefault(id_, []).extend(map(_get_person_name, members))

    def _handle_post(self, keys: Keys, value: Any) -> bool:
        if keys == ("other_photos_v2",):
            self._add_photo(convert_to_struct(value, Media))
            return True
        if keys not in ((), ("status_updates",)):
            return False
        post = convert_to_struct(value, _Post)
        text = "\n".join(fix_mojibake(part.post) for part in post.data if part.post)
        media = [part.media for attachment in post.attachments for part in attachment.data if part.media]
        ids = list(filter(None, (self._add_photo(item, text, post.timestamp) for item in media)))
        if not ids:
            self.skip_counts.skipped[NO_PHOTO] += 1
        if post.tags:
            self._tagged_names.update({id_: list(map(_get_person_name, post.tags)) for id_ in ids})
        return True

    def _handle_album(self, _: Keys, value: Any) -> bool:
        album = convert_to_struct(value, _Album)
        for media in album.photos:
            self._add_photo(media, album=fix_mojibake(album.name))
        return True

    def _add_photo(
        self, media: Media, text: str = "", post_timestamp: int = 0, album: str = ""
    ) -> str | None:
        """Add `media` and return its id, or None if it is no photo. Posts and albums share only its file
        name.
        """
        if media.is_video or "stickers_used/" in media.uri or "://" in media.uri:
            return None
        text = "\n".join(dict.fromkeys([text, fix_mojibake(media.description)]))
        id_ = get_file_stem(media.uri)
        posted_at = parse_timestamp(post_timestamp or media.creation_timestamp)
        photo = Photo(
            id_,
            tags=extract_hashtags(text),
            text=truncate_text(text),
            album=truncate_name(album),
            posted_at=posted_at,
        )
        stored = self.photos.get(id_, photo)
        self.photos[id_] = merge_fields(stored, photo) if post_timestamp else merge_fields(photo, stored)
        return id_


def _get_first_value(fields: list[_Field]) -> str:
    return next((entry.value for entry in fields if entry.value), "")
