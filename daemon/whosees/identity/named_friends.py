"""Joins the friends whom an export knows only by name to the same account's friends from its pages."""

from collections import defaultdict

from msgspec.structs import replace

from whosees.identity.links.index import get_person_index
from whosees.identity.links.keys import tokenize_name
from whosees.store.account import Account
from whosees.store.aliases import get_namespace
from whosees_schema.observation import Friend, Observation

# The sites whose export gives friends no id.
_NAME_ONLY_SITES = ("facebook",)


def join_named_friends(account: Account, observation: Observation) -> Observation:
    """Return `observation` with an alias on each friend whose name exactly two records have: one of the
    export and one of the pages. Both list the same account's friends, so a name need not be rare.
    """
    if (observation.site or account.metadata.site) not in _NAME_ONLY_SITES:
        return observation
    index, observed_by_name = get_person_index(account), defaultdict[tuple[str, ...], dict[str, Friend]](dict)
    for friend in observation.friends:
        if name := tokenize_name(friend.name or ""):
            record = account.friends.get(friend.id) or friend
            observed_by_name[name][record.id] = record
    joined = []
    for name, observed in observed_by_name.items():
        records = {id_: account.friends[id_] for id_ in index.ids_by_name.get(name, ())} | observed
        by_source = {_list_sources(record): record for record in records.values()}
        if len(records) == len(by_source) == 2 and frozenset({True, False}) not in by_source:
            exported, paged = by_source[frozenset({True})], by_source[frozenset({False})]
            joined.append(Friend(paged.id, [exported.id]))
    return replace(observation, friends=[*joined, *observation.friends]) if joined else observation


def _list_sources(friend: Friend) -> frozenset[bool]:
    """Return, for each identifier of `friend`, whether it is an export's."""
    return frozenset(get_namespace(id_) == "named" for id_ in (friend.id, *friend.aliases))
