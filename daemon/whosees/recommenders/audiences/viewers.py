"""Lists who may perform an operation on a stored photo."""

from whosees.policy.access import get_effective_access, resolve_audience
from whosees.policy.labels import format_audience
from whosees.recommenders.audiences.context import SuggestionContext
from whosees_schema.access import Operation
from whosees_schema.audiences import ViewersResponse
from whosees_schema.observation import Photo


def list_viewers(context: SuggestionContext, photo: Photo, operation: Operation) -> ViewersResponse:
    """Return the audience of `photo` for `operation`, and the friends who are known to be in it."""
    membership, access = context.membership, get_effective_access(photo, context.account)
    audience = resolve_audience(operation, access, context.settings.default_policy or {}, membership)
    friend_ids = membership.to_ids(membership.get_admitted(audience) & membership.contacts)
    is_known = {"view", operation} <= set(access)
    label = format_audience(audience, context.account)
    return ViewersResponse(audience.to_rule(), label, audience.is_public, friend_ids, is_known)
