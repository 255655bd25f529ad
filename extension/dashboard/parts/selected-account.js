// The account that this tab shows. It is kept in `storage.session`, since the browser writes the URL and
// `sessionStorage` to disk.

// The last account that any extension page selected, with which a new tab starts.
const DEFAULT_KEY = "account";
const tabKey = chrome.tabs.getCurrent().then((tab) => `${DEFAULT_KEY} ${tab?.id}`);

/**
 * Selects `account` in this tab and in tabs that are opened later.
 * @param {string} account
 */
export const selectAccount = async (account) =>
  chrome.storage.session.set({ [DEFAULT_KEY]: account, [await tabKey]: account });

/**
 * Returns this tab's account among `accountIds`, or "" if there is none. Other tabs cannot change it afterwards.
 * @param {string[]} accountIds
 */
export async function resolveSelectedAccount(accountIds) {
  const key = await tabKey;
  const items = await chrome.storage.session.get([key, DEFAULT_KEY]);
  const candidates = /** @type {string[]} */ ([items[key], items[DEFAULT_KEY], accountIds[0]]);
  const account = candidates.find((id) => accountIds.includes(id)) ?? "";
  await chrome.storage.session.set({ [key]: account });
  return account;
}

/** Removes every tab's selection, so that the id of a forgotten account is not kept. */
export async function clearSelectedAccounts() {
  const keys = Object.keys(await chrome.storage.session.get(null));
  await chrome.storage.session.remove(keys.filter((key) => key.split(" ")[0] === DEFAULT_KEY));
}
