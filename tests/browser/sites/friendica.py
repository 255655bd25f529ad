"""Friendica, with the hazards of its audience control: public at first, and "Followers" preselected."""

import io
import json
from html import escape

from aiohttp import web
from PIL import Image

from tests.browser.sites.site import BEA, CAL, EVE, PEOPLE, SAM, SAM2, SECRET, MockSite, Person, build_rule

LIST_NAMES = ("circle_allow", "contact_allow", "circle_deny", "contact_deny")
# The owner's server-wide number, which the server adds to a custom audience and no control lists.
OWNER_NUMBER = "2"
_PAGE_SIZE = 8
_SESSION_COOKIE = "PHPSESSID"

_AUDIENCE_CONTROL_SCRIPT = """
const write = (list) => {
  for (const type of ["circle", "contact"]) {
    const tags = $$(`#${list} .tag[data-type=${type}]`);
    $(`[name=${type}_${list}]`).value = tags.map((tag) => `,${tag.dataset.id}`).join("");
  }
};
const addChip = (list, {type, id}) => {
  $(`#${list}`).insertAdjacentHTML("afterbegin",
    `<b class=tag data-type=${type} data-id="${id}"><i data-role=remove></i></b>`);
  $(`#${list} [data-role=remove]`).onclick = ({target}) => { target.parentNode.remove(); write(list); };
};
addChip("allow", {type: "circle", id: "~"});
for (const list of ["allow", "deny"]) {
  $(`#${list} .tt-input`).oninput = ({target: {value}}) => {
    const found = acl.local.filter((item) => value && (item.name + item.addr).includes(value));
    $(`#${list} menu`).replaceChildren(...found.map((item) =>
      Object.assign(document.createElement("p"), {className: "tt-suggestion",
        innerHTML: `<strong>${item.name}</strong><em>${item.addr}</em>`,
        onclick: () => { addChip(list, item); write(list); }})));
  };
}
$("form").onchange = () => { $("fieldset").disabled = $("[value=public]").checked; };
"""


class Friendica(MockSite):
    def __init__(self, tab, server):
        super().__init__(tab, server)
        self.members = []
        self.circles = {"7": "Family", "8": "Work"}
        self.public_circle_ids = set()
        self.blocks_visitors = False
        sam2 = f"person:{self.get_friend_id(SAM2)}"
        self.audience_cases = (
            (build_rule("group:7"), "visibility=custom circle_allow=,7"),
            (build_rule(deny=[sam2]), "visibility=custom"),
            (build_rule("friends", deny=[sam2]), "visibility=custom circle_allow=,~ contact_deny=,6"),
            (build_rule("public"), "visibility=public"),
        )

    def get_friend_id(self, person):
        return f"{person.nick}@{self.host}"

    def render_page(self, html=""):
        return f"""<meta name=generator content="Friendica 2026.05"><base href="/">
            <ul id=nav-user-menu><li><a href="profile/{self.user.nick}"></a></ul>
            <input type=hidden name=form_security_token value={SECRET}>{html}"""

    def open_home(self):
        self.show_page("/network", self.render_page())

    def render_contact(self, person, address="contact-entry-url"):
        return f"""<div class=contact-wrapper id=contact-entry-wrapper-{person.number}>
            <div class=contact-entry-name><a>{person.name or ""}</a></div>
            <div class={address}>{self.get_friend_id(person)}</div></div>"""

    def show_friends(self, people):
        self.show_page("/contact", self.render_page("".join(map(self.render_contact, people))))

    def show_unknown_markup(self, person):
        self.show_page("/contact", self.render_page(self.render_contact(person, "contact-handle")))

    def show_members(self, people, member_count):
        rows = "".join(f"<li class=members>{self.render_contact(person)}" for person in people)
        self.show_page(
            "/circle/7",
            self.render_page(
                f"<a id=sidebar-circle-element-7>Family ({member_count})</a>"
                f"<ul id=contact-circle-list>{rows}</ul>"
            ),
        )

    def show_foreign_data(self, person):
        self.show_page("/contact/3/contacts", self.render_page(self.render_contact(person)))

    def add_friend(self, person, notice=""):
        async def handle_join(_):
            if self.rejects_writes:
                return web.json_response({"status": "error"}, status=404)
            self.members.append(person)
            return web.json_response({"status": "OK"})

        self.routes[f"/circle/7/add/{person.number}"] = handle_join
        self.serve_content("/circle/7", lambda _: self.render_circle("7", self.members))
        circles = (
            f"""<input type=checkbox id=sidebar-circle-checkbox-{id_}
                onclick="change(this, '{id_}','{person.number}')">
                <a id=sidebar-circle-element-{id_}>{name}</a>"""
            for id_, name in [(7, "Family"), (8, "Work")]
        )
        self.show_page(
            "/contact/99",
            self.render_page(f"""<div class=vcard><h3 class=p-name>{person.name}</h3>
            <p class=p-addr>{self.get_friend_id(person)}</div>{notice}{"".join(circles)}
            <script>async function change(box, circle, contact) {{
              box.checked = await sendRequest("POST", `circle/${{circle}}/add/${{contact}}`);
            }}</script>"""),
        )

    def send_friend_request(self, person):
        self.add_friend(person, "<p id=pending-message></p>")

    def render_audience_control(self, people, lists=None):
        """Return the control with its inline list of `people`. Without the saved `lists`, it is public."""
        circles = {"~": "Followers", "&": "Mutuals", **self.circles}
        items = [{"id": id_, "name": name, "addr": "", "type": "circle"} for id_, name in circles.items()]
        items += [
            {"id": person.number, "name": person.name, "addr": self.get_friend_id(person), "type": "contact"}
            for person in people
        ]
        is_custom = any(lists or ())
        fields = "".join(
            f"<input type=hidden name={name} value='{','.join(sorted(numbers, key=lambda n: n.zfill(9)))}'>"
            for name, numbers in zip(LIST_NAMES, lists if is_custom else ("~", "", "", ""), strict=True)
        )
        boxes = "".join(
            f"<div class=form-group id={name}><input class=tt-input><menu></menu>"
            f"<i id=acl_{name}-1></i></div>"
            for name in ("allow", "deny")
        )
        return f"""<div id=acl-wrapper>
            <input type=radio name=visibility value=public {"" if is_custom else "checked"}>
            <input type=radio name=visibility value=custom {"checked" if is_custom else ""}>
            <fieldset {"" if is_custom else "disabled"}>{fields}{boxes}</fieldset></div>
            <script>function Bloodhound(options) {{ return options }}
            let acl = new Bloodhound({{
                local: {json.dumps(items)},\n}});{_AUDIENCE_CONTROL_SCRIPT}</script>"""

    def open_composer(self, text):
        self.show_page(
            "/photos/ada/upload",
            self.render_page(f"""<form id=photos-upload-form action=profile/ada/photos method=post
              style="width: 400px">
              <input name=album value="{text}"><button id=photos-upload-submit>Submit</button>
              {self.render_audience_control(PEOPLE)}</form>"""),
        )

    def get_form_audience(self):
        fields = self.tab.run_script("return [...new FormData($('form'))]")
        return " ".join(f"{name}={value}" for name, value in fields if value and name != "album")

    def iter_posted_photos(self):
        def post_photo(id_, visibility, **fields):
            async def handle_upload(request):
                if request.method == "POST":
                    raise web.HTTPFound(request.path)
                tile = f"<a id=photo-top-photo-link-1 href=photos/ada/image/{id_}></a>"
                return web.Response(text=self.render_page(tile), content_type="text/html")

            self.routes["/profile/ada/photos"] = handle_upload
            self.open_composer("Album")
            with self.tab.enter_popup():
                pass
            self.tab.run_script(
                """$(`[value=${arguments[0]}]`).checked = true; $("fieldset").disabled = false;
                for (const [name, value] of Object.entries(arguments[1]))
                  $(`[name=${name}]`).value = value""",
                visibility,
                fields,
            )
            self.tab.click_element("#photos-upload-submit")
            return id_

        bea, cal, sam = (f"person:{self.get_friend_id(person)}" for person in (BEA, CAL, SAM))
        yield (
            "the chip says Followers",
            post_photo("a", "custom", circle_allow=",7", contact_allow=",4"),
            build_rule("group:7", cal),
        )
        yield (
            "public with leftovers",
            post_photo("b", "public", circle_allow=",7", contact_deny=",3"),
            build_rule("public"),
        )
        overlapping_fields = {"circle_allow": "", "contact_allow": ",3,5", "contact_deny": ",3"}
        yield (
            "allowed and denied",
            post_photo("c", "custom", **overlapping_fields),
            build_rule(sam, deny=[bea]),
        )

    def set_open_following(self, is_open):
        self.show_page(
            "/settings",
            self.render_page(f"<input type=radio name=page-flags value={3 if is_open else 0} checked>"),
        )
        self.tab.wait_until(lambda: self.tab.daemon.post("/v1/export")["observations"])
        self.show_friends([CAL])
        self.tab.wait_until(lambda: self.get_friend_id(CAL) in self.get_stored("friends"))

    def serve_content(self, path, render):
        """Serve at `path` the page whose content `render` returns for the request's query."""

        async def handle_request(request):
            response = web.Response(text=self.render_page(render(request.query)), content_type="text/html")
            response.set_cookie(_SESSION_COOKIE, "session")
            return response

        self.routes[path] = handle_request

    def render_sidebar(self):
        links = (f"<a id=sidebar-circle-element-{id_}>{name} (1)</a>" for id_, name in self.circles.items())
        return f"<ul id=sidebar-circle-ul>{''.join(links)}</ul>"

    def render_circle(self, id_, members):
        rows = "".join(f"<li class=members>{self.render_contact(person)}" for person in members)
        return f"""{self.render_sidebar()}<ul id=contact-circle-list>{rows}</ul>
            <input type=checkbox name=circle_visible {"checked" if id_ in self.public_circle_ids else ""}>"""

    def render_contact_list(self, people, query):
        relation = "<div class=contact-entry-rel></div><div class=contact-entry-name>"
        rows = [
            self.render_contact(person).replace("<div class=contact-entry-name>", relation)
            for person in people
        ]
        return f"<ul id=viewcontact_wrapper>{_render_list_page(rows, query)}</ul>"

    def render_edit_page(self, id_):
        if not (photo := self.photos.get(id_)):
            return ""
        followers = [person for person, lists in self.contacts.items() if "followers" in lists]
        fields = f"""<textarea name=desc id=id_desc>{escape(photo["desc"])}</textarea>
            <input name=albname id=id_albname value={photo["album"]}>
            <input type=hidden name=origaname value={photo["album"]}>"""
        control = self.render_audience_control(followers, photo["lists"])
        return f"""<a id=photo-edit-link></a><a id=photo-album-link>{photo["album"]}</a>
            <div id=photo-photo><img alt={id_}.jpg></div><div id=photo-caption>{escape(photo["desc"])}</div>
            <form id=photo_edit_form>{fields}{control}</form>"""

    async def _handle_photo_edit(self, request):
        id_ = request.path.split("/")[-2]
        if request.method == "POST":
            fields = await request.post()
            lists = [[number for number in fields.get(name, "").split(",") if number] for name in LIST_NAMES]
            if fields.get("visibility") == "custom":
                lists[1].append(OWNER_NUMBER)
            self.photos[id_] = {
                "desc": fields.get("desc", "").strip(),
                "album": fields.get("albname", "").strip() or "2027",
                "lists": [[], [], [], []] if fields.get("visibility") == "public" else lists,
            }
        return web.Response(text=self.render_page(self.render_edit_page(id_)), content_type="text/html")

    def seed_account(self, friend_count, photo_count):
        """Person 100 is followed and does not follow, so the audience control does not list them."""
        people = [
            Person(number, f"p{number}", f"Person {number}") for number in range(100, 100 + friend_count)
        ]
        relations = [{"following"}, {"followers"}] + [{"following", "followers"}] * (friend_count - 2)
        self.contacts = dict(zip(people, relations, strict=True))
        self.circles["9"] = "Choir"
        self.circle_members = {"7": people[2:6], "8": people[5:8], "9": people[:1]}
        audiences = [
            [[], [], [], []],
            [["7"], [OWNER_NUMBER], [], []],
            [["~"], [OWNER_NUMBER], ["8"], ["100"]],
            [[], ["103", OWNER_NUMBER], [], []],
            [[], [OWNER_NUMBER], [], []],
            [[], [], [], ["104"]],
        ]
        self.photos = {
            f"a{index}": {"desc": f'Tea & "cake"\n{index}', "album": "Home", "lists": audiences[index % 6]}
            for index in range(photo_count)
        }
        self._serve_contacts(people)
        self._serve_photos()

    def _serve_contacts(self, people):
        def render_contacts(query):
            matches = [
                person
                for person, lists in self.contacts.items()
                if query.get("rel") in lists or query.get("search") == self.get_friend_id(person)
            ]
            return self.render_contact_list(matches, query)

        self.serve_content("/contact", render_contacts)
        for path in ("/circle", "/circle/new"):
            self.serve_content(path, lambda _: self.render_sidebar())
        for id_ in self.circles:
            self.serve_content(
                f"/circle/{id_}", lambda _, id_=id_: self.render_circle(id_, self.circle_members[id_])
            )
        for person in people:
            link = f"<a href=contact/9{person.number}/contacts></a>"
            self.serve_content(f"/contact/{person.number}", lambda _, link=link: link)
            others = people[1:] if person == people[0] else people[:1]
            self.serve_content(
                f"/contact/9{person.number}/contacts/common",
                lambda query, others=others: (
                    self.render_contact_list(others, query) + self.render_contact(EVE)
                ),
            )
            self.serve_content(
                f"/profile/{person.nick}/profile",
                lambda _: (
                    """<dl id=aprofile-age class=aprofile><dd>36 years old</dl>
                    <dl class="aprofile custom"><dt>School<dd>Purdue</dl>"""
                ),
            )

    def _serve_photos(self):
        async def serve_grid(request):
            is_owner = _SESSION_COOKIE in request.cookies
            if self.blocks_visitors and not is_owner:
                raise web.HTTPForbidden
            tiles = [
                f"<a id=photo-top-photo-link-1><img src=photo/{id_}-2.jpg></a>"
                for id_, photo in reversed(self.photos.items())
                if is_owner or not any(photo["lists"])
            ]
            html = f"<div id=photo-album-contents>{_render_list_page(tiles, request.query)}</div>"
            return web.Response(text=self.render_page(html) if is_owner else html, content_type="text/html")

        async def serve_thumbnail(_):
            file = io.BytesIO()
            Image.new("RGB", (64, 48), "teal").save(file, "JPEG")
            return web.Response(body=file.getvalue(), content_type="image/jpeg")

        post = """<div class=wall-item-container><time datetime="2026-07-04 10:00:00"></time>
            <div class=wall-item-body><img></div><a href="javascript:editpost('post/5/edit')"></a></div>"""
        body = f"At the lake\n#swim [img={self.url}/photo/a1-1.jpg][/img]"
        self.serve_content(
            "/post/5/edit", lambda _: f"<form id=profile-jot-form><textarea name=body>{body}</textarea>"
        )
        self.routes["/profile/ada/photos"] = serve_grid
        self.serve_content("/profile/ada/conversations", lambda query: post if query["page"] == "1" else "")
        for id_ in self.photos:
            self.routes[f"/photos/ada/image/{id_}/edit"] = self._handle_photo_edit
            self.routes[f"/photo/{id_}-2.jpg"] = serve_thumbnail

    def delete_records(self):
        self.contacts.popitem()
        self.circle_members["7"].pop()
        del self.circles["9"], self.circle_members["9"], self.photos["a0"]

    def get_truth(self):
        mutuals = [person for person, lists in self.contacts.items() if len(lists) == 2]
        return {
            "friends": list(map(self.get_friend_id, self.contacts)),
            "groups": {
                id_: list(map(self.get_friend_id, members))
                for id_, members in (self.circle_members | {"&": mutuals}).items()
            },
            "photos": {id_: build_access(photo["lists"], OWNER_NUMBER) for id_, photo in self.photos.items()},
        }


def build_access(lists, owner_number):
    """Return the access of a photo whose row has `lists`, in the order of `LIST_NAMES`."""
    circles, contacts, denied_circles, denied_contacts = lists

    def to_subjects(circles, contacts):
        people = [f"person:contact:{number}" for number in contacts if number != owner_number]
        return ["friends" if id_ == "~" else f"group:{id_}" for id_ in circles] + people

    deny = to_subjects(denied_circles, denied_contacts)
    if circles or contacts:
        return {"view": build_rule(*to_subjects(circles, contacts), deny=deny)}
    return {"view": build_rule("public", deny=deny)}


def _render_list_page(rows, query):
    end = int(query.get("page", 1)) * _PAGE_SIZE
    return (
        "".join(rows[end - _PAGE_SIZE : end]) + f"<li class='pager_next {'disabled' * (end >= len(rows))}'>"
    )
