"""Lists an account's links for the user to review, with the namesakes that were not linked."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple, get_args

from whosees.identity.links.account_links import AccountLinks, PairLinks
from whosees.identity.links.index import get_person_index
from whosees.policy.friend_labels import get_friend_label
from whosees.recommenders.groups.transfer import get_group_transfer
from whosees.store.account import Account
from whosees.text.normalization import normalize_text
from whosees_schema.links import (
    GroupCorrespondence,
    LinkedPerson,
    LinkEvidence,
    LinkState,
    ListLinksRequest,
    ListLinksResponse,
    PersonLink,
)
from whosees_schema.observation import Friend

# Namesakes are offered only while a name has at most this many records in each account.
_MAX_DUPLICATE_COUNT = 5
# Those that need the user's attention come first.
_STATE_ORDER: list[LinkState] = ["possible", "automatic", "confirmed", "broken"]


class _Candidate(NamedTuple):
    friend: Friend
    other: Account
    other_friend: Friend
    state: LinkState
    evidence: LinkEvidence | None


def summarize_links(links: AccountLinks, request: ListLinksRequest) -> ListLinksResponse:
    """Return the page of `links` that `request` selects, by state and then by name."""
    account, query = links.account, normalize_text(request.query)
    friend_id = request.friend and account.friends.resolve_id(request.friend)
    candidates = [
        candidate
        for pair in links.pairs
        for candidate in _iterate_candidates(account, pair)
        if friend_id in (None, candidate.friend.id)
        and any(
            query in normalize_text(person.name or person.id)
            for person in (candidate.friend, candidate.other_friend)
        )
    ]
    counts = Counter(candidate.state for candidate in candidates)
    selected = sorted(
        (candidate for candidate in candidates if request.state in (None, candidate.state)),
        key=lambda candidate: (
            _STATE_ORDER.index(candidate.state),
            (candidate.friend.name or "").casefold(),
            (candidate.friend.id, candidate.other.id, candidate.other_friend.id),
        ),
    )
    return ListLinksResponse(
        [
            PersonLink(
                describe_person(account, friend), describe_person(other, other_friend), state, evidence
            )
            for friend, other, other_friend, state, evidence in selected[request.offset :][: request.limit]
        ],
        {state: counts[state] for state in get_args(LinkState)},
        [
            GroupCorrespondence(group.name or group.id, other.id, other_group.name or other_group.id)
            for group, other, other_group in get_group_transfer(account, links).iterate_correspondences()
        ],
    )


def describe_person(account: Account, friend: Friend) -> LinkedPerson:
    """Return `friend` with the names of their groups in `account`."""
    groups = [
        group
        for group in account.groups
        if not (group.gone or group.automatic) and friend.id in (group.members or ())
    ]
    return LinkedPerson(
        account.id, friend.id, get_friend_label(friend, account), [group.name or group.id for group in groups]
    )


def _iterate_candidates(account: Account, pair: PairLinks) -> Iterator[_Candidate]:
    states: dict[tuple[str, str], tuple[LinkState, LinkEvidence | None]] = {}
    own_index, other_index = get_person_index(account), get_person_index(pair.other)
    for name in own_index.ids_by_name.keys() & other_index.ids_by_name.keys():
        ids = [id_ for id_ in own_index.ids_by_name[name] if id_ not in pair.links]
        other_ids = [id_ for id_ in other_index.ids_by_name[name] if id_ not in pair.own_ids]
        if max(len(ids), len(other_ids)) <= _MAX_DUPLICATE_COUNT:
            states |= {(id_, other_id): ("possible", None) for id_ in ids for other_id in other_ids}
    for id_, decisions in pair.decisions.items():
        states |= {(id_, other_id): ("broken", None) for other_id in decisions}
    for id_, evidence_by_id in pair.links.items():
        for other_id, evidence in evidence_by_id.items():
            states[id_, other_id] = "confirmed" if evidence == "user" else "automatic", evidence
    for (id_, other_id), state in states.items():
        yield _Candidate(account.friends[id_], pair.other, pair.other.friends[other_id], *state)
