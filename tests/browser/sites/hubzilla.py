"""Hubzilla, with the practice site's audience control, and its pages for the sync."""

from importlib.resources import files
from urllib.parse import urlencode

from aiohttp import web

from tests.browser.sites.site import BEA, CAL, SECRET, MockSite, build_rule
from tests.browser.sites.steps import get_page_state
from whosees.demo.site import hub as practice
from whosees.demo.site.app import Site

_STATIC_DIRECTORY = files("whosees.demo.site") / "static"


def to_access(lists, own_hash):
    """Convert Hubzilla's four `lists` by column name."""
    allow, deny = (
        [f"group:{id_}" for id_ in lists[f"{kind}_gid"]]
        + [f"person:{id_}" for id_ in lists[f"{kind}_cid"] if id_ != own_hash]
        for kind in ("allow", "deny")
    )
    is_restricted = lists["allow_gid"] or lists["allow_cid"]
    return {"view": build_rule(*(allow if is_restricted else ["public"]), deny=deny)}


class Hubzilla(MockSite):
    family_id, work_id = "family-uuid", "work-uuid"
    audience_cases = (
        (build_rule("group:family-uuid"), ["group_allow[]=family-uuid"]),
        (build_rule(deny=["person:hash-bea"]), ["contact_allow[]=hash-ada"]),
        (
            build_rule("group:work-uuid", deny=["person:hash-bea"]),
            ["group_allow[]=work-uuid", "contact_deny[]=hash-bea"],
        ),
    )

    def __init__(self, tab, server):
        super().__init__(tab, server)
        self.members = []

    def get_friend_id(self, person):
        return f"hash-{person.nick}"

    def render_page(self, html=""):
        return f"""<meta name=generator content=hubzilla><base href="/">
            <script>var localUser = {self.user.number}; var zid = '{self.user.nick}%40{self.host}';
            var channelHash = '{self.get_friend_id(self.user)}';
            var token = '{SECRET}';</script><body>{html}"""

    def open_home(self):
        self.show_page("/hq", self.render_page())

    def seed_account(self, friend_count, photo_count):
        self.hub = hub = practice.Hub()
        hub.groups["Empty"] = practice.Group(9, "Empty", [])
        for number in range(friend_count):
            remote_url = "" if number % 4 else f"https://far.example/users/p{number}"
            person = practice.Person(f"p{number}", f"P {number}", "Tarnby", "", {"Work"}, remote_url)
            hub.people[person.nick] = person
            hub.add_connection(person.nick)
            hub.groups["Work" if number % 2 else "Family"].members.append(person.hash)
        public = hub.get_group_audience(None)
        audiences = [
            public | {"deny_cid": [hub.people["p0"].hash]},
            public | {"allow_cid": [hub.people[practice.OWNER].hash]},
            hub.get_group_audience("Work"),
        ]
        hub.photos += [
            practice.Photo("", f"2026-0{number % 2 + 1}", "", audiences[number % 3], f"{number}.jpg")
            for number in range(photo_count)
        ]
        router = Site(hub, self.host).create_app().router

        async def serve_practice_page(request):
            request._match_info = await router.resolve(request)
            return await request.match_info.handler(request)

        paths = ["/acl", "/photos/ada", "/channel/ada", "/cloud/ada"]
        paths += [f"/{section}/{nick}" for nick in hub.people for section in ("profile", "viewconnections")]
        for photo in hub.photos:
            paths += [f"/cloud/ada/{photo.album}", f"/photos/ada/image/{photo.id}"]
        self.routes.update(dict.fromkeys(paths, serve_practice_page))

    def delete_records(self):
        hub = self.hub
        del hub.connections["p1"], hub.groups["Climbing"], hub.photos[0]
        for name, nick in (("Friends", "p1"), ("Work", "p1"), ("Family", "p0")):
            hub.groups[name].members.remove(hub.people[nick].hash)

    def get_truth(self):
        hub = self.hub
        own_hash = hub.people[practice.OWNER].hash
        return {
            "friends": {hub.people[nick].hash for nick in set(hub.connections) - hub.pending} - {own_hash},
            "groups": {group.uuid: set(group.members) - {own_hash} for group in hub.groups.values()},
            "photos": {photo.id: to_access(photo.audience, own_hash) for photo in hub.photos},
        }

    def show_friends(self, people):
        rows = (
            f"""<div id=contact-entry-wrapper-{person.number}>
                <h3><a href="chanview?f=&hash={self.get_friend_id(person)}">{person.name or ""}</a></h3>
                </div>"""
            for person in people
        )
        self.show_page("/connections", self.render_page("".join(rows)))

    def build_acl(self, members):
        groups = [(7, self.family_id, "Family", members), (8, self.work_id, "Work", [CAL])]
        return {
            "items": [
                *(
                    {
                        "type": "g",
                        "id": number,
                        "xid": xid,
                        "name": name,
                        "uids": [*map(self.get_friend_id, group_members)],
                    }
                    for number, xid, name, group_members in groups
                ),
                {
                    "type": "c",
                    "xid": self.get_friend_id(self.user),
                    "name": self.user.name,
                    "link": f"{self.user.nick}@{self.host}",
                    "self": "abook-self",
                },
                *(
                    {"type": "c", "xid": self.get_friend_id(person), "name": person.name}
                    for person in dict.fromkeys([BEA, CAL, *members])
                ),
            ]
        }

    def show_members(self, people, member_count):
        if len(people) == member_count:
            self.send_request("POST", "/acl", self.build_acl(people), "start=0&count=15000")
        else:
            self.send_request("POST", "/acl", self.build_acl(people), "search=b")

    def show_unknown_markup(self, person):
        self.send_request(
            "POST",
            "/acl",
            {"entries": [{"xid": self.get_friend_id(person), "name": person.name, "key": SECRET}]},
            "start=0",
        )

    def show_foreign_data(self, person):
        link = f'<a class=contact-block-link href="chanview?hash={self.get_friend_id(person)}"></a>'
        self.show_page(f"/channel/{person.nick}", self.render_page(f"<div id=contact-block>{link}</div>"))

    def add_friend(self, person):
        title = f"""<a href="{self.url}/channel/{person.nick}"><strong>{person.name}</strong></a>
            <div class=text-muted>{self.get_friend_id(person)}@{self.host}</div>"""

        def render_form():
            checked_attribute = "checked" if person in self.members else ""
            return f"""<form id=contact-edit-form action=contactedit/{person.number}>
                <input type=checkbox id=id_pgrp_id_7 name=pgrp_id_7 {checked_attribute}>
                <input type=checkbox id=id_pgrp_id_8 name=pgrp_id_8></form>"""

        async def handle_save(request):
            if self.rejects_writes:
                return web.json_response({"success": False})
            if "pgrp_id_7" in await request.text():
                self.members.append(person)
            return web.json_response({"success": True, "title": title, "body": render_form()})

        self.routes[f"/contactedit/{person.number}"] = handle_save
        self.tab.daemon.observe(
            self.account,
            groups=[{"id": self.family_id, "aliases": ["7"]}, {"id": self.work_id, "aliases": ["8"]}],
        )
        self.show_page(
            "/connections",
            self.render_page(f"""<div id=contact-entry-wrapper-{person.number}><i class=contact-edit></i>
                <h3><a href="chanview?f=&hash={self.get_friend_id(person)}"
                title="[{self.url}/channel/{person.nick}]">{person.name}</a></h3></div>
            <div id=edit-modal class=show><div class=modal-content style="width: 400px">
                <div id=edit-modal-title>{title}</div><div id=fields>{render_form()}</div>
                <button id=contact-save>Save</button></div></div>
            <script>$("#contact-save").onclick = async () => {{
              const body = new URLSearchParams(new FormData($("form")));
              const saved = await (await fetch($("form").action, {{method: "POST", body}})).json();
              if (saved.success) $("#fields").innerHTML = saved.body;
            }}</script>"""),
        )

    def iter_posted_photos(self):
        def post_photo(name, fields):
            self.show_page("/photos/ada", self.render_page())
            self.send_request("POST", "/photos/ada", "", urlencode({"files": "a.jpg", **fields}))
            get_page_state(self.tab, self.url)
            self.show_page(
                "/photos/ada",
                self.render_page(f"<a id=photo-top-photo-link-1 href=photos/ada/image/{name}></a>"),
            )
            return name

        yield (
            "what was sent",
            post_photo("a", {"group_allow[]": self.family_id}),
            build_rule("group:family-uuid"),
        )
        overlapping_fields = {
            "group_allow[]": self.work_id,
            "contact_allow[]": "hash-bea",
            "contact_deny[]": "hash-bea",
        }
        yield (
            "allowed and denied",
            post_photo("b", overlapping_fields),
            build_rule("group:work-uuid", deny=["person:hash-bea"]),
        )

    def open_composer(self, text):
        for name in ("audience.js", "page.js"):

            async def serve_script(_, name=name):
                return web.Response(
                    text=(_STATIC_DIRECTORY / name).read_text(), content_type="text/javascript"
                )

            self.routes[f"/{name}"] = serve_script
        self.routes["/acl"] = self.build_acl([BEA])
        options = "".join(
            f"<option>{option}</option>"
            for option in ("public", "onlyme", self.family_id, self.work_id, "custom")
        )
        self.show_page(
            "/photos/ada",
            self.render_page(f"""<form id=photos-upload-form class=acl-form style="width: 400px"
                data-allow_gid='["{self.work_id}"]' data-allow_cid=[] data-deny_gid=[] data-deny_cid=[]>
                <textarea name=body>{text}</textarea>
                <input type=file id=invisible-photos-file-upload><i id=dbtn-acl></i></form>
            <select id=acl-select>{options}</select><div id=acl-list-content></div>
            <script type=module src=audience.js></script>"""),
        )

    def get_form_audience(self):
        return self.tab.run_script("return $$('.acl-field').map(({name, value}) => `${name}=${value}`)")
