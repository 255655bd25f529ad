"""Site-specific adapter behaviour."""

import asyncio
import json
import threading

import pytest
from aiohttp import web

from tests.browser.sites.bluesky import Bluesky
from tests.browser.sites.diaspora import Diaspora
from tests.browser.sites.facebook import Facebook
from tests.browser.sites.friendica import Friendica
from tests.browser.sites.mastodon import Mastodon
from tests.browser.sites.site import ADA, BEA, CAL, EVE, SAM, SAM2, build_rule
from tests.browser.sites.steps import (
    apply_audience,
    apply_group,
    flush_observations,
    get_page_state,
    seed_groups,
    update_group_members,
)
from tests.browser.sites.x import X
from tests.browser.steps import wait_for_text


def parametrize_sites(*site_classes):
    return pytest.mark.parametrize(
        "mock", site_classes, indirect=True, ids=lambda site_class: site_class.__name__.lower()
    )


@parametrize_sites(Mastodon, Diaspora)
def test_plan_step_creates_group_and_is_idempotent(mock):
    mock.lists, mock.aspects, mock.members = [], [], [CAL]
    mock.open_home()
    flush_observations(mock, BEA, CAL)
    bea, cal = (mock.get_stored("friends")[mock.get_friend_id(person)] for person in (BEA, CAL))
    draft = {"id": "named:Family", "name": "Family", "draft": True}
    for _ in range(2):
        observations = update_group_members(mock.tab, mock.url, draft, join=[bea], leave=[cal])[
            "observations"
        ]
        assert mock.members == [BEA]
        assert [(group["id"], group["members"]) for group in observations[-1]["groups"]] == [
            ("7", [bea["id"]])
        ]


@parametrize_sites(Mastodon)
def test_unsafe_integer_ids_are_not_stored(mock):
    rounded = [mock.build_profile(person) | {"id": int(person.large_id)} for person in (SAM, SAM2)]
    mock.send_request("GET", f"/api/v1/accounts/{ADA.large_id}/following", rounded)
    flush_observations(mock, CAL)
    assert list(mock.get_stored("friends")) == [mock.get_friend_id(CAL)]


@parametrize_sites(Mastodon)
def test_only_followed_timeline_author_is_stored_with_profile(mock):
    seed_groups(mock)
    posts = [mock.build_status("1", "public", CAL, mentions=[BEA]), mock.build_status("2", "public", BEA)]
    posts[0]["mentions"][0].pop("display_name")
    mock.send_request("GET", "/api/v1/timelines/tag/lists", posts)
    mock.follow_person(BEA)
    wait_for_text(mock.tab, BEA.name)
    friend = mock.tab.wait_until(lambda: mock.get_stored("friends").get(mock.get_friend_id(BEA)))
    assert (friend["name"], friend["bio"]) == (BEA.name, "Tea & #cake <b>")
    assert mock.get_friend_id(CAL) not in mock.get_stored("friends")


@parametrize_sites(Mastodon)
def test_legacy_visibility_menu_is_set_and_direct_requires_mentions(mock):
    mock.version = "4.4.0"
    mock.open_composer("Hello @cal")
    apply_audience(mock.tab, build_rule(f"person:{mock.get_friend_id(BEA)}"))
    wait_for_text(mock.tab, "mention exactly these people")
    assert mock.get_form_audience() == "direct"
    apply_audience(mock.tab, build_rule(f"person:{mock.get_friend_id(CAL)}"))
    wait_for_text(mock.tab, "Set on the page")


@parametrize_sites(Friendica)
def test_failed_deny_falls_back_to_only_me(mock):
    mock.open_composer("Album")
    mock.tab.run_script("$('#deny .tt-input').oninput = null")
    apply_audience(mock.tab, build_rule("friends", deny=[f"person:{mock.get_friend_id(BEA)}"]))
    wait_for_text(mock.tab, "something other than your choice")
    assert mock.get_form_audience() == "visibility=custom"


@parametrize_sites(Friendica)
def test_rejected_upload_is_not_stored(mock):
    mock.serve_page(
        "/profile/ada/photos", mock.render_page("<a id=photo-top-photo-link-1 href=photos/ada/image/old></a>")
    )
    mock.open_composer("Album")
    mock.tab.wait_until(mock.tab.is_popup_shown)
    mock.tab.click_element("#photos-upload-submit")
    mock.tab.find_element("#photo-top-photo-link-1")
    assert get_page_state(mock.tab, mock.url)["changed"] == []
    mock.show_members([BEA], member_count=1)
    mock.tab.wait_until(lambda: mock.get_stored("groups")["7"].get("members"))
    assert not mock.get_stored("photos")


@parametrize_sites(Bluesky)
def test_public_list_warning_is_shown_and_moderation_list_is_not_written(mock):
    seed_groups(mock)
    mock.tab.daemon.observe(
        mock.account, groups=[{"id": mock.moderation_list_id, "name": "Was ordinary once"}]
    )
    mock.add_friend(BEA)
    wait_for_text(mock.tab, "lists are public")
    apply_group(mock.tab, mock.moderation_list_id)
    wait_for_text(mock.tab, "That group no longer exists")
    assert mock.members == []


@parametrize_sites(Facebook)
def test_graphql_error_with_status_200_stores_no_photo(mock):
    mock.create_post("1", "EVERYONE", response={"data": {"story_create": None}, "errors": [{}]})
    flush_observations(mock, BEA)
    assert not mock.get_stored("photos")
    assert get_page_state(mock.tab, mock.url)["changed"] == []


@parametrize_sites(Facebook)
def test_embedded_friend_list_is_stored_only_for_original_account(mock):
    data = json.dumps({"require": [[{"__bbox": {"result": mock.build_friend_list([BEA, SAM])}}]]})
    mock.open_home(f"<script type=application/json data-sjs>{data}</script>", "/friends/list")
    mock.tab.wait_until(lambda: set(mock.get_stored("friends")) == {BEA.large_id, SAM.large_id})
    mock.user = EVE
    mock.switch_account()
    # A request that began before the switch was noticed is dropped, since it may be the last account's.
    assert get_page_state(mock.tab, mock.url)["user"] == EVE.large_id
    mock.tab.click_element("html")
    flush_observations(mock, CAL)
    assert list(mock.get_stored("friends")) == [CAL.large_id]


@parametrize_sites(X)
def test_only_successful_list_mutations_change_members(mock):
    mock.show_members([SAM, SAM2], member_count=2)
    mock.change_list("ListAddMember", BEA, errors=[{}])
    mock.change_list("ListRemoveMember", SAM, errors=[{}])
    mock.change_list("ListRemoveMember", SAM2)
    mock.change_list("ListAddMember", CAL)
    mock.tab.wait_until(lambda: CAL.large_id in mock.get_stored("friends"))
    assert set(mock.get_stored("groups")["7"]["members"]) == {SAM.large_id, CAL.large_id}
    assert BEA.large_id not in mock.get_stored("friends")


@parametrize_sites(X)
def test_response_after_account_switch_is_discarded(mock):
    flush_observations(mock, SAM)
    release = threading.Event()

    async def handle_delayed_follow(_):
        await asyncio.to_thread(release.wait, 30)
        user = {"id_str": BEA.large_id, "name": BEA.name}
        return web.json_response(user)

    mock.routes["/i/api/1.1/friendships/create.json"] = handle_delayed_follow
    mock.tab.run_script("window.delayedRequest = sendRequest('POST', '/i/api/1.1/friendships/create.json')")
    mock.user = EVE
    mock.switch_account()
    release.set()
    assert mock.tab.run_script("return delayedRequest")
    assert get_page_state(mock.tab, mock.url)["user"] == EVE.large_id
    flush_observations(mock, CAL)
    assert (list(mock.get_stored("friends", ADA)), list(mock.get_stored("friends"))) == (
        [SAM.large_id],
        [CAL.large_id],
    )
