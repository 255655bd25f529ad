"""What an import does to the store."""

import base64
import json
import random
import zipfile
from contextlib import closing
from http.client import HTTPConnection

import pytest

from tests.support import exports
from tests.support.exports import parse_files, write_export
from whosees.errors import BadInputError, NotFoundError
from whosees.importers.export_parser import ParsedExport
from whosees.importers.site_reader import SkipCounts
from whosees_schema.observation import Observation, Photo, RecordCounts

ADA = "toot.example/ada"
CSV_ONLY = {name: data for name, data in exports.MASTODON.items() if name.endswith(".csv")}
FOLLOWS = [{"id": "bea@toot.example"}, {"id": "cy@far.example"}]


def list_accounts(service):
    return [entry["account"] for entry in service.post("/v1/status")["accounts"]]


@pytest.mark.parametrize("newer", [False, True])
@pytest.mark.parametrize("site", exports.ALL)
def test_import_is_idempotent_and_stores_no_secret(service, site, newer):
    (first,) = write_export(service, parse_files(exports.ALL[site])).accounts
    before = service.post("/v1/export")
    (second,) = write_export(service, parse_files(exports.ALL[site]), newer=newer).accounts
    assert first.changed == first.read != RecordCounts()
    assert (second.changed, second.kept) == (RecordCounts(), 0)
    assert service.post("/v1/export") == before
    assert exports.SECRET not in json.dumps(before)


def test_later_lines_of_a_whosees_export_override_earlier_ones(service):
    lines = [{"account": "a", "groups": [{"id": "g", key: ["1"]}]} for key in ("members", "removed")]
    for _ in range(2):
        write_export(service, parse_files({"a.jsonl": b"\n".join(map(exports.encode_json, lines))}))
        assert service.get_stored("groups", "a")["g"]["members"] == []


def test_an_old_export_does_not_overwrite_collected_data(service):
    account, only_me = "node.example/ada", {"view": {"allow": [], "deny": []}}
    bea = {
        "id": "bea@new.example",
        "aliases": ["contact:2"],
        "name": "Bea Wed",
        "attributes": {"location": ["Rye"]},
    }
    service.observe(
        account,
        friends=[bea, {"id": "cy@node.example", "gone": True}],
        groups=[{"id": "2", "name": "Family", "members": [], "complete": True}],
        photos=[{"id": "b", "access": only_me}],
    )
    (report,) = write_export(service, parse_files(exports.FRIENDICA)).accounts
    friends, groups, photos = (service.get_stored(kind, account) for kind in ("friends", "groups", "photos"))
    bea = friends["bea@new.example"]
    assert (bea["name"], bea["attributes"]["location"]) == ("Bea Wed", ["Rye"])
    assert bea["attributes"]["interests"] == ["choir", "sea"]
    assert friends["cy@node.example"]["gone"]
    assert (groups["2"]["name"], groups["2"]["members"]) == ("Family", [])
    assert (photos["b"]["access"], photos["b"]["alt"]) == (only_me, "A bay")
    assert report.kept == 3

    write_export(service, parse_files(exports.FRIENDICA), newer=True)
    assert service.get_stored("groups", account)["2"]["members"] == ["bea@new.example"]
    assert service.get_stored("photos", account)["b"]["access"]["view"]["allow"] == ["public"]


def test_even_a_newer_export_removes_nobody_and_blanks_no_name(service):
    account = "pod.example/ada"
    write_export(service, parse_files(exports.DIASPORA))
    partial = exports.build_diaspora_export({"Kin": ["bea"]})["diaspora_ada_data_x.json"].replace(
        b'"Bea"', b'""'
    )
    write_export(service, parse_files({"diaspora.json": partial}), newer=True)
    assert [friend["name"] for friend in service.get_stored("friends", account).values()] == ["Bea", "Cy"]
    assert len(service.get_stored("groups", account)["named:Kin"]["members"]) == 2


@pytest.mark.slow
def test_long_captions_are_batched_below_the_request_limit(daemon):
    photos = [Photo(str(number), text="é" * 200_000) for number in range(180)]
    (report,) = write_export(daemon, ParsedExport([Observation("a", photos=photos)], SkipCounts())).accounts
    assert report.changed.photos == 180


def test_an_old_whosees_export_removes_no_members(service):
    service.observe(groups=[{"id": "g", "members": ["1"], "complete": True}])
    old_export = b"\n".join(map(exports.encode_json, service.post("/v1/export")["observations"]))
    service.observe(groups=[{"id": "g", "members": ["2"]}])
    write_export(service, parse_files({"old.jsonl": old_export}))
    assert service.get_stored("groups")["g"]["members"] == ["1", "2"]


@pytest.mark.parametrize("page_first", [False, True])
def test_an_ownerless_export_merges_with_collected_data_in_either_order(service, page_first):
    steps = [
        lambda: write_export(service, parse_files(CSV_ONLY)),
        lambda: service.observe(ADA, site="mastodon", friends=FOLLOWS, groups=[{"id": "7", "name": "Café"}]),
    ]
    for step in steps[::-1] if page_first else steps:
        step()
    groups = service.get_stored("groups", ADA)
    assert list_accounts(service) == [ADA]
    assert (set(groups), groups["7"]["members"]) == ({"7", "named:Sea, sand"}, ["bea@toot.example"])
    assert len(service.get_stored("friends", ADA)) == 2


def test_photos_are_remapped_to_a_group_id_collected_later(service):
    write_export(service, parse_files(exports.DIASPORA))
    service.observe("pod.example/ada", groups=[{"id": "7", "name": "Kin"}])
    assert service.get_stored("photos", "pod.example/ada")["p0"]["access"]["view"]["allow"] == ["group:7"]


def test_lists_that_share_or_swap_names_stay_apart(service):
    write_export(service, parse_files(exports.MASTODON))
    service.observe(
        ADA, groups=[{"id": "1", "name": "Café"}, *({"id": index, "name": "Sea, sand"} for index in "23")]
    )
    service.observe(ADA, groups=[{"id": "1", "name": "Old"}, {"id": "4", "name": "Café"}])
    groups = service.get_stored("groups", ADA)
    assert set(groups) == {"1", "2", "3", "4", "named:Sea, sand"}
    assert [id_ for id_ in "1234" if groups[id_].get("members")] == ["1"]


def test_an_unclaimed_export_does_not_go_to_an_account_with_other_friends(service):
    write_export(service, parse_files(CSV_ONLY))
    service.observe("toot.example/work", site="mastodon", friends=[FOLLOWS[0], {"id": "boss@far.example"}])
    assert list_accounts(service) == ["mastodon/unclaimed", "toot.example/work"]


def test_the_archive_claims_the_csv_files_that_came_first(service):
    write_export(service, parse_files(CSV_ONLY))
    write_export(
        service, parse_files({name: exports.MASTODON[name] for name in ("actor.json", "outbox.json")})
    )
    assert list_accounts(service) == [ADA]
    assert len(service.get_stored("groups", ADA)) == 2


@pytest.mark.parametrize("forgotten_in", ["mastodon/unclaimed", ADA])
def test_tombstones_survive_claiming_an_export(service, forgotten_in):
    write_export(service, parse_files(CSV_ONLY))
    service.observe(ADA, friends=FOLLOWS[1:] if forgotten_in == ADA else [])
    service.post("/v1/forget", account=forgotten_in, friend="cy@far.example")
    service.observe(ADA, site="mastodon", friends=FOLLOWS)
    assert (list_accounts(service), list(service.get_stored("friends", ADA))) == ([ADA], ["bea@toot.example"])


def test_an_ambiguous_account_requires_the_account_option(service):
    for account in (ADA, "toot.example/work"):
        service.observe(account, site="mastodon")
    with pytest.raises(BadInputError, match="--account"):
        write_export(service, parse_files(CSV_ONLY))
    write_export(service, parse_files(CSV_ONLY), account=ADA)
    assert (len(service.get_stored("friends", ADA)), service.get_stored("friends", "toot.example/work")) == (
        2,
        {},
    )


def test_an_address_book_does_not_rename_the_site_it_is_added_to(service):
    service.observe(ADA, site="mastodon")
    write_export(service, parse_files(exports.GOOGLE), account=ADA, newer=True)
    assert service.post("/v1/status")["accounts"][0]["site"] == "mastodon"


def test_import_command_prints_a_report_and_is_atomic_across_files(cli, tmp_path):
    (tmp_path / "a.zip").write_bytes(exports.build_zip(exports.MASTODON))
    (tmp_path / "b.vcf").write_bytes(exports.VCARD["contacts.vcf"][:-9])
    failed = cli("import", tmp_path / "a.zip", tmp_path / "b.vcf")
    assert (failed.exit_code, cli("export").stdout) == (2, "")
    assert "b.vcf is cut off" in failed.stderr
    text = cli("import", tmp_path / "a.zip").stdout
    assert f"{ADA}: read 2 friends, 2 groups, 4 photos." in text
    report = json.loads(cli("import", tmp_path / "a.zip", "--json").stdout)
    assert (report["skipped"]["boosts"], sum(report["not_understood"].values())) == (1, 1)


def upload_range(service, job, data):
    if not hasattr(service, "pairing"):
        return service.post("/v1/import/step", job=job, data=base64.b64encode(data).decode())
    headers = {"Authorization": f"Bearer {service.pairing.token}", "Content-Type": "application/octet-stream"}
    with closing(HTTPConnection("127.0.0.1", service.pairing.port)) as connection:
        connection.request("POST", f"/v1/import/step?job={job}", data, headers)
        progress = json.load(connection.getresponse())
    assert "error" not in progress, progress
    return progress


def upload_files(service, files, on_step=lambda: None):
    """Upload `files` as the dashboard does, and return the report and the number of bytes requested."""
    contents, sent_bytes = list(files.values()), 0
    progress = service.post(
        "/v1/import/start", files=[{"name": name, "size": len(data)} for name, data in files.items()]
    )
    while not progress["report"]:
        on_step()
        if byte_range := progress["need"]:
            data = contents[byte_range["file"]][byte_range["start"] : byte_range["end"]]
            progress = upload_range(service, progress["job"], data)
            sent_bytes += len(data)
        else:
            progress = service.post("/v1/import/step", job=progress["job"])
    return progress["report"], sent_bytes


def test_upload_reads_only_needed_ranges_and_does_not_block_other_requests(daemon):
    archive = exports.build_zip(
        {"a.mp4": random.Random(1).randbytes(30_000_000), **exports.MASTODON}, zipfile.ZIP_STORED
    )
    report, sent_bytes = upload_files(daemon, {"a.zip": archive}, lambda: daemon.post("/v1/status"))
    assert report["accounts"][0]["changed"] == {"friends": 2, "groups": 2, "photos": 4}
    assert sent_bytes < len(archive) / 10
    assert len(daemon.get_stored("photos", ADA)) == 4


def test_upload_rejects_a_truncated_archive_accepts_a_directory_and_ends_older_jobs(service):
    with pytest.raises(BadInputError, match="cut off"):
        upload_files(service, {"a.zip": exports.build_zip(exports.X)[:-30]})
    first = service.post("/v1/import/start", files=[{"name": "a.zip", "size": 9}])
    assert list_accounts(service) == []
    upload_files(service, {f"export/{name}": data for name, data in exports.X.items()})
    assert list_accounts(service) == ["x.com/5"]
    with pytest.raises(NotFoundError):
        service.post("/v1/import/step", job=first["job"])
