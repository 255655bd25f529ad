"""Parsing of each site's export format."""

from datetime import UTC, datetime

import pytest

from tests.support import exports
from tests.support.exports import parse_files, parse_records
from whosees.errors import BadInputError
from whosees_schema.access import Rule


def get_view_rules(files):
    return {
        id_: photo.access and photo.access["view"] for id_, photo in parse_records(files, "photos").items()
    }


def test_mastodon_visibility_maps_to_view_rules():
    assert get_view_rules(exports.MASTODON) == {
        "1": Rule(["public"]),
        "2": Rule(["friends"]),
        "3": Rule(["person:bea@toot.example"]),
        "4": None,
    }
    photo = parse_records(exports.MASTODON, "photos")["1"]
    assert (photo.text, photo.tags, photo.alt) == ("Tide & #beach", ["beach"], "A bay")


def test_mastodon_does_not_take_an_unknown_recipient_for_only_me():
    assert get_view_rules(
        {
            "outbox.json": exports.build_mastodon_outbox(
                exports.build_mastodon_status(1, ["https://far.example/groups/9"])
            )
        }
    ) == {"1": None}


def test_mastodon_reads_headerless_lists_and_ignores_blocks_and_mutes():
    assert list(parse_records(exports.MASTODON, "friends")) == ["bea@toot.example", "cy@far.example"]
    groups = {group.name: group.members for group in parse_records(exports.MASTODON, "groups").values()}
    assert groups == {"Café": ["bea@toot.example"], "Sea, sand": ["bea@toot.example", "cy@far.example"]}


@pytest.mark.parametrize("locked", [False, True])
def test_mastodon_locked_flag_sets_friends_open(locked):
    actor = {"id": exports.ACTOR, "preferredUsername": "ada", "manuallyApprovesFollowers": locked}
    (observation,) = parse_files(exports.MASTODON | {"actor.json": exports.encode_json(actor)}).observations
    assert (observation.account, observation.expresses.friends_open) == ("toot.example/ada", not locked)


def test_mastodon_local_ids_use_the_webfinger_domain():
    actor = {"id": exports.ACTOR, "preferredUsername": "ada", "webfinger": "ada@short.example"}
    files = {"outbox.json": exports.MASTODON["outbox.json"], "actor.json": exports.encode_json(actor)}
    assert get_view_rules(files)["3"] == Rule(["person:bea@short.example"])


def test_an_account_is_named_without_www_as_on_pages():
    actor = exports.encode_json({"id": "https://www.toot.example/users/ada", "preferredUsername": "ada"})
    assert (
        parse_files({"lists.csv": exports.MASTODON["lists.csv"], "actor.json": actor}).observations[0].account
        == "toot.example/ada"
    )


def test_exports_of_two_accounts_are_not_mixed():
    other = {
        "two/actor.json": exports.encode_json(
            {"id": "https://toot.example/users/zed", "preferredUsername": "zed"}
        )
    }
    with pytest.raises(BadInputError, match=r"toot\.example/ada and toot\.example/zed"):
        parse_files(exports.MASTODON | other)


@pytest.mark.parametrize(
    ("aspects", "recipients", "allow"),
    [
        ({"Kin": ["bea", "cy"], "Choir": ["cy"]}, ["bea", "cy"], ["group:named:Kin"]),
        ({"Kin": ["bea"], "Choir": ["bea"]}, ["bea"], ["person:bea@pod.example"]),
        ({"Kin": ["bea", "cy"]}, ["bea"], ["person:bea@pod.example"]),
        ({"Kin": ["bea"]}, [], None),
    ],
)
def test_diaspora_infers_an_aspect_only_from_an_unambiguous_recipient_set(aspects, recipients, allow):
    assert get_view_rules(exports.build_diaspora_export(aspects, recipients)) == {"p0": allow and Rule(allow)}


def test_friendica_contacts_and_circles():
    friends, groups = parse_records(exports.FRIENDICA, "friends"), parse_records(exports.FRIENDICA, "groups")
    assert list(friends) == ["bea@node.example", "cy@node.example"]
    assert friends["bea@node.example"].attributes["interests"] == ["choir", "sea"]
    assert [(group.name, group.members, group.automatic) for group in groups.values()] == [
        ("Friends", None, True),
        ("Kin", ["bea@node.example"], None),
    ]


@pytest.mark.parametrize(
    ("fields", "rule"),
    [
        ({"private": 0, "allow_gid": "<2>", "deny_cid": "<3>"}, Rule(["public"])),
        ({"private": 2}, Rule(["public"])),
        (
            {"allow_cid": "<2><3>", "deny_cid": "<3>"},
            Rule(["person:bea@node.example"], ["person:cy@node.example"]),
        ),
        ({"allow_gid": "<~>", "deny_gid": "<3>"}, Rule(["friends"], ["group:3"])),
        ({"allow_gid": "<&>"}, Rule(["group:&"])),
        ({"allow_cid": "<90>"}, Rule()),
        ({"allow_cid": "<90>", "allow_gid": "<3>"}, None),
        ({"deny_cid": "<3>"}, None),
        ({"private": None}, None),
    ],
)
def test_friendica_audiences(fields, rule):
    assert get_view_rules(exports.build_friendica_export(exports.build_friendica_item("a") | fields)) == {
        "a": rule
    }


def test_friendica_reads_tags_and_mentions_and_skips_what_is_not_the_users():
    own_item = exports.build_friendica_item("a")
    own_item["body"] += (
        " #[url=https://node.example/s]sea[/url] @[url=https://node.example/profile/bea]Bea[/url]"
    )
    reshared_item = exports.build_friendica_item(
        "b", body="[share author='Z'][img]https://far.example/photo/z-1.jpg[/img][/share]"
    )
    (photo,) = parse_records(
        exports.build_friendica_export(
            own_item,
            reshared_item,
            exports.build_friendica_item("c", origin=0),
            exports.build_friendica_item("d", gravity=6),
        ),
        "photos",
    ).values()
    assert (photo.id, photo.tags, photo.people, photo.alt) == ("a", ["sea"], ["bea@node.example"], "A bay")


def test_facebook_fixes_only_mojibake_and_separates_duplicate_names():
    names = [friend.name for friend in parse_records(exports.FACEBOOK, "friends").values()]
    assert names == ["Renée", "Noël", "花子", "Sam", "Sam"]
    groups = parse_records(exports.FACEBOOK, "groups")
    assert (groups["1"].name, groups["1"].members) == ("Collègues", ["named:Renée@5"])
    assert [group.kept_out for group in groups.values()] == [None, True]
    assert (
        parse_files(exports.FACEBOOK).skip_counts.not_understood[
            "list members whose name several friends have"
        ]
        == 1
    )


def test_facebook_joins_a_photos_post_and_album_and_gives_it_no_audience():
    (photo,) = parse_records(exports.FACEBOOK, "photos").values()
    assert (photo.text, photo.album, photo.people) == ("Été 🌊 #mer", "Trip", ["named:Renée@5"])
    assert photo.access is None


def test_instagram_detects_files_by_structure_and_ignores_threads():
    (observation,) = parse_files(exports.INSTAGRAM).observations
    assert (observation.account, [friend.id for friend in observation.friends]) == (
        "instagram.com/ada",
        ["bea", "cy.b"],
    )
    assert observation.groups[0].members == ["bea"]
    assert (observation.photos[0].text, observation.photos[0].access) == ("Été #mer", None)


def test_instagram_reads_a_single_record_as_a_list():
    record = {"fbid": "1", "label_values": [{"label": "Gebruikersnaam", "value": "bea"}]}
    assert parse_records({"close_friends.json": exports.encode_json(record)}, "groups")[
        "close_friends"
    ].members == ["bea"]


def test_x_preserves_64_bit_ids_and_replaces_lone_surrogates():
    names = {id_: friend.name for id_, friend in parse_records(exports.X, "friends").items()}
    assert names == {str(exports.LARGE_ID): None, str(exports.LARGE_ID + 1): "Bea"}
    photo = parse_records(exports.X, "photos")["77"]
    assert (photo.text, photo.people) == ("Half an emoji \ufffd & #sea", [str(exports.LARGE_ID + 1)])
    assert (photo.posted_at, photo.access) == (datetime(2025, 3, 1, 9, tzinfo=UTC), None)


def test_flickr_friend_and_family_is_an_unknown_audience_and_duplicate_names_are_separate():
    assert {id_: photo.access for id_, photo in parse_records(exports.FLICKR, "photos").items()} == {
        "1": None,
        "2": {"view": Rule()},
        "3": {"view": Rule(["public"]), "comment": Rule(["friends"])},
    }
    assert list(parse_records(exports.FLICKR, "friends")) == ["2@N01", "alias:samb"]


def test_csv_and_vcard_give_the_same_contacts():
    assert parse_files(exports.GOOGLE).observations == parse_files(exports.VCARD).observations
    friends = parse_records(exports.GOOGLE, "friends")
    assert [friend.name for friend in friends.values()] == ["Renée Roy", "Noël Roy", "Sam", "Sam"]
    assert friends["Renée Roy <roy@mail.example>"].attributes == {
        "email": ["roy@mail.example"],
        "email_domain": ["mail.example"],
        "employer": ["Mill; Co"],
        "birth_year": ["1985"],
    }
    assert {group.name: len(group.members) for group in parse_records(exports.GOOGLE, "groups").values()} == {
        "Kin": 2,
        "Sea, sand": 2,
    }


@pytest.mark.parametrize("prefix", ["", "X-ADDRESSBOOKSERVER-"])
def test_a_vcard_group_can_be_a_card_of_its_own(prefix):
    text = f"BEGIN:VCARD\nFN:Choir\n{prefix}KIND:group\n{prefix}MEMBER:urn:uuid:AB-1\nEND:VCARD\n"
    files = {"a.vcf": f"{text}BEGIN:VCARD\nFN:Bea\nUID:AB-1\nEND:VCARD".encode()}
    assert (
        parse_records(files, "groups")["named:Choir"].members
        == list(parse_records(files, "friends"))
        == ["ab-1"]
    )


def test_an_entry_of_unknown_shape_is_counted_and_the_rest_are_read():
    parsed = parse_files(
        {"your_friends.json": exports.encode_json({"friends_v2": [{"name": "Bea"}, {"title": "Cy"}, 7]})}
    )
    assert len(parsed.observations[0].friends) == 1
    assert +parsed.skip_counts.not_understood == {"entries of an unknown shape": 2}
