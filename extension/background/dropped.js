// Counts, for each site, the records that were read from a page and will never reach the store.

/** @param {string} account An account id, or only its host and slash. */
const getStorageKey = (account) => `dropped ${account.split("/")[0]}`;

/**
 * @param {string} account An account id, or only its host and slash.
 * @returns {Promise<number>} The site's count since the browser started or the site was switched on.
 */
export async function getDroppedCount(account) {
  const key = getStorageKey(account);
  return Number((await chrome.storage.session.get(key))[key] ?? 0);
}

/**
 * Adds `recordCount` to the count of the site that `account` is on.
 * @param {string} account
 * @param {number} recordCount
 */
export async function countDroppedRecords(account, recordCount) {
  if (!recordCount) return;
  const key = getStorageKey(account);
  await navigator.locks.request(key, async () =>
    chrome.storage.session.set({ [key]: (await getDroppedCount(account)) + recordCount }),
  );
}

/** @param {string} account An account id, or only its host and slash. */
export const resetDroppedCount = (account) => chrome.storage.session.remove(getStorageKey(account));
