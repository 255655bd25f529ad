// Adapter state that outlives a document: one entry for each tab, in `storage.session`.

/** @import { Site } from "./sites.js" */
/** @typedef {{user?: string, tabState?: object}} SavedTabState `tabState` belongs to `user` alone. */

/** @param {number} tabId */
const getStorageKey = (tabId) => `tabState ${tabId}`;

/**
 * @param {Site} site
 * @returns {Promise<SavedTabState>} What the tab last saved, or `{}` if it was on another origin then.
 */
export async function loadTabState({ tabId, origin }) {
  const key = getStorageKey(tabId);
  const entry = /** @type {{origin: string, state: SavedTabState} | undefined} */ (
    (await chrome.storage.session.get(key))[key]
  );
  return entry?.origin === origin ? entry.state : {};
}

/**
 * Replaces the state of the site's tab.
 * @param {Site} site
 * @param {SavedTabState} state
 */
export const saveTabState = ({ tabId, origin }, state) =>
  chrome.storage.session.set({ [getStorageKey(tabId)]: { origin, state } });

/**
 * Removes the state of a closed tab.
 * @param {number} tabId
 */
export const removeTabState = (tabId) => chrome.storage.session.remove(getStorageKey(tabId));

/**
 * Removes the state of every tab on `origin`, so that none is restored when the site is enabled again.
 * @param {string} origin
 */
export async function clearTabStates(origin) {
  const items = /** @type {Record<string, {origin?: string}>} */ (await chrome.storage.session.get(null));
  await chrome.storage.session.remove(Object.keys(items).filter((key) => items[key]?.origin === origin));
}
