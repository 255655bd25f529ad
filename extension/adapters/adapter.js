// The interface that every site adapter implements. docs/adapters.md says how to write one.

/** @import { SiteCapabilities, Friend, Observation, Photo, Rule } from "schema" */

/**
 * @template [DocumentState={}]
 * @template [TabState={}]
 * @typedef {object} Adapter
 * @property {string} name Lower case; stored with the account.
 * @property {string} title The site's display name.
 * @property {SiteCapabilities} capabilities What the site's audience control can express.
 * @property {RegExp} requests Matches the URLs of the page's requests to pass to `parseResponse`.
 * @property {RegExp} [bodies] Must also match the request body, for sites with a single API endpoint.
 * @property {() => boolean} matchesPage Whether the document is of this site. Called once, after parsing.
 * @property {(exchange?: HttpExchange, previousUserId?: string) => string | undefined} getUserId
 *   The signed-in user's id. Called before each scan and each exchange, so it must be cheap.
 *   `previousUserId` is its last result in this document.
 * @property {(context: AdapterContext<DocumentState, TabState>) => PageObservation[]} [parsePage]
 *   Parses the document. Called after each DOM change.
 * @property {(exchange: HttpExchange, context: AdapterContext<DocumentState, TabState>) => PageObservation[]} parseResponse
 *   Parses one finished request.
 * @property {(context: AdapterContext<DocumentState, TabState>) => PhotoImage[]} [findPhotoImages]
 *   Returns the elements that show the user's own photos. Called after each DOM change.
 * @property {(context: AdapterContext<DocumentState, TabState>) => FriendTrigger | undefined} [findFriendTrigger]
 *   Returns a trigger while the user is adding a friend.
 * @property {(context: AdapterContext<DocumentState, TabState>) => PhotoTrigger | undefined} [findPhotoTrigger]
 *   Returns a trigger while the user is sharing a photo.
 * @property {(target: Element, context: AdapterContext<DocumentState, TabState>) => boolean} [isKnownPick]
 *   Whether a file that is given to `target`, a file input or the target of a drop or paste, will reach a trigger.
 *   The general guard then holds it only for a GPS position.
 * @property {(update: GroupUpdate, context: AdapterContext<DocumentState, TabState>) => Promise<PageObservation[]>} [updateGroupMembers]
 *   Changes one group through the site's API, on any page, and resolves to the resulting membership. Idempotent.
 *   The first group in the result is `update.group`. With empty `join` and `leave` it only reads.
 * @property {string} [groupNote] The key of a message that the user must read before they apply plans.
 * @property {number} [arrangeBatchSize] How many people one request can add or remove, if more than 1.
 * @property {(update: AudienceUpdate, context: AdapterContext<DocumentState, TabState>) => Promise<PageObservation[]>} [updatePhotoAudience]
 *   Sets the audience of a published photo through the site's API, on any page, and keeps all its other fields.
 *   Resolves to the photo as the site stores it afterwards. Idempotent. Without `access` it only reads.
 * @property {import("./sync.js").SyncDescription<AdapterContext<DocumentState, TabState>>} [sync]
 *   The requests that read the whole account. Only for sites whose software or API is open.
 * @property {import("./sync.js").RateLimit[]} [rateLimits] The site's limits. `sendSiteRequest` observes them.
 * @property {string} [testedVersion] The newest release of the site's software that the adapter was tested with.
 * @property {(context: AdapterContext<DocumentState, TabState>) => string | undefined} [getSiteVersion]
 *   The release that the site runs, if the page or a response has shown it.
 */

/**
 * The part of `documentState` that the shared modules use.
 * @typedef {object} SharedDocumentState
 * @property {Map<string, Friend>} profileCache By id and by alias, the least recently cached first.
 * @property {Map<string, string>} photoIdsByImageUrl Filled by `registerImageUrls`.
 * @property {{isSaved: boolean}} saveResponse The outcome of the request that `clickToSave` waits for.
 * @property {boolean} isDeletionSubmitted Whether this document submitted `tabState.submittedDeletion`.
 */

/**
 * The part of `tabState` that the shared modules use.
 * @typedef {object} SharedTabState
 * @property {string[]} submittedDeletion The ids of the photos whose deletion awaits confirmation.
 * @property {import("../content/submitted-files.js").SubmittedFile[]} submittedFiles The tab's recent uploads.
 * @property {number} photoPopupTime When the popup for a photo was last open, in epoch milliseconds.
 */

/**
 * Holds all of an adapter's state, and is discarded when the user switches account.
 * @template [DocumentState={}]
 * @template [TabState={}]
 * @typedef {object} AdapterContext
 * @property {string} user The signed-in user's id.
 * @property {string} initialUser The id of the first user who was signed in to this document.
 * @property {Partial<DocumentState & SharedDocumentState>} documentState Lasts as long as the document.
 * @property {Readonly<Partial<TabState & SharedTabState>>} tabState Lasts across the tab's pages on the site.
 *   Its values must be serializable as JSON.
 * @property {(changes: Partial<TabState & SharedTabState>) => void} updateTabState Merges into `tabState`.
 * @property {(observations: PageObservation[]) => void} reportObservations Stores the results of the adapter's
 *   own requests, which are not intercepted.
 * @property {(trigger: FriendTrigger) => void} openTrigger Opens a trigger that cannot be found in the DOM.
 *   It lasts until the URL's path changes or another trigger is found.
 */

/**
 * @typedef {object} HttpExchange
 * @property {string} method `SUBMIT` for a form that navigates, which has status 0 and no response.
 * @property {number} startTime On the clock of `performance.now()`.
 * @property {string} url
 * @property {string} body The request body. A form is a query string, with file names in place of files.
 * @property {number} status
 * @property {string} link The response's Link header.
 * @property {string} responseBody
 */

/** @typedef {Omit<Observation, "account" | "settings">} PageObservation */
/** @typedef {{photo: Pick<Photo, "id" | "url">, element: HTMLImageElement}} PhotoImage */
/** @typedef {Record<string, Rule>} Access Rules by operation. */
/** @typedef {{id: string, aliases: string[]}} RecordReference */
/** @typedef {FriendTrigger | PhotoTrigger} SuggestionTrigger */

/**
 * A group that only an export or a plan has named has the id `named:<name>`. A `draft` is yet to be created.
 * The result must also report the membership of the people in `read`, which is left as it is.
 * @typedef {{group: RecordReference & {name?: string, draft?: boolean}, join: RecordReference[], leave: RecordReference[],
 *   read?: RecordReference[]}} GroupUpdate
 */

/** @typedef {{photo: RecordReference & {url?: string}, access?: Access}} AudienceUpdate */

/**
 * @typedef {object} BaseTrigger
 * @property {string} key A new key opens a new popup. A dismissed one stays closed while the key is the same.
 * @property {Element} [anchor] The site's control, with its buttons. The popup goes beside it.
 * @property {string} [note] The key of a message that the user must read before they apply.
 * @property {string} [applyLabel] The message key of the Apply button's label, if it does more than apply.
 */

/**
 * `current` reads from the site the ids or aliases of the groups that the friend is in.
 * `apply` adds them to groups, and resolves on the site's response. Without it there is no Apply button.
 * @typedef {BaseTrigger & {kind: "friend", friend: Friend, current: () => string[],
 *   apply?: (groups: RecordReference[]) => Promise<void>}} FriendTrigger
 */

/**
 * `current` reads what the site would send now, if that is known.
 * `apply` sets the site's visible control and never submits. Without it there is no Apply button.
 * `isComposer` marks a new post that has no `picker`: files that are picked anywhere on the page, shortly before
 * or while it is open, count as its attachments. `attachments` lists those that the draft holds now.
 * @typedef {BaseTrigger & {kind: "photo", photo: Photo, picker?: FilePicker, isComposer?: boolean,
 *   attachments?: Attachment[],
 *   current: () => Access | undefined, apply?: (access: Access) => Promise<void>}} PhotoTrigger
 */

/**
 * @typedef {object} Attachment
 * @property {string} key Identifies it for as long as it is in the draft.
 * @property {string} [fileName] The picked file's name. Without it, only a file that was picked alone is learned.
 * @property {string} [photoId] The id under which the photo will be reported.
 */

/**
 * @typedef {object} FilePicker
 * @property {HTMLInputElement} [input] Without it, every file input inside `dropZone` counts.
 * @property {Element} [dropZone] Takes drops and pastes.
 * @property {boolean} [sendsAtOnce] Picking a file publishes it, so it may have to be held.
 */

/**
 * The site's markup or response has an unexpected structure. `message` names what is missing, and never
 * contains a value.
 */
export class UnexpectedMarkupError extends Error {
  name = "UnexpectedMarkupError";
}

/** A suggestion cannot be applied. `message` is the key of the localized text that says why. */
export class ApplyError extends Error {
  name = "ApplyError";
}

/** A request was not sent, or was refused, because of the site's rate limit. */
export class RateLimitError extends ApplyError {
  /** @param {number} [retryAt] When it can be sent, in epoch milliseconds, if that is known. */
  constructor(retryAt) {
    super("siteRateLimited");
    this.retryAt = retryAt;
  }
}
