"""Display text: English sentences that carry a code and parameters, by which the extension localizes them."""

from whosees.i18n.display_text import (
    DisplayText,
    capitalize_text,
    create_text,
    format_date,
    format_percent,
    join_list,
    join_sentences,
)
from whosees.i18n.encoding import decode_text, encode_json, encode_text

__all__ = [
    "DisplayText",
    "capitalize_text",
    "create_text",
    "decode_text",
    "encode_json",
    "encode_text",
    "format_date",
    "format_percent",
    "join_list",
    "join_sentences",
]
