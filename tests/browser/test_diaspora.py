"""diaspora*'s limit on aspect names, and the hazards of its sync, on its mock."""

import pytest

from tests.browser.sites.diaspora import Diaspora
from tests.browser.sites.steps import update_group_members
from tests.browser.sync_steps import assert_store_equals_truth, run_sync

pytestmark = pytest.mark.parametrize("mock", [Diaspora], indirect=True)


def test_aspect_name_over_twenty_characters_is_rejected_with_the_reason(mock):
    def create_aspect(name):
        return update_group_members(mock.tab, mock.url, {"id": f"named:{name}", "name": name, "draft": True})

    mock.open_home()
    assert create_aspect("a" * 21) == {"reason": "diasporaNameTooLong"}
    assert "observations" in create_aspect("🎂" * 20)


def test_sign_out_during_a_sync_deletes_nothing_and_the_selected_aspects_are_restored(mock):
    async def sign_out_before_posts(request, handle_request):
        mock.is_signed_in &= not request.path.endswith("/stream.json")
        return await handle_request(request)

    mock.seed_account(friend_count=1, photo_count=4)
    mock.open_home()
    assert run_sync(mock.tab, mock.account)["state"] == "finished"
    assert mock.selected_aspect_ids == ["7", "8", "9"]

    mock.server.intercept = sign_out_before_posts
    assert run_sync(mock.tab, mock.account)["state"] == "stopped"
    assert_store_equals_truth(mock.tab, mock.account, mock.get_truth())
