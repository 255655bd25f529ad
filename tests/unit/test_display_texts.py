"""The daemon's display texts: the catalog matches the source, and codes survive every boundary."""

import ast
import json
import pickle
import re
from datetime import UTC, datetime
from functools import cache
from itertools import product
from string import Formatter
from typing import get_args

import numpy as np
import pytest

from tests.support.daemon_catalog import list_daemon_messages
from tests.support.display_fields import require_display_texts
from tests.support.service import ROOT
from whosees.i18n import (
    capitalize_text,
    create_text,
    decode_text,
    encode_json,
    encode_text,
    format_date,
    join_list,
    join_sentences,
)
from whosees.i18n.catalog import load_templates
from whosees.images.vocabulary import load_concepts
from whosees.recommenders.audiences.explanation.outcomes import OutcomeKind, SentenceForm
from whosees.text.lexicon import TOPICS
from whosees_schema.access import OPERATIONS
from whosees_schema.groups import DraftsResponse

PACKAGE = ROOT / "daemon/whosees"
# Only the command line prints the errors of these paths.
COMMAND_LINE_PATHS = ("cli/", "demo/", "models/", "desktop/client.py", "http/server.py")
TEMPLATES = load_templates()
CODES = {code for code in TEMPLATES if not code.endswith("_one")}
# The values of the codes that the source builds with an f-string.
AUDIT_FORMS = ("term_some", "term_all", "resembled", "similar_image", "similar_words", "habit")
COMPOSED_CODES = {
    *map(
        "history_{0[0]}_{0[1]}".format,
        product(get_args(SentenceForm.__value__), get_args(OutcomeKind.__value__)),
    ),
    *(
        f"audit_{form}_{outcome}"
        for form in AUDIT_FORMS
        for outcome in ("only_me", "few_friends", "not_public")
    ),
    *(f"topic_{name}" for name in TOPICS),
    *(f"operation_{name}" for name in OPERATIONS if name != "view"),
    *(f"request_no_such_{kind}" for kind in ("friend", "group", "photo")),
}


@cache
def list_nodes():
    return [
        (path.relative_to(PACKAGE).as_posix(), node)
        for path in PACKAGE.rglob("*.py")
        for node in ast.walk(ast.parse(path.read_text("utf-8")))
    ]


def list_calls(name_pattern):
    return [
        (path, node)
        for path, node in list_nodes()
        if isinstance(node, ast.Call) and re.fullmatch(name_pattern, getattr(node.func, "id", ""))
    ]


def list_literals(node):
    """Return the literals and f-strings that the expression `node` can evaluate to."""
    if isinstance(node, ast.IfExp):
        return list_literals(node.body) + list_literals(node.orelse)
    return [node] if isinstance(node, ast.Constant | ast.JoinedStr) else []


def get_parameter_names(template):
    return {name for _, name, _, _ in Formatter().parse(template) if name is not None}


def test_every_code_is_in_the_catalog_and_gets_its_parameters():
    assert set() == COMPOSED_CODES - CODES
    for path, call in list_calls("create_text"):
        for literal in list_literals(call.args[0]):
            location = f"{path}:{call.lineno}"
            if isinstance(literal, ast.JoinedStr):
                parts = (part.value if isinstance(part, ast.Constant) else r"\w+" for part in literal.values)
                codes = list(filter(re.compile("".join(parts)).fullmatch, COMPOSED_CODES))
            else:
                codes = [literal.value]
            assert codes and set(codes) <= CODES, location
            if None not in (names := {keyword.arg for keyword in call.keywords}):
                assert all(get_parameter_names(TEMPLATES[code]) <= names for code in codes), location


def test_every_catalog_entry_is_used():
    constants = {node.value for _, node in list_nodes() if isinstance(node, ast.Constant)}
    assert CODES - constants - COMPOSED_CODES == set()


def test_a_singular_form_has_the_parameters_of_its_plural():
    for code in TEMPLATES.keys() - CODES:
        differing = get_parameter_names(TEMPLATES[code]) ^ get_parameter_names(
            TEMPLATES[code.removesuffix("_one")]
        )
        assert differing <= {"count", "total"}, code


def test_every_message_has_its_own_valid_locale_key():
    messages = list_daemon_messages()
    assert len(messages) == len(TEMPLATES) + len(load_concepts())
    assert [key for key in messages if not re.fullmatch("[a-z0-9_]+", key)] == []


def test_no_error_that_the_extension_can_show_has_a_literal_message():
    locations = [
        f"{path}:{call.lineno}"
        for path, call in list_calls("(Whosees|BadInput|NotFound|Unavailable|Busy)Error")
        if len(call.args) > 1 and list_literals(call.args[1]) and not path.startswith(COMMAND_LINE_PATHS)
    ]
    assert locations == []


def test_a_plain_string_in_a_display_field_fails_the_test_service():
    text = create_text("draft_none")
    require_display_texts(DraftsResponse([], [text]))
    for note in (f"{text} More.", join_sentences(text, "More.")):
        with pytest.raises(AssertionError, match=r"DraftsResponse\.notes"):
            require_display_texts(DraftsResponse([], [note]))


def test_count_selects_the_plural_form():
    assert create_text("history_latest_all_public", count=np.int64(1)) == "Your last photo was public."
    assert create_text("history_latest_all_public", count=np.int64(3)) == "Your last 3 photos were public."


def test_a_parameter_is_never_a_template():
    assert create_text("audience_except", allowed="{denied} {0}", denied="}") == "{denied} {0}, except }"


def test_json_has_codes_only_on_request():
    text = create_text("audience_except", allowed=create_text("audience_public"), denied="Bea")
    assert json.loads(encode_json([text])) == ["Public, except Bea"]
    nested = {"text": "Public", "code": "audience_public", "parameters": {}}
    assert json.loads(encode_json([text], with_codes=True)) == [
        {
            "text": "Public, except Bea",
            "code": "audience_except",
            "parameters": {"allowed": nested, "denied": "Bea"},
        }
    ]


def test_codes_survive_serialization():
    day = format_date(datetime(2026, 7, 4, 10, tzinfo=UTC))
    text = capitalize_text(join_list([create_text("label_others", count=1200), day]))
    assert text == "1,200 others and 2026-07-04"
    encoded = json.loads(encode_json(text, with_codes=True))
    assert encode_text(decode_text(encoded)) == encode_text(pickle.loads(pickle.dumps(text))) == encoded
    assert day.parameters == {"date": "2026-07-04"}
