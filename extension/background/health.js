// Each site's adapter status on the last page that it parsed. It is in `storage.session`, so in memory only.

import { getAccountPrefix } from "../shared/origins.js";
import { getDroppedCount } from "./dropped.js";
import { hasFailedEntries } from "./outbox.js";
import { listEnabledSites } from "./sites.js";

/** @import { Site } from "./sites.js" */

/**
 * @typedef {object} Health
 * @property {string} [site] The adapter's title. Absent until a page has been parsed.
 * @property {boolean} [changed] The adapter threw an error on that page.
 * @property {boolean} hasMissedPopup No popup was offered for the last photo that was posted.
 * @property {number} droppedCount Records that were read and will never be stored.
 * @property {boolean} isRetrying Storing an observation failed, and will be retried.
 */

const MAX_TITLE_CHARS = 40;

/** @param {string} origin */
const getStorageKey = (origin) => `health ${origin}`;

/**
 * Stores the adapter status of the sender's origin.
 * @param {{site: string, changed: boolean}} message From a content script, so both fields are coerced.
 * @param {Site} sender
 */
export const recordHealth = ({ site, changed }, { origin }) =>
  chrome.storage.session.set({
    [getStorageKey(origin)]: { site: String(site).slice(0, MAX_TITLE_CHARS), changed: Boolean(changed) },
  });

/** @param {string} origin */
const getMissedPopupKey = (origin) => `missedPopup ${origin}`;

/**
 * Stores whether the photo that was just posted on the sender's origin had no popup.
 * @param {{isMissed: boolean}} message
 * @param {Site} sender
 */
export const recordPostedPhoto = ({ isMissed }, { origin }) =>
  chrome.storage.session.set({ [getMissedPopupKey(origin)]: Boolean(isMissed) });

/** @returns {Promise<Record<string, Health>>} The health of each enabled site, by its account prefix. */
export async function getHealth() {
  const origins = await listEnabledSites();
  const statuses = await chrome.storage.session.get([
    ...origins.map(getStorageKey),
    ...origins.map(getMissedPopupKey),
  ]);
  const entries = origins.map(async (origin) => {
    const prefix = getAccountPrefix(origin);
    const [droppedCount, isRetrying] = await Promise.all([getDroppedCount(prefix), hasFailedEntries(prefix)]);
    const hasMissedPopup = Boolean(statuses[getMissedPopupKey(origin)]);
    return [prefix, { ...(statuses[getStorageKey(origin)] ?? {}), hasMissedPopup, droppedCount, isRetrying }];
  });
  return Object.fromEntries(await Promise.all(entries));
}
