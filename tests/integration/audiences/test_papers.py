"""The papers' worked examples, through the service.

Xu and Sun's four methods are in tests/unit/test_closeness.py.
"""

import pytest

from tests.support.account_builder import AccountBuilder, create_rule, needs_model
from whosees.features.photos import get_photo_matrices
from whosees.text.lexicon import TOPICS


def build_card(tags, **topics):
    return {"whosees_card": 1, "topics": topics, "tags": tags}


@pytest.mark.parametrize("method", ["auto", "probability", "odds", "entropy", "collaborative"])
def test_xu_sun_example_1_in_group_mode_and_appointed_person_mode(builder, service, method):
    builder.add_photos(
        [], "group:fam", count=2, album="vacation", other_access={"comment": create_rule("group:fam")}
    )
    assert builder.suggest_audience(album="vacation", method=method)["access"] == dict.fromkeys(
        ["view", "comment"], create_rule("group:fam")
    )

    bob = AccountBuilder(service, "bob").observe(friends=[{"id": "david"}, {"id": "eve"}])
    bob.add_photos(
        ["Job Data"], "person:david", count=2, other_access={"download": create_rule("person:david")}
    )
    access = bob.suggest_audience("Job Data", method=method)["access"]
    assert access == dict.fromkeys(["view", "download"], create_rule("person:david"))
    assert bob.post("/v1/who-may", photo="p0", operation="download")["friends"] == ["david"]
    assert bob.post("/v1/who-may", photo="p0", operation="share")["friends"] == []


def test_xu_sun_matrices_and_equation_8(builder, service):
    builder.add_photos(["a", "b"], "group:fam")
    builder.add_photos(["a"], "group:work", "person:ed")
    builder.add_photos(["b"], "group:fam")
    matrices = get_photo_matrices(service.store.get_account(builder.account))
    groups, group_item = matrices.build_group_item_matrix()
    assert dict(zip(groups, group_item.toarray().tolist(), strict=True)) == {
        "public": [0, 0, 0],
        "group:fam": [1, 0, 1],
        "group:work": [0, 1, 0],
    }
    assert matrices.build_visitor_item_matrix()[1].toarray().tolist() == [[0, 1, 0]]
    assert matrices.item_tag.toarray().tolist() == [[1, 1], [1, 0], [0, 1]]
    # Family: 1/2 + 2/2. Work and Ed: 1/2 each. As shares of 2.5:
    ranked = builder.suggest_audience("a", "b", method="probability")["subjects"][:3]
    assert [entry["probability"] for entry in ranked] == pytest.approx([0.6, 0.2, 0.2])
    assert ranked[0]["subject"] == "group:fam"


def test_collaborative_filtering_finds_people_for_a_photo(builder):
    builder.add_photos(["chess"], "person:di", "person:ed", count=3)
    builder.add_photos(["piano"], "person:bea", "person:cy", count=3)
    assert builder.suggest_view_rule("chess", method="collaborative") == create_rule("person:di", "person:ed")
    completed_rule = builder.suggest_view_rule(
        method="collaborative", access={"view": create_rule("person:bea")}
    )
    assert completed_rule == create_rule("person:bea", "person:cy")


def test_collaborative_filtering_finds_photos_for_a_friend(builder):
    builder.add_photos([], "person:di", "person:ed", "person:new")
    builder.add_photos([], "person:di", "person:ed")
    builder.add_photos([], "person:cy")
    builder.add_photos([], "person:di", "person:ed", deny=["person:new"])

    def get_recommended_ids(friend):
        return [
            entry["id"]
            for entry in builder.post("/v1/suggest/photos", friend=friend)["photos"]
            if entry["recommended"]
        ]

    assert get_recommended_ids({"id": "new"}) == ["p1"]
    assert get_recommended_ids({"id": "newer", "attributes": {"school": ["Purdue"]}}) == ["p2"]
    assert get_recommended_ids({"id": "newest"}) == []


def test_appgen_example_1_a_profile_serves_the_first_photo(builder):
    assert builder.suggest_view_rule("tennis", method="topics") == create_rule("public")
    builder.set_topics(sport={"sensitivity": 9})
    response = builder.suggest_audience("tennis", method="topics")
    assert (response["access"]["view"], response["sensitivity"]) == (create_rule("group:fam"), 9)


def test_appgen_example_2_expressions_with_and_without_a_condition(builder):
    builder.set_topics(photography={"rules": {"view": "Friends, Colleagues"}})
    assert builder.suggest_view_rule("photography", method="topics") == create_rule("friends", "group:work")
    builder.observe(friends=[{"id": "ed", "attributes": {"HighSchool": ["ArtSchoolLondon"]}}])
    builder.set_topics(photography={"rules": {"view": "Friends with HighSchool = ArtSchoolLondon"}})
    assert builder.suggest_view_rule("photography", method="topics") == create_rule("person:ed")


def test_appgen_example_3_policies_with_access_modes(builder):
    builder.observe(
        friends=[{"id": "cy", "attributes": {"topics": ["sport", "pet"]}}],
        groups=[{"id": "u2", "name": "U2Fans", "members": ["bea"]}],
    )
    pet_lovers = "Anyone with topics = pet"
    builder.set_topics(
        entertainment={"rules": {"view": "U2Fans"}}, pet={"rules": {"view": pet_lovers, "modify": pet_lovers}}
    )
    assert builder.suggest_audience("concert")["access"] == {"view": create_rule("group:u2")}
    assert builder.suggest_audience("puppy")["access"] == dict.fromkeys(
        ["view", "modify"], create_rule("person:cy")
    )


@needs_model
def test_appgen_table_1_categories_fall_in_separate_clusters(builder):
    categories = [
        "fruit flower seed cinnamon watermelon",
        "indian american iranian czech cuban",
        "motion jump flight tilt",
    ]
    for tags in categories:
        builder.add_photos(tags.split(), "public")
    clusters = builder.post("/v1/clusters")["clusters"]
    assert 1 < len(clusters) < 14
    assert all(any(set(entry["tags"]) <= set(tags.split()) for tags in categories) for entry in clusters)


def test_clusters_are_updated_when_tags_are_added(builder):
    builder.add_photos(["oak", "pine", "birch", "maple", "elm", "willow"], "public")
    builder.add_photos(["beer", "wine", "vodka", "whiskey", "rum", "brandy"], "group:club")
    assert builder.suggest_view_rule("tequila", method="clusters") == create_rule("group:club")
    assert builder.suggest_view_rule("beech", method="clusters") == create_rule("public")
    assert builder.suggest_view_rule("beech", "oak", "tequila", method="clusters") == create_rule(
        "group:club"
    )
    builder.add_photos(["cognac"], "group:club")
    (cluster,) = (entry for entry in builder.post("/v1/clusters")["clusters"] if "cognac" in entry["tags"])
    assert (cluster["sensitivity"], cluster["audience"], len(cluster["tags"]) > 1) == (10, "Chess club", True)


def test_social_method_uses_the_nearest_card_then_falls_back(builder, service):
    inverted_topics = {name: 11 - sensitivity for name, sensitivity in TOPICS.items()}
    cards = {
        "other": build_card({"automobile": 1, "bridge": 10}, **inverted_topics),
        "bob": build_card({"automobile": 9}),
    }
    service.post("/v1/profile/change", cards=cards)
    assert builder.suggest_audience("automobile", method="social")["sensitivity"] == 9
    assert builder.suggest_audience("bridge", method="social")["sensitivity"] == 10
    assert builder.suggest_audience("car", method="social")["sensitivity"] == 9
    service.post("/v1/profile/change", nearest_cards=1)
    assert builder.suggest_audience("bridge", method="social")["sensitivity"] == TOPICS["travel"]
