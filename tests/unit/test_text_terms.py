"""Normal forms, word splitting and relationship names, none of which needs a model."""

from typing import get_args

import pytest
from hypothesis import given
from hypothesis import strategies as st

from whosees.text.relationship_names import find_relationship
from whosees.text.sensitive_cues import find_cues
from whosees.text.terms import MAX_PHRASE_LENGTH, create_term, extract_text_terms
from whosees.text.word_splitting import split_bigrams, split_words
from whosees_schema.settings import Relationship


def extract_phrases(text):
    return [term.words for term in extract_text_terms(text) if term.words]


@pytest.mark.parametrize(
    "spellings",
    [
        ("#BeachDay", "beach_day", "Beach day", "ＢＥＡＣＨ　ｄａｙ"),
        ("Café", "cafe", "cafe\u0301"),
        ("Straße", "STRASSE"),
        ("İstanbul", "istanbul", "ıstanbul"),
        ("ёлка", "Елка"),
        ("ｶﾞﾗｽ", "ガラス"),
        ("أُسْرَة", "اسرة"),
        ("#МояСемья", "моя семья"),
    ],
)
def test_spellings_of_one_tag_have_one_key(spellings):
    assert len({create_term(tag).key for tag in spellings}) == 1


@pytest.mark.parametrize(
    "words",
    [("má", "mã", "ma"), ("bàn", "bạn"), ("काम", "कम"), ("ป่า", "ป้า"), ("かき", "かぎ"), ("мой", "мои")],
)
def test_distinguishing_marks_give_different_keys(words):
    assert len({create_term(word).key for word in words}) == len(words)


def test_words_keep_their_marks_and_split_at_script_changes():
    assert split_words("मेरा परिवार। Tokyoの夜、ทะเล🎂") == ["मेरा", "परिवार", "tokyo", "の夜", "ทะเล", "🎂"]
    assert split_bigrams("น้ำตก") == ["น้ำต", "ตก"]


@pytest.mark.parametrize(
    ("caption", "expected_phrases"),
    [
        ("Das ist ein Foto von unserem Hund", ["hund"]),
        ("Ella y yo en la playa 2024 https://example.org/x @bea", ["playa"]),
        ("My son at La Jolla with his kind teacher", ["son", "jolla", "teacher"]),
        ("Estas flores son para mi", ["flores"]),
        ("Mein Kind und ich", ["kind"]),
        ("Son", ["son"]),
        ("my credit card", ["credit", "card", "credit card"]),
    ],
)
def test_a_caption_yields_its_content_words(caption, expected_phrases):
    assert extract_phrases(caption) == expected_phrases


def test_unspaced_captions_with_a_common_word_share_a_key():
    first, second = ({term.key for term in extract_text_terms(text)} for text in ("公園で遊ぶ", "近くの公園"))
    assert first & second == {"公園"}


@pytest.mark.parametrize("offset", [0, 28, 57, 88, 150])
def test_a_cue_survives_the_chunking_of_a_long_run(offset):
    phrases = extract_phrases("山" * offset + "パスポート" + "川" * (150 - offset))
    assert {cue.category for phrase in phrases for cue in find_cues(phrase)} == {"identity"}


@given(st.text(max_size=100))
def test_terms_of_any_text_are_bounded_and_have_no_space_in_the_key(text):
    for term in (create_term(text), *extract_text_terms(text)):
        assert len(term.words) <= MAX_PHRASE_LENGTH
        assert " " not in term.key


@pytest.mark.parametrize(
    ("expected", "names"),
    [
        (
            "Family",
            "Familie|家族|Meine Familie ❤️|mi família|СЕМЬЯ|우리 가족|العائلة|मेरा परिवार|Gia đình|我的家人",
        ),
        ("Colleagues", "Co-workers|Collègues|同事|Коллеги"),
        ("Good Friends", "Enge Freunde|親しい友達"),
        (None, "Not family|Bob's family|Ex-Familie|Family lawyers|家族以外|my|🎂|"),
    ],
)
def test_group_names_map_to_relationships(expected, names):
    assert {name: find_relationship(name) for name in names.split("|")} == dict.fromkeys(
        names.split("|"), expected
    )


def test_each_relationship_with_its_own_group_matches_its_name():
    names = [name for name in get_args(Relationship) if name not in ("Public", "Friends of Friends")]
    assert [find_relationship(name) for name in names] == names
