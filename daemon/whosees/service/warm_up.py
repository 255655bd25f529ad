"""Fits the models of a store's fork ahead of use, so that no suggestion waits for that."""

from typing import Any

from whosees.features.photo_features import PhotoFeatureIndex
from whosees.recommenders.groups.account_model import AccountGroupModel
from whosees.service.routes import dispatch_request
from whosees.store.store import Store
from whosees_schema.audiences import SUGGEST_AUDIENCE, SuggestAudienceRequest
from whosees_schema.base import Message, Route
from whosees_schema.groups import SUGGEST_GROUPS, SuggestGroupsRequest
from whosees_schema.observation import Friend, Photo

type WarmUpRequest = tuple[Route[Any, Any], Message]

_RECORD_ID = "warm-up"


def list_warm_up_requests(store: Store) -> list[WarmUpRequest]:
    """Return one suggestion request for each kind of model that an account of `store` has in its cache."""
    requests: list[WarmUpRequest] = []
    for account in store.get_suggestion_view().list_loaded_accounts():
        if AccountGroupModel in account.cache:
            requests.append((SUGGEST_GROUPS, SuggestGroupsRequest(account.id, Friend(_RECORD_ID))))
        if PhotoFeatureIndex in account.cache:
            requests.append((SUGGEST_AUDIENCE, SuggestAudienceRequest(account.id, Photo(_RECORD_ID))))
    return requests


def run_warm_up_requests(store: Store, requests: list[WarmUpRequest]) -> None:
    """Dispatch `requests` to `store`, and discard the responses."""
    for route, request in requests:
        dispatch_request(store, route, request)
