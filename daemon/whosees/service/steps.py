"""Handlers that run in steps: generators that yield whenever other requests may be served.

The store may change at every `yield`, so a handler gets its account again afterwards.
"""

from collections.abc import Callable, Generator
from concurrent import futures
from concurrent.futures import Future
from dataclasses import dataclass, field
from typing import Any, cast

from whosees.store.store import Store


@dataclass(frozen=True)
class Wait:
    """Suspends a handler until `future` is done, or for at most `timeout_seconds`."""

    future: Future[Any]
    timeout_seconds: float | None = None


@dataclass(frozen=True)
class ExclusiveWork[T]:
    """Suspends a handler until `work` has run with sole use of the database. See `run_exclusively`."""

    work: Callable[[Store], T]
    uses_accounts: bool
    future: Future[T] = field(default_factory=Future)

    def run(self, store: Store) -> None:
        """Call `work(store)`, and put its result or exception in `future`."""
        try:
            self.future.set_result(self.work(store))
        except BaseException as error:
            self.future.set_exception(error)


# Yielding None only lets waiting requests go first.
type Steps[T] = Generator[Wait | ExclusiveWork[Any] | None, None, T]


def run_exclusively[T](work: Callable[[Store], T], *, uses_accounts: bool = False) -> Steps[T]:
    """Return `work(store)`, run on another thread while the daemon serves only suggestions.

    By default `work` may use only the database. With `uses_accounts` it gets a fork of the store, which it
    may read and change. Suggestions come from the original until the fork's models are fitted again.
    """
    step = ExclusiveWork(work, uses_accounts)
    yield step
    return step.future.result()


def to_steps[T](start: Callable[[], T | Steps[T]]) -> Steps[T]:
    """Return the steps of `start()`, which is a single step unless it returns a generator."""
    result = start()
    if isinstance(result, Generator):
        return cast(T, (yield from result))
    return result


def run_steps[T](store: Store | None, steps: Steps[T]) -> T:
    """Run `steps` to the end on this thread and return their result, where no other request can wait.

    `store` may be None if they yield no exclusive work.
    """
    while True:
        try:
            step = next(steps)
        except StopIteration as stop:
            return cast(T, stop.value)
        match step:
            case Wait():
                futures.wait([step.future], step.timeout_seconds)
            case ExclusiveWork():
                assert store
                step.run(store)
