"""The photos of an account whose audience for one operation is known."""

import itertools
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from whosees.estimators.audiences.photo_batch import Bools, Floats, Ints
from whosees.estimators.audiences.photo_sets import MAX_GAP_SECONDS, estimate_set_lift
from whosees.features.photo_features import PhotoQuery, get_photo_feature_index
from whosees.features.photos import get_training_time
from whosees.recommenders.audiences.context import SuggestionContext
from whosees.text.lexicon import TOPIC_CERTAIN_THRESHOLD
from whosees_schema.access import Operation

# The number of latest photos, of a term or overall, that show the user's current behaviour.
RECENT_USE_COUNT = 20
# The number of latest photos that show whether the user posts in sets. It bounds the time.
_SET_HISTORY_LENGTH = 200


class History:
    """A snapshot for `operation`, without `excluded_row`. Arrays have one element per photo, oldest first.

    `rows` index `matrices` and `feature_index`, and `audience_indices` index `audiences`.
    """

    def __init__(self, context: SuggestionContext, operation: Operation, excluded_row: int) -> None:
        self.operation, self._photos = operation, context.account.photos
        self.feature_index = get_photo_feature_index(context.account, context.lexicon)
        self.matrices = self.feature_index.matrices
        self.audiences = self.matrices.audiences
        rows = self.matrices.get_history_rows(operation, include_deleted=True)
        self.rows = rows[rows != excluded_row]
        self.audience_indices = self.matrices.get_audience_indices(operation)[self.rows]
        self.restricted = np.array([not audience.is_public for audience in self.audiences], bool)[
            self.audience_indices
        ]
        self._terms = self.feature_index.items.terms
        self.deleted = self.matrices.deleted[self.rows]
        self.versions = self.feature_index.versions[self.rows]
        self._index_by_row = np.full(len(self.feature_index.versions), -1)
        self._index_by_row[self.rows] = np.arange(len(self.rows))

    def __len__(self) -> int:
        return len(self.rows)

    @cached_property
    def item_tag(self) -> csr_array:
        """The binary matrix (photos, tags)."""
        return self._terms[self.rows]

    @cached_property
    def tag_item(self) -> csr_array:
        """The transpose of `item_tag`."""
        return self.item_tag.T.tocsr()

    @cached_property
    def subject_item(self) -> csr_array:
        """The binary matrix (subjects, photos) of the allowed subjects."""
        return self.matrices.audience_subject[self.audience_indices].T.tocsr()

    @cached_property
    def subject_audience(self) -> csr_array:
        """The binary matrix (subjects, audiences) of the allowed subjects."""
        return self.matrices.audience_subject.T.tocsr()

    @cached_property
    def _latest_times(self) -> Floats:
        """The timestamps of the latest photos. NaN for one that is undated or dated in the future."""
        names = self.matrices.photos.names
        rows = self.rows[-_SET_HISTORY_LENGTH:].tolist()
        times = np.array([get_training_time(self._photos[names[row]]) for row in rows])
        return np.where(times > 0, times, np.nan)

    @cached_property
    def _set_lift(self) -> float:
        return estimate_set_lift(self._latest_times, self.audience_indices[-_SET_HISTORY_LENGTH:])

    def get_set_lift(self, query: PhotoQuery) -> float:
        """Return the factor on the odds of the latest photo's audience. It is 1 outside of its set."""
        if not len(self) or not query.photo.posted_at:
            return 1
        gap = query.photo.posted_at.timestamp() - self._latest_times[-1]
        return self._set_lift if 0 <= gap <= MAX_GAP_SECONDS else 1

    def get_topic_mask(self, topic: int) -> Bools:
        """Return whether each photo is certainly in the lexicon's topic at index `topic`."""
        return np.asarray(self.feature_index.topics[self.rows, topic] >= TOPIC_CERTAIN_THRESHOLD)

    def find_similar_indices(self, query: PhotoQuery) -> Ints:
        """Return the indices of the few photos whose image most resembles that of `query`, oldest first."""
        if query.image is None:
            return np.empty(0, np.intp)
        return self.feature_index.items.find_similar_images(query.item.get_image_vectors(0), self.rows)

    def get_term_uses(self, query: PhotoQuery) -> dict[int, Ints]:
        """Return, by index in `query.terms`, the indices of each known term's latest photos, oldest first."""
        rows, terms = self.feature_index.items.find_term_uses(query.item.get_term_columns())
        indices = self._index_by_row[rows]
        pairs = np.sort((terms * len(self) + indices)[indices >= 0])
        bounds = pairs.searchsorted(np.arange(len(query.known_term_indices) + 1) * len(self)).tolist()
        return {
            query.known_term_indices[term_index]: pairs[max(start, end - RECENT_USE_COUNT) : end] % len(self)
            for term_index, (start, end) in enumerate(itertools.pairwise(bounds))
            if end > start
        }


def get_history(
    context: SuggestionContext, operation: Operation = "view", excluded_photo_id: str | None = None
) -> History:
    """Return the cached history of `context.account` for `operation`.

    `excluded_photo_id` is the queried photo, whose stored audience must not be evidence for itself.
    """
    feature_index = get_photo_feature_index(context.account, context.lexicon)
    photo = context.account.photos.get(excluded_photo_id) if excluded_photo_id else None
    row = feature_index.matrices.photos.index[photo.id] if photo and operation in (photo.access or ()) else -1
    dependencies = (
        feature_index,
        feature_index.revision,
        row,
        context.card_matrix,
        context.cross_account_offsets.tolist(),
    )
    return context.account.cache.get_or_compute(
        (History, operation), dependencies, lambda: History(context, operation, row)
    )
