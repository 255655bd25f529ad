"""Handlers of the routes about audiences. Each takes the store and a validated request."""

from msgspec.structs import replace

from whosees.errors import BadInputError
from whosees.i18n import create_text
from whosees.models.potion import TEXT_MODEL
from whosees.recommenders.audiences.evaluation import evaluate_methods
from whosees.recommenders.audiences.photos_for_friend import recommend_photos
from whosees.recommenders.audiences.pipeline import recommend_audience
from whosees.recommenders.audiences.profile.cards import build_card
from whosees.recommenders.audiences.profile.changes import build_account_settings, build_user_settings
from whosees.recommenders.audiences.profile.clusters import prepare_clustering, summarize_clusters
from whosees.recommenders.audiences.profile.rule_vocabulary import build_rule_vocabulary
from whosees.recommenders.audiences.profile.summary import preview_rule, summarize_profile
from whosees.recommenders.audiences.profile.topic_tags import group_tags_by_topic
from whosees.recommenders.audiences.viewers import list_viewers
from whosees.service.context import load_context, require_labeled_photos
from whosees.service.forgetting import remove_deleted_traces
from whosees.service.images.suggestions import analyze_photos, report_analysis_errors
from whosees.service.jobs import start_job_on_fork, wait_for_job
from whosees.service.lookup import require_record
from whosees.service.observations import store_observation
from whosees.service.polling import get_job_result, poll_response
from whosees.service.steps import Steps, run_exclusively
from whosees.store.store import Store
from whosees_schema.audience_evaluation import EvaluateAudiencesRequest, EvaluateAudiencesResponse
from whosees_schema.audiences import (
    SuggestAudienceRequest,
    SuggestAudienceResponse,
    SuggestPhotosRequest,
    SuggestPhotosResponse,
    ViewersRequest,
    ViewersResponse,
)
from whosees_schema.observation import Observation
from whosees_schema.profile import (
    CardRequest,
    ChangeProfileRequest,
    ClustersRequest,
    ClustersResponse,
    MatchRuleRequest,
    MatchRuleResponse,
    ProfileRequest,
    ProfileResponse,
    RuleVocabulary,
    RuleVocabularyRequest,
    TopicTags,
)
from whosees_schema.settings import GLOBAL_SETTINGS_ACCOUNT, Card, Settings


def suggest_audience(store: Store, request: SuggestAudienceRequest) -> Steps[SuggestAudienceResponse]:
    """Return one audience suggestion for all the photos of `request`, after analysing their images."""
    photos, errors = yield from analyze_photos(store.image_analyzer, [request.photo, *request.other_photos])
    request = replace(request, photo=photos[0], other_photos=photos[1:])
    context = load_context(store.get_suggestion_view(), request.account)
    return report_analysis_errors(recommend_audience(context, request), errors)


def suggest_photos(store: Store, request: SuggestPhotosRequest) -> SuggestPhotosResponse:
    """Return the stored photos that `request.friend` could be given access to, best first."""
    return recommend_photos(load_context(store, request.account), request)


def evaluate_audiences(store: Store, request: EvaluateAudiencesRequest) -> Steps[EvaluateAudiencesResponse]:
    """Return each method's scores on the latest `request.photos` photos."""
    return wait_for_job(
        start_job_on_fork(
            store, lambda fork: evaluate_methods(load_context(fork, request.account), request.photos)
        )
    )


def get_viewers(store: Store, request: ViewersRequest) -> ViewersResponse:
    """Return who may perform `request.operation` on the stored photo `request.photo`."""
    context = load_context(store, request.account)
    photo = require_record(context.account, context.account.photos, request.photo)
    return list_viewers(context, photo, request.operation)


def list_clusters(store: Store, request: ClustersRequest) -> Steps[ClustersResponse]:
    """Return the tag clusters of `request.account`, most sensitive first."""

    def build_response() -> ClustersResponse:
        context = load_context(store, request.account)
        require_labeled_photos(context)
        clustering = get_job_result(context.account, summarize_clusters, *prepare_clustering(context))
        return summarize_clusters(context, clustering)

    return poll_response(build_response, ClustersResponse([]), wait=True)


def get_profile(store: Store, request: ProfileRequest) -> ProfileResponse:
    """Return the privacy profile, with the relationships of `request.account` if that is set."""
    return summarize_profile(
        load_context(store, request.account or GLOBAL_SETTINGS_ACCOUNT),
        include_relationships=bool(request.account),
        has_word_model=TEXT_MODEL.is_installed(store.home.models),
    )


def change_profile(store: Store, request: ChangeProfileRequest) -> Steps[ProfileResponse]:
    """Store the changes in `request` and return the new profile. An invalid request stores nothing."""
    user_settings = build_user_settings(store.get_account(GLOBAL_SETTINGS_ACCOUNT).settings, request)
    if request.relationships:
        if request.account is None:
            raise BadInputError("invalid", create_text("request_needs_account"))
        account = store.get_account(request.account)
        store_observation(store, Observation(account.id, settings=build_account_settings(account, request)))
    observation = Observation(GLOBAL_SETTINGS_ACCOUNT, settings=user_settings)
    if request.thumbnails is False:
        # Erasing the thumbnails rewrites the database file.
        yield from run_exclusively(lambda fork: store_observation(fork, observation), uses_accounts=True)
    elif user_settings != Settings():
        store_observation(store, observation)
    if None in (*request.cards.values(), *request.topics.values()):
        yield from run_exclusively(remove_deleted_traces, uses_accounts=True)
    return get_profile(store, ProfileRequest(request.account))


def match_rule(store: Store, request: MatchRuleRequest) -> MatchRuleResponse:
    """Return the audience that the rule `request.expression` selects, without storing the rule."""
    return preview_rule(load_context(store, request.account), request.expression)


def get_rule_vocabulary(store: Store, request: RuleVocabularyRequest) -> RuleVocabulary:
    """Return the groups, fields and values that a rule can use in `request.account`."""
    return build_rule_vocabulary(store.get_account(request.account))


def create_card(store: Store, request: CardRequest) -> Card:
    """Return a profile card for `request.tags`, from `request.account` or else from every account."""
    contexts = (load_context(store, id_) for id_ in _select_account_ids(store, request.account))
    return build_card(request.tags, load_context(store, GLOBAL_SETTINGS_ACCOUNT).lexicon, contexts)


def list_topic_tags(store: Store, request: ProfileRequest) -> Steps[TopicTags]:
    """Return each topic's tags among the photos of `request.account`, or else of every account."""
    lexicon = load_context(store, request.account or GLOBAL_SETTINGS_ACCOUNT).lexicon
    accounts = map(store.get_account, _select_account_ids(store, request.account))
    return group_tags_by_topic(accounts, lexicon, store.cache)


def _select_account_ids(store: Store, account_id: str | None) -> list[str]:
    return [account_id] if account_id else list(store.list_account_ids())
