// The tab's part of a sync: sends one request with the page's session, and parses its response.

import { ApplyError, RateLimitError, UnexpectedMarkupError } from "../adapters/adapter.js";
import { fetchFromSite, requireSuccess } from "../adapters/write.js";
import { logError } from "../shared/error-log.js";
import { encodeScaledImage } from "./photo-images.js";

/** @import { SiteCapabilities } from "schema" */
/** @import { Adapter, AdapterContext } from "../adapters/adapter.js" */
/** @import { Collections, SyncDescription, SyncPage, SyncRequest, SyncResponse, SyncStage, SyncTask } from "../adapters/sync.js" */

/**
 * What the background script needs to know of a `SyncDescription`.
 * @typedef {object} SyncPlan
 * @property {string} site The adapter's name.
 * @property {SiteCapabilities} expresses
 * @property {SyncTask[]} initialTasks
 * @property {Record<string, {stage: SyncStage, hasRequest: boolean, collections: string[]}>} steps
 * @property {string} [unlistedIds] The source of the regular expression.
 */

/** @typedef {{task: SyncTask, collections: Collections} | {thumbnail: {photoId: string, url: string}}} SyncCall */

/**
 * Without `page` the call failed. `reason` is the key of a localized message.
 * @typedef {{page?: SyncPage, reason?: string, retryAt?: number}} SyncResult
 */

const NEXT_LINK_PATTERN = /<([^>]+)>\s*;\s*rel="?next\b/;

/**
 * @param {Adapter} adapter
 * @returns {SyncPlan | undefined} Undefined if the adapter cannot sync.
 */
export function createSyncPlan({ name, capabilities, sync }) {
  if (!sync) return undefined;
  const steps = Object.entries(sync.steps).map(([stepName, { stage, createRequest, collections = [] }]) => [
    stepName,
    { stage, hasRequest: Boolean(createRequest), collections },
  ]);
  return {
    site: name,
    expresses: capabilities,
    initialTasks: sync.initialTasks,
    steps: Object.fromEntries(steps),
    unlistedIds: sync.unlistedIds?.source,
  };
}

/**
 * Executes `call` once. Never rejects.
 * @param {SyncDescription} sync
 * @param {SyncCall} call
 * @param {AdapterContext} context
 * @param {boolean} isBulk Whether the call is part of a sync, and no popup waits for it.
 * @returns {Promise<SyncResult>}
 */
export async function executeSyncCall(sync, call, context, isBulk) {
  try {
    if ("thumbnail" in call) {
      const response = await fetchFromSite(call.thumbnail.url, { isBulk });
      requireSuccess(response.status);
      const image = await scaleImageFile(await response.blob());
      return {
        page: { observations: [{ photos: [{ id: call.thumbnail.photoId, image }], known_only: true }] },
      };
    }
    const { task, collections } = call;
    const step = sync.steps[task.step];
    let response = { url: "", status: 200, text: "" };
    if (step.createRequest) {
      const request = step.createRequest(task, context);
      response = await sendSyncRequest(request, isBulk);
      // An error page names no user either, and must not read as a sign-out.
      if (response.status < 500 && !request.isAnonymous) sync.checkResponse?.(response, context);
      if (response.status >= 500 || !request.isAnonymous) requireSuccess(response.status);
    }
    return { page: step.parse(response, task, context, collections) };
  } catch (error) {
    if (error instanceof RateLimitError) return { reason: error.message, retryAt: error.retryAt };
    if (error instanceof ApplyError) return { reason: error.message };
    logError(error instanceof UnexpectedMarkupError ? "parseSyncPage" : "executeSyncCall", error);
    return { reason: "syncUnreadable" };
  }
}

/**
 * @param {SyncRequest} request
 * @param {boolean} isBulk
 * @returns {Promise<SyncResponse>}
 */
async function sendSyncRequest({ url, method, headers, json, form, isAnonymous }, isBulk) {
  const response = await fetchFromSite(url, {
    ...(form && { method: "POST", body: new URLSearchParams(form) }),
    ...(method && { method }),
    ...(isAnonymous && { credentials: "omit" }),
    headers,
    json,
    isBulk,
    // A cached page may predate a deletion, or belong to another user.
    cache: "no-store",
  });
  const nextUrl = NEXT_LINK_PATTERN.exec(response.headers.get("Link") ?? "")?.[1];
  const text = await response.text().catch(() => Promise.reject(new ApplyError("siteSilent")));
  return { url: response.url, status: response.status, text, nextUrl };
}

/**
 * @param {Blob} file
 * @returns {Promise<string | undefined>} A scaled JPEG in base64.
 */
async function scaleImageFile(file) {
  const bitmap = await createImageBitmap(file);
  try {
    return encodeScaledImage(bitmap, bitmap.width, bitmap.height);
  } finally {
    bitmap.close();
  }
}
