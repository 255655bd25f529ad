"""Facebook, in the shapes that third-party scripts read."""

import json
from urllib.parse import urlencode

from tests.browser.sites.site import BEA, CAL, SECRET, MockSite, build_rule

_FRIENDS_QUERY = "FriendingCometFriendsListPaginationQuery"


class Facebook(MockSite):
    hosts = ("www.facebook.com",)

    def get_friend_id(self, person):
        return person.large_id

    get_login = get_friend_id

    def _build_sign_in_script(self):
        return f"document.cookie = 'c_user={self.user.large_id}'"

    def open_home(self, html="", path="/"):
        self.show_page(path, f"<script>{self._build_sign_in_script()}</script><body>{html}")

    def switch_account(self):
        self.tab.run_script(self._build_sign_in_script())

    def call_api(self, operation, response, variables=None, actor=None):
        form = {"av": (actor or self.user).large_id, "__user": self.user.large_id, "fb_dtsg": SECRET}
        form |= {"fb_api_req_friendly_name": operation, "variables": json.dumps(variables or {})}
        self.send_request(
            "POST", "/api/graphql/", json.dumps(response) + '\r\n{"label": "more"}', urlencode(form)
        )

    def build_friend_list(self, people):
        edges = [{"node": {"id": person.large_id, "name": person.name}} for person in people]
        return {"data": {"viewer": {"all_friends": {"edges": edges, "page_info": {"has_next_page": False}}}}}

    def show_friends(self, people):
        self.call_api(_FRIENDS_QUERY, self.build_friend_list(people))

    def show_unknown_markup(self, person):
        self.call_api(
            _FRIENDS_QUERY, {"data": {"viewer": {"friends": [{"id": person.large_id, "name": person.name}]}}}
        )

    def show_foreign_data(self, person):
        self.call_api(_FRIENDS_QUERY, self.build_friend_list([person]), actor=CAL)
        self.call_api(
            "ProfileCometAppCollectionListRendererPaginationQuery", self.build_friend_list([person])
        )

    def add_friend(self, person, status="ARE_FRIENDS"):
        response = {"data": {"friend_request_accept": {"friend_requester": {"friendship_status": status}}}}
        self.call_api(
            "FriendingCometFriendRequestConfirmMutation",
            response,
            {"input": {"friend_requester_id": person.large_id}},
        )

    def send_friend_request(self, person):
        request_body = {"input": {"friend_requestee_ids": [person.large_id]}}
        self.call_api("FriendingCometFriendRequestSendMutation", {"data": {}}, request_body)
        self.add_friend(person, "INCOMING_REQUEST")

    def create_post(self, id_, base, allow=(), deny=(), response=None):
        privacy = {"base_state": base, "allow": allow, "deny": deny}
        request_body = {
            "audience": {"privacy": privacy},
            "attachments": [{"photo": {"id": id_}}],
            "message": {"text": "#beach"},
        }
        self.call_api(
            "ComposerStoryCreateMutation",
            response or {"data": {"story_create": {"story": {}}}},
            {"input": request_body},
        )
        return id_

    def iter_posted_photos(self):
        self.show_friends([BEA, CAL])
        bea, cal = f"person:{BEA.large_id}", f"person:{CAL.large_id}"
        yield "public with leftovers", self.create_post("1", "EVERYONE", [BEA.large_id]), build_rule("public")
        yield (
            "allowed and denied",
            self.create_post("2", "SELF", [BEA.large_id, CAL.large_id], [BEA.large_id]),
            build_rule(cal, deny=[bea]),
        )
        yield (
            "friends except",
            self.create_post("3", "FRIENDS", deny=[BEA.large_id]),
            build_rule("friends", deny=[bea]),
        )
        yield "an id that may be a list's", self.create_post("4", "SELF", ["99"]), None

    def open_composer(self, text):
        self.open_home(f"<div role=dialog><div data-lexical-editor=true><p>{text}</p></div></div>")
        self.routes["/ajax/react_composer/attachments/photo/upload"] = {}
        self.tab.run_script("""const body = new FormData();
            body.append("farr", new File([""], "IMG_1.jpg"));
            return sendRequest("POST", "/ajax/react_composer/attachments/photo/upload", body)""")
