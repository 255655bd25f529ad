// Written by `make schema`.

export interface Protocol {
  pairing: Pairing;
  failure: ErrorResponse;
  routes: {
    "/v1/audit": {
      request: AuditRequest;
      reply: AuditResponse;
    };
    "/v1/audit/fine": {
      request: DismissFindingRequest;
      reply: Empty;
    };
    "/v1/backup": {
      request: BackupRequest;
      reply: BackupResponse;
    };
    "/v1/backup/start": {
      request: BackupRequest;
      reply: Transfer;
    };
    "/v1/clusters": {
      request: ClustersRequest;
      reply: ClustersResponse;
    };
    "/v1/collect": {
      request: Observation;
      reply: RecordCounts;
    };
    "/v1/decision": {
      request: DecisionRequest;
      reply: Empty;
    };
    "/v1/diagnose": {
      request: DiagnoseRequest;
      reply: DiagnoseResponse;
    };
    "/v1/evaluate/audiences": {
      request: EvaluateAudiencesRequest;
      reply: EvaluateAudiencesResponse;
    };
    "/v1/evaluate/groups": {
      request: EvaluateGroupsRequest;
      reply: EvaluateGroupsResponse;
    };
    "/v1/exclusions": {
      request: ListExclusions;
      reply: ExcludedPeople;
    };
    "/v1/exclusions/change": {
      request: ChangeExclusion;
      reply: ExcludedPeople;
    };
    "/v1/export": {
      request: ExportRequest;
      reply: ExportResponse;
    };
    "/v1/fixes": {
      request: ListFixesRequest;
      reply: ListFixesResponse;
    };
    "/v1/fixes/exposed": {
      request: ExposedPhotosRequest;
      reply: ExposedPhotosResponse;
    };
    "/v1/fixes/prepare": {
      request: FixStepRequest;
      reply: PreparedFix;
    };
    "/v1/fixes/record": {
      request: FixStepRequest;
      reply: RecordedFix;
    };
    "/v1/forget": {
      request: ForgetRequest;
      reply: RecordCounts;
    };
    "/v1/forgotten": {
      request: Empty;
      reply: ForgottenFriendsResponse;
    };
    "/v1/forgotten/allow": {
      request: AllowAgainRequest;
      reply: Empty;
    };
    "/v1/graph": {
      request: GraphRequest;
      reply: GraphResponse;
    };
    "/v1/groups/backlog": {
      request: BacklogRequest;
      reply: BacklogResponse;
    };
    "/v1/groups/drafts": {
      request: PollableListRequest;
      reply: DraftsResponse;
    };
    "/v1/groups/misfiled": {
      request: MisfiledRequest;
      reply: MisfiledResponse;
    };
    "/v1/guard/check": {
      request: CheckPhotosRequest;
      reply: CheckPhotosResponse;
    };
    "/v1/guard/record-choice": {
      request: RecordChoiceRequest;
      reply: RecordCounts;
    };
    "/v1/hello": {
      request: HelloRequest;
      reply: HelloResponse;
    };
    "/v1/images/missing": {
      request: ThumbnailsRequest;
      reply: MissingImagesResponse;
    };
    "/v1/images/preload": {
      request: Empty;
      reply: Empty;
    };
    "/v1/images/remove-metadata": {
      request: RemoveMetadataRequest;
      reply: RemoveMetadataResponse;
    };
    "/v1/import/batch": {
      request: ImportBatchRequest;
      reply: ImportBatchResponse;
    };
    "/v1/import/compare": {
      request: CompareFriendsRequest;
      reply: CompareFriendsResponse;
    };
    "/v1/import/end": {
      request: Empty;
      reply: Empty;
    };
    "/v1/import/history": {
      request: Empty;
      reply: PastImports;
    };
    "/v1/import/start": {
      request: StartImportRequest;
      reply: ImportProgress;
    };
    "/v1/import/step": {
      request: ImportStepRequest;
      reply: ImportProgress;
    };
    "/v1/import/undo": {
      request: UndoImportRequest;
      reply: PastImport;
    };
    "/v1/inspect/image": {
      request: InspectImageRequest;
      reply: ImageMetadata;
    };
    "/v1/links": {
      request: ListLinksRequest;
      reply: ListLinksResponse;
    };
    "/v1/links/change": {
      request: ChangeLinkRequest;
      reply: Empty;
    };
    "/v1/links/records": {
      request: LinkedRecordsRequest;
      reply: LinkedRecordsResponse;
    };
    "/v1/observe": {
      request: Observation;
      reply: RecordCounts;
    };
    "/v1/overview": {
      request: OverviewRequest;
      reply: OverviewResponse;
    };
    "/v1/pair/claim": {
      request: ClaimRequest;
      reply: ClaimResponse;
    };
    "/v1/pair/code": {
      request: Empty;
      reply: PairingCode;
    };
    "/v1/photos": {
      request: PhotoSummariesRequest;
      reply: PhotoSummariesResponse;
    };
    "/v1/plans": {
      request: PlansRequest;
      reply: PlansResponse;
    };
    "/v1/plans/change": {
      request: ChangePlansRequest;
      reply: PendingPlanCount;
    };
    "/v1/plans/end": {
      request: EndPlansRequest;
      reply: PendingPlanCount;
    };
    "/v1/plans/file": {
      request: PlansRequest;
      reply: PlansFile;
    };
    "/v1/plans/record": {
      request: PlanStepResult;
      reply: RecordCounts;
    };
    "/v1/profile": {
      request: ProfileRequest;
      reply: ProfileResponse;
    };
    "/v1/profile/card": {
      request: CardRequest;
      reply: Card;
    };
    "/v1/profile/change": {
      request: ChangeProfileRequest;
      reply: ProfileResponse;
    };
    "/v1/profile/match": {
      request: MatchRuleRequest;
      reply: MatchRuleResponse;
    };
    "/v1/profile/tags": {
      request: ProfileRequest;
      reply: TopicTags;
    };
    "/v1/profile/vocabulary": {
      request: RuleVocabularyRequest;
      reply: RuleVocabulary;
    };
    "/v1/restore": {
      request: RestoreRequest;
      reply: RecordCounts;
    };
    "/v1/restore/start": {
      request: Empty;
      reply: Transfer;
    };
    "/v1/search": {
      request: SearchRequest;
      reply: SearchResponse;
    };
    "/v1/status": {
      request: Empty;
      reply: StatusResponse;
    };
    "/v1/stop": {
      request: Empty;
      reply: Empty;
    };
    "/v1/suggest/audience": {
      request: SuggestAudienceRequest;
      reply: SuggestAudienceResponse;
    };
    "/v1/suggest/groups": {
      request: SuggestGroupsRequest;
      reply: SuggestGroupsResponse;
    };
    "/v1/suggest/photos": {
      request: SuggestPhotosRequest;
      reply: SuggestPhotosResponse;
    };
    "/v1/sync/checkpoint": {
      request: SyncRequest;
      reply: SyncCheckpointResponse;
    };
    "/v1/sync/compare": {
      request: CompareListingRequest;
      reply: CompareListingResponse;
    };
    "/v1/sync/record": {
      request: RecordSyncRequest;
      reply: RecordSyncResponse;
    };
    "/v1/sync/status": {
      request: SyncRequest;
      reply: SyncStatusResponse;
    };
    "/v1/thumbnails": {
      request: ThumbnailsRequest;
      reply: ThumbnailsResponse;
    };
    "/v1/transfer/end": {
      request: Transfer;
      reply: Empty;
    };
    "/v1/transfer/read": {
      request: ReadChunk;
      reply: Chunk;
    };
    "/v1/transfer/write": {
      request: WriteChunk;
      reply: Empty;
    };
    "/v1/view-as": {
      request: ViewAsRequest;
      reply: ViewAsResponse;
    };
    "/v1/view-as/groups": {
      request: GroupViewsRequest;
      reply: GroupViewsResponse;
    };
    "/v1/who-may": {
      request: ViewersRequest;
      reply: ViewersResponse;
    };
  };
}
export interface Pairing {
  url: string;
  token: string;
}
/**
 * The body of every error response.
 */
export interface ErrorResponse {
  error: ErrorDetail;
}
/**
 * `choices` are the valid values of an argument that the request lacks, as for `which_account`.
 */
export interface ErrorDetail {
  code: string;
  message: string;
  /**
   * @default []
   */
  choices?: string[];
}
/**
 * Lists a photo if the user would choose a narrower audience with a probability of at least `least`.
 *
 * Without `least` that is 0.7, and a short list is filled up with the next most probable photos.
 * With `suggest`, each finding gets its `fix`, which takes as long as an audience suggestion.
 * With `partial`, a response that is not `ready` has the findings that need no model of the user's history:
 * broken rules and exclusions, and confidential images.
 */
export interface AuditRequest {
  account: string;
  /**
   * @default 50
   */
  limit?: number;
  /**
   * @default null
   */
  least?: number | null;
  /**
   * @default false
   */
  suggest?: boolean;
  /**
   * @default false
   */
  partial?: boolean;
}
/**
 * `findings` are the most severe of `found` in total, in descending order.
 *
 * `checked` counts the photos with a known audience, and `fine` those that the user approved.
 * `coverage` is a sentence that states which part of the account the counts are based on.
 */
export interface AuditResponse {
  ready: boolean;
  findings: AuditFinding[];
  found: number;
  checked: number;
  fine: number;
  /**
   * @default ""
   */
  coverage?: string;
}
/**
 * `is_unusual`: the user's other photos speak against its audience, apart from rules and exclusions.
 */
export interface AuditFinding {
  photo: PhotoSummary;
  chance: number;
  breaks_rule: boolean;
  reason: string;
  /**
   * @default false
   */
  is_unusual?: boolean;
  /**
   * @default null
   */
  fix?: SuggestedFix | null;
}
/**
 * `title` is empty if the photo has no text other than its tags.
 *
 * `shows` names what its image looks like, in English.
 */
export interface PhotoSummary {
  id: string;
  title: string;
  tags: string[];
  posted_at: string | null;
  url: string | null;
  audience: string;
  reach: "friends" | "me" | "public" | "some" | "unknown";
  /**
   * @default []
   */
  shows?: string[];
  /**
   * @default []
   */
  aliases?: string[];
}
/**
 * A narrower `rule` that the site can express, for the first `operation` that it has a setting for.
 */
export interface SuggestedFix {
  operation: "comment" | "delete" | "download" | "modify" | "share" | "view";
  rule: Rule;
  label: string;
}
/**
 * The subjects of one operation. `deny` overrides `allow`. An empty `allow` means only me.
 */
export interface Rule {
  /**
   * @maxItems 200000
   * @default []
   */
  allow?: string[];
  /**
   * @maxItems 200000
   * @default []
   */
  deny?: string[];
}
/**
 * Sets or clears the user's approval (`fine`) of a photo's audience or of a friend's groups.
 */
export interface DismissFindingRequest {
  account: string;
  /**
   * @default null
   */
  photo?: string | null;
  /**
   * @default null
   */
  friend?: string | null;
  /**
   * @default true
   */
  fine?: boolean;
}
/**
 * No content.
 */
export interface Empty {
  [k: string]: never;
}
export interface BackupRequest {
  passphrase: string;
}
export interface BackupResponse {
  data: string;
}
export interface Transfer {
  transfer: string;
}
export interface ClustersRequest {
  account: string;
}
/**
 * The most sensitive first.
 */
export interface ClustersResponse {
  clusters: Cluster[];
}
export interface Cluster {
  centre: string;
  tags: string[];
  sensitivity: number;
  audience: string;
}
/**
 * A partial update of one account. Omitted fields and records are unknown, not removed.
 *
 * `all_friends` and `all_groups` declare a list complete, so the other stored records are marked `gone`.
 * `known_only` is for pages that mix friends with strangers: only stored friends and photos are updated.
 * `synced_at`: when the last sync that read the whole account ended.
 * `sync_checkpoint`: in an export, the entries of the sync's checkpoint. It is ignored when observed.
 */
export interface Observation {
  account: string;
  /**
   * @default null
   */
  site?: string | null;
  /**
   * @maxItems 200000
   * @default []
   */
  friends?: Friend[];
  /**
   * @maxItems 200000
   * @default []
   */
  groups?: Group[];
  /**
   * @maxItems 200000
   * @default []
   */
  photos?: Photo[];
  /**
   * @default false
   */
  all_friends?: boolean;
  /**
   * @default false
   */
  all_groups?: boolean;
  /**
   * @default false
   */
  known_only?: boolean;
  /**
   * @default null
   */
  expresses?: SiteCapabilities | null;
  /**
   * @default null
   */
  settings?: Settings | null;
  /**
   * @default null
   */
  synced_at?: string | null;
  /**
   * @default null
   */
  sync_checkpoint?: {
    [k: string]: string;
  } | null;
}
/**
 * `no_group`: the user chose to leave them in none. `gone`: no longer a friend.
 *
 * `fine`: the user has approved their groups.
 * `excluded`: the user keeps them out of every audience (true), or has ended an exclusion (false).
 * `follower`: whether they follow the user, on a site whose `friends` subject means followers.
 * `moved_from`: the friend whose account has moved to this one. When it is first observed, their exclusion
 * is copied, and their groups are planned.
 */
export interface Friend {
  id: string;
  /**
   * @maxItems 200000
   * @default []
   */
  aliases?: string[];
  /**
   * @default null
   */
  name?: string | null;
  /**
   * @default null
   */
  attributes?: {
    /**
     * @maxItems 200000
     */
    [k: string]: string[];
  } | null;
  /**
   * @default null
   */
  mutuals?: string[] | null;
  /**
   * @default null
   */
  bio?: string | null;
  /**
   * @default null
   */
  comments?: string[] | null;
  /**
   * @default null
   */
  url?: string | null;
  /**
   * @default null
   */
  no_group?: boolean | null;
  /**
   * @default null
   */
  excluded?: boolean | null;
  /**
   * @default null
   */
  follower?: boolean | null;
  /**
   * @default null
   */
  fine?: boolean | null;
  /**
   * @default null
   */
  gone?: boolean | null;
  /**
   * @default null
   */
  moved_from?: string | null;
}
/**
 * `members` are added and `removed` taken out; with `complete`, `members` is everyone.
 *
 * `automatic`: the site puts every new friend in it. `gone`: deleted on the site.
 * `kept_out`: it holds the people whom the user keeps out, so it is never an audience.
 * `joining` and `leaving` are the user's plans. Each lasts until `members` agrees with it.
 * `fulfilled_at`: by friend, when a `complete` list ended a plan. It resumes if the next list disagrees.
 */
export interface Group {
  id: string;
  /**
   * @maxItems 200000
   * @default []
   */
  aliases?: string[];
  /**
   * @default null
   */
  name?: string | null;
  /**
   * @default null
   */
  members?: string[] | null;
  /**
   * @maxItems 200000
   * @default []
   */
  removed?: string[];
  /**
   * @default false
   */
  complete?: boolean;
  /**
   * @default null
   */
  automatic?: boolean | null;
  /**
   * @default null
   */
  kept_out?: boolean | null;
  /**
   * @default null
   */
  gone?: boolean | null;
  /**
   * @default null
   */
  joining?: string[] | null;
  /**
   * @default null
   */
  leaving?: string[] | null;
  /**
   * @default null
   */
  fulfilled_at?: {
    [k: string]: string;
  } | null;
}
/**
 * `people` are the friends tagged in it; `keywords` and `has_gps` come from the file.
 *
 * `fine`: the user has approved its audience. It is reset when the audience changes.
 * `gone`: deleted on the site.
 * `accepted_findings`: digests of the rule violations and exclusions that `fine` covers.
 * `estimated_posted_at`: an approximate date. It becomes `posted_at` if that is unknown, and is not stored.
 * `future_dated`: `posted_at` was in the future when observed. The daemon sets it.
 * `image`: an image file or a thumbnail of it. It is analysed, and never stored in this record.
 * `embedding`: the image model's result for `image`. The daemon sets it, or `/v1/inspect/image` returned it.
 * `embedding_model`: the model version behind `embedding`, by default the current one. Others are ignored.
 * `image_digest`: identifies the latest `image`, so that it is analysed once. The daemon sets it.
 * `thumbnail`: the WebP file that belongs to `embedding`. Only observations and exports carry it here.
 * `fixes`: the audience changes that whosees made on the site, oldest first. They are kept for undo.
 * `recipients`: the people who can open it, if the site stores the groups in its `view` rule as their
 * members at the time of posting. The daemon sets it.
 */
export interface Photo {
  id: string;
  /**
   * @maxItems 200000
   * @default []
   */
  aliases?: string[];
  /**
   * @default null
   */
  tags?: string[] | null;
  /**
   * @default null
   */
  text?: string | null;
  /**
   * @default null
   */
  alt?: string | null;
  /**
   * @default null
   */
  album?: string | null;
  /**
   * @default null
   */
  file_name?: string | null;
  /**
   * @default null
   */
  keywords?: string[] | null;
  /**
   * @default null
   */
  has_gps?: boolean | null;
  /**
   * @default null
   */
  people?: string[] | null;
  /**
   * @default null
   */
  posted_at?: string | null;
  /**
   * @default null
   */
  estimated_posted_at?: string | null;
  /**
   * @default null
   */
  access?: {
    comment?: Rule;
    delete?: Rule;
    download?: Rule;
    modify?: Rule;
    share?: Rule;
    view?: Rule;
  } | null;
  /**
   * @default null
   */
  url?: string | null;
  /**
   * @default null
   */
  fine?: boolean | null;
  /**
   * @default null
   */
  gone?: boolean | null;
  /**
   * @default null
   */
  accepted_findings?: string[] | null;
  /**
   * @default null
   */
  future_dated?: boolean | null;
  /**
   * @default null
   */
  image?: string | null;
  /**
   * @default null
   */
  embedding?: string | null;
  /**
   * @default null
   */
  embedding_model?: string | null;
  /**
   * @default null
   */
  image_digest?: string | null;
  /**
   * @default null
   */
  thumbnail?: string | null;
  /**
   * @default null
   */
  fixes?: AudienceFix[] | null;
  /**
   * @default null
   */
  recipients?: string[] | null;
}
/**
 * A change of a photo's rule for `operation` on the site, from `before` to `after`, at the time `at`.
 *
 * It is stored before the request is sent. `is_confirmed`: `after` was read back from the site.
 */
export interface AudienceFix {
  operation: "comment" | "delete" | "download" | "modify" | "share" | "view";
  before: Rule;
  after: Rule;
  at: string;
  /**
   * @default false
   */
  is_confirmed?: boolean;
}
/**
 * The rules that a site's audience control supports. The defaults describe an unrestricted site.
 */
export interface SiteCapabilities {
  operations?: ("comment" | "delete" | "download" | "modify" | "share" | "view")[];
  allow?: ("friends" | "group" | "person" | "public")[];
  deny?: ("friends" | "group" | "person" | "public")[];
  /**
   * One rule may name several subjects.
   *
   * @default true
   */
  mixes?: boolean;
  /**
   * @default true
   */
  only_me?: boolean;
  /**
   * New members see earlier photos.
   *
   * @default true
   */
  later_members_see?: boolean;
  /**
   * Anyone may join `friends` without approval. Null keeps the stored value.
   *
   * @default null
   */
  friends_open?: boolean | null;
  /**
   * The site's label for `friends`.
   *
   * @default "Friends"
   */
  friends_name?: string;
  /**
   * The site stores a group as its members.
   */
  expands_groups?: boolean;
}
/**
 * An omitted field keeps its value. An account's value overrides that of `GLOBAL_SETTINGS_ACCOUNT`.
 *
 * `thumbnails` is global only. False erases the stored thumbnails and keeps no new ones.
 * `remove_location`: give a page every image as a copy without metadata, without asking.
 * `links` is global only. Its keys are opaque.
 */
export interface Settings {
  /**
   * @default null
   */
  paused?: boolean | null;
  /**
   * @default null
   */
  forgotten?: Tombstone[] | null;
  /**
   * @default null
   */
  caution?: number | null;
  /**
   * @default null
   */
  default_policy?: {
    comment?: "deny" | "permit";
    delete?: "deny" | "permit";
    download?: "deny" | "permit";
    modify?: "deny" | "permit";
    share?: "deny" | "permit";
    view?: "deny" | "permit";
  } | null;
  /**
   * @default null
   */
  topics?: {
    [k: string]: Topic;
  } | null;
  /**
   * @default null
   */
  relationships?: {
    /**
     * @maxItems 200000
     */
    "Best Friends"?: string[];
    /**
     * @maxItems 200000
     */
    Colleagues?: string[];
    /**
     * @maxItems 200000
     */
    Family?: string[];
    /**
     * @maxItems 200000
     */
    Friends?: string[];
    /**
     * @maxItems 200000
     */
    "Friends of Friends"?: string[];
    /**
     * @maxItems 200000
     */
    "Good Friends"?: string[];
    /**
     * @maxItems 200000
     */
    "Local Community"?: string[];
    /**
     * @maxItems 200000
     */
    Public?: string[];
    /**
     * @maxItems 200000
     */
    Relatives?: string[];
    /**
     * @maxItems 200000
     */
    "School Network"?: string[];
  } | null;
  /**
   * @default null
   */
  cards?: {
    [k: string]: Card;
  } | null;
  /**
   * @default null
   */
  nearest_cards?: number | null;
  /**
   * @default null
   */
  measure?: "jiang-conrath" | "lin" | "pirro-seco" | "resnik" | null;
  /**
   * @default null
   */
  tallies?: {
    audiences?: DecisionCounts;
    groups?: DecisionCounts;
  } | null;
  /**
   * @default null
   */
  thumbnails?: boolean | null;
  /**
   * @default null
   */
  remove_location?: boolean | null;
  /**
   * @default null
   */
  links?: {
    [k: string]: LinkDecision;
  } | null;
}
/**
 * The only data kept of a forgotten friend: the deletion time, and the digests of their identifiers.
 *
 * `excluded_id` is kept only for an excluded friend, because a site needs an id to deny them.
 * `allows_public` says that their exclusion does not apply to public photos.
 * `id_namespaces` are the kinds of permanent id that they had, such as "guid", without the values.
 */
export interface Tombstone {
  at: string;
  /**
   * @maxItems 200000
   */
  digests: [string, ...string[]];
  /**
   * @default null
   */
  excluded_id?: string | null;
  /**
   * @default false
   */
  allows_public?: boolean;
  /**
   * @maxItems 200000
   * @default []
   */
  id_namespaces?: string[];
}
/**
 * `words` are the topic's terms in addition to its name. `rules` are its audience rules by operation.
 */
export interface Topic {
  /**
   * @default null
   */
  sensitivity?: number | null;
  /**
   * @maxItems 200
   * @default []
   */
  words?: string[];
  /**
   * @default {}
   */
  rules?: {
    /**
     * Such as: Friends with school = "Art School"
     */
    comment?: string;
    /**
     * Such as: Friends with school = "Art School"
     */
    delete?: string;
    /**
     * Such as: Friends with school = "Art School"
     */
    download?: string;
    /**
     * Such as: Friends with school = "Art School"
     */
    modify?: string;
    /**
     * Such as: Friends with school = "Art School"
     */
    share?: string;
    /**
     * Such as: Friends with school = "Art School"
     */
    view?: string;
  };
}
/**
 * A shareable privacy profile: sensitivities by topic and tag, without names, ids or photos.
 */
export interface Card {
  whosees_card: 1;
  topics: {
    /**
     * From 1, harmless, to 10.
     */
    [k: string]: number;
  };
  tags: {
    /**
     * From 1, harmless, to 10.
     */
    [k: string]: number;
  };
}
/**
 * Popup outcomes: the user applied the suggestion, applied something else, or dismissed it.
 */
export interface DecisionCounts {
  /**
   * @default 0
   */
  taken?: number;
  /**
   * @default 0
   */
  changed?: number;
  /**
   * @default 0
   */
  dismissed?: number;
}
/**
 * The user's word on whether two friends, of two accounts, are the same person.
 */
export interface LinkDecision {
  /**
   * @maxItems 2
   */
  people: [PersonReference, PersonReference, ...PersonReference[]];
  is_same: boolean;
}
export interface PersonReference {
  account: string;
  friend: string;
}
/**
 * The number of records of each kind; in a response to an update, of those that changed.
 */
export interface RecordCounts {
  /**
   * @default 0
   */
  friends?: number;
  /**
   * @default 0
   */
  groups?: number;
  /**
   * @default 0
   */
  photos?: number;
}
/**
 * The `outcome` of one popup. `moment` is the kind of suggestion that it showed.
 */
export interface DecisionRequest {
  account: string;
  moment: "audiences" | "groups";
  outcome: "changed" | "dismissed" | "taken";
}
/**
 * `thorough` reads the whole store. `version` is the client's whosees version.
 */
export interface DiagnoseRequest {
  /**
   * @default false
   */
  thorough?: boolean;
  /**
   * @default null
   */
  version?: string | null;
}
export interface DiagnoseResponse {
  findings: Finding[];
}
/**
 * One check's result. `code` is "ok" or an error code, for which `message` gives the cause and fix.
 */
export interface Finding {
  check: string;
  level: "error" | "ok" | "warning";
  code: string;
  message: string;
}
/**
 * Predicts the audience of each of the latest `photos` photos from the earlier ones only.
 */
export interface EvaluateAudiencesRequest {
  account: string;
  /**
   * @default 100
   */
  photos?: number;
}
export interface EvaluateAudiencesResponse {
  photos: number;
  scores: AudienceScore[];
  /**
   * @default null
   */
  note?: string | null;
}
/**
 * Percentages of the photos. `hit_rate`: the first-ranked subject was allowed (Xu and Sun, equation 17).
 *
 * `over_shared`: the suggestion may admit someone whom the user did not. `under_shared`: it is only
 * narrower.
 */
export interface AudienceScore {
  method: string;
  exact: number;
  over_shared: number;
  under_shared: number;
  hit_rate: number;
}
export interface EvaluateGroupsRequest {
  account: string;
}
/**
 * `friends` counts the evaluated friends. If too few are sorted, it is 0 and `rows` is empty.
 */
export interface EvaluateGroupsResponse {
  friends: number;
  rows: GroupMethodScores[];
}
/**
 * Fractions from 0 to 1. `first` and `top_three` are the top-1 and top-3 accuracy.
 *
 * `hit_rate` and `accuracy` are Xu and Sun's equations 17 and 19. `f1` compares the true groups with
 * the recommended ones, or with the first if none is recommended and every friend has a group.
 */
export interface GroupMethodScores {
  method: "auto" | "entropy" | "mutual-information" | "odds" | "probability";
  first: number;
  top_three: number;
  f1: number;
  hit_rate: number;
  accuracy: number;
  balanced_accuracy: number;
}
export interface ListExclusions {
  account: string;
}
/**
 * Either `account` or `excluded_in` of each of `offers` is the requested account.
 */
export interface ExcludedPeople {
  excluded: ExcludedPerson[];
  offers: ExclusionOffer[];
}
/**
 * `reason` is the display text of `cause`. `name` is null if the person is forgotten or known only by id.
 *
 * `allows_public`: the user publishes photos regardless, so public may still be suggested.
 */
export interface ExcludedPerson {
  id: string;
  name: string | null;
  cause: "denied" | "forgotten" | "kept_out_group" | "user";
  reason: string;
  allows_public: boolean;
}
/**
 * The friend `id` of `account` is not excluded, but is linked to someone who is in `excluded_in`.
 */
export interface ExclusionOffer {
  account: string;
  id: string;
  name: string;
  excluded_in: string;
}
/**
 * `friend` is an id or alias. With a null `excluded`, exclusion is inferred from groups and photos.
 */
export interface ChangeExclusion {
  account: string;
  friend: string;
  excluded: boolean | null;
}
/**
 * A client that streams a large export can set `thumbnails` to false, and use `/v1/thumbnails`.
 */
export interface ExportRequest {
  /**
   * @default true
   */
  thumbnails?: boolean;
}
export interface ExportResponse {
  observations: Observation[];
}
export interface ListFixesRequest {
  account: string;
  /**
   * @default 50
   */
  limit?: number;
}
/**
 * `fixes` are the newest of the `total` that can be undone.
 */
export interface ListFixesResponse {
  fixes: FixedPhoto[];
  total: number;
}
/**
 * `before` names the audience that undo restores. Unless `is_confirmed`, it may be unchanged.
 */
export interface FixedPhoto {
  photo: PhotoSummary;
  before: string;
  at: string;
  is_confirmed: boolean;
}
export interface ExposedPhotosRequest {
  account: string;
  friend: string;
}
/**
 * The ids of the `photos` that the friend can or may open, newest first.
 *
 * `public_count` of them are public, and the audience of `unknown_count` is not known.
 */
export interface ExposedPhotosResponse {
  photos: string[];
  public_count: number;
  unknown_count: number;
}
/**
 * `photos` were just read from the site. Only the rules and deletions of stored photos are kept.
 *
 * `is_pending`: the site did not answer the prepared request, and may still process it.
 */
export interface FixStepRequest {
  account: string;
  task: NarrowTask | ExcludeTask | UndoTask;
  /**
   * @maxItems 200000
   */
  photos: Photo[];
  /**
   * @default false
   */
  is_pending?: boolean;
}
/**
 * Sets `rule`, which the user has seen, unless it admits someone whom the site does not.
 */
export interface NarrowTask {
  type: "narrow";
  photo: string;
  rule: Rule;
}
/**
 * Removes `friend` from the viewers.
 */
export interface ExcludeTask {
  type: "exclude";
  photo: string;
  friend: string;
}
/**
 * Reverts the last fix, unless the rule has changed since.
 */
export interface UndoTask {
  type: "undo";
  photo: string;
}
/**
 * Either the `access` to send to the site, or the `outcome` of a task that needs no request.
 */
export interface PreparedFix {
  /**
   * @default null
   */
  access?: {
    comment?: Rule;
    delete?: Rule;
    download?: Rule;
    modify?: Rule;
    share?: Rule;
    view?: Rule;
  } | null;
  /**
   * @default null
   */
  outcome?: "already" | "changed" | "different" | "done" | "gone" | "refused" | "unknown" | "unsupported" | null;
}
export interface RecordedFix {
  outcome: "already" | "changed" | "different" | "done" | "gone" | "refused" | "unknown" | "unsupported";
}
/**
 * Either `everything`, or an `account` with at most one of `friend`, `group` and `photo`.
 */
export interface ForgetRequest {
  /**
   * @default false
   */
  everything?: boolean;
  /**
   * @default null
   */
  account?: string | null;
  /**
   * @default null
   */
  friend?: string | null;
  /**
   * @default null
   */
  photo?: string | null;
  /**
   * @default null
   */
  group?: string | null;
}
export interface ForgottenFriendsResponse {
  forgotten: ForgottenFriend[];
}
/**
 * `friend` is the digest of one id. If `excluded`, the id itself is stored too, for deny lists.
 */
export interface ForgottenFriend {
  account: string;
  friend: string;
  at: string;
  /**
   * @default false
   */
  excluded?: boolean;
}
/**
 * `friend` is the digest from the list, or any id that they had.
 */
export interface AllowAgainRequest {
  account: string;
  friend: string;
}
export interface GraphRequest {
  account: string;
}
/**
 * The node lists are parallel; `x` and `y` are in [-1, 1]. `links` are flattened pairs of node indices.
 *
 * `groups` has each friend's smallest group, including plans. A large account returns a subset of its
 * `friends`.
 */
export interface GraphResponse {
  ready: boolean;
  friends: number;
  ids: string[];
  names: string[];
  groups: (string | null)[];
  x: number[];
  y: number[];
  links: number[];
}
/**
 * `reasons` includes explanations, which dominate the run time of a long list.
 *
 * If `wait` is false, the request does not block. Until `ready`, each response covers a growing subset of
 * the unsorted friends.
 */
export interface BacklogRequest {
  account: string;
  /**
   * @default 50
   */
  limit?: number;
  /**
   * @default true
   */
  reasons?: boolean;
  /**
   * @default true
   */
  wait?: boolean;
}
/**
 * The friends who are in no group and not marked `no_group`; `unsorted` is their count.
 *
 * `ask`: those who need the user's decision, least confident first. `confident`: the others, most confident
 * first; `confident_count` is their total.
 */
export interface BacklogResponse {
  unsorted: number;
  confident_count: number;
  ask: UnsortedFriend[];
  confident: UnsortedFriend[];
  notes: string[];
  /**
   * @default true
   */
  ready?: boolean;
}
/**
 * `groups` are the three most probable groups, and any others that are recommended.
 */
export interface UnsortedFriend {
  id: string;
  aliases: string[];
  name: string;
  groups: RankedGroup[];
  no_group_probability: number;
}
export interface RankedGroup {
  id: string;
  aliases: string[];
  name: string;
  probability: number;
  recommended: boolean;
  reasons: string[];
}
/**
 * If `wait` is false, the request does not block, and the response is empty until `ready`.
 */
export interface PollableListRequest {
  account: string;
  /**
   * @default 50
   */
  limit?: number;
  /**
   * @default true
   */
  wait?: boolean;
}
/**
 * Proposed groups from clustering the unsorted friends, largest first. Nothing is stored.
 */
export interface DraftsResponse {
  drafts: Draft[];
  notes: string[];
  /**
   * @default true
   */
  ready?: boolean;
}
export interface Draft {
  name: string;
  members: FriendReference[];
  reasons: string[];
}
export interface FriendReference {
  id: string;
  aliases: string[];
  name: string;
}
/**
 * With `partial`, a response that is not `ready` has the findings among the friends checked so far.
 */
export interface MisfiledRequest {
  account: string;
  /**
   * @default 50
   */
  limit?: number;
  /**
   * @default true
   */
  wait?: boolean;
  /**
   * @default false
   */
  partial?: boolean;
}
/**
 * `friends` are sorted by descending confidence. `checked` of the `total` in groups were examined.
 */
export interface MisfiledResponse {
  friends: MisfiledFriend[];
  /**
   * @default true
   */
  ready?: boolean;
  /**
   * @default 0
   */
  checked?: number;
  /**
   * @default 0
   */
  total?: number;
}
/**
 * `current` are the friend's groups and `better` is another, all with out-of-fold probabilities.
 */
export interface MisfiledFriend {
  id: string;
  aliases: string[];
  name: string;
  current: RankedGroup[];
  better: RankedGroup;
}
/**
 * `photos` carry an `image`, or the results of `/v1/inspect/image`. Asking stores nothing.
 *
 * The advice is for `account` if that is set, or else for the account of the site at `host`.
 * With neither, it is for no site.
 */
export interface CheckPhotosRequest {
  /**
   * @maxItems 1000
   */
  photos: [Photo, ...Photo[]];
  /**
   * @default null
   */
  host?: string | null;
  /**
   * @default null
   */
  account?: string | null;
}
/**
 * `verdicts` are in the order of the request's photos. `suggestion` is for all of them together,
 * and omits the warnings and reasons that `verdicts` state.
 *
 * `knows_audiences`: an import, an adapter or the user has said which audiences the site has.
 * `usual_audiences`: whom the user would show the photos to on their other accounts, as sentences.
 * `always_remove_location`: the setting `remove_location`.
 */
export interface CheckPhotosResponse {
  account: string;
  verdicts: PhotoCheckResult[];
  suggestion: SuggestAudienceResponse;
  knows_audiences: boolean;
  usual_audiences: string[];
  always_remove_location: boolean;
}
/**
 * A photo is to be held if it has any `causes`. `reasons` has a sentence for each.
 */
export interface PhotoCheckResult {
  causes: ("content" | "location" | "rule" | "words")[];
  reasons: string[];
}
/**
 * `choices` start with the suggestion itself. `access` and `choices` hold only what the site can express,
 * and are empty of operations when it can express nothing narrow enough.
 *
 * `wider_than_suggested`: the request's `current` admits someone whom the suggestion does not.
 * `deciding_index`: the most sensitive photo, as an index into `[photo, *other_photos]`.
 * `similar_photos`: the ids of the stored photos that `reasons` say it resembles.
 */
export interface SuggestAudienceResponse {
  access: {
    comment?: Rule;
    delete?: Rule;
    download?: Rule;
    modify?: Rule;
    share?: Rule;
    view?: Rule;
  };
  subjects: RankedSubject[];
  sensitivity: number;
  reasons: string[];
  warnings: string[];
  choices: AudienceChoice[];
  wider_than_suggested: boolean;
  unsure: boolean;
  /**
   * @default 0
   */
  deciding_index?: number;
  /**
   * @default []
   */
  similar_photos?: string[];
}
export interface RankedSubject {
  subject: string;
  probability: number;
}
/**
 * `wider_than_current`: `access` admits someone whom the request's `current` does not.
 */
export interface AudienceChoice {
  label: string;
  access: {
    comment?: Rule;
    delete?: Rule;
    download?: Rule;
    modify?: Rule;
    share?: Rule;
    view?: Rule;
  };
  /**
   * @default false
   */
  wider_than_current?: boolean;
}
/**
 * Stores that the user shared `photos` on `account`, as `/v1/guard/check` returned it.
 *
 * Give either `view`, from one of the suggestion's choices, or `audience_name`, the user's own name for one
 * of the site's audiences. A new name becomes a group of the account. A photo with an `embedding` is
 * stored under a digest of that and its `file_name`, so a repeated upload updates one record.
 */
export interface RecordChoiceRequest {
  account: string;
  /**
   * @maxItems 1000
   */
  photos: [Photo, ...Photo[]];
  /**
   * @default null
   */
  view?: Rule | null;
  /**
   * @default null
   */
  audience_name?: string | null;
}
export interface HelloRequest {
  nonce: string;
}
/**
 * Hex HMAC-SHA256, under the token, of the nonce, a space and the daemon's own URL.
 */
export interface HelloResponse {
  proof: string;
}
/**
 * `photos` are ids of the photos of `account`.
 */
export interface ThumbnailsRequest {
  account: string;
  /**
   * @maxItems 200
   */
  photos: string[];
}
/**
 * The requested ids whose photo has neither an embedding nor a pending image, or is not stored.
 *
 * It is empty while collection is paused, or while no further image can be queued.
 */
export interface MissingImagesResponse {
  photos: string[];
}
export interface RemoveMetadataRequest {
  image: string;
}
/**
 * `image` has the request's format, pixels, orientation and color profile, and no other metadata.
 */
export interface RemoveMetadataResponse {
  image: string;
}
/**
 * Part of an export. It only fills unknown fields, unless it is `newer` than the stored records.
 *
 * `claims`: also move the site's unclaimed export, which has no account id, into this account.
 * `may_lag`: suggestions need not reflect it until `/v1/import/end`, or until batches stop arriving.
 * `import_id`: the same for all batches of one import, which `/v1/import/undo` can then take back.
 */
export interface ImportBatchRequest {
  observation: Observation;
  /**
   * @default false
   */
  newer?: boolean;
  /**
   * @default false
   */
  claims?: boolean;
  /**
   * @default false
   */
  may_lag?: boolean;
  /**
   * @default null
   */
  import_id?: string | null;
}
/**
 * `kept` counts the conflicting records, for which the stored values were retained.
 */
export interface ImportBatchResponse {
  changed: RecordCounts;
  kept: number;
}
/**
 * `friends` are those of an export that does not name its owner.
 */
export interface CompareFriendsRequest {
  account: string;
  /**
   * @maxItems 200000
   */
  friends: Friend[];
}
/**
 * `is_other_account`: both have several friends, and none in common.
 */
export interface CompareFriendsResponse {
  is_other_account: boolean;
}
export interface PastImports {
  imports: PastImport[];
}
/**
 * `added` counts the records that it created.
 */
export interface PastImport {
  id: string;
  at: string;
  accounts: string[];
  sites: string[];
  added: RecordCounts;
}
/**
 * The files that are selected in a browser. The daemon requests the byte ranges that it needs.
 *
 * `preview`: stop after reading, until a step has `is_confirmed`.
 */
export interface StartImportRequest {
  /**
   * @maxItems 200000
   */
  files: OfferedFile[];
  /**
   * @default null
   */
  account?: string | null;
  /**
   * @default false
   */
  newer?: boolean;
  /**
   * @default false
   */
  preview?: boolean;
}
/**
 * For a file in a directory, `name` is its `/`-separated path, starting with that directory.
 */
export interface OfferedFile {
  name: string;
  size: number;
}
/**
 * Call `step` until there is a `report`. `done` runs from 0 to 1 in each stage.
 */
export interface ImportProgress {
  job: string;
  stage: "images" | "preview" | "reading" | "storing";
  done: number;
  need: ByteRange | null;
  report: ImportReport | null;
  /**
   * @default null
   */
  preview?: ImportReport | null;
}
/**
 * Bytes [`start`, `end`) of the file at index `file` in `StartImportRequest.files`.
 */
export interface ByteRange {
  file: number;
  start: number;
  end: number;
}
/**
 * `skipped` and `not_understood` are counts by reason. The reasons and `notes` are display text.
 *
 * `image_count`: the image files that were passed on for analysis.
 * `import_id`: identifies the import to `/v1/import/undo`. It is null in a preview, which stores nothing.
 * `reason_labels`: in an `ImportProgress`, each reason as a value, since an object's key cannot have a code.
 */
export interface ImportReport {
  accounts: ImportedAccount[];
  skipped: {
    [k: string]: number;
  };
  not_understood: {
    [k: string]: number;
  };
  notes: string[];
  /**
   * @default 0
   */
  image_count?: number;
  /**
   * @default null
   */
  import_id?: string | null;
  /**
   * @default {}
   */
  reason_labels?: {
    [k: string]: string;
  };
}
export interface ImportedAccount {
  account: string;
  site: string | null;
  read: RecordCounts;
  changed: RecordCounts;
  kept: number;
  groups: ImportedGroup[];
}
export interface ImportedGroup {
  name: string;
  members: number;
}
/**
 * `data` is the byte range in the previous response's `need`. `is_confirmed` answers its `preview`.
 */
export interface ImportStepRequest {
  job: string;
  /**
   * @default null
   */
  data?: string | null;
  /**
   * @default null
   */
  is_confirmed?: boolean | null;
}
export interface UndoImportRequest {
  id: string;
}
/**
 * `image` is a whole file. It is never stored. With `analyze`, the image model reads it too.
 */
export interface InspectImageRequest {
  image: string;
  /**
   * @default false
   */
  analyze?: boolean;
}
/**
 * `keywords`, `caption` and `has_gps` are the file's metadata.
 *
 * With `analyze`, either `embedding` and `thumbnail` (WebP) are set, or `analysis_error` says why not.
 * `analysis_error_code` is its error code, such as `damaged_image` or `no_model`.
 */
export interface ImageMetadata {
  keywords: string[];
  has_gps: boolean;
  /**
   * @default null
   */
  caption?: string | null;
  /**
   * @default null
   */
  embedding?: string | null;
  /**
   * @default null
   */
  thumbnail?: string | null;
  /**
   * @default null
   */
  analysis_error?: string | null;
  /**
   * @default null
   */
  analysis_error_code?: string | null;
}
/**
 * With `friend`, only their links. `query` keeps those in which either name contains it.
 */
export interface ListLinksRequest {
  account: string;
  /**
   * @default null
   */
  friend?: string | null;
  /**
   * @default ""
   */
  query?: string;
  /**
   * @default null
   */
  state?: "automatic" | "broken" | "confirmed" | "possible" | null;
  /**
   * @default 0
   */
  offset?: number;
  /**
   * @default 50
   */
  limit?: number;
}
/**
 * `counts` are by state, before `state`, `offset` and `limit` apply.
 */
export interface ListLinksResponse {
  links: PersonLink[];
  counts: {
    automatic?: number;
    broken?: number;
    confirmed?: number;
    possible?: number;
  };
  groups: GroupCorrespondence[];
}
/**
 * Only the states "automatic" and "confirmed" are in effect, and have `evidence`.
 *
 * "possible": the two have the same name, but it is too common or several people have it.
 */
export interface PersonLink {
  friend: LinkedPerson;
  other: LinkedPerson;
  state: "automatic" | "broken" | "confirmed" | "possible";
  evidence: "address" | "moved" | "name" | "profile" | "user" | null;
}
/**
 * `groups` are the names of their groups in `account`.
 */
export interface LinkedPerson {
  account: string;
  id: string;
  name: string;
  groups: string[];
}
/**
 * Members of `other_group` in `other_account` are suggested for `group`. Both are names.
 */
export interface GroupCorrespondence {
  group: string;
  other_account: string;
  other_group: string;
}
/**
 * `is_same` confirms (true) or breaks (false) the link. Null lets the evidence decide again.
 */
export interface ChangeLinkRequest {
  account: string;
  friend: string;
  other_account: string;
  other_friend: string;
  is_same: boolean | null;
}
export interface LinkedRecordsRequest {
  account: string;
  friend: string;
}
/**
 * The other records that forgetting the friend erases too.
 */
export interface LinkedRecordsResponse {
  people: LinkedPerson[];
}
/**
 * Without an `account`, the response covers every account.
 */
export interface OverviewRequest {
  /**
   * @default null
   */
  account?: string | null;
}
/**
 * `paused` holds for every account.
 */
export interface OverviewResponse {
  accounts: AccountOverview[];
  paused: boolean;
}
/**
 * `groups` are those that friends can be sorted into. `plans` counts the pending ones.
 */
export interface AccountOverview {
  account: string;
  site: string | null;
  friends: number;
  unsorted: number;
  groups: GroupSize[];
  photos: {
    friends?: number;
    me?: number;
    public?: number;
    some?: number;
    unknown?: number;
  };
  plans: number;
  tallies: {
    audiences?: DecisionCounts;
    groups?: DecisionCounts;
  };
  paused: boolean;
}
/**
 * `size` counts planned members too.
 */
export interface GroupSize {
  id: string;
  name: string;
  size: number;
  draft: boolean;
}
/**
 * `proof` is as in `HelloResponse`, for the nonce "claim" and keyed by the pairing code's secret.
 */
export interface ClaimRequest {
  proof: string;
}
/**
 * `proof` is that of the nonce "granted TOKEN", under the code's secret.
 */
export interface ClaimResponse {
  pairing: Pairing;
  proof: string;
}
/**
 * The daemon's port, then a secret in groups of four.
 */
export interface PairingCode {
  code: string;
  seconds: number;
}
export interface PhotoSummariesRequest {
  account: string;
  /**
   * @maxItems 200000
   */
  photos: string[];
}
/**
 * In the requested order, without the photos that are not stored.
 */
export interface PhotoSummariesResponse {
  photos: PhotoSummary[];
}
export interface PlansRequest {
  account: string;
}
export interface PlansResponse {
  count: number;
  groups: PlannedGroup[];
}
/**
 * `draft`: the site does not have the group yet.
 */
export interface PlannedGroup {
  id: string;
  aliases: string[];
  name: string;
  draft: boolean;
  join: FriendReference[];
  leave: FriendReference[];
}
export interface ChangePlansRequest {
  account: string;
  /**
   * @maxItems 200000
   */
  placements: GroupAssignment[];
}
/**
 * Replaces all plans for `friend`, so an assignment with no other field cancels them.
 *
 * `join` and `leave` are group ids. `create` are names of groups to join, created if none has that name.
 */
export interface GroupAssignment {
  friend: string;
  /**
   * @maxItems 200000
   * @default []
   */
  join?: string[];
  /**
   * @maxItems 200000
   * @default []
   */
  create?: string[];
  /**
   * @maxItems 200000
   * @default []
   */
  leave?: string[];
  /**
   * @default false
   */
  no_group?: boolean;
}
/**
 * Each friend who is to join or leave a group counts once for that group.
 */
export interface PendingPlanCount {
  count: number;
}
/**
 * Ends every plan, or only those of a `group` or `friend`. `done`: the user made the change by hand.
 */
export interface EndPlansRequest {
  account: string;
  outcome: "cancelled" | "done";
  /**
   * @default null
   */
  group?: string | null;
  /**
   * @default null
   */
  friend?: string | null;
}
/**
 * Plans as CSV. `importable`: the site can import it. `left_out` counts the omitted plans.
 */
export interface PlansFile {
  name: string;
  text: string;
  importable: boolean;
  left_out: number;
}
/**
 * The site's state after one step of applying plans. Only ids, names and memberships are stored.
 */
export interface PlanStepResult {
  account: string;
  /**
   * @maxItems 200000
   * @default []
   */
  friends?: Friend[];
  /**
   * @maxItems 200000
   * @default []
   */
  groups?: Group[];
}
/**
 * With an `account`, the response also maps the relationships to its groups.
 */
export interface ProfileRequest {
  /**
   * @default null
   */
  account?: string | null;
}
export interface ProfileResponse {
  topics: ProfileTopic[];
  relationships: ProfileRelationship[];
  cards: ProfileCard[];
  caution: number;
  default_policy: {
    comment?: "deny" | "permit";
    delete?: "deny" | "permit";
    download?: "deny" | "permit";
    modify?: "deny" | "permit";
    share?: "deny" | "permit";
    view?: "deny" | "permit";
  };
  nearest_cards: number;
  measure: "jiang-conrath" | "lin" | "pirro-seco" | "resnik";
  has_model: boolean;
  /**
   * @default true
   */
  thumbnails?: boolean;
  /**
   * @default false
   */
  remove_location?: boolean;
}
/**
 * `rated`: the user set the sensitivity. `built_in`: one of APPGen's 20.
 */
export interface ProfileTopic {
  name: string;
  sensitivity: number;
  rated: boolean;
  built_in: boolean;
  words: string[];
  rules: {
    comment?: string;
    delete?: string;
    download?: string;
    modify?: string;
    share?: string;
    view?: string;
  };
}
/**
 * `chosen`: the user selected the groups; otherwise they were matched by name.
 */
export interface ProfileRelationship {
  name:
    | "Best Friends"
    | "Colleagues"
    | "Family"
    | "Friends"
    | "Friends of Friends"
    | "Good Friends"
    | "Local Community"
    | "Public"
    | "Relatives"
    | "School Network";
  subjects: string[];
  label: string;
  chosen: boolean;
}
/**
 * `similarity` is the cosine between its topic sensitivities and the user's.
 */
export interface ProfileCard {
  name: string;
  tags: number;
  similarity: number;
}
/**
 * Each tag's sensitivity comes from its photos, in the one `account` or in all.
 */
export interface CardRequest {
  /**
   * @maxItems 2000
   * @default []
   */
  tags?: string[];
  /**
   * @default null
   */
  account?: string | null;
}
/**
 * Each entry replaces the one of its name, and null deletes it. Omitted entries are unchanged.
 *
 * `relationships` give groups by id or name, and need an `account`. All else applies to every site.
 * `topic_changes` edit single fields of a topic; an entry of `topics` with the same name takes precedence.
 * `thumbnails`: whether to store thumbnails. False also erases the stored ones.
 */
export interface ChangeProfileRequest {
  /**
   * @default null
   */
  account?: string | null;
  /**
   * @default {}
   */
  topics?: {
    [k: string]: Topic | null;
  };
  /**
   * @default {}
   */
  cards?: {
    [k: string]: Card | null;
  };
  /**
   * @default {}
   */
  relationships?: {
    "Best Friends"?: string[] | null;
    Colleagues?: string[] | null;
    Family?: string[] | null;
    Friends?: string[] | null;
    "Friends of Friends"?: string[] | null;
    "Good Friends"?: string[] | null;
    "Local Community"?: string[] | null;
    Public?: string[] | null;
    Relatives?: string[] | null;
    "School Network"?: string[] | null;
  };
  /**
   * @default {}
   */
  default_policy?: {
    comment?: "deny" | "permit" | null;
    delete?: "deny" | "permit" | null;
    download?: "deny" | "permit" | null;
    modify?: "deny" | "permit" | null;
    share?: "deny" | "permit" | null;
    view?: "deny" | "permit" | null;
  };
  /**
   * @default null
   */
  caution?: number | null;
  /**
   * @default null
   */
  nearest_cards?: number | null;
  /**
   * @default null
   */
  measure?: "jiang-conrath" | "lin" | "pirro-seco" | "resnik" | null;
  /**
   * @default {}
   */
  topic_changes?: {
    [k: string]: TopicChange;
  };
  /**
   * @default null
   */
  thumbnails?: boolean | null;
  /**
   * @default null
   */
  remove_location?: boolean | null;
}
/**
 * Changes the given fields of a topic, and adds the topic if it is missing. A null rule is removed.
 *
 * With `create`, the change is rejected if the topic exists.
 */
export interface TopicChange {
  /**
   * @default false
   */
  create?: boolean;
  /**
   * @default null
   */
  sensitivity?: number | null;
  /**
   * @maxItems 200000
   * @default []
   */
  add_words?: string[];
  /**
   * @maxItems 200000
   * @default []
   */
  remove_words?: string[];
  /**
   * @default {}
   */
  rules?: {
    comment?: string | null;
    delete?: string | null;
    download?: string | null;
    modify?: string | null;
    share?: string | null;
    view?: string | null;
  };
}
export interface MatchRuleRequest {
  account: string;
  /**
   * Such as: Friends with school = "Art School"
   */
  expression: string;
}
/**
 * `unknown` are the names in the expression that match no group, nor exactly one friend, of this account.
 *
 * `unknown_fields` are the fields in its condition that no friend has.
 */
export interface MatchRuleResponse {
  rule: Rule;
  label: string;
  public: boolean;
  friends: Person[];
  unknown: string[];
  unknown_fields: string[];
}
export interface Person {
  id: string;
  name: string;
}
/**
 * For each topic, the tags and caption words of the user's photos that it covers, most used first.
 */
export interface TopicTags {
  topics: {
    [k: string]: string[];
  };
}
export interface RuleVocabularyRequest {
  account: string;
}
/**
 * The group names and the profile fields that a rule can use in one account.
 */
export interface RuleVocabulary {
  groups: string[];
  fields: ProfileField[];
}
/**
 * `friend_count` friends have the field. `values` are its most frequent ones.
 */
export interface ProfileField {
  name: string;
  friend_count: number;
  values: FieldValue[];
}
export interface FieldValue {
  value: string;
  friend_count: number;
}
/**
 * The file is either `data` or an uploaded `transfer`. A store copy needs no `passphrase`.
 *
 * Without `replace`, a non-empty store is not modified.
 */
export interface RestoreRequest {
  /**
   * @default ""
   */
  passphrase?: string;
  /**
   * @default null
   */
  data?: string | null;
  /**
   * @default false
   */
  replace?: boolean;
  /**
   * @default null
   */
  transfer?: string | null;
}
/**
 * Finds the records that contain every word of `text`, ignoring case and accents, or the record `id`.
 *
 * A word also matches the name of a friend's group, and of a group or person that a photo allows or tags.
 * With `mark`, only the records that have it are listed; with `reach`, only the photos that have it.
 */
export interface SearchRequest {
  account: string;
  kind: "friends" | "groups" | "photos";
  /**
   * @default ""
   */
  text?: string;
  /**
   * @default null
   */
  id?: string | null;
  /**
   * @default 50
   */
  limit?: number;
  /**
   * @default null
   */
  mark?: "automatic" | "draft" | "fine" | "gone" | "has_gps" | "kept_out" | "no_group" | null;
  /**
   * @default null
   */
  reach?: "friends" | "me" | "public" | "some" | "unknown" | null;
}
/**
 * Friends and groups by name, photos newest first.
 */
export interface SearchResponse {
  ready: boolean;
  entries: Entry[];
  total: number;
}
/**
 * One record, formatted for display.
 */
export interface Entry {
  id: string;
  title: string;
  url: string | null;
  facts: {
    album?: string[];
    aliases?: string[];
    alt?: string[];
    audience?: string[];
    bio?: string[];
    comments?: string[];
    file_name?: string[];
    groups?: string[];
    members?: string[];
    mutuals?: string[];
    people?: string[];
    planned?: string[];
    posted_at?: string[];
    shows?: string[];
    tags?: string[];
    text?: string[];
  };
  /**
   * A friend's profile.
   */
  attributes: {
    [k: string]: string[];
  };
  marks: ("automatic" | "draft" | "fine" | "gone" | "has_gps" | "kept_out" | "no_group")[];
  /**
   * @default null
   */
  posted_at?: string | null;
}
export interface StatusResponse {
  version: string;
  store: string;
  key_in: "file" | "keyring";
  accounts: AccountSummary[];
  has_model: boolean;
  /**
   * @default false
   */
  has_image_model?: boolean;
  /**
   * @default 0
   */
  pending_image_count?: number;
  /**
   * @default true
   */
  supports_image_model?: boolean;
}
export interface AccountSummary {
  account: string;
  site: string | null;
  friends: number;
  groups: number;
  photos: number;
}
/**
 * `current` is the audience that the site's control shows now.
 *
 * `other_photos` are uploaded together with `photo`, and get the same audience.
 */
export interface SuggestAudienceRequest {
  account: string;
  photo: Photo;
  /**
   * @default "auto"
   */
  method?:
    | "auto"
    | "clusters"
    | "collaborative"
    | "entropy"
    | "mutual-information"
    | "odds"
    | "probability"
    | "social"
    | "topics";
  /**
   * @default null
   */
  current?: Rule | null;
  /**
   * @maxItems 1000
   * @default []
   */
  other_photos?: Photo[];
}
export interface SuggestGroupsRequest {
  account: string;
  friend: Friend;
  /**
   * @default "auto"
   */
  method?: "auto" | "entropy" | "mutual-information" | "odds" | "probability";
}
/**
 * Every group, most probable first. `notes` apply to the whole response.
 *
 * `no_group_probability` is the probability that the friend belongs in no group.
 */
export interface SuggestGroupsResponse {
  groups: RankedGroup[];
  notes: string[];
  no_group_probability: number;
}
/**
 * Ranks the photos that are shared with individual people by how well they suit `friend`.
 */
export interface SuggestPhotosRequest {
  account: string;
  friend: Friend;
  /**
   * @default "view"
   */
  operation?: "comment" | "delete" | "download" | "modify" | "share" | "view";
  /**
   * @default 20
   */
  limit?: number;
}
export interface SuggestPhotosResponse {
  photos: RankedPhoto[];
  reasons: string[];
}
export interface RankedPhoto {
  id: string;
  probability: number;
  recommended: boolean;
}
export interface SyncRequest {
  account: string;
}
/**
 * `entries`: JSON texts by key, oldest first. Only the extension interprets them.
 */
export interface SyncCheckpointResponse {
  entries: {
    [k: string]: string;
  };
}
/**
 * The ids or aliases of all the records that a site listed. An omitted kind is not compared.
 *
 * `members` are by group.
 */
export interface CompareListingRequest {
  account: string;
  /**
   * @default null
   */
  friends?: string[] | null;
  /**
   * @default null
   */
  groups?: string[] | null;
  /**
   * @default null
   */
  photos?: string[] | null;
  /**
   * @default {}
   */
  members?: {
    /**
     * @maxItems 200000
     */
    [k: string]: string[];
  };
}
/**
 * `records` are by kind: "friends", "groups" or "photos". `members` are by stored group id.
 */
export interface CompareListingResponse {
  records: {
    [k: string]: ListingDifference;
  };
  members: {
    [k: string]: ListingDifference;
  };
}
/**
 * The stored ids that are not marked `gone`, split by whether the site listed them.
 */
export interface ListingDifference {
  listed: string[];
  unlisted: string[];
}
/**
 * Stores `observations`, as from a page, and then the checkpoint's `entries`. None deletes an entry.
 *
 * Forgetting anything deletes the checkpoint. A request then fails unless `starts_run` is set.
 * `completes_account`: the sync has read the whole account.
 */
export interface RecordSyncRequest {
  account: string;
  /**
   * @maxItems 200000
   * @default []
   */
  observations?: Observation[];
  /**
   * @default {}
   */
  entries?: {
    [k: string]: string | null;
  };
  /**
   * @default false
   */
  starts_run?: boolean;
  /**
   * @default false
   */
  completes_account?: boolean;
}
/**
 * `forgotten_ids`: the forgotten friends among the observations' friends and members.
 */
export interface RecordSyncResponse {
  forgotten_ids: string[];
}
/**
 * `synced_at`: when the last sync that read the whole account ended, if any did.
 */
export interface SyncStatusResponse {
  synced_at: string | null;
}
/**
 * WebP files by photo id. A photo without a stored thumbnail has no entry.
 */
export interface ThumbnailsResponse {
  thumbnails: {
    [k: string]: string;
  };
}
export interface ReadChunk {
  transfer: string;
  offset: number;
}
/**
 * `data` is empty at the end of the file.
 */
export interface Chunk {
  data: string;
}
/**
 * `offset` is the number of bytes written so far. `journal`: `data` is from a store copy's -wal file.
 */
export interface WriteChunk {
  transfer: string;
  offset: number;
  data: string;
  /**
   * @default false
   */
  journal?: boolean;
}
/**
 * Without a `friend`, the viewer is a stranger. `hidden` lists what they cannot open.
 */
export interface ViewAsRequest {
  account: string;
  /**
   * @default null
   */
  friend?: string | null;
  /**
   * @default false
   */
  hidden?: boolean;
  /**
   * @default 50
   */
  limit?: number;
}
/**
 * Sensitive photos first, then the newest. `sensitive` counts among the `visible`.
 *
 * `unsure` counts the `visible` and `hidden` photos that are `unsure`. `coverage` is as in `AuditResponse`.
 */
export interface ViewAsResponse {
  ready: boolean;
  photos: ViewedPhoto[];
  visible: number;
  sensitive: number;
  hidden: number;
  unknown: number;
  groups: string[];
  notes: string[];
  /**
   * @default 0
   */
  unsure?: number;
  /**
   * @default ""
   */
  coverage?: string;
}
/**
 * `unsure`: whether they can open it depends on a membership that is not known.
 */
export interface ViewedPhoto {
  photo: PhotoSummary;
  sensitive: boolean;
  why: string;
  /**
   * @default false
   */
  unsure?: boolean;
}
/**
 * With a stored `friend`, what they can open through other groups or by name counts too.
 */
export interface GroupViewsRequest {
  account: string;
  /**
   * @default null
   */
  friend?: string | null;
}
/**
 * By group id, how many of the stored photos a new member could open: a lower bound for the site.
 *
 * Empty if groups are not audiences on the site, or new members cannot see earlier posts. `coverage` is as
 * in `AuditResponse`.
 */
export interface GroupViewsResponse {
  ready: boolean;
  groups: {
    [k: string]: GroupView;
  };
  /**
   * @default ""
   */
  coverage?: string;
}
export interface GroupView {
  photos: number;
  sensitive: number;
}
export interface ViewersRequest {
  account: string;
  photo: string;
  /**
   * @default "view"
   */
  operation?: "comment" | "delete" | "download" | "modify" | "share" | "view";
}
/**
 * `friends` are the ids of the admitted friends. If `known` is false, `rule` is the default policy.
 */
export interface ViewersResponse {
  rule: Rule;
  label: string;
  public: boolean;
  friends: string[];
  known: boolean;
}
