"""What only Misskey does: a list becomes the recipients of a note."""

import pytest

from tests.browser.sites.misskey import MENTION_LIMIT, Misskey
from tests.browser.sites.site import BEA, CAL, SAM, build_rule
from tests.browser.sites.steps import apply_audience, update_group_members
from tests.browser.steps import wait_for_text

pytestmark = pytest.mark.parametrize("mock", [Misskey], indirect=True, ids=["misskey"])


def test_apply_keeps_the_text_and_refuses_a_list_above_the_recipient_limit(mock):
    mock.seed_account(MENTION_LIMIT + 1, 0)
    mock.lists["7"] = ("Family", mock.people[-MENTION_LIMIT - 1 :])
    mock.open_composer("With @bea #beach")
    apply_audience(mock.tab, build_rule("group:8"))
    wait_for_text(mock.tab, "Set on the page")
    assert mock.get_form_audience() == ["specified", ["cal", "sam"]]
    assert mock.tab.run_script("return $('textarea').value") == "With @bea #beach"

    apply_audience(mock.tab, build_rule("group:7"))
    wait_for_text(mock.tab, "more people than the site allows")
    assert mock.get_form_audience() == ["specified", ["cal", "sam"]]


def test_plan_step_resolves_addresses_and_is_idempotent(mock):
    join, leave = ([{"id": mock.get_friend_id(person)}] for person in (BEA, CAL))
    for _ in range(2):
        assert "observations" in update_group_members(mock.tab, mock.url, {"id": "8"}, join, leave)
        assert mock.lists["8"][1] == [SAM, BEA]
