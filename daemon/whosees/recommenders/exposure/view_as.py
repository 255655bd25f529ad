"""Lists the photos that one friend, or a stranger, can open."""

import numpy as np

from whosees.i18n import create_text
from whosees.policy.audience import FRIENDS, Audience, get_subject_kind
from whosees.policy.labels import format_audience, format_subjects, get_friends_name
from whosees.recommenders.audiences.context import SuggestionContext
from whosees.recommenders.exposure.labeled_photos import LabeledPhotos
from whosees.recommenders.exposure.photos import to_photo_summary
from whosees.recommenders.exposure.viewer import Viewer, build_viewer
from whosees.store.account import Account
from whosees_schema.exposure import ViewAsResponse, ViewedPhoto
from whosees_schema.observation import Friend


def list_viewed_photos(
    photos: LabeledPhotos, friend: Friend | None, limit: int, *, hidden: bool
) -> ViewAsResponse:
    """Return up to `limit` photos that `friend` (None for a stranger) can open, or cannot if `hidden`.

    Sensitive photos come first, then the newest.
    """
    context = photos.context
    account, membership = context.account, context.membership
    audiences, inverse = photos.effective_audiences
    used_subjects = {subject for audience in audiences for subject in audience.allow | audience.deny}
    viewer = build_viewer(membership, friend, used_subjects)
    subjects, is_sensitive = viewer.subjects, photos.sensitive
    is_visible = np.array([viewer.can_open(audience) for audience in audiences], bool)[inverse]
    has_unknowns = [bool(viewer.get_deciding_unknowns(audience)) for audience in audiences]
    is_uncertain = np.array(has_unknowns, bool)[inverse]
    indices = np.flatnonzero(is_visible != hidden)[::-1]
    entries = [
        ViewedPhoto(
            to_photo_summary(photos.get_photo(index), account),
            bool(is_sensitive[index]),
            _explain_visibility(account, audiences[inverse[index]], subjects),
            bool(is_uncertain[index]),
        )
        for index in indices[np.argsort(~is_sensitive[indices], kind="stable")][:limit].tolist()
    ]
    return ViewAsResponse(
        True,
        entries,
        visible=int(is_visible.sum()),
        sensitive=int((is_visible & is_sensitive).sum()),
        hidden=int((~is_visible).sum()),
        unknown=photos.unknown_count,
        groups=[
            group.name or group.id for subject, group in membership.groups.items() if subject in subjects
        ],
        notes=_build_notes(context, friend, viewer, audiences),
        unsure=int(is_uncertain.sum()),
        coverage=photos.describe_coverage(),
    )


def _explain_visibility(account: Account, audience: Audience, subjects: set[str]) -> str:
    """Return why `audience` does or does not admit a viewer who is in `subjects`."""
    allowed, denied = audience.allow & subjects, audience.deny & subjects
    if allowed and denied:
        groups = [subject for subject in denied if get_subject_kind(subject) != "person"]
        return (
            create_text("view_denied_group", groups=format_subjects(groups, account))
            if groups
            else create_text("view_denied_by_name")
        )
    if not allowed:
        return (
            create_text("view_other_audience", audience=format_audience(audience, account))
            if audience.allow
            else create_text("view_only_me")
        )
    if audience.is_public:
        return create_text("view_public")
    groups = [subject for subject in allowed if get_subject_kind(subject) != "person"]
    return (
        create_text("view_member", groups=format_subjects(groups, account))
        if groups
        else create_text("view_allowed_by_name")
    )


def _build_notes(
    context: SuggestionContext, friend: Friend | None, viewer: Viewer, audiences: list[Audience]
) -> list[str]:
    """Return the caveats under which `viewer` may see more or fewer photos than are listed."""
    notes = []
    account, site = context.account, context.site
    has_friends_audience = any(FRIENDS in audience.allow for audience in audiences)
    if site.friends_open and has_friends_audience and FRIENDS not in viewer.subjects:
        notes.append(create_text("view_open_audience", audience=get_friends_name(site)))
    if friend is None or friend.gone:
        return notes
    if not site.later_members_see and not site.expands_groups:
        notes.append(create_text("view_fixed_audience"))
    for can_open, code in ((False, "view_may_see_more"), (True, "view_may_see_fewer")):
        matching = (audience for audience in audiences if viewer.can_open(audience) == can_open)
        if unknowns := {
            subject for audience in matching for subject in viewer.get_deciding_unknowns(audience)
        }:
            names = format_subjects(unknowns, account)
            notes.append(create_text(code, groups=names))
    if any(friend.id in (*(group.joining or ()), *(group.leaving or ())) for group in account.groups):
        notes.append(create_text("view_plans_pending"))
    return notes
