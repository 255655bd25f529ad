"""`DisplayText` and its constructors. Codes that start with `intl_` have no template: Intl formats them."""

from collections.abc import Iterable
from datetime import date
from numbers import Integral, Real
from typing import Literal, Self

from whosees.i18n.catalog import load_templates

type Parameter = str | int | float | list[str]


class DisplayText(str):
    """English text with the `code` and `parameters` that it was formatted from.

    Every `str` operation returns a plain string, which is not localized. Use this module's functions instead.
    """

    __slots__ = ("code", "parameters")
    code: str
    parameters: dict[str, Parameter]

    def __new__(cls, text: str, code: str, parameters: dict[str, Parameter]) -> Self:
        instance = super().__new__(cls, text)
        instance.code, instance.parameters = code, parameters
        return instance

    def __reduce__(self) -> tuple[type[Self], tuple[str, str, dict[str, Parameter]]]:
        return type(self), (str(self), self.code, self.parameters)


def create_text(code: str, /, **parameters: object) -> str:
    """Return the DisplayText of the template `code` with `parameters`. `count` selects the plural form.

    Numbers and nested texts are localized. Any other value is inserted as its `str`, so pass an id, a year
    or a port as a string.
    """
    templates = load_templates()
    values = {name: _convert_parameter(value) for name, value in parameters.items()}
    template = (values.get("count") == 1 and templates.get(f"{code}_one")) or templates[code]
    return DisplayText(template.format_map(values), code, values)


def _convert_parameter(value: object) -> Parameter:
    if isinstance(value, DisplayText):
        return value
    if isinstance(value, Integral):
        return int(value)
    return float(value) if isinstance(value, Real) else str(value)


def join_list(items: Iterable[str], conjunction: Literal["and", "or"] | None = "and") -> DisplayText:
    """Return `items` as "A, B and C", or as "A, B, C" if `conjunction` is None."""
    items = list(items)
    if conjunction and len(items) > 1:
        text = f"{', '.join(items[:-1])} {conjunction} {items[-1]}"
    else:
        text = ", ".join(items)
    return DisplayText(text, "intl_list", {"items": items, "conjunction": conjunction or ""})


def join_sentences(*sentences: str | None) -> DisplayText:
    """Return the non-empty `sentences` as one paragraph."""
    items = list(filter(None, sentences))
    return DisplayText(" ".join(items), "intl_sentences", {"items": items})


def capitalize_text(text: str) -> DisplayText:
    """Return `text` with its first character in upper case."""
    return DisplayText(text[:1].upper() + text[1:], "intl_capitalized", {"text": text})


def format_date(day: date, english_format: str = "%Y-%m-%d") -> DisplayText:
    """Return the calendar date of `day`. `english_format` is the `strftime` format of the English text."""
    return DisplayText(day.strftime(english_format), "intl_date", {"date": date.isoformat(day)})


def format_percent(fraction: float) -> DisplayText:
    """Return `fraction` as a percentage without decimals."""
    return DisplayText(f"{fraction:.0%}", "intl_percent", {"fraction": float(fraction)})
