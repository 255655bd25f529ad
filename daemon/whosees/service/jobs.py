"""Long computations on the background thread, with progress and cancellation."""

from collections.abc import Callable, Generator, Hashable
from concurrent import futures
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, cast

from whosees.errors import UnavailableError
from whosees.i18n import create_text
from whosees.service.steps import Steps, Wait
from whosees.store.account import Account
from whosees.store.store import Store

# A function that returns its result, or a generator that yields its progress from 0 to 1 and then returns it.
type Work[T] = Callable[[], T | Generator[float, None, T]]

_executor = ThreadPoolExecutor(max_workers=1, thread_name_prefix="job")
_unfinished_jobs: set[Job[Any]] = set()


class Job[T]:
    """Runs `work` on the background thread, after the jobs that were created before it.

    `work` must not use the live store: give it a fork, a file, or arrays that nothing changes in place.
    """

    def __init__(self, work: Work[T]) -> None:
        self.progress = 0.0
        self.is_cancelled = False
        self.future: Future[T] = _executor.submit(self._run_work, work)
        _unfinished_jobs.add(self)
        self.future.add_done_callback(lambda _: _unfinished_jobs.discard(self))

    def cancel(self) -> None:
        """Make the job fail with the code "cancelled" before it starts, or at the next yield of its work."""
        self.is_cancelled = True

    def get_result(self) -> T:
        """Return the result of the finished job. A failure is raised, and marks the job as cancelled."""
        if self.future.exception():
            self.cancel()
        return self.future.result()

    def _run_work(self, work: Work[T]) -> T:
        self._raise_if_cancelled()
        result = work()
        while isinstance(result, Generator):
            try:
                self.progress = next(result)
            except StopIteration as stop:
                result = cast(T, stop.value)
            self._raise_if_cancelled()
        self.progress = 1
        return result

    def _raise_if_cancelled(self) -> None:
        if self.is_cancelled:
            message = create_text("request_cancelled")
            raise UnavailableError("cancelled", message)


def cancel_jobs() -> None:
    """Cancel every unfinished job, and block until none runs, so that none holds on to erased data."""
    jobs = _unfinished_jobs.copy()
    for job in jobs:
        job.cancel()
    futures.wait([job.future for job in jobs])


def start_job_on_fork[T](store: Store, work: Callable[[Store], T | Generator[float, None, T]]) -> Job[T]:
    """Start `work` on a fork of `store`, which it may only read. It fits every model that it uses anew."""
    # The job cannot load an account itself, since the service thread uses the database.
    for account_id in store.list_account_ids():
        store.get_account(account_id)
    fork = store.fork()
    job = Job(lambda: work(fork))
    # The caches refer back to their accounts, so they would stay in memory until a full garbage collection.
    job.future.add_done_callback(lambda _: fork.invalidate_caches())
    return job


def get_or_start_job[T](
    account: Account, key: Hashable, dependencies: object, start_job: Callable[[], Job[T]]
) -> Job[T]:
    """Return the job `key` from the cache of `account`, or `start_job()` if it has none that is valid.

    A job is invalid once it was cancelled or `dependencies` has changed. So a failure is raised only once.
    """
    jobs: dict[Hashable, tuple[object, Job[T]]] = account.cache.get_or_compute(Job, None, dict)
    if key in jobs and jobs[key][0] != dependencies:
        jobs[key][1].cancel()
    if key not in jobs or jobs[key][1].is_cancelled:
        jobs[key] = dependencies, start_job()
    return jobs[key][1]


def wait_for_job[T](job: Job[T]) -> Steps[T]:
    """Suspend the handler until `job` has finished, and return its result."""
    yield Wait(job.future)
    return job.get_result()
