"""The warnings that accompany a suggestion."""

from collections.abc import Sequence

from whosees.i18n import create_text
from whosees.policy.audience import FRIENDS, Audience
from whosees.policy.labels import format_audience, format_subjects, get_friends_name
from whosees.recommenders.audiences.context import SuggestionContext
from whosees.recommenders.audiences.decision import Decision
from whosees_schema.observation import Photo


def is_unsure(decision: Decision) -> bool:
    """Return whether `decision` rests on an uncertain estimate or a mere habit, and not on a rule alone."""
    rule = decision.rule
    is_rule_alone = rule is not None and bool(rule.covered_topics) and rule.audience == decision.audience
    has_no_evidence = not decision.evidence.is_readable and not decision.evidence.term_uses
    return (decision.estimate.unsure or has_no_evidence) and not is_rule_alone


def find_tagged_non_viewers(
    context: SuggestionContext, photos: Sequence[Photo], viewers: Audience
) -> list[str]:
    """Return the subjects of those who are tagged in `photos` and not known to be among `viewers`."""
    tagged_ids = dict.fromkeys(id_ for photo in photos for id_ in photo.people or ())
    return [f"person:{id_}" for id_ in tagged_ids if not context.membership.is_admitted(viewers, id_)]


def build_warnings(
    decision: Decision, photos: Sequence[Photo], offered: Audience | None, is_wider_than_current: bool
) -> list[str]:
    """Return the warnings about `offered`, which is `decision` for `photos` narrowed to the site."""
    context, intended = decision.evidence.context, decision.audience
    account, site, operations = context.account, context.site, context.operations
    viewers = offered if "view" in operations else None
    warnings = list(decision.rule.warnings) if decision.rule else []
    if is_wider_than_current:
        warnings.append(create_text("warning_wider"))
    if is_unsure(decision):
        warnings.append(
            create_text("warning_unsure") if len(photos) == 1 else create_text("warning_unsure_in_batch")
        )
    if "view" not in operations and not intended.is_public:
        warnings.append(create_text("warning_no_view_setting"))
    if operations and offered is None:
        warnings.append(create_text("warning_no_narrow_setting", audience=format_audience(intended, account)))
    elif offered and offered != intended and not _allow_all_friends(context, intended, offered):
        warnings.append(create_text("warning_narrowed", audience=format_audience(intended, account)))
    if viewers and FRIENDS in viewers.allow and site.friends_open:
        warnings.append(create_text("warning_open_audience", audience=get_friends_name(site)))
    if viewers and (non_viewers := find_tagged_non_viewers(context, photos, viewers)):
        names = format_subjects(non_viewers, account)
        warnings.append(create_text("warning_tagged_non_viewers", names=names, count=len(non_viewers)))
    is_broad = viewers is None or viewers.is_public or _allow_all_friends(context, viewers)
    if is_broad and any(photo.has_gps for photo in photos):
        warnings.append(build_location_warning(len(photos)))
    return warnings


def build_location_warning(photo_count: int) -> str:
    """Return the warning that a file in a batch of `photo_count` has a GPS position."""
    return create_text("warning_location" if photo_count == 1 else "warning_location_in_batch")


def _allow_all_friends(context: SuggestionContext, *audiences: Audience) -> bool:
    """Whether all `audiences` allow all friends, by that name or as the group that every friend joins."""
    subjects = {
        FRIENDS,
        *(subject for subject, group in context.membership.groups.items() if group.automatic),
    }
    return all(not subjects.isdisjoint(candidate.allow) for candidate in audiences)
