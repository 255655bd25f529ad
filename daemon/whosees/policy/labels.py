"""Formats subjects and audiences with the names that the user gave them."""

from collections.abc import Iterable

from whosees.i18n import create_text, join_list
from whosees.policy.audience import FRIENDS, PUBLIC, Audience, get_subject_id, get_subject_kind
from whosees.policy.friend_labels import MAX_READABLE_ID_CHARS, get_friend_label, list_addresses
from whosees.policy.membership import get_membership_index
from whosees.store.account import Account
from whosees_schema.access import SiteCapabilities
from whosees_schema.observation import Friend

# A list that is longer than this by two or more ends in "N others".
_MAX_NAME_COUNT = 3
# The names that the adapters and importers give to the subject `friends`.
_FRIENDS_CODES = {
    "Friends": "audience_friends",
    "Followers": "audience_followers",
    "All aspects": "audience_all_aspects",
    "People you follow": "audience_followed",
}


def get_account_label(account: Account) -> str:
    """Return the id of `account`, or "your address book"."""
    return (
        create_text("label_address_book") if "contacts" in (account.id, account.metadata.site) else account.id
    )


def get_friends_name(site: SiteCapabilities) -> str:
    """Return the display name of the subject `friends` on `site`."""
    code = _FRIENDS_CODES.get(site.friends_name)
    return create_text(code) if code else site.friends_name


def get_subject_name(subject: str, account: Account) -> str:
    """Return the display name of `subject` in `account`."""
    if subject in (PUBLIC, FRIENDS):
        return create_text("audience_public") if subject == PUBLIC else get_friends_name(account.expresses)
    kind, id_ = get_subject_kind(subject), get_subject_id(subject)
    record = (account.groups if kind == "group" else account.friends).get(id_)
    if record is None and subject in get_membership_index(account).forgotten:
        return create_text("label_forgotten_friend")
    if isinstance(record, Friend) and (record.name or list_addresses(record)):
        return get_friend_label(record, account)
    if record and record.name:
        return record.name
    if len(id_) > MAX_READABLE_ID_CHARS:
        return create_text("label_unknown_group") if kind == "group" else create_text("label_unknown_person")
    return create_text("label_group_id" if kind == "group" else "label_person_id", id=id_)


def format_subjects(subjects: Iterable[str], account: Account) -> str:
    """Return the names of `subjects` as a list, such as "Family, Bea and 4 others"."""
    ordered = sorted(subjects)
    names = [get_subject_name(subject, account) for subject in ordered[: _MAX_NAME_COUNT + 1]]
    if len(ordered) > len(names):
        names[_MAX_NAME_COUNT] = create_text("label_others", count=len(ordered) - _MAX_NAME_COUNT)
    return join_list(names)


def format_audience(audience: Audience, account: Account) -> str:
    """Return the label of `audience`, such as "Friends, except Bea"."""
    allowed = format_subjects(audience.allow, account) or create_text("audience_only_me")
    return (
        create_text("audience_except", allowed=allowed, denied=format_subjects(audience.deny, account))
        if audience.deny
        else allowed
    )
