"""Parsing of exports that are archived, re-saved, renamed, truncated or oversized."""

import csv
import io
import zipfile

import pytest

from tests.support import exports
from tests.support.exports import parse_files
from whosees.errors import BadInputError
from whosees.importers.archives import FREE_EXPANSION_BYTES

ARCHIVERS = {
    "a.zip": exports.build_zip,
    "a.tar": exports.build_tar,
    "a.tar.gz": lambda files: exports.compress_gzip(exports.build_tar(files)),
    "renamed": exports.build_zip,
    "parts.zip": lambda files: exports.build_zip(
        {f"{index}.zip": exports.build_zip(dict([entry])) for index, entry in enumerate(files.items())}
    ),
    "mac.zip": lambda files: exports.build_zip(
        {"__MACOSX/._outbox.json": b"\0\5"} | {f"a/b/{name}": data for name, data in files.items()}
    ),
}


def get_error_code(files):
    with pytest.raises(BadInputError) as error:
        parse_files(files, is_explicit=True)
    return error.value.code


@pytest.mark.parametrize("archive_name", ARCHIVERS)
@pytest.mark.parametrize("site", exports.ALL)
def test_archive_format_does_not_change_the_result(site, archive_name):
    packed = {archive_name: ARCHIVERS[archive_name](exports.ALL[site])}
    assert (
        parse_files(packed, is_explicit=True).observations
        == parse_files(exports.ALL[site]).observations
        != []
    )


@pytest.mark.parametrize(
    ("files", "name"),
    [
        (exports.MASTODON, "outbox.json"),
        (exports.MASTODON, "lists.csv"),
        (exports.MASTODON, "following_accounts.csv"),
        (exports.DIASPORA, "diaspora_ada_data_x.json"),
        (exports.FRIENDICA, "ada.backup"),
        (exports.FACEBOOK, "connections/friends/your_friends.json"),
        (exports.INSTAGRAM, "following.json"),
        (exports.X, "data/following.js"),
        (exports.GOOGLE, "contacts.csv"),
        (exports.VCARD, "contacts.vcf"),
        (exports.WHOSEES, "whosees.jsonl"),
    ],
)
def test_a_renamed_file_is_detected_by_content(files, name):
    assert (
        parse_files({"download": files[name]}, is_explicit=True).observations
        == parse_files({name: files[name]}).observations
    )


CSV_VARIANTS = {
    "semicolons": lambda rows: exports.encode_csv(rows, delimiter=";"),
    "windows": lambda rows: exports.encode_csv(rows, "cp1252"),
    "unicode text": lambda rows: exports.encode_csv(rows, "utf-16", delimiter="\t"),
    "mark and quotes": lambda rows: exports.encode_csv(rows, "utf-8-sig", quoting=csv.QUOTE_ALL),
    "old mac": lambda rows: exports.encode_csv(rows, lineterminator="\n").replace(b"\n", b"\r"),
    "columns moved": lambda rows: exports.encode_csv([row[::-1] for row in rows]),
    "day number": lambda rows: exports.encode_csv(rows).replace(b"1985-07-04", b"31232"),
    "sep line": lambda rows: b"sep=;\r\n" + exports.encode_csv(rows, delimiter=";"),
    "title": lambda rows: exports.encode_csv([["My people", ""], ["", ""], *rows]),
    "padding": lambda rows: exports.encode_csv([["", *row, "", ""] for row in [*rows, [], []]]),
    "no last line end": lambda rows: exports.encode_csv(rows).rstrip(),
    "hard spaces": lambda rows: exports.encode_csv(rows).replace(b"* my", "*\xa0my".encode()),
    "spreadsheet values": lambda rows: (
        exports.encode_csv(rows).replace(b"true", b"TRUE").replace(b"1985-07-04", b"7/4/1985")
    ),
}


@pytest.mark.parametrize("variant", CSV_VARIANTS)
@pytest.mark.parametrize("name", ["contacts.csv", "lists.csv", "following_accounts.csv"])
def test_spreadsheet_csv_variants_parse_identically(name, variant):
    data = (exports.GOOGLE | exports.MASTODON)[name]
    rows = list(csv.reader(io.StringIO(data.decode(), newline="")))
    assert (
        parse_files({name: CSV_VARIANTS[variant](rows)}).observations
        == parse_files({name: data}).observations
    )


@pytest.mark.parametrize(
    ("name", "data"),
    [
        *((name, ARCHIVERS[name](exports.FACEBOOK)) for name in ("a.zip", "a.tar.gz")),
        *exports.DIASPORA.items(),
        ("tweets.js", exports.X["data/tweets.js"]),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_truncation_at_any_byte_raises_cut_off(name, data):
    assert {get_error_code({name: data[:size]}) for size in range(30, len(data))} == {"cut_off"}


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("a.tar", exports.build_tar(exports.FLICKR)[:2048]),
        ("ada.backup", exports.FRIENDICA["ada.backup"][:-9]),
        ("whosees.jsonl", exports.WHOSEES["whosees.jsonl"][:-9]),
        ("contacts.vcf", exports.VCARD["contacts.vcf"][:-9]),
        ("contacts.vcf", b"BEGIN:VCARD\nFN:A\nEND:VCARD\nBEG"),
        ("contacts.csv", exports.GOOGLE["contacts.csv"][:-25]),
        ("contacts.csv", exports.GOOGLE["contacts.csv"].partition(b"Door")[0]),
        ("lists.csv", exports.MASTODON["lists.csv"][:-10]),
        ("following_accounts.csv", exports.MASTODON["following_accounts.csv"].partition(b"far.")[0]),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_truncation_within_a_record_raises_cut_off(name, data):
    assert get_error_code({name: data}) == "cut_off"


@pytest.mark.parametrize(
    ("name", "data", "code"),
    [
        ("facebook.zip", exports.build_zip({"friends/your_friends.html": b"<html>", "a.jpg": b""}), "html"),
        ("followers_1.html", b"<html><head>", "html"),
        ("export.zip", b"<!DOCTYPE html>Sign in", "html"),
        ("blocked_accounts.csv", exports.MASTODON["blocked_accounts.csv"], "not_friends"),
        ("download.csv", exports.MASTODON["muted_accounts.csv"], "not_friends"),
        ("outbox.json", b'{"orderedItems": [1 2], "more": "of the file"}', "invalid"),
        ("outbox.json", b'{"mail": []}', "unknown_format"),
        ("photos.zip", exports.build_zip({"a.jpg": b""}), "unknown_format"),
        ("sales.csv", b"Name,Total\nBea,3\n", "unknown_format"),
        ("cat.png", b"\x89PNG\r\n\x1a\n" + bytes(range(256)), "unknown_format"),
        ("mailing lists.csv", b"Name,E-mail\nBea,bea@mail.example\n", "unknown_format"),
        ("guests.csv", b"Bea,bea@mail.example\nCy,cy@mail.example\n", "unknown_format"),
        ("contacts.csv", b"", "empty"),
        ("lists.csv", "山、海,bea@toot.example\n".encode("shift_jis"), "encoding"),
        ("a.zip", exports.build_zip(exports.X, zipfile.ZIP_BZIP2), "packed"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_unsupported_file_raises_a_specific_error_code(name, data, code):
    assert get_error_code({name: data}) == code


def test_an_empty_list_is_no_error():
    files = {
        "your_friends.json": b'{"friends_v2": []}',
        "following.js": exports.build_x_file("following", []),
    }
    parsed = parse_files(files | {"followers_1.json": b"[]", "outbox.json": exports.build_mastodon_outbox()})
    assert (parsed.observations, +parsed.skip_counts.not_understood) == ([], {})


def test_excessive_nesting_is_rejected():
    nested = exports.FLICKR
    for _ in range(3):
        nested = {"a.zip": exports.build_zip(nested)}
    assert parse_files(nested).observations
    assert get_error_code({"a.zip": exports.build_zip(nested)}) == "too_deep"
    assert get_error_code({"outbox.json": b"[" * 1_000_000}) == "too_deep"


@pytest.mark.slow
def test_excessive_expansion_is_rejected():
    spaces = b" " * (2 * FREE_EXPANSION_BYTES)
    assert get_error_code({"a.zip": exports.build_zip({"outbox.json": spaces})}) == "too_large"
    assert get_error_code({"outbox.json.gz": exports.compress_gzip(spaces) * 100}) == "too_large"
    assert get_error_code({"outbox.json": b'["' + spaces}) == "too_large"
