// The messages that the toolbar and the dashboard may send. No site can open or embed those pages.

import { getAccountPrefix } from "../../shared/origins.js";
import { listAccountTabs, openAccountTab, openSiteTab } from "../account-tabs.js";
import { postAndPoll } from "../daemon.js";
import { resetDroppedCount } from "../dropped.js";
import { getErrorLog, storeErrorSummary } from "../error-log.js";
import { fixRuns, startFixRun } from "../fixes.js";
import { getHealth } from "../health.js";
import { countPendingObservations, deliverObservations } from "../outbox.js";
import { pairByCode, resetPairingAttempt } from "../pairing.js";
import { removePickedImages } from "../picked-images.js";
import { planRuns, startPlanRun } from "../plans.js";
import { getGuardSettings, listEnabledSites, setAllSites, setSiteMuted, switchSite } from "../sites.js";
import { cancelSync, discardSyncRuns, getSyncRun, startSync, stopSync } from "../sync/runs.js";
import { clearTabStates } from "../tab-state.js";

/** @import { Routes } from "../daemon.js" */

// After these, the result of the last run no longer describes the pending plans.
const PLAN_EDITING_PATHS = ["/v1/plans/change", "/v1/plans/end", "/v1/forget"];
// The browser ends a service worker that takes five minutes over one message, so a page polls with further ones.
const CALL_POLLING_TIMEOUT_MS = 60_000;

export const extensionPageHandlers = {
  /**
   * Forwards a request to the daemon, after the pending observations. `callDaemon` in shared/daemon.js types it.
   * @param {{path: keyof Routes, request: object}} message
   * @returns {Promise<any>}
   */
  async call({ path, request }) {
    await deliverObservations();
    if (PLAN_EDITING_PATHS.includes(path)) await planRuns.clearFinishedRun();
    if (path === "/v1/forget" || path === "/v1/restore") await fixRuns.clearFinishedRun();
    if (path === "/v1/forget") await removePickedImages(() => true);
    if (path === "/v1/forget") await discardSyncRuns();
    return postAndPoll(path, request, CALL_POLLING_TIMEOUT_MS);
  },

  /**
   * Continues a `call` whose result had a `deferred_id`.
   * @param {{path: keyof Routes, deferredId: string}} message
   */
  pollCall: ({ path, deferredId }) => postAndPoll(path, {}, CALL_POLLING_TIMEOUT_MS, deferredId),

  /** @param {{code: string}} message */
  pairByCode: ({ code }) => pairByCode(code),

  /**
   * Enables or disables a site. Disabling also discards its session state.
   * @param {{origin: string, on: boolean}} message
   */
  async switchSite({ origin, on }) {
    await switchSite(origin, on);
    if (!on)
      await Promise.all([
        clearTabStates(origin),
        stopSync(getAccountPrefix(origin), "syncCancelled"),
        removePickedImages((site) => site.origin === origin),
        resetDroppedCount(getAccountPrefix(origin)),
        planRuns.clearFinishedRun(),
        fixRuns.clearFinishedRun(),
      ]);
  },

  health: getHealth,
  sitesOn: listEnabledSites,
  listAccountTabs,
  /** @param {{account: string}} message */
  openAccountTab: ({ account }) => openAccountTab(account),
  /** @param {{origin: string}} message */
  openSiteTab: ({ origin }) => openSiteTab(origin),
  getGuardSettings,
  setAllSites,
  setSiteMuted,
  startPlanRun,
  getPlanRun: planRuns.getRun,
  startFixRun,
  getFixRun: fixRuns.getRun,
  cancelFixRun: fixRuns.cancelRun,
  clearFixRun: fixRuns.clearFinishedRun,
  startSync,
  cancelSync,
  getSyncRun,
  resetPairingAttempt,
  countPendingObservations,
  getErrorLog,
  logError: storeErrorSummary,
};
