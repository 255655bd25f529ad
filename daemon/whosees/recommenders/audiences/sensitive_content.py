"""Lists a photo's sensitive terms and image concepts, each with the earlier photos that have it."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from whosees.estimators.audiences.photo_batch import Ints
from whosees.recommenders.audiences.features.evidence import Evidence
from whosees.recommenders.audiences.features.history import RECENT_USE_COUNT
from whosees.recommenders.audiences.formatting import quote_term
from whosees.text.lexicon import NEUTRAL_SENSITIVITY

# From this sensitivity on, content is for few people. A photo of any person has 7 or 8. Set by hand.
HIGH_SENSITIVITY = 8.5


class SensitiveContent(NamedTuple):
    """A term of a photo, or a concept in its image. `name` is the quoted term or the concept's name."""

    name: str
    is_concept: bool
    topics: NDArray[np.float32]  # its score for each topic
    uses: Ints  # the indices in the history of the latest photos that have it


def list_sensitive_content(
    evidence: Evidence, min_term_sensitivity: float, min_concept_sensitivity: float
) -> list[SensitiveContent]:
    """Return `evidence`'s terms from `min_term_sensitivity`, and concepts from `min_concept_sensitivity`."""
    query, history = evidence.query, evidence.history
    is_sensitive = query.term_features.sensitivity_offset + NEUTRAL_SENSITIVITY >= min_term_sensitivity
    content = [
        SensitiveContent(
            quote_term(query.terms[index]),
            False,
            query.term_features.topics[index],
            evidence.term_uses.get(index, np.empty(0, np.intp)),
        )
        for index in np.flatnonzero(is_sensitive).tolist()
    ]
    for visible in query.concepts:
        if visible.sensitivity >= min_concept_sensitivity:
            uses = np.flatnonzero(history.feature_index.get_concept_mask(history.rows, visible))
            content.append(
                SensitiveContent(visible.concept.name, True, visible.topics, uses[-RECENT_USE_COUNT:])
            )
    return content
