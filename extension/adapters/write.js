// Helpers that apply a user's click on the site. A token is sent to the site and nowhere else.

import { ApplyError, RateLimitError } from "./adapter.js";
import { isSuccessStatus, SITE_TIMEOUT_MS, waitUntil } from "./read.js";

/** @import { RecordReference, AdapterContext, GroupUpdate } from "./adapter.js" */

/**
 * Paces requests, each named by "METHOD absolute-URL".
 * @typedef {object} RequestPacer
 * @property {(requestLine: string, isBulk: boolean) => Promise<void>} acquireRequestSlot Resolves when the request may
 *   be sent, or rejects with `RateLimitError` if that takes long.
 * @property {(requestLine: string, retryAt: number) => Promise<void>} deferRequests Reports a wait that the site
 *   has asked for.
 */

// A number in a rate limit header is epoch seconds from this value on, and below it a duration.
const MIN_EPOCH_SECONDS = 1e9;
// Bounds the effect of a wrong header. Chosen by judgement.
const MAX_RETRY_AFTER_MS = 24 * 3_600_000;

/** @type {RequestPacer | undefined} */
let requestPacer;

/**
 * Makes `pacer` pace all later requests of this document.
 * @param {RequestPacer} pacer
 */
export function setRequestPacer(pacer) {
  requestPacer = pacer;
}

/**
 * @param {Headers} headers Of a response with status 429 or 503.
 * @returns {number | undefined} When the site accepts requests again, in epoch milliseconds, if it says so.
 */
export function parseRetryTime(headers) {
  const value =
    headers.get("Retry-After") ?? headers.get("RateLimit-Reset") ?? headers.get("X-RateLimit-Reset");
  if (!value) return undefined;
  const seconds = Number(value);
  const time = seconds * 1000 + (seconds < MIN_EPOCH_SECONDS ? Date.now() : 0) || Date.parse(value);
  return Math.min(time, Date.now() + MAX_RETRY_AFTER_MS) || undefined;
}

/**
 * Fetches `url` within the site's rate limits, as a POST if `json` is given. Returns the response, whatever its
 * status. Throws `RateLimitError` if the request must wait, and `ApplyError` if there is no response.
 * @param {string} url Relative to the page.
 * @param {RequestInit & {json?: object, isBulk?: boolean}} [options] `isBulk` marks the requests of a sync.
 */
export async function fetchFromSite(url, { json, isBulk = false, headers, ...options } = {}) {
  const absoluteUrl = new URL(url, document.baseURI);
  const requestLine = `${options.method ?? (json ? "POST" : "GET")} ${absoluteUrl}`;
  await requestPacer?.acquireRequestSlot(requestLine, isBulk);
  const response = await fetch(absoluteUrl, {
    ...(json && { method: "POST", body: JSON.stringify(json) }),
    headers: { ...(json && { "Content-Type": "application/json" }), ...headers },
    signal: AbortSignal.timeout(SITE_TIMEOUT_MS),
    ...options,
  }).catch(() => {
    throw new ApplyError("siteSilent");
  });
  // A site may send its reset time with every response.
  if (response.status === 429 || (response.status === 503 && response.headers.has("Retry-After"))) {
    const retryAt = parseRetryTime(response.headers);
    if (retryAt) await requestPacer?.deferRequests(requestLine, retryAt);
    throw new RateLimitError(retryAt);
  }
  return response;
}

/**
 * Throws `ApplyError` unless the HTTP `status` is 2xx.
 * @param {number} status
 * @param {string} [rejectionKey] The message key for status 404 or 422, by which a site rejects one change.
 */
export function requireSuccess(status, rejectionKey = "siteRefused") {
  if (isSuccessStatus(status)) return;
  if (status >= 500) throw new ApplyError("siteFailed");
  if (status === 401) throw new ApplyError("siteSessionEnded");
  throw new ApplyError(status === 404 || status === 422 ? rejectionKey : "siteRefused");
}

/**
 * Like `fetchFromSite`, but throws `ApplyError` unless the response is 2xx.
 * @param {string} url Relative to the page.
 * @param {RequestInit & {json?: object, rejectionKey?: string}} [options] `rejectionKey` is that of `requireSuccess`.
 */
export async function sendSiteRequest(url, { rejectionKey, ...options } = {}) {
  const response = await fetchFromSite(url, options);
  requireSuccess(response.status, rejectionKey);
  return response;
}

/**
 * Returns the first id or alias of `record` that starts with `prefix`, without the prefix.
 * @param {RecordReference} record
 * @param {string} prefix
 */
export const findIdWithPrefix = ({ id, aliases }, prefix) =>
  [id, ...aliases].find((name) => name.startsWith(prefix))?.slice(prefix.length);

/**
 * Returns a predicate that tests whether a candidate's id is the id or an alias of `group`.
 * @param {RecordReference} group
 * @returns {(offered: {id: string}) => boolean}
 */
const createGroupMatcher = (group) => (candidate) =>
  candidate.id === group.id || group.aliases.includes(candidate.id);

/**
 * Returns the item of the site's control for each of `groups`. Throws `ApplyError` if one is missing, so that
 * the caller clicks all or none.
 * @template {{id: string}} Item
 * @param {RecordReference[]} groups
 * @param {Item[]} items
 */
export const findGroupItems = (groups, items) =>
  groups.map((group) => {
    const item = items.find(createGroupMatcher(group));
    if (!item) throw new ApplyError("notOffered");
    return item;
  });

/**
 * Clicks `control`, which makes the page send a request, and waits for `recordSaveResponse`. Throws
 * `ApplyError` if the site rejects it.
 * @param {HTMLElement} control
 * @param {AdapterContext} context
 */
export async function clickToSave(control, context) {
  context.documentState.saveResponse = undefined;
  control.click();
  if (!(await waitUntil(() => context.documentState.saveResponse)).isSaved)
    throw new ApplyError("siteRefused");
}

/**
 * Passes the outcome of a save request from `parseResponse` to a waiting `clickToSave`.
 * @param {boolean} isSaved
 * @param {AdapterContext} context
 */
export function recordSaveResponse(isSaved, context) {
  context.documentState.saveResponse = { isSaved };
}

/**
 * Returns the one of `siteGroups` that `group` refers to, by id or else by a unique name. Throws `ApplyError`
 * if there is none and `group` is not a draft, or if there are several.
 * @template {{id: string, name?: string}} G
 * @param {GroupUpdate["group"]} group
 * @param {G[]} siteGroups
 * @param {(name: string) => Promise<G>} createGroup Called for a draft that the site lacks.
 */
export async function findOrCreateGroup(group, siteGroups, createGroup) {
  const name = findIdWithPrefix(group, "named:");
  const matchesById = siteGroups.filter(createGroupMatcher(group));
  const matches = matchesById.length
    ? matchesById
    : siteGroups.filter((candidate) => name !== undefined && candidate.name === name);
  if (matches.length === 1) return matches[0];
  if (matches.length || !group.draft) throw new ApplyError("notOffered");
  return createGroup(group.name ?? name ?? "");
}
