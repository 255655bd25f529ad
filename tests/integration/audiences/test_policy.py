"""Access evaluation and rule expressions against a stored account."""

import pytest

from tests.support.account_builder import create_rule
from whosees.errors import NotFoundError


def test_a_photo_rule_overrides_the_default_policy(builder, service):
    builder.observe(photos=[{"id": "unknown"}])
    builder.add_photos(
        [], "group:fam", "group:work", deny=["person:cy"], other_access={"download": create_rule("public")}
    )

    def get_access(photo, operation="view"):
        return builder.post("/v1/who-may", photo=photo, operation=operation)

    assert (
        get_access("unknown")["friends"],
        get_access("unknown")["known"],
        get_access("p0", "comment")["friends"],
    ) == (
        [],
        False,
        [],
    )
    service.post("/v1/profile/change", default_policy={"view": "permit", "comment": "permit"})
    assert (get_access("unknown")["friends"], get_access("unknown")["public"]) == (
        ["bea", "cy", "di", "ed"],
        False,
    )
    assert (
        get_access("p0")["friends"]
        == get_access("p0", "comment")["friends"]
        == get_access("p0", "download")["friends"]
        == ["bea", "di"]
    )
    with pytest.raises(NotFoundError):
        get_access("absent")


@pytest.mark.parametrize(
    ("expression", "names"),
    [
        ('Friends with school = "Art School"', "Bea Di"),
        ("friends WITH School=“art school”", "Bea Di"),
        ("Family, Colleagues", "Bea Cy Di"),
        ("Family and Chess club except Work", "Bea Cy Ed"),
        ("Friends with age >= 18", "Bea"),
        ("Friends with age < 18 or school = Art School and city = Paris", "Cy Di"),
        ("Friends with (age < 18 or school = Art School) and city = Paris", "Di"),
        # Ed's school is unknown, so a negated condition does not match him.
        ("Friends with not school = Purdue", "Bea Di"),
        ("Friends with school != Purdue", "Bea Di"),
        ("Only me", ""),
        ("Best Friends", ""),
        ("Friends except Exes", ""),
        ('Friends with school = "__import__(os)"', ""),
    ],
)
def test_an_expression_matches_the_expected_friends(builder, expression, names):
    assert [
        friend["name"] for friend in builder.post("/v1/profile/match", expression=expression)["friends"]
    ] == names.split()


def test_a_relationship_maps_to_the_groups_that_the_user_picks(builder):
    builder.post("/v1/profile/change", relationships={"Best Friends": ["chess CLUB"], "Family": []})
    match = builder.post("/v1/profile/match", expression="Best Friends, Family")
    assert (match["rule"], match["unknown"]) == (create_rule("group:club"), ["Family"])
