"""The job runner: the service thread, which runs every request step by step, suggestions first."""

import math
import threading
import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from enum import IntEnum
from functools import partial
from typing import Any

from whosees.service.jobs import cancel_jobs
from whosees.service.steps import ExclusiveWork, Steps, Wait, to_steps
from whosees.service.warm_up import list_warm_up_requests, run_warm_up_requests
from whosees.store.store import Store
from whosees.system.word_caches import clear_word_caches


class Priority(IntEnum):
    """A task runs only while no task of a lower value can."""

    # Reads the loaded accounts, and never the database, so it can run beside exclusive work.
    INTERACTIVE = 0
    NORMAL = 1
    BACKGROUND = 2


@dataclass(eq=False)
class _Task:
    steps: Steps[Any]
    priority: Priority
    future: Future[Any]
    # While the task is suspended: what it waits for, and until which `time.monotonic()`.
    awaited: Future[Any] | None = None
    deadline: float = math.inf


class JobRunner:
    """Owns `store`. Tasks of one priority start in the order of their arrival, and take turns at each step.

    A write is acknowledged only once it is applied, so a suggestion reflects every acknowledged observation
    although it overtakes the requests that still wait.
    """

    def __init__(self, store: Store) -> None:
        self._store = store
        self._condition = threading.Condition()
        self._queues: dict[Priority, deque[_Task]] = {priority: deque() for priority in Priority}
        self._suspended: list[_Task] = []
        self._enabled_priorities = list(Priority)
        self._is_closed = False
        self._exclusive_executor = ThreadPoolExecutor(max_workers=1, thread_name_prefix="exclusive")
        self._thread = threading.Thread(target=self._run_tasks, name="service", daemon=True)
        self._thread.start()

    def submit[T](
        self, work: Callable[[Store], T | Steps[T]], priority: Priority = Priority.NORMAL
    ) -> Future[T]:
        """Queue `work(store)`, a function or a generator of steps, and return the future of its result."""
        future: Future[T] = Future()
        self._queue_task(_Task(to_steps(partial(work, self._store)), priority, future))
        return future

    def close(self) -> None:
        """Finish the current step and any exclusive work, drop the other tasks, and close the store."""
        with self._condition:
            self._is_closed = True
            self._condition.notify()
        self._thread.join()
        self._exclusive_executor.shutdown()
        cancel_jobs()
        self._store.close()

    def _queue_task(self, task: _Task) -> None:
        with self._condition:
            self._queues[task.priority].append(task)
            self._condition.notify()

    def _notify_thread(self, _: Future[Any]) -> None:
        with self._condition:
            self._condition.notify()

    def _run_tasks(self) -> None:
        while task := self._wait_for_task():
            if task.future.running() or task.future.set_running_or_notify_cancel():
                self._run_step(task)
            # An idle thread must not keep the last request, which may be one to forget.
            del task

    def _wait_for_task(self) -> _Task | None:
        """Return the next task that can run, or None once the runner is closed."""
        with self._condition:
            while not self._is_closed:
                timeout_seconds = self._resume_tasks()
                for priority in self._enabled_priorities:
                    if self._queues[priority]:
                        return self._queues[priority].popleft()
                self._condition.wait(timeout_seconds)
        return None

    def _resume_tasks(self) -> float | None:
        """Queue the suspended tasks whose wait has ended. Return the seconds to the next deadline, if any."""
        now, suspended, self._suspended = time.monotonic(), self._suspended, []
        for task in suspended:
            is_due = task.deadline <= now or (task.awaited and task.awaited.done())
            (self._queues[task.priority] if is_due else self._suspended).append(task)
        deadline = min((task.deadline for task in self._suspended), default=math.inf)
        return deadline - now if deadline < math.inf else None

    def _run_step(self, task: _Task) -> None:
        try:
            match step := next(task.steps):
                case None:
                    self._queue_task(task)
                case Wait():
                    self._suspend_task(task, step)
                case ExclusiveWork():
                    self._start_exclusive_work(task, step)
        except StopIteration as stop:
            task.future.set_result(stop.value)
        except BaseException as error:
            task.future.set_exception(error)

    def _suspend_task(self, task: _Task, wait: Wait) -> None:
        task.awaited = wait.future
        task.deadline = math.inf if wait.timeout_seconds is None else time.monotonic() + wait.timeout_seconds
        self._suspended.append(task)
        wait.future.add_done_callback(self._notify_thread)

    def _start_exclusive_work(self, task: _Task, work: ExclusiveWork[Any]) -> None:
        store = self._store.fork() if work.uses_accounts else self._store
        warm_up_requests = list_warm_up_requests(self._store) if work.uses_accounts else []
        # A suggestion may draw on any account, and loading one needs the database.
        is_loaded = len(self._store.list_loaded_accounts()) == len(self._store.list_account_ids())

        def run_work() -> None:
            try:
                work.run(store)
                run_warm_up_requests(store, warm_up_requests)
            finally:
                self._finish_exclusive_work(task, store)

        with self._condition:
            self._enabled_priorities = [Priority.INTERACTIVE] if is_loaded else []
        self._exclusive_executor.submit(run_work)

    def _finish_exclusive_work(self, task: _Task, store: Store) -> None:
        """Make the next step adopt `store`, if it is a fork, and then resume `task` and all priorities."""

        def adopt_store() -> None:
            if store is not self._store:
                self._store.adopt_fork(store)
                # Suggestions from the original may have cached words that the work erased.
                clear_word_caches()

        with self._condition:
            self._queues[Priority.INTERACTIVE].appendleft(
                _Task(to_steps(adopt_store), Priority.INTERACTIVE, Future())
            )
            self._queues[task.priority].appendleft(task)
            self._enabled_priorities = list(Priority)
            self._condition.notify()
