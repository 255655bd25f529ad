"""A Piwigo 17 gallery's rows, and the responses that a sync and an audience change read from them."""

import io
import json

from aiohttp import web
from PIL import Image

from tests.browser.sites.site import SECRET

OWNER_ID, GUEST_ID, OTHER_ADMIN_ID = 11, 2, 3


class PiwigoServer:
    """`users`, `groups`, `albums` and `photos` are by numeric id."""

    def __init__(self, routes):
        self.users = {
            OWNER_ID: {"username": "ada", "status": "webmaster", "level": "8", "groups": []},
            GUEST_ID: {"username": "guest", "status": "guest", "level": "0", "groups": []},
            OTHER_ADMIN_ID: {"username": "eve", "status": "admin", "level": "8", "groups": []},
        }
        self.groups, self.albums, self.photos = {}, {}, {}
        routes["/ws.php"], routes["/i.php"] = self._handle_api, self._handle_image

    def add_album(self, id_, status="public", is_locked=False, groups=(), users=(OWNER_ID,)):
        self.albums[id_] = {"status": status, "is_locked": is_locked, "groups": [*groups], "users": [*users]}

    def add_photo(self, id_, albums, level=0, added_by=OWNER_ID):
        self.photos[id_] = {"albums": albums, "level": level, "added_by": added_by}

    def render_page(self, page):
        """Return the HTML of the administration page `page`, or None if it is not generated from the rows."""
        if page == "albums":
            nodes = [
                {
                    "id": str(id_),
                    "name": f"Album {id_}",
                    "status": album["status"],
                    "visible": json.dumps(not album["is_locked"]),
                    "nb_images": len(self._get_photo_ids(id_)),
                }
                for id_, album in self.albums.items()
            ]
            return f"<script>\nvar data = {json.dumps(nodes)};\n</script>"
        if not page.startswith("photo-"):
            return None
        photo = self.photos[int(page.removeprefix("photo-"))]
        return f"""<form id=pictureModify><div id=picture-infos><div class=info-framed>
            <span class=icon-calendar></span><div><p></p><p></p>
            <p>Added by {self.users[photo["added_by"]]["username"]}</p></div></div></div>
            <input name=name value=Hidden><input name=comment><input name=level value={photo["level"]}>
            <select name="associate[]"></select><select name="tags[]" data-value=[]></select></form>"""

    def _get_photo_ids(self, album_id):
        return [id_ for id_, photo in self.photos.items() if album_id in photo["albums"]]

    def _build_image(self, id_):
        return {
            "id": id_,
            "name": "Beach",
            "date_available": "2026-07-04 10:00:00",
            "level": self.photos[id_]["level"],
            "derivatives": {"xsmall": {"url": f"i.php?/{id_}-xs.jpg"}},
        }

    def _get_open_images(self):
        """Even an administrator gets only the albums that they may open."""
        open_ids = {
            id_
            for id_, album in self.albums.items()
            if album["status"] == "public" or OWNER_ID in album["users"]
        }
        return [
            self._build_image(id_)
            | {"added_by": photo["added_by"], "tags": [], "categories": [{"id": album} for album in albums]}
            for id_, photo in self.photos.items()
            if (albums := open_ids.intersection(photo["albums"]))
        ]

    async def _handle_image(self, _):
        output = io.BytesIO()
        Image.new("RGB", (320, 240), "teal").save(output, "JPEG")
        return web.Response(body=output.getvalue(), content_type="image/jpeg")

    async def _handle_api(self, request):
        fields = {**request.query, **await request.post()}

        def paginate(key, rows):
            start, count = int(fields["page"]) * int(fields["per_page"]), int(fields["per_page"])
            return {key: rows[start : start + count], "paging": {"total_count": len(rows)}}

        def list_rows(table):
            return [{"id": id_, **row} for id_, row in table.items()]

        photo_id = int(fields.get("image_id", 0))
        if photo_id and photo_id not in self.photos:
            return web.json_response({"stat": "fail", "err": 404}, status=404)
        match fields["method"].removeprefix("pwg."):
            case "session.getStatus":
                result = {"username": "ada", "pwg_token": SECRET}
            case "groups.getList":
                result = paginate("groups", list_rows(self.groups))
            case "users.getList":
                result = paginate("users", list_rows(self.users))
            case "permissions.getList":
                result = {"categories": list_rows(self.albums)}
            case "categories.getImages":
                result = paginate("images", self._get_open_images())
            case "categories.getAdminImages":
                result = paginate(
                    "images", [*map(self._build_image, self._get_photo_ids(int(fields["cat_id"])))]
                )
            case "images.getAdminInfo":
                albums = [{"id": id_} for id_ in self.photos[photo_id]["albums"]]
                result = self._build_image(photo_id) | {"categories": albums}
            case "images.setPrivacyLevel":
                self.photos[photo_id]["level"], result = int(fields["level"]), 1
        return web.json_response({"stat": "ok", "result": result})
