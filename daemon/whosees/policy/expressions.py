"""Parses APPGen's user expressions (definition 2). They are parsed, and never run as code.

expression = names ["except" names] ["with" condition]
names      = text {("," | "and") text}
condition  = clause {"or" clause}
clause     = test {"and" test}
test       = "not" test | "(" condition ")" | text ("=" | "!=" | "<" | "<=" | ">" | ">=") text
text       = a quoted string, or one or more bare words
"""

import operator
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import NoReturn

from whosees.errors import BadInputError
from whosees.i18n import create_text
from whosees.system.word_caches import cache_words
from whosees.text.normalization import normalize_text
from whosees.text.profile_fields import build_profile_fields, get_field_name

# The nesting limit of a condition, which bounds the parser's recursion.
MAX_DEPTH = 20

Attributes = Mapping[str, list[str]]
# A condition is true (1), false (0) or, for a friend whose attribute we have not seen, unknown (0.5).
# So "not", "and" and "or" are 1 - x, min and max, and what is unknown lets nobody in.
type Condition = Callable[[Attributes], float]

_TOKEN = re.compile(r"""["“][^"”]*["”]|'[^']*'|[!<>]=|[=<>(),]|[^\s=!<>(),"“']+(?:'[^\s=!<>(),"]*)*|\S""")
_KEYWORDS = {"with", "except", "and", "or", "not"}
_ORDERINGS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_SYMBOLS = {"=", "!=", "(", ")", ",", "!", '"', "“", "'", *_ORDERINGS}
_NUMBER = re.compile(r"-?\d+(\.\d+)?")


@dataclass(frozen=True)
class Expression:
    """A parsed rule: the `names` that it allows, those `excepted`, and a `condition` on `field_names`."""

    names: list[str]
    excepted: list[str]
    condition: Condition | None
    field_names: list[str]

    def matches_attributes(self, attributes: Attributes) -> bool:
        """Return whether a friend's `attributes` are known to satisfy the condition."""
        fields = build_profile_fields(attributes)
        normalized = {name: list(map(normalize_text, fields.get(name, ()))) for name in self.field_names}
        return self.condition is None or self.condition(normalized) == 1


@cache_words(1_024)
def parse_expression(text: str) -> Expression:
    """Return the parsed rule `text`. Raises BadInputError, naming the token, on a syntax error."""
    return _Parser(text).parse()


class _Parser:
    def __init__(self, text: str) -> None:
        self._tokens: list[str] = _TOKEN.findall(text)[::-1]
        self._field_names: dict[str, None] = {}

    def parse(self) -> Expression:
        names = self._parse_names()
        excepted = self._parse_names() if self._accept_token("except") else []
        condition = self._parse_condition(0) if self._accept_token("with") else None
        if self._tokens:
            self._raise_syntax_error(create_text("rule_expected_end"))
        return Expression(names, excepted, condition, list(self._field_names))

    def _parse_names(self) -> list[str]:
        names = [self._parse_text(create_text("rule_expected_name"))]
        while self._accept_token(",") | self._accept_token("and"):
            names.append(self._parse_text(create_text("rule_expected_name")))
        return names

    def _parse_condition(self, depth: int) -> Condition:
        clauses = [[self._parse_test(depth)]]
        while (is_conjunction := self._accept_token("and")) or self._accept_token("or"):
            if not is_conjunction:
                clauses.append([])
            clauses[-1].append(self._parse_test(depth))
        return lambda friend: max(min(test(friend) for test in clause) for clause in clauses)

    def _parse_test(self, depth: int) -> Condition:
        if depth > MAX_DEPTH:
            raise BadInputError("bad_rule", create_text("rule_too_deep", limit=MAX_DEPTH))
        if self._accept_token("not"):
            return _negate_condition(self._parse_test(depth + 1))
        if self._accept_token("("):
            inner = self._parse_condition(depth + 1)
            return (
                inner
                if self._accept_token(")")
                else self._raise_syntax_error(create_text("rule_expected_bracket"))
            )
        name = get_field_name(self._parse_text(create_text("rule_expected_attribute")))
        self._field_names[name] = None
        symbol = next(filter(self._accept_token, ["=", "!=", *_ORDERINGS]), None) or self._raise_syntax_error(
            create_text("rule_expected_operator")
        )
        value = normalize_text(self._parse_text(create_text("rule_expected_value")))
        if symbol not in _ORDERINGS:
            return (
                _create_equality_test(name, value)
                if symbol == "="
                else _negate_condition(_create_equality_test(name, value))
            )
        if not _NUMBER.fullmatch(value):
            raise BadInputError("bad_rule", create_text("rule_needs_number", operator=symbol, value=value))
        return _create_ordering_test(name, _ORDERINGS[symbol], float(value))

    def _parse_text(self, expected: str) -> str:
        words: list[str] = []
        while self._tokens and (word := self._tokens[-1]).lower() not in _KEYWORDS and word not in _SYMBOLS:
            if word[0] in "\"“'":
                return (
                    self._raise_syntax_error(create_text("rule_expected_separator"))
                    if words
                    else self._tokens.pop()[1:-1]
                )
            words.append(self._tokens.pop())
        return " ".join(words) or self._raise_syntax_error(expected)

    def _accept_token(self, token: str) -> bool:
        return bool(self._tokens and self._tokens[-1].lower() == token and self._tokens.pop())

    def _raise_syntax_error(self, expected: str) -> NoReturn:
        if not self._tokens:
            raise BadInputError("bad_rule", create_text("rule_unexpected_end", expected=expected))
        raise BadInputError(
            "bad_rule", create_text("rule_unexpected_token", token=self._tokens[-1], expected=expected)
        )


def _negate_condition(test: Condition) -> Condition:
    return lambda friend: 1 - test(friend)


def _create_equality_test(name: str, value: str) -> Condition:
    return lambda friend: value in friend[name] if friend.get(name) else 0.5


def _create_ordering_test(name: str, compare: Callable[[float, float], bool], limit: float) -> Condition:
    def compare_attribute(friend: Attributes) -> float:
        numbers = [float(value) for value in friend.get(name, ()) if _NUMBER.fullmatch(value)]
        return any(compare(number, limit) for number in numbers) if numbers else 0.5

    return compare_attribute
