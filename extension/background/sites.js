// The sites that the user has enabled. Adapters run on these origins only. So does the general guard, unless
// the user has enabled it on all sites.

import { MessageError, sendFrameMessage, sendTabMessage } from "../shared/messaging.js";
import { ALL_SITES_PATTERN, toMatchPattern } from "../shared/origins.js";
import { logBackgroundError } from "./error-log.js";
import { persistentStorage } from "./persistent-storage.js";

/** @typedef {{tabId: number, origin: string}} Site A tab on an enabled site. */

/** @typedef {{js: string[], world: "MAIN" | "ISOLATED", allFrames: boolean}} ContentScript */

/** @type {ContentScript[]} */
const ADAPTER_SCRIPTS = [
  { js: ["page/network-interceptor.js", "page/react-props.js"], world: "MAIN", allFrames: false },
  { js: ["content/load.js"], world: "ISOLATED", allFrames: false },
];
/** @type {ContentScript[]} */
const GUARD_SCRIPTS = [
  { js: ["page/file-picks.js"], world: "MAIN", allFrames: true },
  { js: ["content/load-guard.js"], world: "ISOLATED", allFrames: true },
];

/** @returns {Promise<string[]>} The origins that the user chose, with or without a host permission. */
const getChosenOrigins = async () => (await persistentStorage.get("sites")) ?? [];

/** @param {string} origin */
const hasHostPermission = (origin) => chrome.permissions.contains({ origins: [toMatchPattern(origin)] });

/** @param {string} origin */
const isSiteEnabled = async (origin) =>
  (await getChosenOrigins()).includes(origin) && hasHostPermission(origin);

/** @returns {Promise<string[]>} The origins that the user chose and that have a host permission. */
export async function listEnabledSites() {
  const origins = await getChosenOrigins();
  const isGranted = await Promise.all(origins.map(hasHostPermission));
  return origins.filter((_, index) => isGranted[index]);
}

/**
 * @param {string | undefined} url The URL of a document in `tab`.
 * @param {chrome.tabs.Tab | undefined} tab
 * @returns {Promise<Site | undefined>} Undefined if the URL's site is not enabled, or the tab is private.
 */
export async function findSite(url, tab) {
  const origin = url && URL.parse(url)?.origin;
  if (!origin || tab?.id === undefined || tab.incognito || !(await isSiteEnabled(origin))) return undefined;
  return { tabId: tab.id, origin };
}

/**
 * Like `findSite`, but rejects with a MessageError if there is no site.
 * @param {string | undefined} url
 * @param {chrome.tabs.Tab | undefined} tab
 * @returns {Promise<Site>}
 */
export async function resolveSite(url, tab) {
  const site = await findSite(url, tab);
  if (!site) throw new MessageError("site_disabled", "The sender is not in a tab of an enabled site.");
  return site;
}

/** @returns {Promise<{allSites: boolean, mutedOrigins: string[]}>} Where the general guard runs. */
export async function getGuardSettings() {
  const [isChosen, mutedOrigins = []] = await Promise.all(
    ["allSites", "mutedSites"].map(persistentStorage.get),
  );
  const allSites = Boolean(isChosen) && (await chrome.permissions.contains({ origins: [ALL_SITES_PATTERN] }));
  return { allSites, mutedOrigins };
}

/**
 * Like `resolveSite`, but also accepts any web site while the guard is enabled on all sites.
 * @param {string | undefined} url
 * @param {chrome.tabs.Tab | undefined} tab
 * @returns {Promise<Site>}
 */
export async function resolveGuardedSite(url, tab) {
  if (
    url?.startsWith("http") &&
    tab?.id !== undefined &&
    !tab.incognito &&
    (await getGuardSettings()).allSites
  )
    return { tabId: tab.id, origin: new URL(url).origin };
  return resolveSite(url, tab);
}

/**
 * Enables or disables the general guard on all sites. The caller requests the host permission.
 * @param {{on: boolean}} message
 */
export async function setAllSites({ on }) {
  await persistentStorage.set("allSites", on);
  await registerContentScripts();
}

/**
 * Mutes or unmutes the general guard on a site. Its adapter is not affected.
 * @param {{origin: string, isMuted: boolean}} message
 */
export async function setSiteMuted({ origin, isMuted }) {
  const otherOrigins = (await getGuardSettings()).mutedOrigins.filter(
    (mutedOrigin) => mutedOrigin !== origin,
  );
  await persistentStorage.set("mutedSites", isMuted ? [...otherOrigins, origin] : otherOrigins);
  for (const { id } of await chrome.tabs.query({ url: toMatchPattern(origin) }))
    if (id !== undefined) sendFrameMessage(id, "refreshGuardStatus");
}

/**
 * Enables (`on`) or disables a site. The choice is stored before the user answers the permission prompt, since
 * that prompt may close the toolbar.
 * @param {string} origin
 * @param {boolean} on
 */
export async function switchSite(origin, on) {
  const otherOrigins = (await getChosenOrigins()).filter((chosenOrigin) => chosenOrigin !== origin);
  await persistentStorage.set("sites", on ? [...otherOrigins, origin] : otherOrigins);
  await registerContentScripts();
  const pattern = toMatchPattern(origin);
  // Firefox would revoke even the loopback permission, which requests to the daemon need.
  const requiredPatterns = [
    ...otherOrigins.map(toMatchPattern),
    ...chrome.runtime.getManifest().host_permissions,
  ];
  if (!on && !requiredPatterns.includes(pattern)) await chrome.permissions.remove({ origins: [pattern] });
}

let lastRegistration = Promise.resolve();

/** Synchronizes the registered scripts and the open tabs with the enabled sites. Calls run in sequence. */
export function registerContentScripts() {
  lastRegistration = lastRegistration
    .then(updateRegistrations)
    .catch((error) => logBackgroundError("registerContentScripts", error));
  return lastRegistration;
}

async function updateRegistrations() {
  const origins = await listEnabledSites();
  const { allSites } = await getGuardSettings();
  const matches = [...new Set(origins.map(toMatchPattern))];
  const registrations = [
    ...buildRegistrations(GUARD_SCRIPTS, allSites ? [ALL_SITES_PATTERN] : matches),
    ...buildRegistrations(ADAPTER_SCRIPTS, matches),
  ];
  await chrome.scripting.unregisterContentScripts();
  if (registrations.length) await chrome.scripting.registerContentScripts(registrations);
  for (const { id: tabId, url, discarded } of await chrome.tabs.query({})) {
    // Without the host permission, a tab that still runs our scripts has no `url`.
    if (tabId === undefined || discarded) continue;
    const isWebPage = url?.startsWith("http");
    const isEnabled = origins.includes(URL.parse(url ?? "")?.origin ?? "");
    // Not awaited: a tab may be closing, or frozen.
    if (!isEnabled) sendTabMessage(tabId, "stopSession");
    if (isEnabled || (allSites && isWebPage))
      injectContentScripts(tabId, isEnabled ? [...GUARD_SCRIPTS, ...ADAPTER_SCRIPTS] : GUARD_SCRIPTS).catch(
        (error) => logBackgroundError("injectContentScripts", error),
      );
    else sendFrameMessage(tabId, "refreshGuardStatus");
  }
}

/**
 * @param {ContentScript[]} scripts
 * @param {string[]} matches
 * @returns {chrome.scripting.RegisteredContentScript[]} None if `matches` is empty.
 */
const buildRegistrations = (scripts, matches) =>
  (matches.length ? scripts : []).map((script) => ({
    ...script,
    id: script.js[0],
    matches,
    runAt: "document_start",
    // Includes the site's about:blank, srcdoc and blob: frames.
    matchOriginAsFallback: script.allFrames,
  }));

/**
 * @param {number} tabId
 * @param {ContentScript[]} scripts
 */
async function injectContentScripts(tabId, scripts) {
  // `injectImmediately`, since a frame that never finishes loading would block the later scripts.
  for (const { js, world, allFrames } of scripts)
    await chrome.scripting.executeScript({
      target: { tabId, allFrames },
      files: js,
      world,
      injectImmediately: true,
    });
}
