"""The route table, and dispatch of a request to its handler."""

from collections.abc import Callable
from pkgutil import resolve_name
from typing import Any

from whosees.service.steps import Steps, run_steps, to_steps
from whosees.store.store import Store
from whosees_schema.audience_evaluation import EVALUATE_AUDIENCES
from whosees_schema.audiences import INSPECT_IMAGE, SUGGEST_AUDIENCE, SUGGEST_PHOTOS, WHO_MAY
from whosees_schema.backups import (
    BACKUP,
    END_TRANSFER,
    READ_CHUNK,
    RESTORE,
    START_BACKUP,
    START_RESTORE,
    WRITE_CHUNK,
)
from whosees_schema.base import Message, Route
from whosees_schema.daemon import STATUS
from whosees_schema.exclusions import CHANGE_EXCLUSION, LIST_EXCLUSIONS
from whosees_schema.exposure import AUDIT, DISMISS_FINDING, GROUP_VIEWS, VIEW_AS
from whosees_schema.fixes import EXPOSED_PHOTOS, LIST_FIXES, PHOTO_SUMMARIES, PREPARE_FIX, RECORD_FIX
from whosees_schema.forgotten import ALLOW_AGAIN, FORGOTTEN
from whosees_schema.group_evaluation import EVALUATE_GROUPS
from whosees_schema.groups import BACKLOG, DRAFTS, MISFILED, SUGGEST_GROUPS
from whosees_schema.guard import CHECK_PHOTOS, RECORD_CHOICE, REMOVE_METADATA
from whosees_schema.images import MISSING_IMAGES, PRELOAD_IMAGE_MODEL, THUMBNAILS
from whosees_schema.imports import (
    COMPARE_FRIENDS,
    IMPORT_BATCH,
    IMPORT_END,
    IMPORT_START,
    IMPORT_STEP,
    LIST_IMPORTS,
    UNDO_IMPORT,
)
from whosees_schema.links import CHANGE_LINK, LINKED_RECORDS, LIST_LINKS
from whosees_schema.observation import COLLECT, EXPORT, FORGET, OBSERVE
from whosees_schema.overview import COUNT_DECISION, GRAPH, OVERVIEW, SEARCH
from whosees_schema.plans import CHANGE_PLANS, END_PLANS, PLANS, PLANS_FILE, RECORD_PLAN_STEP
from whosees_schema.profile import (
    CHANGE_PROFILE,
    CLUSTERS,
    MAKE_CARD,
    MATCH_RULE,
    PROFILE,
    RULE_VOCABULARY,
    TOPIC_TAGS,
)
from whosees_schema.sync import COMPARE_LISTING, RECORD_SYNC, SYNC_CHECKPOINT, SYNC_STATUS

type Handler[Request, Response] = Callable[[Store, Request], Response | Steps[Response]]

# The routes that a user waits for in a popup. They change nothing, and overtake all others.
INTERACTIVE_ROUTES = frozenset(
    {CHECK_PHOTOS, INSPECT_IMAGE, REMOVE_METADATA, SUGGEST_AUDIENCE, SUGGEST_GROUPS}
)

# "module:function", in the package `handlers`. A module is imported on first use, so a command that only
# reads records does not pay for importing numpy and scipy.
ROUTE_TABLE: dict[Route[Any, Any], str] = {
    CHANGE_PROFILE: "audiences:change_profile",
    CLUSTERS: "audiences:list_clusters",
    EVALUATE_AUDIENCES: "audiences:evaluate_audiences",
    MAKE_CARD: "audiences:create_card",
    MATCH_RULE: "audiences:match_rule",
    PROFILE: "audiences:get_profile",
    RULE_VOCABULARY: "audiences:get_rule_vocabulary",
    SUGGEST_AUDIENCE: "audiences:suggest_audience",
    SUGGEST_PHOTOS: "audiences:suggest_photos",
    TOPIC_TAGS: "audiences:list_topic_tags",
    WHO_MAY: "audiences:get_viewers",
    BACKUP: "backups:create_backup",
    END_TRANSFER: "backups:end_transfer",
    READ_CHUNK: "backups:read_chunk",
    RESTORE: "backups:restore_backup",
    START_BACKUP: "backups:start_backup",
    START_RESTORE: "backups:start_restore",
    WRITE_CHUNK: "backups:write_chunk",
    CHANGE_EXCLUSION: "exclusions:change_exclusion",
    LIST_EXCLUSIONS: "exclusions:list_exclusions",
    AUDIT: "exposure:audit_account",
    DISMISS_FINDING: "exposure:dismiss_finding",
    GROUP_VIEWS: "exposure:get_group_views",
    VIEW_AS: "exposure:get_view_as_report",
    EXPOSED_PHOTOS: "fixes:find_exposed_photos",
    LIST_FIXES: "fixes:list_fixes",
    PHOTO_SUMMARIES: "fixes:summarize_photos",
    PREPARE_FIX: "fixes:prepare_fix",
    RECORD_FIX: "fixes:record_fix",
    ALLOW_AGAIN: "forgetting:allow_friend_again",
    FORGET: "forgetting:forget_records",
    FORGOTTEN: "forgetting:list_forgotten_friends",
    BACKLOG: "groups:list_backlog",
    DRAFTS: "groups:list_drafts",
    EVALUATE_GROUPS: "groups:evaluate_groups",
    MISFILED: "groups:list_misfiled",
    SUGGEST_GROUPS: "groups:suggest_groups",
    CHECK_PHOTOS: "guard:check_photos",
    RECORD_CHOICE: "guard:record_choice",
    INSPECT_IMAGE: "images:inspect_image_file",
    MISSING_IMAGES: "images:list_missing_images",
    PRELOAD_IMAGE_MODEL: "images:preload_image_model",
    REMOVE_METADATA: "images:remove_image_metadata",
    THUMBNAILS: "images:get_thumbnails",
    IMPORT_BATCH: "imports:import_batch",
    COMPARE_FRIENDS: "imports:compare_friends",
    LIST_IMPORTS: "imports:list_imports",
    UNDO_IMPORT: "imports:undo_past_import",
    IMPORT_END: "imports:end_import",
    IMPORT_START: "imports:start_import",
    IMPORT_STEP: "imports:continue_import",
    CHANGE_LINK: "links:change_link",
    LINKED_RECORDS: "links:list_linked_records",
    LIST_LINKS: "links:list_links",
    COUNT_DECISION: "overview:count_decision",
    GRAPH: "overview:get_graph",
    OVERVIEW: "overview:get_overview",
    SEARCH: "overview:search_records",
    CHANGE_PLANS: "plans:change_plans",
    END_PLANS: "plans:end_plans",
    PLANS: "plans:list_plans",
    PLANS_FILE: "plans:export_plans",
    RECORD_PLAN_STEP: "plans:record_plan_step",
    COLLECT: "records:collect_records",
    EXPORT: "records:export_records",
    OBSERVE: "records:observe_records",
    STATUS: "records:get_status",
    COMPARE_LISTING: "sync:compare_listing",
    RECORD_SYNC: "sync:record_sync",
    SYNC_CHECKPOINT: "sync:get_sync_checkpoint",
    SYNC_STATUS: "sync:get_sync_status",
}


def load_handler[Request: Message, Response: Message](
    route: Route[Request, Response],
) -> Handler[Request, Response]:
    """Import and return the function that `ROUTE_TABLE` names for `route`."""
    handler: Handler[Request, Response] = resolve_name(f"{__package__}.handlers.{ROUTE_TABLE[route]}")
    return handler


def start_request[Request: Message, Response: Message](
    store: Store, route: Route[Request, Response], request: Request
) -> Steps[Response]:
    """Return the steps in which the handler of `route` responds to the validated `request`."""
    return to_steps(lambda: load_handler(route)(store, request))


def dispatch_request[Request: Message, Response: Message](
    store: Store, route: Route[Request, Response], request: Request
) -> Response:
    """Run the handler of `route` on the validated `request`, and return its response."""
    return run_steps(store, start_request(store, route, request))
