"""The practice hub's pages and requests, at Hubzilla's addresses."""

import base64
import socket
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from urllib.parse import quote

import jinja2
from aiohttp import web
from markupsafe import escape

from whosees.demo.site.hub import OWNER, SAMPLE_UPLOADS, Group, Hub, Person
from whosees.demo.site.photos import PhotoHandlers
from whosees.demo.site.server_thread import serve_in_thread

SITE_DIRECTORY = Path(__file__).parent
CONNECTIONS_PER_PAGE = 60
CSP = "script-src 'self' 'unsafe-inline'; style-src 'self' 'unsafe-inline'; frame-src 'self'"


def _require_first[T](matches: Iterable[T]) -> T:
    for match in matches:
        return match
    raise web.HTTPNotFound


class Site:
    """The practice site's request handlers, over `hub`, served at `host`."""

    def __init__(self, hub: Hub, host: str) -> None:
        self.hub, self.host, self.url = hub, host, f"http://{host}"
        self._templates = jinja2.Environment(
            loader=jinja2.FileSystemLoader(SITE_DIRECTORY / "templates"), autoescape=True
        )
        self._templates.filters["base64"] = lambda text: (
            base64.urlsafe_b64encode(text.encode()).decode().strip("=")
        )
        self._templates.globals.update(
            hub=hub, host=host, url=self.url, me=hub.people[OWNER], sample_uploads=SAMPLE_UPLOADS
        )

    def create_app(self) -> web.Application:
        app = web.Application(client_max_size=2**28)
        app.add_routes(
            [
                web.static("/static", SITE_DIRECTORY / "static"),
                *PhotoHandlers(self.hub, self._render_page).list_routes(),
                web.get("/", self.serve_home),
                web.get("/connections", self.serve_connections),
                web.get("/{_:channel|profile}/{nick}", self.serve_channel),
                web.get("/follow", self.handle_follow),
                web.route("*", r"/contactedit/{number:\d+}", self.handle_contact),
                web.get(r"/group/{number:\d+}", self.serve_group),
                web.route("*", "/group/new", self.create_group),
                web.get(r"/contactgroup/{number:\d+}/{hash}", self.toggle_member),
                web.post("/acl", self.serve_acl),
                web.get("/viewconnections/{nick}", self.serve_channel_connections),
            ]
        )
        return app

    def _render_template(self, template: str, **values: Any) -> str:
        return self._templates.get_template(f"{template}.html").render(values)

    def _render_page(self, template: str, **values: Any) -> web.Response:
        headers = {"Content-Security-Policy": CSP}
        return web.Response(
            text=self._render_template(template, **values), content_type="text/html", headers=headers
        )

    def _find_person(self, nick: str) -> Person:
        return _require_first(person for person in self.hub.people.values() if person.nick == nick)

    async def serve_home(self, _: web.Request) -> web.Response:
        return self._render_page("home")

    async def serve_connections(self, _: web.Request) -> web.Response:
        return self._render_page("connections")

    async def serve_channel(self, request: web.Request) -> web.Response:
        return self._render_page("channel", person=self._find_person(request.match_info["nick"]))

    async def serve_channel_connections(self, request: web.Request) -> web.Response:
        people = self.hub.list_friends(self._find_person(request.match_info["nick"]))
        start = (int(request.query.get("page", 1)) - 1) * CONNECTIONS_PER_PAGE
        return self._render_page("viewconnections", people=people[start : start + CONNECTIONS_PER_PAGE])

    async def handle_follow(self, request: web.Request) -> web.Response:
        person = self._find_person(request.query.get("url", "").partition("@")[0])
        raise web.HTTPFound(f"/connections#{self.hub.add_connection(person.nick)}")

    async def handle_contact(self, request: web.Request) -> web.Response:
        number = int(request.match_info["number"])
        person = self._find_person(
            _require_first(
                nick
                for nick, connection_number in self.hub.connections.items()
                if connection_number == number
            )
        )
        if request.method == "POST":
            checked_groups = {int(name[8:]) for name in await request.post() if name.startswith("pgrp_id_")}
            self.hub.save_contact(person, checked_groups)
        parts = {
            part: self._render_template(f"contact_{part}", person=person, number=number)
            for part in ("title", "body")
        }
        return web.json_response(
            {"success": 1, "id": number, "pending": person.nick in self.hub.pending, **parts}
        )

    def _find_group(self, request: web.Request) -> Group:
        return _require_first(
            g for g in self.hub.groups.values() if g.number == int(request.match_info["number"])
        )

    async def serve_group(self, request: web.Request) -> web.Response:
        return self._render_page("group", group=self._find_group(request))

    async def create_group(self, request: web.Request) -> web.Response:
        if name := str((await request.post()).get("groupname", "")):
            number = max(group.number for group in self.hub.groups.values()) + 1
            self.hub.groups.setdefault(name, Group(number, name, []))
        return self._render_page("new_group")

    async def toggle_member(self, request: web.Request) -> web.Response:
        members = self._find_group(request).members
        person = base64.urlsafe_b64decode(request.match_info["hash"] + "==").decode()
        (members.remove if person in members else members.append)(person)
        return web.Response()

    async def serve_acl(self, _: web.Request) -> web.Response:
        groups = [
            {
                "type": "g",
                "id": group.number,
                "xid": group.uuid,
                "name": escape(group.name),
                "uids": group.members,
            }
            for group in self.hub.groups.values()
            if group.members
        ]
        people = [
            {
                "type": "c",
                "id": str(number),
                "xid": quote(self.hub.people[nick].hash, safe=""),
                "name": escape(self.hub.people[nick].name),
                "url": self.hub.people[nick].remote_url or f"{self.url}/channel/{nick}",
                "link": f"{nick}@{self.host}",
                "self": "abook-self" if nick == OWNER else "",
            }
            for nick, number in self.hub.connections.items()
            if nick not in self.hub.pending
        ]
        return web.json_response({"start": 0, "count": "15000", "items": [*groups, *people]})


@contextmanager
def serve_practice_site(*, with_images: bool = False) -> Iterator[Site]:
    """Serve a new practice site on a free loopback port, and yield it. `with_images` adds real photos."""
    listener = socket.create_server(("127.0.0.1", 0))
    site = Site(Hub(), f"127.0.0.1:{listener.getsockname()[1]}")
    if with_images:
        site.hub.add_camera_photos()
    with serve_in_thread(site.create_app(), listener):
        yield site
