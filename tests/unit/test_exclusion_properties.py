"""Removing excluded people and narrowing never widen an audience."""

from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.strategies import build_subset_strategy, site_capabilities
from whosees.identity.tombstones import add_tombstones, create_tombstone
from whosees.policy.audience import ONLY_ME, create_audience
from whosees.policy.membership import get_membership_index
from whosees.policy.narrowing import narrow_audience
from whosees.recommenders.exclusions import remove_excluded
from whosees.store.account import Account, AccountMetadata
from whosees_schema.access import SiteCapabilities
from whosees_schema.observation import Friend, Group

PERSON_IDS = ["a", "b", "c", "d"]
GROUP_STATES = ["complete", "partial", "deleted"]
SUBJECTS = ["public", "friends", *(f"group:{id_}" for id_ in "123"), *(f"person:{id_}" for id_ in PERSON_IDS)]
person_subsets = build_subset_strategy(PERSON_IDS)


@st.composite
def generate_accounts(draw):
    """Return an account, and the true members of each subject, of which the account knows only some."""
    followers = draw(person_subsets)
    is_followers_site = draw(st.booleans())
    true_members = {f"person:{id_}": {id_} for id_ in PERSON_IDS}
    true_members["public"] = {*PERSON_IDS, "stranger"}
    true_members["friends"] = followers if is_followers_site else set(PERSON_IDS)
    friends = [
        Friend(
            id_,
            excluded=draw(st.sampled_from([None, None, True])),
            follower=draw(st.sampled_from([None, id_ in followers])),
        )
        for id_ in PERSON_IDS
    ]
    groups = []
    for id_ in "123":
        members, state = draw(person_subsets), draw(st.sampled_from(GROUP_STATES))
        true_members[f"group:{id_}"] = set() if state == "deleted" else members
        known_members = sorted(members)[state == "partial" :]
        groups.append(Group(id_, members=known_members, complete=state != "partial", gone=state == "deleted"))
    metadata = AccountMetadata(
        expresses=SiteCapabilities(friends_name="Followers" if is_followers_site else "Friends")
    )
    return Account("x", metadata, friends, groups), true_members


@settings(max_examples=400)
@given(generate_accounts(), st.lists(st.sampled_from(SUBJECTS), max_size=3), site_capabilities, st.booleans())
def test_removing_and_narrowing_admits_nobody_excluded_or_new(generated, allow, site, forget_excluded):
    account, true_members = generated
    excluded = [friend for friend in account.friends if friend.excluded]
    if forget_excluded:
        add_tombstones(account, [create_tombstone(friend) for friend in excluded])

    def get_members(subjects):
        return set().union(*(true_members[subject] for subject in subjects))

    result = (
        narrow_audience(remove_excluded(create_audience(allow), account), site, get_membership_index(account))
        or ONLY_ME
    )
    admitted = get_members(result.allow) - get_members(result.deny)
    assert admitted <= get_members(allow) - {friend.id for friend in excluded}


def test_a_group_that_may_hold_a_forgotten_excluded_friend_does_not_replace_a_person():
    excluded = Friend("c", excluded=True)
    groups = [Group("1", members=["c", "d"], complete=True)]
    account = Account("x", AccountMetadata(), [excluded, Friend("d")], groups)
    add_tombstones(account, [create_tombstone(excluded)])
    site = SiteCapabilities(allow=["group"], deny=[])
    assert narrow_audience(create_audience(["person:d"]), site, get_membership_index(account)) == ONLY_ME
