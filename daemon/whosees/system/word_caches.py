"""The process-wide LRU caches whose keys or values hold the user's words, so that forgetting clears them."""

from collections.abc import Callable
from functools import lru_cache
from typing import cast

_clear_functions: list[Callable[[], None]] = []


def cache_words[**P, T](max_size: int) -> Callable[[Callable[P, T]], Callable[P, T]]:
    """Return a decorator like `lru_cache(max_size)` for a module-level function of the user's words."""

    def decorate(function: Callable[P, T]) -> Callable[P, T]:
        cached = lru_cache(max_size)(function)
        _clear_functions.append(cached.cache_clear)
        return cast(Callable[P, T], cached)

    return decorate


def clear_word_caches() -> None:
    """Empty every cache that `cache_words` created."""
    for clear in _clear_functions:
        clear()
