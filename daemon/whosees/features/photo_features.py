"""Per-photo embeddings, priors and topic scores, and their incremental index."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from whosees.estimators.audiences.photo_batch import Bools, Floats, Ints, PhotoBatch
from whosees.features.image_concepts import ConceptScorer, VisibleConcept, get_concept_scorer
from whosees.features.image_features import ImageFeatures, ImageFeatureTable
from whosees.features.incidence import Axis, IncidenceMatrix
from whosees.features.photos import PhotoMatrices, get_photo_matrices
from whosees.store.account import Account
from whosees.text.embeddings import Vectors, normalize_rows
from whosees.text.lexicon import Lexicon, TermFeatures
from whosees.text.terms import Term, extract_photo_terms
from whosees.text.word_prior import build_pooling_features, compute_prior_log_odds, load_weights
from whosees_schema.observation import Photo

# The number of photos per batch, which bounds the memory of feature extraction.
_BATCH_SIZE = 1_000
# The prior log-odds from which a photo is restricted, without a history and at the default caution. An image
# at its own decision threshold gets these.
_THRESHOLD_LOG_ODDS = -1.39
# A harmless image does not lower the prior of a photo with a term of this sensitivity offset. Set by hand.
_MIN_SENSITIVE_OFFSET = 2.5


class PhotoFeatures(NamedTuple):
    """Unit `vectors` (photos, dimensions), `prior` log-odds (photos,) and `topics` (photos, topics)."""

    vectors: Vectors
    prior: Floats
    topics: NDArray[np.float32]


def _compute_row_maxima(terms: csr_array, values: NDArray[np.float32]) -> NDArray[np.float32]:
    """Return the maximum of `values` (V, ...) over each row's `terms` (N, V), or 0 for an empty row."""
    has_terms = np.diff(terms.indptr) > 0
    maxima = np.zeros((len(has_terms), *values.shape[1:]), np.float32)
    maxima[has_terms] = np.maximum.reduceat(values[terms.indices], terms.indptr[:-1][has_terms])
    return maxima


def _aggregate_term_features(terms: csr_array, term_features: TermFeatures) -> PhotoFeatures:
    has_embedding = np.asarray(term_features.vectors.any(axis=1))
    pooling_features = build_pooling_features(terms, term_features.sensitivity_offset, has_embedding)
    prior = compute_prior_log_odds(pooling_features, load_weights().pooling_coefficients)
    return PhotoFeatures(
        normalize_rows(terms @ term_features.vectors), prior, _compute_row_maxima(terms, term_features.topics)
    )


def _combine_features(
    terms: csr_array, term_features: TermFeatures, images: ImageFeatures, slots: Ints, scorer: ConceptScorer
) -> PhotoFeatures:
    """Return the features of the photos with `terms` (photos, phrases) and the rows `slots` of `images`.

    The evidence of words and image adds up, but neither makes a photo harmless that the other finds private.
    """
    vectors, word_prior, word_topics = features = _aggregate_term_features(terms, term_features)
    if not slots.any():
        return features
    image_log_odds, image_topics = scorer.score_images(images, slots)
    word_log_odds = (word_prior - _THRESHOLD_LOG_ODDS) * vectors.any(axis=1)
    has_sensitive_term = _compute_row_maxima(terms, term_features.sensitivity_offset) >= _MIN_SENSITIVE_OFFSET
    log_odds = np.max(
        [
            word_log_odds + image_log_odds,
            np.where(image_log_odds >= 0, image_log_odds, -np.inf),
            np.where(has_sensitive_term, word_log_odds, -np.inf),
        ],
        axis=0,
    )
    prior = np.where(slots > 0, _THRESHOLD_LOG_ODDS + log_odds, word_prior)
    return PhotoFeatures(vectors, prior, np.maximum(word_topics, image_topics))


def extract_photo_features(photos: Sequence[Photo], lexicon: Lexicon) -> PhotoFeatures:
    """Return the features of `photos`, one row per photo."""
    terms = IncidenceMatrix(Axis(), Axis())
    for photo in photos:
        terms.set_row(photo.id, (term.words for term in extract_photo_terms(photo)))
    term_features, images = lexicon.extract_features(terms.columns.names), ImageFeatureTable()
    slots = images.add_embeddings([photo.embedding for photo in photos])
    return _combine_features(
        terms.to_csr(), term_features, images.features, slots, get_concept_scorer(lexicon)
    )


class QueryImage(NamedTuple):
    """A legible image. `log_odds` are positive if it looks private to a user without a history."""

    log_odds: float
    concepts: list[VisibleConcept]


@dataclass(frozen=True)
class PhotoQuery:
    """The features of the queried photo. `item` has one row, and `topics` one score per topic."""

    photo: Photo
    terms: list[Term]
    term_features: TermFeatures  # one row for each of `terms`
    known_term_indices: list[
        int
    ]  # indices in `terms` of those that the account has, in the order of `item`'s columns
    item: PhotoBatch
    topics: NDArray[np.float32]
    image: QueryImage | None

    @property
    def concepts(self) -> list[VisibleConcept]:
        """What the image shows. Empty without one."""
        return self.image.concepts if self.image else []


class PhotoFeatureIndex:
    """The features of an account's photos, in the row order of `matrices`."""

    def __init__(self, matrices: PhotoMatrices, lexicon: Lexicon) -> None:
        self.matrices, self.lexicon = matrices, lexicon
        self.revision: int | None = None
        self.versions: Ints = np.empty(0, np.intp)
        self._features = extract_photo_features([], lexicon)
        self._images, self._concept_scorer = ImageFeatureTable(), get_concept_scorer(lexicon)
        self._image_slots: Ints = np.empty(0, np.intp)

    @property
    def topics(self) -> NDArray[np.float32]:
        return self._features.topics

    def apply_changes(self) -> None:
        """Recompute the rows that changed in `matrices`."""
        if self.revision == self.matrices.revision:
            return
        versions, terms, old_count = (
            self.matrices.get_row_versions(),
            self.matrices.item_tag,
            len(self.versions),
        )
        stale = np.append(
            np.flatnonzero(versions[:old_count] != self.versions), np.arange(old_count, len(versions))
        )
        self._features = PhotoFeatures(*(_pad_rows(column, len(versions)) for column in self._features))
        self._image_slots = _pad_rows(self._image_slots, len(versions))
        self._image_slots[stale] = self._images.add_embeddings(
            [self.matrices.embeddings[row] for row in stale.tolist()]
        )
        phrases, images = self.matrices.item_phrase, self._images.features
        for start in range(0, len(stale), _BATCH_SIZE):
            rows = stale[start : start + _BATCH_SIZE]
            batch = phrases[rows]
            used_columns = np.flatnonzero(np.bincount(batch.indices)).tolist()
            term_features = self.lexicon.extract_features(
                [self.matrices.phrases.names[column] for column in used_columns]
            )
            vectors, prior, topics = self._features
            vectors[rows], prior[rows], topics[rows] = _combine_features(
                batch[:, used_columns], term_features, images, self._image_slots[rows], self._concept_scorer
            )
        sizes = np.diff(terms.indptr).astype(float)
        self.items = PhotoBatch(
            terms, sizes, self._features.vectors, self._features.prior, images.vectors, self._image_slots
        )
        self._term_counts = np.bincount(terms.indices, minlength=terms.shape[1])
        self.versions, self.revision = versions, self.matrices.revision

    def list_concepts(self, row: int) -> list[VisibleConcept]:
        """Return what the image of the photo at `row` shows."""
        return self._concept_scorer.list_concepts(self._images.features, self._image_slots[row])

    def get_concept_mask(self, rows: Ints, visible: VisibleConcept) -> Bools:
        """Return whether the image at each of `rows` shows the concept of `visible`."""
        has_concept = (self._images.features.concepts == visible.index_in_vocabulary).any(axis=1)
        return np.asarray(has_concept[self._image_slots[rows]])

    def get_image_sensitivities(self, rows: Ints) -> tuple[NDArray[np.float32], Bools]:
        """Return the highest sensitivity that each image at `rows` shows, and whether it is confidential."""
        return self._concept_scorer.get_sensitivities(self._images.features.concepts[self._image_slots[rows]])

    def build_query(self, photo: Photo, terms: list[Term] | None = None) -> PhotoQuery:
        """Return the features of `photo`, from `terms` if given and otherwise from all of its terms."""
        terms, index = extract_photo_terms(photo) if terms is None else terms, self.matrices.tags.index
        term_features = self.lexicon.get_features([term.words for term in terms])
        image_table, scorer = ImageFeatureTable(), self._concept_scorer
        slots, images = image_table.add_embeddings([photo.embedding]), image_table.features
        vectors, prior, topics = _combine_features(
            _build_row_matrix(range(len(terms)), len(terms)), term_features, images, slots, scorer
        )
        # A term that was edited out of every photo keeps its column until a restart.
        known = [
            position
            for position, term in enumerate(terms)
            if term.key in index and self._term_counts[index[term.key]]
        ]
        row = _build_row_matrix([index[terms[position].key] for position in known], len(index))
        item = PhotoBatch(row, np.array([len(terms)], float), vectors, prior, images.vectors, slots)
        image = None
        if slots[0]:
            image = QueryImage(
                scorer.score_images(images, slots)[0][0], scorer.list_concepts(images, slots[0])
            )
        return PhotoQuery(photo, terms, term_features, known, item, topics[0], image)


def _pad_rows(column: NDArray[Any], row_count: int) -> NDArray[Any]:
    return np.concatenate([column, np.zeros((row_count - len(column), *column.shape[1:]), column.dtype)])


def _build_row_matrix(columns: Sequence[int], width: int) -> csr_array:
    parts = np.ones(len(columns)), np.array(columns, np.int32), np.array([0, len(columns)], np.int32)
    return csr_array(parts, shape=(1, width))


def get_photo_feature_index(account: Account, lexicon: Lexicon) -> PhotoFeatureIndex:
    """Return the cached feature index of `account` for `lexicon`, with every change applied."""
    return _update_feature_index(account, get_photo_matrices(account), lexicon)


def index_photo_batch(account: Account, lexicon: Lexicon, photo_count: int = 500) -> bool:
    """Index at most `photo_count` changed photos of `account`, and return whether none remain."""
    matrices = account.cache.get_or_create(PhotoMatrices, account)
    is_complete = matrices.apply_changes(photo_count)
    _update_feature_index(account, matrices, lexicon)
    return is_complete


def _update_feature_index(account: Account, matrices: PhotoMatrices, lexicon: Lexicon) -> PhotoFeatureIndex:
    feature_index = account.cache.get_or_compute(
        PhotoFeatureIndex, lexicon, lambda: PhotoFeatureIndex(matrices, lexicon)
    )
    feature_index.apply_changes()
    return feature_index
