"""An address book, from CSV or from vCard. Both become the same records."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import date, timedelta

import regex

from whosees.i18n import create_text
from whosees.importers.site_reader import SiteReader, SkipCounts
from whosees.importers.text import truncate_name
from whosees_schema.observation import Friend

# Google marks its built-in labels so. The user fills three of them, which are groups like any other.
_SYSTEM_PREFIX = re.compile(r"\* |system group: ", re.IGNORECASE)
_BUILT_IN_GROUPS = {"family", "friends", "coworkers"}
_SYSTEM_LABEL = re.compile(
    r"my ?contacts|starred( in android)?|imported (on )?[\d/.-]+( \d+)?", re.IGNORECASE
)
_FAMILY_FIRST_SCRIPT = regex.compile(r"[\p{Han}\p{Hangul}\p{Hiragana}\p{Katakana}]")
_YEAR = re.compile(r"(?<!\d)(19\d\d|20\d\d)(?:\d{4})?(?!\d)")
_YEARLESS = ("--", "1604", "0000", "0/0/", "0.0.", "00/00/")
_SPREADSHEET_DAY_ZERO = date(1899, 12, 30)
_ROUNDED_NUMBER = re.compile(r"\dE\+\d", re.IGNORECASE)


@dataclass
class Contact:
    """One address book entry, unnormalized. `name` starts with the given name, and is part of the id."""

    name: str = ""
    display_name: str = ""
    uid: str = ""
    birthday: str = ""
    connected_on: str = ""
    emails: list[str] = field(default_factory=list)
    phones: list[str] = field(default_factory=list)
    employers: list[str] = field(default_factory=list)
    jobs: list[str] = field(default_factory=list)
    cities: list[str] = field(default_factory=list)
    labels: list[str] = field(default_factory=list)
    urls: list[str] = field(default_factory=list)


def build_display_name(given: str, family: str, formatted: str) -> str:
    """Return the name in its usual order, without any title that the `formatted` name has."""
    if not (given and family):
        return given or family or formatted
    if "".join(formatted.split()) == "".join(f"{family}{given}".split()):
        return formatted
    is_family_first = all(map(_FAMILY_FIRST_SCRIPT.match, (given, family)))
    return f"{family} {given}" if is_family_first else f"{given} {family}"


class Contacts(SiteReader):
    site = "contacts"

    def __init__(self, skip_counts: SkipCounts) -> None:
        super().__init__(skip_counts)
        self.owner: str | None = "contacts"
        self._ids_by_reference: dict[str, str] = {}
        self._member_references: list[tuple[str, str]] = []

    def add_group_card(self, title: str, references: Iterable[str]) -> None:
        """Add the group `title`. `references` are its members' UIDs or `mailto:` addresses, in any file."""
        self.add_named_group(title)
        self._member_references += ((title, reference) for reference in references)

    def finish_records(self) -> None:
        """Add the members of the group cards."""
        for title, reference in self._member_references:
            if id_ := self._ids_by_reference.get(reference):
                self.add_named_group(title, [id_])
            else:
                self.skip_counts.skipped[create_text("skip_missing_cards")] += 1

    def add_file(self, contacts: Iterable[Contact]) -> None:
        """Add the `contacts` of one file. Equal entries are distinct people within a file, but one person
        across files, because Takeout repeats a contact in the file of each label.
        """
        id_counts: Counter[str] = Counter()
        for contact in contacts:
            if not (id_ := truncate_name((contact.uid or self.build_contact_id(contact))[:500])):
                self.skip_counts.skipped[create_text("skip_empty_contacts")] += 1
                continue
            id_counts[id_] += 1
            self.add_contact(
                id_ if contact.uid or id_counts[id_] == 1 else f"{id_} #{id_counts[id_]}", contact
            )

    def build_contact_id(self, contact: Contact) -> str:
        """Return an id from the name and an address: friends can share a name, and couples an address."""
        address = next(filter(None, contact.emails), "").lower()
        if not address and (phone := next(filter(None, contact.phones), "")):
            if _ROUNDED_NUMBER.search(phone):
                self.skip_counts.not_understood[create_text("skip_rounded_numbers")] += 1
            else:
                # The last digits survive a changed prefix or a dropped leading zero, and cannot be dialed.
                address = re.sub(r"\D", "", phone)[-6:]
        name = " ".join((contact.name or next(filter(None, contact.employers), "")).split())
        return f"{name} <{address}>" if name and address else name or address

    def add_contact(self, id_: str, contact: Contact) -> Friend:
        """Add `contact` as the friend `id_`, put them in the groups of their labels, and return them."""
        emails = [email.lower() for email in contact.emails]
        self._ids_by_reference |= dict.fromkeys([contact.uid, *(f"mailto:{email}" for email in emails)], id_)
        for label in filter(None, map(_parse_label, contact.labels)):
            self.add_named_group(label, [id_])
        return self.add_friend(
            id_,
            " ".join(contact.display_name.split()),
            email=emails,
            email_domain=[email.partition("@")[2] for email in emails],
            employer=contact.employers,
            job=contact.jobs,
            city=contact.cities,
            url=contact.urls,
            birth_year=self._parse_birth_year(contact.birthday),
        )

    def _parse_birth_year(self, birthday: str) -> list[str]:
        """Return the year in `birthday` as a list of at most one item. The day and month order is ignored."""
        if len(birthday) <= 2 or birthday.startswith(_YEARLESS):
            return []
        if year := _YEAR.search(birthday):
            return [year[1]]
        if re.fullmatch("[0-9]{5}", birthday):
            return [str((_SPREADSHEET_DAY_ZERO + timedelta(int(birthday))).year)]
        self.skip_counts.not_understood[create_text("skip_birthdays")] += 1
        return []


def _parse_label(label: str) -> str | None:
    """Return the group name for `label`, or None if the address book assigns it by itself."""
    label = label.strip()
    if prefix := _SYSTEM_PREFIX.match(label):
        name = label[prefix.end() :].lower()
        return name.capitalize() if name in _BUILT_IN_GROUPS else None
    return None if _SYSTEM_LABEL.fullmatch(label) else label
