"""Runs the HTTP server on an open store, until the daemon is to exit, restart or enter standby."""

import asyncio
import logging
import signal
import socket
import sys
import time
from collections.abc import Coroutine
from contextlib import closing
from typing import Any

from aiohttp import web
from aiohttp.typedefs import Handler

from whosees.desktop.client import INSTALLATION_HEADER, VERSION_HEADER
from whosees.desktop.extension import refresh_extension_copy
from whosees.desktop.pairing_files import write_pairing_files
from whosees.http.app import create_app
from whosees.http.restart import CAN_RESTART, Handover
from whosees.http.worker import Worker
from whosees.system.home import Home
from whosees.system.installation import get_installation_id, has_installation_changed, read_installed_version
from whosees.system.key import Key
from whosees.system.version import get_version
from whosees_schema.daemon import HELLO

log = logging.getLogger(__name__)

# Tells an extension that was loaded from the copy which build is on disk, so that it can reload itself.
EXTENSION_BUILD_HEADER = "Whosees-Extension-Build"
# The kernel's queue of connections that are not accepted yet. Chosen by judgement.
LISTEN_BACKLOG = 4096
# Before a restart, the time for requests to arrive on connections that are accepted. Chosen by judgement.
DRAIN_SECONDS = 0.2
# How long requests that are running may take once the daemon stops or restarts. Chosen by judgement.
SHUTDOWN_TIMEOUT_SECONDS = 5


def run_session(
    home: Home, listener: socket.socket, handover: Handover, idle_timeout_seconds: float
) -> Handover | None:
    """Serve the store of `home` on `listener`, with the pairing and the key of `handover`.

    Returns None after a signal or /v1/stop. Returns the handover for a restart after an upgrade, or after
    `idle_timeout_seconds` without a request. The store is closed by then, and `listener` is still open.
    """
    with closing(Worker(home, Key(*handover.key) if handover.key else None)) as worker:
        session = _Session(home, worker, idle_timeout_seconds)
        asyncio.run(session.serve_requests(listener, handover))
    # A deleted home must not be recreated.
    if session.stop_event.is_set() or not home.daemon_lock.exists():
        return None
    key = (worker.key.secret, worker.key.location) if worker.key else None
    return Handover(listener.fileno(), handover.pairing, key, is_standby=not session.upgrade_event.is_set())


class _Session:
    def __init__(self, home: Home, worker: Worker, idle_timeout_seconds: float) -> None:
        self._home, self._worker, self._idle_timeout_seconds = home, worker, idle_timeout_seconds
        self.stop_event, self.upgrade_event = asyncio.Event(), asyncio.Event()
        self._running_request_count = 0
        self._last_activity_time = time.monotonic()
        self._hello_headers = {VERSION_HEADER: get_version(), INSTALLATION_HEADER: get_installation_id()}
        if extension_build := refresh_extension_copy(home):
            self._hello_headers[EXTENSION_BUILD_HEADER] = extension_build

    async def serve_requests(self, listener: socket.socket, handover: Handover) -> None:
        if sys.platform != "win32":
            for signal_number in (signal.SIGINT, signal.SIGTERM):
                asyncio.get_running_loop().add_signal_handler(signal_number, self.stop_event.set)
        app = create_app(self._home, self._worker, handover.pairing, self.stop_event)
        app.middlewares.append(self._track_request)
        runner = web.AppRunner(
            app, access_log=None, auto_decompress=False, shutdown_timeout=SHUTDOWN_TIMEOUT_SECONDS
        )
        await runner.setup()
        try:
            write_pairing_files(self._home, handover.pairing)
            log.info("whosees %s is listening on %s", get_version(), handover.pairing.url)
            while True:
                # A duplicate, since stopping the site closes its socket.
                site = web.SockSite(runner, listener.dup(), backlog=LISTEN_BACKLOG)
                await site.start()
                await self._wait_for_end()
                await site.stop()
                if self.stop_event.is_set():
                    listener.close()
                    return
                await asyncio.sleep(DRAIN_SECONDS)
                if self.upgrade_event.is_set() or self._get_remaining_seconds() <= 0:
                    return
        finally:
            await runner.cleanup()

    async def _wait_for_end(self) -> None:
        waits: list[Coroutine[Any, Any, object]] = [self.stop_event.wait(), self.upgrade_event.wait()]
        if CAN_RESTART:
            waits.append(self._wait_until_idle())
        _, pending = await asyncio.wait(map(asyncio.create_task, waits), return_when=asyncio.FIRST_COMPLETED)
        for task in pending:
            task.cancel()

    async def _wait_until_idle(self) -> None:
        while True:
            await asyncio.sleep(self._get_remaining_seconds())
            if await self._worker.is_analyzing_images():
                self._last_activity_time = time.monotonic()
            elif self._get_remaining_seconds() <= 0:
                # Without an installation there is nothing to re-execute.
                if has_installation_changed() and not await asyncio.to_thread(read_installed_version):
                    self.stop_event.set()
                return

    def _get_remaining_seconds(self) -> float:
        """Return the seconds until the idle timeout, which does not begin while a request is running."""
        idle_seconds = 0 if self._running_request_count else time.monotonic() - self._last_activity_time
        return self._idle_timeout_seconds - idle_seconds

    @web.middleware
    async def _track_request(self, request: web.Request, handler: Handler) -> web.StreamResponse:
        self._running_request_count += 1
        try:
            response = await handler(request)
            # Every client begins with this route, so its next request reaches the upgraded daemon.
            if request.path == HELLO.path:
                await self._detect_upgrade()
                response.headers.update(self._hello_headers)
        finally:
            self._running_request_count -= 1
            self._last_activity_time = time.monotonic()
        if self.upgrade_event.is_set():
            response.force_close()
        return response

    async def _detect_upgrade(self) -> None:
        if (
            CAN_RESTART
            and not self.upgrade_event.is_set()
            and has_installation_changed()
            and (version := await asyncio.to_thread(read_installed_version))
        ):
            log.info("Restarting as whosees %s", version)
            self._hello_headers = {VERSION_HEADER: version}
            self.upgrade_event.set()
