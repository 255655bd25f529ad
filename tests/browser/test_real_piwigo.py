"""End-to-end tests on a real Piwigo.

It needs WHOSEES_PIWIGO_URL, WHOSEES_PIWIGO_USER and WHOSEES_PIWIGO_PASSWORD: the webmaster of an empty
gallery at its host's root. The tests make their own users, groups, albums and photos, and delete them.
WHOSEES_PIWIGO_FRIEND_COUNT and WHOSEES_PIWIGO_PHOTO_COUNT make the gallery larger.
"""

import base64
import hashlib
import json
import os
import uuid
from contextlib import ExitStack
from pathlib import Path
from urllib.error import HTTPError
from urllib.parse import urlencode
from urllib.request import HTTPCookieProcessor, build_opener

from selenium.webdriver.support.select import Select

from tests.browser.dashboard import load_dashboard, wait_for_dashboard_text
from tests.browser.dedicated_browser import assert_sync_resumes_after_restart
from tests.browser.real import EndToEndTests, RealServer, get_marks
from tests.browser.sites.site import build_rule
from tests.browser.sites.steps import apply_audience, update_photo_audience, use_extension_tab
from tests.browser.steps import wait_for_page_scan, wait_for_text
from tests.browser.sync_steps import assert_store_equals_truth, run_sync

pytestmark = get_marks("PIWIGO")


class Client:
    """A visitor with cookies of their own."""

    def __init__(self, server, username=None):
        self.url, self.opener, self.token = server.url, build_opener(HTTPCookieProcessor()), ""
        if username:
            self("session.login", username=username, password=server.password)
            self.token = self("session.getStatus")["pwg_token"]

    def __call__(self, method, **fields):
        body = urlencode({"pwg_token": self.token, **fields}).encode()
        with self.opener.open(f"{self.url}/ws.php?format=json&method=pwg.{method}", body) as response:
            payload = json.load(response)
        assert payload["stat"] == "ok", payload
        return payload["result"]

    def can_view(self, photo):
        try:
            return bool(self("images.getInfo", image_id=photo)["categories"])
        except HTTPError:
            return False


class Piwigo(RealServer):
    site = "PIWIGO"

    def get_users(self):
        rows = self.call_api("users.getList", username=f"%{self.run_id}", per_page=1000)["users"]
        return {str(row["id"]): row for row in rows}

    def get_friends(self):
        return {id_: row["username"] for id_, row in self.get_users().items()}

    def get_groups(self):
        users = self.get_users().items()
        return {
            str(group["id"]): (
                group["name"],
                {id_ for id_, row in users if int(group["id"]) in row["groups"]},
            )
            for group in self.call_api("groups.getList")["groups"]
        }

    def get_audience(self, photo):
        (album,) = self.call_api("images.getInfo", image_id=photo)["categories"]
        if (
            self.call_api("categories.getAdminList", cat_id=album["id"])["categories"][0]["status"]
            == "public"
        ):
            return ["public"]
        (saved_access,) = self.call_api("permissions.getList", cat_id=album["id"])["categories"]
        friends = self.get_friends()
        people = [f"person:{id_}" for id_ in saved_access["users"] if str(id_) in friends]
        return [*(f"group:{id_}" for id_ in saved_access["groups"]), *people]

    def get_truth(self):
        if not self.album_by_photo:
            photos = [self.upload_photo(["sunset"], group, None) for group in (None, *self.get_groups())]
            for index in range(len(photos), int(os.environ.get("WHOSEES_PIWIGO_PHOTO_COUNT", "8"))):
                self.create_photo(self.album_by_photo[photos[index % len(photos)]], ["sea"])
        return {
            "friends": [*self.get_friends()],
            "groups": {id_: members for id_, (_, members) in self.get_groups().items()},
            "photos": {id_: {"view": build_rule(*self.get_audience(id_))} for id_ in self.album_by_photo},
        }

    def open_home(self):
        self.open_admin_page("intro")
        wait_for_page_scan(self.tab)

    def is_visible_signed_out(self, photo):
        return Client(self).can_view(photo)

    def sign_in(self):
        self.call_api, self.albums, self.album_by_photo = Client(self, self.user), [], {}
        for name in ("Family", "Work", "Climbing"):
            (group,) = self.call_api("groups.add", name=f"{name}'s {self.run_id}")["groups"]
            for number in range(int(os.environ.get("WHOSEES_PIWIGO_FRIEND_COUNT", "12")) // 3):
                nick = f"{uuid.uuid4().hex[:6]}{number}{self.run_id}"
                fields = {"username": nick, "password": self.password, "email": f"{nick}@{name}.invalid"}
                (user,) = self.call_api("users.add", **fields)["users"]
                self.call_api("groups.addUser", group_id=group["id"], user_id=user["id"])
        self.open_path("identification.php")
        # The site's pages would go on offering an earlier test's users, since there are as many now.
        self.tab.run_script("localStorage.clear()")
        self.post_form("ws.php?method=pwg.session.login", {"username": self.user, "password": self.password})

    def delete_test_data(self):
        for id_ in reversed(self.albums):
            self.call_api("categories.delete", category_id=id_, photo_deletion_mode="force_delete")
        for id_ in self.get_users():
            self.call_api("users.delete", user_id=id_)
        for id_, (name, _) in self.get_groups().items():
            if self.run_id in name:
                self.call_api("groups.delete", group_id=id_)

    def create_album(self, name, **fields):
        self.albums.append(self.call_api("categories.add", name=name, **fields)["id"])
        return self.albums[-1]

    def create_photo(self, album, tags):
        api = self.call_api
        # Piwigo stores equal files once.
        data = Path(self.image_path).read_bytes() + uuid.uuid4().bytes
        digest = hashlib.md5(data).hexdigest()
        api("images.addChunk", data=base64.b64encode(data), original_sum=digest, position=0)
        id_ = str(
            api("images.add", original_sum=digest, original_filename="IMG.jpg", categories=album)["image_id"]
        )
        known = {tag["name"]: tag["id"] for tag in api("tags.getAdminList")["tags"]}
        ids = [str(known.get(tag) or api("tags.add", name=tag)["id"]) for tag in tags]
        api("images.setInfo", image_id=id_, tag_ids=",".join(ids))
        api("images.emptyLounge")
        self.album_by_photo[id_] = album
        return id_

    def upload_photo(self, tags, group, friend):
        album = self.create_album(" ".join(tags), status="private" if group else "public")
        if group:
            self.call_api("permissions.add", cat_id=album, group_id=group)
        return self.create_photo(album, tags)

    def remove_friend(self, friend, group):
        self.removed_friend = self.get_users()[friend]
        self.call_api("users.delete", user_id=friend)

    def open_admin_page(self, page):
        self.open_path(f"admin.php?page={page}")

    def get_stored_viewers(self, photo):
        return self.get_stored("photos").get(photo, {}).get("access", {}).get("view", {}).get("allow")

    def read_friends(self):
        for id_ in self.get_groups():
            self.open_admin_page("group_list")
            self.tab.wait_until(lambda id_=id_: id_ in self.get_stored("groups"), "the groups")
            # The button shows only under the pointer.
            self.tab.run_script(
                "document.querySelector(arguments[0]).click()", f"#group-{id_} #UserListTrigger"
            )
            self.tab.wait_until(lambda id_=id_: self.get_stored("groups")[id_].get("members"), "the members")

    def read_photo(self, photo):
        """A photo's page does not say who may open a private album. The album's page does."""
        self.open_admin_page("albums")
        wait_for_page_scan(self.tab)
        self.open_admin_page(f"photo-{photo}")
        self.tab.wait_until(lambda: photo in self.get_stored("photos"), "a photo")
        self.open_admin_page(f"album-{self.album_by_photo[photo]}-permissions")
        self.tab.wait_until(lambda: self.get_stored_viewers(photo), "its album's audience")

    def add_friend(self, friend):
        tab, before = self.tab, set(self.get_users())
        self.open_admin_page("user_list")
        tab.find_element(".user-container-username")
        tab.click_element(".add-user-button")
        tab.wait_until(tab.find_element(".AddUserLabelUsername input").is_displayed)
        tab.find_element(".AddUserLabelUsername input").send_keys(self.removed_friend["username"])
        tab.find_element(".AddUserLabelEmail input").send_keys(self.removed_friend["email"])
        tab.click_element(".AddUserSubmit")
        (added,) = tab.wait_until(lambda: set(self.get_users()) - before, "the new user")
        return added

    def scroll_down(self):
        """The driver would stop once a control is in the window, where the site's save bar covers it."""
        self.tab.run_script("scrollTo(0, document.documentElement.scrollHeight)")

    def save_form(self):
        self.tab.click_element(".savebar-footer [name=submit]")
        self.tab.find_element(".savebar-footer .info-message")

    def start_photo(self, tags):
        """The album is the audience, so a new one gets the suggestion."""
        self.open_admin_page(f"album-{self.create_album(' and '.join(reversed(tags)))}-permissions")
        wait_for_text(self.tab, "every photo in the album")
        self.scroll_down()

    def finish_photo(self):
        tab, before = self.tab, set(self.get_stored("photos"))
        wait_for_text(tab, "Set on the page")
        self.save_form()
        # It shows once the page has been read.
        wait_for_text(tab, "every photo in the album")
        self.open_admin_page(f"photos_add&album={self.albums[-1]}")
        tab.find_element("#uploadForm input[type=file]").send_keys(self.image_path)
        wait_for_text(tab, "the album decides")
        # The button is disabled until the file has been checked and has reached the site's queue.
        tab.find_element("#startUpload:enabled")
        self.scroll_down()
        tab.click_element("#startUpload")
        (photo,) = tab.wait_until(lambda: set(self.get_stored("photos")) - before, "the upload")
        self.call_api("images.emptyLounge")
        return photo


class TestPiwigo(EndToEndTests):
    server_class = Piwigo

    def test_sync_gives_exactly_the_servers_records_also_when_interrupted(self, tab, server):
        super().test_sync_gives_exactly_the_servers_records_also_when_interrupted(tab, server)
        tab.wait_until(
            lambda: all(photo.get("embedding") for photo in server.get_stored("photos").values()),
            "the images",
        )

    def test_sync_resumes_after_browser_restart(self, chromium_home, image_path):
        with ExitStack() as stack:

            def create_site(tab):
                server = Piwigo(tab, image_path)
                server.sign_in()
                stack.callback(server.delete_test_data)
                return server

            assert_sync_resumes_after_restart(chromium_home, Piwigo.get_hosts(), create_site)

    def test_apply_replaces_audience_of_whole_album(self, tab, server):
        (family, (_, relatives)), (work, (_, colleagues)), *_ = server.get_groups().items()
        relative, colleague = min(relatives), min(colleagues)
        album = server.create_album("Birthday", parent=server.create_album("Home"))
        photo = server.create_photo(album, ["cake"])
        visitors = [Client(server, server.get_friends().get(id_)) for id_ in (None, relative, colleague)]
        tab.switch_on(server.url)
        server.read_friends()
        server.read_photo(photo)

        def get_visibility():
            return [client.can_view(photo) for client in (*visitors, server.call_api)]

        for allow, expected_visibility in [
            ([f"group:{work}"], [False, False, True, True]),
            ([f"group:{family}", f"person:{colleague}"], [False, True, True, True]),
            ([], [False, False, False, True]),
            (["public"], [True, True, True, True]),
            ([f"person:{relative}"], [False, True, False, True]),
        ]:
            before = get_visibility()
            server.open_admin_page(f"album-{album}-permissions")
            wait_for_text(tab, "albums above and below")
            server.scroll_down()
            apply_audience(tab, {"allow": allow, "deny": []})
            wait_for_text(tab, "Set on the page")
            assert not tab.run_script("return jQuery('.selectize-dropdown:visible').length")
            assert get_visibility() == before
            server.save_form()
            assert get_visibility() == expected_visibility
            tab.wait_until(
                lambda allow=allow: server.get_stored_viewers(photo) == allow, "the album's new audience"
            )

        # A privacy level shuts out people whom no page names.
        server.open_admin_page(f"photo-{photo}")
        wait_for_text(tab, "the album decides")
        server.scroll_down()
        Select(tab.find_element("[name=level]")).select_by_value("4")
        server.save_form()
        assert get_visibility() == [False, False, False, True]
        tab.wait_until(lambda: server.get_stored_viewers(photo) is None, "the audience to be taken back")

    def test_refused_fix_gives_reason_and_links_to_photo(self, tab, server):
        photo = server.upload_photo(["sunset"], None, None)
        name, _ = next(iter(server.get_groups().values()))
        tab.switch_on(server.url)
        server.open_home()
        assert run_sync(tab, server.account)["state"] == "finished"
        before = server.call_api("images.getAdminInfo", image_id=photo)
        topic = {"sensitivity": 8, "rules": {"view": f'"{name}"'}}
        tab.daemon.post("/v1/profile/change", topics={"sunset": topic})
        with use_extension_tab(tab):
            load_dashboard(tab, "audit")
            tab.click_element(".fix")
            wait_for_dashboard_text(tab, "Not changed. No privacy level", "#fix-run")
            wait_for_dashboard_text(tab, "Fixed on the site: 0 of 1", "#fix-run")
            url = tab.find_element("#fix-run .photo a").get_attribute("href")
        assert server.call_api("images.getAdminInfo", image_id=photo) == before
        tab.open_url(url)
        assert f"photo-{photo}" in tab.find_element("#pictureModify").get_attribute("action")

    def test_lock_makes_audience_unknown_until_unlocked(self, tab, server):
        photo = server.upload_photo(["sunset"], None, None)
        tab.switch_on(server.url)
        server.read_photo(photo)
        for expected_viewers in (None, ["public"]):
            server.open_admin_page(f"album-{server.album_by_photo[photo]}-properties")
            wait_for_page_scan(tab)
            tab.run_script("for (const id of ['#cat-locked', '#cat-properties-save']) jQuery(id).click()")
            tab.wait_until(
                lambda expected=expected_viewers: server.get_stored_viewers(photo) == expected, "the lock"
            )
            # Piwigo keeps its cache of what visitors may open until a change such as this one.
            server.create_album("Other")
            assert server.is_visible_signed_out(photo) == bool(expected_viewers)

    def test_synced_and_updated_audiences_are_what_visitors_can_open(self, tab, server):
        api, groups, friends = server.call_api, server.get_groups(), server.get_friends()
        (family, (_, relatives)), (work, (_, colleagues)), (_, (_, climbers)) = groups.items()
        admin, relative, colleague = min(climbers), min(relatives), min(colleagues)
        api("users.setInfo", user_id=admin, status="admin", level=0)
        api("users.setInfo", user_id=relative, level=4)
        public, private, locked, hidden, levelled = (
            server.upload_photo(["sunset"], group, None) for group in (None, family, None, work, None)
        )
        neighbor = server.create_photo(server.album_by_photo[public], ["sea"])
        api("categories.setInfo", category_id=server.album_by_photo[locked], visible="false")
        api("permissions.remove", cat_id=server.album_by_photo[hidden], user_id=1)
        api("images.setPrivacyLevel", image_id=levelled, level=2)
        api("images.setInfo", image_id=public, comment="Sunday out")
        expected_viewers = {
            public: ["public"],
            neighbor: ["public"],
            # A new private album is granted to all administrators.
            private: [f"group:{family}", f"person:{admin}"],
            hidden: [f"group:{work}", f"person:{admin}"],
            locked: [f"person:{admin}"],
            levelled: [f"person:{relative}"],
        }
        visitors = {id_: Client(server, friends.get(id_)) for id_ in (None, admin, relative, colleague)}

        def assert_visitors_agree():
            for photo, allow in expected_viewers.items():
                for id_, visitor in visitors.items():
                    subjects = {"public", f"person:{id_}"} | {
                        f"group:{key}" for key, group in groups.items() if id_ in group[1]
                    }
                    assert visitor.can_view(photo) == bool(subjects & set(allow)), (photo, id_)

        tab.switch_on(server.url)
        server.open_home()
        assert run_sync(tab, server.account)["state"] == "finished"
        truth = {
            "friends": friends,
            "groups": {id_: members for id_, (_, members) in groups.items()},
            "photos": {id_: {"view": build_rule(*allow)} for id_, allow in expected_viewers.items()},
        }
        assert_store_equals_truth(tab, server.account, truth)
        assert_visitors_agree()
        assert server.get_stored("photos")[hidden]["tags"] == ["sunset"]
        assert "Sunday out" in server.get_stored("photos")[public]["text"]

        def set_viewers(photo, *allow):
            return update_photo_audience(tab, server.url, photo, {"view": build_rule(*allow)})

        before = api("images.getAdminInfo", image_id=public)
        for allow in ([f"person:{relative}"], [], ["public"]):
            assert (
                set_viewers(public, *allow)["observations"][0]["photos"][0]["access"]["view"]["allow"]
                == allow
            )
            expected_viewers[public] = allow
            assert_visitors_agree()
        assert api("images.getAdminInfo", image_id=public) == before
        assert set_viewers(public, f"group:{family}")["reason"] == "piwigoNoLevel"
        assert set_viewers(levelled)["reason"] == "piwigoNoUndo"
        assert_visitors_agree()
