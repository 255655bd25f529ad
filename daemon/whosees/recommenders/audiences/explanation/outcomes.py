"""Selects the sentence that says who saw some earlier photos. Each form has one template for each outcome."""

from typing import Literal, NamedTuple

from whosees.i18n import create_text
from whosees.policy.audience import ONLY_ME, Audience
from whosees.policy.labels import format_audience
from whosees.store.account import Account

type OutcomeKind = Literal["audience", "only_me", "public", "not_public"]
type SentenceForm = Literal[
    "resembled_all", "resembled_some", "nearest", "latest_all", "latest_some", "term_all", "term_some"
]


class Outcome(NamedTuple):
    """Who saw some photos. `audience_label` is set for the `kind` "audience"."""

    kind: OutcomeKind
    audience_label: str = ""

    def create_reason(self, form: SentenceForm, **parameters: object) -> str:
        """Return the sentence of `form` for this outcome, formatted with `parameters`."""
        if self.kind == "audience":
            parameters["audience"] = self.audience_label
        return create_text(f"history_{form}_{self.kind}", **parameters)


NOT_PUBLIC = Outcome("not_public")


def get_outcome(audience: Audience, account: Account) -> Outcome:
    """Return the outcome of the photos of `account` that went to `audience`."""
    if audience == ONLY_ME:
        return Outcome("only_me")
    if audience.is_public and not audience.deny:
        return Outcome("public")
    return Outcome("audience", format_audience(audience, account))
