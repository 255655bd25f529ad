"""The result type of every method, and the cost-based choice among candidate audiences."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

import numpy as np

from whosees.estimators.audiences.decision import compute_expected_costs
from whosees.policy.audience import ONLY_ME, Audience
from whosees.recommenders.audiences.context import SuggestionContext

# A suggestion whose probability of being the intended audience is below this is marked as unsure.
CONFIDENCE_THRESHOLD = 0.6


@dataclass(frozen=True)
class Estimate:
    """A method's prediction for one photo, before rules, invariants and narrowing."""

    audience: Audience
    subjects: dict[str, float]  # P(allowed) by subject; ties keep this order
    restricted_probability: float  # P(not public)
    reasons: list[str]  # those of `auto` are added by the explanation stage
    unsure: bool
    alternatives: list[Audience] = field(default_factory=list)
    fallback_reason: str | None = None  # set if `audience` is the fallback audience and a term selected it
    select_with_floor: Callable[[float], Estimate] | None = None  # set by `auto`

    def apply_floor(self, min_restricted: float) -> Estimate:
        """Return the estimate of `auto` if P(not public) is at least `min_restricted`."""
        if self.select_with_floor is None or min_restricted <= self.restricted_probability:
            return self
        return self.select_with_floor(min_restricted)


def select_lowest_cost(
    candidates: list[Audience], probabilities: Mapping[Audience, float], context: SuggestionContext
) -> Audience:
    """Return the one of `candidates` and ONLY_ME with the lowest expected cost.

    `probabilities` gives each audience's probability of being the intended one.
    """
    candidates, is_subset = [*candidates, ONLY_ME], context.membership.is_subset
    costs = compute_expected_costs(
        np.array(list(probabilities.values())),
        np.array(
            [[is_subset(candidate, intended) for intended in probabilities] for candidate in candidates], bool
        ),
        np.array([[candidate == intended for intended in probabilities] for candidate in candidates], bool),
        np.array([candidate == ONLY_ME for candidate in candidates]),
        context.caution,
    )
    return candidates[int(costs.argmin())]
