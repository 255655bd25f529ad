"""Concepts, flags, features and the prior. Tests on real pixels need the installed image model."""

from importlib.resources import files

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont

from whosees.images.decoding import decode_image
from whosees.images.detection import detect_concepts, find_blank_images, get_flags, get_terms
from whosees.images.encoder import ImageEncoder
from whosees.images.features import build_features, decode_embeddings, score_embeddings
from whosees.images.prior import estimate_private_probabilities
from whosees.images.vocabulary import FLAGS, load_concepts, load_text_embeddings
from whosees.images.weights import load_weights
from whosees.models.registry import IMAGE_MODEL
from whosees.system.home import Home

WEIGHTS = load_weights()


def generate_embedding(concept_name):
    """Return the mean embedding, displaced toward the text embedding of `concept_name`."""
    text_embeddings = load_text_embeddings()
    index = [concept.name for concept in load_concepts()].index(concept_name)
    direction = text_embeddings[index] - text_embeddings.mean(axis=0)
    noise = np.random.default_rng(0).normal(size=768) / 768**0.5
    return np.float32([WEIGHTS.embedding_mean + 0.25 * direction / np.linalg.norm(direction) + 0.6 * noise])


@pytest.fixture(scope="module")
def embed_image():
    models_directory = Home.from_environment().models
    if not IMAGE_MODEL.is_installed(models_directory):
        pytest.skip("the image model is not installed: run `whosees models`")
    encoder = ImageEncoder(models_directory)
    return lambda image: encoder.embed_image(image)[None]


def load_demo_photo(file_name):
    return decode_image((files("whosees.demo") / "photos" / file_name).read_bytes())


def test_shipped_arrays_match_the_vocabulary():
    concepts = load_concepts()
    assert load_text_embeddings().shape == (len(concepts), 768)
    assert WEIGHTS.detection_intercepts.shape == (len(concepts),)
    assert len({concept.name for concept in concepts}) == len(concepts)
    assert {concept.flag for concept in concepts} == {*FLAGS, None}


@pytest.mark.parametrize(
    ("concept_name", "expected_flag", "expected_term"),
    [
        ("a toddler", "children", "kids"),
        ("nudity", "nudity", "nude"),
        ("a receipt", "document", "receipt"),
        ("a passport", "card", "passport"),
        ("a chat", "screen", "chat"),
    ],
)
def test_sensitive_concept_gives_its_flag_term_and_a_private_prior(
    concept_name, expected_flag, expected_term
):
    embeddings = generate_embedding(concept_name)
    [detections] = detect_concepts(embeddings, WEIGHTS)
    assert expected_flag in get_flags(detections)
    assert expected_term in get_terms(detections)
    assert estimate_private_probabilities(score_embeddings(embeddings, WEIGHTS), WEIGHTS)[0] > 0.69


def test_features_have_unit_length_and_follow_the_subject():
    embeddings = np.vstack([*map(generate_embedding, ["a dog", "a cat", "a bus"])])
    dog, cat, bus = build_features(score_embeddings(embeddings, WEIGHTS), WEIGHTS)
    assert np.linalg.norm(dog) == pytest.approx(1)
    assert dog @ cat > dog @ bus


def test_no_photos_give_empty_results():
    embeddings = decode_embeddings([])
    assert detect_concepts(embeddings, WEIGHTS) == []
    assert len(build_features(score_embeddings(embeddings, WEIGHTS), WEIGHTS)) == 0
    assert len(estimate_private_probabilities(score_embeddings(embeddings, WEIGHTS), WEIGHTS)) == 0


@pytest.mark.parametrize(
    ("file_name", "expected_term", "expected_private"),
    [("cat.jpg", "cat", False), ("galaxies.jpg", "galaxy", False), ("portrait.jpg", "people", True)],
)
def test_demo_photo(embed_image, file_name, expected_term, expected_private):
    embeddings = embed_image(load_demo_photo(file_name))
    [detections] = detect_concepts(embeddings, WEIGHTS)
    assert expected_term in get_terms(detections)
    assert get_flags(detections) == []
    assert not find_blank_images(score_embeddings(embeddings, WEIGHTS))[0]
    assert (
        estimate_private_probabilities(score_embeddings(embeddings, WEIGHTS), WEIGHTS)[0]
        >= WEIGHTS.private_threshold
    ) == expected_private


def test_rendered_bank_statement_is_a_private_document(embed_image):
    page = Image.new("RGB", (600, 800), "white")
    rows = (f"{day:02}/03/2026   Card payment   -{7 * day}.50" for day in range(1, 20))
    text = "\n".join(["Example Bank", "Statement of account", "", *rows])
    ImageDraw.Draw(page).multiline_text((40, 40), text, "black", ImageFont.load_default(22))
    embeddings = embed_image(page)
    assert "document" in get_flags(detect_concepts(embeddings, WEIGHTS)[0])
    assert estimate_private_probabilities(score_embeddings(embeddings, WEIGHTS), WEIGHTS)[0] > 0.9


@pytest.mark.parametrize("color", ["black", "white"])
def test_blank_image_is_no_evidence(embed_image, color):
    embeddings = embed_image(Image.new("RGB", (64, 64), color))
    assert find_blank_images(score_embeddings(embeddings, WEIGHTS))[0]
    assert detect_concepts(embeddings, WEIGHTS) == [[]]
    assert estimate_private_probabilities(score_embeddings(embeddings, WEIGHTS), WEIGHTS)[0] == 0.5
