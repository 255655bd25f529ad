"""Recognizes groups among a photo's recipients, on sites that store a group audience as its members."""

from msgspec.structs import replace

from whosees.store.account import Account
from whosees_schema.access import Rule
from whosees_schema.observation import Photo

# A photo for one person is no evidence for a group, which may grow later.
_MIN_GROUP_SIZE = 2


def map_recipients_to_groups(account: Account, photo: Photo) -> Photo:
    """Return the observed `photo` with each group of `account` in place of its members in the `view` rule.

    `photo` must use stored ids. It is returned unchanged unless the site has `expands_groups` and the rule
    only allows people. Groups that were recognized earlier are kept, since their members may have changed.
    If the resulting rule names a group, the people are kept in `recipients`.
    """
    access = photo.access or {}
    rule = access.get("view")
    if not account.expresses.expands_groups or rule is None or rule.deny:
        return photo
    if not all(subject.startswith("person:") for subject in rule.allow):
        return photo
    recipients = set(rule.allow)
    recipient_ids = sorted(subject.removeprefix("person:") for subject in recipients)
    members_by_group = {
        f"group:{group.id}": {f"person:{id_}" for id_ in group.members or ()}
        for group in account.groups
        if group.complete and not group.gone and not group.kept_out
    }
    stored = account.photos.get(photo.id)
    stored_rule = (stored.access or {}).get("view") if stored else None
    if stored_rule and _is_earlier_result(stored_rule, recipients, members_by_group):
        return replace(photo, access=access | {"view": stored_rule}, recipients=recipient_ids)

    groups, remaining = [], set(recipients)
    for subject, members in sorted(members_by_group.items(), key=lambda entry: (-len(entry[1]), entry[0])):
        if len(members) >= _MIN_GROUP_SIZE and members <= recipients and members & remaining:
            groups.append(subject)
            remaining -= members
    mapped_rule = Rule([*groups, *sorted(remaining)])
    return replace(photo, access=access | {"view": mapped_rule}, recipients=recipient_ids if groups else None)


def _is_earlier_result(rule: Rule, recipients: set[str], members_by_group: dict[str, set[str]]) -> bool:
    """Return whether `rule` names a group, and each of its subjects still contains one of `recipients`."""
    return any(subject in members_by_group for subject in rule.allow) and all(
        members_by_group.get(subject, {subject}) & recipients for subject in rule.allow
    )
