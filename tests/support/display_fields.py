"""Checks that the response fields which the extension shows hold texts that it can localize."""

import msgspec

from whosees.i18n import DisplayText
from whosees_schema.observation import Observation

# In any response, a field with one of these names holds display text, or a list of it.
DISPLAY_FIELDS = {
    "analysis_error",
    "coverage",
    "label",
    "message",
    "notes",
    "reason",
    "reason_labels",
    "reasons",
    "shows",
    "usual_audiences",
    "warnings",
    "why",
}


def require_display_texts(response):
    """Return `response`. Fail if one of its DISPLAY_FIELDS, at any depth, has a string without a code."""
    if isinstance(response, list):
        for item in response:
            require_display_texts(item)
    elif isinstance(response, msgspec.Struct) and not isinstance(response, Observation):
        for name in response.__struct_fields__:
            value = getattr(response, name)
            if name in DISPLAY_FIELDS:
                for text in list_strings(value):
                    assert has_code(text), f"{type(response).__name__}.{name} has no code: {text!r}"
            require_display_texts(value)
    return response


def list_strings(value):
    values = value.values() if isinstance(value, dict) else value if isinstance(value, list) else [value]
    return [item for item in values if item and isinstance(item, str)]


def has_code(text):
    """Return whether `text` has a code, and so has each sentence if it is a paragraph."""
    if not isinstance(text, DisplayText):
        return False
    return text.code != "intl_sentences" or all(map(has_code, text.parameters["items"]))
