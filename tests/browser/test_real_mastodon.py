"""End-to-end tests on Mastodon 5's own web client, in front of a server with its API.

It needs WHOSEES_MASTODON_URL, WHOSEES_MASTODON_USER (the user name), WHOSEES_MASTODON_EMAIL and
WHOSEES_MASTODON_PASSWORD. The account is locked, and its default visibility is public. It has photos, two
lists with members, a listed local account that accepts follows, a follower whom it does not follow, and a
listed account that has moved to a local one that it does not follow. The tests undo their changes.
WHOSEES_MASTODON_TOKENS names a JSON file with an API token for each local friend, by address, and one
for an unrelated account as "stranger". A private photo mentions one of those friends.
"""

import json
import os
import re
from pathlib import Path
from urllib.error import HTTPError
from urllib.request import Request, urlopen

import pytest
from PIL import Image
from selenium.webdriver import ActionChains
from selenium.webdriver.common.by import By

from tests.browser.file_picks import dispatch_image_paste, drop_files, pick_files
from tests.browser.real import EndToEndTests, RealServer, get_marks, get_stored_groups
from tests.browser.sites.site import build_rule
from tests.browser.sites.steps import apply_audience, get_page_state, update_group_members
from tests.browser.steps import click_popup_button, wait_for_page_scan, wait_for_suggestion, wait_for_text
from tests.browser.sync_steps import run_sync
from tests.browser.view_as_steps import assert_audit_finds_exposure, assert_view_as_equals, load_friend_tokens

pytestmark = get_marks("MASTODON")

FORM = "form:has(#composer-text)"
FOLLOW_BUTTON = "button[class*=account_header__followButton]"


class Mastodon(RealServer):
    site = "MASTODON"

    def sign_in(self):
        self.open_path("auth/sign_in")
        if self.tab.run_script("return Boolean(document.querySelector('#user_email'))"):
            self.tab.find_element("#user_email").send_keys(os.environ.get("WHOSEES_MASTODON_EMAIL", ""))
            self.tab.find_element("#user_password").send_keys(self.password)
            self.tab.click_element("button[type=submit]")
        self.meta = json.loads(self.tab.find_element("#initial-state").get_attribute("textContent"))["meta"]

    def send_api_request(self, url, method="GET", body=None):
        headers = {"Authorization": f"Bearer {self.meta['access_token']}", "Content-Type": "application/json"}
        with urlopen(Request(url, body and json.dumps(body).encode(), headers, method=method)) as response:
            return json.load(response), response.headers.get("Link", "")

    def call_api(self, path, method="GET", **body):
        return self.send_api_request(f"{self.url}/api/v1/{path}", method, body or None)[0]

    def list_items(self, path):
        """Return the items on all pages of `path`, which follows the user's account in the URL."""
        items, cursor = [], ""
        while cursor is not None:
            page, link = self.send_api_request(f"{self.url}/api/v1/accounts/{self.meta['me']}/{path}{cursor}")
            items += page
            match = re.search(r'(max_id=\w+)[^>]*>; rel="next"', link)
            cursor = match and f"&{match[1]}"
        return items

    def get_address(self, account):
        return (
            account["acct"] if "@" in account["acct"] else f"{account['acct']}@{self.meta['domain']}"
        ).lower()

    def get_accounts(self, direction):
        return {self.get_address(account): account for account in self.list_items(f"{direction}?limit=80")}

    def get_friends(self):
        accounts = self.get_accounts("following") | self.get_accounts("followers")
        return {id_: account["display_name"] for id_, account in accounts.items()}

    def get_groups(self):
        return {
            row["id"]: (
                row["title"],
                set(map(self.get_address, self.call_api(f"lists/{row['id']}/accounts?limit=0"))),
            )
            for row in self.call_api("lists")
        }

    def get_truth(self):
        def get_rule(status):
            mentioned = [f"person:{self.get_address(account)}" for account in status["mentions"]]
            subjects = {"private": ["friends", *mentioned], "direct": mentioned}
            return build_rule(*subjects.get(status["visibility"], ["public"]))

        statuses = self.list_items("statuses?only_media=true&limit=40")
        return {
            "friends": list(self.get_friends()),
            "groups": {id_: list(members) for id_, (_, members) in self.get_groups().items()},
            "photos": {status["id"]: {"view": get_rule(status)} for status in statuses},
        }

    def is_visible_signed_out(self, photo):
        return self.is_visible(photo, None)

    def is_visible(self, photo, token):
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        try:
            with urlopen(Request(f"{self.url}/api/v1/statuses/{photo}", headers=headers)):
                return True
        except HTTPError:
            return False

    def list_test_posts(self):
        statuses = self.call_api(f"accounts/{self.meta['me']}/statuses?limit=40")
        return [status for status in statuses if self.run_id in status["content"]]

    def delete_test_data(self):
        for status in self.list_test_posts():
            self.call_api(f"statuses/{status['id']}", "DELETE")
        for row in self.call_api("lists"):
            if self.run_id in row["title"]:
                self.call_api(f"lists/{row['id']}", "DELETE")

    def open_home(self):
        self.open_path("home")
        wait_for_page_scan(self.tab)

    def read_friends(self):
        """Open the first page of both friend lists, and every list's members."""
        for direction in ("following", "followers"):
            self.open_path(f"@{self.user}/{direction}")
            first_id = self.get_address(self.call_api(f"accounts/{self.meta['me']}/{direction}")[0])
            self.tab.wait_until(lambda id_=first_id: id_ in self.get_stored("friends"), direction)
        for id_, group in self.get_groups().items():
            self.open_path(f"lists/{id_}/members")
            self.tab.wait_until(
                lambda id_=id_, group=group: get_stored_groups(self).get(id_) == group, "the list"
            )

    def set_following(self, account, is_following):
        self.call_api(f"accounts/{account['id']}/{'follow' if is_following else 'unfollow'}", "POST")
        self.tab.wait_until(
            lambda: (self.get_address(account) in self.get_accounts("following")) == is_following
        )

    def click_follow(self):
        """Click Follow until the button is gone. It ignores clicks until the relationship has loaded."""
        self.tab.run_script("window.followButton = arguments[0]", self.tab.find_element(FOLLOW_BUTTON))
        script = "if (!followButton.isConnected) return true; followButton.click()"
        self.tab.wait_until(lambda: self.tab.run_script(script), "the follow")

    def start_post(self, text):
        self.open_home()

        def open_composer():
            ActionChains(self.tab.driver).send_keys("n").perform()
            return self.tab.driver.find_element(By.CSS_SELECTOR, FORM)

        self.tab.wait_until(open_composer, "the composer")
        self.tab.find_element(f"{FORM} textarea").send_keys(f"{text} {self.run_id}")

    def attach_file(self, method):
        selector = f"{FORM} {'input[type=file]' if method == 'pick' else 'textarea'}"
        png_path = Path(self.image_path).with_suffix(".png")
        Image.open(self.image_path).save(png_path)
        give_file = {"pick": pick_files, "drop": drop_files, "paste": dispatch_image_paste}[method]
        give_file(self.tab, f"document.querySelector({selector!r})", png_path)

    def open_profile_in_place(self, account):
        """Navigate to the profile of `account` without a page load, as a link does."""
        self.tab.run_script(
            """history.pushState({key: "test"}, "", arguments[0]);
            dispatchEvent(new PopStateEvent("popstate", {state: history.state}));""",
            f"/@{account['acct']}",
        )
        self.tab.wait_until(lambda: account["display_name"] in self.tab.driver.title, "the profile")

    def finish_post(self):
        """Submit the composer, and return the status that the server stored."""
        known_ids = {status["id"] for status in self.list_test_posts()}
        self.tab.click_element(f"{FORM} button[type=submit]")
        return self.tab.wait_until(
            lambda: next(
                (status for status in self.list_test_posts() if status["id"] not in known_ids), None
            ),
            "the post",
        )


class TestMastodon(EndToEndTests):
    server_class = Mastodon

    def test_account_is_collected_exactly_and_both_suggestions_are_applied(self, tab, server):
        """Replaces the shared test, since a list is never an audience."""
        following = server.get_accounts("following")
        group, name, friend = next(
            (id_, name, member)
            for id_, (name, members) in server.get_groups().items()
            for member in sorted(members)
            if "@" not in following[member]["acct"] and not following[member].get("moved")
        )
        members = server.get_groups()[group][1]
        server.set_following(following[friend], False)
        tab.switch_on(server.url)
        server.read_friends()
        assert get_stored_groups(server) == server.get_groups()

        server.open_path(f"@{following[friend]['acct']}")
        wait_for_page_scan(tab)
        server.click_follow()
        wait_for_suggestion(tab, name)
        click_popup_button(tab, "#apply")
        wait_for_text(tab, "Saved on the site")
        assert server.get_groups()[group][1] == members
        tab.wait_until(lambda: get_stored_groups(server) == server.get_groups(), "the new member")
        assert get_page_state(tab, server.url)["changed"] == []

        server.start_post("Out again #sunday")
        server.attach_file("pick")
        wait_for_suggestion(tab, "Followers")
        click_popup_button(tab, "#apply")
        wait_for_text(tab, "Set on the page")
        status = server.finish_post()
        assert status["visibility"] == "private"
        assert not server.is_visible_signed_out(status["id"])
        photo = tab.wait_until(lambda: server.get_stored("photos").get(status["id"]), "the photo")
        assert (photo["access"], photo["tags"]) == ({"view": build_rule("friends")}, ["sunday"])
        assert get_page_state(tab, server.url)["changed"] == []

    @pytest.mark.parametrize("method", ["pick", "drop", "paste"])
    def test_attachment_is_analysed_and_learned(self, tab, server, method):
        tab.switch_on(server.url)
        server.start_post("Sunday")
        server.attach_file(method)
        wait_for_text(tab, "Followers")
        with tab.enter_popup():
            tab.find_element("#files img")
        apply_audience(tab, build_rule("friends"))
        wait_for_text(tab, "Set on the page")
        status = server.finish_post()
        assert status["visibility"] == "private"
        tab.wait_until(
            lambda: server.get_stored("photos").get(status["id"], {}).get("embedding"), "the image"
        )

    def test_every_visibility_is_set_and_read_back(self, tab, server):
        account = next(row for row in server.get_accounts("following").values() if "@" not in row["acct"])
        tab.switch_on(server.url)
        server.start_post(f"@{account['acct']} hello")
        server.attach_file("pick")
        wait_for_text(tab, "Followers")
        person = f"person:{server.get_address(account)}"
        for rule in (build_rule("friends", person), build_rule("public"), build_rule(person)):
            apply_audience(tab, rule)
            wait_for_text(tab, "Set on the page")
        status = server.finish_post()
        assert status["visibility"] == "direct"
        photo = tab.wait_until(lambda: server.get_stored("photos").get(status["id"]), "the photo")
        assert photo["access"] == {"view": build_rule(person)}

    def test_follower_does_not_fail_the_rest_of_a_batch(self, tab, server):
        following, followers = server.get_accounts("following"), server.get_accounts("followers")
        tab.switch_on(server.url)
        server.open_home()
        title, followed_ids = f"Batch {server.run_id}", sorted(following)[:2]
        join = [{"id": id_} for id_ in (min(set(followers) - set(following)), *followed_ids)]
        response = update_group_members(
            tab, server.url, {"id": f"named:{title}", "name": title, "draft": True}, join
        )
        assert response["reason"] == "notFollowedYet"
        assert (title, set(followed_ids)) in server.get_groups().values()

    def test_moved_friend_gets_their_list(self, tab, server):
        source = next(
            account for account in server.get_accounts("following").values() if account.get("moved")
        )
        (old_list,) = server.call_api(f"accounts/{source['id']}/lists")
        tab.switch_on(server.url)
        server.read_friends()
        try:
            for account in (source, source["moved"]):
                server.open_profile_in_place(account)
            server.click_follow()
            wait_for_text(tab, "you planned this")
            wait_for_suggestion(tab, old_list["title"])
            click_popup_button(tab, "#apply")
            wait_for_text(tab, "Saved on the site")
            assert server.get_address(source["moved"]) in server.get_groups()[old_list["id"]][1]
        finally:
            server.set_following(source["moved"], False)

    def test_view_as_and_audit_agree_with_the_server(self, tab, server):
        tokens = load_friend_tokens("MASTODON")
        # GoToSocial, unlike Mastodon, hides an unlisted post from a stranger who is not signed in.
        tokens[None] = tokens.pop("stranger")
        photos = server.get_truth()["photos"]
        photos_by_viewer = {
            viewer: {photo for photo in photos if server.is_visible(photo, token)}
            for viewer, token in tokens.items()
        }
        assert len(set(map(frozenset, photos_by_viewer.values()))) > 2
        tab.switch_on(server.url)
        server.open_home()
        assert run_sync(tab, server.account)["state"] == "finished"
        assert_view_as_equals(tab.daemon, server.account, photos_by_viewer)
        friend = max(photos_by_viewer, key=lambda viewer: len(photos_by_viewer[viewer]))
        assert_audit_finds_exposure(tab.daemon, server.account, friend, photos_by_viewer[friend])
