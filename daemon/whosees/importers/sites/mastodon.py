"""Reads Mastodon's `actor.json` and `outbox.json`. Follows and lists are separate CSV files.

A backup of Pleroma or Akkoma has the same two files, and its follows as collections of profile URLs.
"""

import re
from typing import Any

from msgspec import Struct

from whosees.i18n import create_text
from whosees.identity.references import IdMapper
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
    get_address_host,
    get_file_stem,
    normalize_address,
    parse_timestamp,
    strip_html,
    truncate_name,
    truncate_text,
)
from whosees_schema.access import Access, Rule, SiteCapabilities
from whosees_schema.observation import Photo

_PUBLIC_RECIPIENTS = {"https://www.w3.org/ns/activitystreams#Public", "as:Public", "Public"}
_NAMED_ACTOR = re.compile(r"https?://([^/]+)/users/([^/]+)")
_PROFILE_URL = re.compile(r"https?://([^/]+)/(?:@|users/|channel/|profile/|u/)?([^/@?]+)/?")


class _Actor(Struct, rename="camel"):
    id: str
    preferred_username: str
    webfinger: str = ""
    manually_approves_followers: bool | None = None


class _Attachment(Struct, rename="camel"):
    media_type: str = ""
    url: Any = None
    name: str = ""


class _Tag(Struct):
    type: str = ""
    name: str = ""
    href: str = ""


class _Status(Struct):
    id: str
    url: str = ""
    published: str = ""
    summary: str = ""
    content: str = ""
    to: list[str] | None = None
    cc: list[str] | None = None
    attachment: list[_Attachment] = []
    tag: list[_Tag] = []


class _Activity(Struct):
    type: str
    object: Any
    actor: str = ""


class Mastodon(SiteReader):
    site = "mastodon"

    def __init__(self, skip_counts: SkipCounts) -> None:
        super().__init__(skip_counts)
        self.is_open: bool | None = None
        # A server's web host can differ from the domain in its account addresses.
        self._host = self._domain = ""

    def get_capabilities(self) -> SiteCapabilities:
        return SiteCapabilities(
            ["view"],
            ["public", "friends", "person"],
            [],
            friends_open=self.is_open,
            friends_name="Followers",
        )

    def read_actor(self, file: DataFile) -> bool:
        """Parse the account profile in `file`, and return whether it was recognized."""
        return self.read_json(file, self._handle_actor, depth=0)

    def read_outbox(self, file: DataFile) -> bool:
        """Parse the posts in `file`, and return whether they were recognized."""
        return self.read_json(file, self._handle_activity)

    def read_collection(self, file: DataFile) -> bool:
        """Parse Pleroma's follows or followers in `file`, and return whether they were recognized."""
        self.site = "pleroma"

        def handle_entry(keys: Keys, value: Any) -> bool:
            return (
                self.handle_profile_url(file.name, keys, value)
                if keys == ("orderedItems",)
                else keys == ("totalItems",)
            )

        return self.read_json(file, handle_entry)

    def handle_profile_url(self, file_name: str, _: Keys, value: Any) -> bool:
        """Add the person at the URL `value`, as a follower if `file_name` says so, or else as a follow."""
        url, is_follower = convert_to_struct(value, str), "followers" in file_name.rpartition("/")[2].lower()
        if not url.startswith(("https://", "http://")):
            return False
        profile = _PROFILE_URL.fullmatch(url.lower())
        id_ = f"{profile[2]}@{profile[1]}" if profile else url
        friend = self.add_friend(
            id_, relation=["follower" if is_follower else "following"], server=[get_address_host(id_)]
        )
        friend.url, friend.follower = truncate_name(url), is_follower or friend.follower
        return True

    def finish_records(self) -> None:
        """Qualify the addresses of accounts on the user's own server with its domain."""
        if not self._domain:
            return
        id_mapper = IdMapper(self._expand_local_address, lambda id_: id_)
        for friend in self.friends.values():
            friend.id = self._expand_local_address(friend.id)
        self.friends = {friend.id: friend for friend in self.friends.values()}
        self.groups = {id_: id_mapper.map_group(group) for id_, group in self.groups.items()}
        if self._host != self._domain:
            self.photos = {id_: id_mapper.map_photo(photo) for id_, photo in self.photos.items()}

    def _expand_local_address(self, person: str) -> str:
        user, _, domain = person.partition("@")
        return f"{user}@{self._domain}" if domain in ("", self._host) and "://" not in person else person

    def _handle_actor(self, _: Keys, value: Any) -> bool:
        actor = convert_to_struct(value, _Actor)
        self._host = get_address_host(actor.id)
        self._domain = get_address_host(normalize_address(actor.webfinger)) or self._host
        is_locked = actor.manually_approves_followers
        self.is_open = None if is_locked is None else not is_locked
        self.set_owner(self._host, actor.preferred_username.lower())
        return True

    def _handle_activity(self, keys: Keys, value: Any) -> bool:
        if keys != ("orderedItems",):
            return keys == ("totalItems",) and value == 0
        activity = convert_to_struct(value, _Activity)
        if activity.type != "Create":
            self.skip_counts.skipped[create_text("skip_boosts")] += 1
            return True
        if actor_match := _NAMED_ACTOR.fullmatch(activity.actor.lower()):
            self.set_owner(*actor_match.groups())
        self._add_status(convert_to_struct(activity.object, _Status), activity.actor)
        return True

    def _add_status(self, status: _Status, actor: str) -> None:
        images = [
            attachment for attachment in status.attachment if attachment.media_type.startswith("image/")
        ]
        if not images:
            self.skip_counts.skipped[NO_PHOTO] += 1
            return
        mentions = {
            tag.href: _get_mention_address(tag) for tag in status.tag if tag.type == "Mention" and tag.name
        }
        tags = (truncate_name(tag.name.removeprefix("#")) for tag in status.tag if tag.type == "Hashtag")
        photo = self.photos[status.id] = Photo(
            status.id.rpartition("/")[2],
            tags=list(filter(None, tags)) or None,
            text=truncate_text(f"{status.summary}\n{strip_html(status.content)}"),
            alt=truncate_text("\n".join(image.name for image in images)),
            people=list(mentions.values()) or None,
            posted_at=parse_timestamp(status.published),
            access=_parse_access(status, actor, mentions),
            url=truncate_name(status.url),
        )
        if isinstance(images[0].url, str):
            self.photo_ids_by_file_stem[get_file_stem(images[0].url)] = photo.id
        if photo.access is None:
            self.skip_counts.not_understood[NO_AUDIENCE] += 1


def _get_mention_address(tag: _Tag) -> str:
    person = normalize_address(tag.name)
    return person if "@" in person else f"{person}@{get_address_host(tag.href)}"


def _parse_access(status: _Status, actor: str, mentions: dict[str, str]) -> Access | None:
    if status.to is None and status.cc is None:
        return None
    to, cc = status.to or [], status.cc or []
    # An unlisted post has everyone in `cc`, and anyone can read it.
    if not _PUBLIC_RECIPIENTS.isdisjoint(to + cc):
        return PUBLIC
    # Mentioned people can read a post at any level.
    mentioned_subjects = [f"person:{person}" for person in mentions.values()]
    if f"{actor or status.id.partition('/statuses/')[0]}/followers" in to:
        return {"view": Rule(["friends", *mentioned_subjects])}
    if mentions.keys() >= {*to, *cc} - {actor}:
        return {"view": Rule(mentioned_subjects)}
    return None
