"""End-to-end tests on a real Friendica.

It needs WHOSEES_FRIENDICA_URL, WHOSEES_FRIENDICA_USER (the nickname) and WHOSEES_FRIENDICA_PASSWORD.
Use a throwaway account with the frio theme and about a dozen mutual friends on the same server, in three
circles whose members share a town and have a "School" field, and with some photos. The tests take one friend
out of their circle and follow them again, and delete the photos, posts and circles that they make.
"""

import re
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from PIL import Image
from selenium.webdriver import ActionChains

from tests.browser.file_picks import dispatch_image_paste, drop_files, pick_files
from tests.browser.real import EndToEndTests, RealServer, get_marks
from tests.browser.sites.friendica import build_access
from tests.browser.sites.steps import apply_audience, get_page_state
from tests.browser.steps import click_popup_button, wait_for_suggestion, wait_for_text
from tests.browser.sync_steps import run_sync
from tests.browser.test_friendica import update_photo_audience

pytestmark = get_marks("FRIENDICA")


def parse_lists(photo):
    return [re.findall("<(.+?)>", photo[key]) for key in ("allow_gid", "allow_cid", "deny_gid", "deny_cid")]


class Friendica(RealServer):
    site = "FRIENDICA"

    def call_api(self, path, **fields):
        return self.request_json(f"api/friendica/{path}.json", **fields)

    def get_address(self, user):
        return f"{user['screen_name']}@{urlsplit(user['url']).netloc}".lower()

    def get_people(self):
        return {
            self.get_address(user): user for circle in self.call_api("circle_show") for user in circle["user"]
        }

    def get_friends(self):
        return {id_: user["name"] for id_, user in self.get_people().items()}

    def get_groups(self):
        circles = self.call_api("circle_show")
        return {
            str(circle["gid"]): (circle["name"], set(map(self.get_address, circle["user"])))
            for circle in circles
        }

    def get_photos(self):
        return {photo["id"]: photo for photo in self.call_api("photos/list") if not photo["profile"]}

    def get_access_lists(self, photo):
        """The server adds the owner to the people allowed."""
        return parse_lists(self.get_photos()[photo])

    def get_truth(self):
        followers, following = (
            {self.get_address(user): user for user in self.list_users(kind)}
            for kind in ("followers", "friends")
        )
        owner_number = str(self.request_json("api/account/verify_credentials.json")["pid"])
        groups = {id_: members for id_, (_, members) in self.get_groups().items()}
        return {
            "friends": list(followers | following),
            "groups": groups | {"&": followers.keys() & following.keys()},
            "photos": {
                id_: build_access(parse_lists(row), owner_number) for id_, row in self.get_photos().items()
            },
        }

    def list_users(self, kind, nickname=None):
        query = f"&screen_name={nickname}" if nickname else ""
        return self.request_json(f"api/{kind}/list.json?count=200{query}")["users"]

    def get_audience(self, photo):
        circles, (_owner,), *denied = self.get_access_lists(photo)
        assert denied == [[], []]
        return [f"group:{id_}" for id_ in circles]

    def is_visible_signed_out(self, photo):
        return b'id="photo-photo"' in self.fetch_signed_out(f"photos/{self.user}/image/{photo}")

    def sign_in(self):
        self.initial_photo_ids, self.initial_post_ids = set(self.get_photos()), self.get_post_ids()
        self.open_path("login")
        self.post_form("login", {"auth-params": "login", "username": self.user, "password": self.password})

    def get_post_ids(self):
        return {post["id"] for post in self.request_json("api/statuses/user_timeline.json?exclude_replies=1")}

    def delete_test_data(self):
        for post in self.get_post_ids() - self.initial_post_ids:
            self.request_json("api/statuses/destroy.json", id=post)
        for photo in self.get_photos().keys() - self.initial_photo_ids:
            self.call_api("photo/delete", photo_id=photo)
        for id_, (name, _) in self.get_groups().items():
            if self.run_id in name:
                self.call_api("circle_delete", gid=id_, name=name)

    def upload_photo(self, tags, group, friend):
        before = set(self.get_photos())
        lists = {"circle_allow": group or "", "contact_allow": "", "circle_deny": "", "contact_deny": ""}
        audience = {"visibility": "custom" if group else "public", **lists}
        self.post_form(
            f"profile/{self.user}/photos", {"album": self.run_id, "not_visible": 1, **audience}, "userfile"
        )
        (photo,) = set(self.get_photos()) - before
        fields = {
            "albname": self.run_id,
            "origaname": self.run_id,
            "desc": " ".join(f"#{tag}" for tag in tags),
        }
        self.post_form(f"photos/{self.user}/image/{photo}/edit", fields | audience)
        return photo

    def remove_friend(self, friend, group):
        number = self.get_people()[friend]["cid"]
        self.post_form(f"circle/{group}/remove/{number}", {}, headers={"X-Requested-With": "XMLHttpRequest"})

    def read_friends(self):
        self.open_path("contact")
        self.tab.wait_until(lambda: self.get_stored("friends"), "the contacts")
        for id_ in self.get_groups():
            self.open_path(f"circle/{id_}")
            self.tab.wait_until(
                lambda id_=id_: self.get_stored("groups").get(id_, {}).get("complete"), "a circle"
            )

    def read_photo(self, photo):
        self.open_path(f"photos/{self.user}/image/{photo}/edit")
        self.tab.wait_until(lambda: photo in self.get_stored("photos"), "a photo")

    def add_friend(self, friend):
        # This is where the Follow button on their profile leads.
        self.open_path(f"contact/follow?auto=1&url={self.url}/profile/{friend.partition('@')[0]}")
        return friend

    def upload_through_form(self, audience):
        tab, before = self.tab, set(self.get_photos())
        self.open_path(f"photos/{self.user}/upload")
        tab.find_element("[name=album]").send_keys(self.run_id)
        tab.find_element("[name=userfile]").send_keys(self.image_path)
        # The suggestion for the file replaces the one for the empty form.
        wait_for_text(tab, Path(self.image_path).name)
        apply_audience(tab, audience)
        wait_for_text(tab, "Set on the page")
        tab.click_element("#photos-upload-submit")
        (photo,) = tab.wait_until(lambda: set(self.get_photos()) - before, "the upload")
        assert tab.wait_until(lambda: self.get_stored("photos").get(photo))["access"]["view"] == audience
        return photo

    def start_photo(self, tags):
        """The upload form has no caption. That comes on the edit page."""
        self.photo = self.upload_through_form({"allow": ["friends"], "deny": []})
        self.open_path(f"photos/{self.user}/image/{self.photo}/edit")
        self.tab.find_element("#id_desc").send_keys(" ".join(f"#{tag}" for tag in tags))

    def finish_photo(self):
        wait_for_text(self.tab, "Set on the page")
        assert self.get_audience(self.photo) == ["group:~"]
        self.tab.click_element("#photo-edit-submit-button")
        self.tab.wait_until(lambda: self.get_audience(self.photo) != ["group:~"], "the new audience")
        return self.photo

    def add_file(self, method, drop_zone):
        """Give the image to the composer's `drop_zone`, and wait until its text embeds the upload."""
        target = f"document.querySelector('{drop_zone}')"
        if method == "pick":
            pick_files(self.tab, f"{target}.dropzone.hiddenFileInput", self.image_path)
        elif method == "drop":
            drop_files(self.tab, target, self.image_path)
        else:
            png_path = Path(self.image_path).with_suffix(".png")
            Image.open(self.image_path).save(png_path)
            dispatch_image_paste(self.tab, f"{target}.querySelector('textarea')", png_path)
        return self.wait_for_embedded_photo(f"{drop_zone} textarea")

    def wait_for_embedded_photo(self, text_area):
        return self.tab.wait_until(
            lambda: re.search(r"/photo/(\w+)-", self.tab.find_element(text_area).get_property("value")),
            "the upload",
        )[1]

    def open_post_dialog(self):
        self.open_path(f"profile/{self.user}")
        self.tab.click_element("#jotOpen")
        self.tab.wait_until(lambda: self.tab.find_element("#profile-jot-text").is_displayed(), "the dialog")


class TestFriendica(EndToEndTests):
    server_class = Friendica

    def test_upload_form_accepts_each_audience_type(self, tab, server):
        tab.switch_on(server.url)
        server.read_friends()
        circle, (_, members) = next(iter(server.get_manual_groups().items()))
        friend = min(members)
        number = str(server.get_people()[friend]["cid"])
        for allow, deny, saved in [
            ([f"group:{circle}"], [], [[circle], [], [], []]),
            (["friends"], [f"person:{friend}"], [["~"], [], [], [number]]),
            ([f"person:{friend}"], [], [[], [number], [], []]),
            ([], [], [[], [], [], []]),
        ]:
            photo = server.upload_through_form({"allow": allow, "deny": deny})
            circles, (*people, _owner), *denied = server.get_access_lists(photo)
            assert [circles, people, *denied] == saved
            assert not server.is_visible_signed_out(photo)

    @pytest.mark.parametrize(
        ("composer", "method"),
        [("dialog", "pick"), ("dialog", "browser"), ("dialog", "drop"), ("page", "paste")],
    )
    def test_post_gets_the_suggested_audience_and_is_learned(self, tab, server, composer, method):
        tab.switch_on(server.url)
        circle, (name, members) = next(iter(server.get_manual_groups().items()))
        access = {"view": {"allow": [f"group:{circle}"], "deny": []}}
        history = [{"id": f"p-{index}", "text": "Mia in the bath", "access": access} for index in range(4)]
        groups = [{"id": circle, "name": name, "members": list(members)}]
        tab.daemon.observe(server.account, groups=groups, photos=history)

        if composer == "dialog":
            server.open_post_dialog()
            drop_zone, submit = "#jot-text-wrap", "#profile-jot-submit"
        else:
            server.open_path("compose")
            drop_zone, submit = "#dropzone-0", "#comment-edit-submit-0"
        tab.find_element(f"{drop_zone} textarea").send_keys("Mia in the bath #kids ")
        if method == "browser":
            tab.click_element("#jot-browser-link")
            # The button creates its input when the pointer enters it.
            ActionChains(tab.driver).move_to_element(tab.find_element("#upload-photo")).perform()
            pick_files(tab, "document.querySelector('input[name=userfile]')", server.image_path)
            (photo,) = tab.wait_until(lambda: server.get_photos().keys() - server.initial_photo_ids)
            # The gallery positions the image absolutely, which leaves its link without a size.
            tab.click_element(f".photo-album-photo-link[data-link$='{photo}'] img")
        else:
            photo = server.add_file(method, drop_zone)
        wait_for_suggestion(tab, name)
        click_popup_button(tab, "#apply")
        wait_for_text(tab, "Set on the page")
        tab.click_element(submit)

        stored = tab.wait_until(lambda: server.get_stored("photos").get(photo), "the photo")
        assert (stored["text"], stored["tags"], stored["access"]) == (
            "Mia in the bath #kids",
            ["kids"],
            access,
        )
        assert server.get_audience(photo) == [f"group:{circle}"]
        assert not server.is_visible_signed_out(photo)
        tab.wait_until(lambda: server.get_stored("photos")[photo].get("embedding"), "the image")
        assert get_page_state(tab, server.url)["changed"] == []

    def test_photo_in_a_comment_gets_advice_and_is_learned(self, tab, server):
        server.request_json("api/statuses/update.json", status=server.run_id)
        tab.switch_on(server.url)
        server.open_path(f"profile/{server.user}")
        form = tab.find_element("form.comment-edit-form")
        number = form.get_attribute("data-item-id")
        tab.click_element(f"#comment-{number}")
        tab.find_element(f"#comment-edit-text-{number}").send_keys("The view ")
        photo = server.add_file("drop", f"#dropzone-{number}")
        wait_for_text(tab, "gets the audience of the post")
        tab.click_element(f"#comment-edit-submit-{number}")
        stored = tab.wait_until(lambda: server.get_stored("photos").get(photo), "the photo")
        assert (stored["text"], stored["access"]["view"]["allow"]) == ("The view", ["public"])
        assert server.is_visible_signed_out(photo)

    def test_audience_change_keeps_the_other_fields_and_can_be_undone(self, tab, server):
        circle, (_, members) = next(iter(server.get_manual_groups().items()))
        friend = min(members)
        number = str(server.get_people()[friend]["cid"])
        photo = server.upload_photo([], None, None)
        tab.switch_on(server.url)
        for audience in [
            {"visibility": "public"},
            {"visibility": "custom", "circle_allow": "~,999999", "contact_allow": number},
            {"contact_deny": number},
        ]:
            fields = {"albname": server.run_id, "desc": 'Tea & "cake" <3\\', **audience}
            server.open_home()
            server.post_form(f"photos/{server.user}/image/{photo}/edit", fields)
            row = server.get_photos()[photo] | {"edited": None}
            former_access = update_photo_audience(tab, server.url, photo)["access"]

            access = {"view": {"allow": [f"group:{circle}"], "deny": [f"person:{friend}"]}}
            assert update_photo_audience(tab, server.url, photo, access)["access"] == access
            circles, (_owner,), *denied = server.get_access_lists(photo)
            assert [circles, *denied] == [[circle], [], [number]]
            assert not server.is_visible_signed_out(photo)

            assert update_photo_audience(tab, server.url, photo, former_access)["access"] == former_access
            assert server.get_photos()[photo] | {"edited": None} == row

    def test_later_sync_notices_that_photo_became_public_or_restricted(self, tab, server):
        circle = next(iter(server.get_manual_groups()))
        photo = server.upload_photo([], circle, None)
        tab.switch_on(server.url)
        restricted = ({"visibility": "custom", "circle_allow": circle}, f"group:{circle}")
        for fields, subject in (restricted, ({"visibility": "public"}, "public"), restricted):
            server.open_home()
            server.post_form(f"photos/{server.user}/image/{photo}/edit", {"albname": server.run_id, **fields})
            assert run_sync(tab, server.account)["state"] == "finished"
            assert server.get_stored("photos")[photo]["access"]["view"]["allow"] == [subject]

    def test_sync_reports_deleted_circle_of_photo(self, tab, server):
        circle = next(iter(server.get_manual_groups()))
        server.upload_photo([], f"{circle},999999", None)
        tab.switch_on(server.url)
        server.open_home()
        assert run_sync(tab, server.account)["state"] == "finished"
        assert {id_ for id_, group in server.get_stored("groups").items() if group.get("gone")} == {"999999"}
        friend = min(server.get_friends())
        assert tab.daemon.poll_until_ready("/v1/view-as", server.account, friend=friend)["unsure"] == 0

    def test_sync_reads_profiles_mutual_friends_and_the_words_of_posts(self, tab, server):
        photo = server.upload_photo([], None, None)
        image = f"[img]{server.url}/photo/{photo}-0.jpg[/img]"
        server.request_json("api/statuses/update.json", status=f"At the lake #swim\n{image}")
        tab.switch_on(server.url)
        server.open_home()
        run = run_sync(tab, server.account)
        assert (run["state"], run["failedCount"]) == ("finished", 0)

        stored = tab.wait_until(lambda: (p := server.get_stored("photos")[photo]).get("image_digest") and p)
        assert (stored["text"], stored["tags"]) == ("At the lake #swim", ["swim"])
        assert stored["posted_at"]
        _, members = next(iter(server.get_manual_groups().values()))
        local_members = {member for member in members if member.endswith(server.host)}
        friend = server.get_stored("friends")[min(local_members)]
        nickname = friend["id"].partition("@")[0]
        users = [user for kind in ("followers", "friends") for user in server.list_users(kind, nickname)]
        mutuals = set(map(server.get_address, users)) & server.get_friends().keys()
        assert set(friend["mutuals"]) == mutuals >= local_members - {friend["id"]}
        assert friend["follower"]
        assert {"age", "relation", "School"} <= friend["attributes"].keys()
