"""Chooses the narrower audience that fixes a posted photo."""

from collections.abc import Iterator

from msgspec.structs import replace

from whosees.features.photo_features import get_photo_feature_index
from whosees.policy.access import get_effective_access
from whosees.policy.audience import EVERYONE, ONLY_ME, Audience, create_audience, to_audience
from whosees.policy.labels import format_audience
from whosees.policy.narrowing import intersect_audiences, is_wider, narrow_audience
from whosees.recommenders.audiences.context import SuggestionContext
from whosees.recommenders.audiences.decision import Decision
from whosees.recommenders.audiences.estimate.auto import estimate_audience
from whosees.recommenders.audiences.features.evidence import Evidence
from whosees.recommenders.audiences.invariants import enforce_invariants
from whosees.recommenders.audiences.narrowing import AudienceOptionBuilder
from whosees.recommenders.audiences.rules import evaluate_topic_rules
from whosees.recommenders.exposure.photos import REACHES, classify_reach, get_all_friends_subjects
from whosees.recommenders.exposure.viewer import Viewer, build_viewer
from whosees_schema.exposure import SuggestedFix
from whosees_schema.observation import Friend, Photo

# The id under which a finding is estimated. A stored id would refit the models without that photo, and its
# `posted_at` would link it to the latest photos.
_QUERY_ID = "(finding)"


def suggest_fix(context: SuggestionContext, photo: Photo, *, is_unusual: bool) -> SuggestedFix | None:
    """Return a narrower rule of the site's primary operation for `photo`, or None if the site has none.

    It obeys the user's rules and exclusions. If `is_unusual`, it also has a lower exposure level.
    """
    if not context.operations:
        return None
    operation, membership = context.operations[0], context.membership
    rule = get_effective_access(photo, context.account).get(operation)
    current = to_audience(rule) if rule else EVERYONE
    query = get_photo_feature_index(context.account, context.lexicon).build_query(
        replace(photo, id=_QUERY_ID, aliases=[], access=None, posted_at=None)
    )
    evidence = Evidence(context, query, operation)
    topic_rule = evaluate_topic_rules(evidence)
    limit = intersect_audiences(current, topic_rule.audience, membership) if topic_rule else current
    narrow_to_site = AudienceOptionBuilder(context, {}, current).narrow_to_site
    all_friends_subjects = get_all_friends_subjects(context.account)

    def get_level(audience: Audience) -> int:
        return REACHES.index(classify_reach(audience, all_friends_subjects))

    def list_candidates() -> Iterator[Audience]:
        if not is_unusual:
            yield limit
        estimate = estimate_audience(context, query, operation, min_restricted=1)
        for audience in (estimate.audience, *estimate.alternatives):
            yield enforce_invariants(Decision(evidence, estimate, None, audience), None, True).audience
        yield ONLY_ME

    for candidate in list_candidates():
        subset = intersect_audiences(candidate, limit, membership)
        fixed = narrow_to_site(create_audience(subset.allow, subset.deny | current.deny))
        if fixed is None or fixed == current or is_wider(fixed, current, membership):
            continue
        if not is_unusual or get_level(fixed) < get_level(current):
            return SuggestedFix(operation, fixed.to_rule(), format_audience(fixed, context.account))
    return None


def may_open(viewer: Viewer, audience: Audience) -> bool:
    """Return whether `audience` admits `viewer`, or would with a membership that is not known."""
    return viewer.can_open(audience) or bool(viewer.get_deciding_unknowns(audience))


def remove_viewer(context: SuggestionContext, friend: Friend, current: Audience) -> Audience | None:
    """Return the nearest subset of `current` without `friend` that the site can express, or None."""
    if not may_open(build_viewer(context.membership, friend, {*current.allow, *current.deny}), current):
        return current
    requested = create_audience(current.allow, [*current.deny, f"person:{friend.id}"])
    return narrow_audience(requested, context.site, context.membership)


def list_exposed_photos(context: SuggestionContext, friend: Friend) -> list[Photo]:
    """Return the photos that `friend` can or may open, including those with an unknown audience."""
    photos = [photo for photo in context.account.photos if not photo.gone]
    rules = [get_effective_access(photo, context.account).get("view") for photo in photos]
    audiences = [rule and to_audience(rule) for rule in rules]
    distinct = {audience for audience in audiences if audience}
    used_subjects = {subject for audience in distinct for subject in audience.allow | audience.deny}
    viewer = build_viewer(context.membership, friend, used_subjects)
    closed = {audience for audience in distinct if not may_open(viewer, audience)}
    return [photo for photo, audience in zip(photos, audiences, strict=True) if audience not in closed]
