"""The cue matcher. The examples are model-written."""

import pytest

from tests.support.sensitive_texts import TEXTS_BY_LANGUAGE
from whosees.text.sensitive_cues import CUE_CATEGORIES, CueMatch, find_cues, read_cue_entries


@pytest.mark.parametrize("language", TEXTS_BY_LANGUAGE)
def test_each_category_is_found_in_each_language(language):
    texts = dict(zip(CUE_CATEGORIES, TEXTS_BY_LANGUAGE[language].split("|"), strict=True))
    missed = [text for category, text in texts.items() if category not in dict(find_cues(text))]
    assert missed == []


def test_ordinary_words_are_not_cues():
    texts = """Sussex|Cork|taxi|kidney|sonnet|nudibranch|hospitality|naked eye|Nacktschnecke|Frankreich|
    Schrank|Schwarztee|Maastricht|カップヌードル|エリザベス|สีน้ำเงิน|голубой|ракета|tiên|mặt tiền|아이스크림|
    dzięcioł"""
    assert [text for text in texts.split("|") if find_cues(text)] == []


def test_a_harmless_entry_cancels_only_the_cue_inside_it():
    assert find_cues("naked eye, then Naked, with a credit card") == (
        CueMatch("nudity", "naked"),
        CueMatch("money", "credit card"),
    )


def test_every_entry_matches_its_own_text():
    unmatched = [
        (language, entry)
        for language, category, entry in read_cue_entries()
        if category != "harmless" and category not in dict(find_cues(entry.strip("*")))
    ]
    assert unmatched == []
