"""Text, address and date conversions shared by the site readers."""

import html
import io
import json
import re
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from typing import IO

import regex

from whosees.errors import BadInputError
from whosees.i18n import create_text
from whosees.importers.sources import DataFile
from whosees_schema.base import MAX_NAME_CHARS, MAX_TEXT_CHARS

# The size limit of a CSV or vCard file, which is decoded in memory. Chosen by judgement.
MAX_TEXT_FILE_BYTES = 256 * 2**20
# Other 8-bit encodings are omitted: a short list of names has too little text to distinguish them.
TEXT_ENCODINGS = ("utf-8", "utf-8-sig", "cp1252")

_SURROGATE = re.compile("[\ud800-\udfff]")
# `regex` counts combining marks and joiners as word characters. Scripts without spaces have none before "#".
_HASHTAG_RUN = regex.compile(r"(?<![A-Za-z0-9_/&])(?:[#\uff03](\w{1,200}))+")
_HTML_LINE_BREAK = re.compile(r"<(?:br|/p)\b[^<>]*>")
_HTML_TAG = re.compile(r"</?[a-zA-Z][^<>]*>")


def read_text_bytes(name: str, stream: IO[bytes]) -> bytes:
    """Return the contents of `stream`. Raises BadInputError, naming the file `name`, above the size limit."""
    data = stream.read(MAX_TEXT_FILE_BYTES + 1)
    if len(data) > MAX_TEXT_FILE_BYTES:
        raise BadInputError(
            "too_large", create_text("export_text_too_large", name=name, limit=MAX_TEXT_FILE_BYTES // 2**20)
        )
    return data


def convert_to_utf8(file: DataFile) -> DataFile:
    """Return `file` in UTF-8 if it is in UTF-16 or UTF-32, which Windows programs write."""
    encoding = json.detect_encoding(file.head)
    if encoding.startswith("utf-8"):
        return file
    data = read_text_bytes(file.name, file.stream).decode(encoding, "replace").encode()
    return replace(file, head=data[: len(file.head)], stream=io.BytesIO(data))


def decode_text(data: bytes) -> tuple[str, bool]:
    """Return the text in `data`, and whether every byte was valid in one of `TEXT_ENCODINGS`."""
    import chardet  # deferred to keep the daemon's startup fast

    result = chardet.detect(data, include_encodings=TEXT_ENCODINGS, max_bytes=MAX_TEXT_FILE_BYTES)
    encoding = result["encoding"] or "utf-8"  # None for binary data
    text = data.decode(encoding, "replace")
    return text, text == data.decode(encoding, "ignore")


def truncate_name(text: str) -> str | None:
    """Return `text` stripped and truncated to `MAX_NAME_CHARS`, or None if it is blank."""
    return truncate_text(text[:MAX_NAME_CHARS])


def truncate_text(text: str) -> str | None:
    """Return `text` stripped, without surrogates and truncated to `MAX_TEXT_CHARS`, or None if blank."""
    return _SURROGATE.sub("\ufffd", text[:MAX_TEXT_CHARS]).strip() or None


def extract_hashtags(text: str) -> list[str] | None:
    """Return the distinct hashtags in `text`, without `#`, or None if there are none."""
    return list(dict.fromkeys(tag for run in _HASHTAG_RUN.finditer(text) for tag in run.captures(1))) or None


def strip_html(markup: str) -> str:
    """Return the plain text of the HTML fragment `markup`, keeping its line breaks."""
    return html.unescape(_HTML_TAG.sub("", _HTML_LINE_BREAK.sub("\n", markup)))


def fix_mojibake(text: str) -> str:
    """Return `text` re-decoded as UTF-8, or unchanged if that fails.

    Facebook and Instagram write each UTF-8 byte as one Latin-1 character.
    """
    try:
        return text.encode("latin-1").decode()
    except UnicodeError:
        return text


def normalize_address(text: str) -> str:
    """Return the address `text` as lower-case `user@domain`. A URL used as an address keeps its case."""
    text = text.strip()
    return text if "://" in text else text.removeprefix("@").lower()


def get_address_host(address: str) -> str:
    """Return the host of `address`, which is `user@domain` or a URL."""
    return address.split("/")[2].lower() if "://" in address else address.partition("@")[2]


def parse_timestamp(value: str | float | None) -> datetime | None:
    """Return `value` (ISO 8601 or Unix seconds) in UTC, or None if invalid. A naive time is read as UTC."""
    if not value:
        return None
    try:
        if not isinstance(value, str):
            # On Windows, fromtimestamp rejects a time before 1970.
            return datetime(1970, 1, 1, tzinfo=UTC) + timedelta(seconds=value)
        parsed = datetime.fromisoformat(value)
        return parsed.astimezone(UTC) if parsed.tzinfo else parsed.replace(tzinfo=UTC)
    except ValueError, OverflowError, OSError:
        return None


def format_date(timestamp: str | float | None) -> list[str]:
    """Return the ISO date of `timestamp`, as `parse_timestamp` reads it, in a list of at most one item."""
    return [parsed.date().isoformat()] if (parsed := parse_timestamp(timestamp)) else []


def get_file_stem(path: str) -> str:
    """Return the last component of the `/`-separated `path`, without its extension."""
    name = path.rpartition("/")[2]
    return name.rpartition(".")[0] or name


def is_video(path: str) -> bool:
    """Return whether `path` has the extension of a video file."""
    return path.lower().endswith((".mp4", ".mov", ".webm", ".3gp", ".m4v", ".avi", ".mkv"))
