"""Applies the user's approvals (`Photo.fine`) to the audit."""

import numpy as np

from whosees.estimators.audiences.exposure import discount_by_similarity
from whosees.estimators.audiences.photo_batch import Bools, Floats, Ints
from whosees.policy.audience import PUBLIC
from whosees.recommenders.exposure.labeled_photos import LabeledPhotos
from whosees.recommenders.exposure.photos import REACHES, get_all_friends_subjects
from whosees.store.account import Account
from whosees.store.table import INITIAL_REVISION
from whosees_schema.access import AudienceFix

# Only this many of the newest approved photos are compared, to bound the cost. Chosen by judgement.
_MAX_APPROVED_EXAMPLES = 200


class _ApprovalIndex:
    """The ids of an account's approved photos and of its fixed ones, as of the last `apply_changes`."""

    def __init__(self, account: Account) -> None:
        self._photos, self._revision = account.photos, INITIAL_REVISION
        self.photo_ids: set[str] = set()
        self.fixed_ids: set[str] = set()

    def apply_changes(self) -> None:
        for photo in self._photos.list_changed_records(self._revision):
            (self.photo_ids.add if photo.fine else self.photo_ids.discard)(photo.id)
            (self.fixed_ids.add if photo.fixes else self.fixed_ids.discard)(photo.id)
        self._revision = self._photos.revision


def find_approved_indices(photos: LabeledPhotos) -> Ints:
    """Return the ascending indices in `photos` of those that the user approved."""
    account = photos.context.account
    approvals = account.cache.get_or_create(_ApprovalIndex, account)
    approvals.apply_changes()
    return photos.find_indices(approvals.photo_ids)


def _is_exclusion(fix: AudienceFix, all_friends_subjects: set[str]) -> bool:
    """Return whether `fix` added a denial, and changed `allow` at most from public to all friends."""
    before, after = set(fix.before.allow), set(fix.after.allow)
    keeps_allow = before == after or (PUBLIC in before and not all_friends_subjects.isdisjoint(after))
    return keeps_allow and not set(fix.after.deny) <= set(fix.before.deny)


def _find_exclusion_only_fixes(account: Account) -> dict[str, list[AudienceFix]]:
    """Return the fixes, by photo id, of the photos of `account` that only exclusions changed."""
    approvals = account.cache.get_or_create(_ApprovalIndex, account)
    approvals.apply_changes()
    subjects = get_all_friends_subjects(account)
    return {
        photo.id: photo.fixes
        for photo in map(account.photos.get, approvals.fixed_ids)
        if photo and photo.fixes and all(_is_exclusion(fix, subjects) for fix in photo.fixes)
    }


def find_formerly_public_indices(photos: LabeledPhotos) -> Ints:
    """Return the ascending indices in `photos` of those that were public until an exclusion changed them."""
    fixes_by_id = _find_exclusion_only_fixes(photos.context.account)
    return photos.find_indices(id_ for id_, fixes in fixes_by_id.items() if PUBLIC in fixes[0].before.allow)


def count_reviewed_photos(account: Account) -> int:
    """Return how many photos of `account` the user has approved or fixed. An exclusion is no review."""
    approvals = account.cache.get_or_create(_ApprovalIndex, account)
    approvals.apply_changes()
    return len(approvals.photo_ids | (approvals.fixed_ids - _find_exclusion_only_fixes(account).keys()))


def discount_by_approvals(
    photos: LabeledPhotos, levels: Ints, probabilities: Floats, approved_indices: Ints, min_probability: float
) -> tuple[Floats, Bools]:
    """Return `probabilities`, lowered for photos similar to an approved photo of an equal or higher level.

    `levels` (indices into `REACHES`) and `probabilities` have one entry per photo; those below
    `min_probability` are skipped. The second result flags the photos whose terms all occur in one such photo.
    A photo with an image is never flagged, since its terms are not all that it shows.
    """
    probabilities, all_photos = probabilities.copy(), photos.feature_index.items
    has_approved_duplicate = np.zeros(len(probabilities), bool)
    for level in range(1, len(REACHES)):
        example_indices = approved_indices[levels[approved_indices] >= level][-_MAX_APPROVED_EXAMPLES:]
        indices = np.flatnonzero((levels == level) & (probabilities >= min_probability))
        if len(example_indices) and len(indices):
            candidates, examples = all_photos[photos.rows[indices]], all_photos[photos.rows[example_indices]]
            probabilities[indices] = discount_by_similarity(probabilities[indices], candidates, examples)
            shared_term_counts = (candidates.terms @ examples.terms.T).toarray().max(axis=1)
            has_approved_duplicate[indices] = (
                shared_term_counts >= candidates.sizes.clip(1)
            ) & ~candidates.has_image
    return probabilities, has_approved_duplicate
