// How an adapter describes the requests that read a whole account. docs/sync.md says what the engine does with them.

/** @import { Friend } from "schema" */
/** @import { AdapterContext, PageObservation } from "./adapter.js" */

/**
 * The stages of a sync, in the order in which they run.
 *
 * `friends` and `photos` are listings, read in full by every sync. The first must report every friend, group
 * and group member, and the second every photo, at least by id. The engine unites their pages and derives the
 * deletions, so it ignores `complete`, `all_friends` and `all_groups`. A group that is never reported with
 * `members` keeps its stored members. A listing's failure stops the sync.
 *
 * The others read details. A task that an earlier sync completed is not repeated, so a parameter that changes
 * with the record, such as its edit time, makes it run again. A 4xx status skips the task.
 * `thumbnails` has no steps: the engine fetches the URLs in `SyncPage.thumbnails`.
 */
export const SYNC_STAGES = /** @type {const} */ ([
  "friends",
  "photos",
  "audiences",
  "thumbnails",
  "mutuals",
  "profiles",
]);

/** @typedef {(typeof SYNC_STAGES)[number]} SyncStage */

/**
 * One request: the name of a step, and its parameters as JSON. It is stored in the checkpoint and may run in
 * another document, so it holds no token, and all that the step needs from earlier responses. Equal tasks run
 * once. A task about one friend names their id in `friendId`, so that a forgotten friend is not read.
 * @typedef {{step: string, friendId?: string, [parameter: string]: any}} SyncTask
 */

/**
 * @template [Context=AdapterContext]
 * @typedef {object} SyncDescription
 * @property {SyncTask[]} initialTasks
 * @property {Record<string, SyncStep<Context>>} steps By name. They must work on any page of the site.
 * @property {(response: SyncResponse, context: Context) => void} [checkResponse] Called first for each response
 *   of a step, unless it is 429 or 5xx. Throws `ApplyError("siteSessionEnded")` if the response is for a visitor or
 *   another user, which stops the sync. Status 401 does that too. After any other error the request is retried.
 * @property {(friend: Friend, context: Context) => SyncTask[]} [getFriendTasks] The tasks that read the profile
 *   and the mutual friends of someone whom the user is adding. Their pages must report `friend` by id or alias.
 * @property {RegExp} [unlistedIds] Matches the ids of stored records that the listings cannot contain, such as
 *   placeholders of uploads. They are never marked as deleted.
 */

/**
 * @template [Context=AdapterContext]
 * @typedef {object} SyncStep
 * @property {Exclude<SyncStage, "thumbnails">} stage A page may add tasks of its own stage or a later one.
 * @property {(task: SyncTask, context: Context) => SyncRequest} [createRequest] Without it, the step runs after
 *   all requests of its stage, with an empty response, to turn `collections` into observations.
 * @property {(response: SyncResponse, task: SyncTask, context: Context, collections: Collections) => SyncPage} parse
 *   Called for status 2xx. Throws if the response lacks the expected structure, such as the list's container.
 * @property {string[]} [collections] The names of the collections that `parse` receives.
 */

/**
 * `url` is relative to the page, or on another origin. `json` or `form` makes it a POST by default.
 * With `isAnonymous` it is sent without cookies, `checkResponse` is not called, and `parse` also gets status 4xx.
 * @typedef {{url: string, method?: string, headers?: Record<string, string>, json?: object,
 *   form?: Record<string, string>, isAnonymous?: boolean}} SyncRequest
 */

/**
 * @typedef {object} SyncResponse
 * @property {string} url After redirects.
 * @property {number} status
 * @property {string} text The body.
 * @property {string} [nextUrl] The `rel="next"` URL of the Link header.
 */

/**
 * @typedef {object} SyncPage
 * @property {PageObservation[]} observations
 * @property {number} [itemCount] Required of a listing's request: the items on this page, before any filtering.
 *   There and in `audiences`, a page with none is requested again before it is accepted.
 * @property {number} [totalCount] The items on all pages, if the site states it exactly. Fewer is an error.
 * @property {Record<string, any>} [next] The parameters that differ for the next page, such as `{page: 2}`.
 * @property {SyncTask[]} [tasks] Further tasks, such as one for each group or photo.
 * @property {SyncTask[]} [staleTasks] Details that no longer count as read, so that adding one reads it again.
 * @property {{photoId: string, url: string}[]} [thumbnails] Absolute URLs, ideally of images of about 400 pixels.
 *   One on another origin must allow CORS.
 * @property {Collections} [collections] Values to add to the sync's collections.
 */

/**
 * Sets of strings by collection name and key, which are united over all pages: for example
 * `{aspectsByPhoto: {p1: ["3"]}}`. A collection that no page has added to is `{}`.
 * @typedef {Record<string, Record<string, string[]>>} Collections
 */

/**
 * A limit as the site states it. All of the extension's requests together use at most half of `requestCount`
 * in any `windowMs`. `pattern` selects the requests that count, by "METHOD absolute-URL"; by default all do.
 * @typedef {{requestCount: number, windowMs: number, pattern?: RegExp}} RateLimit
 */
