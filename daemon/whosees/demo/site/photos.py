"""The practice hub's photos app, files app and posts, at Hubzilla's addresses."""

import re
from collections.abc import Callable
from urllib.parse import unquote

from aiohttp import web

from whosees.demo.site.hub import LISTS, OWNER, PHOTO_DIRECTORY, SAMPLE_UPLOADS, Hub, Photo, Post

POSTS_PER_PAGE = 10


class PhotoHandlers:
    """The request handlers for the photos of `hub`. `render_page` renders a template with its values."""

    def __init__(self, hub: Hub, render_page: Callable[..., web.Response]) -> None:
        self.hub, self._render_page = hub, render_page

    def list_routes(self) -> list[web.RouteDef]:
        """Return the routes. They must precede the route of other channels' pages."""
        return [
            web.get(f"/photos/{OWNER}", self.serve_photos),
            web.post(f"/photos/{OWNER}", self.handle_upload),
            web.get(f"/photos/{OWNER}/image/{{id}}", self.serve_photo),
            web.post(f"/photos/{OWNER}/{{id}}", self.edit_photo),
            web.get(r"/photo/{id}-{_:\d(\.jpg)?}", self.serve_image),
            web.get(r"/lockview/item/{_}", self.serve_viewers),
            web.route("*", f"/cloud/{OWNER}{{album:(/.+)?}}", self.serve_directory),
            web.post("/file_upload", self.handle_upload),
            web.get(f"/channel/{OWNER}", self.serve_posts),
            web.post(f"/wall_attach/{OWNER}", self.handle_attachment),
            web.post("/item", self.handle_post),
            web.get("/samples/{name}", self.serve_sample),
        ]

    def _find_photo(self, request: web.Request) -> Photo | None:
        return next((photo for photo in self.hub.photos if photo.id == request.match_info["id"]), None)

    async def _store_upload(self, request: web.Request) -> Photo:
        form = await request.post()
        title, album, body = (str(form.get(name, "")) for name in ("description", "newalbum", "body"))
        photo = Photo(title, album, body, await _parse_audience(request))
        if isinstance(file := form.get("files"), web.FileField):
            photo.file_name, photo.image = file.filename, file.file.read()
        self.hub.photos.append(photo)
        return photo

    async def serve_photos(self, _: web.Request) -> web.Response:
        return self._render_page("photos", audience=self.hub.default_audience)

    async def handle_upload(self, request: web.Request) -> web.Response:
        await self._store_upload(request)
        return web.Response()

    async def serve_photo(self, request: web.Request) -> web.Response:
        # Hubzilla answers for a missing photo with status 200 and an empty page.
        if not (photo := self._find_photo(request)):
            return self._render_page("layout")
        people = [self.hub.people[n] for n in re.findall(r"@\{(\w+)", photo.body) if n in self.hub.people]
        tags = re.findall(r"#(\w+)", photo.body)
        return self._render_page("photo", photo=photo, audience=photo.audience, people=people, tags=tags)

    async def serve_image(self, request: web.Request) -> web.Response:
        if not (photo := self._find_photo(request)) or not photo.image:
            raise web.HTTPNotFound
        # Browsers detect an image's real format, and never run a response of this type as a page.
        return web.Response(body=photo.image, content_type="image/jpeg")

    async def serve_viewers(self, _: web.Request) -> web.Response:
        """The list of a post's viewers. A photo has no post of its own here, so it is empty."""
        return web.Response()

    async def edit_photo(self, request: web.Request) -> web.Response:
        if not (photo := self._find_photo(request)):
            raise web.HTTPNotFound
        photo.title, photo.audience = str((await request.post())["desc"]), await _parse_audience(request)
        raise web.HTTPFound(f"/photos/{OWNER}/image/{photo.id}")

    async def serve_directory(self, request: web.Request) -> web.Response:
        album = request.match_info["album"].removeprefix("/")
        photos = [photo for photo in self.hub.photos if photo.album == album]
        if request.method == "PROPFIND":
            return self._render_page("cloud_listing", photos=photos)
        albums = [] if album else sorted({photo.album for photo in self.hub.photos} - {""})
        return self._render_page(
            "cloud", album=album, albums=albums, photos=photos, audience=self.hub.default_audience
        )

    async def serve_posts(self, request: web.Request) -> web.Response:
        start = (int(request.query.get("page", 1)) - 1) * POSTS_PER_PAGE
        posts = self.hub.posts[::-1][start : start + POSTS_PER_PAGE]
        return self._render_page("posts", posts=posts, audience=self.hub.default_audience)

    async def handle_attachment(self, request: web.Request) -> web.Response:
        photo = await self._store_upload(request)
        photo.audience["allow_cid"], photo.is_draft = [self.hub.people[OWNER].hash], True
        origin = request.url.origin()
        image_code = f"[zmg={origin}/photo/{photo.id}-1.jpg]{photo.file_name}[/zmg]"
        return web.json_response(
            {"message": f"[zrl={origin}/photos/{OWNER}/image/{photo.id}]{image_code}[/zrl]"}
        )

    async def handle_post(self, request: web.Request) -> web.Response:
        body, audience = str((await request.post())["body"]), await _parse_audience(request)
        photos = [photo for photo in self.hub.photos if photo.id in body]
        for photo in photos:
            if photo.is_draft:
                photo.audience, photo.is_draft = audience, False
        self.hub.posts.append(Post(re.sub(r"\[zrl.*?\[/zrl\]", "", body), photos))
        raise web.HTTPFound(f"/channel/{OWNER}")

    async def serve_sample(self, request: web.Request) -> web.FileResponse:
        if (name := request.match_info["name"]) not in SAMPLE_UPLOADS:
            raise web.HTTPNotFound
        return web.FileResponse(PHOTO_DIRECTORY / SAMPLE_UPLOADS[name])


async def _parse_audience(request: web.Request) -> dict[str, list[str]]:
    form = await request.post()
    return {name: [unquote(str(value)) for value in form.getall(field, [])] for field, name in LISTS.items()}
