"""Links between accounts: finding them, group suggestions, the user's decisions, and forgetting."""

import json
import random

import pytest

from tests.support.service import ACCOUNT, Service
from whosees.store.store import Store

BOOK = "contacts"
NAMES = ["Bea Okafor", "Tam Lindqvist", "Zoë Marchetti", "Ravi Pillai", "Ines Duarte", "Otto Kranz"]


def list_links(service, **fields):
    links = service.post("/v1/links", account=ACCOUNT, **fields)["links"]
    return [(link["friend"]["id"], link["other"]["id"], link["evidence"] or link["state"]) for link in links]


def change_link(service, friend, other_friend, is_same):
    service.post(
        "/v1/links/change",
        account=ACCOUNT,
        friend=friend,
        other_account=BOOK,
        other_friend=other_friend,
        is_same=is_same,
    )


def suggest_groups(service, **friend):
    groups = service.post("/v1/suggest/groups", account=ACCOUNT, friend=friend)["groups"]
    return {group["name"]: group["reasons"] for group in groups if group["recommended"]}


def observe_accounts(service, site_members=("s1",), site_group_name="Clan"):
    """The first three people are Family in the address book, and the others Work."""
    service.observe(
        BOOK,
        friends=[{"id": f"c{index}", "name": name} for index, name in enumerate(NAMES)],
        groups=[
            {"id": "f", "name": "Family", "members": ["c0", "c1", "c2"]},
            {"id": "w", "name": "Work", "members": ["c3", "c4", "c5"]},
        ],
    )
    service.observe(
        friends=[{"id": f"s{index}", "name": name} for index, name in enumerate(NAMES) if index],
        groups=[
            {"id": "1", "name": site_group_name, "members": list(site_members)},
            {"id": "2", "name": "Desk", "members": ["s3", "s4"]},
        ],
    )


@pytest.mark.parametrize(
    ("friend", "contact", "expected"),
    [
        ({"name": "Zoë Marchetti"}, {"name": "MARCHETTI, Zoe"}, "name"),
        ({"name": "Dr. Søren Holm (he/him) 🌻"}, {"name": "Soren Holm"}, "name"),
        ({"name": "Juergen Mueller"}, {"name": "Jürgen Müller"}, "name"),
        ({"name": "山田太郎"}, {"name": "太郎 山田"}, "name"),
        ({"aliases": ["Bea@hub.example"]}, {"attributes": {"email": ["bea@hub.example"]}}, "address"),
        ({"aliases": ["bea@hub.example"]}, {"attributes": {"url": ["https://hub.example/@bea/"]}}, "profile"),
        ({"url": "https://x.com/bea"}, {"attributes": {"url": ["http://www.twitter.com/Bea"]}}, "profile"),
        ({"moved_from": "bea@old.example"}, {"aliases": ["bea@old.example"]}, "moved"),
        ({"name": "Mum"}, {"name": "Mum"}, "possible"),
        ({"name": "Bea O."}, {"name": "Bea O"}, "possible"),
        (
            {"attributes": {"url": ["orrery.example/team"]}},
            {"attributes": {"url": ["orrery.example/team"]}},
            None,
        ),
    ],
)
def test_evidence_links_two_records(service, friend, contact, expected):
    service.observe(friends=[{"id": "s", **friend}])
    service.observe(BOOK, friends=[{"id": "c", **contact}])
    assert list_links(service) == ([("s", "c", expected)] if expected else [])


@pytest.mark.parametrize("duplicate_account", [ACCOUNT, BOOK])
def test_namesakes_are_not_linked(service, duplicate_account):
    for account, id_ in ((ACCOUNT, "s"), (BOOK, "c"), (duplicate_account, "other")):
        service.observe(account, friends=[{"id": id_, "name": "Bea Okafor"}])
    assert [state for _, _, state in list_links(service)] == ["possible", "possible"]


def test_shared_address_links_only_the_matching_name(service):
    attributes = {"email": ["home@hub.example"]}
    service.observe(friends=[{"id": "s", "name": "Bea Okafor", "aliases": ["home@hub.example"]}])
    service.observe(
        BOOK,
        friends=[{"id": name, "name": f"{name} Okafor", "attributes": attributes} for name in ("Bea", "Tam")],
    )
    assert list_links(service) == [("s", "Bea", "address")]


def test_name_of_frequent_words_is_not_linked(service):
    for account, prefix in ((ACCOUNT, "s"), (BOOK, "c")):
        names = [
            *(f"{word} {prefix}{index}" for word in ("John", "Smith") for index in range(20)),
            "John Smith",
            NAMES[0],
        ]
        service.observe(account, friends=[{"id": name, "name": name} for name in names])
    assert [(id_, state) for id_, _, state in list_links(service)] == [
        ("John Smith", "possible"),
        (NAMES[0], "name"),
    ]


@pytest.mark.parametrize("options", [{}, {"site_members": [], "site_group_name": "Familie"}])
def test_new_friend_gets_the_corresponding_group(service, options):
    observe_accounts(service, **{"site_members": ["s1", "s2"]} | options)
    group_name = options.get("site_group_name", "Clan")
    reason = "Bea Okafor is in Family in your address book, matched by name"
    assert suggest_groups(service, id="new", name="bea okafor") == {group_name: [reason]}
    assert suggest_groups(service, id="new", name="Somebody Else") == {}
    correspondences = service.post("/v1/links", account=ACCOUNT)["groups"]
    assert [(entry["group"], entry["other_group"]) for entry in correspondences] == [
        (group_name, "Family"),
        ("Desk", "Work"),
    ]


def test_impostor_of_a_stored_friend_gets_no_group(service):
    observe_accounts(service, ["s1", "s2"])
    assert suggest_groups(service, id="new", name=NAMES[1]) == {}


def test_backlog_uses_links(service):
    observe_accounts(service)
    backlog = service.post("/v1/groups/backlog", account=ACCOUNT)
    assert {entry["id"]: entry["groups"][0]["name"] for entry in backlog["ask"] + backlog["confident"]} == {
        "s2": "Clan",
        "s5": "Desk",
    }


@pytest.mark.parametrize("source", ["employer", "mutuals", "tags", "friends_since"])
def test_other_knowledge_informs_the_suggestion(service, source):
    names, teams = [f"Given{index} Family{index}x" for index in range(24)], (range(12), range(12, 24))
    friends = [{"id": f"s{index}", "name": name} for index, name in enumerate(names)]
    contacts = [{"id": f"c{index}", "name": name} for index, name in enumerate(names)]
    for number, team in enumerate(teams):
        for index in team:
            if source == "employer":
                contacts[index]["attributes"] = {"employer": [f"Firm {number}"]}
            elif source == "mutuals":
                contacts[index]["mutuals"] = [f"c{other}" for other in team if other != index]
            elif source == "friends_since":
                friends[index]["attributes"] = {"friends_since": [f"{2012 + 7 * number}-09-{index + 1:02}"]}
    photos = [
        {"id": str(team[0]), "people": [f"s{index}" for index in team]} for team in teams if source == "tags"
    ]
    groups = [
        {"id": str(number), "name": f"Team {number}", "members": [f"s{index}" for index in team[1:]]}
        for number, team in enumerate(teams)
    ]
    service.observe(BOOK, friends=contacts)
    service.observe(friends=friends, groups=groups, photos=photos)
    assert [list(suggest_groups(service, id=f"s{team[0]}")) for team in teams] == [["Team 0"], ["Team 1"]]
    assert service.get_stored("friends")["s0"] == friends[0]


def test_user_can_break_confirm_and_reset_a_link(service):
    observe_accounts(service)
    change_link(service, "s2", "c2", False)
    assert (list_links(service, friend="s2"), suggest_groups(service, id="s2")) == (
        [("s2", "c2", "broken")],
        {},
    )
    change_link(service, "s2", "c5", True)
    assert list(suggest_groups(service, id="s2")) == ["Desk"]
    assert list_links(service, friend="s5") == []
    for other_id in ("c2", "c5"):
        change_link(service, "s2", other_id, None)
    assert list_links(service, friend="s2") == [("s2", "c2", "name")]


def test_forgetting_reaches_through_links_but_not_broken_ones(service):
    observe_accounts(service)
    change_link(service, "s1", "c1", True)
    change_link(service, "s2", "c2", False)
    assert [
        person["id"] for person in service.post("/v1/links/records", account=ACCOUNT, friend="s1")["people"]
    ] == ["c1"]
    assert [service.post("/v1/forget", account=ACCOUNT, friend=id_)["friends"] for id_ in ("s1", "s2")] == [
        2,
        1,
    ]
    export = json.dumps(service.post("/v1/export"))
    assert [text for text in (NAMES[1], '"s1"', '"c1"', '"s2"', '"c2"') if text in export] == ['"c2"']


def test_exclusion_is_offered_for_the_other_account(service):
    observe_accounts(service)
    offers = service.post("/v1/exclusions/change", account=BOOK, friend="c2", excluded=True)["offers"]
    assert offers == [{"account": ACCOUNT, "id": "s2", "name": NAMES[2], "excluded_in": BOOK}]
    assert service.post("/v1/exclusions", account=ACCOUNT) == {"excluded": [], "offers": offers}
    assert service.post("/v1/exclusions/change", account=ACCOUNT, friend="s2", excluded=False)["offers"] == []


@pytest.mark.parametrize("order", [1, -1])
def test_facebook_export_joins_the_friends_of_its_pages(service, order):
    account, names = "facebook.com/1", ["Bea Okafor", "Tam Li", "Tam Li"]
    exported = [{"id": f"named:{name}@{index}", "name": name} for index, name in enumerate(names)]
    observations = [
        {"friends": exported, "groups": [{"id": "g", "name": "Family", "members": [exported[0]["id"]]}]},
        {"friends": [{"id": "100", "name": "Bea Okafor"}, {"id": "101", "name": "Tam Li"}]},
    ]
    for observation in observations[::order] * 2:
        service.observe(account, site="facebook", **observation)
    assert len(service.get_stored("friends", account)) == 4
    assert service.get_stored("groups", account)["g"]["members"] == ["100"]


@pytest.mark.parametrize("seed", range(4))
def test_links_and_suggestions_equal_those_after_a_restart(home, seed):
    generator = random.Random(seed)

    def read_results(service):
        return list_links(service), [list(suggest_groups(service, id=f"s{index}")) for index in range(1, 6)]

    with Store(home) as store:
        service = Service.from_store(store)
        observe_accounts(service)
        for _ in range(12):
            account, prefix = generator.choice([(ACCOUNT, "s"), (BOOK, "c")])
            id_ = f"{prefix}{generator.randrange(7)}"
            service.observe(
                account,
                friends=[
                    {
                        "id": id_,
                        "name": generator.choice(NAMES),
                        "attributes": {"school": [generator.choice("ab")]},
                    }
                ],
            )
            expected = read_results(service)
    with Store(home) as store:
        assert read_results(Service.from_store(store)) == expected


def test_group_without_a_counterpart_is_mentioned_and_drafted(service):
    observe_accounts(service, site_members=[])
    notes = service.post("/v1/suggest/groups", account=ACCOUNT, friend={"id": "s1"})["notes"]
    assert "They are in Family in your address book, and no group here corresponds to it." in notes
    draft = service.post("/v1/groups/drafts", account=ACCOUNT)["drafts"][0]
    assert (draft["name"], [friend["id"] for friend in draft["members"]]) == ("Family", ["s1", "s2"])
