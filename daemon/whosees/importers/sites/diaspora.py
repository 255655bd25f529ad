"""Reads diaspora*'s JSON export, in format 2.0 and in that of version 0.6."""

import re
from collections import Counter
from typing import Any

from msgspec import Struct

from whosees.importers.json_stream import Keys
from whosees.importers.site_reader import (
    NO_AUDIENCE,
    NO_PHOTO,
    PUBLIC,
    SiteReader,
    SkipCounts,
    convert_to_struct,
)
from whosees.importers.sources import DataFile
from whosees.importers.text import (
    extract_hashtags,
    get_address_host,
    get_file_stem,
    normalize_address,
    parse_timestamp,
    truncate_text,
)
from whosees_schema.access import Rule, SiteCapabilities
from whosees_schema.observation import Photo

_MENTION = re.compile(r"@\{(?:([^{};]*); )?([^{} ]+)\}")


class _Aspect(Struct):
    name: str


class _Contact(Struct):
    account_id: str = ""
    person_diaspora_handle: str = ""
    person_guid: str = ""
    person_name: str = ""
    receiving: bool = False
    sharing: bool = False
    contact_groups_membership: list[str] = []
    aspects: list[_Aspect] = []


class _Post(Struct):
    guid: str
    author: str = ""
    diaspora_handle: str = ""
    type: str = ""
    text: str = ""
    public: bool | None = None
    created_at: str = ""
    photos: list[Any] = []


class _Entity(Struct):
    entity_type: str
    entity_data: dict[str, Any]
    subscribed_users_ids: list[str] = []


class Diaspora(SiteReader):
    site = "diaspora"

    def __init__(self, skip_counts: SkipCounts) -> None:
        super().__init__(skip_counts)
        self._photos_by_recipients: dict[frozenset[str], list[Photo]] = {}

    def get_capabilities(self) -> SiteCapabilities:
        return SiteCapabilities(
            ["view"],
            ["public", "friends", "group"],
            [],
            only_me=False,
            later_members_see=False,
            friends_name="All aspects",
        )

    def read_export(self, file: DataFile) -> bool:
        """Parse the export `file`, and return whether it was recognized."""
        return self.read_json(file, self._handle_entry, depth=2)

    def finish_records(self) -> None:
        """Infer the audiences of limited posts, now that all aspects are known."""
        aspects = {id_: frozenset(group.members or ()) for id_, group in self.groups.items()}
        for recipients, photos in self._photos_by_recipients.items():
            rule = _infer_audience(recipients, aspects)
            for photo in photos:
                photo.access = {"view": rule}

    def _handle_entry(self, keys: Keys, value: Any) -> bool:
        match keys:
            case "user", "profile" if isinstance(value, dict) and "entity_data" in value:
                self._set_author(
                    convert_to_struct(convert_to_struct(value, _Entity).entity_data.get("author", ""), str)
                )
            case "user", "contact_groups" | "aspects":
                self.add_named_group(convert_to_struct(value, _Aspect).name)
            case "user", "contacts":
                self._add_contact(convert_to_struct(value, _Contact))
            case "user", "posts" if isinstance(value, dict) and "entity_data" in value:
                self._add_entity(convert_to_struct(value, _Entity))
            case "user", "posts":
                post = convert_to_struct(value, _Post)
                # The old format does not indicate which posts have photos, so all original posts are kept.
                self._add_post(post, [], keep=post.type != "Reshare")
            case _:
                return False
        return True

    def _set_author(self, handle: str) -> None:
        user, _, host = normalize_address(handle).partition("@")
        self.set_owner(host, user)

    def _add_contact(self, contact: _Contact) -> None:
        handle = normalize_address(contact.account_id or contact.person_diaspora_handle)
        relation = ["following"] * contact.receiving + ["follower"] * contact.sharing
        friend = self.add_friend(
            handle, contact.person_name, relation=relation, server=[get_address_host(handle)]
        )
        if contact.person_guid:
            friend.aliases = [f"guid:{contact.person_guid}"]
        for name in contact.contact_groups_membership + [aspect.name for aspect in contact.aspects]:
            self.add_named_group(name, [handle] if handle else [])

    def _add_entity(self, entity: _Entity) -> None:
        post = convert_to_struct(entity.entity_data, _Post)
        self._add_post(post, entity.subscribed_users_ids, keep=bool(post.photos))

    def _add_post(self, post: _Post, recipients: list[str], keep: bool) -> None:
        self._set_author(post.author or post.diaspora_handle)
        if not keep:
            self.skip_counts.skipped[NO_PHOTO] += 1
            return
        photo = self.photos[post.guid] = Photo(
            post.guid,
            tags=extract_hashtags(post.text),
            text=truncate_text(_MENTION.sub("", post.text)),
            people=[normalize_address(handle) for _, handle in _MENTION.findall(post.text)] or None,
            posted_at=parse_timestamp(post.created_at),
        )
        match post.photos:
            case [{"entity_data": {"remote_photo_name": str(file_name)}}, *_]:
                self.photo_ids_by_file_stem[get_file_stem(file_name)] = photo.id
        if post.public:
            photo.access = PUBLIC
        elif recipients:
            self._photos_by_recipients.setdefault(frozenset(map(normalize_address, recipients)), []).append(
                photo
            )
        else:
            self.skip_counts.not_understood[NO_AUDIENCE] += 1


def _infer_audience(recipients: frozenset[str], aspects: dict[str, frozenset[str]]) -> Rule:
    """Return the rule of a post from its `recipients`; the export omits the selected aspects.

    Only a subset of `recipients` in `aspects` is a candidate. A candidate was selected if it is the only one
    that contains some recipient. The remaining recipients become `person` subjects.
    """
    candidates = {id_: members for id_, members in aspects.items() if members <= recipients}
    aspect_counts = Counter(member for members in candidates.values() for member in members)
    selected_ids = [
        id_ for id_, members in candidates.items() if any(aspect_counts[member] == 1 for member in members)
    ]
    others = recipients.difference(*(aspects[id_] for id_ in selected_ids))
    return Rule([f"group:{id_}" for id_ in selected_ids] + [f"person:{handle}" for handle in sorted(others)])
