"""Forgotten records cannot be recovered from disk or memory, even with the key."""

import gc
import json

import pytest

from tests.support.sample_accounts import build_sample_account
from tests.support.service import ACCOUNT, Service
from whosees.store.database import list_copies
from whosees.store.store import Store
from whosees.system.home import Home

PAGE_BYTES, RESERVED_BYTES, WAL_HEADER_BYTES, FRAME_HEADER_BYTES = 4096, 80, 32, 24
# Upper case here and lower case in records, so that the heap scan does not match this constant.
MARKER = "ZYXQUILL"
SUGGESTION_REQUESTS = {
    "/v1/suggest/groups": {"friend": {"id": "new", "attributes": {"town": ["Wickmoor"]}}},
    "/v1/suggest/audience": {"photo": {"id": "new", "tags": ["kids", "beach"]}},
}


def decrypt_all_pages(home):
    """Return the plaintext of all pages, including free pages and old WAL frames, which SQL hides."""
    # cryptography is a dependency of keyring on Linux only.
    ciphers = pytest.importorskip("cryptography.hazmat.primitives.ciphers")
    key, plaintext = ciphers.algorithms.AES(bytes.fromhex(home.key_file.read_text())), b""
    for file in home.data.iterdir():
        content = file.read_bytes()
        first_offset, gap = (
            (WAL_HEADER_BYTES + FRAME_HEADER_BYTES, FRAME_HEADER_BYTES)
            if file.name.endswith("-wal")
            else (0, 0)
        )
        for start in range(first_offset, len(content), PAGE_BYTES + gap):
            page = content[start : start + PAGE_BYTES]
            cipher = ciphers.Cipher(key, ciphers.modes.CBC(page[-RESERVED_BYTES:][:16]))
            plaintext += cipher.decryptor().update(page[:-RESERVED_BYTES])
    return plaintext


def is_marker_in_memory():
    """Return whether any reachable string contains the marker."""
    gc.collect()
    marker, visited_ids, objects = MARKER.lower(), set(), gc.get_objects()
    while objects:
        obj = objects.pop()
        if type(obj) is str:
            if marker in obj and obj is not marker:
                return True
        elif id(obj) not in visited_ids and obj is not visited_ids:
            visited_ids.add(id(obj))
            objects += gc.get_referents(obj)
            # gc.get_referents omits the keys of a dict that has only string keys.
            objects += obj if type(obj) is dict else ()
    return False


def add_marked_record(service, kind):
    marker = MARKER.lower()
    if kind == "photo":
        photo = {"id": "marked", "tags": [marker, "kids"], "access": {"view": {"allow": ["public"]}}}
        service.observe(photos=[photo])
        return
    friend = {
        "id": f"{marker}-id",
        "aliases": ["marked"],
        "name": marker,
        "attributes": {"town": ["Wickmoor", marker]},
    }
    service.observe(
        friends=[friend, {"id": "Ana Alder", "mutuals": ["marked"]}],
        groups=[{"id": "Work", "members": ["marked"]}, {"id": "Family", "joining": ["marked"]}],
        photos=[{"id": "p0", "people": ["marked"], "access": {"share": {"deny": ["person:marked"]}}}],
    )


def get_suggestions(service):
    return [service.post(path, account=ACCOUNT, **body) for path, body in SUGGESTION_REQUESTS.items()]


@pytest.mark.parametrize(
    ("kind", "forget_request"),
    [
        ("friend", {"account": ACCOUNT, "friend": "marked"}),
        ("photo", {"account": ACCOUNT, "photo": "marked"}),
        ("photo", {"account": ACCOUNT}),
        ("friend", {"everything": True}),
    ],
)
@pytest.mark.slow
def test_forget_erases_the_store_journal_copies_and_caches(service, home, kind, forget_request):
    service.observe(**build_sample_account(20))
    add_marked_record(service, kind)
    service.store.replace_contents(service.store.read_all_rows())
    get_suggestions(service)
    service.poll_until_ready("/v1/search", kind=f"{kind}s", text="a")
    assert (
        list_copies(home.store_file)
        and MARKER.lower().encode() in decrypt_all_pages(home)
        and is_marker_in_memory()
    )

    service.post("/v1/forget", **forget_request)
    assert not list_copies(home.store_file)
    assert MARKER.lower().encode() not in decrypt_all_pages(home)
    assert not is_marker_in_memory()


@pytest.mark.parametrize("kind", ["friend", "photo"])
def test_suggestions_after_forget_match_a_fresh_store(service, tmp_path, kind):
    service.observe(**build_sample_account(20))
    add_marked_record(service, kind)
    before = get_suggestions(service)
    service.post("/v1/forget", account=ACCOUNT, **{kind: "marked"})
    with Store(Home.from_root(tmp_path / "fresh")) as fresh:
        fresh.replace_contents(service.store.read_all_rows())
        assert get_suggestions(service) == get_suggestions(Service.from_store(fresh)) != before


BEA = {
    "friends": [{"id": "17", "aliases": ["bea"], "name": "Bea"}, {"id": "4", "mutuals": ["bea"]}],
    "groups": [{"id": "g", "members": ["bea", "4"]}],
    "photos": [{"id": "p", "people": ["17"]}],
}


@pytest.mark.parametrize("options", [[], ["--newer"]])
def test_a_forgotten_friend_is_not_collected_again_until_allowed(cli, home, tmp_path, options):
    def collect_and_dump():
        with Store(home) as store:
            Service.from_store(store).post("/v1/collect", account=ACCOUNT, **BEA)
            return str([Service.from_store(store).get_stored(kind) for kind in BEA])

    collect_and_dump()
    # The export holds Bea, and an older list of tombstones.
    cli("forget", "--account", ACCOUNT, "--friend", "4")
    (tmp_path / "old.jsonl").write_text(cli("export").stdout)
    assert cli("forget", "--account", ACCOUNT, "--friend", "17").exit_code == 0
    assert cli("import", tmp_path / "old.jsonl", *options).exit_code == 0
    stored = collect_and_dump()
    assert "17" not in stored and "bea" not in stored.lower()
    assert len(json.loads(cli("forgotten", "--json").stdout)["forgotten"]) == 2

    assert cli("forgotten", "--allow", "bea").exit_code == 0
    assert "Bea" in collect_and_dump()


def test_forgetting_everything_does_not_enable_thumbnails(service):
    service.observe(photos=[{"id": "p1"}])
    service.post("/v1/profile/change", thumbnails=False)
    service.post("/v1/forget", everything=True)
    assert service.post("/v1/export")["observations"] == [{"account": "*", "settings": {"thumbnails": False}}]
