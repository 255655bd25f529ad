"""Piwigo's administration pages, where an album's permissions are the audience of its photos."""

import json

from aiohttp import web

from tests.browser.sites.piwigo_server import OTHER_ADMIN_ID, OWNER_ID, PiwigoServer
from tests.browser.sites.site import BEA, CAL, PEOPLE, SECRET, MockSite, build_rule
from tests.browser.steps import wait_for_page_scan

GUEST_ID = "2"

# Albums, level and the resulting audience. Album 3 is locked, and the user may not open album 4.
_PLACEMENTS = [
    ([1], 0, build_rule("public")),
    ([2], 0, build_rule("group:7")),
    ([3], 0, build_rule(f"person:{OTHER_ADMIN_ID}")),
    ([4], 0, build_rule("group:8")),
    ([2, 4], 0, build_rule("group:7", "group:8")),
    ([1], 4, build_rule(f"person:{OTHER_ADMIN_ID}", "person:100")),
]

# A minimal selectize: options are selected on mousedown, and selected items have a remove button.
_SELECTIZE_SCRIPT = """
for (const select of $$("select[data-value]")) {
  const control = select.nextElementSibling;
  const draw = () => control.replaceChildren(...[...select.options].map((option) => {
    const row = document.createElement("div");
    const choose = (selected) => () => { option.selected = selected; draw(); };
    row.dataset.value = option.value;
    row.className = option.selected ? "item" : "option";
    row.append(option.text);
    const cross = Object.assign(document.createElement("a"), {className: "remove", onclick: choose(false)});
    if (option.selected) row.append(cross);
    else row.onmousedown = choose(true);
    return row;
  }));
  const saved = JSON.parse(select.dataset.value);
  for (const option of select.options) option.selected = saved.includes(option.value);
  draw();
}
"""


class Piwigo(MockSite):
    def __init__(self, tab, server):
        super().__init__(tab, server)
        self.members, self.backend = [], PiwigoServer(self.routes)
        owner = f"users[]={self.get_friend_id(self.user)}"
        self.audience_cases = (
            (build_rule("group:7"), f"status=private groups[]=7 {owner}"),
            (
                build_rule(f"person:{self.get_friend_id(BEA)}"),
                f"status=private {owner} users[]={self.get_friend_id(BEA)}",
            ),
            (build_rule(), f"status=private {owner}"),
            (build_rule("public"), f"status=public {owner}"),
        )

    def get_friend_id(self, person):
        return str(person.number + 10)

    def open_home(self, html=""):
        self.show_page(
            "/admin.php",
            f"""<div id=pwgHead><span class=admin-head-username>{self.user.nick}</span></div>
            <script>pwg_token = "{SECRET}"</script>{html}""",
        )

    def serve_page(self, path, html):
        super().serve_page(path, html)
        handle_default_page = self.routes[path]

        async def handle_request(request):
            content = self.backend.render_page(request.query.get("page", ""))
            if content is None:
                return await handle_default_page(request)
            header = "<div id=pwgHead><span class=admin-head-username>ada</span></div>"
            return web.Response(text=header + content, content_type="text/html")

        if self.backend.albums:
            self.routes[path] = handle_request

    def show_dashboard(self):
        """Open the dashboard, which shows that no album is locked."""
        self.open_home("<div class=intro-page-container></div>")
        wait_for_page_scan(self.tab)

    def seed_account(self, friend_count, photo_count):
        """Photos cycle through the placements in `_PLACEMENTS`. Only the first friend has a privacy level."""
        server = self.backend
        server.groups = {
            id_: {"name": name, "is_default": "false"}
            for id_, name in [(7, "Family"), (8, "Work"), (9, "Empty")]
        }
        for index in range(friend_count):
            level = "0" if index else "4"
            server.users[100 + index] = {
                "username": f"user{index}",
                "status": "normal",
                "level": level,
                "groups": [7 + index % 2],
            }
        server.add_album(1)
        server.add_album(2, "private", groups=[7])
        server.add_album(3, is_locked=True)
        server.add_album(4, "private", groups=[8], users=[])
        for index in range(photo_count):
            server.add_photo(index + 1, *_PLACEMENTS[index % len(_PLACEMENTS)][:2])
        server.add_photo(photo_count + 1, [1], added_by=OTHER_ADMIN_ID)
        for id_ in range(photo_count + 2, 2 * photo_count + 2):
            server.add_album(100 + id_, "private", users=[OTHER_ADMIN_ID])
            server.add_photo(id_, [100 + id_], added_by=OTHER_ADMIN_ID)
        self.open_home()

    def delete_records(self):
        del self.backend.users[101], self.backend.groups[9], self.backend.photos[1]
        self.backend.users[102]["groups"] = []

    def get_truth(self):
        users = {
            id_: user for id_, user in self.backend.users.items() if id_ not in (OWNER_ID, int(GUEST_ID))
        }
        return {
            "friends": [*map(str, users)],
            "groups": {
                str(group): [str(id_) for id_, user in users.items() if group in user["groups"]]
                for group in self.backend.groups
            },
            "photos": {
                str(id_): {"view": _PLACEMENTS[(id_ - 1) % len(_PLACEMENTS)][2]}
                for id_, photo in self.backend.photos.items()
                if photo["added_by"] == OWNER_ID
            },
        }

    def call_api(self, method, result, body=""):
        self.send_request(
            "POST", f"/ws.php?format=json&method=pwg.{method}", {"stat": "ok", "result": result}, body
        )

    def build_user_list(self, people, groups=()):
        rows = [
            {"id": int(self.get_friend_id(person)), "username": person.name, "groups": list(groups)}
            for person in people
        ]
        return {"users": rows}

    def show_friends(self, people):
        self.call_api("users.getList", self.build_user_list(people))

    def show_unknown_markup(self, person):
        self.call_api("users.getList", {"accounts": self.build_user_list([person])["users"]})

    def show_members(self, people, member_count):
        self.call_api(
            "users.getList", self.build_user_list(people, [7]), f"group_id=7&per_page={len(people)}"
        )

    def show_foreign_data(self, person):
        self.open_home(f"""<form id=pictureModify action="admin.php?page=photo-1"><div id=picture-infos>
            <div class=info-framed><span class=icon-calendar></span><div class=info-framed-container>
            <div></div><div></div><div>Added by {self.user.nick}.{person.nick}</div>
            </div></div></div></form>""")

    def add_friend(self, person):
        async def handle_request(request):
            method, request_body = request.query["method"], await request.post()
            if method == "pwg.groups.addUser":
                expected = {
                    "group_id": self.family_id,
                    "user_id[0]": self.get_friend_id(person),
                    "pwg_token": SECRET,
                }
                if self.rejects_writes or dict(request_body) != expected:
                    return web.json_response({"stat": "fail"})
                self.members.append(person)
            groups = [{"id": 7, "name": "Family"}, {"id": 8, "name": "Work"}]
            result = {"pwg_token": SECRET, "groups": groups, **self.build_user_list(self.members, [7])}
            return web.json_response({"stat": "ok", "result": result})

        self.routes["/ws.php"] = handle_request
        for method in ("users.add", "users.setInfo"):
            self.call_api(method, self.build_user_list([person]), f"pwg_token={SECRET}")

    def open_composer(self, text, status="public", groups=("8",), users=()):
        def render_selectize(name, saved, choices):
            options = "".join(f"<option value={id_}>{label}</option>" for id_, label in choices.items())
            return f"""<select name="{name}[]" multiple hidden data-value='{json.dumps(saved)}'>
                {options}</select><div class=selectize-control></div>"""

        radios = "".join(
            f"<input type=radio name=status value={option} {'checked' * (option == status)}>"
            for option in ("public", "private")
        )
        people = {GUEST_ID: "guest"} | {self.get_friend_id(person): person.nick for person in PEOPLE}
        self.open_home(f"""<h1><strong>{text}</strong></h1>
            <form id=categoryPermissions action="admin.php?page=album-3-permissions" style="width: 400px">
            <p id=selectStatus>{radios}</p>
            {render_selectize("groups", groups, {7: "Family", 8: "Work"})}
            {render_selectize("users", users, people)}</form>
            <script>const cat_nav = 'admin.php?page=album-3';\n{_SELECTIZE_SCRIPT}</script>""")

    def get_form_audience(self):
        return " ".join(map("=".join, self.tab.run_script("return [...new FormData($('form'))]")))

    def iter_posted_photos(self):
        def post_photo(id_, status, groups=(), users=(), level=0):
            self.open_composer("Album", status, groups, users)
            with self.tab.enter_popup():
                pass
            result = {"image_id": id_, "add_status": "add", "category": {"id": 3, "label": "Home / Album"}}
            self.call_api("images.upload", result, f"name=a.jpg&level={level}&pwg_token={SECRET}")
            return str(id_)

        self.show_dashboard()
        owner, cal = self.get_friend_id(self.user), self.get_friend_id(CAL)
        yield (
            "a private album",
            post_photo(1, "private", ["7"], [owner, cal]),
            build_rule("group:7", f"person:{cal}"),
        )
        yield "public with leftovers", post_photo(2, "public", ["7"], [cal]), build_rule("public")
        yield (
            "private, but open to the guest",
            post_photo(3, "private", ["7"], [GUEST_ID]),
            build_rule("public"),
        )
        yield "only the user", post_photo(4, "private", users=[owner]), build_rule()
        yield "a privacy level", post_photo(5, "public", level=4), None
