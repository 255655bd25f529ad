"""Flickr, in the shapes of its API documents."""

from urllib.parse import urlencode

from tests.browser.sites.site import SECRET, MockSite, build_rule


class Flickr(MockSite):
    hosts = ("www.flickr.com", "api.flickr.com")
    family_id = "family"

    def get_friend_id(self, person):
        return f"{person.large_id}@N00"

    get_login = get_friend_id

    def open_home(self):
        self.show_page("/", "<body>")

    def switch_account(self):
        self.call_api("test.login", {})

    def call_api(self, method, response, **arguments):
        query = urlencode(
            {
                "method": f"flickr.{method}",
                "viewerNSID": self.get_friend_id(self.user),
                "csrf": SECRET,
                **arguments,
            }
        )
        self.send_request("GET", f"https://api.flickr.com/services/rest?{query}", {"stat": "ok", **response})

    def show_friends(self, people, family=0):
        rows = [
            {
                "nsid": self.get_friend_id(person),
                "realname": person.name or "",
                "friend": "0",
                "family": family,
            }
            for person in people
        ]
        self.call_api("contacts.getList", {"contacts": {"page": 1, "pages": 4, "contact": rows}})

    def show_members(self, people, member_count):
        self.show_friends(people, family=1)

    def show_unknown_markup(self, person):
        self.call_api(
            "contacts.getList", {"contacts": [{"nsid": self.get_friend_id(person), "realname": person.name}]}
        )

    def show_photo(self, id_, owner, **fields):
        photo = {
            "id": id_,
            "owner": {"nsid": self.get_friend_id(owner)},
            "title": {"_content": "Out"},
            "secret": SECRET,
        }
        self.call_api("photos.getInfo", {"photo": photo | fields})
        return id_

    def show_foreign_data(self, person):
        self.show_photo("1", person, visibility={"ispublic": 1, "isfriend": 0, "isfamily": 0})

    def iter_posted_photos(self):
        self.call_api("photos.setPerms", {}, photo_id="1", is_public=1, is_friend=1, is_family=0)
        yield "public with leftovers", "1", build_rule("public")
        self.call_api("photos.getPerms", {"perms": {"id": "2", "ispublic": 0, "isfriend": 0, "isfamily": 1}})
        yield "family alone", "2", build_rule("group:family")
        self.call_api(
            "photos.setPerms", {"stat": "fail"}, photo_id="2", is_public=1, is_friend=0, is_family=0
        )
        yield "no flags", self.show_photo("3", self.user), None
        yield "a change that the site refused", "2", build_rule("group:family")
