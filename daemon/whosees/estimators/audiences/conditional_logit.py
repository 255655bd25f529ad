"""Ranks the audiences that the user has used before, by a conditional logit.

Each audience has features from its past photos: recency, shared terms and embedding similarity. Their weights
are fitted to the user's latest choices, each predicted from the photos before it. For a photo with an image,
a second conditional logit weighs that score against the image's.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from whosees.estimators.audiences.kernel_ridge import KernelRidgeClassifier, select_support
from whosees.estimators.audiences.photo_batch import Floats, Ints, PhotoBatch, compute_softmax

# The Gaussian prior of each feature's weight, in the column order of `_compute_audience_features`. The
# standard deviations were tuned on Enron's even senders.
_PRIOR_MEANS = np.array([0.1, 0.35, 0.4, -0.2, 0.25, 0.3, -0.05, 3.2, 2.0])
_PRIOR_STDS = np.array([0.15, 0.125, 0.125, 0.15, 0.2, 0.15, 0.15, 2.0, 2.0])
# The feature that is nonzero only for an audience that shares a term with the photo.
_PURITY_COLUMN = 7
# The latest choices that are training samples, the photos before each that give its features, and the
# audiences in each sample. They bound the time of a fit.
_MAX_SAMPLE_COUNT, _SAMPLE_HISTORY_LENGTH, _MAX_ALTERNATIVE_COUNT = 96, 1_500, 32
# The Gaussian prior of the second stage, in the column order of `_stack_scores`, for a history in which every
# photo has an image. With fewer images, the first stage's weights approach 1. Tuned on DIPA2's even rows.
_STACKING_MEANS, _STACKING_STDS = np.array([0.05, 0.7, 9.0]), np.array([0.1, 0.4, 3.0])


class _Sample(NamedTuple):
    """One past choice. The chosen audience is first, and its features are subtracted from every row."""

    audiences: Ints
    features: Floats
    has_known_term: bool


def _compute_audience_features(
    history: PhotoBatch, labels: Ints, photo: PhotoBatch, row: int, rows: Ints
) -> tuple[Ints, Floats]:
    """Return the distinct `labels` of the `rows` of `history`, and their features (audiences, 9).

    The features relate each audience to the photo at `row` of `photo`.
    """
    counts = np.bincount(labels)
    audiences = np.flatnonzero(counts)
    label_by_row = np.full(len(history), -1)
    label_by_row[rows] = labels = (np.cumsum(counts > 0) - 1)[labels]
    counts = counts[audiences]

    def compute_log_shares(weights: NDArray[np.floating]) -> Floats:
        totals = np.bincount(labels, weights)
        return np.asarray(np.log(totals / totals.sum() + 1e-4))

    columns = photo.get_term_columns(row)
    use_rows, use_terms = history.find_term_uses(columns)
    use_rows, use_terms = use_rows[label_by_row[use_rows] >= 0], use_terms[label_by_row[use_rows] >= 0]
    overlap = history.compute_cosines(use_rows, photo.sizes[row])[rows] ** 2
    cosines = history.compute_word_cosines(photo.vectors[row])[rows]
    kernel_weights = np.exp(8 * cosines)
    recency = 1 / np.arange(len(rows), 0, -1)

    # Per-term lift, as in naive Bayes, over the pairs of term and audience that occur.
    pairs, pair_counts = np.unique(use_terms * len(audiences) + label_by_row[use_rows], return_counts=True)
    pair_terms, pair_audiences = np.divmod(pairs, len(audiences))
    term_counts = np.bincount(use_terms)[pair_terms]
    lift = np.log1p(pair_counts * len(rows) / (counts[pair_audiences] * (2 + 0.2 * term_counts)))
    max_purity = np.zeros(len(audiences))
    np.maximum.at(max_purity, pair_audiences, (pair_counts / (term_counts + 1)) ** 2)

    return audiences, np.column_stack(
        [
            np.log(counts / len(rows)),
            compute_log_shares(recency),
            compute_log_shares((0.01 + overlap) * recency),
            compute_log_shares(0.002 + overlap),
            compute_log_shares(kernel_weights),
            np.bincount(pair_audiences, lift, len(audiences)) / np.sqrt(max(len(columns), 1)),
            np.arange(len(audiences)) == labels[-1],
            max_purity,
            np.bincount(labels, cosines - cosines.mean()) / (counts + 1) * 3,
        ]
    )


class AudienceRanker:
    """A conditional logit over past audiences. Training samples are cached between fits."""

    def __init__(self) -> None:
        self._samples: dict[int, _Sample | None] = {}

    def partial_fit(self, items: PhotoBatch, rows: Ints, labels: Ints, versions: Ints) -> None:
        """Fit to the `rows` of `items`, oldest first, whose audiences are `labels`.

        `versions` change whenever a row does. All three arrays have shape (photos,).
        """
        self._history = items, rows, labels
        self._has_several_labels = bool((labels != labels[:1]).any())
        if not self._has_several_labels:
            return
        start = max(len(rows) - _MAX_SAMPLE_COUNT - _SAMPLE_HISTORY_LENGTH, 0)
        window, samples, samples_by_index = items[rows[start:]], {}, {}
        for index in range(max(len(rows) - _MAX_SAMPLE_COUNT, 1), len(rows)):
            first = max(index - _SAMPLE_HISTORY_LENGTH, 0)
            key = hash(versions[first : index + 1].tobytes())
            if key not in self._samples:
                earlier = np.arange(first, index) - start
                self._samples[key] = _build_sample(
                    *_compute_audience_features(window, labels[first:index], window, index - start, earlier),
                    labels[index],
                )
            samples[key] = self._samples[key]
            if (sample := samples[key]) is not None:
                samples_by_index[index] = sample
        self._samples = samples
        features = [sample.features for sample in samples_by_index.values()]
        self._weights = _fit_weights(features, _PRIOR_MEANS, _PRIOR_STDS)
        self._fit_image_stage(samples_by_index)

    def _fit_image_stage(self, samples_by_index: dict[int, _Sample]) -> None:
        items, rows, labels = self._history
        has_image = items.has_image[rows]
        self._image_model: KernelRidgeClassifier | None = None
        if not has_image.any():
            return
        support = np.flatnonzero(has_image)[select_support(labels[has_image])]
        self._image_model = KernelRidgeClassifier().fit(
            items.get_image_vectors(rows[support]), labels[support]
        )
        stacked = []
        for position, index in enumerate(support.tolist()):
            if sample := samples_by_index.get(index):
                image_scores = self._image_model.get_held_out_scores(position, sample.audiences)
                scores = sample.features @ self._weights
                stacked.append(_stack_scores(scores, image_scores - image_scores[0], sample.has_known_term))
        means, missing_share = _STACKING_MEANS.copy(), 1 - has_image[-_MAX_SAMPLE_COUNT:].mean()
        means[:2] += missing_share * (1 - means[:2])
        self._stacking_weights = _fit_weights(stacked, means, _STACKING_STDS)

    def predict_proba(self, photo: PhotoBatch) -> tuple[Ints, Floats]:
        """Return the distinct labels of the history, and the probability of each for the one-row `photo`."""
        items, rows, labels = self._history
        if not self._has_several_labels:
            return labels[:1], np.ones(len(labels[:1]))
        audiences, features = _compute_audience_features(items, labels, photo, 0, rows)
        scores = features @ self._weights
        if self._image_model and photo.has_image[0]:
            image_scores = self._image_model.predict_scores(photo.get_image_vectors(0), audiences)
            scores = _stack_scores(scores, image_scores, _has_known_term(features)) @ self._stacking_weights
        return audiences, compute_softmax(scores)


def _has_known_term(features: Floats) -> bool:
    return bool(features[:, _PURITY_COLUMN].any())


def _stack_scores(scores: Floats, image_scores: Floats, has_known_term: bool) -> Floats:
    """Return (audiences, 3). `scores` have a weight of their own where they rest on the photo's terms."""
    return np.column_stack([scores * (not has_known_term), scores * has_known_term, image_scores])


def _build_sample(audiences: Ints, features: Floats, true_label: int) -> _Sample | None:
    """Return the choice of `true_label` among the top `audiences`, or None if it is not one of them."""
    if true_label not in audiences:
        return None
    scores = np.where(audiences == true_label, np.inf, features @ _PRIOR_MEANS)
    top = np.argsort(-scores)[:_MAX_ALTERNATIVE_COUNT]
    return _Sample(audiences[top], features[top] - features[top[0]], _has_known_term(features))


def _fit_weights(samples: list[Floats], prior_means: Floats, prior_stds: Floats) -> Floats:
    """Return the MAP weights, by Newton's method with step halving."""
    if not samples:
        return prior_means
    features, sizes = np.vstack(samples), [len(sample) for sample in samples]
    starts = np.cumsum(sizes) - sizes

    def compute_loss(weights: Floats) -> tuple[float, Floats]:
        scores = features @ weights
        totals = np.logaddexp.reduceat(scores, starts)
        penalty = (((weights - prior_means) / prior_stds) ** 2).sum() / 2
        return totals.sum() + penalty, np.exp(scores - np.repeat(totals, sizes))

    weights = prior_means
    loss, probabilities = compute_loss(weights)
    for _ in range(20):
        weighted = features * probabilities[:, None]
        means = np.add.reduceat(weighted, starts)
        hessian = weighted.T @ features - means.T @ means + np.diag(prior_stds**-2)
        step = np.linalg.solve(hessian, means.sum(axis=0) + (weights - prior_means) / prior_stds**2)
        while (candidate := compute_loss(weights - step))[0] > loss + 1e-9:
            step /= 2
        weights, improvement, (loss, probabilities) = weights - step, loss - candidate[0], candidate
        if improvement < 0.01:
            break
    return weights
