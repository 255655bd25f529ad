"""Reads Friendica's `.account` and `.backup` files, which contain rows of its database."""

import re
from typing import Any

from msgspec import Struct, field

from whosees.i18n import create_text
from whosees.importers.bbcode import parse_acl_ids, strip_bbcode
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
    normalize_address,
    parse_timestamp,
    truncate_text,
)
from whosees_schema.access import Access, Rule, SiteCapabilities
from whosees_schema.observation import Photo

_FOLLOWERS, _MUTUALS = "~", "&"
_RELATIONS = {1: ["follower"], 2: ["following"], 3: ["follower", "following"]}
_PRIVATE, _PUBLIC_LEVELS = 1, (0, 2)
_IMAGE_POST_TYPE = 16
# Soapbox, community and "automatic friend" pages approve every follower automatically.
_AUTO_APPROVE_PAGE_FLAGS = ("1", "2", "3")

_QUOTED = re.compile(r"\[(share|attachment)\b.*", re.DOTALL)
_IMAGE = re.compile(r"\[img(?:=([^\[\]]*))?\]([^\[\]]*)\[/img\]")
_OWN_IMAGE = re.compile(r"/photo/(\w+)-\d")
_MENTION = re.compile(r"[@!]\[url=([^\[\]]+)\][^\[\]]*\[/url\]")


class _Contact(Struct):
    id: int
    name: str = ""
    addr: str = ""
    url: str = ""
    network: str = ""
    location: str = ""
    about: str = ""
    keywords: str = ""
    rel: int = 0
    is_self: bool = field(default=False, name="self")
    deleted: bool = False
    pending: bool = False
    blocked: bool = False


class _Circle(Struct):
    id: int
    name: str = ""
    deleted: bool = False
    cid: int = 0


class _Membership(Struct, rename="kebab"):
    gid: int
    contact_id: int


class _Item(Struct):
    guid: str
    gravity: int
    origin: bool = False
    deleted: bool = False
    private: int | None = None
    created: str = ""
    title: str = ""
    body: str = ""
    resource_id: str = field(default="", name="resource-id")
    post_type: int = field(default=0, name="post-type")
    allow_cid: str = ""
    allow_gid: str = ""
    deny_cid: str = ""
    deny_gid: str = ""


class Friendica(SiteReader):
    """Relies on the order in which Friendica writes a file: the account first, then the posts."""

    site = "friendica"

    def __init__(self, skip_counts: SkipCounts) -> None:
        super().__init__(skip_counts)
        self._user: dict[str, str] = {}
        self._contacts: dict[str, _Contact] = {}
        self._ids_by_url: dict[str, str] = {}
        self._memberships: list[_Membership] = []

    def get_capabilities(self) -> SiteCapabilities:
        is_open = self._user.get("page-flags") in _AUTO_APPROVE_PAGE_FLAGS if self._user else None
        return SiteCapabilities(["view"], friends_open=is_open, friends_name="Followers")

    def read_export(self, file: DataFile) -> bool:
        """Parse the account or backup `file`, and return whether it was recognized."""
        self._user = {}
        is_recognized = self.read_json(file, self._handle_entry, depth=2)
        self.set_owner(get_address_host(self._user.get("url", "")), self._user.get("nickname", "").lower())
        return is_recognized

    def finish_records(self) -> None:
        """Add the circle memberships, and remove friends that are duplicated under their URL."""
        for membership in self._memberships:
            if str(membership.gid) in self.groups and (
                friend := self._get_friend_id(str(membership.contact_id))
            ):
                self.add_group(str(membership.gid), members=[friend])
        if default := self.groups.get(self._user.get("def_gid", "")):
            default.automatic = True
        # The contacts CSV can identify by URL a friend whom the account file identifies by address.
        for url, id_ in self._ids_by_url.items():
            if url != id_:
                self.friends.pop(url, None)

    def _handle_entry(self, keys: Keys, value: Any) -> bool:
        match keys:
            case ("baseurl",):
                self._user["url"] = convert_to_struct(value, str)
            case "user", "nickname" | "def_gid" | "page-flags" as key:
                self._user[key] = str(value)
            case ("contact",):
                self._add_contact(convert_to_struct(value, _Contact))
            case ("circle" | "group",):
                self._add_circle(convert_to_struct(value, _Circle))
            case ("circle_member" | "group_member",):
                self._memberships.append(convert_to_struct(value, _Membership))
            case ("item",):
                self._add_item(convert_to_struct(value, _Item))
            case _:
                return False
        return True

    def _add_contact(self, contact: _Contact) -> None:
        self._contacts[str(contact.id)] = contact
        if contact.is_self:
            self._user.setdefault("url", contact.url)
        elif id_ := self._get_friend_id(str(contact.id)):
            friend = self.add_friend(
                id_,
                contact.name,
                relation=_RELATIONS.get(contact.rel, []),
                server=[get_address_host(id_)],
                city=[contact.location],
                interests=contact.keywords.split(","),
            )
            friend.bio = truncate_text(strip_bbcode(contact.about))
            friend.aliases = [
                alias for alias in (f"contact:{contact.id}", contact.url) if alias not in (id_, "")
            ]
            friend.url = contact.url or None
            if contact.rel in _RELATIONS:
                friend.follower = "follower" in _RELATIONS[contact.rel]
            self._ids_by_url[contact.url] = id_
        else:
            self.skip_counts.skipped[create_text("skip_deleted_contacts")] += 1

    def _get_friend_id(self, contact_id: str) -> str | None:
        row = self._contacts.get(contact_id)
        if row is None or row.is_self or row.deleted or row.pending or row.blocked or row.network == "feed":
            return None
        return normalize_address(row.addr or row.url)

    def _add_circle(self, circle: _Circle) -> None:
        if circle.deleted:
            self.skip_counts.skipped[create_text("skip_deleted_circles")] += 1
        else:
            # A circle with a `cid` mirrors a forum's members, so the user does not fill it.
            self.add_group(str(circle.id), circle.name).automatic = bool(circle.cid) or None

    def _add_item(self, item: _Item) -> None:
        if not item.origin or item.gravity or item.deleted:
            self.skip_counts.skipped[create_text("skip_other_posts")] += 1
            return
        body = _QUOTED.sub("", item.body)
        alts = {item.resource_id: ""} if item.resource_id else {}
        for attribute, content in _IMAGE.findall(body):
            url, alt = (attribute, content) if "/" in attribute else (content, "")
            own_image = _OWN_IMAGE.search(url)
            alts[own_image[1] if own_image else item.resource_id or item.guid] = alt
        if not alts and item.post_type == _IMAGE_POST_TYPE:
            # The images of a post from the Mastodon API are attachments, which the export omits.
            alts[item.guid] = ""
        if not alts:
            self.skip_counts.skipped[NO_PHOTO] += 1
            return
        text = strip_bbcode(_IMAGE.sub("", _MENTION.sub("", f"{item.title}\n{body}")))
        people = [self._ids_by_url[url] for url in _MENTION.findall(body) if url in self._ids_by_url]
        if (access := self._parse_access(item)) is None:
            self.skip_counts.not_understood[NO_AUDIENCE] += 1
        for id_, alt in alts.items():
            # A photo has the audience of its own post, or else of the first post that embeds it.
            if id_ == item.resource_id or id_ not in self.photos:
                self.photos[id_] = Photo(
                    id_,
                    tags=extract_hashtags(text),
                    text=truncate_text(text),
                    alt=truncate_text(alt),
                    people=people or None,
                    posted_at=parse_timestamp(item.created),
                    access=access,
                )

    def _parse_access(self, item: _Item) -> Access | None:
        if item.private != _PRIVATE:
            # The server shows a non-private post to everyone, regardless of its access lists.
            return PUBLIC if item.private in _PUBLIC_LEVELS else None
        circles, contacts = parse_acl_ids(item.allow_gid), parse_acl_ids(item.allow_cid)
        # A denial stays even if its circle or contact is gone: dropping it would widen the audience.
        deny = [self._resolve_circle(id_) or f"group:{id_}" for id_ in parse_acl_ids(item.deny_gid)]
        deny += [self._resolve_person(id_) or f"person:contact:{id_}" for id_ in parse_acl_ids(item.deny_cid)]
        allow = list(
            filter(None, [*map(self._resolve_circle, circles), *map(self._resolve_person, contacts)])
        )
        if not allow and not self._is_only_me(circles, contacts):
            return None
        return {"view": Rule([subject for subject in allow if subject not in deny], deny)}

    def _is_only_me(self, circles: list[str], contacts: list[str]) -> bool:
        """The server adds the owner to every list, under a public contact id that is not in the export."""
        if circles or len(contacts) != 1:
            return False
        return contacts[0] not in self._contacts or self._contacts[contacts[0]].is_self

    def _resolve_circle(self, id_: str) -> str | None:
        if id_ == _FOLLOWERS:
            return "friends"
        if id_ == _MUTUALS and id_ not in self.groups:
            mutual = (
                self._get_friend_id(contact_id) for contact_id, row in self._contacts.items() if row.rel == 3
            )
            self.add_group(id_, "Mutuals", filter(None, mutual)).automatic = True
        return f"group:{id_}" if id_ in self.groups else None

    def _resolve_person(self, contact_id: str) -> str | None:
        id_ = self._get_friend_id(contact_id)
        return f"person:{id_}" if id_ else None
