"""Small synthetic exports, each a mapping from path to bytes, and helpers to archive and import them."""

import csv
import gzip
import io
import json
import tarfile
import zipfile

from whosees.importers.export_parser import parse_export
from whosees.importers.sources import Source
from whosees.service.imports.writer import ImportWriter

SECRET = "hunter2-must-stay-behind"
PUBLIC = "https://www.w3.org/ns/activitystreams#Public"
ACTOR = "https://toot.example/users/ada"


def encode_json(value):
    return json.dumps(value).encode()


def create_mojibake(text):
    return text.encode().decode("latin-1")


def build_mastodon_status(number, to, cc=(), mentions=(), media="image/png", **overrides):
    tags = [{"type": "Mention", "name": name, "href": href} for name, href in mentions]
    note = {
        "id": f"{ACTOR}/statuses/{number}",
        "published": "2025-03-01T09:00:00Z",
        "summary": None,
        "content": "<p>Tide &amp; <a href='x'>#<span>beach</span></a></p>",
        "to": to and list(to),
        "cc": None if to is None else list(cc),
        "attachment": [{"mediaType": media, "name": "A bay"}],
        "tag": [*tags, {"type": "Hashtag", "name": "#beach"}],
    }
    return {"type": "Create", "actor": ACTOR, "object": note | overrides}


def build_mastodon_outbox(*items):
    return encode_json({"totalItems": len(items), "orderedItems": items})


MASTODON = {
    "outbox.json": build_mastodon_outbox(
        build_mastodon_status(1, [PUBLIC]),
        build_mastodon_status(2, [f"{ACTOR}/followers"]),
        build_mastodon_status(
            3, ["https://toot.example/users/bea"], mentions=[("@Bea", "https://toot.example/users/bea")]
        ),
        build_mastodon_status(4, None),
        build_mastodon_status(5, [PUBLIC], media="video/mp4"),
        {"type": "Announce", "object": "https://far.example/1"},
    ),
    "actor.json": encode_json(
        {"id": ACTOR, "preferredUsername": "Ada", "publicKey": {"publicKeyPem": SECRET}}
    ),
    "following_accounts.csv": b"Account address,Show boosts,Notify on new posts,Languages\n"
    b'bea@toot.example,true,false,\nCy@far.example,true,true,"en, fr"\n',
    "lists.csv": 'Café,bea@toot.example\n"Sea, sand",bea@toot.example\n"Sea, sand",cy@far.example\n'.encode(),
    "blocked_accounts.csv": b"troll@far.example\n",
    "muted_accounts.csv": b"Account address,Hide notifications\nbore@far.example,true\n",
}


def build_diaspora_export(aspects, *recipient_lists):
    people = sorted({person for members in aspects.values() for person in members})
    contacts = [
        {
            "account_id": f"{person}@pod.example",
            "person_guid": f"g{person}",
            "person_name": person.title(),
            "receiving": True,
            "contact_groups_membership": [name for name, members in aspects.items() if person in members],
        }
        for person in people
    ]
    posts = [
        {
            "entity_type": "status_message",
            "entity_data": {
                "guid": f"p{n}",
                "public": False,
                "text": "#sea @{B; bea@pod.example}",
                "photos": [{}],
            },
            "subscribed_users_ids": [f"{person}@pod.example" for person in recipients],
        }
        for n, recipients in enumerate(recipient_lists)
    ]
    user = {
        "private_key": SECRET,
        "profile": {"entity_type": "profile", "entity_data": {"author": "ada@pod.example"}},
        "contact_groups": [{"name": name} for name in aspects],
        "contacts": contacts,
        "posts": posts,
    }
    return {"diaspora_ada_data_x.json": encode_json({"version": "2.0", "user": user})}


DIASPORA = build_diaspora_export({"Kin": ["bea", "cy"], "Choir": ["cy"]}, ["bea", "cy"], [])


def build_friendica_contact(number, nick, **overrides):
    url = f"https://node.example/profile/{nick}"
    return {
        "id": number,
        "name": nick.title(),
        "addr": f"{nick}@node.example",
        "url": url,
        "rel": 3,
    } | overrides


def build_friendica_item(name, private=1, **overrides):
    body = f"[url=https://node.example/x][img=https://node.example/photo/{name}-1.jpeg]A bay[/img][/url]"
    return {"guid": f"guid-{name}", "gravity": 0, "origin": 1, "private": private, "body": body} | overrides


def build_friendica_export(*items):
    account = {
        "baseurl": "https://node.example",
        "user": {"nickname": "ada", "def_gid": "1", "password": SECRET, "page-flags": 0},
        "contact": [
            build_friendica_contact(1, "ada", self=1, prvkey=SECRET),
            build_friendica_contact("2", "bea", location="Bath", keywords="sea, choir"),
            build_friendica_contact(3, "cy", rel=2),
            build_friendica_contact(4, "dot", deleted="1"),
            build_friendica_contact(5, "eli", pending=1),
        ],
        "pconfig": [{"k": "token", "v": SECRET}],
        "circle": [
            {"id": 1, "name": "Friends"},
            {"id": 2, "name": "Kin"},
            {"id": 3, "name": "Old", "deleted": 1},
        ],
        "circle_member": [{"gid": 2, "contact-id": number} for number in (2, 4, 5)],
    }
    return {"ada.backup": encode_json(account) + b"\n" + encode_json({"item": items}) + b"\n"}


FRIENDICA = build_friendica_export(
    build_friendica_item("a", allow_cid="<90>", allow_gid="<2>", deny_cid="<3>"), build_friendica_item("b", 0)
)


def build_facebook_list(fbid, name, *members):
    nested = [
        {"title": "", "dict": [{"label": "Nom", "value": create_mojibake(member)}]} for member in members
    ]
    return {
        "fbid": fbid,
        "label_values": [{"label": "Nom", "value": create_mojibake(name)}, {"dict": nested}],
    }


_FRIENDS = [create_mojibake("Renée"), "Noël", "花子", "Sam", "Sam"]
_MEDIA = {"uri": "posts/media/Trip/771.jpg", "media_metadata": {"upload_ip": SECRET}}
FACEBOOK = {
    "connections/friends/your_friends.json": encode_json(
        {"friends_v2": [{"name": n, "timestamp": 5} for n in _FRIENDS]}
    ),
    "connections/friends/removed_friends.json": encode_json(
        {"deleted_friends_v2": [{"name": "Ex", "timestamp": 5}]}
    ),
    "connections/friends/your_post_audiences.json": encode_json(
        [
            build_facebook_list("1", "Collègues", "Renée", "Sam"),
            build_facebook_list("2", "Restricted", "Noël"),
        ]
    ),
    "activity/posts/your_posts__check_ins__photos_and_videos_1.json": encode_json(
        [
            {
                "timestamp": 1700000000,
                "data": [{"post": create_mojibake("Été 🌊 #mer")}],
                "attachments": [{"data": [{"media": _MEDIA}]}],
                "tags": [{"name": create_mojibake("Renée")}, {"name": "Sam"}],
            },
            {"timestamp": 1700000001, "data": [{"post": "Words alone"}]},
        ]
    ),
    "activity/posts/album/0.json": encode_json({"name": "Trip", "photos": [_MEDIA]}),
    "activity/messages/inbox/bob/files/card.vcf": b"BEGIN:VCARD\nFN:A plumber\nEND:VCARD\n",
}

INSTAGRAM = {
    "following.json": encode_json(
        {
            "relationships_following": [
                {"title": "bea", "string_list_data": [{"href": "https://instagram.com/_u/bea"}]}
            ]
        }
    ),
    "followers_1.json": encode_json([{"title": "", "string_list_data": [{"value": "cy.b"}]}]),
    "close_friends.json": encode_json(
        [
            {
                "label_values": [
                    {"label": "Naam", "value": "beatrice"},
                    {"label": "Gebruikersnaam", "value": "bea"},
                ]
            }
        ]
    ),
    "threads/following.json": encode_json({"text_post_app_text_post_app_following": [{"title": "stranger"}]}),
    "personal_information.json": encode_json(
        {"profile_user": [{"string_map_data": {"Username": {"value": "ada"}, "Email": {"value": SECRET}}}]}
    ),
    "content/posts_1.json": encode_json(
        [{"media": [{"uri": "media/posts/9.jpg", "title": create_mojibake("Été #mer")}]}]
    ),
}


def build_x_file(kind, entries):
    return f"window.YTD.{kind}.part0 = ".encode() + encode_json(entries)


LARGE_ID = 2**53
TWEET = {
    "id_str": "77",
    "created_at": "Sat Mar 01 09:00:00 +0000 2025",
    "full_text": "Half an emoji \ud83c &amp; #sea https://t.co/abc",
    "entities": {"user_mentions": [{"id": str(LARGE_ID + 1), "name": "Bea"}, {"id": "-1", "name": "Gone"}]},
    "extended_entities": {"media": [{"type": "photo"}]},
}
X = {
    "data/account.js": build_x_file("account", [{"account": {"accountId": "5", "email": SECRET}}]),
    "data/following.js": build_x_file(
        "following", [{"following": {"accountId": n}} for n in (LARGE_ID, LARGE_ID + 1)]
    ),
    "data/tweets.js": build_x_file("tweets", [{"tweet": TWEET}]),
    "Your archive.html": b"<html>",
}

FLICKR = {
    "account_profile.json": encode_json({"nsid": "1@N01"}),
    "contacts_part001.json": b'{"contacts": {"Sam": "https://www.flickr.com/people/2@N01/",'
    b' "Sam": "https://www.flickr.com/people/SamB/"}}',
    "photo_1.json": encode_json({"id": "1", "privacy": "friend & family", "tags": [{"tag": "sea"}]}),
    "photo_2.json": encode_json(
        {"id": "2", "privacy": "private", "comment_permissions": "any flickr member"}
    ),
    "photo_3.json": encode_json({"id": "3", "privacy": "public", "comment_permissions": "people you follow"}),
}

GOOGLE_ROWS = [
    [
        "First Name",
        "Last Name",
        "Organization Name",
        "Birthday",
        "Notes",
        "Labels",
        "E-mail 1 - Value",
        "Phone 1 - Value",
    ],
    [
        "Renée",
        "Roy",
        "Mill; Co",
        "1985-07-04",
        f"Door\n{SECRET}",
        "Kin ::: * myContacts",
        "roy@mail.example",
        "",
    ],
    ["Noël", "Roy", "", "--07-04", "", "Kin ::: Sea, sand", "roy@mail.example ::: n@work.example", ""],
    ["Sam", "", "", "", "", "Sea, sand", "", "+44 20 7946 0001"],
    ["Sam", "", "", "", "", "* starred", "", "+44 20 7946 0002"],
]

VCARD = {
    "contacts.vcf": f"""BEGIN:VCARD
VERSION:2.1
N;CHARSET=ISO-8859-1;ENCODING=QUOTED-PRINTABLE:Roy;Ren=E9=
e;;;
ORG:Mill\\; Co;Sales
BDAY:19850704
NOTE:{SECRET}
EMAIL;HOME:roy@mail.example
CATEGORIES:Kin,myContacts
END:VCARD
begin:vcard
fn:Noël Roy
BDAY;X-APPLE-OMIT-YEAR=1604:1604-07-04
item1.EMAIL;LABEL="a:b":roy@mail.example
EMAIL:n@work.example
CATEGORIES:Kin,Sea\\, s
 and
end:vcard
BEGIN:VCARD
FN:Sam
TEL:020 7946 0001
CATEGORIES:Sea\\, sand
END:VCARD
BEGIN:VCARD
FN:Sam
TEL:020 7946 0002
END:VCARD
""".replace("\n", "\r\n").encode()
}


def encode_csv(rows, encoding="utf-8", **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue().encode(encoding)


GOOGLE = {"contacts.csv": encode_csv(GOOGLE_ROWS)}
WHOSEES = {"whosees.jsonl": encode_json({"account": "a", "friends": [{"id": "1", "name": "Bea"}]}) + b"\n"}

ALL = {
    "mastodon": MASTODON,
    "diaspora": DIASPORA,
    "friendica": FRIENDICA,
    "facebook": FACEBOOK,
    "instagram": INSTAGRAM,
    "x": X,
    "flickr": FLICKR,
    "google": GOOGLE,
    "vcard": VCARD,
    "own": WHOSEES,
}


def build_zip(files, method=zipfile.ZIP_DEFLATED):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        for name, content in files.items():
            archive.writestr(zipfile.ZipInfo(name), content, method)
    return data.getvalue()


def build_tar(files):
    data = io.BytesIO()
    with tarfile.open(fileobj=data, mode="w") as archive:
        for name, content in files.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(content)
            archive.addfile(entry, io.BytesIO(content))
    return data.getvalue()


def compress_gzip(data):
    return gzip.compress(data, mtime=0)


def parse_files(files, is_explicit=False):
    """Parse `files` as if found in a directory or, with `named`, each given explicitly by the user."""
    return parse_export(
        Source(name, len(data), lambda data=data: io.BytesIO(data), is_explicit)
        for name, data in files.items()
    )


def parse_records(files, kind, is_explicit=False):
    (observation,) = parse_files(files, is_explicit).observations
    return {record.id: record for record in getattr(observation, kind)}


def write_export(service, parsed, account=None, newer=False):
    writer = ImportWriter(service.call, parsed, account, newer)
    list(writer)
    return writer.report
