"""Base types of all messages, and their size limits."""

from dataclasses import dataclass
from typing import Annotated

from msgspec import Meta, Struct

# All limits here bound memory use, and were chosen by judgement.
MAX_REQUEST_BYTES = 64 * 2**20
# The daemon handles one request at a time. These two bound the queue, and thus the request rate.
MAX_WAITING_REQUESTS = 10_000
MAX_WAITING_BYTES = 8 * MAX_REQUEST_BYTES
MAX_ITEMS = 200_000
MAX_ID_CHARS = 2_000
MAX_NAME_CHARS = 2_000
MAX_TEXT_CHARS = 200_000

Id = Annotated[str, Meta(min_length=1, max_length=MAX_ID_CHARS)]
Name = Annotated[str, Meta(max_length=MAX_NAME_CHARS)]
Text = Annotated[str, Meta(max_length=MAX_TEXT_CHARS)]

type Many[Item] = Annotated[list[Item], Meta(max_length=MAX_ITEMS)]


class Message(Struct, forbid_unknown_fields=True):
    """Rejects unknown fields, so that a misspelled `deny` is not read as an empty one."""


class PartialMessage(Message, omit_defaults=True):
    """A message in which an omitted field means "unknown"."""


class Empty(Message):
    """No content."""


@dataclass(frozen=True)
class Route[Request: Message, Response: Message]:
    """A POST endpoint: its `path`, and the types of its JSON `request` and `response`."""

    path: str
    request: type[Request]
    response: type[Response]
