"""Handlers of the routes of the general upload guard."""

import hashlib
from collections.abc import Iterator
from datetime import UTC, datetime

from msgspec.structs import replace

from whosees.errors import BadInputError
from whosees.i18n import create_text
from whosees.identity.reconcile import build_named_group_id
from whosees.identity.site_accounts import build_host_account_id, list_host_accounts
from whosees.recommenders.audiences.context import SuggestionContext
from whosees.recommenders.audiences.holds import check_photo, remove_repeated_sentences
from whosees.recommenders.audiences.pipeline import recommend_audience
from whosees.service.context import load_context
from whosees.service.handlers.records import collect_records
from whosees.service.images.suggestions import analyze_photos, report_analysis_errors
from whosees.service.steps import Steps
from whosees.store.store import Store
from whosees_schema.access import Rule
from whosees_schema.audiences import SuggestAudienceRequest, SuggestAudienceResponse
from whosees_schema.guard import CheckPhotosRequest, CheckPhotosResponse, RecordChoiceRequest
from whosees_schema.observation import Group, Observation, Photo, RecordCounts

# The host of the account for advice without a site.
_NO_HOST = "anywhere"
# How many other accounts are asked for their usual audience. It bounds the time and the popup's size.
_MAX_OTHER_ACCOUNT_COUNT = 2


def check_photos(store: Store, request: CheckPhotosRequest) -> Steps[CheckPhotosResponse]:
    """Return which of `request.photos` to hold, and who should see them on the site."""
    photos, errors = yield from analyze_photos(store.image_analyzer, request.photos)
    store = store.get_suggestion_view()
    context = load_context(store, request.account or _select_account_id(store, request.host or _NO_HOST))
    account, verdicts = context.account, [check_photo(context, photo) for photo in photos]
    needs_advice = request.host is None or any(verdict.causes for verdict in verdicts)
    suggestion = remove_repeated_sentences(context, photos, verdicts, _suggest_audience(context, photos))
    return CheckPhotosResponse(
        account.id,
        verdicts,
        report_analysis_errors(suggestion, errors),
        knows_audiences=bool(account.metadata.expresses or len(account.groups) or len(account.photos)),
        usual_audiences=list(_describe_usual_audiences(store, account.id, photos)) if needs_advice else [],
        always_remove_location=bool(context.settings.remove_location),
    )


def record_choice(store: Store, request: RecordChoiceRequest) -> RecordCounts:
    """Store `request.photos` with the audience that the user chose, unless collecting is paused."""
    match request:
        case RecordChoiceRequest(view=Rule() as view, audience_name=None):
            groups: list[Group] = []
        case RecordChoiceRequest(view=None, audience_name=str(name)):
            view, groups = _resolve_audience_name(load_context(store, request.account), name)
        case _:
            raise BadInputError("invalid", create_text("request_view_or_name"))
    now = datetime.now(UTC)
    photos = [
        replace(photo, id=_build_photo_id(photo), access={"view": view}, posted_at=photo.posted_at or now)
        for photo in request.photos
    ]
    return collect_records(store, Observation(request.account, groups=groups, photos=photos))


def _build_photo_id(photo: Photo) -> str:
    """Return the same id for every upload of an analyzed file, so that a retry updates its record."""
    if not photo.embedding:
        return photo.id
    return hashlib.blake2b(photo.embedding + (photo.file_name or "").encode(), digest_size=16).hexdigest()


def _select_account_id(store: Store, host: str) -> str:
    """Return the account on `host` that has the most records, or else the id of a new one."""

    def count_records(account_id: str) -> int:
        account = store.get_account(account_id)
        return len(account.friends) + len(account.photos)

    account_ids = list_host_accounts(host, store.list_account_ids())
    return max(account_ids, key=count_records, default=build_host_account_id(host))


def _suggest_audience(context: SuggestionContext, photos: list[Photo]) -> SuggestAudienceResponse:
    return recommend_audience(
        context, SuggestAudienceRequest(context.account.id, photos[0], other_photos=photos[1:])
    )


def _describe_usual_audiences(store: Store, account_id: str, photos: list[Photo]) -> Iterator[str]:
    """Yield the suggestion for `photos` on the other accounts with the most friends and known audiences."""

    def count_evidence(id_: str) -> int:
        account = store.get_account(id_)
        # Nothing is posted to an address book.
        friend_count = 0 if account.metadata.site == "contacts" else len(account.friends)
        return friend_count + sum("view" in (photo.access or ()) for photo in account.photos)

    counts = {id_: count_evidence(id_) for id_ in store.list_account_ids() if id_ != account_id}
    for id_ in sorted(filter(counts.get, counts), key=lambda id_: -counts[id_])[:_MAX_OTHER_ACCOUNT_COUNT]:
        if (choice := _suggest_audience(load_context(store, id_), photos).choices[0]).access:
            yield create_text("guard_usual_audience", account=id_, audience=choice.label)


def _resolve_audience_name(context: SuggestionContext, name: str) -> tuple[Rule, list[Group]]:
    """Return the rule for the audience `name`, and the group to create if the account does not know it."""
    if (audience := context.relationships.find_audience(name)) is not None:
        return audience.to_rule(), []
    group = Group(build_named_group_id(name), name=name.strip())
    return Rule([f"group:{group.id}"]), [group]
