"""Answers some requests of a sync with faults, on a mock or in front of a real server."""

import json
import random
from collections import Counter
from contextlib import contextmanager, suppress
from functools import partial

from aiohttp import ClientSession, hdrs, web
from multidict import CIMultiDict
from yarl import URL

from tests.browser.replay import serve_replay_site

FAULT_KINDS = ("empty", "rate limit", "error")
# The sync accepts an empty page that comes three times in a row.
MAX_FAULTS_PER_REQUEST = 2
# The fault rate has halved after this many faults, so that a large account does not take hours.
RATE_HALVING_FAULT_COUNT = 30
# They describe one connection or encoding, so a proxy does not forward them.
HOP_HEADERS = {
    "accept-encoding",
    "connection",
    "content-encoding",
    "content-length",
    "transfer-encoding",
    "upgrade",
}


class FaultInjector:
    """A replay site's `intercept`. It replaces `rate` of the responses to a sync, and counts them by kind."""

    def __init__(self, rate, seed=0):
        self.rate, self.generator = rate, random.Random(seed)
        self.counts_by_request, self.counts_by_kind = Counter(), Counter()
        self.sync_paths = []

    async def __call__(self, request, handle_request):
        key = (request.method, request.path_qs, await request.read())
        response = await handle_request(request)
        if not _is_sync_exchange(request, response):
            return response
        self.sync_paths.append(request.path_qs)
        rate = self.rate / (1 + self.counts_by_kind.total() / RATE_HALVING_FAULT_COUNT)
        if self.counts_by_request[key] >= MAX_FAULTS_PER_REQUEST or self.generator.random() >= rate:
            return response
        empty_body = _create_empty_body(response.body)
        kinds = FAULT_KINDS[1:] if empty_body is None else FAULT_KINDS
        kind = min(kinds, key=self.counts_by_kind.__getitem__)
        self.counts_by_request[key] += 1
        self.counts_by_kind[kind] += 1
        headers = {
            name: value for name, value in response.headers.items() if name.lower().startswith("access-")
        }
        if kind == "empty":
            return web.Response(body=empty_body, content_type=response.content_type, headers=headers)
        if kind == "rate limit":
            return web.Response(status=429, headers={**headers, "Retry-After": "1"})
        return web.Response(status=500, headers=headers)


def _is_sync_exchange(request, response):
    """Return whether a sync sent `request`. Unlike a site, it bypasses the cache or fetches images."""
    is_fetch = request.headers.get("Sec-Fetch-Dest") == "empty" and request.method != "OPTIONS"
    return is_fetch and (request.headers.get("Pragma") == "no-cache" or "image/" in response.content_type)


def _create_empty_body(body):
    """Return the JSON `body` with empty lists, or no bytes for another format; None if it has no items."""
    with suppress(ValueError):
        value = json.loads(body or b"")
        return None if _remove_items(value) == value else json.dumps(_remove_items(value)).encode()
    return b"" if body else None


def _remove_items(value):
    if isinstance(value, dict):
        return {key: _remove_items(child) for key, child in value.items() if key != "cursor"}
    return [] if isinstance(value, list) else value


@contextmanager
def serve_fault_proxy(hosts):
    """Yield a loopback proxy for the plain HTTP servers at `hosts`, each "name:port". It has no WebSockets.

    The Chromium flags `proxy.flags` route `hosts` to it. `proxy.faults`, if set, is its `FaultInjector`.
    """
    with serve_replay_site() as proxy:
        rules = ", ".join(f"MAP {host} {proxy.host}" for host in hosts)
        proxy.flags, proxy.faults = [f"--host-resolver-rules={rules}", "--no-proxy-server"], None
        send_request = partial(_send_upstream_request, hosts)
        proxy.intercept = lambda request, _: (
            proxy.faults(request, send_request) if proxy.faults else send_request(request)
        )
        yield proxy


async def _send_upstream_request(hosts, request):
    if request.host not in hosts:
        raise web.HTTPMisdirectedRequest(text=f"{request.host} is not one of {hosts}")
    async with (
        ClientSession(skip_auto_headers=[hdrs.CONTENT_TYPE]) as session,
        session.request(
            request.method,
            URL(f"http://{request.host}{request.raw_path}", encoded=True),
            headers=_filter_headers(request.headers),
            data=await request.read() or None,
            allow_redirects=False,
        ) as response,
    ):
        headers = _filter_headers(response.headers)
        return web.Response(status=response.status, headers=headers, body=await response.read())


def _filter_headers(headers):
    return CIMultiDict((name, value) for name, value in headers.items() if name.lower() not in HOP_HEADERS)
