"""A store, a backup and an export of each format, with invented people and every kind of record.

Never regenerate a `format-N` directory once its format is released: every later version must open its files
as they are. A new format adds a directory. Any new field or row kind is a new format, since records reject
unknown fields.
"""

import json
from contextlib import closing
from pathlib import Path

import pytest

from whosees.store.database import connect_database, format_raw_key, list_copies
from whosees.store.formats import get_latest_format
from whosees.system.home import write_private_file

KEY, PASSPHRASE = "0123456789abcdef" * 4, "format one"


def get_fixture_path(format_number, name):
    return Path(__file__).with_name(f"format-{format_number}") / name


def parse_json_lines(lines):
    return list(map(json.loads, lines.splitlines()))


def install_store(home, format_number):
    write_private_file(home.key_file, KEY.encode())
    write_private_file(home.store_file, get_fixture_path(format_number, "whosees.db").read_bytes())


def read_format(path):
    with closing(connect_database(path, format_raw_key(KEY))) as db:
        return db.execute("PRAGMA user_version").fetchone()[0]


@pytest.mark.parametrize("source", ["store", "backup", "export"])
@pytest.mark.parametrize("format_number", range(1, get_latest_format() + 1))
def test_every_format_opens_with_all_records(cli, home, format_number, source):
    export_path = get_fixture_path(format_number, "export.jsonl")
    if source == "store":
        install_store(home, format_number)
    elif source == "backup":
        assert cli("restore", get_fixture_path(format_number, "backup"), input=PASSPHRASE).exit_code == 0
    else:
        assert cli("import", export_path).exit_code == 0
    assert parse_json_lines(cli("export").stdout) == parse_json_lines(export_path.read_text("utf-8"))


def test_a_format_1_store_is_copied_and_then_migrated(cli, home):
    install_store(home, 1)
    assert json.loads(cli("status", "--json").stdout)["pending_image_count"] == 0
    (copy_path,) = list_copies(home.store_file)
    assert (copy_path.name, read_format(copy_path)) == ("whosees.db.format-1", 1)
    assert read_format(home.store_file) == get_latest_format()
    assert cli("restore", copy_path, "--replace").exit_code == 0
