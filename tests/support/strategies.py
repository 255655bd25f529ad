"""Hypothesis strategies that several test modules use."""

from hypothesis import strategies as st

from whosees_schema.access import SiteCapabilities

SUBJECT_KINDS = ["public", "friends", "group", "person"]
site_capabilities = st.builds(
    SiteCapabilities,
    allow=st.lists(st.sampled_from(SUBJECT_KINDS), unique=True, min_size=1),
    deny=st.lists(st.sampled_from(SUBJECT_KINDS[2:]), unique=True),
    mixes=st.booleans(),
    only_me=st.booleans(),
)


def build_subset_strategy(items):
    """Return a strategy for subsets of `items`. One bit mask is cheaper to draw than `st.sets`."""
    return st.sampled_from(range(2 ** len(items))).map(
        lambda mask: {item for bit, item in enumerate(items) if mask >> bit & 1}
    )
