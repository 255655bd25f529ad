"""diaspora*, with its two menus that share their classes."""

import json
from datetime import UTC, datetime

from aiohttp import web

from tests.browser.sites.site import CAL, PEOPLE, SECRET, MockSite, Person, build_rule

_CONTACTS_PAGE_SIZE, _STREAM_PAGE_SIZE = 25, 15
_ASPECTS = [{"id": 7, "name": "Family"}, {"id": 8, "name": "Work"}]
_ASPECT_ITEMS_HTML = (
    "<li class=aspect_selector data-aspect_id=7>Family<li class=aspect_selector data-aspect_id=8>Work"
)

_PUBLISHER_SCRIPT = """
$("#publisher ul.dropdown-menu").onclick = ({target}) => {
  const others = target.matches(".radio") ? "#publisher .aspect-dropdown li" : "#publisher .radio";
  for (const item of $$(others)) item.classList.remove("selected");
  target.classList.toggle("selected");
  $("#fields").innerHTML = $$("#publisher .selected")
    .map((item) => `<input name=aspect_ids[] value=${item.dataset.aspect_id}>`).join("");
};
$("#publisher .radio").click();
"""


class Diaspora(MockSite):
    audience_cases = (
        (build_rule("group:7"), ["7"]),
        (build_rule("group:8"), ["8"]),
        (build_rule("friends"), ["all_aspects"]),
        (build_rule("group:7", "group:8"), ["7", "8"]),
        (build_rule("public"), ["public"]),
    )
    # An empty selection is all that the control has for "only me".
    unsupported_audience = build_rule()

    def __init__(self, tab, server):
        super().__init__(tab, server)
        self.members = []
        self.aspects = _ASPECTS
        self.routes |= {"/aspect_memberships": self._handle_join, "/aspects": _ASPECTS[0]}
        for person in PEOPLE:

            async def handle_hovercard(_, person=person):
                return web.json_response(
                    {
                        **self.build_profile(person),
                        "contact": self.build_contact(person, person in self.members),
                    }
                )

            async def handle_leave(_, person=person):
                self.members.remove(person)
                return web.json_response({"id": person.number, "aspect": _ASPECTS[0]})

            self.routes |= {
                f"/people/guid{person.number}/hovercard.json": handle_hovercard,
                f"/aspect_memberships/{person.number}": handle_leave,
            }

    async def _handle_join(self, request):
        request_body = json.loads(await request.text())
        (person,) = (person for person in PEOPLE if person.number == request_body["person_id"])
        if self.rejects_writes or person in self.members or str(request_body["aspect_id"]) != "7":
            raise web.HTTPConflict
        self.members.append(person)
        return web.json_response({"id": person.number, "aspect": _ASPECTS[0]})

    def get_friend_id(self, person):
        return f"{person.nick}@pod.example"

    def build_profile(self, person):
        return {
            "id": person.number,
            "guid": f"guid{person.number}",
            "name": person.name,
            "diaspora_id": self.get_friend_id(person),
        }

    def build_contact(self, person, member):
        return {"aspect_memberships": [{"id": person.number, "aspect": _ASPECTS[0]}] if member else []}

    def open_home(self, html="", person=None):
        self.show_page("/stream", self.render_page(html, person))

    def render_page(self, html="", person=None):
        user = {**self.build_profile(self.user), "aspects": self.aspects}
        preloads = (
            {
                "person": {
                    **self.build_profile(person),
                    "contact": False,
                    "profile": {"bio": 'a";gon.user={};'},
                }
            }
            if person
            else {}
        )
        gon = f"gon.appConfig={{}};gon.user={json.dumps(user)};gon.preloads={json.dumps(preloads)};"
        script = f"<script>//<![CDATA[\nwindow.gon={{}};{gon}\n//]]>\n</script>"
        return f"<meta name=csrf-token content={SECRET}>{script}<body>{html}"

    def build_contacts(self, people, member):
        return [
            {**self.build_contact(person, member), "person": self.build_profile(person)} for person in people
        ]

    def show_friends(self, people):
        self.send_request("GET", "/contacts.json?page=1", self.build_contacts(people, False))

    def show_members(self, people, member_count):
        self.send_request("GET", "/contacts.json?a_id=7&page=1", self.build_contacts(people, True))

    def show_unknown_markup(self, person):
        self.send_request(
            "GET", "/contacts.json?page=1", [{"contact": self.build_profile(person), "token": SECRET}]
        )

    def build_post(self, guid, public, author=None):
        return {
            "id": ord(guid),
            "guid": guid,
            "public": public,
            "author": self.build_profile(author or self.user),
            "text": "#beach",
            "photos": [{}],
        }

    def show_foreign_data(self, person):
        self.send_request(
            "GET",
            f"/people/guid{person.number}/hovercard.json",
            {**self.build_profile(person), "contact": False},
        )
        self.send_request("GET", f"/people/guid{CAL.number}/stream", [self.build_post("p", True, CAL)])

    def add_friend(self, person):
        self.open_home(
            f"""<div id=author_info><span id=diaspora_handle>{self.get_friend_id(person)}</span>
              <div class="aspect-dropdown aspect-membership-dropdown open">
              <ul>{_ASPECT_ITEMS_HTML}</ul></div></div>
            <script>$("#author_info ul").onclick = async ({{target}}) => {{
              const sent = {{aspect_id: Number(target.dataset.aspect_id), person_id: {person.number}}};
              if (await sendRequest("POST", "/aspect_memberships", JSON.stringify(sent)))
                target.outerHTML = target.outerHTML.replace('="', '="selected ');
              else $(".open").classList.remove("open");
            }}</script>""",
            person,
        )

    def iter_posted_photos(self):
        def post_photo(guid, aspects, public):
            self.send_request(
                "POST", "/status_messages", self.build_post(guid, public), {"aspect_ids": aspects}, 201
            )
            return guid

        yield "one aspect, as a string", post_photo("a", "78", False), build_rule("group:78")
        yield "public with leftovers", post_photo("b", ["public", "7"], True), build_rule("public")
        yield "public, but not first", post_photo("c", ["7", "public"], False), build_rule("group:7")
        yield "kept otherwise than sent", post_photo("d", "public", False), None
        self.send_request("GET", f"/people/guid{self.user.number}/stream", [self.build_post("e", False)])
        yield "a past post", "e", None

    def open_composer(self, text):
        self.open_home(f"""<div class="aspect-dropdown aspect-membership-dropdown">
            <ul onclick="window.joined = true">{_ASPECT_ITEMS_HTML}</ul></div>
            <div id=publisher style="width: 400px"><textarea id=status_message_text>{text}</textarea>
            <ul id=photodropzone><li class=publisher_photo><img data-id=1></ul><p id=fields></p>
            <div class=aspect-dropdown><ul class=dropdown-menu>
            <li class=radio data-aspect_id=public><li class=radio data-aspect_id=all_aspects>
            {_ASPECT_ITEMS_HTML}</ul></div></div>
            <script>{_PUBLISHER_SCRIPT}</script>""")

    def get_form_audience(self):
        return self.tab.run_script("return window.joined ?? $$('#fields input').map((input) => input.value)")

    def seed_account(self, friend_count, photo_count):
        """Add a page of contacts and of posts without photos to the counts. Three posts share each second."""
        self.aspects = [{**aspect, "selected": True} for aspect in (*_ASPECTS, {"id": 9, "name": "Choir"})]
        self.selected_aspect_ids, self.is_signed_in = ["7", "8", "9"], True
        self.contacts = {
            Person(number, f"p{number}", f"Person {number}"): {7 + number % 3, 7 + number % 2}
            for number in range(100, 100 + friend_count + _CONTACTS_PAGE_SIZE)
        }
        self.posts = []
        for index in range(photo_count * 3):
            post = self.build_post("a", index % 4 == 0, CAL if index % 3 == 2 else None) | {
                "id": index,
                "guid": f"post{index}",
                "time": 1_790_000_000 - index // 3 * 400_000,
                "aspect_ids": [set(), {7}, {7, 8}, {7, 8, 9}][index % 4],
                "photos": [{}] if index % 3 != 1 else [],
            }
            self.posts.append(post | {"created_at": datetime.fromtimestamp(post["time"], UTC).isoformat()})
        self.routes |= {
            "/contacts": self._serve_contacts_page,
            "/contacts.json": self._list_contacts,
            f"/people/guid{self.user.number}/stream.json": self._list_own_posts,
            "/aspects.json": self._list_aspect_posts,
        }

    async def _serve_contacts_page(self, _):
        visitor_page = "<script>window.gon={};gon.appConfig={};</script>"
        return web.Response(
            text=self.render_page() if self.is_signed_in else visitor_page, content_type="text/html"
        )

    async def _list_contacts(self, request):
        rows = [
            {
                "person": self.build_profile(person)
                | {"relationship": "mutual", "profile": {"location": "Oslo"}},
                "aspect_memberships": [
                    {"id": 1, "aspect": aspect} for aspect in self.aspects if aspect["id"] in ids
                ],
            }
            for person, ids in self.contacts.items()
        ]
        start = (int(request.query["page"]) - 1) * _CONTACTS_PAGE_SIZE
        return web.json_response(rows[start : start + _CONTACTS_PAGE_SIZE])

    def _get_own_posts(self):
        return [post for post in self.posts if post["author"]["id"] == self.user.number]

    async def _list_own_posts(self, request):
        return _render_stream(
            [post for post in self._get_own_posts() if post["public"] or self.is_signed_in], request
        )

    async def _list_aspect_posts(self, request):
        self.selected_aspect_ids = request.query.getall("a_ids[]")
        ids = set(map(int, self.selected_aspect_ids))
        return _render_stream(
            [post for post in self.posts if post["public"] or post["aspect_ids"] & ids], request
        )

    def delete_records(self):
        self.contacts.popitem()
        next(iter(self.contacts.values())).pop()
        del self.posts[0]
        self.aspects = self.aspects[:-1]

    def get_truth(self):
        def get_rule(post):
            if post["public"]:
                return build_rule("public")
            ids = post["aspect_ids"]
            return (
                build_rule("friends") if ids >= aspect_ids else build_rule(*(f"group:{id_}" for id_ in ids))
            )

        aspect_ids = {aspect["id"] for aspect in self.aspects}
        return {
            "friends": list(map(self.get_friend_id, self.contacts)),
            "groups": {
                str(id_): [self.get_friend_id(person) for person, ids in self.contacts.items() if id_ in ids]
                for id_ in aspect_ids
            },
            "photos": {
                post["guid"]: {"view": get_rule(post)} for post in self._get_own_posts() if post["photos"]
            },
        }


def _render_stream(posts, request):
    max_time = int(request.query.get("max_time", 2**40))
    page = [post for post in posts if post["time"] < max_time][:_STREAM_PAGE_SIZE]
    return web.json_response([post | {"aspect_ids": None} for post in page])
