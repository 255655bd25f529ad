"""Misskey: its API, and a post form with the structure and behavior of the real one."""

import io
import json
from datetime import UTC, datetime

from aiohttp import web
from PIL import Image

from tests.browser.sites.site import BEA, CAL, PEOPLE, SAM, SECRET, MockSite, Person, build_rule

MENTION_LIMIT = 20
# Smaller than the requested limit, as when the server filters a page.
MAX_PAGE_SIZE = 5

_POST_FORM = """<div id=form style="width: 400px">
  <header><button id=visibility><span><i></i></span></button>
    <button data-testid=post-form-submit></button></header>
  <div id=recipients hidden><div><button><i class="ti ti-plus"></i></button></div></div>
  <div id=warning></div>
  <div style="display: none"><input value="#hidden"></div>
  <div><textarea data-testid=post-form-text></textarea></div>
  <input list=hashtags style="display: none" value=hidden>
  <div><div style="--p: 0%; --pp: 100%"><div><div style="background-image: url(/files/picked)"></div>
    <div><div>IMG_0042.jpg</div><div><span>image/jpeg</span></div></div></div></div></div>
</div><script>
const ICONS = {public: "world", home: "home", followers: "lock", specified: "mail"};
const draft = {visibility: "public", users: []};
const getMissingNames = () => [...$("textarea").value.matchAll(/@(\\w+)/g)].map((match) => match[1])
  .filter((name) => !draft.users.includes(name));
function render() {
  const isSpecified = draft.visibility === "specified";
  $("#visibility i").className = `ti ti-${ICONS[draft.visibility]}`;
  $("#recipients").hidden = !isSpecified;
  for (const item of $$("#recipients span")) item.remove();
  for (const name of isSpecified ? draft.users : []) {
    $("#recipients > div").insertAdjacentHTML("afterbegin", `<span>@${name}<button></button></span>`);
    $("#recipients span button").onclick = () => {
      draft.users = draft.users.filter((other) => other !== name);
      queueMicrotask(render);
    };
  }
  if (!isSpecified || !getMissingNames().length) $("#warning").replaceChildren();
  else $("#warning").innerHTML ||= `<i class="ti ti-alert-triangle"></i><div><button></button></div>`;
}
$("#warning").onclick = () => getMissingNames().forEach(async (username) => {
  await fetch("/api/users/show", {method: "POST", body: JSON.stringify({username, i: account.token})});
  draft.users.push(username);
  render();
});
$("textarea").oninput = () => queueMicrotask(render);
$("#visibility").onclick = () => setTimeout(() => {
  const menu = document.body.appendChild(document.createElement("div"));
  menu.className = "_popup";
  menu.innerHTML = [1, 2, 3, 4].map((index) => `<button data-index=${index}></button>`).join("");
  menu.onclick = ({target}) => {
    draft.visibility = Object.keys(ICONS)[target.dataset.index - 1];
    render();
    setTimeout(() => menu.remove(), 30);
  };
}, 30);
render();
</script>"""


def _create_error(code):
    return web.HTTPBadRequest(text=json.dumps({"error": {"code": code}}), content_type="application/json")


def _get_page(rows, parameters):
    """Return the `rows` before `untilId`, newest first."""
    until_id = parameters.get("untilId", "~")
    rows = sorted((row for row in rows if row["id"] < until_id), key=lambda row: row["id"], reverse=True)
    return rows[:MAX_PAGE_SIZE]


class Misskey(MockSite):
    def __init__(self, tab, server):
        super().__init__(tab, server)
        self.is_locked = True
        self.people, self.following, self.followers, self.notes = list(PEOPLE), [], [], []
        self.lists = {"7": ("Family", []), "8": ("Work", [CAL, SAM])}
        self.audience_cases = (
            (build_rule("friends"), ["followers", []]),
            (build_rule("group:8"), ["specified", ["cal", "sam"]]),
            (build_rule(f"person:id:{BEA.large_id}"), ["specified", ["bea"]]),
            (build_rule(), ["specified", []]),
            (build_rule("public"), ["public", []]),
        )
        list_actions = ("list", "show", "create", "push", "pull")
        for name in ("show", "following", "followers", "notes", *(f"lists/{name}" for name in list_actions)):
            self.routes[f"/api/users/{name}"] = self._handle_api
        self.routes["/files/thumbnail"] = self._handle_thumbnail

    @property
    def members(self):
        return self.lists["7"][1]

    async def _handle_thumbnail(self, _):
        file = io.BytesIO()
        Image.new("RGB", (64, 48), "teal").save(file, "WEBP")
        return web.Response(body=file.getvalue(), content_type="image/webp")

    async def _handle_api(self, request):
        parameters = json.loads(await request.text())
        if parameters.get("i") != SECRET:
            raise web.HTTPUnauthorized
        result = self._call_endpoint(request.path.removeprefix("/api/users/"), parameters)
        return web.Response(status=204) if result is None else web.json_response(result)

    def _call_endpoint(self, name, parameters):
        people = {key: person for person in self.people for key in (person.large_id, person.nick)}
        person = people.get(parameters.get("userId") or parameters.get("username"))
        list_id = parameters.get("listId")
        match name:
            case "show" if "userIds" in parameters:
                return [self.build_user(people[id_]) for id_ in parameters["userIds"]]
            case "show":
                return self.build_user(person)
            case "following" if person == CAL:
                raise _create_error("FORBIDDEN")
            case "following":
                followees = self.following if person == self.user else self.following[:2]
                return _get_page(self.build_follows("followee", followees), parameters)
            case "followers":
                return _get_page(self.build_follows("follower", self.followers), parameters)
            case "notes":
                is_listed = parameters.get("withReplies")
                return _get_page(
                    (note for note in self.notes if is_listed or not note["replyId"]), parameters
                )
            case "lists/list":
                return [*map(self.build_list, self.lists)]
            case "lists/show":
                return self.build_list(list_id)
            case "lists/create":
                list_id = f"list{len(self.lists)}"
                self.lists[list_id] = (parameters["name"], [])
                return self.build_list(list_id)
            case "lists/push" if self.rejects_writes or person in self.lists[list_id][1]:
                raise _create_error("TOO_MANY_USERS" if self.rejects_writes else "ALREADY_ADDED")
            case "lists/push":
                return self.lists[list_id][1].append(person)
            case "lists/pull":
                return self.lists[list_id][1].remove(person)

    def call_api(self, endpoint, result, status=200, **parameters):
        self.send_request("POST", f"/api/{endpoint}", result, {**parameters, "i": SECRET}, status)

    def get_friend_id(self, person):
        return f"{person.nick}@{self.host}"

    def build_user(self, person, **fields):
        return {
            "id": person.large_id,
            "username": person.nick,
            "host": None,
            "name": person.name,
            "location": "Lund",
            "fields": [{"name": "School", "value": "Lund High"}],
            "isFollowing": person in self.following,
            "isFollowed": person in self.followers,
            **fields,
        }

    def build_follows(self, role, people):
        return [{"id": f"follow{person.large_id}", role: self.build_user(person)} for person in people]

    def build_list(self, id_):
        name, members = self.lists[id_]
        return {"id": id_, "name": name, "userIds": [person.large_id for person in members]}

    def build_note(self, id_, visibility, people=(), author=None, **fields):
        user_ids = [person.large_id for person in people]
        return {
            "id": id_,
            "createdAt": datetime(2026, 7, 4, tzinfo=UTC).isoformat(),
            "userId": (author or self.user).large_id,
            "text": "Out #beach",
            "tags": ["beach"],
            "replyId": None,
            "visibility": visibility,
            "mentions": user_ids,
            **({"visibleUserIds": user_ids} if visibility == "specified" else {}),
            "files": [{"type": "image/jpeg", "name": "a.jpg", "thumbnailUrl": f"{self.url}/files/thumbnail"}],
            **fields,
        }

    def open_home(self, html=""):
        account = self.build_user(
            self.user, token=SECRET, isLocked=self.is_locked, policies={"mentionLimit": MENTION_LIMIT}
        )
        script = f"const account = {json.dumps(account)}; localStorage.account = JSON.stringify(account)"
        self.show_page("/", f"<meta name=application-name content=Misskey><script>{script}</script>{html}")

    def show_friends(self, people):
        self.call_api("users/following", self.build_follows("followee", people), userId=self.user.large_id)

    def show_unknown_markup(self, person):
        rows = [{"id": "1", "user": self.build_user(person, token=SECRET)}]
        self.call_api("users/following", rows, userId=self.user.large_id)

    def show_members(self, people, member_count):
        rows = [{"user": self.build_user(person)} for person in people]
        self.call_api("users/lists/get-memberships", rows, listId="7")

    def show_foreign_data(self, person):
        self.call_api("users/following", self.build_follows("followee", [person]), userId=CAL.large_id)
        self.call_api("users/lists/list", [self.build_list("8")], userId=CAL.large_id)
        self.call_api("users/lists/show", self.build_list("8"), listId="8", forPublic=True)
        self.call_api("notes/show", self.build_note("1", "public", author=person), noteId="1")

    def add_friend(self, person):
        self.call_api("users/show", self.build_user(person), username=person.nick)
        lite_user = {"id": person.large_id, "username": person.nick, "host": None, "name": person.name}
        self.call_api("following/create", lite_user, userId=person.large_id)

    send_friend_request = add_friend

    def post_note(self, id_, visibility, people=(), **fields):
        self.call_api("notes/create", {"createdNote": self.build_note(id_, visibility, people, **fields)})
        return id_

    def iter_posted_photos(self):
        self.show_friends([BEA, CAL, SAM])
        self.call_api("users/lists/list", [*map(self.build_list, self.lists)])
        bea = f"person:{self.get_friend_id(BEA)}"
        yield "home", self.post_note("1", "home", [BEA]), build_rule("public")
        yield "followers, with a mention", self.post_note("2", "followers", [BEA]), build_rule("friends", bea)
        yield "one recipient", self.post_note("3", "specified", [BEA]), build_rule(bea)
        yield "a list's members", self.post_note("4", "specified", [SAM, CAL]), build_rule("group:8")
        yield "no recipient", self.post_note("5", "specified"), build_rule()
        yield (
            "mentions that are no recipients",
            self.post_note("6", "specified", text="@bea @ida@other.example", mentions=[BEA.large_id, "ida"]),
            build_rule("person:ida@other.example"),
        )
        yield "an unknown visibility", self.post_note("7", "circle"), None

    def open_composer(self, text):
        self.open_home(f"{_POST_FORM}<script>$('textarea').value = {json.dumps(text)}</script>")

    def get_form_audience(self):
        return self.tab.run_script(
            "return [draft.visibility, draft.visibility === 'specified' ? draft.users.toSorted() : []]"
        )

    def set_open_following(self, is_open):
        self.is_locked = not is_open
        self.open_home()
        self.show_friends([CAL])
        self.tab.wait_until(lambda: self.get_stored("friends"))

    def seed_account(self, friend_count, photo_count):
        friends = [Person(100 + index, f"user{index}", f"User {index}") for index in range(friend_count)]
        self.people += friends
        # CAL hides their follows. SAM is only in a list.
        self.following, self.followers = [*friends[1:], CAL], friends[::2]
        self.lists |= {"7": ("Family", friends[:3]), "9": ("Neighbors", friends[3:5])}
        cases = [("public", ()), ("followers", ()), ("specified", [CAL, SAM]), ("specified", friends[:1])]
        self.notes = [
            self.build_note(f"note{index:06}", *cases[index % 4], replyId=None if index % 5 else "other")
            for index in range(photo_count)
        ]

    def delete_records(self):
        friend = self.following.pop(-2)
        self.followers = [person for person in self.followers if person != friend]
        del self.lists["9"]
        self.members.pop()
        self.notes.pop()

    def get_truth(self):
        def get_rule(note):
            recipients = note.get("visibleUserIds")
            if recipients is None:
                return build_rule("friends" if note["visibility"] == "followers" else "public")
            if recipients == self.build_list("8")["userIds"]:
                return build_rule("group:8")
            return build_rule(*(f"person:id:{id_}" for id_ in recipients))

        groups = {id_: [*map(self.get_friend_id, members)] for id_, (_, members) in self.lists.items()}
        friends = {*map(self.get_friend_id, self.following + self.followers)}.union(*groups.values())
        photos = {note["id"]: {"view": get_rule(note)} for note in self.notes}
        return {"friends": sorted(friends), "groups": groups, "photos": photos}
