"""The photos whose `view` audience is known, as arrays."""

import time
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import logit

from whosees.estimators.audiences.photo_batch import Bools, Ints
from whosees.features.card_matrix import to_probability
from whosees.features.photo_features import PhotoFeatureIndex, get_photo_feature_index, index_photo_batch
from whosees.i18n import create_text, join_sentences
from whosees.policy.access import get_effective_access
from whosees.policy.audience import Audience, to_audience
from whosees.recommenders.audiences.context import SuggestionContext
from whosees_schema.observation import Photo

# A photo counts as sensitive from this value on the profile's scale of 1 to 10. Chosen by judgement.
_MIN_SENSITIVITY = 7
# The same for one thing that its image shows. It is higher, since any person has a sensitivity of 7 or 8.
_MIN_CONCEPT_SENSITIVITY = 8.5


@dataclass(frozen=True)
class LabeledPhotos:
    """N photos, oldest first, without deleted ones. An `index` is a position among these N."""

    context: SuggestionContext
    feature_index: PhotoFeatureIndex
    rows: Ints  # (N,) rows of `feature_index`
    audience_indices: Ints  # (N,) indices into `audiences`
    unknown_count: int  # photos on the site whose audience is unknown

    @property
    def audiences(self) -> list[Audience]:
        """The account's distinct audiences. Some may be unused by these photos."""
        return self.feature_index.matrices.audiences

    @cached_property
    def effective_audiences(self) -> tuple[list[Audience], Ints]:
        """The distinct audiences that the site enforces for these photos, and (N,) indices into them."""
        account = self.context.account
        if not account.expresses.expands_groups:
            indices, inverse = np.unique(self.audience_indices, return_inverse=True)
            return [self.audiences[index] for index in indices], inverse
        photos = map(self.get_photo, range(len(self.rows)))
        audiences = [to_audience(get_effective_access(photo, account)["view"]) for photo in photos]
        index_by_audience = {audience: index for index, audience in enumerate(dict.fromkeys(audiences))}
        return [*index_by_audience], np.array([index_by_audience[entry] for entry in audiences], np.intp)

    @property
    def sensitive(self) -> Bools:
        """(N,) whether the terms or the image are sensitive, regardless of the actual audience."""
        threshold = logit(to_probability(_MIN_SENSITIVITY))
        sensitivities, is_confidential = self.feature_index.get_image_sensitivities(self.rows)
        has_sensitive_image = is_confidential | (sensitivities >= _MIN_CONCEPT_SENSITIVITY)
        return np.asarray((self.feature_index.items.prior[self.rows] >= threshold) | has_sensitive_image)

    def get_photo(self, index: int) -> Photo:
        """Return the record of the photo at `index`."""
        return self.context.account.photos[self.feature_index.matrices.photos.names[self.rows[index]]]

    def find_indices(self, photo_ids: Iterable[str]) -> Ints:
        """Return the ascending indices of `photo_ids`, skipping those that are not among these photos."""
        rows = self.feature_index.matrices.photos.get_known_indices(photo_ids)
        return np.flatnonzero(np.isin(self.rows, rows))

    def describe_coverage(self) -> str:
        """Return a sentence for the user on which photos the counts rest."""
        stored_count = len(self.rows) + self.unknown_count
        if self.unknown_count:
            seen = create_text(
                "coverage_seen_with_unknown", count=stored_count, unknown_count=self.unknown_count
            )
        else:
            seen = create_text("coverage_seen", count=stored_count)
        is_synced = self.context.account.metadata.synced_at
        return join_sentences(seen, create_text("coverage_synced" if is_synced else "coverage_partial"))


def build_labeled_photos(context: SuggestionContext, step_seconds: float) -> LabeledPhotos | None:
    """Index the account's photos for `step_seconds`. Return the labeled ones, or None if unfinished."""
    deadline = time.monotonic() + step_seconds
    while not index_photo_batch(context.account, context.lexicon):
        if time.monotonic() > deadline:
            return None
    feature_index = get_photo_feature_index(context.account, context.lexicon)
    rows = feature_index.matrices.get_history_rows("view")
    photos = context.account.photos
    photo_count = context.account.cache.get_or_compute(
        LabeledPhotos, photos.revision, lambda: sum(not photo.gone for photo in photos)
    )
    audience_indices = feature_index.matrices.get_audience_indices("view")[rows]
    return LabeledPhotos(context, feature_index, rows, audience_indices, photo_count - len(rows))
