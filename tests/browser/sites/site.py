"""The base class and test data of the site mocks that the conformance suite drives."""

import json
from dataclasses import dataclass

from aiohttp import web

# Placed wherever the real site has a token; the `mock` fixture asserts that it is never stored.
SECRET = "SECRETTOKEN"


@dataclass(frozen=True)
class Person:
    number: int
    nick: str
    name: str | None

    @property
    def large_id(self):
        """An id above 2**53: parsed as JavaScript numbers, the ids of all people would be equal."""
        return str(2**60 + self.number)


ADA, EVE = Person(1, "ada", "Ada Lindqvist"), Person(2, "eve", "Eve Marchetti")
BEA, CAL = Person(3, "bea", "Béa O'Neill"), Person(4, "cal", "Cal Okafor")
SAM, SAM2 = Person(5, "sam", "Sam Hollin"), Person(6, "sam2", "Sam Hollin")
PEOPLE = [ADA, EVE, BEA, CAL, SAM, SAM2]

_PAGE_HELPERS_SCRIPT = """
function sendRequest(method, url, body) {
  if (location.hostname === "bsky.app") return fetch(url, {method, body}).then((response) => response.ok);
  return new Promise((resolve) => {
    const request = new XMLHttpRequest();
    request.open(method, url);
    request.onloadend = () => resolve(request.status < 300);
    request.send(body);
  });
}
const $ = (selector) => document.querySelector(selector);
const $$ = (selector) => [...document.querySelectorAll(selector)];
"""


class MockSite:
    """A mock site. Each method simulates in the browser a user action and the site's own requests.

    Required methods:
        open_home()                    loads a page, signed in as `user`
        get_friend_id(person)          returns the id under which `person` is stored
        show_friends(people)           shows a partial friend list; a name of None simulates a moved field
        show_unknown_markup(person)    shows `person` in a format that the adapter does not recognize
    Optional methods and attributes; the suite runs the tests of those that exist:
        show_members(people, member_count)  shows `people` of the `member_count` members of Family
        show_foreign_data(person)      shows another user's friends, lists and photos
        add_friend(person)             adds a friend, up to the step that opens the popup
        send_friend_request(person)    the same, for a request that is still pending
        members                        the server-side members of Family, on sites that support Apply
        iter_posted_photos()           posts photos; yields (description, photo id, expected rule or None)
        open_composer(text)            starts a photo post, up to the step that opens the popup
        get_form_audience()            returns the audience that the composer would submit
        audience_cases                 pairs of a rule to apply and the expected `get_form_audience()`
        set_open_following(is_open)    sets whether anyone may follow, and shows the page that says so
        switch_account()               signs in as `user` without a page load
        seed_account(friend_count, photo_count)  fills the site, so that lists have several pages
        delete_records()               deletes a friend, a group, a membership and a photo on the site
        get_truth()                    returns all records, in the format of tests/browser/sync_steps.py
    """

    hosts = ()
    family_id, work_id = "7", "8"
    operation = "view"

    def __init__(self, tab, server):
        self.tab, self.server, self.routes = tab, server, server.routes
        self.host = self.hosts[0] if self.hosts else server.host
        self.url = f"https://{self.host}" if self.hosts else server.url
        self.user = ADA
        self.rejects_writes = False

    def get_login(self, person):
        return person.nick

    def get_stored(self, kind, user=None):
        account = f"{self.host.removeprefix('www.')}/{self.get_login(user or self.user)}"
        return self.tab.daemon.get_stored(kind, account)

    @property
    def account(self):
        return f"{self.host.removeprefix('www.')}/{self.get_login(self.user)}"

    def serve_page(self, path, html):
        async def handle_request(_):
            page = f"<!doctype html><meta charset=utf-8><script>{_PAGE_HELPERS_SCRIPT}</script>{html}"
            return web.Response(text=page, content_type="text/html")

        self.routes[path] = handle_request

    def show_page(self, path, html):
        self.serve_page(path, html)
        self.tab.open_url(self.url + path)

    def send_request(self, method, url, response, body=None, status=200, headers=None):
        """Send a request from the page, and serve it `response` (text or JSON) with `status`."""

        async def handle_request(_):
            text = response if isinstance(response, str) else json.dumps(response)
            response_headers = {"Access-Control-Allow-Origin": "*", **(headers or {})}
            return web.Response(
                text=text, status=status, content_type="application/json", headers=response_headers
            )

        path = "/" + url.split("?")[0].removeprefix("https://").partition("/")[2]
        previous_route = self.routes.get(path)
        self.routes[path] = handle_request
        self.tab.run_script(
            "return sendRequest(...arguments)",
            method,
            url,
            json.dumps(body) if isinstance(body, dict) else body,
        )
        self.routes[path] = previous_route


def build_rule(*allow, deny=()):
    return {"allow": list(allow), "deny": list(deny)}
