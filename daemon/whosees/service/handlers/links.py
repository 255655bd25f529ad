"""Handlers of the routes about links between accounts."""

from whosees.errors import BadInputError
from whosees.i18n import create_text
from whosees.identity.links.account_links import AccountLinks, iterate_linked_records
from whosees.identity.links.decisions import build_decision_key, select_decisions
from whosees.recommenders.links import describe_person, summarize_links
from whosees.service.lookup import require_account, require_record
from whosees.service.observations import store_observation
from whosees.store.store import Store
from whosees_schema.base import Empty
from whosees_schema.links import (
    ChangeLinkRequest,
    LinkedRecordsRequest,
    LinkedRecordsResponse,
    ListLinksRequest,
    ListLinksResponse,
)
from whosees_schema.observation import Friend, Observation
from whosees_schema.settings import GLOBAL_SETTINGS_ACCOUNT, LinkDecision, PersonReference, Settings


def list_links(store: Store, request: ListLinksRequest) -> ListLinksResponse:
    """Return the links from `request.account` to the other accounts, and which groups correspond."""
    return summarize_links(AccountLinks(store, require_account(store, request.account).id), request)


def change_link(store: Store, request: ChangeLinkRequest) -> Empty:
    """Store the user's decision about the two friends in `request`, in place of any earlier one."""
    if request.account == request.other_account:
        raise BadInputError("invalid", create_text("request_link_same_account"))
    ends = (request.account, request.friend), (request.other_account, request.other_friend)
    first, second = (PersonReference(id_, _require_friend(store, id_, friend).id) for id_, friend in ends)

    def is_in_request(person: PersonReference) -> bool:
        stored_id = store.get_account(person.account).friends.resolve_id(person.friend)
        return PersonReference(person.account, stored_id) in (first, second)

    stored = store.get_account(GLOBAL_SETTINGS_ACCOUNT).settings.links or {}
    replaced = select_decisions(stored, is_in_request)
    decisions = {key: decision for key, decision in stored.items() if key not in replaced}
    if request.is_same is not None:
        decision = LinkDecision([first, second], request.is_same)
        decisions[build_decision_key(decision)] = decision
    store_observation(store, Observation(GLOBAL_SETTINGS_ACCOUNT, settings=Settings(links=decisions)))
    return Empty()


def list_linked_records(store: Store, request: LinkedRecordsRequest) -> LinkedRecordsResponse:
    """Return the records that links connect to `request.friend`, directly or through others."""
    links = iterate_linked_records(
        store, request.account, _require_friend(store, request.account, request.friend)
    )
    return LinkedRecordsResponse([describe_person(link.account, link.friend) for link in links])


def _require_friend(store: Store, account_id: str, friend_id: str) -> Friend:
    account = require_account(store, account_id)
    return require_record(account, account.friends, friend_id)
