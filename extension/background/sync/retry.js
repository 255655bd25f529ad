// Repeats one call of a sync until its page can be trusted, or until it is given up.

import { KINDS_BY_LISTING } from "./listings.js";

/** @import { SyncResult } from "../../content/sync-step.js" */
/** @import { TaskEntry } from "./checkpoint.js" */

// All constants here are chosen by judgement. Each list has the delays before the retries.
const LISTING_RETRY_DELAYS_MS = [250, 500, 1000, 2000, 4000, 8000, 16_000];
const DETAIL_RETRY_DELAYS_MS = [250, 500, 1000, 2000, 4000];
const THUMBNAIL_RETRY_DELAYS_MS = [250, 500];
const EMPTY_PAGE_RETRY_DELAYS_MS = [100, 400];
// For status 429 without a time. Together they outlast a window of 15 minutes.
const RATE_LIMIT_RETRY_DELAYS_MS = [1000, 2000, 5000, 15_000, 60_000, 300_000, 600_000];
// Bounds the request rate if the site's time has already passed on this computer's clock.
const MIN_RETRY_AFTER_MS = 1000;

/**
 * @param {TaskEntry} entry
 * @param {() => Promise<SyncResult>} sendCall
 * @param {(retryAt: number, reason?: string) => Promise<void>} waitUntil
 * @returns {Promise<SyncResult>} The last result. A list that ends short of its total has no `page`.
 */
export async function callWithRetries({ stage, receivedCount, isLast }, sendCall, waitUntil) {
  const isListing = stage in KINDS_BY_LISTING;
  const detailDelays = stage === "thumbnails" ? THUMBNAIL_RETRY_DELAYS_MS : DETAIL_RETRY_DELAYS_MS;
  const errorDelays = (isListing ? LISTING_RETRY_DELAYS_MS : detailDelays).values();
  const emptyPageDelays = EMPTY_PAGE_RETRY_DELAYS_MS.values();
  const rateLimitDelays = RATE_LIMIT_RETRY_DELAYS_MS.values();
  while (true) {
    let result = await sendCall();
    const { page, reason, retryAt } = result;
    let delayMs;
    if (page && isListing && !page.next && receivedCount + (page.itemCount ?? 0) < (page.totalCount ?? 0)) {
      result = { reason: "syncShortList" };
      delayMs = errorDelays.next().value;
    } else if (page) {
      // Many people have no mutual friends, so an empty page is common there, and harmless.
      if ((isListing || stage === "audiences") && !isLast && page.itemCount === 0)
        delayMs = emptyPageDelays.next().value;
    } else if (reason === "siteRateLimited") {
      delayMs = retryAt ? Math.max(retryAt - Date.now(), MIN_RETRY_AFTER_MS) : rateLimitDelays.next().value;
    } else if (reason !== "siteSessionEnded" && (isListing || reason !== "siteRefused")) {
      delayMs = errorDelays.next().value;
    }
    if (delayMs === undefined) return result;
    await waitUntil(Date.now() + delayMs, result.reason);
  }
}
