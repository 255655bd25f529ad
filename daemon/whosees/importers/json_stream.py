"""Streams the entries of a JSON file of any size.

Only the outer containers are scanned here; `json` parses each entry. Streaming libraries do not fit: exports
contain lone surrogates and concatenated documents, and many key paths are needed in one pass.
"""

import codecs
import json
import re
from collections.abc import Iterator
from typing import IO, Any

from whosees.errors import BadInputError
from whosees.i18n import create_text

# The size limit of one entry, and the size of one read. Both bound memory use. Chosen by judgement.
MAX_ENTRY_CHARS = 64 * 2**20
CHUNK_BYTES = 2**18
# Longer than any number or literal that a chunk boundary could split.
_LOOKAHEAD_CHARS = 400

type Keys = tuple[str, ...]

_SPACE = re.compile(r"[ \t\r\n]*")
_SCRIPT_PREFIX = re.compile(r"window\.YTD\.[\w.]+\s*=")


def _drop_nulls(fields: dict[str, Any]) -> dict[str, Any]:
    if None in fields.values():
        return {key: value for key, value in fields.items() if value is not None}
    return fields


_DECODER = json.JSONDecoder(object_hook=_drop_nulls, strict=False)


def iter_json_entries(name: str, stream: IO[bytes], depth: int) -> Iterator[tuple[Keys, Any]]:
    """Yield (key path, value) for each entry in `stream`. Errors name the file `name`.

    Objects are traversed `depth` levels deep, and an array yields its items. Null fields are omitted, and a
    duplicate key is yielded each time. X's `window.YTD... =` prefix is skipped.
    """
    return _JsonScanner(name, stream).iter_documents(depth)


class _JsonScanner:
    def __init__(self, name: str, stream: IO[bytes]) -> None:
        self._name, self._stream = name, stream
        self._decode = codecs.getincrementaldecoder("utf-8-sig")("replace").decode
        self._text, self._position, self._line_number, self._is_at_eof = "", 0, 1, False

    def iter_documents(self, depth: int) -> Iterator[tuple[Keys, Any]]:
        self._peek_char()
        if script := _SCRIPT_PREFIX.match(self._text, self._position):
            self._position = script.end()
        while True:
            yield from self._iter_entries((), depth)
            if self._peek_char() == ";":
                self._position += 1
            if not self._peek_char():
                return

    def _iter_entries(self, keys: Keys, depth: int) -> Iterator[tuple[Keys, Any]]:
        opening = self._peek_char()
        if opening == "[":
            for _ in self._iter_items("]"):
                yield keys, self._parse_value()
        elif opening == "{" and depth:
            for _ in self._iter_items("}"):
                if self._peek_char() != '"':
                    raise self._create_syntax_error(self._position)
                key = self._parse_value()
                self._expect_delimiter(":")
                yield from self._iter_entries((*keys, key), depth - 1)
        elif (value := self._parse_value()) is not None:
            yield keys, value

    def _iter_items(self, closing: str) -> Iterator[None]:
        self._position += 1
        if self._peek_char() != closing:
            yield
            while self._peek_char() == ",":
                self._position += 1
                yield
        self._expect_delimiter(closing)

    def _expect_delimiter(self, delimiter: str) -> None:
        if self._peek_char() != delimiter:
            raise self._create_syntax_error(self._position)
        self._position += 1

    def _peek_char(self) -> str:
        """Skip whitespace and return the next character, or "" at the end of the file."""
        while True:
            self._position = _SPACE.match(self._text, self._position).end()  # type: ignore[union-attr]
            if self._is_at_eof or len(self._text) - self._position > _LOOKAHEAD_CHARS:
                return self._text[self._position : self._position + 1]
            self._read_more()

    def _parse_value(self) -> Any:
        self._peek_char()
        while True:
            try:
                value, self._position = _DECODER.raw_decode(self._text, self._position)
                return value
            except json.JSONDecodeError as error:
                position = len(self._text) if error.msg.startswith("Unterminated") else error.pos
                if self._is_at_eof or position < len(self._text) - _LOOKAHEAD_CHARS:
                    raise self._create_syntax_error(position) from None
            except RecursionError:
                raise BadInputError("too_deep", create_text("export_nested_json", name=self._name)) from None
            except ValueError:
                raise self._create_syntax_error(self._position) from None
            self._read_more()

    def _read_more(self) -> None:
        buffered_count = len(self._text) - self._position
        if buffered_count > MAX_ENTRY_CHARS:
            limit = MAX_ENTRY_CHARS // 2**20
            raise BadInputError(
                "too_large", create_text("export_entry_too_large", name=self._name, limit=limit)
            )
        # Doubling the buffer keeps the total cost of reparsing one long entry linear.
        data = self._stream.read(max(CHUNK_BYTES, min(buffered_count, MAX_ENTRY_CHARS + 1 - buffered_count)))
        self._is_at_eof = not data
        self._line_number += self._text.count("\n", 0, self._position)
        self._text, self._position = self._text[self._position :] + self._decode(data, self._is_at_eof), 0

    def _create_syntax_error(self, position: int) -> BadInputError:
        # `json` reports the start of a literal or escape sequence that the end of the file truncates.
        if self._is_at_eof and len(self._text[position:].strip()) <= len("\\uXXXX"):
            return BadInputError("cut_off", create_text("export_cut_off", name=self._name))
        line = self._line_number + self._text.count("\n", 0, position)
        return BadInputError("invalid", create_text("export_invalid_json", name=self._name, line=line))
