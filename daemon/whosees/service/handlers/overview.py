"""Handlers of the routes that show what is stored."""

from msgspec.structs import replace

from whosees.estimators.graph_layout import compute_layout
from whosees.recommenders.groups.graph_view import GraphView
from whosees.service.observations import is_collection_paused, store_observation
from whosees.service.overview.search import find_entries
from whosees.service.overview.summary import summarize_account
from whosees.service.polling import get_job_result, poll_response
from whosees.service.steps import Steps
from whosees.store.store import Store
from whosees_schema.base import Empty
from whosees_schema.observation import Observation
from whosees_schema.overview import (
    DecisionRequest,
    GraphRequest,
    GraphResponse,
    OverviewRequest,
    OverviewResponse,
    SearchRequest,
    SearchResponse,
)
from whosees_schema.settings import GLOBAL_SETTINGS_ACCOUNT, DecisionCounts, Settings


def get_overview(store: Store, request: OverviewRequest) -> OverviewResponse:
    """Return the summary of `request.account`, or of every account if it is unset."""
    summaries = [
        summarize_account(store.get_account(id_))
        for id_ in store.list_account_ids()
        if id_ != GLOBAL_SETTINGS_ACCOUNT and request.account in (None, id_)
    ]
    return OverviewResponse(summaries, bool(store.get_account(GLOBAL_SETTINGS_ACCOUNT).settings.paused))


def search_records(store: Store, request: SearchRequest) -> Steps[SearchResponse]:
    """Return the records of `request.kind` that match `request.id` or `request.text`."""
    return poll_response(
        lambda: find_entries(store.get_account(request.account), request, store.home.models),
        SearchResponse(False, [], 0),
    )


def get_graph(store: Store, request: GraphRequest) -> Steps[GraphResponse]:
    """Return the friend graph of `request.account`, laid out for drawing."""
    pending_response = GraphResponse(False, 0, [], [], [], [], [], [])

    def build_response() -> GraphResponse:
        account = store.get_account(request.account)
        view = GraphView(account)
        pending_response.friends = view.friend_count
        links = view.links
        dependencies = view.linked_rows.tobytes(), links.indices.tobytes()
        points = get_job_result(account, GraphView, dependencies, lambda: compute_layout(links))
        return view.build_response(points)

    return poll_response(build_response, pending_response)


def count_decision(store: Store, request: DecisionRequest) -> Empty:
    """Increment the count of `request.outcome` at `request.moment`, unless collecting is paused."""
    if request.account in store.list_account_ids() and not is_collection_paused(store, request.account):
        counts_by_kind = store.get_account(request.account).settings.tallies or {}
        counts = counts_by_kind.get(request.moment, DecisionCounts())
        counts = replace(counts, **{request.outcome: getattr(counts, request.outcome) + 1})
        settings = Settings(tallies=counts_by_kind | {request.moment: counts})
        store_observation(store, Observation(request.account, settings=settings))
    return Empty()
