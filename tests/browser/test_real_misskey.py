"""End-to-end tests on a real Misskey.

It needs WHOSEES_MISSKEY_URL, WHOSEES_MISSKEY_USER and WHOSEES_MISSKEY_PASSWORD.
Use a throwaway account with no photos and about a dozen mutual follows, in three lists whose members follow
each other and share a location. The tests unfollow one local friend and follow them again, and delete the
notes, files and lists that they make. The server allows 30 additions to lists an hour.
A run makes about 18.
WHOSEES_MISSKEY_TOKENS names a JSON file with an API token for each friend, by address.
The `test_sync` tests also run on an account that has photos, of any size.
"""

import json
import time
from functools import cached_property
from urllib.request import Request, urlopen

import pytest

from tests.browser.file_picks import drop_files, pick_files
from tests.browser.real import EndToEndTests, RealServer, get_marks, get_stored_groups
from tests.browser.sites.steps import apply_audience, get_page_state
from tests.browser.steps import wait_for_text
from tests.browser.sync_steps import run_sync
from tests.browser.view_as_steps import assert_audit_finds_exposure, assert_view_as_equals, load_friend_tokens

pytestmark = get_marks("MISSKEY")

TEXT_AREA = "[data-testid=post-form-text]"
DRAFT_TEXT = "Out with everyone"
# The server allows one deletion a second, and counts a refused one too.
DELETION_INTERVAL_SECONDS = 1.2


class Misskey(RealServer):
    site = "MISSKEY"

    def send_json(self, endpoint, **parameters):
        body, headers = json.dumps(parameters).encode(), {"Content-Type": "application/json"}
        with urlopen(Request(f"{self.url}/api/{endpoint}", body, headers)) as response:
            return json.loads(response.read() or "null")

    @cached_property
    def session(self):
        return self.send_json("signin-flow", username=self.user, password=self.password)

    def call_api(self, endpoint, **parameters):
        return self.send_json(endpoint, i=self.session["i"], **parameters)

    def list_rows(self, endpoint, **parameters):
        rows, parameters = [], {"userId": self.session["id"], "limit": 100, **parameters}
        while page := self.call_api(endpoint, **parameters):
            rows += page
            parameters["untilId"] = page[-1]["id"]
        return rows

    def get_address(self, user):
        return f"{user['username']}@{user['host'] or self.host}".lower()

    def get_users(self):
        users = [row["followee"] for row in self.list_rows("users/following")]
        users += [row["follower"] for row in self.list_rows("users/followers")]
        for row in self.call_api("users/lists/list"):
            users += self.call_api("users/show", userIds=row["userIds"])
        return {self.get_address(user): user for user in users}

    def get_friends(self):
        return {address: user["name"] for address, user in self.get_users().items()}

    def get_groups(self):
        addresses = {user["id"]: address for address, user in self.get_users().items()}
        return {
            row["id"]: (row["name"], {addresses[id_] for id_ in row["userIds"]})
            for row in sorted(self.call_api("users/lists/list"), key=lambda row: row["id"])
        }

    def get_photos(self):
        return {note["id"]: note for note in self.list_rows("users/notes", withReplies=True) if note["files"]}

    def get_allowed_subjects(self, note, lists):
        if note["visibility"] in ("public", "home"):
            return ["public"]
        if note["visibility"] == "followers":
            return ["friends", *(f"person:id:{id_}" for id_ in note.get("mentions", ()))]
        recipients = set(note["visibleUserIds"])
        groups = [f"group:{row['id']}" for row in lists if recipients and set(row["userIds"]) == recipients]
        return groups or [f"person:id:{id_}" for id_ in recipients]

    def get_audience(self, photo):
        return self.get_allowed_subjects(self.get_photos()[photo], self.call_api("users/lists/list"))

    def get_truth(self):
        lists = self.call_api("users/lists/list")
        return {
            "friends": list(self.get_users()),
            "groups": {id_: list(members) for id_, (_, members) in self.get_groups().items()},
            "photos": {
                id_: {"view": {"allow": self.get_allowed_subjects(note, lists), "deny": []}}
                for id_, note in self.get_photos().items()
            },
        }

    def is_visible_signed_out(self, photo):
        return self.is_visible(photo, None)

    def is_visible(self, photo, token):
        return bool(self.send_json("notes/show", noteId=photo, i=token)["files"])

    def sign_in(self):
        self.previous_photos = set(self.get_photos())
        self.previous_files = {file["id"] for file in self.call_api("drive/files", limit=100)}
        # The setup wizard would cover the page.
        self.call_api("i/registry/set", scope=["client", "base"], key="accountSetupWizard", value=-1)
        self.open_path("robots.txt")
        account = {**self.call_api("i"), "token": self.session["i"]}
        self.tab.run_script("localStorage.clear(); localStorage.account = arguments[0]", json.dumps(account))
        self.open_path("")
        self.tab.find_element("[data-testid=open-post-form]")
        # Blur is slow without a GPU.
        self.tab.run_script(
            """const profile = JSON.parse(localStorage.preferences);
            for (const key of ["useBlurEffect", "useBlurEffectForModal"])
              profile.preferences[key][0][1] = false;
            localStorage.preferences = JSON.stringify(profile)"""
        )

    def delete_test_data(self):
        for photo in set(self.get_photos()) - self.previous_photos:
            time.sleep(DELETION_INTERVAL_SECONDS)
            self.call_api("notes/delete", noteId=photo)
        for file in self.call_api("drive/files", limit=100):
            if file["id"] not in self.previous_files:
                self.call_api("drive/files/delete", fileId=file["id"])
        for row in self.call_api("users/lists/list"):
            if self.run_id in row["name"]:
                self.call_api("users/lists/delete", listId=row["id"])

    def create_note(self, **fields):
        self.post_form("api/drive/files/create", {"i": self.session["i"], "force": "true"}, "file")
        (file,) = self.call_api("drive/files", limit=1)
        return self.call_api("notes/create", fileIds=[file["id"]], **fields)["createdNote"]["id"]

    def upload_photo(self, tags, group, friend):
        audience = {}
        if group:
            recipients = self.call_api("users/lists/show", listId=group)["userIds"]
            audience = {"visibility": "specified", "visibleUserIds": recipients}
        return self.create_note(text=" ".join(f"#{tag}" for tag in tags), **audience)

    def remove_friend(self, friend, group):
        # A note is learned as a list if it is read while the list has exactly its recipients.
        self.tab.switch_on(self.url)
        self.read_friends()
        self.open_path(f"@{self.user}/files")
        self.tab.wait_until(lambda: set(self.get_stored("photos")) == set(self.get_photos()), "the photos")
        self.removed_friend = self.get_users()[friend]
        self.call_api("users/lists/pull", listId=group, userId=self.removed_friend["id"])
        self.call_api("following/delete", userId=self.removed_friend["id"])

    def read_friends(self):
        friends, groups = self.get_friends(), self.get_groups()
        self.open_path(f"@{self.user}/followers")
        self.tab.wait_until(lambda: set(self.get_stored("friends")) == set(friends), "the friends")
        self.open_path("my/lists")
        self.tab.wait_until(lambda: get_stored_groups(self) == groups, "the lists")

    def read_photo(self, photo):
        self.tab.wait_until(lambda: photo in self.get_stored("photos"), "a photo from the Files page")

    def add_friend(self, friend):
        self.open_path(f"@{self.removed_friend['username']}")
        self.tab.click_element(".actions button:has(.ti-plus)")
        self.tab.click_element("[data-testid=modal-dialog-ok]")
        return friend

    def start_photo(self, tags, is_dropped=False):
        self.photos_before_post = set(self.get_photos())
        self.open_path("")
        self.tab.click_element("[data-testid=open-post-form]")
        self.tab.find_element(TEXT_AREA).send_keys(f"{DRAFT_TEXT} {' '.join(f'#{tag}' for tag in tags)} ")
        if is_dropped:
            drop_files(self.tab, f"document.querySelector('{TEXT_AREA}')", self.image_path)
            return
        self.tab.click_element("footer button:has(.ti-photo-plus)")
        pick_files(self.tab, "window.__misskey_input_ref__", self.image_path)

    def finish_photo(self):
        wait_for_text(self.tab, "on the page")
        self.tab.click_element("[data-testid=post-form-submit]:enabled")
        (photo,) = self.tab.wait_until(lambda: set(self.get_photos()) - self.photos_before_post, "the note")
        assert self.get_photos()[photo]["text"].startswith(DRAFT_TEXT)
        self.tab.wait_until(lambda: self.get_stored("photos").get(photo, {}).get("embedding"), "the image")
        return photo


class MisskeyWithPhotos(Misskey):
    def sign_in(self):
        super().sign_in()
        for group in () if self.previous_photos else (None, *self.get_groups()):
            self.upload_photo(["lake"], group, None)


class TestMisskey(EndToEndTests):
    server_class = Misskey

    @pytest.fixture(autouse=True)
    def _select_server_class(self, request):
        if request.node.name.startswith("test_sync"):
            self.server_class = MisskeyWithPhotos

    def test_each_audience_replaces_the_previous_one(self, tab, server):
        tab.switch_on(server.url)
        server.read_friends()
        first_id, second_id, *_ = server.get_groups()
        server.start_photo(["lake"], is_dropped=True)
        for allow in ([f"group:{first_id}"], ["friends"], [f"group:{second_id}"]):
            apply_audience(tab, {"allow": allow, "deny": []})
            wait_for_text(tab, "on the page")
        photo = server.finish_photo()
        assert server.get_audience(photo) == [f"group:{second_id}"]
        assert get_page_state(tab, server.url)["changed"] == []

    def test_view_as_and_audit_agree_with_the_server_after_list_changes(self, tab, server):
        users, tokens = server.get_users(), load_friend_tokens("MISSKEY")
        (list_id, (_, members)), (_, (_, other_members)), *_ = server.get_groups().items()
        former_member, new_member = max(members), max(other_members)
        deleted_list_id = server.call_api("users/lists/create", name=server.run_id)["id"]
        for address in (min(members), min(other_members)):
            server.call_api("users/lists/push", listId=deleted_list_id, userId=users[address]["id"])
        list_photo = server.upload_photo(["kids"], list_id, None)
        for group in (None, deleted_list_id):
            server.upload_photo(["lake"], group, None)
        for visibility in ("home", "followers", "specified"):
            server.create_note(text=f"With @{users[new_member]['username']}", visibility=visibility)
        tab.switch_on(server.url)
        server.open_home()
        assert run_sync(tab, server.account)["state"] == "finished"

        def replace_member(removed, added):
            server.call_api("users/lists/pull", listId=list_id, userId=users[removed]["id"])
            server.call_api("users/lists/push", listId=list_id, userId=users[added]["id"])

        replace_member(former_member, new_member)
        try:
            server.call_api("users/lists/delete", listId=deleted_list_id)
            assert run_sync(tab, server.account)["state"] == "finished"
            assert get_stored_groups(server)[list_id][1] == members - {former_member} | {new_member}
            photos = server.get_photos()
            photos_by_viewer = {
                viewer: {photo for photo in photos if server.is_visible(photo, viewer and tokens[viewer])}
                for viewer in (None, *users)
            }
        finally:
            replace_member(new_member, former_member)
        assert {viewer for viewer, ids in photos_by_viewer.items() if list_photo in ids} == members
        assert server.get_stored("photos")[list_photo]["access"]["view"]["allow"] == [f"group:{list_id}"]
        assert_view_as_equals(tab.daemon, server.account, photos_by_viewer)
        for friend in (former_member, new_member):
            assert_audit_finds_exposure(tab.daemon, server.account, friend, photos_by_viewer[friend])
