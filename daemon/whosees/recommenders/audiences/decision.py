"""The value that passes between the stages of a suggestion."""

from dataclasses import dataclass, field, replace

from whosees.policy.audience import Audience
from whosees.recommenders.audiences.estimate.result import Estimate
from whosees.recommenders.audiences.features.evidence import Evidence
from whosees.recommenders.audiences.rules import RuleResult


@dataclass(frozen=True)
class Decision:
    """The `audience` of one photo for `evidence.operation`, before it is narrowed to the site's controls.

    `estimate` is the method's result, which `rule` overrides. `limit_reasons` explain each invariant that
    made `audience` smaller than that.
    """

    evidence: Evidence
    estimate: Estimate
    rule: RuleResult | None
    audience: Audience
    limit_reasons: list[str] = field(default_factory=list)

    def limit_to(self, audience: Audience, reason: str) -> Decision:
        """Return a copy with the subset `audience` and `reason`, or `self` if `audience` is unchanged."""
        if audience == self.audience:
            return self
        return replace(self, audience=audience, limit_reasons=[*self.limit_reasons, reason])

    @property
    def restricted_probability(self) -> float:
        """The probability that the photo is not public. A rule that restricts it makes that at least 0.5."""
        is_restricted_by_rule = self.rule is not None and not self.audience.is_public
        return max(self.estimate.restricted_probability, 0.5 * is_restricted_by_rule)
