"""Field-level changes to a topic."""

import pytest

from whosees.errors import BadInputError

SAVED = {"sensitivity": 6, "words": ["ring", "lena"], "rules": {"view": "Family", "comment": "Only me"}}


def change_topic(service, name, **change):
    profile = service.post("/v1/profile/change", topic_changes={name: change})
    (topic,) = (topic for topic in profile["topics"] if not topic["built_in"])
    return {field: topic[field] for field in SAVED}


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        ({"sensitivity": 9}, {"sensitivity": 9}),
        ({"rules": {"comment": None, "share": "Work"}}, {"rules": {"view": "Family", "share": "Work"}}),
        ({"add_words": ["veil", "lena"], "remove_words": ["ring"]}, {"words": ["lena", "veil"]}),
    ],
)
def test_omitted_fields_are_preserved(service, change, expected):
    service.observe(account="*", settings={"topics": {"Fiancée": SAVED}})
    assert change_topic(service, "FIANCEE", **change) == SAVED | expected


@pytest.mark.parametrize(
    ("name", "change", "message"),
    [
        ("Fiancée", {"create": True, "sensitivity": 8}, "already a topic"),
        ("Pet", {"create": True, "sensitivity": 8}, "already a topic"),
        ("Fiancée", {"rules": {"view": "Friends with"}}, "rule ends"),
        ("Fiancée", {"add_words": [f"word{index}" for index in range(199)]}, "200"),
    ],
)
def test_an_invalid_change_is_rejected_and_nothing_is_lost(service, name, change, message):
    service.post("/v1/profile/change", topics={"Fiancée": SAVED})
    expected = service.post("/v1/profile")
    with pytest.raises(BadInputError, match=message):
        change_topic(service, name, **change)
    assert service.post("/v1/profile") == expected


def test_an_entry_of_topics_replaces_the_whole_topic(service):
    service.post("/v1/profile/change", topics={"Fiancée": SAVED})
    service.post("/v1/profile/change", topics={"Fiancée": {"sensitivity": 2}})
    assert change_topic(service, "Fiancée") == {"sensitivity": 2, "words": [], "rules": {}}
