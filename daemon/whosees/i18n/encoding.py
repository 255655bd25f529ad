"""Serializes `DisplayText`, which msgspec cannot encode without a hook."""

from typing import Any

import msgspec

from whosees.i18n.display_text import DisplayText


def encode_text(text: Any) -> Any:
    """Return a DisplayText as {"text", "code", "parameters"}, recursively, and any other `text` unchanged."""
    if isinstance(text, list):
        return [encode_text(item) for item in text]
    if not isinstance(text, DisplayText):
        return text
    parameters = {name: encode_text(value) for name, value in text.parameters.items()}
    return {"text": str(text), "code": text.code, "parameters": parameters}


def decode_text(encoded: Any) -> Any:
    """Return the value that `encode_text` turned into `encoded`."""
    if isinstance(encoded, list):
        return [decode_text(item) for item in encoded]
    if not isinstance(encoded, dict):
        return encoded
    parameters = {name: decode_text(value) for name, value in encoded["parameters"].items()}
    return DisplayText(encoded["text"], encoded["code"], parameters)


def encode_json(message: object, *, with_codes: bool = False) -> bytes:
    """Return `message` as JSON. Each DisplayText is a string or, `with_codes`, as in `encode_text`."""

    def convert_text(value: object) -> object:
        if not isinstance(value, DisplayText):
            raise TypeError(f"Encoding objects of type {type(value).__name__} is unsupported")
        return encode_text(value) if with_codes else str(value)

    return msgspec.json.encode(message, enc_hook=convert_text)
