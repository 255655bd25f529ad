"""Explains a statistical audit finding in a sentence that the user can verify."""

import numpy as np

from whosees.estimators.audiences.photo_batch import Ints
from whosees.i18n import create_text, join_sentences
from whosees.policy.labels import get_subject_name
from whosees.recommenders.audiences.formatting import quote_term
from whosees.recommenders.exposure.labeled_photos import LabeledPhotos
from whosees.store.account import Account
from whosees.text.lexicon import NEUTRAL_SENSITIVITY
from whosees.text.terms import Term, extract_photo_terms

# By index in REACHES: the suffix of the codes that say what is true of the photos at any lower level.
_NARROWER_OUTCOMES = {1: "only_me", 2: "few_friends", 3: "not_public"}
# A term is cited if this smoothed fraction of its other photos has a lower level. Chosen by judgement.
_MIN_NARROWER_FRACTION = 0.6
# A term is cited as sensitive from this sensitivity offset on. Chosen by judgement.
_MIN_SENSITIVE_OFFSET = 2.5


def explain_anomaly(photos: LabeledPhotos, levels: Ints, index: int) -> str:
    """Return why the photo at `index` looks overexposed. `levels` has every photo's index in `REACHES`."""
    feature_index, level = photos.feature_index, int(levels[index])
    terms, outcome = extract_photo_terms(photos.get_photo(index)), _NARROWER_OUTCOMES[level]
    # -1 excludes a row: unlabeled photos, and this photo itself.
    levels_by_row = np.full(len(feature_index.versions), -1)
    levels_by_row[photos.rows] = levels
    levels_by_row[photos.rows[index]] = -1

    columns = np.array([feature_index.matrices.tags.index[term.key] for term in terms], np.intp)
    rows, term_indices = feature_index.items.find_term_uses(columns)
    other_levels = levels_by_row[rows]
    use_counts = np.bincount(term_indices[other_levels >= 0], minlength=len(terms))
    is_narrower = (other_levels >= 0) & (other_levels < level)
    narrower_counts = np.bincount(term_indices[is_narrower], minlength=len(terms))
    narrower_fractions = narrower_counts / (use_counts + 1)
    if narrower_fractions.max(initial=0) >= _MIN_NARROWER_FRACTION:
        best = int(narrower_fractions.argmax())
        qualifier, count = _describe_term(terms[best], photos.context.account), narrower_counts[best]
        if count < use_counts[best]:
            return create_text(
                f"audit_term_some_{outcome}", count=count, total=use_counts[best], qualifier=qualifier
            )
        return create_text(f"audit_term_all_{outcome}", count=count, qualifier=qualifier)

    if image_reason := _explain_by_image(photos, levels, index):
        return image_reason
    offsets = feature_index.lexicon.extract_features([term.words for term in terms]).sensitivity_offset
    if offsets.max(initial=0) >= _MIN_SENSITIVE_OFFSET:
        return create_text("reason_term_private", term=quote_term(terms[int(offsets.argmax())]))
    if feature_index.items.has_image[photos.rows[index]]:
        return create_text(f"audit_similar_image_{outcome}")
    if np.any(feature_index.items.vectors[photos.rows[index]]):
        return create_text(f"audit_similar_words_{outcome}")
    return create_text(f"audit_habit_{outcome}", count=np.count_nonzero(levels < level), total=len(levels))


def _explain_by_image(photos: LabeledPhotos, levels: Ints, index: int) -> str:
    """Return what is sensitive in the image at `index`, and whether similar ones are narrower, or ""."""
    feature_index, row, sentences = photos.feature_index, photos.rows[index], []
    if not feature_index.items.has_image[row]:
        return ""
    visible = max(feature_index.list_concepts(row), key=lambda visible: visible.sensitivity, default=None)
    if visible and visible.sensitivity >= NEUTRAL_SENSITIVITY + _MIN_SENSITIVE_OFFSET:
        sentences.append(create_text("audit_concept", concept=visible.concept.name))
    items = feature_index.items
    similar = items.find_similar_images(items.get_image_vectors(row), np.delete(photos.rows, index))
    narrower_count = np.count_nonzero(np.delete(levels, index)[similar] < levels[index])
    if narrower_count >= _MIN_NARROWER_FRACTION * (len(similar) + 1):
        outcome = _NARROWER_OUTCOMES[levels[index]]
        sentences.append(create_text(f"audit_resembled_{outcome}", count=narrower_count, total=len(similar)))
    return join_sentences(*sentences)


def _describe_term(term: Term, account: Account) -> str:
    """Return a phrase for `term` that follows the word "photos"."""
    if term.source == "person":
        return create_text(
            "photos_with_person", name=get_subject_name(f"person:{term.display_text}", account)
        )
    if term.source == "album":
        return create_text("photos_in_album", album=quote_term(term))
    return create_text("photos_with_term", term=quote_term(term))
