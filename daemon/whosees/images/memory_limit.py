"""Limits the memory that a worker process allocates for one file."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

# The index in /proc/self/statm of the page count of data and stack.
_DATA_PAGES_INDEX = 5


@contextmanager
def limit_memory_growth(byte_count: int) -> Iterator[None]:
    """Make allocations in the block fail once the process has grown by `byte_count`.

    Only Linux applies RLIMIT_DATA to mmap. On other systems a worker is bounded by its timeout alone.
    """
    if sys.platform == "linux":
        import resource

        page_count = int(Path("/proc/self/statm").read_bytes().split()[_DATA_PAGES_INDEX])
        limit = page_count * resource.getpagesize() + byte_count
        soft_limit, hard_limit = resource.getrlimit(resource.RLIMIT_DATA)
        if soft_limit != resource.RLIM_INFINITY:
            limit = min(limit, soft_limit)
        resource.setrlimit(resource.RLIMIT_DATA, (limit, hard_limit))
        try:
            yield
        finally:
            resource.setrlimit(resource.RLIMIT_DATA, (soft_limit, hard_limit))
    else:
        yield
