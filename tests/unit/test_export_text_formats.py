"""Text decoding and vCard lexing of files that are not strictly standard."""

import io

import pytest

from whosees.importers.export_parser import parse_export
from whosees.importers.sources import DataFile, Source
from whosees.importers.text import convert_to_utf8, decode_text


def parse_friends(text):
    data = text.encode()
    (observation,) = parse_export([Source("a.vcf", len(data), lambda: io.BytesIO(data), True)]).observations
    return observation.friends


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252"])
@pytest.mark.parametrize("ascii_row_count", [0, 30_000])
def test_one_accented_name_is_decoded_at_any_offset(encoding, ascii_row_count):
    text = "Bob Smith,Friends\n" * ascii_row_count + "Renée,Kin\n"
    data = text.encode(encoding)
    file = convert_to_utf8(DataFile("a.csv", data[:4096], io.BytesIO(data), is_explicit=True))
    assert decode_text(file.stream.read()) == (text, True)


def test_a_literal_replacement_character_is_not_a_decoding_error():
    assert decode_text("Ren\ufffde\n".encode()) == ("Ren\ufffde\n", True)


@pytest.mark.parametrize(
    "parameter", ["X-Büro", "My Label", "X-CUSTOM(CHARSET=UTF-8,ENCODING=QUOTED-PRINTABLE,=41)"]
)
def test_an_invalid_vcard_parameter_keeps_the_value(parameter):
    (friend,) = parse_friends(f"BEGIN:VCARD\nFN:Bea\nEMAIL;{parameter}:bea@mail.example\nEND:VCARD\n")
    assert friend.attributes["email"] == ["bea@mail.example"]


@pytest.mark.parametrize("line_end", ["\n", "\r", "\r\n", "\r\r\n"])
def test_concatenated_vcards_with_folded_lines(line_end):
    first = "\ufeffBEGIN:VCARD\nfn;quoted-printable:Ren=C3=\n=A9e\nEND:VCARD\n"
    second = "\ufeffBEGIN:VCARD\nFN:B\n ea\nnot a property\nEND:VCARD\n"
    friends = parse_friends(first.replace("\n", line_end) + second.replace("\n", line_end))
    assert [friend.name for friend in friends] == ["Renée", "Bea"]
