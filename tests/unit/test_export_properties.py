"""Property and mutation tests of the export parsers."""

import io
import json
from unittest.mock import patch

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.fuzz.importers import TARGETS, try_case
from tests.support import exports
from whosees.importers import json_stream
from whosees.importers.text import fix_mojibake

scalars = (
    st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | st.text(max_size=600)
)
values = st.recursive(
    scalars, lambda inner: st.lists(inner) | st.dictionaries(st.text(), inner), max_leaves=6
)
names = st.text("aZé花🌊 ,;\"'\\:|=", min_size=1, max_size=12).map(
    lambda text: f"x{' '.join(text.split())}x".replace("::", ":")
)


@given(
    st.dictionaries(st.text(), st.lists(values, max_size=5), max_size=4), st.integers(1, 50), st.booleans()
)
def test_streamed_json_equals_parsed_json_wherever_chunks_end(document, chunk_bytes, escaped):
    data = json.dumps(document, ensure_ascii=escaped, indent=chunk_bytes % 3 or None).encode()
    with patch.object(json_stream, "CHUNK_BYTES", chunk_bytes):
        entries = list(json_stream.iter_json_entries("a.json", io.BytesIO(data), depth=1))
    assert entries == [((key,), item) for key, items in document.items() for item in items]


@given(st.text())
def test_mojibake_is_fixed_and_text_beyond_latin_1_is_unchanged(text):
    assert fix_mojibake(exports.create_mojibake(text)) == text
    assert fix_mojibake(f"{text}花") == f"{text}花"


@given(st.lists(names, min_size=1, max_size=5, unique=True), st.sampled_from(",;\t"))
def test_any_list_title_survives_csv(titles, separator):
    rows = [[title, f"p{index}@far.example"] for index, title in enumerate(titles)]
    groups = exports.parse_records({"lists.csv": exports.encode_csv(rows, delimiter=separator)}, "groups")
    assert [[group.name, *group.members] for group in groups.values()] == rows


@given(st.lists(names, min_size=1, max_size=5, unique=True), st.integers(1, 40))
def test_any_label_survives_vcard_wherever_lines_fold(labels, width):
    escaped = (label.replace("\\", "\\\\").replace(",", "\\,") for label in labels)
    line = "CATEGORIES:" + ",".join(escaped)
    folded = "\r\n ".join(line[offset : offset + width] for offset in range(0, len(line), width))
    groups = exports.parse_records(
        {"a.vcf": f"BEGIN:VCARD\r\nFN:Bea\r\n{folded}\r\nEND:VCARD".encode()}, "groups"
    )
    assert [group.name for group in groups.values()] == labels


people = st.lists(st.sampled_from(["bea", "cy", "dot", "eli"]), unique=True)


@given(st.dictionaries(st.sampled_from("ABCD"), people, min_size=1), people.filter(bool))
def test_a_diaspora_audience_is_exactly_its_recipients(aspects, recipients):
    (observation,) = exports.parse_files(exports.build_diaspora_export(aspects, recipients)).observations
    members = {f"group:{group.id}": group.members for group in observation.groups}
    allow = observation.photos[0].access["view"].allow
    viewers = {person for subject in allow for person in members.get(subject, [subject[len("person:") :]])}
    assert viewers == {f"{person}@pod.example" for person in recipients}


@pytest.mark.parametrize("target", TARGETS)
@pytest.mark.slow
def test_mutated_files_are_parsed_or_rejected_with_bad_input(target):
    assert {try_case(target, seed) for seed in range(600)} == {True, False}
