"""Reads Hubzilla's channel export and its monthly exports of posts, which contain rows of its database."""

import html
import re
from typing import Any

from msgspec import Struct

from whosees.i18n import create_text
from whosees.importers.bbcode import parse_acl_ids, strip_bbcode
from whosees.importers.json_stream import Keys
from whosees.importers.site_reader import NO_AUDIENCE, NO_PHOTO, SiteReader, SkipCounts, convert_to_struct
from whosees.importers.sources import DataFile
from whosees.importers.text import (
    extract_hashtags,
    format_date,
    get_address_host,
    parse_timestamp,
    truncate_name,
    truncate_text,
)
from whosees.text.friend_features import FRIENDS_SINCE
from whosees_schema.access import Access, Rule, SiteCapabilities
from whosees_schema.observation import Photo

_IMAGE = re.compile(r"\[(?:zmg|img)\b.*?\[/(?:zmg|img)\]", re.DOTALL)


class _Connection(Struct):
    abook_xchan: str
    abook_created: str = ""
    abook_self: bool = False
    abook_pending: bool = False
    abook_blocked: bool = False
    abook_feed: bool = False


class _Channel(Struct):
    xchan_hash: str
    xchan_name: str = ""
    xchan_addr: str = ""
    xchan_url: str = ""


class _Group(Struct):
    id: int
    hash: str
    gname: str = ""
    deleted: bool = False


class _Membership(Struct):
    gid: int
    xchan: str


class _Item(Struct):
    item_thread_top: bool
    item_origin: bool = False
    item_deleted: bool = False
    created: str = ""
    title: str = ""
    body: str = ""
    resource_type: str = ""
    resource_id: str = ""
    allow_cid: str = ""
    allow_gid: str = ""
    deny_cid: str = ""
    deny_gid: str = ""
    public_scope: str = ""
    flags: list[str] = []


class Hubzilla(SiteReader):
    site = "hubzilla"

    def __init__(self, skip_counts: SkipCounts) -> None:
        super().__init__(skip_counts)
        self._fields: dict[str, str] = {}
        self._channels: dict[str, _Channel] = {}
        self._memberships: list[_Membership] = []
        self._items: list[_Item] = []

    def get_capabilities(self) -> SiteCapabilities:
        return SiteCapabilities(["view"], ["public", "group", "person"])

    def read_export(self, file: DataFile) -> bool:
        """Parse the channel or the posts in `file`, and return whether they were recognized."""
        is_recognized = self.read_json(file, self._handle_entry, depth=2)
        self.set_owner(get_address_host(self._fields.get("url", "")), self._fields.get("channel_address", ""))
        return is_recognized

    def finish_records(self) -> None:
        """Add the friends' names and the groups' members, and then the posts, which name the owner's hash."""
        for id_ in self.friends.keys() & self._channels.keys():
            channel = self._channels[id_]
            friend = self.add_friend(id_, html.unescape(channel.xchan_name))
            # Guests with an access token all have the hub itself as their address.
            if channel.xchan_url.rstrip("/") != self._fields.get("url"):
                friend.aliases = [
                    alias for alias in (channel.xchan_addr, channel.xchan_url) if alias not in ("", id_)
                ]
                friend.url = truncate_name(channel.xchan_url)
        groups_by_number = {group.aliases[0]: group for group in self.groups.values()}
        for membership in self._memberships:
            if (group := groups_by_number.get(str(membership.gid))) and membership.xchan in self.friends:
                self.add_group(group.id, members=[membership.xchan])
        if default := self.groups.get(self._fields.get("channel_default_group", "")):
            default.automatic = True
        for item in self._items:
            self._add_item(item)

    def _handle_entry(self, keys: Keys, value: Any) -> bool:
        match keys:
            case ("relocate", "url" | "channel_address" as key) | (
                "channel",
                "channel_hash" | "channel_default_group" as key,
            ):
                self._fields[key] = str(value)
            case ("abook",):
                self._add_connection(convert_to_struct(value, _Connection))
            case ("xchan",):
                channel = convert_to_struct(value, _Channel)
                self._channels[channel.xchan_hash] = channel
            case ("group",):
                if not (group := convert_to_struct(value, _Group)).deleted:
                    self.add_group(group.hash, html.unescape(group.gname)).aliases = [str(group.id)]
            case ("group_member",):
                self._memberships.append(convert_to_struct(value, _Membership))
            case ("item",):
                item = convert_to_struct(value, _Item)
                if item.item_thread_top and item.item_origin and not item.item_deleted:
                    self._items.append(item)
                else:
                    self.skip_counts.skipped[create_text("skip_other_posts")] += 1
            case _:
                return False
        return True

    def _add_connection(self, row: _Connection) -> None:
        if row.abook_pending or row.abook_blocked or row.abook_feed:
            self.skip_counts.skipped[create_text("skip_blocked_contacts")] += 1
        elif not row.abook_self:
            self.add_friend(
                row.abook_xchan,
                "",
                **{FRIENDS_SINCE: format_date(row.abook_created) if row.abook_created > "1" else []},
            )

    def _add_item(self, item: _Item) -> None:
        body, origin = item.body.partition("[share")[0], re.escape(self._fields.get("url", ""))
        ids = re.findall(rf"{origin}/photo/([\w-]+)-\d\b", " ".join(_IMAGE.findall(body)))
        own_id = item.resource_id if item.resource_type == "photo" else ""
        if not (ids := list(dict.fromkeys(filter(None, [own_id, *ids])))):
            self.skip_counts.skipped[NO_PHOTO] += 1
            return
        text, access = strip_bbcode(_IMAGE.sub("", f"{item.title}\n{body}")), self._parse_access(item)
        self.skip_counts.not_understood[NO_AUDIENCE] += access is None
        # A photo has the audience of its own post, or else of the first post that embeds it.
        for id_ in (id_ for id_ in ids if id_ == own_id or id_ not in self.photos):
            self.photos[id_] = Photo(
                id_,
                tags=extract_hashtags(text),
                text=truncate_text(text),
                posted_at=parse_timestamp(item.created),
                access=access,
            )

    def _parse_access(self, item: _Item) -> Access | None:
        own_hash = self._fields.get("channel_hash")

        def list_subjects(groups: str, people: str) -> list[str]:
            person_ids = (id_ for id_ in parse_acl_ids(people) if id_ != own_hash)
            return [
                *(f"group:{id_}" for id_ in parse_acl_ids(groups)),
                *(f"person:{id_}" for id_ in person_ids),
            ]

        deny = list_subjects(item.deny_gid, item.deny_cid)
        if not (item.allow_cid or item.allow_gid):
            # Without lists, a private post follows the channel's permissions, which are not read.
            is_limited = item.public_scope not in ("", "public") or ("private" in item.flags and not deny)
            return None if is_limited else {"view": Rule(["public"], deny)}
        # "Only me" is the owner's hash, which only the channel export tells from a friend's.
        if item.allow_cid and (own_hash is None or "<token:" in item.allow_cid):
            return None
        return {"view": Rule(list_subjects(item.allow_gid, item.allow_cid), deny)}
