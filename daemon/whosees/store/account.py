"""The in-memory state of one of the user's accounts."""

from collections.abc import Iterable
from datetime import datetime

from msgspec import field

from whosees.store.cache import AccountCache
from whosees.store.table import RecordTable
from whosees_schema.access import SiteCapabilities
from whosees_schema.base import PartialMessage
from whosees_schema.observation import Friend, Group, Photo, RecordCounts
from whosees_schema.settings import Settings


class AccountMetadata(PartialMessage):
    """Account-level fields, stored as the row of kind "about".

    `synced_at` is None until a sync has read the whole account. Until then, counts rest on a part of it.
    """

    site: str | None = None
    expresses: SiteCapabilities | None = None
    settings: Settings | None = None
    synced_at: datetime | None = None
    imports: list[ImportSummary] | None = None


class ImportSummary(PartialMessage):
    """An import that can be undone, with the account's metadata `before` and `after` it."""

    id: str
    at: datetime
    before: AccountMetadata
    after: AccountMetadata = field(default_factory=AccountMetadata)
    site: str | None = None
    added: RecordCounts = field(default_factory=RecordCounts)


class Account:
    """An account's metadata, record tables and cache. It needs no database, so evaluations can build one.

    Stored records reference each other by id, never by alias. Every current or planned group member is in
    `friends`; `mutuals` and access rules may reference ids that were not observed yet.
    """

    def __init__(
        self,
        account_id: str,
        metadata: AccountMetadata | None = None,
        friends: Iterable[Friend] = (),
        groups: Iterable[Group] = (),
        photos: Iterable[Photo] = (),
    ) -> None:
        self.id = account_id
        self.metadata = metadata or AccountMetadata()
        self.friends = RecordTable("friend", friends)
        self.groups = RecordTable("group", groups)
        self.photos = RecordTable("photo", photos)
        self.cache = AccountCache()

    def copy(self) -> Account:
        """Return an account with the same metadata and records, its own tables and an empty cache."""
        return Account(self.id, self.metadata, self.friends, self.groups, self.photos)

    @property
    def expresses(self) -> SiteCapabilities:
        """The site's capabilities; unrestricted if the site has not reported any."""
        return self.metadata.expresses or SiteCapabilities()

    @property
    def settings(self) -> Settings:
        """The account's own settings, without the global ones."""
        return self.metadata.settings or Settings()
