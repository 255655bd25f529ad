"""Formats the terms and sentences that the stages use in their reasons."""

from collections.abc import Collection

from whosees.features.photo_features import PhotoQuery
from whosees.i18n import create_text
from whosees.policy.labels import format_subjects, get_subject_name
from whosees.recommenders.audiences.features.evidence import Evidence
from whosees.recommenders.exclusions import get_exclusions
from whosees.store.account import Account
from whosees.text.lexicon import TOPICS
from whosees.text.terms import Term, create_term
from whosees_schema.observation import Photo

# A longer term is truncated for display.
_MAX_QUOTE_LENGTH = 60


def quote_term(term: Term) -> str:
    """Return `term` as the user wrote it, truncated and in quotation marks."""
    ellipsis = "…" * (len(term.display_text) > _MAX_QUOTE_LENGTH)
    return create_text("label_quote", text=term.display_text[:_MAX_QUOTE_LENGTH] + ellipsis)


def get_topic_label(name: str) -> str:
    """Return the display name of the built-in or user-defined topic `name`."""
    return create_text(f"topic_{name}") if name in TOPICS else name


def find_topic_concept(query: PhotoQuery, topic: int) -> str | None:
    """Return what `query`'s image shows of the topic at index `topic`, if no term scores higher."""
    visible = max(query.concepts, key=lambda visible: visible.topics[topic], default=None)
    if visible and visible.topics[topic] > query.term_features.topics[:, topic].max(initial=0):
        return visible.concept.name
    return None


def build_term_qualifier(evidence: Evidence, index: int) -> str:
    """Return the words that follow "your photos" to mean those with the term at `index` of `evidence`."""
    photo_term, account, history = evidence.query.terms[index], evidence.context.account, evidence.history
    if photo_term.source == "album":
        return create_text("photos_in_album", album=quote_term(photo_term))
    if photo_term.source == "person":
        return create_text(
            "photos_with_person", name=get_subject_name(f"person:{photo_term.display_text}", account)
        )
    ids, rows = history.matrices.photos.names, history.rows[evidence.term_uses[index]]
    is_tag = all(_has_tag(account.photos[ids[row]], photo_term.key) for row in rows)
    return create_text("photos_with_tag" if is_tag else "photos_with_word", term=quote_term(photo_term))


def explain_exclusions(subjects: Collection[str], account: Account) -> str:
    """Return the reason why `subjects`, which are or hold excluded people of `account`, were removed."""
    exclusions = get_exclusions(account)
    causes = {exclusions[subject].cause if subject in exclusions else None for subject in subjects}
    if causes == {"denied"}:
        return create_text("reason_recently_denied", names=format_subjects(subjects, account))
    if causes and None not in causes:
        return create_text("reason_excluded", names=format_subjects(subjects, account))
    return create_text("reason_exclusions")


def explain_unreadable(evidence: Evidence) -> str:
    """Return the reason for restricting a photo whose `evidence` is not readable."""
    if not evidence.unreadable_terms.any():
        if evidence.query.photo.embedding:
            return create_text("reason_unreadable_image")
        return create_text("reason_no_terms")
    word = quote_term(evidence.query.terms[evidence.unreadable_terms.argmax()])
    return create_text("reason_unknown_term", term=word)


def _has_tag(photo: Photo, key: str) -> bool:
    return any(create_term(tag).key == key for tag in [*(photo.tags or ()), *(photo.keywords or ())])
