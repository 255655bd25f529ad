"""The conversion and the tokenizer on a synthetic model, and the meaning of words on the installed one."""

import json

import numpy as np
import pytest
from scipy.sparse import csr_array

from whosees.models.potion import DIMENSION_COUNT, TEXT_MODEL, convert_text_model
from whosees.system.home import Home
from whosees.text import word_prior
from whosees.text.language_model import load_language_model
from whosees.text.multilingual_embedder import MultilingualEmbedder
from whosees.text.readability import is_readable
from whosees.text.topic_scoring import TopicScorer

SCORE_BY_PIECE = {
    "▁": -1, "▁Lake": -5, "▁lake": -5, "▁Konto": -5, "▁auszug": -5, "▁arbeit": -5, "▁platz": -5,
    "▁ab": -2, "▁abc": -3, "cd": -2, "d": -9, "公園": -5, "で": -2,
}  # fmt: skip


@pytest.fixture(scope="module")
def source_vectors():
    return np.random.default_rng(0).normal(size=(len(SCORE_BY_PIECE), DIMENSION_COUNT)).astype("<f4")


@pytest.fixture(scope="module")
def synthetic_embedder(tmp_path_factory, source_vectors):
    directory = tmp_path_factory.mktemp("model")
    (directory / "tokenizer").write_text(json.dumps({"model": {"vocab": list(SCORE_BY_PIECE.items())}}))
    (directory / "embeddings").write_bytes((2).to_bytes(8, "little") + b"{}" + source_vectors.tobytes())
    convert_text_model(directory, directory)
    return MultilingualEmbedder(directory)


@pytest.fixture(scope="module")
def model():
    models_directory = Home.from_environment().models
    if not TEXT_MODEL.is_installed(models_directory):
        pytest.skip("the word model is missing: run `whosees models`")
    embedder = MultilingualEmbedder(TEXT_MODEL.get_directory(models_directory))
    return word_prior.SensitivityModel(embedder, word_prior.load_weights())


def predict_sensitivities(model, phrases):
    offsets = model.predict_offsets(phrases, model.embedder.embed_phrases(phrases))
    return offsets + word_prior.NEUTRAL_SENSITIVITY


def test_a_word_gets_its_lower_case_row_or_else_its_capitalized_one(synthetic_embedder, source_vectors):
    nearest_rows = (synthetic_embedder.embed_phrases(["lake", "konto"]) @ source_vectors.T).argmax(axis=1)
    assert [list(SCORE_BY_PIECE)[row] for row in nearest_rows] == ["▁lake", "▁Konto"]


def test_embeddings_have_unit_length_or_are_zero_without_pieces(synthetic_embedder):
    vectors = synthetic_embedder.embed_phrases(["lake konto", "", "xyz", "!"])
    assert np.linalg.norm(vectors, axis=1) == pytest.approx([1, 0, 0, 0])
    assert synthetic_embedder.embed_phrases([]).shape == (0, DIMENSION_COUNT)


def test_segmentation_is_the_most_probable_and_skips_unknown_characters(synthetic_embedder):
    assert synthetic_embedder.tokenizer.split_pieces("abcd") == ["▁ab", "cd"]
    assert synthetic_embedder.tokenizer.split_pieces("公園ゑで") == ["公園", "で"]


@pytest.mark.parametrize(
    ("word", "expected_parts"),
    [
        ("kontoauszug", ["konto", "auszug"]),
        ("arbeitsplatz", ["arbeit", "platz"]),
        ("kontoxyzw", ["kontoxyzw"]),
    ],
)
def test_compounds_split_into_vocabulary_words(synthetic_embedder, word, expected_parts):
    assert synthetic_embedder.tokenizer.split_compound(word) == expected_parts


def test_pooling_handles_photos_without_terms_and_floors_sensitive_ones():
    offsets = np.array([4.5, *[-3.5] * 20], np.float32)
    terms = csr_array(np.array([[0] * 21, [1] * 21, [0] + [1] * 20, [0] * 21], float))
    features = word_prior.build_pooling_features(terms, offsets, np.ones(21, bool))
    coefficients = word_prior.load_weights().pooling_coefficients
    empty, mixed, harmless, last = word_prior.compute_prior_log_odds(features, coefficients)
    assert empty == last == coefficients[0]
    assert harmless < -np.log(10) < -np.log(3) < mixed


def test_translations_are_nearest_to_their_english_word(model):
    english = model.embedder.embed_phrases(["mountain", "dog", "wedding", "bridge", "rain"])
    translated = model.embedder.embed_phrases(["पहाड़", "собака", "hochzeit", "橋", "lluvia"])
    assert (translated @ english.T).argmax(axis=1).tolist() == [0, 1, 2, 3, 4]


def test_sensitivity_holds_across_languages(model):
    assert predict_sensitivities(model, ["nacktfoto", "kontoauszug", "护照", "диагноз"]).tolist() == [10] * 4
    unrated_private, unrated_harmless = ["sœurs", "девушки", "友達と公園へ"], ["montañas", "kwiaty", "호수"]
    assert not any(map(model.is_rated, unrated_private + unrated_harmless))
    assert predict_sensitivities(model, unrated_private).min() > 6
    assert predict_sensitivities(model, unrated_harmless).max() < 3.5


def test_words_are_readable_and_gibberish_is_not(model):
    words = [
        "cat",
        "sonnenblumenfeld",
        "горами",
        "公園で遊んだ",
        "ทะเลสวย",
        "바다에서",
        "nacktfoto",
        "the lake",
    ]
    others = [
        "",
        "img 2041",
        "dsc00012",
        "p1010023",
        "xqzvt",
        "asdfgh",
        "aaaa",
        "mein",
        "2024",
        "ъыьщ",
        "ゑゐゎ",
    ]
    assert [phrase for phrase in words + others if is_readable(phrase, model)] == words


@pytest.mark.parametrize(
    ("topic", "covered_phrases", "other_phrases"),
    [
        ("kids", "kinder 赤ちゃん baby son hija kindergeburtstag", "schule mother eltern puppy lake"),
        ("子供", "kids baby niña", "school parents"),
        ("dogs", "hund perro 犬 犬と散歩", "katze 猫 animal horse"),
        ("daughter", "tochter", "baby son"),
    ],
)
def test_topics_cover_phrases_across_languages(model, topic, covered_phrases, other_phrases):
    language_model = load_language_model(Home.from_environment().models)
    scorer = TopicScorer(language_model, {topic: [topic]}, {topic: [topic]}, {})
    phrases = f"{covered_phrases} {other_phrases}".split()
    scores = scorer.score_phrases(phrases, model.embedder.embed_phrases(phrases))[:, 0]
    assert [
        phrase for phrase, score in zip(phrases, scores, strict=True) if score >= 0.85
    ] == covered_phrases.split()


def test_the_taxonomy_receives_english_translations(model):
    language_model = load_language_model(Home.from_environment().models)
    scorer = TopicScorer(language_model, {"ungulate": ["ungulate"]}, {}, {"ungulate": ["ungulate"]})
    phrases = ["лошадь", "lake"]
    scores = scorer.score_phrases(phrases, model.embedder.embed_phrases(phrases))[:, 0]
    assert scores.tolist() == pytest.approx([1, 0], abs=0.05)
