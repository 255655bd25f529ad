"""Handlers of the routes about groups."""

from whosees.estimators.groups.friend_graph import Floats
from whosees.features.enriched_account import get_enriched_account
from whosees.identity.links.account_links import AccountLinks
from whosees.recommenders.groups.backlog import build_backlog
from whosees.recommenders.groups.drafts import build_group_drafts, prepare_community_detection
from whosees.recommenders.groups.evaluation import evaluate_group_methods
from whosees.recommenders.groups.misfiled import find_misfiled_friends, get_cross_validation
from whosees.recommenders.groups.pipeline import recommend_groups
from whosees.service.jobs import Work, start_job_on_fork, wait_for_job
from whosees.service.polling import STEP_SECONDS, get_job_result, poll_response
from whosees.service.steps import Steps
from whosees.store.store import Store
from whosees_schema.group_evaluation import EvaluateGroupsRequest, EvaluateGroupsResponse
from whosees_schema.groups import (
    BacklogRequest,
    BacklogResponse,
    DraftsResponse,
    MisfiledRequest,
    MisfiledResponse,
    PollableListRequest,
    SuggestGroupsRequest,
    SuggestGroupsResponse,
)


def suggest_groups(store: Store, request: SuggestGroupsRequest) -> SuggestGroupsResponse:
    """Return the account's groups, ranked for `request.friend`."""
    links = AccountLinks(store.get_suggestion_view(), request.account)
    return recommend_groups(links.account, request.friend, request.method, links)


def list_backlog(store: Store, request: BacklogRequest) -> Steps[BacklogResponse]:
    """Return the account's unsorted friends with their predicted groups: all if `request.wait`, else more."""

    def predict_batches(limit: int) -> BacklogResponse:
        links = AccountLinks(store, request.account)
        return build_backlog(links, limit, explain=request.reasons, step_seconds=STEP_SECONDS)

    while request.wait and not predict_batches(limit=0).ready:
        yield None
    return predict_batches(request.limit)


def list_drafts(store: Store, request: PollableListRequest) -> Steps[DraftsResponse]:
    """Return new groups drafted from the account's unsorted friends."""

    def build_response() -> DraftsResponse:
        links = AccountLinks(store, request.account)
        account = get_enriched_account(links)
        communities = get_job_result(account, build_group_drafts, *prepare_community_detection(account))
        return build_group_drafts(account, communities, links, request.limit)

    return poll_response(build_response, DraftsResponse([], [], ready=False), wait=request.wait)


def list_misfiled(store: Store, request: MisfiledRequest) -> Steps[MisfiledResponse]:
    """Return the account's friends who fit another group better than their own."""

    def build_response() -> MisfiledResponse:
        account = store.get_account(request.account)
        validation = get_cross_validation(account)
        if validation.pending_count:
            work: Work[Floats] = validation.run_folds
            get_job_result(account, find_misfiled_friends, validation, work)
        return find_misfiled_friends(account, request.limit)

    response = yield from poll_response(build_response, MisfiledResponse([], ready=False), wait=request.wait)
    if request.partial and not response.ready:
        return find_misfiled_friends(store.get_account(request.account), request.limit)
    return response


def evaluate_groups(store: Store, request: EvaluateGroupsRequest) -> Steps[EvaluateGroupsResponse]:
    """Return the scores of every group method on held-out friends of the account."""
    return wait_for_job(
        start_job_on_fork(store, lambda fork: evaluate_group_methods(fork.get_account(request.account)))
    )
