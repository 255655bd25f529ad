"""Routes whose response has a `ready` field: they start or advance long work, and the client asks again."""

import time
from collections.abc import Callable, Hashable
from concurrent.futures import Future
from typing import Any, cast

from whosees.service.jobs import Job, Work, get_or_start_job
from whosees.service.steps import Steps, Wait
from whosees.store.account import Account

# How long a request without `wait` is held before it responds "not ready". Chosen by judgement.
POLL_TIMEOUT_SECONDS = 0.1
# How long one step may go on with batches of work, and so delay a suggestion. Chosen by judgement.
STEP_SECONDS = 0.01


class NotReadyError(Exception):
    """Makes `poll_response` try again: once `future` is done or, without one, in the next step."""

    def __init__(self, future: Future[Any] | None = None) -> None:
        super().__init__()
        self.future = future


def poll_response[T](build_response: Callable[[], T], pending_response: T, *, wait: bool = False) -> Steps[T]:
    """Return `build_response()`, calling it again after each NotReadyError, so it sees the current records.

    Unless `wait` is set, returns `pending_response` after POLL_TIMEOUT_SECONDS.
    """
    deadline = time.monotonic() + POLL_TIMEOUT_SECONDS
    while True:
        try:
            return build_response()
        except NotReadyError as error:
            future = error.future
        timeout_seconds = None if wait else max(0, deadline - time.monotonic())
        yield Wait(future, timeout_seconds) if future else None
        if not wait and time.monotonic() >= deadline:
            return pending_response


def get_job_result[T](account: Account, key: Hashable, dependencies: object, work: Work[T]) -> T:
    """Return the result of `work`, cached by `get_or_start_job`. Raises NotReadyError while it runs."""
    if not (len(account.friends) or len(account.groups) or len(account.photos)):
        # An account that is not stored has a new cache in every step, so its job would start again forever.
        return cast(T, work())
    job = get_or_start_job(account, key, dependencies, lambda: Job(work))
    if not job.future.done():
        raise NotReadyError(job.future)
    return job.get_result()
