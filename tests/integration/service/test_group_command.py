"""`whosees group` and `whosees links`."""

import json

from tests.integration.service.test_links import NAMES, observe_accounts
from tests.support.service import ACCOUNT, run_whosees


def test_commands_suggest_a_group_and_break_a_link(daemon, home):
    observe_accounts(daemon, ["s1", "s2"])

    def run_command(*arguments):
        return run_whosees(home, *arguments, "--account", ACCOUNT)

    lines = run_command("group", *NAMES[0].split()).stdout.splitlines()
    assert "someone new" in lines[0]
    assert lines[1] == "Clan"
    assert "is in Family in your address book" in lines[2]
    assert "Otto Kranz in contacts (broken by you)" in run_command("links", "Otto", "--break").stdout
    groups = json.loads(run_command("group", "Otto", "--json").stdout)["groups"]
    assert [group["recommended"] for group in groups] == [False, False]
    assert "NAME=VALUE" in run_command("group", "Otto", "--field", "school").stderr
