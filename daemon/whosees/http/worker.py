"""Opens the store, and passes requests from the event loop to the job runner."""

import asyncio
import logging
import threading
from collections.abc import Callable
from concurrent.futures import Future

from whosees.errors import BusyError, UnavailableError, WhoseesError
from whosees.i18n import create_text
from whosees.service.images.backlog import ImageBacklog
from whosees.service.imports.lag import expire_import_lag
from whosees.service.runner import JobRunner, Priority
from whosees.service.steps import Steps
from whosees.store.store import Store
from whosees.system.home import Home
from whosees.system.key import Key, load_store_key
from whosees_schema.base import MAX_WAITING_BYTES, MAX_WAITING_REQUESTS

# How long a request waits for the keyring before it fails. Chosen by judgement.
STORE_OPEN_TIMEOUT_SECONDS = 5

log = logging.getLogger(__name__)


class Worker:
    """Opens the store of `home` in the background, retrying on failure, and bounds waiting requests.

    `key` is the key with which this process had the store open before a restart. It saves the keyring lookup.
    """

    def __init__(self, home: Home, key: Key | None = None) -> None:
        self._home = home
        self._inherited_key = key
        # The key of the open store.
        self.key: Key | None = None
        self._waiting_count = self._waiting_bytes = 0
        self._has_key = False
        self._image_backlog = ImageBacklog()
        self._runner_future = self._start_runner()

    async def run[T](
        self, work: Callable[[Store], T | Steps[T]], byte_count: int = 0, priority: Priority = Priority.NORMAL
    ) -> T:
        """Return the result of `work` from the job runner. `byte_count` is what it holds while it waits."""
        if (
            self._waiting_count >= MAX_WAITING_REQUESTS
            or self._waiting_bytes + byte_count > MAX_WAITING_BYTES
        ):
            raise BusyError("busy", create_text("daemon_busy"))
        self._waiting_count += 1
        self._waiting_bytes += byte_count
        try:
            runner = await self._get_runner()
            return await asyncio.wrap_future(runner.submit(work, priority))
        finally:
            self._waiting_count -= 1
            self._waiting_bytes -= byte_count
            self._image_backlog.wake()  # `work` may have stored images

    async def is_analyzing_images(self) -> bool:
        """Return whether the store is open and has pending images, and the image model is installed."""
        if not self._runner_future.done() or self._runner_future.exception():
            return False
        future = self._runner_future.result().submit(
            lambda store: bool(store.list_pending_images(1)) and store.image_analyzer.is_model_installed()
        )
        try:
            return await asyncio.wrap_future(future)
        except WhoseesError:  # An unreadable store makes no progress.
            return False

    def close(self) -> None:
        """Stop the job runner and close the store, if it was opened."""
        if self._runner_future.done() and not self._runner_future.exception():
            self._runner_future.result().close()

    async def _get_runner(self) -> JobRunner:
        if self._runner_future.done():
            if not self._runner_future.exception():
                return self._runner_future.result()
            # The user may have unlocked the keyring, or freed disk space, since the last attempt.
            self._runner_future = self._start_runner()
        future = asyncio.wrap_future(self._runner_future)
        # Retrieving the exception keeps asyncio from logging it a second time.
        future.add_done_callback(lambda done: done.exception())
        await asyncio.wait([future], timeout=STORE_OPEN_TIMEOUT_SECONDS)
        if not future.done() and not self._has_key:
            raise UnavailableError("keyring_locked", create_text("daemon_waits_for_keyring"))
        return await asyncio.shield(future)

    def _load_key(self, home: Home) -> Key:
        self._has_key = False
        # Only a key that is saved may create a store. A retry reads the keyring again.
        inherited_key, self._inherited_key = self._inherited_key, None
        key = inherited_key if inherited_key and home.store_file.exists() else load_store_key(home)
        self._has_key = True
        return key

    def _start_runner(self) -> Future[JobRunner]:
        future: Future[JobRunner] = Future()

        def open_store() -> None:
            try:
                # A command that started before the daemon may still hold the store lock.
                wait_seconds = STORE_OPEN_TIMEOUT_SECONDS - 1
                store = Store(self._home, find_key=self._load_key, wait_seconds=wait_seconds)
                self.key = store.key
                runner = JobRunner(store)
                runner.submit(self._image_backlog.analyze_images, Priority.BACKGROUND)
                runner.submit(expire_import_lag, Priority.BACKGROUND)
                future.set_result(runner)
            except Exception as error:
                code = getattr(error, "code", None)
                log.warning("The store is not open (%s)", code or "failed", exc_info=not code)
                future.set_exception(error)

        # A daemon thread, since an unanswered keyring prompt must not keep the process from stopping.
        threading.Thread(target=open_store, daemon=True).start()
        return future
