import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.service import ACCOUNT
from whosees.errors import BadInputError, NotFoundError
from whosees.service.plans.file import _format_csv


@pytest.fixture
def populated_service(service):
    service.observe(
        friends=[{"id": name.lower(), "name": name} for name in ("Bea", "Cal", "Dev", "Eva")],
        groups=[
            {"id": "fam", "name": "Family", "members": ["bea"], "complete": True},
            {"id": "work", "name": "Work", "members": ["cal"], "complete": True},
            {"id": "all", "name": "Friends", "members": ["bea", "cal", "dev", "eva"], "automatic": True},
        ],
        photos=[{"id": "p", "tags": ["cake"], "access": {"view": {"allow": ["group:fam"]}}}],
    )
    return service


def set_placement(service, friend, **placement):
    return service.post("/v1/plans/change", account=ACCOUNT, placements=[{"friend": friend, **placement}])


def get_pending_plans(service):
    groups = service.post("/v1/plans", account=ACCOUNT)["groups"]
    return {
        (group["name"], change, friend["id"])
        for group in groups
        for change in ("join", "leave")
        for friend in group[change]
    }


def count_unsorted(service):
    return service.post("/v1/groups/backlog", account=ACCOUNT)["unsorted"]


def test_a_plan_affects_suggestions_immediately_but_grants_no_access(populated_service):
    assert count_unsorted(populated_service) == 2
    assert set_placement(populated_service, "dev", join=["fam"]) == {"count": 1}
    assert (
        count_unsorted(populated_service)
        == populated_service.post("/v1/overview")["accounts"][0]["unsorted"]
        == 1
    )
    first = populated_service.post("/v1/suggest/groups", account=ACCOUNT, friend={"id": "dev"})["groups"][0]
    assert (first["name"], first["recommended"], first["reasons"]) == ("Family", True, ["you planned this"])
    assert populated_service.post("/v1/who-may", account=ACCOUNT, photo="p")["friends"] == ["bea"]


def test_a_plan_is_pending_until_an_observation_confirms_it(populated_service):
    set_placement(populated_service, "cal", join=["fam"], leave=["work"])
    populated_service.observe(groups=[{"id": "fam", "members": ["bea"], "complete": True}])
    assert get_pending_plans(populated_service) == {("Family", "join", "cal"), ("Work", "leave", "cal")}
    populated_service.observe(groups=[{"id": "fam", "members": ["cal"]}, {"id": "work", "removed": ["cal"]}])
    assert get_pending_plans(populated_service) == set()
    populated_service.observe(groups=[{"id": "fam", "removed": ["cal"]}])
    assert get_pending_plans(populated_service) == set()


@pytest.mark.parametrize("placement", [{"join": ["fam"]}, {"create": ["Choir"]}, {"no_group": True}])
def test_an_empty_placement_undoes_any_other(populated_service, placement):
    before = populated_service.post("/v1/export")
    set_placement(populated_service, "dev", **placement)
    assert count_unsorted(populated_service) == 1
    set_placement(populated_service, "dev")
    assert populated_service.post("/v1/export") == before


def test_a_draft_group_is_not_an_audience_and_merges_with_the_site_group_of_its_name(populated_service):
    set_placement(populated_service, "dev", create=["Choir"])
    set_placement(populated_service, "eva", create=[" choir"])
    subjects = populated_service.post(
        "/v1/suggest/audience", account=ACCOUNT, photo={"id": "n", "tags": ["choir"]}
    )
    assert "Choir" not in str(subjects["subjects"]) + str(subjects["choices"])
    populated_service.observe(groups=[{"id": "fam"}, {"id": "work"}, {"id": "all"}], all_groups=True)
    assert get_pending_plans(populated_service) == {("Choir", "join", "dev"), ("Choir", "join", "eva")}
    populated_service.observe(groups=[{"id": "9", "name": "Choir", "members": ["dev"], "complete": True}])
    (group,) = populated_service.post("/v1/plans", account=ACCOUNT)["groups"]
    assert (group["id"], group["draft"], [entry["id"] for entry in group["join"]]) == ("9", False, ["eva"])


def test_plans_end_one_at_a_time_or_all_at_once(populated_service):
    set_placement(populated_service, "dev", join=["fam", "work"])
    set_placement(populated_service, "bea", leave=["fam"])
    populated_service.post("/v1/plans/end", account=ACCOUNT, outcome="cancelled", group="work", friend="dev")
    assert populated_service.post("/v1/plans/end", account=ACCOUNT, outcome="done") == {"count": 0}
    groups = populated_service.get_stored("groups")
    assert (groups["fam"]["members"], groups["work"]["members"]) == (["dev"], ["cal"])


@pytest.mark.parametrize(
    ("friend", "placement", "error"),
    [
        ("nobody", {}, NotFoundError),
        ("dev", {"join": ["none"]}, NotFoundError),
        ("dev", {"join": ["all"]}, BadInputError),
        ("dev", {"create": ["friends"]}, BadInputError),
        ("dev", {"create": [" "]}, BadInputError),
        ("dev", {"join": ["fam"], "no_group": True}, BadInputError),
    ],
)
def test_an_invalid_placement_rejects_the_whole_request(populated_service, friend, placement, error):
    before, placements = populated_service.post("/v1/export"), [{"friend": "eva", "join": ["fam"]}]
    with pytest.raises(error):
        populated_service.post(
            "/v1/plans/change", account=ACCOUNT, placements=[*placements, {"friend": friend, **placement}]
        )
    assert populated_service.post("/v1/export") == before


@pytest.mark.parametrize(
    "observation",
    [
        {"groups": [{"id": "fam", "joining": ["dev"]}]},
        {"groups": [{"id": "fam", "leaving": []}]},
        {"friends": [{"id": "dev", "fine": True}]},
        {"photos": [{"id": "p", "fine": True}]},
        {"settings": {"tallies": {"groups": {"taken": 9}}}},
    ],
)
def test_collect_rejects_plans_accepted_findings_and_tallies(populated_service, observation):
    with pytest.raises(BadInputError):
        populated_service.post("/v1/collect", account=ACCOUNT, **observation)


def test_plans_are_exported_and_forgotten_with_their_friend(populated_service):
    set_placement(populated_service, "dev", join=["fam"], create=["Choir"])
    before, exported = (
        get_pending_plans(populated_service),
        populated_service.post("/v1/export")["observations"],
    )
    populated_service.post("/v1/forget", everything=True)
    for observation in exported:
        populated_service.observe(**observation)
    assert get_pending_plans(populated_service) == before != set()
    populated_service.post("/v1/forget", account=ACCOUNT, friend="dev")
    assert "'dev'" not in str(populated_service.post("/v1/export"))


def test_mastodons_file_holds_only_joins_of_people_who_are_followed(service):
    friends = [
        {"id": "bea@a.example", "attributes": {"relation": ["following"]}},
        {"id": "id:7", "aliases": ["cal@b.example"]},
        {"id": "fan@c.example", "attributes": {"relation": ["follower"]}},
    ]
    service.observe(site="mastodon", friends=friends)
    for friend in friends:
        set_placement(service, friend["id"], create=["Art, mostly"])
    assert service.post("/v1/plans/file", account=ACCOUNT) == {
        "name": "lists.csv",
        "text": '"Art, mostly",bea@a.example\r\n"Art, mostly",cal@b.example\r\n',
        "importable": True,
        "left_out": 1,
    }


@given(st.lists(st.text("=+-@ \t\r\n;\"'a,"), min_size=1, max_size=3))
def test_no_cell_can_run_as_a_formula(cells):
    (row,) = csv.reader(io.StringIO(_format_csv([cells]), newline=""))
    assert [cell.replace("'", "") for cell in row] == [cell.replace("'", "") for cell in cells]
    for cell in row:
        assert not any(part.lstrip().startswith(tuple("=+-@")) for part in cell.split(";"))


def test_plans_commands_set_list_export_and_end_plans(cli, daemon):
    daemon.observe(
        friends=[{"id": "1", "name": "Zoé Dunn"}, {"id": "2", "name": "=Sam"}, {"id": "3", "name": "=Sam"}],
        groups=[{"id": "g", "name": "Family", "members": []}],
    )
    assert cli("plans", "set", "zoe", "2", "--join", "family").stdout == "2 plans pending.\n"
    assert "Give the id" in cli("plans", "set", "=Sam", "--no-group").stderr
    assert "Family\n  + Zoé Dunn [1]" in cli("plans", "list").stdout
    assert "Family,join,'=Sam,2" in cli("plans", "csv").stdout
    assert cli("plans", "end", "cancelled").stdout == "0 plans pending.\n"


def test_mastodons_file_leaves_out_a_list_whose_name_is_a_formula(service):
    service.observe(site="mastodon", friends=[{"id": "bea@a.example"}])
    set_placement(service, "bea@a.example", create=["@work", "+1s", "Art"])
    file = service.post("/v1/plans/file", account=ACCOUNT)
    assert (file["text"], file["left_out"]) == ("Art,bea@a.example\r\n", 2)
