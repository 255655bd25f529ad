"""Reads LinkedIn's `Connections.csv`, whose rows are contacts with a profile URL and a date."""

import re
from contextlib import suppress
from datetime import datetime

from whosees.i18n import create_text
from whosees.importers.site_reader import SkipCounts
from whosees.importers.sites.contacts import Contact, Contacts
from whosees.importers.text import truncate_name
from whosees.text.friend_features import FRIENDS_SINCE
from whosees_schema.observation import Friend

_PROFILE = re.compile(r"linkedin\.com/in/([^/?\s]+)")
# LinkedIn's own format, and the unambiguous ones that a spreadsheet writes.
_DATE_FORMATS = (
    "%d %b %Y",
    "%d-%b-%y",
    "%d-%b-%Y",
    "%Y-%m-%d",
    "%d.%m.%Y",
    "%d %B %Y",
    "%b %d, %Y",
    "%B %d, %Y",
)


class LinkedIn(Contacts):
    site = "linkedin"

    def __init__(self, skip_counts: SkipCounts) -> None:
        super().__init__(skip_counts)
        self.owner = None

    def build_contact_id(self, contact: Contact) -> str:
        """Return the name in the profile URL of `contact`. Older files have no URL."""
        profile = _PROFILE.search(" ".join(contact.urls))
        return profile[1].lower() if profile else super().build_contact_id(contact)

    def add_contact(self, id_: str, contact: Contact) -> Friend:
        """Add `contact` as the friend `id_`, with their profile URL and the date of the connection."""
        urls, contact.urls = contact.urls, []
        super().add_contact(id_, contact).url = truncate_name(next(iter(urls), ""))
        return self.add_friend(id_, "", **{FRIENDS_SINCE: self._parse_date(contact.connected_on)})

    def _parse_date(self, text: str) -> list[str]:
        for date_format in _DATE_FORMATS:
            with suppress(ValueError):
                return [datetime.strptime(text, date_format).date().isoformat()]
        self.skip_counts.not_understood[create_text("skip_connection_dates")] += bool(text)
        return []
