// The switch for the site in this tab, and its adapter's status.

import { callDaemon } from "../shared/daemon.js";
import { createElement, getElement, getMessage, setChildren } from "../shared/dom.js";
import { logError } from "../shared/error-log.js";
import { describeDeliveryFailures } from "../shared/health.js";
import { sendMessage, sendTabMessage } from "../shared/messaging.js";
import { getAccountId, getAccountPrefix } from "../shared/origins.js";
import { switchSite } from "../shared/sites.js";
import { createSyncControl } from "../shared/sync-control.js";
import { sleep } from "../shared/timing.js";
import { createReportLink } from "./report.js";

/** @import { PageState } from "../content/adapter-session.js" */

// How long, and how often, a newly enabled page is polled for its adapter. Chosen by judgement.
const ADAPTER_TIMEOUT_MS = 5000;
const ADAPTER_POLL_INTERVAL_MS = 100;

/** @type {AbortController | undefined} Ends the updates of the sync control that is shown. */
let syncController;

/**
 * Shows the site's status and its switch.
 * @param {chrome.tabs.Tab | undefined} tab The active tab.
 */
export async function showSite(tab) {
  if (tab?.id === undefined || !tab.url?.startsWith("http")) {
    setChildren(getElement("site"), createElement("p", { className: "quiet" }, getMessage("noSiteHere")));
    return;
  }
  const tabId = tab.id;
  const { origin, host } = new URL(tab.url);
  const isEnabled = (await sendMessage("sitesOn")).includes(origin);
  const state = isEnabled ? await sendTabMessage(tabId, "getPageState") : null;

  const toggleSite = async () => {
    if ((await switchSite(origin, !isEnabled)) && !isEnabled) {
      setChildren(getElement("site"), createElement("p", { className: "quiet" }, getMessage("siteLooking")));
      await waitForAdapter(tabId);
    }
    await showSite(tab);
    if (document.activeElement === document.body) getElement("switch").focus();
  };
  const hasChanged = Boolean(state?.changed.length);
  const status = createElement(
    "p",
    { className: hasChanged ? "warning" : "" },
    isEnabled ? describePageState(state) : getMessage("siteOff"),
  );
  const warnings = state ? await listAdapterWarnings(origin, state) : [];
  syncController?.abort();
  syncController = new AbortController();
  setChildren(
    getElement("site"),
    status,
    ...warnings.map((warning) => createElement("p", { className: "warning" }, warning)),
    state?.user &&
      state.canSync &&
      createSyncSection(getAccountId(origin, state.user), syncController.signal),
    state &&
      hasChanged &&
      createReportLink("report", getMessage("saveReport"), { site: state.site, changed: state.changed }),
    createElement(
      "button",
      { id: "switch", className: isEnabled ? "" : "primary", onclick: toggleSite },
      getMessage(isEnabled ? "switchOff" : "switchOn", host),
    ),
  );
  // Not awaited: the switch must work while the daemon hangs.
  if (state?.user && !hasChanged)
    findCollectionProblem(origin, state.user).then((problem) => {
      setChildren(status, problem || getMessage("siteLearning", state.site)).className = problem
        ? "warning"
        : "";
    });
}

/**
 * Returns the sync control of `account`. Its first sync opens the checkup, which shows the progress too.
 * @param {string} account
 * @param {AbortSignal} signal
 */
function createSyncSection(account, signal) {
  const openCheckup = async () => {
    await chrome.storage.session.set({ account });
    await chrome.tabs.create({ url: "/dashboard/dashboard.html#checkup" });
  };
  /** @param {boolean} isFirst */
  const onStart = (isFirst) => isFirst && openCheckup().catch((error) => logError("openCheckup", error));
  const control = createSyncControl(account, { onStart, signal });
  control.style.marginBlock = "0.75rem";
  return control;
}

/**
 * @param {string} origin
 * @param {PageState} state
 * @returns {Promise<string[]>} The signs that the adapter no longer fits the site.
 */
async function listAdapterWarnings(origin, { site, untestedVersion }) {
  const health = (await sendMessage("health"))[getAccountPrefix(origin)];
  return [
    health?.hasMissedPopup ? getMessage("siteMissedPopup", site) : "",
    untestedVersion
      ? getMessage("siteVersionUntested", site, untestedVersion.site, untestedVersion.tested)
      : "",
  ].filter(Boolean);
}

/**
 * @param {string} origin
 * @param {string} user
 * @returns {Promise<string>} Why what is read on `origin` is not all stored. Empty if it is.
 */
async function findCollectionProblem(origin, user) {
  const overview = await callDaemon("/v1/overview", { account: getAccountId(origin, user) }).catch((error) =>
    logError("getOverview", error),
  );
  if (overview?.paused || overview?.accounts[0]?.paused) return getMessage("pausedNow");
  const failures = describeDeliveryFailures((await sendMessage("health"))[getAccountPrefix(origin)]);
  return failures || (overview ? "" : getMessage("siteNotStoring"));
}

/**
 * Waits until newly injected scripts have found the page's adapter, or until the timeout if there is none.
 * @param {number} tabId
 */
async function waitForAdapter(tabId) {
  const deadline = performance.now() + ADAPTER_TIMEOUT_MS;
  while (!(await sendTabMessage(tabId, "getPageState")) && performance.now() < deadline)
    await sleep(ADAPTER_POLL_INTERVAL_MS);
}

/** @param {PageState | null | undefined} state */
function describePageState(state) {
  if (!state) return getMessage("siteUnknown");
  if (state.changed.length) return getMessage("siteChanged", state.site);
  return state.user ? getMessage("siteLooking") : getMessage("siteSignedOut", state.site);
}
