"""Ranking and classification metrics for group suggestions."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from whosees.estimators.groups.friend_graph import Bools, Floats, Ints
from whosees_schema.groups import SuggestGroupsResponse


@dataclass(frozen=True)
class Outcomes:
    """Predictions and true labels of Q friends. Every array is (Q, 1 + G); column 0 is "no group"."""

    ranking: Ints  # column indices, best first
    probabilities: Floats
    predicted: Bools
    labels: Bools

    @classmethod
    def from_responses(
        cls, responses: list[SuggestGroupsResponse], group_ids: list[str], labels: Bools, allow_no_group: bool
    ) -> Self:
        """Return the outcomes of one response per row of `labels`, whose columns 1 to G are `group_ids`.

        With `allow_no_group`, an empty recommendation predicts column 0. Without it, the first group is
        always predicted.
        """
        columns = {id_: column for column, id_ in enumerate(group_ids, start=1)}
        probabilities, predicted = np.zeros(labels.shape), np.zeros(labels.shape, dtype=bool)
        ranks = np.full(labels.shape, np.inf)
        for row, response in enumerate(responses):
            ranked_columns = [columns[group.id] for group in response.groups]
            ranks[row, ranked_columns] = range(len(ranked_columns))
            probabilities[row, ranked_columns] = [group.probability for group in response.groups]
            predicted[row, ranked_columns] = [group.recommended for group in response.groups]
            if allow_no_group:
                predicted[row, 0] = not predicted[row].any()
                likelier_count = (probabilities[row] > response.no_group_probability).sum()
                ranks[row, 0] = -1 if predicted[row, 0] else max(likelier_count, 1) - 0.5
            else:
                predicted[row, ranked_columns[0]] = True
        return cls(np.argsort(ranks, axis=1, kind="stable"), probabilities, predicted, labels)

    def compute_hit_rate_at(self, k: int) -> float:
        """Return Hit@k: the fraction of friends with a true label among their first `k` columns."""
        return float(np.take_along_axis(self.labels, self.ranking[:, :k], axis=1).any(axis=1).mean())

    @property
    def _top_mask(self) -> Bools:
        return np.asarray(self.ranking[:, :1] == np.arange(self.labels.shape[1]))

    @property
    def hit_rate(self) -> float:
        """Xu and Sun's equation 17, read strictly: the top-ranked group is the friend's only label."""
        return float((self._top_mask == self.labels).all(axis=1).mean())

    @property
    def accuracy(self) -> float:
        """Xu and Sun's equations 18 and 19. They divide by the predicted sets; an empty set has error 0."""
        top_mask = self._top_mask
        false_discovery = (top_mask & ~self.labels).sum(axis=0) / top_mask.sum(axis=0).clip(1)
        false_omission = (~top_mask & self.labels).sum(axis=0) / (~top_mask).sum(axis=0).clip(1)
        return float(1 - ((false_discovery + false_omission) / 2)[top_mask.any(axis=0)].mean())

    @property
    def balanced_accuracy(self) -> float:
        """1 - the usual balanced error rate, over the columns with both positive and negative labels."""
        has_both = self.labels.any(axis=0) & ~self.labels.all(axis=0)
        if not has_both.any():
            return float((self.predicted == self.labels).mean())
        correct, labels = (self.predicted == self.labels)[:, has_both], self.labels[:, has_both]
        return float((correct.mean(axis=0, where=labels) + correct.mean(axis=0, where=~labels)).mean() / 2)

    @property
    def f1(self) -> float:
        """The F1 of the predicted set, averaged over friends."""
        true_positives = (self.predicted & self.labels).sum(axis=1)
        return float((2 * true_positives / (self.predicted.sum(axis=1) + self.labels.sum(axis=1))).mean())
