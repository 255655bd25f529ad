import numpy as np

from tests.support.service import ACCOUNT


def test_the_overview_counts_what_is_stored(service):
    rules = [["public"], ["friends"], ["group:all"], ["group:fam"], []]
    service.observe(
        friends=[{"id": "a"}, {"id": "b"}, {"id": "c", "no_group": True}, {"id": "d", "gone": True}],
        groups=[{"id": "fam", "members": ["a", "d"]}, {"id": "all", "members": ["b"], "automatic": True}],
        photos=[
            {"id": "?"},
            *({"id": str(index), "access": {"view": {"allow": allow}}} for index, allow in enumerate(rules)),
        ],
    )
    (summary,) = service.post("/v1/overview")["accounts"]
    assert (summary["friends"], summary["unsorted"]) == (3, 1)
    assert summary["groups"] == [{"id": "fam", "name": "fam", "size": 1, "draft": False}]
    assert summary["photos"] == {"public": 1, "friends": 2, "some": 1, "me": 1, "unknown": 1}


def test_decisions_are_counted_except_while_paused_or_for_a_forgotten_account(service):
    def record_decision(outcome):
        service.post("/v1/decision", account=ACCOUNT, moment="groups", outcome=outcome)

    record_decision("taken")
    assert service.post("/v1/overview")["accounts"] == []
    service.observe(friends=[{"id": "a"}])
    for outcome in ("taken", "taken", "dismissed"):
        record_decision(outcome)
    service.observe("*", settings={"paused": True})
    record_decision("changed")
    tallies = service.post("/v1/overview")["accounts"][0]["tallies"]
    assert tallies == {"groups": {"taken": 2, "changed": 0, "dismissed": 1}}


def test_search_ignores_case_and_accents_and_follows_changes(service):
    def search_ids(kind, text):
        return [
            entry["id"] for entry in service.poll_until_ready("/v1/search", kind=kind, text=text)["entries"]
        ]

    service.observe(
        friends=[{"id": "1", "name": "Zoé", "attributes": {"town": ["Norport"]}}, {"id": "2", "name": "al"}],
        photos=[
            {"id": "old", "tags": ["Beach"], "posted_at": "2020-01-01T00:00:00Z"},
            {"id": "new", "text": "beach day", "posted_at": "2024-01-01T00:00:00Z"},
        ],
    )
    assert search_ids("friends", "") == ["2", "1"]
    assert search_ids("friends", "NORPORT zoe") == ["1"]
    assert search_ids("photos", "#beach") == ["new", "old"]
    service.observe(friends=[{"id": "2", "name": "Zoey"}])
    assert search_ids("friends", "zoe") == ["1", "2"]
    service.post("/v1/forget", account=ACCOUNT, friend="1")
    assert search_ids("friends", "zoe") == ["2"]


def test_graph_layout_clusters_each_community(service):
    assert service.poll_until_ready("/v1/graph")["ids"] == []
    communities = {name: [f"{name}{index}" for index in range(12)] for name in "abc"}
    friends = [{"id": id_, "mutuals": ids} for ids in communities.values() for id_ in ids]
    service.observe(friends=[*friends, {"id": "loner"}], groups=[{"id": "A", "members": communities["a"]}])
    graph = service.poll_until_ready("/v1/graph")
    assert [id_ for id_, group in zip(graph["ids"], graph["groups"], strict=True) if group] == communities[
        "a"
    ]
    assert len(graph["links"]) == 3 * 12 * 11
    points = np.column_stack([graph["x"], graph["y"]])
    assert np.abs(points).max() <= 1
    distances = np.linalg.norm(points[:36, None] - points[:36], axis=2) + 9 * np.eye(36)
    assert (distances.argmin(axis=1) // 12 == np.arange(36) // 12).all()


def test_overview_search_pause_and_resume_commands_use_the_daemon(cli, daemon):
    daemon.observe(friends=[{"id": "1", "name": "Bea\x1b[2J"}])
    assert "1 friend, 1 unsorted" in cli("overview").stdout
    assert "Friends: 1\n  Bea\ufffd[2J [1]" in cli("search", "bea").stdout
    assert "paused for every account" in cli("pause").stdout
    assert daemon.post("/v1/collect", account=ACCOUNT, friends=[{"id": "2"}])["friends"] == 0
    assert cli("resume").stdout == "Collecting is on.\n"
    assert daemon.post("/v1/collect", account=ACCOUNT, friends=[{"id": "2"}])["friends"] == 1


def test_duplicate_names_are_disambiguated(service):
    bea = {"id": "1", "name": "Bea", "aliases": ["bea@hub.example"]}
    service.observe(friends=[bea, {"id": "2", "name": "Bea"}, {"id": "3", "name": "Cy"}])
    entries = service.post("/v1/search", account=ACCOUNT, kind="friends")["entries"]
    assert [entry["title"] for entry in entries] == ["Bea (bea@hub.example)", "Bea (2)", "Cy"]
