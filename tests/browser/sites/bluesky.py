"""Bluesky, with the account's server on another host, and a moderation list that is also called Family."""

import json

from tests.browser.sites.bluesky_server import (
    CURATION,
    FOLLOW,
    LIST,
    LIST_ITEM,
    MODERATION,
    POST,
    THREADGATE,
    BlueskyServer,
    get_reply_rule,
    get_uri,
)
from tests.browser.sites.site import ADA, BEA, CAL, EVE, PEOPLE, SECRET, MockSite, build_rule

_PDS_URL = "https://pds.example"

# The app's reply dialog: controls with roles and translated labels only, whose clicks take effect at once.
_DIALOG_SCRIPT = """
let settings = ["everybody"];
function openDialog() {
  const create = (role, ...children) => {
    const element = Object.assign(document.createElement("div"), {role});
    element.append(...children);
    return element;
  };
  const controls = new Map();
  const render = () =>
    controls.forEach((control, name) => { control.ariaChecked = settings.includes(name); });
  const createControl = (role, name, label = "…") => {
    const control = create(role, label);
    controls.set(name, control);
    control.onclick = () => {
      const others = settings.filter((other) => ![name, "everybody", "nobody"].includes(other));
      if (role === "radio") settings = [settings.includes(name) ? "mention" : name];
      else if (settings.includes(name)) settings = others.length ? others : ["everybody"];
      else settings = [...others, name];
      setTimeout(render);
    };
    return control;
  };
  const [listsButton, saveButton, closeButton] = [create("button"), create("button"), create("button")];
  const checkboxes = ["followers", "following", "mention"].map((name) => createControl("checkbox", name));
  const dialog = create(
    "dialog",
    create("radiogroup", createControl("radio", "everybody"), createControl("radio", "nobody")),
    create(null, ...checkboxes, listsButton),
    create("checkbox"),
    saveButton,
    closeButton,
  );
  listsButton.onclick = () => setTimeout(() => {
    listsButton.after(...["family", "work"].map((name) => createControl("checkbox", name, "Family")));
    render();
  });
  closeButton.onclick = () => dialog.remove();
  render();
  document.body.append(dialog);
}
"""


class Bluesky(MockSite):
    hosts = ("bsky.app", "pds.example")
    family_id, work_id, moderation_list_id = (get_uri(LIST, key) for key in ("family", "work", "muted"))
    operation = "comment"
    audience_cases = (
        (build_rule(f"group:{work_id}"), ["work"]),
        (build_rule("friends", f"group:{family_id}"), ["following", "family"]),
        (build_rule(), ["nobody"]),
        (build_rule(), ["nobody"]),
        (build_rule("public"), ["everybody"]),
    )
    unsupported_audience = build_rule(f"group:{moderation_list_id}")

    def __init__(self, tab, server):
        super().__init__(tab, server)
        self.backend = BlueskyServer(self.routes, lambda: self.rejects_writes)
        for rkey, purpose in [("muted", MODERATION), ("family", CURATION), ("work", CURATION)]:
            self.backend.add_record(LIST, rkey, name="Family", purpose=purpose)

    @property
    def members(self):
        """The members of Family. An item of another list appears as its record."""
        people = {self.get_friend_id(person): person for person in PEOPLE}
        return [
            people[item["subject"]] if item["list"] == self.family_id else item
            for item in self.backend.records[LIST_ITEM].values()
        ]

    def add_post(self, rkey, allow=None, **fields):
        """Store an image post with the threadgate rules `allow`, and return its URI."""
        embed = {"images": [{"alt": "", "image": {"ref": {"$link": f"cid{rkey}"}}}]}
        uri = self.backend.add_record(
            POST, rkey, text="Out", createdAt="2026-07-04T10:00:00Z", embed=embed, **fields
        )
        if allow is not None:
            self.backend.add_record(THREADGATE, rkey, post=uri, allow=allow)
        return uri

    def seed_account(self, friend_count, photo_count):
        for index in range(friend_count):
            did = f"did:plc:friend{index}"
            self.backend.add_record(FOLLOW, str(index), subject=did)
            self.backend.add_record(
                LIST_ITEM, str(index), subject=did, list=self.work_id if index % 3 == 2 else self.family_id
            )
        self.backend.add_record(LIST_ITEM, subject="did:plc:stranger", list=self.moderation_list_id)
        self.backend.add_record(LIST, "empty", name="Empty", purpose=CURATION)
        rules = [
            None,
            [],
            [{"$type": f"{THREADGATE}#followingRule"}],
            [{"$type": f"{THREADGATE}#listRule", "list": self.family_id}],
        ]
        for index in range(photo_count):
            self.add_post(str(index), rules[index % len(rules)])

    def delete_records(self):
        for collection, rkey in [
            (FOLLOW, "0"),
            (LIST_ITEM, "0"),
            (LIST_ITEM, "1"),
            (LIST, "empty"),
            (POST, "0"),
        ]:
            del self.backend.records[collection][rkey]

    def get_truth(self):
        records = self.backend.records
        list_uris = [
            get_uri(LIST, rkey) for rkey, list_ in records[LIST].items() if list_["purpose"] == CURATION
        ]
        return {
            "friends": self.backend.get_followed_ids(),
            "groups": {uri: self.backend.get_members(uri) for uri in list_uris},
            "photos": {
                get_uri(POST, rkey): {
                    "view": build_rule("public"),
                    "comment": get_reply_rule(records[THREADGATE].get(rkey)),
                }
                for rkey in records[POST]
            },
        }

    def get_friend_id(self, person):
        return f"did:plc:{person.nick}"

    get_login = get_friend_id

    def build_profile(self, person, followed=True):
        viewer = (
            {"following": f"at://{self.get_friend_id(self.user)}/app.bsky.graph.follow/{person.nick}"}
            if followed
            else {}
        )
        return {
            "did": self.get_friend_id(person),
            "handle": f"{person.nick}.test",
            "displayName": person.name,
            "viewer": viewer,
        }

    def build_list(self, uri, purpose="curatelist", creator=ADA, size=1):
        purpose = f"app.bsky.graph.defs#{purpose}"
        return {
            "uri": uri,
            "name": "Family",
            "purpose": purpose,
            "creator": self.build_profile(creator),
            "listItemCount": size,
        }

    def _build_sign_in_script(self):
        accounts = [
            {"did": self.get_friend_id(person), "accessJwt": f"{SECRET}-{person.nick}", "pdsUrl": _PDS_URL}
            for person in (EVE, ADA)
        ]
        session = {"accounts": accounts, "currentAccount": {"did": self.get_friend_id(self.user)}}
        return f"localStorage.BSKY_STORAGE = {json.dumps(json.dumps({'session': session}))}"

    def open_home(self, html=""):
        self.show_page("/", f"<script>{self._build_sign_in_script()}</script><body>{html}")

    def switch_account(self):
        self.tab.run_script(self._build_sign_in_script())

    def send_query(self, method, response):
        self.send_request("GET", f"{_PDS_URL}/xrpc/app.bsky.{method}", response)

    def send_write(self, method, response, **request_body):
        self.send_request(
            "POST",
            f"{_PDS_URL}/xrpc/com.atproto.repo.{method}",
            response,
            {"repo": self.get_friend_id(self.user), **request_body},
        )

    def show_friends(self, people):
        self.send_query(
            "graph.getFollows",
            {
                "subject": self.build_profile(self.user),
                "follows": [*map(self.build_profile, people)],
                "cursor": "1",
            },
        )

    def show_unknown_markup(self, person):
        self.send_query("graph.getFollows", {"people": [self.build_profile(person)], "cursor": SECRET})

    def show_list(self, list_, people):
        self.send_query(
            "graph.getList",
            {
                "list": list_,
                "items": [
                    {"uri": f"at://item/{person.nick}", "subject": self.build_profile(person, False)}
                    for person in people
                ],
            },
        )

    def show_members(self, people, member_count):
        self.show_list(self.build_list(self.family_id, size=member_count), people)

    def show_foreign_data(self, person):
        self.send_query(
            "graph.getFollows",
            {"subject": self.build_profile(CAL), "follows": [self.build_profile(person, False)]},
        )
        self.show_list(self.build_list("at://did:plc:cal/app.bsky.graph.list/1", creator=CAL), [person])
        self.show_list(self.build_list(self.moderation_list_id, "modlist"), [person])
        record = {"list": self.moderation_list_id, "subject": self.get_friend_id(person)}
        self.send_write(
            "createRecord", {"uri": "at://item/2"}, collection="app.bsky.graph.listitem", record=record
        )

    def add_friend(self, person):
        self.send_query("actor.getProfile", self.build_profile(person, False))
        uri = self.build_profile(person)["viewer"]["following"]
        self.send_write(
            "createRecord",
            {"uri": uri},
            collection="app.bsky.graph.follow",
            record={"subject": self.get_friend_id(person)},
        )

    def iter_posted_photos(self):
        def post_photo(key, allow):
            uri = f"at://did:plc:ada/app.bsky.feed.post/{key}"
            mention = {"features": [{"did": self.get_friend_id(BEA)}]}
            value = {"text": "Out", "embed": {"images": [{"alt": "", "image": {}}]}, "facets": [mention]}
            writes = [{"collection": "app.bsky.feed.post", "rkey": key, "value": value}]
            if allow is not None:
                writes.append({"collection": THREADGATE, "rkey": key, "value": {"post": uri, "allow": allow}})
            self.send_write("applyWrites", {}, writes=writes)
            return uri

        yield "no gate", post_photo("a", None), build_rule("public")
        yield "an empty gate", post_photo("b", []), build_rule()
        rules = [
            {"$type": f"{THREADGATE}#listRule", "list": self.family_id},
            {"$type": f"{THREADGATE}#mentionRule"},
        ]
        yield (
            "a list and mentions",
            post_photo("c", rules),
            build_rule(f"group:{self.family_id}", f"person:{self.get_friend_id(BEA)}"),
        )
        yield (
            "followers, whom anyone may join",
            post_photo("d", [{"$type": f"{THREADGATE}#followerRule"}]),
            None,
        )

    def open_composer(self, text):
        self.open_home(f"""<div data-testid=composePostView><div contenteditable=true><p>{text}</p></div>
            <i data-testid=removePhotoButton></i>
            <i data-testid=openReplyGateButton onclick="openDialog()"></i>
            </div><script>{_DIALOG_SCRIPT}</script>""")

    def get_form_audience(self):
        assert not self.tab.run_script("return $('[role=dialog]')")
        return self.tab.run_script("return settings")
