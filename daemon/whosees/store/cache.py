"""The cache of everything that is derived from one account's records."""

from collections.abc import Callable, Hashable
from typing import Any, cast


class AccountCache:
    """Matrices, indexes, fitted models and job results, by key. One thread uses it at a time."""

    def __init__(self) -> None:
        self._entries: dict[Hashable, tuple[object, Any]] = {}

    def __contains__(self, key: Hashable) -> bool:
        return key in self._entries

    def get_or_compute[T](self, key: Hashable, dependencies: object, compute: Callable[[], T]) -> T:
        """Return the value of `key`, from `compute()` if it is absent or `dependencies` has changed."""
        if key not in self._entries or self._entries[key][0] != dependencies:
            self._entries[key] = dependencies, compute()
        return cast(T, self._entries[key][1])

    def get_or_create[**P, T](self, factory: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
        """Return the single `factory(*args, **kwargs)`, an object that applies record changes incrementally.

        It never has to handle a removed record or a changed id, since both call `invalidate`.
        """
        return self.get_or_compute(factory, None, lambda: factory(*args, **kwargs))

    def invalidate(self) -> None:
        """Drop every entry."""
        self._entries.clear()
