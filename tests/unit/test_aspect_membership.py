"""On diaspora*, "All aspects" holds only the contacts who are in an aspect."""

from whosees.policy.audience import ALL_FRIENDS
from whosees.policy.membership import get_membership_index
from whosees.store.account import Account, AccountMetadata
from whosees_schema.access import SiteCapabilities
from whosees_schema.observation import Friend, Group


def test_contact_in_no_aspect_is_not_admitted():
    metadata = AccountMetadata(expresses=SiteCapabilities(friends_name="All aspects"))
    groups = [Group("1", members=["bea"], complete=True)]
    membership = get_membership_index(
        Account("pod.example/ada", metadata, [Friend("bea"), Friend("tam")], groups)
    )
    assert [membership.is_admitted(ALL_FRIENDS, id_) for id_ in ("bea", "tam")] == [True, False]
