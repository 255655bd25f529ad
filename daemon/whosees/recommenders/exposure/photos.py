"""Summarizes a posted photo for the user, and classifies the breadth of its audience."""

import math

from whosees.images.detection import detect_concepts
from whosees.images.features import decode_embeddings
from whosees.images.weights import load_weights
from whosees.policy.access import get_effective_access
from whosees.policy.audience import FRIENDS, Audience, to_audience
from whosees.policy.labels import format_audience
from whosees.store.account import Account
from whosees_schema.exposure import PhotoSummary, Reach
from whosees_schema.observation import Photo

# Narrowest first. A photo's exposure level is an index into this tuple.
REACHES: tuple[Reach, ...] = ("me", "some", "friends", "public")
# Size limits of a summary. Chosen by judgement.
_MAX_TITLE_LENGTH, _MAX_TAGS = 200, 12


def get_all_friends_subjects(account: Account) -> set[str]:
    """Return the subjects of `account` that contain every friend: `friends` and the automatic groups."""
    return {FRIENDS, *(f"group:{group.id}" for group in account.groups if group.automatic and not group.gone)}


def classify_reach(audience: Audience, all_friends_subjects: set[str]) -> Reach:
    """Return the entry of `REACHES` for `audience`: "friends" if it allows any of `all_friends_subjects`."""
    if audience.is_public:
        return "public"
    if not audience.allow:
        return "me"
    return "some" if all_friends_subjects.isdisjoint(audience.allow) else "friends"


def get_photo_reach(photo: Photo, all_friends_subjects: set[str]) -> Reach:
    """Return `classify_reach` of the viewers of `photo`, or "unknown"."""
    rule = (photo.access or {}).get("view")
    return classify_reach(to_audience(rule), all_friends_subjects) if rule else "unknown"


def get_photo_title(photo: Photo) -> str:
    """Return the first of the text, alt text, file name and album of `photo` that is set, truncated."""
    title = (photo.text or photo.alt or photo.file_name or photo.album or "").strip()
    return title[:_MAX_TITLE_LENGTH] + "…" * (len(title) > _MAX_TITLE_LENGTH)


def list_visible_concepts(photo: Photo) -> list[str]:
    """Return the names of the concepts in the image of `photo`, most probable first."""
    if not photo.embedding:
        return []
    [detections] = detect_concepts(decode_embeddings([photo.embedding]), load_weights())
    return [detection.concept.name for detection in detections]


def get_recency_key(photo: Photo) -> float:
    """Return a sort key for `photo` that puts the newest first and undated photos last."""
    return -photo.posted_at.timestamp() if photo.posted_at else math.inf


def to_photo_summary(photo: Photo, account: Account) -> PhotoSummary:
    """Return the list entry for `photo`, with its audience in the names of `account`."""
    tags = (photo.tags or photo.keywords or [])[:_MAX_TAGS]
    summary = PhotoSummary(photo.id, get_photo_title(photo), tags, photo.posted_at, photo.url, "", "unknown")
    summary.shows, summary.aliases = list_visible_concepts(photo), photo.aliases
    if rule := get_effective_access(photo, account).get("view"):
        audience = to_audience(rule)
        summary.audience = format_audience(audience, account)
        summary.reach = classify_reach(audience, get_all_friends_subjects(account))
    return summary
