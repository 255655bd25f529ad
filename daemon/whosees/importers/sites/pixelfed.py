"""Reads Pixelfed's exported account, follows and posts."""

from functools import partial
from typing import Any

from msgspec import Struct

from whosees.importers.json_stream import Keys
from whosees.importers.site_reader import NO_AUDIENCE, NO_PHOTO, PUBLIC, convert_to_struct
from whosees.importers.sites.mastodon import Mastodon
from whosees.importers.sources import DataFile
from whosees.importers.text import (
    extract_hashtags,
    get_address_host,
    parse_timestamp,
    strip_html,
    truncate_name,
    truncate_text,
)
from whosees_schema.access import Access, Rule, SiteCapabilities
from whosees_schema.observation import Photo

_ACCESS_BY_VISIBILITY: dict[str, Access] = {
    "public": PUBLIC,
    "unlisted": PUBLIC,
    "private": {"view": Rule(["friends"])},
}


class _Attachment(Struct):
    type: str = ""
    description: str = ""


class _Author(Struct):
    username: str = ""
    url: str = ""


class _Status(Struct):
    id: str | int
    visibility: str
    created_at: str = ""
    url: str = ""
    content: str = ""
    spoiler_text: str = ""
    media_attachments: list[_Attachment] = []
    account: _Author | None = None


class Pixelfed(Mastodon):
    """Its account file is an ActivityPub actor, like Mastodon's."""

    site = "pixelfed"

    def get_capabilities(self) -> SiteCapabilities:
        return SiteCapabilities(
            ["view"],
            ["public", "friends"],
            [],
            mixes=False,
            only_me=False,
            friends_open=self.is_open,
            friends_name="Followers",
        )

    def read_profile_urls(self, file: DataFile) -> bool:
        """Parse the follows or followers in `file`, and return whether they were recognized."""
        return self.read_json(file, partial(self.handle_profile_url, file.name), depth=0)

    def read_statuses(self, file: DataFile) -> bool:
        """Parse the posts in `file`, and return whether they were recognized."""
        return self.read_json(file, self._handle_status, depth=0)

    def _handle_status(self, _: Keys, value: Any) -> bool:
        status = convert_to_struct(value, _Status)
        if status.account and "://" in status.account.url:
            self.set_owner(get_address_host(status.account.url), status.account.username.lower())
        if not (
            images := [item for item in status.media_attachments if item.type.lower() in ("image", "photo")]
        ):
            self.skip_counts.skipped[NO_PHOTO] += 1
            return True
        text, access = (
            f"{status.spoiler_text}\n{strip_html(status.content)}",
            _ACCESS_BY_VISIBILITY.get(status.visibility),
        )
        self.skip_counts.not_understood[NO_AUDIENCE] += access is None
        self.photos[str(status.id)] = Photo(
            str(status.id),
            tags=extract_hashtags(text),
            text=truncate_text(text),
            alt=truncate_text("\n".join(image.description for image in images)),
            posted_at=parse_timestamp(status.created_at),
            access=access,
            url=truncate_name(status.url),
        )
        return True
