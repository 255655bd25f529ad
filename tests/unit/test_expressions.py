"""Parsing of rule expressions."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from whosees.errors import BadInputError
from whosees.policy.expressions import parse_expression


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "needs a relationship"),
        ("Friends with school", "needs ="),
        ("Friends with (a = b", "closing bracket"),
        ('Friends with a = "b', "needs a value"),
        ("Friends with age > old", "needs a number"),
        ("Friends with " + "(" * 500, "nested"),
    ],
)
def test_an_invalid_expression_error_names_the_cause(text, cause):
    with pytest.raises(BadInputError, match=cause):
        parse_expression(text)


@given(
    st.lists(st.sampled_from([*"()=<!,'\"“", "with", "and", "not", "except", "a", "1", "é"])).map(" ".join)
)
def test_arbitrary_text_parses_or_raises_bad_rule(text):
    try:
        assert parse_expression(text).matches_attributes({"a": ["1"]}) in (True, False)
    except BadInputError as error:
        assert error.code == "bad_rule"
