import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from whosees.text.friend_features import extract_friend_features
from whosees_schema.observation import Friend


def get_feature_keys(**fields):
    return set(extract_friend_features(Friend("1", **fields)))


def get_shared_keys(attribute, value, other_value):
    return get_feature_keys(attributes={attribute: [value]}) & get_feature_keys(
        attributes={attribute: [other_value]}
    )


def test_case_accents_and_spacing_are_folded():
    assert get_feature_keys(attributes={"City ": ["São  Paulo", " "]}) == get_feature_keys(
        attributes={"city": ["sao paulo"]}
    )
    assert not get_feature_keys(attributes={"city": ["Paris"]}) & get_feature_keys(
        attributes={"hometown": ["Paris"]}
    )


@pytest.mark.parametrize(
    ("attribute", "value", "near", "far"),
    [
        ("age", "29", "30", "45"),
        ("age", "7", "9", "21"),
        ("graduated", "2009", "2011", "1980"),
        ("birthday", "1990-03-04", "12/11/1992", "March 4, 1960"),
        ("followers", "1000", "1300", "9000"),
    ],
)
def test_near_numbers_share_a_range(attribute, value, near, far):
    assert get_shared_keys(attribute, value, near)
    assert not get_shared_keys(attribute, value, far)


@pytest.mark.parametrize("attribute", ["school;id", "zip", "postal_code", "phone"])
def test_codes_are_not_quantities(attribute):
    assert not get_shared_keys(attribute, "47906", "47907")


def test_keywords_are_stemmed_and_exclude_stop_words():
    assert (
        get_feature_keys(bio="The climbing! https://a.example/b")
        == get_feature_keys(comments=["and we CLIMBED"])
        != set()
    )


def test_a_surname_is_found_in_either_order():
    assert get_feature_keys(name="Bea Okafor") == get_feature_keys(name="OKAFOR, Chidi") != set()
    assert get_feature_keys(name="Bea") == get_feature_keys(name="Friend 17") == set()


@given(st.text(), st.text() | st.floats().map(str) | st.integers().map(str), st.text())
def test_every_feature_has_a_phrase_and_a_title(attribute, value, text):
    for feature in extract_friend_features(
        Friend("1", name=text, attributes={attribute: [value]}, bio=text)
    ).values():
        assert feature.value in feature.phrase
        assert feature.title


def test_stemming_does_not_import_scipy_or_break_a_later_nltk_import():
    code = """
import sys
from whosees.text.stemming import stem_word
assert stem_word("climbing") == "climb" and "scipy" not in sys.modules
import nltk
assert nltk.stem.PorterStemmer
"""
    subprocess.run([sys.executable, "-c", code], check=True)
