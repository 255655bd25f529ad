"""A loopback HTTP server with configurable responses, for mocks and recorded pages."""

import socket
from contextlib import contextmanager
from types import SimpleNamespace

from aiohttp import web

from whosees.demo.site.server_thread import serve_in_thread


@contextmanager
def serve_replay_site(tls=None):
    """Yield a site; set `site.routes[path]` to HTML, a JSON value or an aiohttp handler.

    `site.intercept`, if set, is called with each request and its handler, and returns the response.
    """
    listener = socket.create_server(("127.0.0.1", 0))
    host = f"127.0.0.1:{listener.getsockname()[1]}"
    site = SimpleNamespace(host=host, url=f"http://{host}", routes={}, intercept=None)

    async def handle_request(request):
        route = site.routes.get(request.path)
        if route is None:
            raise web.HTTPNotFound
        if callable(route):
            return await route(request)
        if not isinstance(route, str):
            return web.json_response(route)
        # A recorded page may reference other hosts; the CSP blocks those requests.
        headers = {"Content-Security-Policy": "default-src 'self' 'unsafe-inline'"}
        return web.Response(text=route, content_type="text/html", headers=headers)

    async def intercept_request(request):
        return await (site.intercept(request, handle_request) if site.intercept else handle_request(request))

    app = web.Application()
    app.router.add_route("*", "/{path:.*}", intercept_request)
    with serve_in_thread(app, listener, tls):
        yield site
