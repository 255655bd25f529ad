"""Replays the user's latest photos, and compares each method's suggestion with what they chose."""

from collections import Counter, defaultdict
from collections.abc import Generator
from dataclasses import replace

import msgspec
import numpy as np

from whosees.policy.audience import ONLY_ME, Audience, to_audience
from whosees.policy.membership import MembershipIndex
from whosees.recommenders.audiences.context import SuggestionContext
from whosees.recommenders.audiences.features.history import get_history
from whosees.recommenders.audiences.pipeline import METHODS, recommend_audience
from whosees.store.account import Account
from whosees_schema.audience_evaluation import (
    AudienceScore,
    EvaluateAudiencesResponse,
)
from whosees_schema.audiences import SuggestAudienceRequest

# The shortest history that is evaluated. Set by judgement.
MIN_PHOTO_COUNT = 10


def evaluate_methods(
    context: SuggestionContext, photo_count: int
) -> Generator[float, None, EvaluateAudiencesResponse]:
    """Return the scores of each method and two baselines on the latest `photo_count` photos.

    Each photo is predicted from those before it, in a scratch account. Yields the progress, from 0 to 1,
    after each photo.
    """
    account = context.account
    operation = next(iter(context.operations), None)
    history = get_history(context, operation or "view")
    if not operation or len(history) < MIN_PHOTO_COUNT:
        return EvaluateAudiencesResponse(
            0, [], f"It takes {MIN_PHOTO_COUNT} photos whose audience is known and can be set."
        )
    photos = [account.photos[history.matrices.photos.names[row]] for row in history.rows]
    actual_audiences = [history.audiences[index] for index in history.audience_indices]
    start = max(len(photos) - photo_count, 1)
    replay_context = replace(
        context,
        account=Account(account.id, account.metadata, account.friends, account.groups, photos[:start]),
    )

    outcomes: defaultdict[str, list[list[bool]]] = defaultdict(list)
    audience_counts = Counter(actual_audiences[:start])
    for photo, previous, actual in zip(
        photos[start:], actual_audiences[start - 1 :], actual_audiences[start:], strict=False
    ):
        for method in METHODS:
            request = SuggestAudienceRequest(account.id, msgspec.structs.replace(photo, access=None), method)
            response = recommend_audience(replay_context, request)
            suggested = to_audience(response.access[operation]) if response.access else ONLY_ME
            top_subject = response.subjects[0].subject if response.subjects[0].probability else None
            outcomes[method].append(_score_suggestion(suggested, top_subject, actual, context.membership))
        for name, baseline in (
            ("last audience", previous),
            ("commonest audience", audience_counts.most_common(1)[0][0]),
        ):
            outcomes[name].append(
                _score_suggestion(baseline, min(baseline.allow, default=None), actual, context.membership)
            )
        replay_context.account.photos.put(photo)
        audience_counts[actual] += 1
        yield (audience_counts.total() - start) / (len(photos) - start)
    scores = [
        AudienceScore(name, *(100 * np.mean(results, axis=0)).round(1).tolist())
        for name, results in outcomes.items()
    ]
    return EvaluateAudiencesResponse(len(photos) - start, scores)


def _score_suggestion(
    suggested: Audience, top_subject: str | None, actual: Audience, membership: MembershipIndex
) -> list[bool]:
    """Return one flag for each rate of `AudienceScore`, in field order."""
    is_exact, is_safe = suggested == actual, membership.is_subset(suggested, actual)
    return [
        is_exact,
        not is_safe,
        is_safe and not is_exact,
        top_subject in actual.allow if actual.allow else is_exact,
    ]
