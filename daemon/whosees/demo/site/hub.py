"""The practice hub's people, groups and photos."""

from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from pathlib import Path
from uuid import uuid4


@dataclass
class Person:
    nick: str
    name: str
    town: str
    interests: str
    circles: set[str]
    # The profile URL of a contact on another network, which is also their hash.
    remote_url: str = ""

    @property
    def hash(self) -> str:
        return self.remote_url or f"hash-of-{self.nick}"


@dataclass
class Group:
    number: int
    name: str
    members: list[str]
    uuid: str = field(default_factory=lambda: str(uuid4()))


@dataclass
class Photo:
    """`audience` has Hubzilla's four lists. With all four empty, the photo is public.

    `image` is the content of the file `file_name`, or empty for a photo that has only words.
    `is_draft`: it is attached to a post that is not submitted yet.
    """

    title: str
    album: str
    body: str
    audience: dict[str, list[str]]
    file_name: str = ""
    image: bytes = field(default=b"", repr=False)
    id: str = field(default_factory=lambda: str(uuid4()))
    posted_at: datetime = field(default_factory=lambda: datetime.now(UTC))
    is_draft: bool = False


@dataclass
class Post:
    text: str
    photos: list[Photo]


OWNER = "ada"
LISTS = {
    "group_allow[]": "allow_gid",
    "contact_allow[]": "allow_cid",
    "group_deny[]": "deny_gid",
    "contact_deny[]": "deny_cid",
}

# People in one circle know each other.
_PEOPLE = [
    (OWNER, "Ada Fenwick", "Tarnby", "", ""),
    ("ines", "Ines Fenwick", "Wickmoor", "baking", "Family"),
    ("otto", "Otto Fenwick", "Wickmoor", "fishing", "Family"),
    ("lise", "Lise Fenwick", "Wickmoor", "baking climbing", "Family Climbing"),
    ("ulf", "Ulf Brandt", "Wickmoor", "gardening", "Family"),
    ("priya", "Priya Castell", "Norport", "orrery code", "Work"),
    ("joon", "Joon Haverly", "Norport", "orrery code", "Work"),
    ("zoe", "Zoé D'Arcy", "Norport", "orrery design", "Work"),
    ("marek", "Marek Dunn", "Norport", "orrery chess", "Work"),
    ("noa", "Noa Lindqvist", "Tarnby", "climbing", "Climbing"),
    ("sam", "Sam Teller", "Tarnby", "climbing hiking", "Climbing"),
    ("sam2", "Sam Teller", "Tarnby", "climbing", "Climbing"),
    ("yara", "Yara Quist", "Tarnby", "climbing hiking", "Climbing"),
    ("remy", "Remy Okafor", "Tarnby", "climbing hiking", "Climbing"),
    ("tove", "Tove Marsh", "Norport", "orrery design", "Work"),
    ("edvin", "Edvin Fenwick", "Wickmoor", "fishing", "Family"),
]
_STRANGERS, _REQUESTS = {"remy", "tove"}, {"edvin"}

_PHOTOS = [
    ("Harbour at dawn", "Views", "#sunrise #landscape", None),
    ("Otto turns seventy", "Home", "#family #birthday @{otto}", "Family"),
    ("Launch day", "Office", "#work #launch @{priya}", "Work"),
    ("North face", "Crag", "#climbing #bouldering @{noa}", "Climbing"),
    ("Kids at the lake", "Home", "#family #kids", "Family"),
    ("Fog on the moor", "Views", "#landscape #fog", None),
    ("Whiteboard", "Office", "#work #planning", "Work"),
    ("First lead", "Crag", "#climbing @{yara}", "Climbing"),
    ("Cake for the twins", "Home", "#birthday #kids @{ines}", "Family"),
]

PHOTO_DIRECTORY = Path(__file__).parent.parent / "photos"
# The files in `PHOTO_DIRECTORY` that are posted without words, and their groups. None is public.
_CAMERA_PHOTOS = {
    "coins.jpg": None,
    "photographer.jpg": "Family",
    "retina.jpg": None,
    "bricks.jpg": "Climbing",
    "dandelions.jpg": None,
    "coffee.jpg": "Work",
    "galaxies.jpg": None,
    "portrait.jpg": "Family",
    "rocket.jpg": None,
    "cat.jpg": "Family",
}
# The files that are left to upload, by their camera file names.
SAMPLE_UPLOADS = {"IMG_2051.jpg": "handwriting.jpg", "IMG_2052.jpg": "raccoon.jpg"}


class Hub:
    """`connections` numbers the owner's friends and requests by nick; `pending` holds the requests."""

    def __init__(self) -> None:
        self.people = {row[0]: Person(*row[:4], set(row[4].split())) for row in _PEOPLE}
        self.connections = {nick: n for n, nick in enumerate(self.people, 20) if nick not in _STRANGERS}
        self.pending = set(_REQUESTS)
        friends = [self.people[nick] for nick in self.connections if nick not in self.pending]
        self.groups = {"Friends": Group(1, "Friends", [person.hash for person in friends])}
        for number, name in enumerate(("Family", "Work", "Climbing"), 2):
            self.groups[name] = Group(
                number, name, [friend.hash for friend in friends if name in friend.circles]
            )
        self.photos = [Photo(*row[:3], self.get_group_audience(row[3])) for row in _PHOTOS]
        self.posts: list[Post] = []
        self._assign_dates()
        self.default_audience = self.get_group_audience("Friends")

    def add_camera_photos(self) -> None:
        """Post real photos with no title or tag, under camera file names, in an automatic month album."""
        for number, (name, group) in enumerate(_CAMERA_PHOTOS.items(), 2041):
            audience, image = self.get_group_audience(group), (PHOTO_DIRECTORY / name).read_bytes()
            self.photos.append(Photo("", "2026-07", "", audience, f"IMG_{number}.jpg", image))
        self._assign_dates()

    def add_mistake(self) -> None:
        """Post a family photo in public, for the audit to find."""
        self.photos.append(Photo("Kids in the bath", "Home", "#family #kids", self.get_group_audience(None)))

    def _assign_dates(self) -> None:
        for age_days, photo in enumerate(reversed(self.photos), 1):
            photo.posted_at = datetime.now(UTC) - timedelta(days=age_days)

    def get_group_audience(self, group: str | None) -> dict[str, list[str]]:
        """Return Hubzilla's four lists for the group named `group`, or for public if it is None."""
        return {name: [] for name in LISTS.values()} | {
            "allow_gid": [self.groups[group].uuid] if group else []
        }

    def list_friends(self, person: Person) -> list[Person]:
        """Return the people who share a circle with `person`."""
        return [
            other for other in self.people.values() if other is not person and other.circles & person.circles
        ]

    def add_connection(self, nick: str) -> int:
        """Connect the owner to `nick`, and return the connection's number."""
        if nick not in self.connections:
            self.connections[nick] = max(self.connections.values()) + 1
            self.groups["Friends"].members.append(self.people[nick].hash)
        return self.connections[nick]

    def save_contact(self, person: Person, checked_groups: set[int]) -> None:
        """Approve `person`, and set their groups to exactly `checked_groups`, as Hubzilla does."""
        self.pending.discard(person.nick)
        for group in self.groups.values():
            others = [member for member in group.members if member != person.hash]
            group.members = [*others, person.hash] if group.number in checked_groups else others
