"""Each documented limit accepts its boundary value and rejects the next with the cause.

The size and the nesting of a request are in test_http.py, and archives in test_export_files.py.
"""

import asyncio
import threading
from contextlib import closing

import pytest

from tests.support.service import ACCOUNT
from whosees.errors import BadInputError, BusyError
from whosees.http import worker
from whosees_schema import base
from whosees_schema.observation import OBSERVE, Friend, Observation


@pytest.mark.parametrize(
    ("field", "unit", "limit"),
    [
        ("id", "é", base.MAX_ID_CHARS),
        ("name", "👪", base.MAX_NAME_CHARS),
        ("bio", "é", base.MAX_TEXT_CHARS),
        ("mutuals", ["a"], base.MAX_ITEMS),
    ],
)
def test_field_limits_are_inclusive(shared_daemon, field, unit, limit):
    def observe_friend(size):
        friend = Friend(**{"id": field, field: unit * size})
        return shared_daemon.call(OBSERVE, Observation(ACCOUNT, friends=[friend]))

    with pytest.raises(BadInputError, match=rf"friends\[0\]\.{field}.*at most {limit:,}"):
        observe_friend(limit + 1)
    assert observe_friend(limit).friends == 1


def test_the_client_rejects_an_oversized_request_before_sending(shared_daemon):
    friends = [Friend("a", bio="x" * base.MAX_TEXT_CHARS)] * (
        base.MAX_REQUEST_BYTES // base.MAX_TEXT_CHARS + 1
    )
    with pytest.raises(BadInputError, match="at most 64 MiB"):
        shared_daemon.call(OBSERVE, Observation(ACCOUNT, friends=friends))


@pytest.mark.parametrize(
    ("count", "size"),
    [
        (base.MAX_WAITING_REQUESTS, 0),
        (base.MAX_WAITING_BYTES // base.MAX_REQUEST_BYTES, base.MAX_REQUEST_BYTES),
    ],
)
def test_a_full_queue_rejects_new_requests_and_completes_queued_ones(home, count, size):
    async def fill_queue(store_worker):
        release = threading.Event()
        await store_worker.run(lambda _: None)
        waiting = [
            asyncio.create_task(store_worker.run(lambda _: release.wait(), size)) for _ in range(count)
        ]
        await asyncio.sleep(0)
        try:
            with pytest.raises(BusyError):
                await asyncio.wait_for(store_worker.run(lambda _: None, size), 30)
        finally:
            release.set()
        assert all(await asyncio.gather(*waiting))
        assert await store_worker.run(lambda _: True, size)

    with closing(worker.Worker(home)) as store_worker:
        asyncio.run(fill_queue(store_worker))
