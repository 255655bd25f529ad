"""Suggestions on sites with limited capabilities, and their warnings."""

from tests.support.account_builder import create_rule

VIEW_ONLY = {"operations": ["view"]}
LEVELS_ONLY = {
    **VIEW_ONLY,
    "allow": ["public", "friends"],
    "deny": [],
    "mixes": False,
    "friends_name": "Followers",
}
AUTOMATIC_GROUP = {"id": "all", "name": "Connections", "automatic": True}


def get_view_rules(response):
    return [choice["access"].get("view") for choice in response["choices"]]


def test_an_automatic_group_substitutes_for_the_friends_subject(builder):
    builder.observe(expresses={**VIEW_ONLY, "allow": ["public", "group", "person"]}, groups=[AUTOMATIC_GROUP])
    response = builder.suggest_audience("selfie", current=create_rule("group:all"))
    assert (response["access"], response["wider_than_suggested"]) == (
        {"view": create_rule("group:all")},
        False,
    )
    assert create_rule("friends") not in get_view_rules(response) and not any(
        "cannot" in warning for warning in response["warnings"]
    )
    assert builder.suggest_audience("selfie", current=create_rule("public"))["wider_than_suggested"]


def test_wider_than_suggested_compares_members(builder):
    builder.add_photos(["zqxv"], "group:club", count=3)
    is_wider = {
        subject: builder.suggest_audience("zqxv", current=create_rule(subject))["wider_than_suggested"]
        for subject in ("group:work", "person:ed", "group:fam", "friends")
    }
    assert is_wider == {"group:work": False, "person:ed": False, "group:fam": True, "friends": True}


def test_on_a_site_with_levels_a_group_becomes_only_me(builder):
    builder.observe(expresses={**LEVELS_ONLY, "friends_open": True})
    response = builder.suggest_audience("grandma")
    assert get_view_rules(response) == [create_rule(), create_rule("friends"), create_rule("public")]
    assert "This site cannot set “Family”, so this is narrower." in response["warnings"]
    assert (
        "Anyone can join “Followers” without asking you, and then see it."
        in builder.suggest_audience("selfie")["warnings"]
    )


def test_public_with_a_deny_is_not_offered_on_a_real_site(builder):
    builder.add_photos(["lake"], "public", deny=["person:ed"], count=5)
    builder.observe(expresses=VIEW_ONLY)
    assert builder.suggest_view_rule("lake") == create_rule("friends", deny=["person:ed"])


def test_an_unsupported_deny_becomes_an_allow_list(builder):
    builder.add_photos(["zqxv"], "friends", deny=["person:di"], count=5)
    builder.observe(expresses={**VIEW_ONLY, "deny": []})
    assert builder.suggest_view_rule("zqxv") == create_rule("group:fam", "person:ed")


def test_access_is_empty_if_the_site_cannot_express_a_subset(builder):
    builder.observe(expresses={**LEVELS_ONLY, "only_me": False})
    response = builder.suggest_audience("passport", current=create_rule("friends"))
    assert (response["access"], response["wider_than_suggested"]) == ({}, True)
    assert get_view_rules(response) == [None, create_rule("friends"), create_rule("public")]


def test_a_site_without_the_view_operation_gets_a_comment_rule_and_a_warning(builder):
    builder.observe(
        expresses={"operations": ["comment"], "allow": ["public", "friends", "group"], "deny": []}
    )
    builder.add_photos(["zqxv"], "public", count=4, other_access={"comment": create_rule("group:club")})
    response = builder.suggest_audience("zqxv")
    assert response["access"] == {"comment": create_rule("group:club")}
    assert any("no setting for who sees" in warning for warning in response["warnings"])


def test_deleted_and_kept_out_groups_are_never_offered(builder):
    builder.add_photos(["zqxv"], "group:fam", "group:work", count=4)
    builder.observe(groups=[{"id": "work", "gone": True}, {"id": "club", "kept_out": True}])
    assert builder.suggest_view_rule("zqxv") == create_rule("group:fam")
    for tag in ("zqxv", "chess"):
        assert not any(
            {"group:work", "group:club"} & set(view["allow"])
            for view in get_view_rules(builder.suggest_audience(tag))
        )


def test_a_tagged_person_outside_the_audience_causes_a_warning(builder):
    response = builder.suggest_audience("grandma", people=["bea", "ed"])
    assert response["access"]["view"] == create_rule("group:fam")
    assert "Ed is tagged, but not known to be in this audience." in response["warnings"]
    assert response["choices"][1]["label"] == "Family and Ed"


def test_gps_data_causes_a_warning_only_for_a_wide_audience(builder):
    assert any("GPS" in warning for warning in builder.suggest_audience("sunset", has_gps=True)["warnings"])
    assert not any(
        "GPS" in warning for warning in builder.suggest_audience("grandma", has_gps=True)["warnings"]
    )
