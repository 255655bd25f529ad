"""Connects a command to the service: over HTTP if the daemon runs, otherwise in process."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Protocol

from whosees.desktop.daemon_process import find_current_daemon
from whosees.errors import UnavailableError
from whosees.system.home import Home
from whosees_schema.base import Message, Route

if TYPE_CHECKING:
    from whosees.store.store import Store

STORE_LOCK_TIMEOUT_SECONDS = 30


class Service(Protocol):
    """Calls a route, over HTTP or in process."""

    def call[Request: Message, Response: Message](
        self, route: Route[Request, Response], request: Request
    ) -> Response: ...


class InProcessService:
    """Dispatches requests directly to the handlers, on an open `store`."""

    def __init__(self, store: Store) -> None:
        self.store = store

    def call[Request: Message, Response: Message](
        self, route: Route[Request, Response], request: Request
    ) -> Response:
        from whosees.service.routes import dispatch_request

        return dispatch_request(self.store, route, request)


@contextmanager
def connect_service() -> Iterator[Service]:
    """Yield a client of the running daemon, or else open the store and yield an in-process service."""
    home = Home.from_environment()
    deadline = time.monotonic() + STORE_LOCK_TIMEOUT_SECONDS
    while not (client := find_current_daemon(home)):
        from whosees.store.store import Store

        try:
            store = Store(home)
        except UnavailableError as error:
            # Whoever holds the store is another command, or a daemon that will answer in a moment.
            if error.code != "store_busy" or time.monotonic() > deadline:
                raise
            time.sleep(0.1)
            continue
        with store:
            yield InProcessService(store)
        return
    yield client
