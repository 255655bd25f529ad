"""Exports of Hubzilla, Misskey, Pixelfed, LinkedIn and Google Photos, and files that are no export."""

import json

import pytest

from tests.support.exports import parse_files, parse_records
from whosees.errors import BadInputError
from whosees.importers.text import extract_hashtags
from whosees_schema.access import Rule

RELOCATE = {"channel_address": "ada", "url": "https://hub.example"}
HUBZILLA_CHANNEL = {
    "relocate": RELOCATE,
    "channel": {"channel_hash": "own", "channel_prvkey": "SECRET", "channel_default_group": ""},
    "abook": [
        {"abook_xchan": "own", "abook_self": 1},
        {"abook_xchan": "bea", "abook_created": "2021-03-04 05:06:07"},
        {"abook_xchan": "pest", "abook_blocked": 1},
    ],
    "xchan": [{"xchan_hash": "bea", "xchan_name": "Bea &amp; Co", "xchan_addr": "bea@far.example"}],
    "group": [{"id": 7, "hash": "g", "gname": "Family"}, {"id": 8, "hash": "old", "deleted": 1}],
    "group_member": [{"gid": 7, "xchan": "bea"}, {"gid": 7, "xchan": "pest"}],
}


def encode_json(value):
    return json.dumps(value).encode()


def get_view_rules(photos):
    return {id_: photo.access and photo.access["view"] for id_, photo in photos.items()}


def test_hubzilla_channel_and_posts():
    def create_item(id_, **fields):
        body = f"#beach [zmg=https://hub.example/photo/{id_}-2.jpg]x[/zmg] [zmg]https://far.example/photo/z-2[/zmg]"
        return {"item_thread_top": 1, "item_origin": 1, "body": body, **fields}

    items = [
        create_item("a"),
        create_item("b-1", allow_gid="<g>", deny_cid="<bea>", flags=["private"]),
        create_item("c", allow_cid="<own>"),
        create_item("d", flags=["private"], public_scope="contacts"),
        create_item("e", item_origin=0),
    ]
    files = {
        "ada-2026-7.json": encode_json({"relocate": RELOCATE, "item": items}),
        "ada-channel-connections-config-apps.json": encode_json(HUBZILLA_CHANNEL),
    }
    (observation,) = parse_files(files).observations
    assert observation.account == "hub.example/ada"
    assert [(friend.id, friend.name, friend.aliases) for friend in observation.friends] == [
        ("bea", "Bea & Co", ["bea@far.example"])
    ]
    assert [(group.id, group.members) for group in observation.groups] == [("g", ["bea"])]
    assert get_view_rules({photo.id: photo for photo in observation.photos}) == {
        "a": Rule(["public"]),
        "b-1": Rule(["group:g"], ["person:bea"]),
        "c": Rule(),
        "d": None,
    }
    assert "SECRET" not in repr(observation)


def test_misskey_notes():
    notes = [
        {
            "id": id_,
            "visibility": visibility,
            "text": text,
            "visibleUserIds": ["9a"],
            "files": [{"type": "image/webp"}],
        }
        for id_, visibility, text in [
            ("1", "home", ""),
            ("2", "specified", ""),
            ("3", "followers", "@Bea@far.example"),
            ("4", "followers", "@tam"),
        ]
    ]
    photos = parse_records({"notes-2026-05-04-10-11-12.json": encode_json(notes)}, "photos")
    assert get_view_rules(photos) == {
        "1": Rule(["public"]),
        "2": Rule(["person:id:9a"]),
        "3": Rule(["friends", "person:bea@far.example"]),
        "4": None,
    }


def test_pixelfed_files():
    status = {
        "id": "5",
        "visibility": "private",
        "content": "<p>#kids</p>",
        "media_attachments": [{"type": "image"}],
    }
    files = {
        "account.json": encode_json({"id": "https://pix.example/users/ada", "preferredUsername": "Ada"}),
        "pixelfed-followers.json": encode_json(["https://pix.example/bea"]),
        "pixelfed-statuses.json": encode_json([status]),
    }
    (observation,) = parse_files(files).observations
    assert (observation.account, observation.expresses.friends_open) == ("pix.example/ada", None)
    assert [(friend.id, friend.follower) for friend in observation.friends] == [("bea@pix.example", True)]
    assert [(photo.tags, photo.access) for photo in observation.photos] == [
        (["kids"], {"view": Rule(["friends"])})
    ]


def test_google_photos_joins_albums_and_images():
    def create_sidecar(title, timestamp=1):
        return encode_json(
            {"title": title, "photoTakenTime": {"timestamp": str(timestamp)}, "geoData": {"latitude": 0}}
        )

    root = "Takeout/Google Fotos"
    parsed = parse_files(
        {
            f"{root}/Photos from 2020/a.jpg.supplemental-metadata.json": create_sidecar("a.jpg"),
            f"{root}/Photos from 2020/a.jpg.suppl(1).json": create_sidecar("a.jpg", 2),
            f"{root}/Photos from 2020/a(1).jpg": b"",
            f"{root}/Photos from 2020/v.mp4.json": create_sidecar("v.mp4"),
            f"{root}/Kids_/Metadaten.json": encode_json({"title": "Kids!"}),
            f"{root}/Kids_/a.jpg.json": create_sidecar("a.jpg"),
            f"{root}/Kids_/a.jpg": b"",
        }
    )
    photos = parsed.observations[0].photos
    assert [(photo.id, photo.album, photo.access, photo.has_gps) for photo in photos] == [
        ("a.jpg@1", "Kids!", None, None),
        ("a.jpg@2", None, None, None),
    ]
    assert {name.removeprefix(root): key.photo_id for name, key in parsed.media.items()} == {
        "/Photos from 2020/a(1).jpg": "a.jpg@2",
        "/Kids_/a.jpg": "a.jpg@1",
    }


@pytest.mark.parametrize(
    "header",
    [
        "First Name,Last Name,Primary Email,Home City,Organization,Birth Year",
        "Vorname,Nachname,Primäre E-Mail-Adresse,Privat: Ort,Organisation,Geburtsjahr",
        "Vorname,Nachname,E-Mail-Adresse,Ort privat,Firma,Geburtstag",
        "Prénom,Nom,Adresse de messagerie,Ville (domicile),Société,Anniversaire",
    ],
)
def test_thunderbird_and_outlook_columns(header):
    (friend,) = parse_records(
        {"a.csv": f"{header}\nZoë,Ek,z@mail.example,Ulm,Orrery,1990\n".encode()}, "friends"
    ).values()
    assert friend.name == "Zoë Ek"
    assert [friend.attributes[key] for key in ("email", "city", "employer", "birth_year")] == [
        ["z@mail.example"],
        ["Ulm"],
        ["Orrery"],
        ["1990"],
    ]


def test_linkedin_connection_has_its_profile_and_date():
    text = "First Name,Last Name,URL,Company,Connected On\n"
    text += "Zoë,Ek,https://www.linkedin.com/in/Zoe-1,Orrery,02 Mar 2024\n"
    (observation,) = parse_files({"Connections.csv": text.encode()}).observations
    (friend,) = observation.friends
    assert (observation.site, friend.id, friend.attributes["friends_since"]) == (
        "linkedin",
        "zoe-1",
        ["2024-03-02"],
    )


def test_built_in_labels_that_the_user_fills_are_groups():
    text = "Name,Group Membership\nBea,* myContacts ::: * family ::: * coworkers ::: Imported on 1/2\n"
    assert [group.name for group in parse_records({"a.csv": text.encode()}, "groups").values()] == [
        "Family",
        "Coworkers",
    ]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("guests.csv", "bea@mail.example\ncy@mail.example\n"),
        ("followers.csv", "bea@gmail.com\ncy@mail.example\n"),
        (
            "Passwords.csv",
            "name,url,username,password\nshop,https://shop.example/,a,b\nshop,https://shop.example/,c,d\n",
        ),
        ("logins.csv", "url,username,password\nhttps://shop.example,a@mail.example,b\n"),
        ("newsletter.csv", "First Name,Last Name,Email Address\nBea,Ek,bea@mail.example\n"),
    ],
)
def test_file_that_is_no_export_is_refused(name, text):
    with pytest.raises(BadInputError) as error:
        parse_files({name: text.encode()}, is_explicit=True)
    assert error.value.code == "unknown_format"


@pytest.mark.parametrize(
    ("last_row", "friend_count", "note"),
    [
        ("tam@other.exa", 1, "left out"),
        ("tam@third.exa", 2, "may be cut off"),
        ("tam@other.example", 2, None),
    ],
)
def test_doubtful_last_row_is_pointed_out(last_row, friend_count, note):
    parsed = parse_files({"lists.csv": f"Work,bea@other.example\nWork,{last_row}".encode()})
    assert len(parsed.observations[0].friends) == friend_count
    assert [note in text for text in parsed.skip_counts.notes] == ([True] if note else [])


@pytest.mark.parametrize(
    ("name", "header", "site"),
    [
        ("following_accounts.csv", "Account address, Show boosts", "mastodon"),
        ("download.csv", "Account address, Show boosts, Notify on new posts, Languages", "mastodon"),
        ("download.csv", "Account address, Show boosts", "friendica"),
    ],
)
def test_spaces_after_commas_alone_do_not_mean_friendica(name, header, site):
    (observation,) = parse_files({name: f"{header}\nbea@far.example, true\n".encode()}).observations
    assert (observation.site, observation.expresses.friends_open) == (site, None)


def test_friendica_post_from_the_mastodon_api_is_a_photo():
    item = {"guid": "g1", "gravity": 0, "origin": 1, "private": 0, "body": "Pier", "post-type": 16}
    assert list(parse_records({"ada.backup": encode_json({"item": [item]})}, "photos")) == ["g1"]


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-be"])
def test_own_export_in_utf16(encoding):
    line = '{"account": "a/b", "friends": [{"id": "1", "name": "Zoë"}]}\r\n'
    assert parse_records({"export.jsonl": line.encode(encoding)}, "friends")["1"].name == "Zoë"


def test_hashtags_in_any_script():
    assert extract_hashtags("#परिवार 海＃夏休み #a#b page#c &#39;") == ["परिवार", "夏休み", "a", "b"]
