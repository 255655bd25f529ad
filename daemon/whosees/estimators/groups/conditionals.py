"""P(group | indicator), where an indicator is one profile feature or a link to one particular friend.

Kernels weight indicators independently of the labels, and so miss a group that one of them defines.
"""

import numpy as np
from scipy.sparse import csr_array

from whosees.estimators.groups.friend_graph import (
    Floats,
    compute_row_maxima,
    count_row_entries,
    get_dense_rows,
)


class ConditionalProbabilities:
    """Co-occurrence counts of B indicators (`FriendBatch.indicators`) and T labels."""

    def fit(self, indicators: csr_array, labels: csr_array) -> None:
        """Count `indicators` (m, B) against `labels` (m, T), over m sorted friends."""
        friends_by_indicator = indicators.T.tocsr()
        self._indicator_counts = count_row_entries(friends_by_indicator)
        self._joint_counts = friends_by_indicator @ labels
        self._sample_count = labels.shape[0]
        self._base_rates = labels.sum(axis=0) / self._sample_count

    def transform(self, indicators: csr_array) -> dict[str, Floats]:
        """Return named aggregates of P(group | indicator) for `indicators` (Q, B), per features and links.

        Every value broadcasts to (Q, T).
        """
        columns, inverse = np.unique(indicators.indices, return_inverse=True)
        joint_counts, counts = (
            get_dense_rows(self._joint_counts, columns),
            self._indicator_counts[columns, None],
        )
        probabilities = (joint_counts + self._base_rates) / (counts + 1)
        association = self._compute_association(joint_counts, counts)
        summands = np.hstack(
            [
                abs(association) * probabilities,
                abs(association),
                association.clip(0),
                probabilities,
                counts > 0,
            ]
        )
        shrunk_probabilities = joint_counts / (counts + 2)
        split_offsets = len(self._base_rates) * np.arange(1, 5)
        features: dict[str, Floats] = {}
        for parity, kind in enumerate(("feature", "link")):
            is_included = (columns % 2 == parity) & (counts[:, 0] > 0)
            mask = csr_array(
                (is_included[inverse], inverse, indicators.indptr), shape=(indicators.shape[0], len(columns))
            )
            weighted_sum, weight_sum, support, probability_sum, known_count = np.split(
                mask @ summands, split_offsets, axis=1
            )
            features |= {
                f"{kind}_weighted_probability": (weighted_sum + 0.01 * self._base_rates)
                / (weight_sum + 0.01),
                f"{kind}_log_support": np.log1p(support),
                f"{kind}_mean_probability": (probability_sum + 0.1 * self._base_rates) / (known_count + 0.1),
                f"{kind}_max_probability": compute_row_maxima(
                    mask, shrunk_probabilities * is_included[:, None]
                ),
                f"{kind}_log_count": np.log1p(known_count),
            }
        return features

    def _compute_association(self, joint_counts: Floats, counts: Floats) -> Floats:
        """Return the shrunk squared correlation of indicator and label, with the sign of the correlation."""
        rates = self._base_rates
        excess = joint_counts - counts * rates
        return np.asarray(
            excess * abs(excess) / (counts * (self._sample_count - counts) * rates * (1 - rates) + 1)
        )
