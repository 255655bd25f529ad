"""Handlers of the routes about excluded people."""

from collections.abc import Iterator
from itertools import permutations

from msgspec.structs import replace

from whosees.errors import BadInputError
from whosees.i18n import create_text, join_sentences
from whosees.identity import tombstones
from whosees.identity.links.account_links import AccountLinks
from whosees.policy.audience import get_subject_id, get_subject_kind
from whosees.policy.friend_labels import get_friend_label
from whosees.policy.labels import get_subject_name
from whosees.recommenders.exclusions import Exclusion, get_exclusions
from whosees.service.forgetting import delete_records, remove_deleted_traces
from whosees.service.imports.lag import end_import_lag
from whosees.service.lookup import require_account, require_record
from whosees.service.steps import Steps, run_exclusively
from whosees.store.account import Account
from whosees.store.store import Store
from whosees_schema.exclusions import (
    ChangeExclusion,
    ExcludedPeople,
    ExcludedPerson,
    ExclusionOffer,
    ListExclusions,
)
from whosees_schema.observation import Friend
from whosees_schema.settings import Tombstone


def list_exclusions(store: Store, request: ListExclusions) -> ExcludedPeople:
    """Return the excluded people of `request.account`, sorted by name, with the nameless last."""
    account = require_account(store, request.account)
    excluded = [
        _describe_person(account, get_subject_id(subject), exclusion)
        for subject, exclusion in get_exclusions(account).items()
        if get_subject_kind(subject) == "person"
    ]
    return ExcludedPeople(
        sorted(excluded, key=lambda person: (not person.name, (person.name or "").casefold())),
        list(_iterate_offers(AccountLinks(store, account.id))),
    )


def change_exclusion(store: Store, request: ChangeExclusion) -> Steps[ExcludedPeople]:
    """Set `Friend.excluded` of `request.friend`, and return the new list."""
    yield from end_import_lag(store)
    account = require_account(store, request.account)
    tombstone = tombstones.get_tombstone(account, request.friend)
    if tombstone is None:
        friend = replace(_get_friend(account, request.friend), excluded=request.excluded)
        store.update_account(account.id, lambda account: account.friends.put(friend))
    elif request.excluded:
        message = create_text("exclusion_friend_forgotten", id=request.friend)
        raise BadInputError("forgotten_friend", message)
    elif tombstone.excluded_id:
        yield from run_exclusively(
            lambda fork: _delete_excluded_id(fork, request.account, tombstone), uses_accounts=True
        )
    return list_exclusions(store, ListExclusions(account.id))


def _iterate_offers(links: AccountLinks) -> Iterator[ExclusionOffer]:
    """Yield the linked records that are not excluded although the other is, unless the user ended that."""
    for pair in links.pairs:
        for id_, other_ids in pair.links.items():
            for other_id in other_ids:
                for (source, source_id), (target, target_id) in permutations(
                    [(links.account, id_), (pair.other, other_id)]
                ):
                    friend = target.friends[target_id]
                    if (
                        f"person:{source_id}" in get_exclusions(source)
                        and f"person:{target_id}" not in get_exclusions(target)
                        and friend.excluded is None
                        and not friend.gone
                    ):
                        yield ExclusionOffer(
                            target.id, friend.id, get_friend_label(friend, target), source.id
                        )


def _delete_excluded_id(store: Store, account_id: str, tombstone: Tombstone) -> None:
    delete_records(store, account_id, lambda account: tombstones.end_exclusion(account, tombstone))
    remove_deleted_traces(store)


def _get_friend(account: Account, friend_id: str) -> Friend:
    """Return the stored friend `friend_id`, or a new record for an excluded person whom only photos name."""
    if account.friends.get(friend_id) is None and f"person:{friend_id}" in get_exclusions(account):
        return Friend(friend_id)
    return require_record(account, account.friends, friend_id)


def _describe_person(account: Account, id_: str, exclusion: Exclusion) -> ExcludedPerson:
    reason = {
        "user": create_text("exclusion_by_user"),
        "denied": create_text("exclusion_by_denials", count=exclusion.denial_count),
        "kept_out_group": create_text(
            "exclusion_by_group", group=exclusion.group and get_subject_name(exclusion.group, account)
        ),
        "forgotten": create_text("exclusion_forgotten"),
    }[exclusion.cause]
    if exclusion.allows_public:
        reason = join_sentences(reason, create_text("exclusion_allows_public"))
    friend = account.friends.get(id_)
    return ExcludedPerson(
        id_,
        get_friend_label(friend, account) if friend and friend.name else None,
        exclusion.cause,
        reason,
        exclusion.allows_public,
    )
