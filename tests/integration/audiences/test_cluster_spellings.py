"""The `clusters` method reads a tag by the spelling that the stored photos use."""

from tests.support.account_builder import AccountBuilder, create_rule
from tests.support.service import Service
from whosees.store.store import Store


def set_tags(builder, *tags):
    access = {"view": create_rule("friends")}
    builder.observe(
        photos=[{"id": f"p{index}", "tags": [tag], "access": access} for index, tag in enumerate(tags)]
    )


def get_cluster_responses(builder):
    return builder.post("/v1/clusters"), builder.suggest_audience("sand", method="clusters")


def test_a_respelled_tag_gives_the_same_clusters_after_a_restart(home):
    with Store(home) as store:
        builder = AccountBuilder(Service.from_store(store))
        set_tags(builder, "beachday")
        get_cluster_responses(builder)
        set_tags(builder, "beach day")
        expected = get_cluster_responses(builder)
    with Store(home) as store:
        assert get_cluster_responses(AccountBuilder(Service.from_store(store))) == expected
    assert "“beach day”" in expected[1]["reasons"][0]


def test_the_most_frequent_spelling_names_the_tag(builder):
    set_tags(builder, "sun set", "sunset", "sunset")
    tags = {tag for cluster in builder.post("/v1/clusters")["clusters"] for tag in cluster["tags"]}
    assert tags & {"sun set", "sunset"} == {"sunset"}
