"""Term extraction and WordNet similarity."""

import math

import numpy as np
import pytest

from tests.support.service import get_shared_data
from whosees.text.terms import create_term, extract_photo_terms
from whosees.text.wordnet import MEASURES, NounIndex, load_wordnet
from whosees_schema.observation import Photo


def test_spellings_of_a_tag_share_one_key():
    assert {create_term(text).key for text in ("#BeachDay", "beach day", "Beach_Day", "BÉACHDAY")} == {
        "beachday"
    }
    assert create_term("#NYCMarathon").words == "nyc marathon"
    assert create_term("कि").key != create_term("की").key


def test_stop_words_urls_mentions_and_file_numbers_are_not_terms():
    photo = Photo(
        "1", text="At the lake with Tom's dog https://x.example/a @bea", file_name="IMG_20a4f3_0042.jpg"
    )
    assert [text.key for text in extract_photo_terms(photo)] == ["lake", "tom", "dog"]


def test_similarity_measures_match_their_formulas():
    wordnet = load_wordnet()
    (oak, *_), (elm,) = wordnet.get_senses("oak tree"), wordnet.get_senses("elm tree")
    a, b, common = wordnet.information_content[[oak, elm, wordnet.get_senses("tree")[0]]]
    assert common == pytest.approx(1 - math.log(1015) / math.log(82115), abs=1e-3)
    similarities = [
        NounIndex(["oak tree"]).compute_similarity("elm tree", measure)[0] for measure in MEASURES
    ]
    assert similarities == pytest.approx(
        [3 * common - a - b, common, 2 * common / (a + b), 1 + common - (a + b) / 2]
    )


def test_synonyms_and_plurals_score_one_and_unknown_words_nan():
    similarities = NounIndex(["automobile", "zqxv", "cars"]).compute_similarity("car")
    assert similarities[0] == similarities[2] == NounIndex(["mouse"]).compute_similarity("mice")[
        0
    ] == 1 and np.isnan(similarities[1])


def test_pirro_seco_correlates_with_human_ratings():
    pairs = [line.split("\t") for line in get_shared_data("wordsim/rg65.tsv").read_text().splitlines()[1:]]
    similarities = [NounIndex([a]).compute_similarity(b)[0] for a, b, _ in pairs]
    assert np.corrcoef(similarities, [float(rating) for *_, rating in pairs])[0, 1] >= 0.87
