from tests.support import exports
from tests.support.exports import parse_records
from whosees_schema.access import Rule


def get_follower_flags(files):
    return {id_: friend.follower for id_, friend in parse_records(files, "friends").items()}


def test_mastodon_keeps_mentioned_people_in_a_followers_only_audience():
    url = "https://far.example/users/cy"
    status = exports.build_mastodon_status(
        1, [f"{exports.ACTOR}/followers"], [url], [("@cy@far.example", url)]
    )
    photo = parse_records({"outbox.json": exports.build_mastodon_outbox(status)}, "photos")["1"]
    assert photo.access == {"view": Rule(["friends", "person:cy@far.example"])}


def test_friendica_states_both_directions():
    assert get_follower_flags(exports.FRIENDICA) == {"bea@node.example": True, "cy@node.example": False}


def test_instagram_marks_only_listed_followers():
    flags = get_follower_flags(exports.INSTAGRAM)
    assert (flags["cy.b"], flags["bea"]) == (True, None)


def test_x_marks_non_followers_only_with_the_list_of_followers():
    assert set(get_follower_flags(exports.X).values()) == {None}
    followers = exports.build_x_file("follower", [{"follower": {"accountId": exports.LARGE_ID}}])
    flags = get_follower_flags(exports.X | {"data/follower.js": followers})
    assert (flags[str(exports.LARGE_ID)], flags[str(exports.LARGE_ID + 1)]) == (True, False)
