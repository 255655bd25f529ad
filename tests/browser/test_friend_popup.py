"""No group, declined and deleted groups, and an Apply that is interrupted."""

import threading

import pytest
from aiohttp import web

from tests.browser.sites.bluesky import Bluesky
from tests.browser.sites.diaspora import Diaspora
from tests.browser.sites.friendica import Friendica
from tests.browser.sites.hubzilla import Hubzilla
from tests.browser.sites.mastodon import Mastodon
from tests.browser.sites.piwigo import Piwigo
from tests.browser.sites.site import BEA
from tests.browser.sites.steps import apply_group, seed_groups
from tests.browser.steps import (
    click_popup_button,
    connect_to_friend,
    get_site_groups,
    wait_for_suggestion,
    wait_for_text,
)
from tests.browser.test_daemon_away import disable_daemon


def toggle_choice(tab, label):
    script = """document.querySelector("details").open = true;
        [...document.querySelectorAll(".choice span")].find((e) => e.textContent === arguments[0]).click()"""
    with tab.enter_popup():
        tab.run_script(script, label)


def get_checked_labels(tab):
    with tab.enter_popup():
        return tab.run_script(
            "return [...document.querySelectorAll('input:checked:enabled + span')].map((e) => e.textContent)"
        )


def get_stored_friend(tab, site, nick):
    return tab.daemon.get_stored("friends", site.account)[f"hash-of-{nick}"]


def test_retry_after_site_error_saves_only_new_selection(tab, site, monkeypatch):
    def reject_save(*_):
        raise web.HTTPInternalServerError(text="{}")

    connect_to_friend(tab, site.url, "remy")
    wait_for_suggestion(tab, "Climbing")
    # Hubzilla leaves its dialog as it is after an error.
    tab.run_script("""
        const {send} = XMLHttpRequest.prototype;
        XMLHttpRequest.prototype.send = function (body) {
            const {onload} = this;
            this.onload = () => this.status === 200 && onload();
            return send.call(this, body);
        };""")
    with monkeypatch.context() as patch:
        patch.setattr(site.hub, "save_contact", reject_save)
        click_popup_button(tab, "#apply")
        wait_for_text(tab, "refused")
    assert get_checked_labels(tab) == []
    assert not tab.find_element("#id_pgrp_id_4").is_selected()
    toggle_choice(tab, "Work")
    click_popup_button(tab, "#apply")
    wait_for_text(tab, "Saved on the site")
    assert get_site_groups(site, "remy") == {"Friends", "Work"}


def test_declined_group_stays_unchecked_after_reload(tab, site):
    connect_to_friend(tab, site.url, "remy")
    wait_for_suggestion(tab, "Climbing")
    assert get_checked_labels(tab) == ["Climbing"]
    toggle_choice(tab, "Climbing")
    toggle_choice(tab, "Work")
    click_popup_button(tab, "#apply")
    wait_for_text(tab, "Saved on the site")
    assert get_checked_labels(tab) == []
    tab.driver.refresh()
    wait_for_text(tab, "Climbing")
    assert get_checked_labels(tab) == []


@pytest.mark.parametrize("nick", ["remy", "edvin"])
def test_no_group_is_stored_and_approves_a_request(tab, site, nick):
    tab.open_url(f"{site.url}/connections#{site.hub.add_connection(nick)}")
    toggle_choice(tab, "No group")
    assert get_checked_labels(tab) == ["No group"]
    click_popup_button(tab, "#apply")
    wait_for_text(tab, "will remember: no group")
    assert get_stored_friend(tab, site, nick)["no_group"] is True
    assert get_site_groups(site, nick) == {"Friends"}
    assert nick not in site.hub.pending


def test_daemon_outage_fails_no_group_but_not_group_apply(tab, site):
    connect_to_friend(tab, site.url, "remy")
    wait_for_suggestion(tab, "Climbing")
    with disable_daemon(tab):
        toggle_choice(tab, "No group")
        click_popup_button(tab, "#apply")
        wait_for_text(tab, "was not remembered")
        toggle_choice(tab, "Work")
        click_popup_button(tab, "#apply")
        wait_for_text(tab, "Saved on the site")
        assert get_site_groups(site, "remy") == {"Friends", "Work"}


def test_reload_during_apply_shows_site_state(tab, site, monkeypatch):
    request_arrived = threading.Event()

    def drop_save(*_):
        request_arrived.set()
        raise web.HTTPGatewayTimeout(text="{}")

    connect_to_friend(tab, site.url, "remy")
    wait_for_suggestion(tab, "Climbing")
    monkeypatch.setattr(site.hub, "save_contact", drop_save)
    tab.run_script(
        "addEventListener('click', () => setTimeout(() => location.reload())); window.isOldPage = true"
    )
    click_popup_button(tab, "#apply")
    assert request_arrived.wait(30)
    tab.wait_until(lambda: not tab.run_script("return window.isOldPage"), "the reload")
    wait_for_suggestion(tab, "Climbing")
    assert get_checked_labels(tab) == ["Climbing"]
    assert get_site_groups(site, "remy") == {"Friends"}


@pytest.mark.parametrize("mock", [Hubzilla, Friendica, Mastodon, Diaspora, Bluesky, Piwigo], indirect=True)
def test_apply_failure_leaves_group_unchecked(mock):
    seed_groups(mock)
    mock.rejects_writes = True
    mock.add_friend(BEA)
    apply_group(mock.tab, mock.family_id)
    wait_for_text(mock.tab, "refused")
    assert get_checked_labels(mock.tab) == []


@pytest.mark.parametrize("mock", [Friendica, Mastodon, Diaspora, Bluesky, Piwigo], indirect=True)
def test_deleted_group_is_detected_on_scan_or_apply(mock):
    seed_groups(mock)
    mock.tab.daemon.observe(mock.account, groups=[{"id": "99", "name": "Choir", "members": ["a singer"]}])
    if isinstance(mock, Diaspora):
        mock.open_home()
    mock.add_friend(BEA)
    if isinstance(mock, Mastodon | Bluesky | Piwigo):
        apply_group(mock.tab, "99")
        wait_for_text(mock.tab, "no longer exists")
    mock.tab.wait_until(lambda: mock.get_stored("groups")["99"].get("gone"), "the deletion")
    with mock.tab.enter_popup():
        mock.tab.wait_until(
            lambda: "Choir" not in mock.tab.find_element("#answer").get_attribute("textContent")
        )
    assert not mock.get_stored("groups")[mock.family_id].get("gone")
