"""Narrowing and intersection never widen an audience, for any hidden group members."""

from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.strategies import build_subset_strategy, site_capabilities
from whosees.policy.audience import create_audience, get_subject_kind
from whosees.policy.membership import MembershipIndex
from whosees.policy.narrowing import intersect_audiences, narrow_audience
from whosees.store.account import Account
from whosees_schema.access import SiteCapabilities
from whosees_schema.observation import Friend, Group

KNOWN_IDS = ["a", "b", "c", "d"]
SUBJECTS = [
    "public",
    "friends",
    *(f"group:{id_}" for id_ in "1234"),
    *(f"person:{id_}" for id_ in [*KNOWN_IDS, "unseen"]),
]
known_subsets = build_subset_strategy(KNOWN_IDS)
friend_subsets = build_subset_strategy([*KNOWN_IDS, "unseen"])
subjects = st.lists(st.sampled_from(SUBJECTS), max_size=3)
audiences = st.builds(create_audience, subjects, st.one_of(st.just([]), subjects))


@st.composite
def generate_accounts(draw):
    """Return a partial `MembershipIndex`, and a function from an audience to its true members."""
    friends = {*KNOWN_IDS, "unseen"}
    true_members = {"public": friends | {"stranger"}, "friends": friends} | {
        f"person:{id_}": {id_} for id_ in friends
    }
    true_members["group:4"] = draw(friend_subsets)
    groups = []
    for id_ in "123":
        members, complete = sorted(draw(known_subsets)), draw(st.booleans())
        hidden = set() if complete else draw(friend_subsets)
        true_members[f"group:{id_}"] = {*members, *hidden}
        groups.append(Group(id_, members=members, complete=complete, automatic=draw(st.booleans())))

    def get_members(subjects):
        return set().union(*(true_members[subject] for subject in subjects))

    def get_admitted(audience):
        return get_members(audience.allow) - get_members(audience.deny)

    return MembershipIndex(Account("x", friends=map(Friend, KNOWN_IDS), groups=groups)), get_admitted


@settings(max_examples=600)
@given(generate_accounts(), audiences, site_capabilities)
def test_narrowing_returns_a_subset_that_the_site_can_express(account, requested, site):
    membership, get_admitted = account
    if (narrowed := narrow_audience(requested, site, membership)) is None:
        assert not site.only_me
        return
    assert get_admitted(narrowed) <= get_admitted(requested)
    assert set(map(get_subject_kind, narrowed.allow)) <= set(site.allow)
    assert set(map(get_subject_kind, narrowed.deny)) <= set(site.deny)
    assert narrowed.allow or (site.only_me and not narrowed.deny)
    assert site.mixes or len(narrowed.allow) + len(narrowed.deny) <= 1


@given(generate_accounts(), audiences)
def test_narrowing_is_lossless_on_a_site_with_all_capabilities(account, requested):
    membership, get_admitted = account
    if "friends" not in requested.deny:
        assert get_admitted(narrow_audience(requested, SiteCapabilities(), membership)) == get_admitted(
            requested
        )


@settings(max_examples=300)
@given(generate_accounts(), audiences, audiences)
def test_is_subset_and_intersection_are_sound_for_any_hidden_members(account, first, second):
    membership, get_admitted = account
    assert not membership.is_subset(first, second) or get_admitted(first) <= get_admitted(second)
    assert get_admitted(intersect_audiences(first, second, membership)) <= get_admitted(first) & get_admitted(
        second
    )
