"""Evaluation of the audience methods on the user's own photos."""

from typing import Annotated

from msgspec import Meta

from .base import Id, Message, PartialMessage, Route


class EvaluateAudiencesRequest(PartialMessage):
    """Predicts the audience of each of the latest `photos` photos from the earlier ones only."""

    account: Id
    photos: Annotated[int, Meta(ge=1, le=2_000)] = 100


class AudienceScore(Message):
    """Percentages of the photos. `hit_rate`: the first-ranked subject was allowed (Xu and Sun, equation 17).

    `over_shared`: the suggestion may admit someone whom the user did not. `under_shared`: it is only
    narrower.
    """

    method: str
    exact: float
    over_shared: float
    under_shared: float
    hit_rate: float


class EvaluateAudiencesResponse(Message):
    photos: int
    scores: list[AudienceScore]
    note: str | None = None


EVALUATE_AUDIENCES = Route("/v1/evaluate/audiences", EvaluateAudiencesRequest, EvaluateAudiencesResponse)
