"""X, in the shapes that third-party clients read."""

import json
from urllib.parse import quote

from tests.browser.sites.site import CAL, SECRET, MockSite


class X(MockSite):
    hosts = ("x.com",)

    def get_friend_id(self, person):
        return person.large_id

    get_login = get_friend_id

    def _build_sign_in_script(self):
        return f"document.cookie = 'ct0={SECRET}'; document.cookie = 'twid=u%3D{self.user.large_id}'"

    def open_home(self):
        self.show_page("/home", f"<script>{self._build_sign_in_script()}</script><body>")

    def switch_account(self):
        self.tab.run_script(self._build_sign_in_script())

    def send_query(self, operation, data, **variables):
        self.send_request(
            "GET", f"/i/api/graphql/q1/{operation}?variables={quote(json.dumps(variables))}", {"data": data}
        )

    def build_timeline(self, people):
        # Names are in `core` for some, and still in `legacy` for others.
        users = [
            {"rest_id": person.large_id, ("core", "legacy")[person.number % 2]: {"name": person.name}}
            for person in people
        ]
        users.append({"__typename": "UserUnavailable"})
        entries = [{"content": {"itemContent": {"user_results": {"result": user}}}} for user in users]
        entries.append({"entryId": "cursor-bottom-1", "content": {"value": "0|1"}})
        return {"timeline": {"instructions": [{"type": "TimelineAddEntries", "entries": entries}]}}

    def show_friends(self, people, owner=None):
        self.send_query(
            "Following",
            {"user": {"result": {"timeline": self.build_timeline(people)}}},
            userId=(owner or self.user).large_id,
        )

    def show_unknown_markup(self, person):
        self.send_query(
            "Following",
            {"people": [{"rest_id": person.large_id, "name": person.name, "key": SECRET}]},
            userId=self.user.large_id,
        )

    def build_list(self, size, owner):
        owned = {"user_results": {"result": {"rest_id": owner.large_id}}}
        return {"id_str": "7", "name": "Family", "member_count": size, **owned}

    def show_members(self, people, member_count, owner=None):
        self.send_query(
            "ListByRestId", {"list": self.build_list(member_count, owner or self.user)}, listId="7"
        )
        # Some reads are sent by POST.
        response = {"data": {"list": {"members_timeline": self.build_timeline(people)}}}
        self.send_request("POST", "/i/api/graphql/q1/ListMembers", response, {"variables": {"listId": "7"}})

    def show_foreign_data(self, person):
        self.show_friends([person], CAL)
        self.show_members([person], 1, CAL)

    def add_friend(self, person, protected=False):
        user = {
            "id": int(person.large_id),
            "id_str": person.large_id,
            "name": person.name,
            "protected": protected,
        }
        self.send_request("POST", "/i/api/1.1/friendships/create.json", user, f"user_id={person.large_id}")

    def send_friend_request(self, person):
        self.add_friend(person, protected=True)

    def change_list(self, operation, person, **errors):
        response = {"data": {"list": self.build_list(1, self.user)}, **errors}
        request_body = {"variables": {"listId": "7", "userId": person.large_id}}
        self.send_request("POST", f"/i/api/graphql/q1/{operation}", response, request_body)
