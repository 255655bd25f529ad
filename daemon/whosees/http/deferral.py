"""Answers a slow request early, and lets the client poll for its response.

A browser ends a service worker whose request has had no response for 30 seconds.
"""

import asyncio
import secrets

import msgspec
from aiohttp import web
from aiohttp.typedefs import Handler, Middleware

from whosees.errors import UnavailableError
from whosees.http.middleware import create_json_response
from whosees.i18n import create_text

# With the value "respond-async" (RFC 7240), a slow request gets status 202 and {"deferred_id": ID}.
PREFER_HEADER = "Prefer"
# A request with this header polls for the response of that id. Its body is ignored.
DEFERRED_ID_HEADER = "Whosees-Deferred-Id"

# How long a request is held, and how long an unclaimed response is kept. Both chosen by judgement.
MAX_HOLD_SECONDS = 5
RESPONSE_LIFETIME_SECONDS = 120


def create_deferral_middleware() -> Middleware:
    """Return middleware that defers slow requests that allow it. The handler runs once, polled or not."""
    tasks: dict[tuple[str, str], asyncio.Future[web.StreamResponse]] = {}

    def schedule_removal(key: tuple[str, str], task: asyncio.Future[web.StreamResponse]) -> None:
        # Retrieving the exception keeps asyncio from logging its message if no client polls for it.
        if not task.cancelled():
            task.exception()
        task.get_loop().call_later(RESPONSE_LIFETIME_SECONDS, tasks.pop, key, None)

    @web.middleware
    async def handle_request(request: web.Request, handler: Handler) -> web.StreamResponse:
        if deferred_id := request.headers.get(DEFERRED_ID_HEADER):
            if (task := tasks.get((request.path, deferred_id))) is None:
                raise UnavailableError("response_lost", create_text("error_response_lost"))
        elif request.headers.get(PREFER_HEADER) == "respond-async":
            task, deferred_id = asyncio.ensure_future(handler(request)), secrets.token_urlsafe()
        else:
            return await handler(request)
        key = request.path, deferred_id
        await asyncio.wait([task], timeout=MAX_HOLD_SECONDS)
        if task.done():
            tasks.pop(key, None)
            return task.result()
        if key not in tasks:
            tasks[key] = task
            task.add_done_callback(lambda _: schedule_removal(key, task))
        return create_json_response(msgspec.json.encode({"deferred_id": deferred_id}), 202)

    return handle_request
