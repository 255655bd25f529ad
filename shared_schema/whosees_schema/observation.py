"""The records that adapters and importers produce, and the routes that store, export and delete them."""

from datetime import datetime
from typing import Annotated

from msgspec import Meta

from .access import Access, AudienceFix, SiteCapabilities
from .base import MAX_ITEMS, Id, Many, Message, Name, PartialMessage, Route, Text
from .images import Embedding, ImageFile, ThumbnailFile
from .settings import Settings


class Record(PartialMessage):
    """An entity can have several ids. Records that share an id or an alias are one record.

    The exception is an alias that is observed with a second id of the same kind: it moves to that record.
    """

    id: Id
    aliases: Many[Id] = []


class Friend(Record):
    """`no_group`: the user chose to leave them in none. `gone`: no longer a friend.

    `fine`: the user has approved their groups.
    `excluded`: the user keeps them out of every audience (true), or has ended an exclusion (false).
    `follower`: whether they follow the user, on a site whose `friends` subject means followers.
    `moved_from`: the friend whose account has moved to this one. When it is first observed, their exclusion
    is copied, and their groups are planned.
    """

    name: Name | None = None
    attributes: Annotated[dict[Name, Many[Name]], Meta(max_length=MAX_ITEMS)] | None = None
    mutuals: Many[Id] | None = None
    bio: Text | None = None
    comments: Many[Text] | None = None
    url: Name | None = None
    no_group: bool | None = None
    excluded: bool | None = None
    follower: bool | None = None
    fine: bool | None = None
    gone: bool | None = None
    moved_from: Id | None = None


class Group(Record):
    """`members` are added and `removed` taken out; with `complete`, `members` is everyone.

    `automatic`: the site puts every new friend in it. `gone`: deleted on the site.
    `kept_out`: it holds the people whom the user keeps out, so it is never an audience.
    `joining` and `leaving` are the user's plans. Each lasts until `members` agrees with it.
    `fulfilled_at`: by friend, when a `complete` list ended a plan. It resumes if the next list disagrees.
    """

    name: Name | None = None
    members: Many[Id] | None = None
    removed: Many[Id] = []
    complete: bool = False
    automatic: bool | None = None
    kept_out: bool | None = None
    gone: bool | None = None
    joining: Many[Id] | None = None
    leaving: Many[Id] | None = None
    fulfilled_at: dict[Id, Annotated[datetime, Meta(tz=True)]] | None = None

    @property
    def intended(self) -> list[str]:
        """The member ids after the plans are applied. For training only; access checks use `members`."""
        leaving = set(self.leaving or ())
        return [id_ for id_ in (*(self.members or ()), *(self.joining or ())) if id_ not in leaving]

    @property
    def is_draft(self) -> bool:
        """Whether the group is planned and does not exist on the site yet."""
        return self.members is None and bool(self.joining) and self.id.startswith("named:")


class Photo(Record):
    """`people` are the friends tagged in it; `keywords` and `has_gps` come from the file.

    `fine`: the user has approved its audience. It is reset when the audience changes.
    `gone`: deleted on the site.
    `accepted_findings`: digests of the rule violations and exclusions that `fine` covers.
    `estimated_posted_at`: an approximate date. It becomes `posted_at` if that is unknown, and is not stored.
    `future_dated`: `posted_at` was in the future when observed. The daemon sets it.
    `image`: an image file or a thumbnail of it. It is analysed, and never stored in this record.
    `embedding`: the image model's result for `image`. The daemon sets it, or `/v1/inspect/image` returned it.
    `embedding_model`: the model version behind `embedding`, by default the current one. Others are ignored.
    `image_digest`: identifies the latest `image`, so that it is analysed once. The daemon sets it.
    `thumbnail`: the WebP file that belongs to `embedding`. Only observations and exports carry it here.
    `fixes`: the audience changes that whosees made on the site, oldest first. They are kept for undo.
    `recipients`: the people who can open it, if the site stores the groups in its `view` rule as their
    members at the time of posting. The daemon sets it.
    """

    tags: Many[Name] | None = None
    text: Text | None = None
    alt: Text | None = None
    album: Name | None = None
    file_name: Name | None = None
    keywords: Many[Name] | None = None
    has_gps: bool | None = None
    people: Many[Id] | None = None
    posted_at: datetime | None = None
    estimated_posted_at: datetime | None = None
    access: Access | None = None
    url: Name | None = None
    fine: bool | None = None
    gone: bool | None = None
    accepted_findings: Many[Id] | None = None
    future_dated: bool | None = None
    image: ImageFile | None = None
    embedding: Embedding | None = None
    embedding_model: Name | None = None
    image_digest: Id | None = None
    thumbnail: ThumbnailFile | None = None
    fixes: Many[AudienceFix] | None = None
    recipients: Many[Id] | None = None


class Observation(PartialMessage):
    """A partial update of one account. Omitted fields and records are unknown, not removed.

    `all_friends` and `all_groups` declare a list complete, so the other stored records are marked `gone`.
    `known_only` is for pages that mix friends with strangers: only stored friends and photos are updated.
    `synced_at`: when the last sync that read the whole account ended.
    `sync_checkpoint`: in an export, the entries of the sync's checkpoint. It is ignored when observed.
    """

    account: Id
    site: Name | None = None
    friends: Many[Friend] = []
    groups: Many[Group] = []
    photos: Many[Photo] = []
    all_friends: bool = False
    all_groups: bool = False
    known_only: bool = False
    expresses: SiteCapabilities | None = None
    settings: Settings | None = None
    synced_at: Annotated[datetime, Meta(tz=True)] | None = None
    sync_checkpoint: dict[Id, str] | None = None


class RecordCounts(Message):
    """The number of records of each kind; in a response to an update, of those that changed."""

    friends: int = 0
    groups: int = 0
    photos: int = 0


class ForgetRequest(PartialMessage):
    """Either `everything`, or an `account` with at most one of `friend`, `group` and `photo`."""

    everything: bool = False
    account: Id | None = None
    friend: Id | None = None
    photo: Id | None = None
    group: Id | None = None


class ExportRequest(PartialMessage):
    """A client that streams a large export can set `thumbnails` to false, and use `/v1/thumbnails`."""

    thumbnails: bool = True


class ExportResponse(Message):
    observations: list[Observation]


OBSERVE = Route("/v1/observe", Observation, RecordCounts)
# For observations from pages. Unlike OBSERVE, it changes no setting, and is a no-op while collection is
# paused.
COLLECT = Route("/v1/collect", Observation, RecordCounts)
FORGET = Route("/v1/forget", ForgetRequest, RecordCounts)
EXPORT = Route("/v1/export", ExportRequest, ExportResponse)
