"""Queries that several commands share."""

from typing import TYPE_CHECKING

from whosees.errors import BadInputError, NotFoundError

if TYPE_CHECKING:
    from whosees.cli.connection import Service
    from whosees_schema.base import Message, Route
    from whosees_schema.exposure import PhotoSummary, PollableResponse


def poll_until_ready[Request: Message, Response: PollableResponse](
    service: Service, route: Route[Request, Response], request: Request
) -> Response:
    """Repeat `request` on `route` until the response is `ready`, and return that response."""
    while not (response := service.call(route, request)).ready:
        pass
    return response


def resolve_friend_id(service: Service, account: str, name: str) -> str:
    """Return the id of the friend in `account` whose id, full name or unique partial name is `name`."""
    from whosees.text.normalization import normalize_text
    from whosees_schema.overview import SEARCH, SearchRequest

    if not name.strip():
        raise BadInputError("invalid", "Name a friend.")
    try:
        return service.call(SEARCH, SearchRequest(account, "friends", id=name)).entries[0].id
    except NotFoundError:
        entries = poll_until_ready(
            service, SEARCH, SearchRequest(account, "friends", name, limit=1_000)
        ).entries
    entries = [entry for entry in entries if normalize_text(name) in normalize_text(entry.title)]
    entries = [entry for entry in entries if normalize_text(name) == normalize_text(entry.title)] or entries
    if not entries:
        raise NotFoundError("no_such_friend", f"Account {account} has no friend called {name}.")
    if len(entries) > 1:
        candidates = ", ".join(f"{entry.title} [{entry.id}]" for entry in entries[:5])
        raise BadInputError("which_friend", f"{len(entries)} friends match. Give the id: {candidates}")
    return entries[0].id


def format_photo_line(photo: PhotoSummary) -> str:
    """Return the title, first tags and id of `photo` on one line."""
    words = " ".join([*photo.title.split(), *(f"#{tag}" for tag in photo.tags[:6])])
    return f"{words or '(no words)'} [{photo.id}]"
