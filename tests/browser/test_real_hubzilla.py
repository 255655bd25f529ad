"""End-to-end tests on a real Hubzilla.

It needs WHOSEES_HUBZILLA_URL, WHOSEES_HUBZILLA_USER (the e-mail address) and WHOSEES_HUBZILLA_PASSWORD.
Use a throwaway account with no photos and about a dozen friends on the same hub, in three groups whose
members know each other, and one ActivityPub contact. The friends must be listed in the directory, show their
connections to everyone, and accept new ones automatically. The tests remove one friend and add them again,
and delete the photos and groups that they make. The sync test also runs on an account of any size.
"""

import html
import re

from tests.browser.real import EndToEndTests, RealServer, get_marks
from tests.browser.sites.hubzilla import to_access
from tests.browser.sites.steps import get_page_state
from tests.browser.steps import FILE_INPUT, click_popup_button, wait_for_suggestion, wait_for_text

pytestmark = get_marks("HUBZILLA")


class Hubzilla(RealServer):
    site = "HUBZILLA"
    supports_person_tags = True

    def call_api(self, path):
        return self.request_json(f"api/z/1.0/{path}")

    def get_connections(self):
        rows = self.call_api("abook")
        return {
            row["xchan_hash"]: row for row in rows if not int(row["abook_pending"]) + int(row["abook_self"])
        }

    def get_friends(self):
        return {id_: html.unescape(row["xchan_name"]) for id_, row in self.get_connections().items()}

    def get_groups(self):
        def get_members(group):
            rows = self.call_api(f"group_members?group_id={group['id']}") or []
            return {row["xchan_hash"] for row in rows if not int(row["abook_self"])}

        return {
            group["hash"]: (group["gname"], get_members(group))
            for group in self.call_api("group")
            if not int(group["deleted"])
        }

    def get_photos(self):
        files = self.call_api("files")["results"]
        return {file["hash"]: file for file in files if int(file["is_photo"])}

    def get_truth(self):
        if not self.get_photos():
            for group in (None, *self.get_manual_groups()):
                self.upload_photo(["sunset"], group, min(self.get_friends()))
        own_hash = self.call_api("verify")["channel_hash"]
        columns = ("allow_gid", "allow_cid", "deny_gid", "deny_cid")
        return {
            "friends": list(self.get_friends()),
            "groups": {id_: members for id_, (_, members) in self.get_groups().items()},
            "photos": {
                id_: to_access({name: re.findall("<(.+?)>", file[name]) for name in columns}, own_hash)
                for id_, file in self.get_photos().items()
            },
        }

    def get_audience(self, photo):
        saved = self.get_photos()[photo]
        assert saved["allow_cid"] == saved["deny_gid"] == saved["deny_cid"] == ""
        return [f"group:{id_}" for id_ in re.findall("<(.+?)>", saved["allow_gid"])]

    def is_visible_signed_out(self, photo):
        return self.fetch_signed_out(f"photo/{photo}-0").startswith(b"\xff\xd8")

    def sign_in(self):
        self.nick = self.call_api("verify")["channel_address"]
        self.account = f"{self.host}/{self.nick}"
        self.initial_photos = set(self.get_photos())
        self.open_path("login")
        fields = {"main_login_username": self.user, "main_login_password": self.password}
        self.post_form("login", {"auth-params": "login", **fields})
        # A channel's first page sets up its apps.
        self.open_path("connections")
        self.open_path("group")
        if app := self.tab.run_script("return document.querySelector('main [name=papp]')?.value"):
            self.post_form("appman", {"papp": app, "install": "install"})
            self.open_path("group")
        self.tab.find_element("#id_groupname")

    def delete_test_data(self):
        self.open_path("connections")
        for photo in set(self.get_photos()) - self.initial_photos:
            self.post_form(f"photos/{self.nick}/{photo}", {"delete": "Delete Photo"})
        for group in self.call_api("group"):
            if self.run_id in group["gname"]:
                self.open_path(f"group/{group['id']}")
                self.tab.open_url(self.tab.find_element("a[href*='group/drop/']").get_attribute("href"))

    def upload_photo(self, tags, group, friend):
        before = set(self.get_photos())
        fields = {"newalbum": self.run_id, "body": "".join(f"#{tag} " for tag in tags)}
        if group:
            fields["group_allow[]"] = group
            fields["body"] += f"@{{{self.get_connections()[friend]['xchan_addr']}}} "
        self.post_form(f"photos/{self.nick}", fields, "files")
        (photo,) = set(self.get_photos()) - before
        return photo

    def remove_friend(self, friend, group):
        self.removed_friend = self.get_connections()[friend]
        self.tab.run_script(
            "return fetch(arguments[0]).then(() => null)",
            f"/contactedit/{self.removed_friend['abook_id']}/drop",
        )

    def read_friends(self):
        self.open_path(f"photos/{self.nick}")
        self.tab.wait_until(lambda: self.get_stored("groups"), "the groups")
        for id_, row in self.get_connections().items():
            if not row["xchan_url"].startswith(self.url):
                continue
            self.tab.open_url(row["xchan_url"])
            self.tab.wait_until(lambda id_=id_: "mutuals" in self.get_stored("friends")[id_], "a profile")

    def read_photo(self, photo):
        self.open_path(f"photos/{self.nick}/image/{photo}")
        self.tab.wait_until(lambda: photo in self.get_stored("photos"), "a photo")

    def open_home(self):
        self.open_path("connections")

    def add_friend(self, friend):
        self.tab.open_url(self.removed_friend["xchan_url"])
        get_page_state(self.tab, self.url)
        # This is where their page's Connect button leads. It is missing while they still list us.
        self.open_path(f"follow?f=&url={self.removed_friend['xchan_addr']}")
        return friend

    def start_photo(self, tags):
        tab, self.previous_photos = self.tab, set(self.get_photos())
        self.open_path(f"photos/{self.nick}")
        tab.click_element("button[onclick*=photo-upload-form]")
        tab.find_element("#photos-upload-album").clear()
        tab.find_element("#photos-upload-album").send_keys(self.run_id)
        tab.find_element("#id_body").send_keys("".join(f"#{tag} " for tag in tags))
        wait_for_suggestion(tab, next(iter(self.get_manual_groups().values()))[0])
        tab.find_element(FILE_INPUT).send_keys(self.image_path)
        wait_for_text(tab, "Not uploaded yet")
        assert set(self.get_photos()) == self.previous_photos

    def finish_photo(self):
        (photo,) = self.tab.wait_until(lambda: set(self.get_photos()) - self.previous_photos, "the upload")
        return photo


class TestHubzilla(EndToEndTests):
    server_class = Hubzilla

    def test_composer_files_app_and_comment_get_the_suggestion_and_are_learned(self, tab, server):
        group, (name, _) = next(iter(server.get_manual_groups().items()))
        (remote,) = (id_ for id_ in server.get_friends() if "://" in id_)
        access = {"view": {"allow": [f"group:{group}"], "deny": [f"person:{remote}"]}}
        history = [{"id": f"old {number}", "tags": ["kids"], "access": access} for number in range(8)]
        tab.switch_on(server.url)
        server.open_path(f"channel/{server.nick}")
        tab.wait_until(lambda: remote in server.get_stored("friends"), "the remote contact")
        tab.daemon.observe(server.account, photos=history, friends=[{"id": remote, "excluded": True}])

        def wait_for_learned_photo():
            photo = server.finish_photo()
            server.previous_photos.add(photo)
            tab.wait_until(lambda: server.get_stored("photos").get(photo, {}).get("embedding"), "its image")
            return photo, server.get_stored("photos")[photo]

        server.previous_photos = set(server.get_photos())
        tab.click_element("#profile-jot-text")
        tab.find_element("#profile-jot-text").send_keys("Mia in the bath #kids ")
        tab.find_element("#invisible-wall-file-upload").send_keys(server.image_path)
        wait_for_suggestion(tab, name)
        click_popup_button(tab, "#apply")
        wait_for_text(tab, "✓", "#status")
        tab.click_element("#dbtn-submit")
        photo, stored = wait_for_learned_photo()
        assert server.get_truth()["photos"][photo] == stored["access"] == access
        assert (stored["text"], stored["tags"]) == ("Mia in the bath #kids", ["kids"])
        assert not server.is_visible_signed_out(photo)

        tab.click_element(".comment-edit-text")
        tab.find_element(".comment-edit-text").send_keys("One more #kids ")
        # What the attach button does before it opens the file dialog. Only a channel that posts in public
        # by default has that button.
        tab.run_script("window.activeCommentID = document.querySelector('.comment-edit-form').parent.value")
        tab.find_element("#invisible-comment-upload").send_keys(server.image_path)
        wait_for_text(tab, "gets the audience of the post")
        tab.click_element("[id^=comment-edit-submit-][type=submit]")
        photo, stored = wait_for_learned_photo()
        assert stored["tags"] == ["kids"]
        assert server.get_truth()["photos"][photo] == access

        server.open_path(f"cloud/{server.nick}")
        tab.click_element("#files-upload-btn")
        wait_for_text(tab, "Apply")
        tab.find_element("#invisible-cloud-file-upload").send_keys(server.image_path)
        wait_for_text(tab, "Not uploaded yet")
        click_popup_button(tab, "#apply")
        photo, stored = wait_for_learned_photo()
        assert server.get_truth()["photos"][photo] == stored["access"]
        assert f"person:{remote}" in stored["access"]["view"]["deny"] or not stored["access"]["view"]["allow"]
        assert get_page_state(tab, server.url)["changed"] == []
