"""Reads the identity and group properties of vCard 2.1, 3.0 and 4.0.

vobject lexes the lines. Its component parser is not used, because one invalid line makes it reject a card.
"""

import io
import quopri
import re
from collections import defaultdict
from collections.abc import Iterator

from whosees.errors import BadInputError
from whosees.i18n import create_text
from whosees.importers.sites.contacts import Contact, Contacts, build_display_name

# The values of each property, still escaped.
Card = defaultdict[str, list[str]]

# Concatenated files can have a byte order mark at the start of each, and no line end after each.
_LINE_END = re.compile(r"(?:\r*\n|\r|(?<=END:VCARD)(?=\ufeff?BEGIN:VCARD))\ufeff?", re.IGNORECASE)
_UNDECODED_BYTE = re.compile("[\udc80-\udcff]")
_PARAMETERS = re.compile(r";[^:]*")
_ESCAPE = re.compile(r"\\(.)")


def read_vcards(reader: Contacts, name: str, data: bytes) -> None:
    """Add the cards in `data` to `reader`. Raises BadInputError if the file `name` is cut off."""
    people = []
    # Each property can declare its own charset, so bytes that are not UTF-8 are decoded per value.
    for card in _iter_cards(name, data.decode("utf-8-sig", "surrogateescape")):
        if _get_first_value(card, "KIND").lower() != "group":
            people.append(_build_contact(card))
        elif title := _get_first_value(card, "FN") or _get_first_value(card, "N").strip(";"):
            reader.add_group_card(title, filter(None, map(_normalize_uid, card["MEMBER"])))
    reader.add_file(people)


def _build_contact(card: Card) -> Contact:
    family, given, middle = (_get_component(next(iter(card["N"]), ""), index) for index in range(3))
    given, formatted = f"{given} {middle}".strip(), _get_first_value(card, "FN")
    labels = [label for value in card["CATEGORIES"] for label in _split_value(value, ",")]
    return Contact(
        # Prefer N to FN, to match Google's CSV, which lacks the formatted name with its titles.
        name=f"{given} {family}".strip() or formatted,
        display_name=build_display_name(given, family, formatted),
        uid=_normalize_uid(_get_first_value(card, "UID")),
        birthday=_get_first_value(card, "BDAY"),
        emails=[_unescape_value(value).removeprefix("mailto:") for value in card["EMAIL"]],
        phones=card["TEL"],
        employers=[_get_component(value, 0) for value in card["ORG"]],
        jobs=list(map(_unescape_value, card["TITLE"])),
        cities=[_get_component(value, 3) for value in card["ADR"]],
        labels=[*labels, *map(_unescape_value, card["X-GROUP-MEMBERSHIP"])],
        urls=list(map(_unescape_value, [*card["URL"], *card["X-SOCIALPROFILE"]])),
    )


def _iter_cards(name: str, text: str) -> Iterator[Card]:
    # Version 2.1 can nest a card in the AGENT property of another.
    open_cards: list[Card] = []
    for key, value in _iter_properties(text):
        if (key, value.upper()) == ("BEGIN", "VCARD"):
            if open_cards and "AGENT" not in open_cards[-1]:
                break
            open_cards.append(defaultdict(list))
        elif open_cards and (key, value.upper()) == ("END", "VCARD"):
            card = open_cards.pop()
            if not open_cards:
                yield card
        elif open_cards and key != "PHOTO":
            open_cards[-1][key.removeprefix("X-ADDRESSBOOKSERVER-")].append(value)
    last_line = text.rstrip()[-len("BEGIN:VCARD") :].splitlines()[-1].upper()
    if open_cards or "BEGIN:VCARD".startswith(last_line):
        raise BadInputError("cut_off", create_text("export_vcard_cut_off", name=name))


def _iter_properties(text: str) -> Iterator[tuple[str, str]]:
    """Yield the upper-case name and the value, with its backslash escapes, of each property in `text`."""
    from vobject.base import ParseError, getLogicalLines, parseLine  # deferred for a fast startup

    for line, _ in getLogicalLines(io.StringIO(_LINE_END.sub("\n", text))):
        # Android writes custom labels as invalid parameters, such as `TEL;X-Büro:`. The value is still valid.
        for candidate in (line, _PARAMETERS.sub("", line, count=1)):
            try:
                key, parameters, value, _ = parseLine(candidate)
            except ParseError:
                continue
            yield key.upper(), _decode_value(value.strip(), parameters)
            break


def _decode_value(value: str, parameters: list[list[str]]) -> str:
    """Decode `value` if it is quoted-printable or not UTF-8. A parameter is a name and its values."""
    is_quoted = any(token.upper() == "QUOTED-PRINTABLE" for parameter in parameters for token in parameter)
    if not (is_quoted or _UNDECODED_BYTE.search(value)):
        return value
    # vobject's own decoding is case-sensitive, and raises on a truncated character or an unknown charset.
    default_charset = "utf-8" if is_quoted else "cp1252"
    charset = next((tokens[-1] for tokens in parameters if tokens[0].upper() == "CHARSET"), default_charset)
    data = value.encode(errors="surrogateescape")
    data = quopri.decodestring(data) if is_quoted else data
    try:
        return data.decode(charset, "replace")
    except LookupError, ValueError:
        return data.decode(default_charset, "replace")


def _get_first_value(card: Card, key: str) -> str:
    return _unescape_value(card[key][0]) if card[key] else ""


def _normalize_uid(text: str) -> str:
    return text.lower().removeprefix("urn:uuid:")


def _get_component(value: str, index: int) -> str:
    return "".join(_split_value(value, ";")[index : index + 1])


def _split_value(value: str, separator: str) -> list[str]:
    parts: list[list[str]] = [[]]
    for token in re.findall(rf"\\.|{separator}|[^\\{separator}]+", value):
        if token == separator:
            parts.append([])
        else:
            parts[-1].append(token)
    return [_unescape_value("".join(part)) for part in parts]


def _unescape_value(value: str) -> str:
    return _ESCAPE.sub(lambda match: " " if match[1] in "nN" else match[1], value).strip()
