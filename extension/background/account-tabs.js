// Finds or opens a tab that is signed in to an account, so that its adapter can send requests to the site.

import { sendTabMessage } from "../shared/messaging.js";
import { getAccountId, getAccountPrefix } from "../shared/origins.js";
import { sleep } from "../shared/timing.js";
import { findSite, listEnabledSites } from "./sites.js";

/** @import { PageState } from "../content/adapter-session.js" */

/**
 * A tab that is signed in to `account`, and what its adapter can do.
 * @typedef {{tabId: number, account: string, user: string} & Omit<PageState, "user" | "changed">} AccountTab
 */

/**
 * `reason` is the key of the message that says why there is no tab.
 * @typedef {{tab: AccountTab, reason?: undefined} | {tab?: undefined, reason: string}} TabResult
 */

// A hung tab never responds, and a busy one responds late. Chosen by judgement.
const PAGE_STATE_TIMEOUT_MS = 2000;
// How long a new tab may take to load, and then to show who is signed in. Chosen by judgement.
const TAB_LOAD_TIMEOUT_MS = 30_000;
const SIGN_IN_TIMEOUT_MS = 6000;
const POLL_INTERVAL_MS = 200;

/**
 * @param {chrome.tabs.Tab} tab
 * @returns {Promise<AccountTab | undefined>} Undefined unless `tab` is signed in to an enabled site.
 */
async function toAccountTab(tab) {
  const site = await findSite(tab.url, tab);
  if (!site) return undefined;
  const state = await Promise.race([
    sendTabMessage(site.tabId, "getPageState"),
    sleep(PAGE_STATE_TIMEOUT_MS),
  ]);
  if (!state?.user) return undefined;
  const { user, changed: _, ...abilities } = state;
  return { ...abilities, tabId: site.tabId, account: getAccountId(site.origin, user), user };
}

/** @returns {Promise<AccountTab[]>} The open tabs of enabled sites, each with its signed-in account. */
export async function listAccountTabs() {
  const tabs = (await chrome.tabs.query({})).filter((tab) => !tab.frozen);
  return (await Promise.all(tabs.map(toAccountTab))).filter((accountTab) => accountTab !== undefined);
}

/**
 * @param {string} account
 * @returns {Promise<AccountTab | undefined>} An open tab that is signed in to `account`.
 */
export const findAccountTab = async (account) =>
  (await listAccountTabs()).find((candidate) => candidate.account === account);

/**
 * Returns a tab of `account`, and opens one in the background if there is none. Call it only after a click.
 * @param {string} account
 * @param {string | null} [url] A page of the site to open, for a site that is not at the root of its origin.
 * @returns {Promise<TabResult>}
 */
export async function openAccountTab(account, url) {
  const openTab = await findAccountTab(account);
  if (openTab) return { tab: openTab };
  const origin = (await listEnabledSites()).find((enabled) => account.startsWith(getAccountPrefix(enabled)));
  if (!origin) return { reason: "tabSiteOff" };
  const result = await openSiteTab(origin, url);
  return result.tab && result.tab.account !== account ? { reason: "tabOtherAccount" } : result;
}

/**
 * Like `openAccountTab`, for whichever account is signed in at the enabled `origin`.
 * @param {string} origin
 * @param {string | null} [url]
 * @returns {Promise<TabResult>}
 */
export async function openSiteTab(origin, url) {
  const openTab = (await listAccountTabs()).find(({ account }) =>
    account.startsWith(getAccountPrefix(origin)),
  );
  if (openTab) return { tab: openTab };
  const { id: tabId = -1 } = await chrome.tabs.create({
    url: url && URL.parse(url)?.origin === origin ? url : origin,
    active: false,
  });
  let deadline = performance.now() + TAB_LOAD_TIMEOUT_MS;
  while (performance.now() < deadline) {
    await sleep(POLL_INTERVAL_MS);
    const browserTab = await chrome.tabs.get(tabId).catch(() => undefined);
    if (!browserTab) return { reason: "plansTabChanged" };
    const tab = await toAccountTab(browserTab);
    if (tab) return { tab };
    if (browserTab.status === "complete" && browserTab.url?.startsWith("http"))
      deadline = Math.min(deadline, performance.now() + SIGN_IN_TIMEOUT_MS);
  }
  return { reason: "tabSignedOut" };
}

/**
 * @param {AccountTab} accountTab
 * @returns {Promise<boolean>} Whether the tab is still open on the enabled site of its account.
 */
export const isTabOnSite = ({ tabId, account, user }) =>
  chrome.tabs
    .get(tabId)
    .then((tab) => findSite(tab.url, tab))
    .then((site) => site !== undefined && getAccountId(site.origin, user) === account)
    // The tab was closed.
    .catch(() => false);
