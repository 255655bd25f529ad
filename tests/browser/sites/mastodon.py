"""Mastodon, with the composer of 5.0, the visibility dialog of 4.7, or the plain menu of 4.4."""

import json

from aiohttp import web

from tests.browser.sites.site import BEA, CAL, PEOPLE, SECRET, MockSite, Person, build_rule

BIO = '<p>Tea &amp; <a href="/t?a=1&amp;b=2">#<span>cake</span></a></p><p>&lt;b&gt;</p>'
# Smaller than the site's, so that a small account has several pages.
MAX_PAGE_SIZE = 3

_V4_CONTROL_SCRIPT = """
const ICONS = {public: "globe", unlisted: "unlock", private: "lock", direct: "at"};
const set = (to) => {
  window.level = to;
  $(".dropdown-button:has(i) i").className = `icon icon-${ICONS[to]}`;
};
function menu(levels, choose) {
  const list = document.body.appendChild(document.createElement("ul"));
  list.innerHTML = levels.map((name) => `<li role=option data-index=${name}>`).join("");
  list.onclick = ({target}) => { list.remove(); choose(target.dataset.index); };
}
$(".dropdown-button:has(i)").onclick = () => setTimeout(() => {
  if (!inDialog) return menu(Object.keys(ICONS), set);
  let chosen = level;
  document.body.insertAdjacentHTML("beforeend", `<div class=visibility-modal>
    <button class=visibility-dropdown__button></button><button class=visibility-dropdown__button></button>
    <div class=dialog-modal__content__actions><button></button><button></button></div></div>`);
  const [privacy, quoting, cancel, save] = $$(".visibility-modal button");
  privacy.onclick = () => menu(Object.keys(ICONS), (to) => { chosen = to; });
  quoting.onclick = () => menu(["public", "followers", "nobody"], () => {});
  cancel.onclick = () => $(".visibility-modal").remove();
  save.onclick = () => { cancel.click(); set(chosen); };
}, 30);
set("public");
"""

# The closed button has only text. React keeps the props of its label on the element.
_V5_CONTROL_SCRIPT = """
const button = $("._feat_compose__flexGrowWrap > button");
function set(to) {
  window.level = to;
  const label = {props: {children: {props: {privacy: to}}}};
  button.__reactProps$mock = {children: {props: {children: [false, label]}}};
  button.textContent = `Label ${to.length}`;
  for (const [index, item] of $$("[role=menuitemradio]").entries())
    item.ariaChecked = index === Number(to === "private");
  if (to === "direct") button.parentElement.outerHTML = "<div class=_feat_compose__toolbarMessage></div>";
}
button.onclick = () => queueMicrotask(() => {
  if ($("#menu")) return $("#menu").remove(), button.removeAttribute("aria-controls");
  button.setAttribute("aria-controls", "menu");
  button.insertAdjacentHTML("afterend", `<div id=menu role=menu><div role=group><div></div>
    <button type=button role=menuitemradio></button><button type=button role=menuitemradio></button>
    <button type=button role=menuitemcheckbox></button></div>
    <button type=button role=menuitem></button></div>`);
  const levels = ["public", "private", "unlisted", "direct"];
  $$("#menu button").forEach((item, index) => { item.onclick = () => set(levels[index]); });
  set(level);
});
set("public");
"""


class Mastodon(MockSite):
    audience_cases = (
        (build_rule("friends"), "private"),
        (build_rule("public"), "public"),
        (build_rule(), "direct"),
    )
    locked, version = True, "5.0.4"

    def __init__(self, tab, server):
        super().__init__(tab, server)
        self.members = []
        self.lists = [{"id": "7", "title": "Family"}, {"id": "8", "title": "Work"}]
        self.following, self.followers, self.work_members, self.statuses = list(PEOPLE), [], [], []
        self.moves, self.familiar_followers = {}, {}
        own_path = f"/api/v1/accounts/{self.user.large_id}"
        self.routes |= {
            "/api/v1/lists": self._handle_lists,
            "/api/v1/lists/7/accounts": self._handle_members,
            "/api/v1/lists/8/accounts": self._serve_listing(
                lambda: map(self.build_profile, self.work_members)
            ),
            "/api/v1/accounts/relationships": self._handle_relationships,
            "/api/v1/accounts/familiar_followers": self._handle_familiar_followers,
            f"{own_path}/following": self._serve_listing(lambda: map(self.build_profile, self.following)),
            f"{own_path}/followers": self._serve_listing(lambda: map(self.build_profile, self.followers)),
            f"{own_path}/statuses": self._serve_listing(lambda: self.statuses),
        }

    def _serve_listing(self, get_items):
        """Return a handler that pages `get_items()` by descending id. A full page has a next link."""

        async def handle_request(request):
            if request.headers.get("Authorization") != f"Bearer {SECRET}":
                raise web.HTTPUnauthorized
            limit = min(int(request.query["limit"]), MAX_PAGE_SIZE)
            max_id = int(request.query.get("max_id", 2**63))
            items = [item for item in get_items() if int(item["id"]) < max_id]
            page = sorted(items, key=lambda item: -int(item["id"]))[: limit or None]
            if not limit or len(page) < limit:
                return web.json_response(page)
            next_url = request.url.update_query(max_id=page[-1]["id"])
            return web.json_response(page, headers={"Link": f'<{next_url}>; rel="next"'})

        return handle_request

    async def _handle_relationships(self, request):
        followed_ids = {person.large_id for person in self.following}
        return web.json_response(
            [
                {"id": id_, "following": id_ in followed_ids, "requested": False}
                for id_ in request.query.getall("id[]")
            ]
        )

    async def _handle_familiar_followers(self, request):
        return web.json_response(
            [
                {"id": id_, "accounts": [*map(self.build_profile, self.familiar_followers.get(id_, ()))]}
                for id_ in request.query.getall("id[]")
            ]
        )

    async def _handle_lists(self, request):
        if request.method == "POST":
            self.lists.append({"id": "7", **await request.json()})
        return web.json_response(self.lists if request.method == "GET" else self.lists[-1])

    async def _handle_members(self, request):
        if request.headers.get("Authorization") != f"Bearer {SECRET}":
            raise web.HTTPUnauthorized
        if request.method == "GET":
            return web.json_response([*map(self.build_profile, self.members)])
        ids = (await request.json())["account_ids"]
        if request.method == "DELETE":
            self.members = [person for person in self.members if person.large_id not in ids]
        else:
            # One account that is not followed, or is a member, fails the whole request.
            added = [
                person for person in self.following if person.large_id in ids and person not in self.members
            ]
            if self.rejects_writes or len(added) < len(ids):
                raise web.HTTPUnprocessableEntity
            self.members += added
        return web.json_response({})

    def get_friend_id(self, person):
        return person.nick if "@" in person.nick else f"{person.nick}@toot.example"

    def seed_account(self, friend_count, photo_count):
        nicks = (f"friend{index}{'@far.example' * (index % 2)}" for index in range(friend_count))
        people = [Person(100 + index, nick, f"Friend {index}") for index, nick in enumerate(nicks)]
        self.following, self.followers = people[: friend_count * 9 // 10], people[friend_count // 10 :]
        self.members, self.work_members = self.following[::2], self.following[1::3]
        self.familiar_followers = {people[0].large_id: people[1:3]}
        levels = ["public", "unlisted", "private", "direct"]
        self.statuses = [
            self.build_status(str(1000 + index), levels[index % 4], mentions=[people[1]] * (index % 3 == 0))
            for index in range(photo_count)
        ]

    def delete_records(self):
        del self.followers[-1], self.lists[-1], self.members[-1], self.statuses[0]

    def get_truth(self):
        def get_rule(status):
            mentioned = [
                f"person:{self.get_friend_id(Person(0, row['acct'], None))}" for row in status["mentions"]
            ]
            subjects = {"private": ["friends", *mentioned], "direct": mentioned}
            return build_rule(*subjects.get(status["visibility"], ["public"]))

        members = {"7": self.members, "8": self.work_members}
        return {
            "friends": [*map(self.get_friend_id, {*self.following, *self.followers})],
            "groups": {row["id"]: [*map(self.get_friend_id, members[row["id"]])] for row in self.lists},
            "photos": {status["id"]: {"view": get_rule(status)} for status in self.statuses},
        }

    def build_profile(self, person):
        name = {"display_name": person.name} if person.name else {"display_name": "", "title": "Moved"}
        moved = {"moved": self.build_profile(self.moves[person])} if person in self.moves else {}
        return (
            {"id": person.large_id, "acct": person.nick, "username": person.nick, "note": BIO} | name | moved
        )

    def open_home(self, html=""):
        user_id = self.user.large_id
        state = {
            "meta": {
                "me": user_id,
                "domain": "toot.example",
                "access_token": SECRET,
                "version": self.version,
            },
            "accounts": {user_id: {**self.build_profile(self.user), "locked": self.locked}},
        }
        script = f"<script id=initial-state type=application/json>{json.dumps(state)}</script>"
        self.show_page("/home", f"{script}<div id=mastodon class=app-holder>{html}</div>")

    def show_friends(self, people):
        self.send_request(
            "GET", f"/api/v1/accounts/{self.user.large_id}/following", [*map(self.build_profile, people)]
        )

    def show_unknown_markup(self, person):
        people = {
            person.nick: {"name": person.name, "token": SECRET},
            "cal": {"name": "Cal", "token": SECRET},
        }
        self.send_request("GET", f"/api/v1/accounts/{self.user.large_id}/following", {"accounts": people})

    def show_members(self, people, member_count):
        is_complete = len(people) == member_count
        link = {} if is_complete else {"Link": f'<{self.url}/api/v1/lists/7/accounts?max_id=1>; rel="next"'}
        url = f"/api/v1/lists/7/accounts{'?limit=0' if is_complete else ''}"
        self.send_request("GET", url, [*map(self.build_profile, people)], headers=link)

    def build_status(self, id_, level, author=None, mentions=()):
        return {
            "id": id_,
            "account": self.build_profile(author or self.user),
            "visibility": level,
            "content": "<p>Out</p>",
            "tags": [{"name": "beach"}],
            "mentions": [*map(self.build_profile, mentions)],
            "media_attachments": [{"type": "image"}],
        }

    def show_foreign_data(self, person):
        self.send_request("GET", f"/api/v1/accounts/{CAL.large_id}/following", [self.build_profile(person)])
        self.send_request(
            "GET", f"/api/v1/accounts/{person.large_id}/statuses", [self.build_status("1", "public", person)]
        )

    def add_friend(self, person):
        self.send_request("GET", f"/api/v1/accounts/lookup?acct={person.nick}", self.build_profile(person))
        self.follow_person(person)

    def follow_person(self, person):
        state = {
            "id": person.large_id,
            "following": not self.rejects_writes,
            "requested": self.rejects_writes,
            "followed_by": False,
        }
        self.send_request("POST", f"/api/v1/accounts/{person.large_id}/follow", state)

    def send_friend_request(self, person):
        self.rejects_writes = True
        self.add_friend(person)

    def iter_posted_photos(self):
        def post_photo(id_, sent_level, stored_level, mentions=()):
            self.send_request(
                "POST",
                "/api/v1/statuses",
                self.build_status(id_, stored_level, mentions=mentions),
                {"visibility": sent_level},
            )
            return id_

        yield "kept otherwise than sent", post_photo("1", "public", "private"), build_rule("friends")
        yield "unlisted, with mentions", post_photo("2", "unlisted", "unlisted", [BEA]), build_rule("public")
        mentioned = build_rule("friends", f"person:{self.get_friend_id(BEA)}")
        yield "followers, with mentions", post_photo("5", "private", "private", [BEA]), mentioned
        yield (
            "direct",
            post_photo("3", "direct", "direct", [BEA]),
            build_rule(f"person:{self.get_friend_id(BEA)}"),
        )
        yield "a level of some other server's", post_photo("4", "public", "limited"), None

    def open_composer(self, text):
        if self.version.startswith("4."):
            self.open_home(f"""<form class=compose-form style="width: 400px">
                <textarea>{text}</textarea><p class=compose-form__upload>
                <button type=button class=dropdown-button><b class="icon icon-translate"></b></button>
                <button type=button class=dropdown-button><i></i></button></form>
                <script>const inDialog = {json.dumps(self.version >= "4.5")};{_V4_CONTROL_SCRIPT}</script>""")
            return
        self.open_home(f"""<form role=dialog style="width: 400px"><div class=_feat_compose__toolbar>
            <div class=_feat_compose__flexGrowWrap><button type=button aria-haspopup=menu></button></div>
            <button type=button>EN</button><button type=button aria-haspopup=menu></button></div>
            <div class=_feat_compose__sensitiveWrapper><input></div>
            <textarea id=composer-text>{text}</textarea>
            <div id=attachments><div data-color-scheme=dark><img src=/previews/0.png></div></div>
            <input type=file multiple></form><script>{_V5_CONTROL_SCRIPT}</script>""")

    def show_attachments(self, *media_ids):
        """Replace the attachments of the 5.0 composer."""
        html = "".join(
            f"<div data-color-scheme=dark><img src=/previews/{id_}.png></div>" for id_ in media_ids
        )
        self.tab.run_script("$('#attachments').innerHTML = arguments[0]", html)

    def upload_file(self, media_id, file_name):
        media = {"id": media_id, "type": "image", "preview_url": f"/previews/{media_id}.png"}
        self.send_request("POST", "/api/v2/media", media, f"file={file_name}")
        return media

    def get_form_audience(self):
        return self.tab.run_script("return level")

    def set_open_following(self, is_open):
        self.locked = not is_open
        self.open_home()
        self.show_friends([CAL])
        self.tab.wait_until(lambda: self.get_stored("friends"))
