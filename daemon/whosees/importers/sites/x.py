"""Reads X's archive. Its `.js` files are JSON after an assignment, and are never executed."""

import html
import re
from datetime import datetime
from email.utils import parsedate_to_datetime
from functools import partial
from typing import Any

from msgspec import Struct

from whosees.i18n import create_text
from whosees.importers.json_stream import Keys
from whosees.importers.site_reader import NO_AUDIENCE, NO_PHOTO, SiteReader, SkipCounts, convert_to_struct
from whosees.importers.sources import DataFile
from whosees.importers.text import extract_hashtags, parse_timestamp, truncate_name, truncate_text
from whosees_schema.access import SiteCapabilities
from whosees_schema.observation import Photo

_KIND = re.compile(rb"window\.YTD\.(account|following|follower|lists_created|tweets?)\.part")
_MEDIA_FILE = re.compile(r"(?:^|/)tweets?_media/(\d+)-[^/]*$")
_LINK = re.compile(r"https://t\.co/\w+")


class _Account(Struct, rename="camel"):
    account_id: str | int


class _List(Struct):
    url: str


class _Mention(Struct):
    id_str: str = ""
    id: str | int = ""
    name: str = ""
    screen_name: str = ""


class _Media(Struct):
    type: str = ""


class _Entities(Struct):
    user_mentions: list[_Mention] = []
    media: list[_Media] = []


class _Tweet(Struct):
    id_str: str
    created_at: str = ""
    full_text: str = ""
    entities: _Entities | None = None
    extended_entities: _Entities | None = None


class X(SiteReader):
    site = "x"

    def __init__(self, skip_counts: SkipCounts) -> None:
        super().__init__(skip_counts)
        self._names: dict[str, str] = {}

    def get_capabilities(self) -> SiteCapabilities:
        return SiteCapabilities(
            ["view"], ["public"], [], mixes=False, only_me=False, friends_name="Followers"
        )

    def read_export(self, file: DataFile) -> bool:
        """Parse one `.js` `file` of the archive, and return whether it was recognized."""
        kind = _KIND.search(file.head[:100])
        return kind is not None and self.read_json(
            file, partial(self._handle_entry, kind[1].decode()), depth=0
        )

    def find_photo_id(self, path: str) -> str | None:
        """Return the tweet id with which the name of the image file `path` starts."""
        return match[1] if (match := _MEDIA_FILE.search(path)) else None

    def finish_records(self) -> None:
        """Set `follower` and the name of each friend."""
        # The archive lists every follower, so once that list is read the others do not follow.
        if any(friend.follower for friend in self.friends.values()):
            for friend in self.friends.values():
                friend.follower = bool(friend.follower)
        # The follow lists contain only numeric ids. Mentions are the only source of names.
        for friend in self.friends.values():
            friend.name = truncate_name(self._names.get(friend.id, ""))
        self.skip_counts.skipped[NO_AUDIENCE] += len(self.photos)

    def _handle_entry(self, kind: str, _: Keys, value: Any) -> bool:
        entry = convert_to_struct(value, dict[str, Any])
        if kind == "account":
            self.set_owner("x.com", str(convert_to_struct(entry.get(kind), _Account).account_id))
        elif kind in ("following", "follower"):
            friend = self.add_friend(
                str(convert_to_struct(entry.get(kind), _Account).account_id), relation=[kind]
            )
            if kind == "follower":
                friend.follower = True
        elif kind == "lists_created":
            id_ = convert_to_struct(entry.get("userListInfo"), _List).url.rstrip("/").rpartition("/")[2]
            self.skip_counts.skipped[create_text("skip_unknown_lists")] += 1
            # Older lists have a slug here, by which no page identifies them.
            if id_.isdigit():
                self.add_group(id_)
        else:
            self._add_tweet(convert_to_struct(entry.get("tweet", entry), _Tweet))
        return True

    def _add_tweet(self, tweet: _Tweet) -> None:
        mentions = tweet.entities.user_mentions if tweet.entities else []
        people = {
            mention.id_str or str(mention.id): mention.name or mention.screen_name for mention in mentions
        }
        # An account that no longer exists is mentioned as -1.
        people = {id_: name for id_, name in people.items() if id_.isdigit()}
        self._names.update(people)
        media = (tweet.extended_entities or tweet.entities or _Entities()).media
        if tweet.full_text.startswith("RT @"):
            self.skip_counts.skipped[create_text("skip_reposts")] += 1
        elif all(item.type != "photo" for item in media):
            self.skip_counts.skipped[NO_PHOTO] += 1
        else:
            text = html.unescape(_LINK.sub("", tweet.full_text))
            self.photos[tweet.id_str] = Photo(
                tweet.id_str,
                tags=extract_hashtags(text),
                text=truncate_text(text),
                people=list(people) or None,
                posted_at=_parse_tweet_date(tweet.created_at),
            )


def _parse_tweet_date(text: str) -> datetime | None:
    """Parse a date such as `Wed May 01 10:00:00 +0000 2024`, which is never localized."""
    try:
        return parse_timestamp(parsedate_to_datetime(text).isoformat())
    except ValueError, OverflowError:
        return None
