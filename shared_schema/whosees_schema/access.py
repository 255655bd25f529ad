"""Access rules of photos, and the subset of them that a site supports."""

from datetime import datetime
from typing import Annotated, Literal, get_args

from msgspec import UNSET, Meta, UnsetType, field

from .base import MAX_ID_CHARS, Many, Message, Name

Operation = Literal["view", "comment", "download", "share", "modify", "delete"]
OPERATIONS: tuple[Operation, ...] = get_args(Operation)

SubjectKind = Literal["public", "friends", "group", "person"]
Subject = Annotated[
    str, Meta(pattern=r"^(public|friends|(group|person):[\s\S]+)(?![\s\S])", max_length=MAX_ID_CHARS + 7)
]

# In a stored `deny` list, replaces the id of any forgotten friend whose id was not kept.
ANONYMOUS_ID = "(forgotten)"


class Rule(Message):
    """The subjects of one operation. `deny` overrides `allow`. An empty `allow` means only me."""

    allow: Many[Subject] = []
    deny: Many[Subject] = []


Access = dict[Operation, Rule]


class AudienceFix(Message):
    """A change of a photo's rule for `operation` on the site, from `before` to `after`, at the time `at`.

    It is stored before the request is sent. `is_confirmed`: `after` was read back from the site.
    """

    operation: Operation
    before: Rule
    after: Rule
    at: Annotated[datetime, Meta(tz=True)]
    is_confirmed: bool = False


class SiteCapabilities(Message):
    """The rules that a site's audience control supports. The defaults describe an unrestricted site."""

    operations: list[Operation] = field(default_factory=lambda: list(OPERATIONS))
    allow: list[SubjectKind] = field(default_factory=lambda: ["public", "friends", "group", "person"])
    deny: list[SubjectKind] = field(default_factory=lambda: ["group", "person"])
    mixes: Annotated[bool, Meta(description="One rule may name several subjects.")] = True
    only_me: bool = True
    later_members_see: Annotated[bool, Meta(description="New members see earlier photos.")] = True
    friends_open: Annotated[
        bool | None,
        Meta(description="Anyone may join `friends` without approval. Null keeps the stored value."),
    ] = None
    friends_name: Annotated[Name, Meta(description="The site's label for `friends`.")] = "Friends"
    # Unset by default, so that it is absent from the exports of other sites.
    expands_groups: (
        Annotated[bool, Meta(description="The site stores a group as its members.")] | UnsetType
    ) = UNSET
